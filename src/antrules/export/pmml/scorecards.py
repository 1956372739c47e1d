"""A scorecard as a Scorecard, or as a chain of one for each class."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from antrules.export.formulas import Choice, Constant, Formula, Named, call, unique_name
from antrules.export.plans.scorecards import ScorecardFormulas
from antrules.export.plans.totals import Part, Total
from antrules.export.pmml.elements import apply, element, field, typed
from antrules.export.pmml.expressions import Expressions, output_field
from antrules.export.pmml.writer import ModelWriter
from antrules.model.inspection.reasons import mean_activations
from antrules.stats.links import IDENTITY


def scorecard_model(
    writer: ModelWriter, form: ScorecardFormulas, n_codes: int
) -> tuple[Element, Element]:
    if form.model.by_class:
        return _chain(writer, form)
    (total,), link = form.totals, form.model.link
    target = writer.declare_target("score" if link is IDENTITY else "log score")
    baselines = _baselines(form, total) if n_codes and total.parts else None
    characteristics, derived = _characteristics(writer, form, total, baselines), writer.derived()
    results = _total_fields(writer, total)
    results += [
        element(
            "OutputField",
            name=unique_name(f"reason_code_{rank}", writer.taken),
            feature="reasonCode",
            rank=rank,
            **typed(str),
        )
        for rank in range(1, n_codes + 1 if baselines else 0)
    ]
    parts = [writer.schema(), writer.output(*results), *derived, characteristics]
    return target, _scorecard(form, total, parts, bool(baselines))


def _total_fields(writer: ModelWriter, total: Total) -> list[Element]:
    """A Scorecard can only add, so for factors its score is the logarithm of their product."""
    score = writer.result(total.value, "predictedValue", float)
    if writer.model.link is IDENTITY:
        return [score]
    name = writer.expressions.names[total.value] = unique_name("product", writer.taken)
    product = apply("exp", field(score.attrib["name"]))
    return [score, output_field(product, name=name, **typed(float))]


def _chain(writer: ModelWriter, form: ScorecardFormulas) -> tuple[Element, Element]:
    """A Scorecard for each class, and then a tree that names the best."""
    classes, expressions = form.model.target.classes, writer.expressions
    target = writer.declare_target(form.model.target.name, classes)
    models = []
    for total in form.totals:
        characteristics, derived = _characteristics(writer, form, total, None), writer.derived()
        output = element("Output", *_total_fields(writer, total))
        parts = [writer.schema(target=False), output, *derived, characteristics]
        models.append(_scorecard(form, total, parts, has_codes=False))
    best = expressions.name(Named("best class", form.by_class(range(len(classes)))))
    nodes = [
        element(
            "Node",
            element("SimplePredicate", field=best, operator="equal", value=place),
            id=place + 1,
            score=label,
        )
        for place, label in enumerate(classes)
    ]
    derived = writer.derived()
    schema = writer.schema([expressions.names[total.value] for total in form.totals])
    models.append(writer.tree(schema, [writer.output(), *derived], nodes))
    segments = [element("Segment", element("True"), each, id=k) for k, each in enumerate(models, 1)]
    chain = element("Segmentation", *segments, multipleModelMethod="modelChain")
    return target, element("MiningModel", writer.schema(), chain, functionName="classification")


def _scorecard(
    form: ScorecardFormulas, total: Total, parts: list[Element], has_codes: bool
) -> Element:
    card = form.model
    return element(
        "Scorecard",
        *parts,
        functionName="regression",
        initialScore=float(card.link.to_score(total.start.value)),
        useReasonCodes=has_codes,
        reasonCodeAlgorithm="pointsBelow" if card.is_reversed else "pointsAbove",
    )


def _characteristics(
    writer: ModelWriter, form: ScorecardFormulas, total: Total, baselines: list[float] | None
) -> Element:
    listed = [
        element(
            "Characteristic",
            *_attributes(writer.expressions, form, part),
            name=part.points.name,
            reasonCode=_code(form, part) if baselines else None,
            baselineScore=baselines[place] if baselines else None,
        )
        for place, part in enumerate(total.parts)
    ]
    nothing = element("Characteristic", element("Attribute", element("True"), partialScore=0))
    return element("Characteristics", *(listed or [nothing]))  # there must be one


def _attributes(expressions: Expressions, form: ScorecardFormulas, part: Part) -> Iterator[Element]:
    """The tests of one characteristic may name only one field. Others go into its score."""
    card, points = form.model, part.points.formula
    cases: list[tuple[Element, Formula]] = [(element("True"), points)]
    if isinstance(points, Choice) and len(card.rules[part.lines[0]].column_names) == 1:
        cases = [(expressions.predicate(test), result) for test, result in points.branches]
        cases.append((element("True"), points.default))
    for predicate, result in cases:
        if isinstance(result, Constant):
            yield element(
                "Attribute", predicate, partialScore=float(card.link.to_score(result.value))
            )
        else:
            score = expressions.of(result if card.link is IDENTITY else call("ln", result))
            yield element("Attribute", predicate, element("ComplexPartialScore", score))


def _code(form: ScorecardFormulas, part: Part) -> str:
    """An engine adds up the differences of all characteristics that share a code."""
    card = form.model
    columns = [card.columns_by_name[name] for name in card.rules[part.lines[0]].column_names]
    return " & ".join(column.reason_code or column.name for column in columns) or "always"


def _baselines(form: ScorecardFormulas, total: Total) -> list[float] | None:
    """Each part's mean score over the counted rows. None without counts."""
    card = form.model
    if (times := mean_activations(card)) is None:
        return None
    means = card.link.to_score(np.array([term.points for term in card.rules])) * times
    return [float(means[part.lines].sum()) for part in total.parts]
