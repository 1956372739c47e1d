"""A report: its figures, and the page that it makes of them."""

import os
from functools import cached_property
from typing import Any

from antrules.files import replacing
from antrules.frames.columns import Label
from antrules.report.assessment import Assessment
from antrules.report.document import Document
from antrules.report.kinds import KINDS
from antrules.report.outline import document_of


class Report(Assessment[Any, Any]):
    """All that one page says about a model.

    Parameters
    ----------
    title, training_name, test_name : str, optional
        The page's heading, and the names of the tables. `make_report` gives all the others.
    date : datetime.date, optional
        By default, today.

    Attributes
    ----------
    rules : RuleList or Scorecard
        The very model that the figures are of.
    training, test : Performance
        The figures on the training rows, and on the test rows if there are any. Each has `figures`
        by measure; for classes a `confusion`, and with an event a `ranking`, which gives `auc`,
        `gini`, `ks`, `agreement` and `cutoffs()`; for amounts, `residuals`.
    is_held_out, origin, split_by, n_copies, n_suspects, n_alike
        How the test rows were come by, and whether the rules can be shown not to have seen them.
    event : label or None
        The positive class.
    served, measures, limits, intervals, stakes
        The measure that the model serves, those that lead the page, any floors or capacity, the
        test rows' figures with their intervals, and what else the model is judged by.
    challenge
        The `comparisons` with a challenger, each with its `difference`; and the `swaps`.
    baseline, baseline_answers, peers
        The figures of a constant answer, and of a linear model and boosted trees, on the same rows.
    cautions, problems : tuple of str
        Leaks and rules on calendar time; and what `check` finds on the training rows.
    groupings, by, subgroups
        For each column of subgroups, each group's figures; and the first such column's.
    analysis
        What the sections on this kind of target rest on. `tables()` has their figures.
    stated, alone, example, bin_intervals, mistakes, studies
        The page's further sections.
    is_weighted, commonest_class, columns, test_columns, unused_columns, sources
        The record of the data.
    learner, learner_made_rules, settings
        The record of the learner.

    Examples
    --------
    >>> from antrules import ColonyClassifier
    >>> from antrules.experiments.datasets import wisconsin
    >>> from antrules.report import make_report
    >>> report = make_report(ColonyClassifier(), *wisconsin(), resamples=0, curve=False)
    >>> report.is_held_out, report.test.n_rows, report.event
    (True, 142, 'malignant')
    >>> report.test.ranking.auc.value > 0.9
    True
    """

    @property
    def by(self) -> str | None:
        return next(iter(self.groupings), None)

    @property
    def subgroups(self) -> dict[str, Any]:
        groups: dict[str, Any] = next(iter(self.groupings.values()), {})
        return {name: each.outcome for name, each in groups.items()}

    @property
    def commonest_class(self) -> Label | None:
        return self.baseline_answers.get("accuracy")

    @cached_property
    def document(self) -> Document:
        return document_of(KINDS[self.rules.kind.name].presenter(self))

    def html(self) -> str:
        """The page, which has no scripts and loads nothing."""
        return self.document.html()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file."""
        with replacing(path) as stream:
            stream.write(self.html().encode())

    def tables(self, backend: str | None = None) -> dict[str, Any]:
        """Each table of the page by name, as a frame of "pandas", "polars" or "pyarrow"."""
        return self.document.frames(backend)

    def save_tables(self, folder: str | os.PathLike[str]) -> None:
        """Write each table of the page to a CSV file in this folder."""
        self.document.save_tables(folder)
