"""What an expert would object to in a draft, by its counts on the fitting rows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.characteristics import Role
from antrules.model.inspection.breaches import breaches
from antrules.model.inspection.cautions import cautions
from antrules.model.inspection.mistakes import unreachable
from antrules.model.inspection.notes import objections
from antrules.model.rule_list import RuleList
from antrules.model.scorecard import Scorecard
from antrules.model.text.values import label_text
from antrules.model.text.words import rows_text
from antrules.stats.estimates import Z_95
from antrules.workbench.columns import Profiles
from antrules.workbench.draft import Editable
from antrules.workbench.fitting import min_rows

_CANCELLING = -0.9  # the correlation of two parts' points
_MOST_CORRELATED = 2_000  # rows


@dataclass
class Flags:
    by_rule: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    by_column: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    general: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        groups = (*self.by_rule.values(), *self.by_column.values(), self.general)
        return sum(map(len, groups))


def flags_of(model: Editable, cases: Cases, profiles: Profiles) -> Flags:
    flags, rows = Flags(), model.kind.rows(model.current_counts())
    bins = [each for _, each in model.bins] if isinstance(model, Scorecard) else []
    never = unreachable(model) if isinstance(model, RuleList) else {}
    for index in range(len(model)):
        is_required = index < len(bins) and bins[index].role in (Role.MISSING, Role.OTHER)
        if index in never:
            flags.by_rule[index].append(never[index])
        elif rows[index] < min_rows(model) and not is_required:
            flags.by_rule[index].append(f"It rests on {rows_text(round(rows[index]))}.")
    if isinstance(model, RuleList):
        for index, text in _against_counts(model):
            flags.by_rule[index].append(text)
    else:
        columns = zip(model.characteristics or (), objections(model), strict=True)
        for place, (column, phrases) in enumerate(columns):
            flags.by_column[place] += [f"{phrase.capitalize()}." for phrase in phrases]
            if len({each.points for each in column.bins}) == 1:
                flags.by_column[place].append(f"Every row gets the same {model.link.noun} from it.")
        flags.general += _cancelling(model, cases)
    for text, rule, table in breaches(model):
        if rule is not None:
            flags.by_rule[rule].append(text)
        else:
            (flags.general if table is None else flags.by_column[table]).append(text)
    if (used := tuple(model.columns_by_name)) not in profiles.cautions:
        profiles.cautions[used] = cautions(model, cases.table, cases.y)
    flags.general += [caution.finding for caution in profiles.cautions[used]]
    return flags


def _against_counts(rules: RuleList) -> Iterator[tuple[int, str]]:
    """Rules whose rows are clearly of another class, where no goal explains that."""
    goal, classes = rules.goal, rules.target.classes
    if not classes or goal.min_recall or goal.min_precision or goal.max_share:
        return
    costs = goal.cost_matrix(classes)
    costs = 1 - np.eye(len(classes)) if costs is None else costs
    for index, counts in enumerate(np.array(rules.current_counts(), np.float64)):
        best = int((counts @ costs).argmin())
        excess = costs[:, rules.partition_classes[index]] - costs[:, best]
        if counts @ excess > Z_95 * np.sqrt(counts @ excess**2):
            yield index, f"Its counts speak for {label_text(classes[best])}."


def _cancelling(card: Scorecard, cases: Cases) -> Iterator[str]:
    if card.by_class or len(names := card.points_names) < 2:
        return
    table = cases.table.take(np.arange(0, len(cases.y), 1 + len(cases.y) // _MOST_CORRELATED))
    scores = card.link.to_score(card.points_of(table, warn=False).astype(np.float64))
    with np.errstate(all="ignore"):
        correlations = np.corrcoef(scores.T)
    for first, second in zip(*np.nonzero(np.triu(correlations < _CANCELLING)), strict=True):
        yield f"The points of {names[first]} and of {names[second]} largely cancel."
