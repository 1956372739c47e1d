"""antrules report"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import numpy as np

from antrules.cli.console import counted, note, progress_bar
from antrules.cli.labelled import Labelling, Parts
from antrules.cli.labels import LabelsPath, read_labels
from antrules.cli.learner import Learner
from antrules.cli.outputs import Out, output_option, rules_option, write_text
from antrules.cli.parameters import Option
from antrules.cli.reading import DataPath
from antrules.cli.saving import as_in_file
from antrules.cli.studies import Splitting
from antrules.errors import AntrulesError
from antrules.frames.codings import CodingName, coding_of
from antrules.frames.columns import Target
from antrules.frames.names import nearest_name
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.loading import load
from antrules.tables.inference.columns import Expected

if TYPE_CHECKING:
    from antrules.experiments.data import Dataset


@dataclass(frozen=True, kw_only=True)
class _ForRules(Labelling):
    """The rules' columns are read as `predict` reads them."""

    rules: Model

    def fixed(self) -> list[Expected]:
        return Expected.all_of(self.rules)


def report(
    data: DataPath,
    labelling: Labelling,
    learner: Learner,
    rules: Annotated[
        Path | None,
        Option(metavar="MODEL", help="Report on this rule file, which was made from DATA."),
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="New rows, for the held-out figures.")
    ] = None,
    holdout: Annotated[
        float | None,
        Option(metavar="SHARE", help="The share of DATA to hold out, or 0. Default: 0.25."),
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Hold out whole groups, such as patients.")
    ] = None,
    time: Annotated[str | None, Option(metavar="COLUMN", help="Hold out the latest rows.")] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Also give figures for each of its subgroups. Repeatable."),
    ] = None,
    challenger: Annotated[
        Path | None, Option(metavar="MODEL", help="Compare with this rule file.")
    ] = None,
    score: Annotated[
        str | None, Option(metavar="COLUMN", help="Compare with this column, an existing score.")
    ] = None,
    cutoff: Annotated[
        float | None, Option(metavar="TOTAL", help="Give a scorecard this cut-off.")
    ] = None,
    gain: Annotated[
        float | None, Option(metavar="AMOUNT", help="What an approved case earns if it is good.")
    ] = None,
    loss: Annotated[
        float | None, Option(metavar="AMOUNT", help="What an approved case loses if it is bad.")
    ] = None,
    labels: LabelsPath = None,
    show_rows: Annotated[
        int, Option(min=0, metavar="N", help="Show the raw values of up to N mistaken rows.")
    ] = 0,
    resamples: Annotated[
        int, Option(min=0, metavar="N", help="Fits that show how often conditions recur.")
    ] = 20,
    bootstraps: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Searches that correct for optimism. Default: up to 50."),
    ] = None,
    no_curve: Annotated[bool, Option("--no-curve", help="Leave out quality against size.")] = False,
    no_peers: Annotated[
        bool, Option("--no-peers", help="Leave out the linear model and the boosted trees.")
    ] = False,
    title: Annotated[str | None, Option(metavar="TEXT", help="The page's heading.")] = None,
    save_rules: Annotated[
        Path | None, rules_option("--save-rules", help="Also save the reported rules.")
    ] = None,
    save_tables: Annotated[
        Path | None,
        output_option("--save-tables", metavar="FOLDER", help="Also save each table as CSV."),
    ] = None,
    out: Out = None,
) -> None:
    """Write one printable HTML page about rules that are learned from DATA now, or were before."""
    if rules and holdout is not None:
        raise AntrulesError(
            "No part of DATA can be held out from rules that are already made. Give new rows "
            "with --test, or leave out --rules to learn afresh."
        )
    if out is None and sys.stdout.isatty():
        raise AntrulesError("Name a file for the page, such as --out report.html.")
    if challenger and score:
        raise AntrulesError("Give --challenger or --score, but not both.")
    splitting = Splitting(holdout=holdout, group=group, time=time, test=test)
    given, rival = (load(path) if path else None for path in (rules, challenger))
    wording = read_labels(labels)
    if given is not None:
        if given.target.name == coding_of(given.target).unnamed and labelling.target:
            given = replace(given, target=replace(given.target, name=labelling.target))
        labelling = for_rules(labelling, given)
    wanted = [*(by or ()), *([score] if score else ()), *(rival.columns_by_name if rival else ())]
    dataset, target, hidden = _read(splitting, labelling, data, wanted, given)
    estimator = learner.build(dataset.coding.name) if given is None else learner.build_like(given)

    from antrules.report import make_report
    from antrules.report.sources import Source

    with progress_bar("Reporting"):
        made = make_report(
            estimator if given is None else given,
            dataset,
            learner=None if given is None else estimator,
            test_share=0.25 if holdout is None else holdout,
            positive=learner.tuning.goal.positive,
            by=[_subgroup_column(name, dataset, splitting) for name in by] if by else None,
            challenger=nearest_name(score, dataset.table.names) if score else rival,
            ignore=hidden,
            cutoff=cutoff,
            gain=gain,
            loss=loss,
            labels=wording,
            show_rows=show_rows,
            resamples=resamples,
            bootstraps=bootstraps,
            curve=not no_curve,
            peers=not no_peers,
            title=title,
            n_jobs=learner.tuning.jobs,
        )
    if given is None:
        named, stated = (as_in_file(each, target, labelling) for each in (made.rules, made.stated))
        made = replace(made, rules=named, stated=stated)
    sources = {"model": Source.of_model("Model", made.rules)} | made.sources
    paths = {"training": data, "test": test, "challenger": challenger}
    is_changed = labels or cutoff is not None  # so that the model's text is not its file's
    paths["model"] = None if is_changed else rules
    made = replace(made, sources={k: each.from_file(paths[k]) for k, each in sources.items()})
    write_text(made.html(), out)
    if save_rules:
        write_text(str(made.rules), save_rules)
    if save_tables:
        made.save_tables(save_tables)
    if made.test is None and holdout != 0:
        note("The page has no held-out figures. For those, give new rows with --test.")
    if given is None and made.test and not test and not save_rules:
        note(
            f"These rules were learned from {counted(made.training.n_rows, 'row')}, so `antrules "
            "fit` on all of them gives others. Keep the reported ones with --save-rules FILE."
        )


