"""A model's outputs as formulas. A new output is written here once, and every format has it."""

from collections.abc import Sequence
from dataclasses import dataclass

from antrules.export.formulas import Formula, Holds, within
from antrules.export.plans.hazards import HazardFormulas
from antrules.export.plans.lists import ListFormulas
from antrules.export.plans.scorecards import ScorecardFormulas
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.matching.matcher import Matcher
from antrules.model.matching.regions import Regions
from antrules.model.predictions import output_names, output_sources, unknown_outputs

_FURTHER_FORMULAS = {"survival": HazardFormulas}  # for the kinds that have outputs of their own


@dataclass(frozen=True)
class Plan:
    form: ListFormulas | ScorecardFormulas
    outputs: dict[str, Formula]  # by the names that `antrules predict` gives them
    regions: dict[str, Regions]  # how each column is read

    @property
    def prediction(self) -> str:
        """The name of the output that `predict` gives, whatever the kind of target."""
        return output_names(self.form.model)[0]


def plan_of(model: Model, names: Sequence[str]) -> Plan:
    ranks = {name: int(name.removeprefix("reason_")) for name in names if name[:7] == "reason_"}
    form: ListFormulas | ScorecardFormulas
    if isinstance(model, DecisionList):
        form = ListFormulas(model, shares_rule=len(names) > 1)
    else:
        assert isinstance(model, AdditiveModel)
        formulas = _FURTHER_FORMULAS.get(model.kind.name, ScorecardFormulas)
        form = formulas(model, n_reasons=max(ranks.values(), default=0))
    sources = output_sources(model)
    outputs = {
        name: form.reason(ranks[name]) if name in ranks else form.output(sources[name])
        for name in names
    }
    premises = (each.conditions for each in within(outputs.values()) if isinstance(each, Holds))
    widening = model.interval.conditions if model.interval else ()
    matcher = Matcher([*model.premises(), *premises, widening], model.columns)
    return Plan(form, outputs, matcher.regions)


def full_plan(model: Model, reasons: int) -> Plan:
    """Of all the outputs that are known. A list without counts has no probabilities."""
    names, sources = output_names(model, reasons), output_sources(model)
    unknown = unknown_outputs(model)
    return plan_of(model, [name for name in names if sources.get(name) not in unknown])
