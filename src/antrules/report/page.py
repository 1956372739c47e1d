"""The templates' environment."""

from functools import cache
from importlib.metadata import version
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from antrules.model.text.printing import scale_text
from antrules.model.text.values import printable
from antrules.model.text.words import count_text, rows_text
from antrules.report.chart import Axis
from antrules.report.formats import exact, number, percent
from antrules.stats.metrics import METRICS

_FOLDERS = "templates", "kinds"


def _visible(value: Any) -> Any:
    """Escaping leaves control characters alone, and they can hide text or reverse it."""
    return printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("antrules.report", each) for each in _FOLDERS]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=percent, number=number, exact=exact, amount=count_text, rows=rows_text
    )
    environment.globals.update(
        Axis=Axis,
        METRICS=METRICS,
        scale_text=scale_text,
        version=version("antrules"),
    )
    return environment


def render(*templates: str, **values: Any) -> str:
    """Of several templates, the first that exists."""
    return _environment().select_template(templates).render(**values)