def for_rules(labelling: Labelling, rules: Model) -> Labelling:
    """With the outcome and the weights that the rules were fitted with."""
    weighting = labelling.weighting
    if weighting.weight is None and rules.goal.weight:
        weighting = replace(weighting, weight=rules.goal.weight)
        note(f"Rows are weighted by {rules.goal.weight!r}, as when the model was fitted.")
    target = labelling.target or rules.target.name
    task = cast(CodingName, coding_of(rules.target).name)
    parts = Parts(**rules.target.parts | labelling.parts.named())
    options = replace(labelling, target=target, task=task, parts=parts, weighting=weighting)
    return _ForRules(**vars(options), rules=rules)


def _read(
    splitting: Splitting, labelling: Labelling, path: Path, wanted: list[str], rules: Model | None
) -> "tuple[Dataset, Target, list[str]]":
    """Also the columns that are read only because they are `wanted`, which no learner may see."""
    ignored = labelling.ignore or []
    needed = [name for name in ignored if nearest_name(name, wanted) in wanted]
    labelling = replace(labelling, ignore=[name for name in ignored if name not in needed])
    dataset, target = splitting.read(labelling, path, rules is not None)
    if rules is not None and _were_sampling_weights(dataset, rules):
        weighting = replace(
            labelling.weighting, weight_kind=labelling.weighting.weight_kind or "sampling"
        )
        dataset, target = splitting.read(replace(labelling, weighting=weighting), path, True)
    names = dataset.table.names
    return dataset, target, [n for name in needed if (n := nearest_name(name, names)) in names]


def _were_sampling_weights(data: "Dataset", rules: Model) -> bool:
    """Whole weights count cases by default, but then the model would record their sum."""
    weights = data.weights
    if weights is None or (weights % 1).any():
        return False
    return rules.learned_rows == np.count_nonzero(weights) != weights.sum()


def _subgroup_column(name: str, data: "Dataset", splitting: Splitting) -> Table | str:
    """It may be the column that the rows are split by."""
    roles = {column: role for role, column in splitting.roles.items()}
    name = nearest_name(name, [*roles, *data.table.names])
    return Table.of_columns({name: data.roles[roles[name]]}, len(data)) if name in roles else name
