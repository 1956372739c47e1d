"""Rates and survival keep to their own files, and to a few that list or offer the kinds."""

import re
from functools import cache
from pathlib import Path

import pytest

import antrules

ROOT = Path(antrules.__file__).parent
MOST_SHARED = 20

# The paths of the files that would go whole with a kind.
OWN = {
    "both": r"at_risk|(objectives|teachers)/rates|other_learners",
    "rates": r"\brates\b|stats/deviance",
    "survival": r"survival|hazard|kinds/curves|curve_lines|follow_up|stats/(cox|concordance)",
}
# A kind's names, fields and options, in code or in words.
WORDS = {
    "rates": r"exposure|\bRATES\b|deviance_explained|, rates or|name == .rates"
    r'|"rates": (\{|Rate)',
    "survival": r"(?i:survival|hazard|horizons?\b|concordance|censor|follow.up|kaplan)"
    r"|target\.(event|entry)|--event|\bentry(=|: A)|(?<!scorecard)\.curves\b|curves=|predict_risk",
}
# Where those words mean something else: a loss's exposure serves both kinds.
OTHER_MEANINGS = {
    "rates": r"stats/losses|inspection/scoring|model/kinds/base",
    "survival": r"gbap",
}
REGISTRIES = {
    "frames/codings/__init__.py",
    "model/kinds/__init__.py",
    "model/text/wordings/__init__.py",
    "model/inspection/judges/__init__.py",
    "estimators/__init__.py",
    "report/kinds/__init__.py",
    "workbench/outcomes/__init__.py",
}
FOR_BOTH = {
    *REGISTRIES,
    *("frames/columns.py", "stats/metrics.py", "export/schema.json", "experiments/data.py"),
    *("cli/labelled.py", "cli/fit.py"),
}
SHARED = {
    "rates": {*FOR_BOTH, *(f"estimators/{n}.py" for n in ("constrained", "scorecard", "colony"))},
    "survival": {
        *FOR_BOTH,
        *("__init__.py", "model/base.py", "model/inspection/cautions.py"),
        *("export/plans/__init__.py", "cli/constraints.py", "cli/predict.py"),
    },
}


@cache
def sources():
    paths = (p for p in ROOT.rglob("*") if p.suffix in (".py", ".html", ".js", ".css", ".json"))
    return {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in paths}


def owner(name):
    return next((kind for kind, pattern in OWN.items() if re.search(pattern, name)), None)


def imported(text):
    for module, names in re.findall(r"from antrules\.([\w.]+) import (\([^)]*\)|.*)", text):
        package = module.replace(".", "/")
        for path in (package, *(f"{package}/{name}" for name in re.findall(r"\w+", names))):
            yield from {f"{path}.py", f"{path}/__init__.py"} & sources().keys()


def knows(name, kind):
    text = sources()[name]
    if any(owner(path) == kind for path in imported(text)):
        return True
    is_exempt = owner(name) or re.search(OTHER_MEANINGS[kind], name)
    return not is_exempt and bool(re.search(WORDS[kind], text))


@pytest.mark.parametrize("kind", SHARED)
def test_few_files_know_a_kind_besides_its_own(kind):
    """Any other file should ask the `TargetKind`, or one of its strategies."""
    others = (name for name in sources() if owner(name) not in (kind, "both"))
    assert {name for name in others if knows(name, kind)} == SHARED[kind]
    assert len(SHARED[kind]) <= MOST_SHARED
