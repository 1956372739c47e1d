"""A scorecard as one compact table, with each line's points beside its rate."""

from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np

from antrules.model.additive import AdditiveModel
from antrules.model.terms import Linear
from antrules.model.text.bins import bin_text
from antrules.model.text.labels import title_of
from antrules.model.text.values import value_text
from antrules.report import formats
from antrules.report.assessment import Assessment
from antrules.report.document import Section
from antrules.report.links import LINK_WORDS
from antrules.report.presenter import Presenter
from antrules.report.sections.rules import line_findings, premise_lines
from antrules.report.tables import Column, Field, PageTable

_MOST_LINES_IN_ONE_COLUMN = 14


@dataclass(frozen=True)
class Block:
    """A column's lines of the card, or the further lines."""

    title: str
    remark: str
    lines: range


def card_section(presenter: Presenter) -> Section:
    report, readouts = presenter.report, presenter.readout_tables()
    card, training = report.card, report.sides[-1]
    field, points = points_column(card)
    columns: list[Column] = [
        *line_names(report),
        (field, points),
        (Field("share", "Rows", formats.share), training.performance.coverage),
        *(presenter.outcome(side.performance, side.name, False) for side in reversed(report.sides)),
    ]
    table = PageTable.of("card", "The scorecard", columns)
    blocks = _blocks(card)
    rates = table.columns()[table.fields[4].name]
    values = {
        "words": LINK_WORDS[card.link],
        "readouts": [each.name for each in readouts],
        "halves": _halves(blocks),
        "point_bars": _bars(card.link.to_score(np.array(points, float)), blocks),
        "rate_bars": _bars(np.array(rates, float), []),
        "has_curves": any(each.is_curve for each in card.characteristics or ()),
        "has_units": any(term.linear for term in card.interactions),
    }
    tables, findings = [table, *readouts], line_findings(report)
    return Section("rules", "The scorecard", "sections/card.html", tables, findings, values, True)


def line_names(report: Assessment) -> list[Column]:
    """The column and the bin of each line. A further line has its conditions as its bin."""
    card = report.card
    names = [column.column + whose(column.label) for column, _ in card.bins]
    texts = [bin_text(c, each, card.columns_by_name[c.column]) for c, each in card.bins]
    for term in card.interactions:
        names.append(" and ".join(term.column_names) + whose(term.label))
        premise = " ".join(premise_lines(report, term.conditions))
        texts.append(f"{premise}: {_units_text(card, term.linear)}" if term.linear else premise)
    return [(Field("column", "Column"), names), (Field("bin", "Bin"), texts)]


def _units_text(card: AdditiveModel, linear: Linear) -> str:
    column = card.columns_by_name[linear.column]
    fill = linear.low if linear.fill is None else linear.fill
    step, low, high, blank = (
        value_text(n, column) for n in (linear.step, linear.low, linear.high, fill)
    )
    units = f"for each {step} of {title_of(column)} above {low}, up to {high}"
    return f"{units}; missing counts as {blank}"


def points_column(card: AdditiveModel) -> tuple[Field, list[float]]:
    points = [*(each.points for _, each in card.bins), *(t.points for t in card.interactions)]
    return Field(card.link.noun, card.link.noun.title(), formats.exact_alike(points)), points


def whose(label: object) -> str:
    return "" if label is None else f", for {label}"


def _blocks(card: AdditiveModel) -> list[Block]:
    blocks = []
    for each, span in zip(card.characteristics or (), card.spans, strict=True):
        column = card.columns_by_name[each.column]
        remarks = [column.name if column.label else "", "curve" * each.is_curve, each.note]
        remark = "; ".join(filter(None, remarks))
        blocks.append(Block(title_of(column) + whose(each.label), remark, range(len(card))[span]))
    lines = range(len(card.bins), len(card))
    for label, run in groupby(lines, lambda line: card.rules[line].label):
        first, *rest = run
        title = "Further lines" + whose(label)
        blocks.append(Block(title, "every one that fits", range(first, first + len(rest) + 1)))
    return blocks


def _halves(blocks: list[Block]) -> list[list[Block]]:
    """Side by side, about equally long, unless the card is short."""
    ends = [*accumulate(len(block.lines) + 1 for block in blocks)]
    if len(blocks) < 2 or ends[-1] <= _MOST_LINES_IN_ONE_COLUMN:
        return [blocks] * bool(blocks)
    middle = 1 + int(np.abs(np.array(ends[:-1]) - ends[-1] / 2 - 0.1).argmin())
    return [blocks[:middle], blocks[middle:]]


def _bars(values: np.ndarray, blocks: list[Block]) -> list[float]:
    """Lengths on one scale, from zero, or from the lowest value of a block that goes below it."""
    lengths = np.nan_to_num(values)
    for lines in [block.lines for block in blocks] or [range(len(values))]:
        lengths[lines] -= lengths[lines].min(initial=0)
    return (lengths / (lengths.max(initial=0) or 1)).tolist()
