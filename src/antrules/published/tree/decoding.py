"""A colony's best tree as text, and as the list of its leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import starmap
from typing import Any, cast

from antrules.binning.assembly import Found
from antrules.binning.bins import FIRST_CATEGORY_BIN, OTHER_BIN, CategoryBins, RangeBins
from antrules.model.conditions import Condition
from antrules.model.text.printing import condition_text
from antrules.model.text.values import label_text
from antrules.published.common.encoded import Encoded
from antrules.published.common.terms import term_parts

Range = tuple[int, int, bool]  # the first and last level, and whether missing values pass
Test = Range | tuple[Condition, ...]  # on a column with an order, or on one without
Path = dict[int, Test]  # what the branches so far ask of each column


@dataclass(frozen=True, repr=False)
class Tree:
    """Prints with a line for each branch, indented by its depth. A leaf ends in its class."""

    lines: tuple[str, ...]
    n_splits: int

    def __repr__(self) -> str:
        return "\n".join(self.lines)


@dataclass(frozen=True)
class _Node:
    code: int  # as the colony wrote it
    children: tuple["_Node", ...]


def read_tree(encoded: Encoded, codes: Sequence[int]) -> tuple[Tree, list[Found]]:
    """The tree, and a rule for each leaf. A tree of one leaf has no rules."""
    target, lines, leaves = encoded.training.target, [], []

    @cache
    def on_column(column: int, test: Test) -> tuple[Condition, ...]:
        bins = encoded.columns[column].bins
        return (
            bins.conditions(*cast(Range, test)) if isinstance(bins, RangeBins) else cast(Any, test)
        )

    def label_of(leaf: _Node) -> int:
        return ~leaf.code % len(target.classes)

    def visit(node: _Node, path: Path, depth: int) -> None:
        column = term_parts(node.code)[0]
        described = encoded.columns[column].bins.column
        for test, child in _branches(encoded, node):
            conditions = on_column(column, test)
            text = "|   " * depth + " AND ".join(condition_text(c, described) for c in conditions)
            longer = path | {column: _both(path[column], test) if column in path else test}
            if child.children:
                lines.append(text)
                visit(child, longer, depth + 1)
            else:
                lines.append(f"{text}: {label_text(target.classes[label_of(child)])}")
                leaves.append((sum(starmap(on_column, longer.items()), ()), label_of(child)))

    root = _parse(encoded, iter(codes))
    if root.children:
        visit(root, {}, 0)
    else:
        lines.append(label_text(target.classes[label_of(root)]))
    return Tree(tuple(lines), sum(code >= 0 for code in codes)), leaves


def _parse(encoded: Encoded, codes: Iterator[int]) -> _Node:
    if (code := next(codes)) < 0:
        return _Node(code, ())
    column, cut, _, _ = term_parts(code)
    n_children = 2 if cut else encoded.columns[column].bins.n_bins - 1
    return _Node(code, tuple(_parse(encoded, codes) for _ in range(n_children)))


def _branches(encoded: Encoded, node: _Node) -> Iterator[tuple[Test, _Node]]:
    """The categories that none of the node's cases have share one branch, which comes last."""
    column, cut, missing, _ = term_parts(node.code)
    bins = encoded.columns[column].bins
    if not isinstance(bins, CategoryBins):
        yield (1, cut, missing == 0), node.children[0]
        yield (cut + 1, bins.n_bins - 1, missing == 1), node.children[1]
        return
    absent = []
    for level, child in enumerate(node.children, OTHER_BIN):
        if ~child.code >= encoded.training.n_classes:
            absent += [level] * (level != OTHER_BIN)
        else:
            named = range(FIRST_CATEGORY_BIN, bins.n_bins) if level == OTHER_BIN else [level]
            yield bins.conditions(named, level == OTHER_BIN, level == missing + OTHER_BIN), child
    if absent:
        yield bins.conditions(absent, False, False), node.children[absent[0] - OTHER_BIN]


def _both(one: Test, other: Test) -> Range:
    """Only columns with an order are tested twice on a path."""
    (first, last, missing), (low, high, also) = cast(Range, one), cast(Range, other)
    return max(first, low), min(last, high), missing and also
