"""What each cut-off of a model of two classes would flag and find."""

import numpy as np

from antrules.model.scorecard import Scorecard
from antrules.model.text.values import label_text, value_text
from antrules.model.text.words import percent_text
from antrules.report.kinds.classes.ranking import Ranking
from antrules.report.performance import Decisions
from antrules.stats.rounding import significant
from antrules.workbench.figures import Judged, View

_MOST_STOPS = 150


def has_cutoff(judged: Judged) -> bool:
    return len(judged.model.target.classes) == 2 and judged.yardstick.event is not None


def cutoff_curve(judged: Judged) -> View:
    """The stops run from the fewest rows flagged to the most."""
    model, said, cases = judged.model, judged.said, judged.yardstick.cases
    event, weights = judged.yardstick.event, cases.row_weights()
    assert event is not None
    curve = Ranking.of_event(Decisions(said, cases), event)
    risks = curve.scores.tolist()
    flagged = weights @ (said.by_row == event) / weights.sum()
    current = int(np.abs(curve.share - flagged).argmin())
    steps = np.linspace(0, len(risks) - 1, _MOST_STOPS).round().astype(int)
    steps = np.unique([*steps, current]).tolist()
    shares, recalls, precisions = curve.share, curve.recall, curve.precision
    label = label_text(model.target.classes[event])
    stops = []
    for step in steps:
        value, name = repr(risks[step]), f"A risk of {percent_text(risks[step])} or more"
        if isinstance(model, Scorecard):
            value, name = _card_stop(model, event, risks, step)
        text = (
            f"{name} flags {shares[step]:.1%} of the rows and finds {recalls[step]:.1%} of "
            f"{label}. Of those flagged, {precisions[step]:.1%} are {label}."
        )
        stops.append({"value": value, "x": shares[step], "y": recalls[step], "text": text})
    total = value_text(model.required_cutoff()) if isinstance(model, Scorecard) else None
    return {"stops": stops, "current": steps.index(current), "event": label, "total": total}


def _card_stop(card: Scorecard, event: int, risks: list[float], step: int) -> tuple[str, str]:
    """The cut-off that flags the rows of this risk or more, and its description."""
    is_for_event = card.scored_class == event
    chances = np.clip(risks[step : step + 2], 1e-15, 1 - 1e-15)
    last, *beyond = (card.total_at(p if is_for_event else 1 - p) for p in chances.tolist())
    if card.is_whole:
        cutoff: float = round(last) + (not is_for_event)
    else:
        following = beyond[0] if beyond else last + (-1 if is_for_event else 1)
        cutoff = significant((last + following) / 2, 6)
    text = value_text(cutoff)
    return text, f"A total of {text} or more" if is_for_event else f"A total under {text}"
