"""What the rows have against the trends that a user demands."""

import numpy as np

from antrules.constraints.problem import Problem
from antrules.frames.cases import Cases
from antrules.model.kinds import kind_of
from antrules.model.text.values import label_text, name_text
from antrules.stats.ranks import centred_ranks

_CLEARLY = 3.0  # standard errors


def objections(problem: Problem) -> list[str]:
    """A note for each monotone column that, taken alone, clearly goes the other way."""
    sample, constraints, notes = problem.plain_sample, problem.constraints, []
    for name, (output, rising) in constraints.monotone.items():
        classes = sample.target.classes
        outcomes = sample.y == output if classes else sample.y
        evidence = _trend_evidence(sample, name, constraints.special.get(name, ()), outcomes)
        if abs(evidence) > _CLEARLY and (evidence > 0) != rising:
            what = kind_of(sample.target).trend_subject
            what += f" of {label_text(classes[output])}" if classes else ""
            asked, found = ("rise", "falls") if rising else ("fall", "rises")
            notes.append(
                f"The rows go the other way: {what} {found} with {name_text(name)}, and was told "
                f"only to {asked}. The model may lose that column. Check the direction."
            )
    return notes


def _trend_evidence(sample: Cases, name: str, codes: tuple[float, ...], y: np.ndarray) -> float:
    """Spearman's correlation, in standard errors."""
    cells = sample.table.cells(sample.table.positions[name])
    known = ~cells.missing() & ~np.isin(cells.values, codes) if codes else ~cells.missing()
    weights = sample.row_weights()[known]
    if not len(weights):
        return 0.0
    first, second = (centred_ranks(each[known], weights) for each in (cells.values, y))
    spread = np.sqrt((weights @ first**2) * (weights @ second**2) / weights.sum())
    return float(weights @ (first * second) / (spread or 1))
