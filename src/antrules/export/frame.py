"""A model as a frame: one row for each rule and its ELSE or START, or one for each bin."""

from importlib.util import find_spec
from typing import Any

from antrules.errors import AntrulesError
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.figures import bin_figures
from antrules.model.predictions import known_outputs, output_sources, risk_names
from antrules.model.text.bins import bin_text
from antrules.model.text.printing import premise_text
from antrules.model.text.wordings import wording_of

_BACKENDS = ("pandas", "polars", "pyarrow")
_LINEAR_FIELDS = {"step": "step", "from": "low", "to": "high", "missing as": "fill"}


def rule_columns(model: Model) -> dict[str, list[Any]]:
    premises = [premise_text(rule, model.columns_by_name) for rule in model.rules]
    numbers: list[int | None] = [*range(1, len(model) + 1)]
    if isinstance(model, DecisionList):
        last, effects = "ELSE", _list_effects(model)
        numbers.append(len(model) + 1)
    else:
        assert isinstance(model, AdditiveModel)
        last, effects = "START", _scorecard_effects(model)
        numbers += [None] * len(model.starts)
    premises += [last] * (len(numbers) - len(model))
    columns: dict[str, list[Any]] = {"rule": numbers, "conditions": premises, **effects}
    if model.counts is None:
        return columns
    wording = wording_of(model)
    cells = [wording.frame_cells(model.counts[min(k, len(model))]) for k in range(len(numbers))]
    columns |= {name: _uniform([row[name] for row in cells]) for name in cells[0]}
    if isinstance(model, DecisionList) and model.positive is not None:
        columns[risk_names(model)[0]] = model.risks()
    return columns


def _list_effects(rules: DecisionList) -> dict[str, list[Any]]:
    known = known_outputs(rules)
    shown = known.keys() - {"rule", "risk"}  # these two stand first and last
    sources = output_sources(rules).items()
    return {name: known[source].tolist() for name, source in sources if source in shown}


def _scorecard_effects(card: AdditiveModel) -> dict[str, list[Any]]:
    terms = [*card.rules, *card.start_terms]
    columns = {card.link.noun: _uniform(card.numbers)}
    if card.by_class:
        columns["class"] = [term.label for term in terms]
    if any(term.linear for term in terms):
        lines = [term.linear for term in terms]
        columns["per"] = [each and each.column for each in lines]
        for name, field in _LINEAR_FIELDS.items():
            columns[name] = _uniform([each and getattr(each, field) for each in lines])
    return columns


def _uniform(numbers: list[Any]) -> list[Any]:
    """A frame's column has one type."""
    if all(type(number) is int for number in numbers):
        return numbers
    return [number if number is None else float(number) for number in numbers]


def bin_columns(card: AdditiveModel) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {"column": [each.column for each, _ in card.bins]}
    if card.by_class:
        columns["class"] = [each.label for each, _ in card.bins]
    columns["bin"] = [bin_text(c, each, card.columns_by_name[c.column]) for c, each in card.bins]
    columns["points"] = _uniform([each.points for _, each in card.bins])
    return columns | {name: _uniform(numbers) for name, numbers in bin_figures(card).items()}


def to_frame(model: Model, backend: Any) -> Any:
    return frame_of(rule_columns(model), backend)


def frame_like(X: Any, columns: dict[str, Any]) -> Any:
    """Of X's library and on its index, if it has them."""
    library = type(X).__module__.partition(".")[0]
    frame = frame_of(columns, library if library in _BACKENDS else None)
    return frame.reindex(range(len(X))).set_axis(X.index) if library == "pandas" else frame


def frame_of(columns: dict[str, Any], backend: Any) -> Any:
    import narwhals

    backend = backend or ("pandas" if find_spec("pandas") else "pyarrow")
    if backend not in _BACKENDS or not find_spec(backend):
        raise AntrulesError(f"The backend must be installed, and one of {', '.join(_BACKENDS)}.")
    return narwhals.from_dict(columns, backend=backend).to_native()
