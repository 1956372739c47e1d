"""A model as a table for notebooks."""

import math
from typing import Any

import numpy as np
from jinja2 import Environment

from antrules.frames.columns import Label
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.figures import outcome_rates
from antrules.model.terms import Term
from antrules.model.text.bins import CURVE, bin_text, points_text
from antrules.model.text.counts import band_name, percent_text, risk_texts
from antrules.model.text.printing import (
    decision_lines,
    effect_text,
    premise_text,
    scale_text,
    start_text,
)
from antrules.model.text.values import label_text, name_text, value_text
from antrules.model.text.wordings import wording_of
from antrules.model.text.words import count_text

# The two classes keep MathJax from reading dollar signs in names and values as mathematics.
_TEMPLATE = """\
<div class="tex2jax_ignore mathjax_ignore">
{% for note in notes %}<p><code>{{ note }}</code></p>{% endfor %}
<table>
<thead><tr><th>Rule</th><th style="text-align:left">If</th>
<th style="text-align:left">Then <code>{{ target }}</code></th>
{% if counted %}<th>Rows</th><th colspan="2">{{ measure }}</th>{% endif %}</tr></thead>
<tbody>
{% for row in rows %}
<tr><td>{{ row.number }}</td>
<td style="text-align:left">
{% if row.premise %}<code>{{ row.premise }}</code>{% else %}{{ row.words }}{% endif %}</td>
<td style="text-align:left"><b><code>{{ row.effect }}</code></b></td>
{% if counted %}<td>{{ row.rows }}</td>
{% if row.share is defined %}
<td>{{ "%.1f" % row.share }}%</td>
<td><div style="width:6em;background:#8884">
<div style="height:.7em;background:#3b82c4;width:{{ "%.1f" % row.share }}%"></div></div></td>
{% else %}<td colspan="2">{{ row.text }}</td>{% endif %}
{% endif %}</tr>
{% endfor %}
</tbody></table>
{% if not counted %}
<p>These rules have no current counts. <code>refit</code> takes them.</p>
{% endif %}
</div>
"""


_TABLE_TEMPLATE = """\
{% macro bar(share, colour) %}<div style="width:6em;background:#8882"><div \
style="height:.7em;background:{{ colour }};width:{{ "%.1f" % (100 * share) }}%"></div></div>\
{% endmacro %}
<div class="tex2jax_ignore mathjax_ignore">
{% for note in notes %}<p style="margin:.2em 0"><code>{{ note }}</code></p>{% endfor %}
<table cellpadding="3" style="border-collapse:collapse;text-align:right">
<thead><tr><th style="text-align:left">Column</th><th style="text-align:left">Bin</th>
<th>{{ noun }}</th><th></th>
{% if counted %}<th>Rows</th><th colspan="2" style="text-align:left">{{ measure }}</th>{% endif %}
</tr></thead>
{% for part in parts %}
<tbody style="border-top:1px solid #8886">
{% for row in part.rows %}
<tr style="background:none">
{% if loop.first %}
<td rowspan="{{ loop.length }}" style="text-align:left;vertical-align:top"><b>{{ part.title }}</b>
{% for remark in part.remarks %}<div style="font-size:smaller">{{ remark }}</div>{% endfor %}</td>
{% endif %}
<td style="text-align:left;max-width:28em">{{ row.text }}</td>
<td style="white-space:nowrap"><b>{{ row.points }}</b></td><td>{{ bar(row.reach, "#d9822b") }}</td>
{% if counted %}<td>{{ row.rows }}</td><td>{{ row.rate }}</td>
<td>{% if row.rate %}{{ bar(row.height, "#3b82c4") }}{% endif %}</td>{% endif %}
</tr>
{% endfor %}
</tbody>
{% endfor %}
</table>
{% if risks %}
<p>From total to {{ risk_words }}:</p>
<div style="columns:7em;max-width:50em">
{% for total, risk in risks %}<div><b>{{ total }}</b> {{ risk }}</div>{% endfor %}</div>
{% endif %}
{% if not counted %}
<p>This scorecard has no current counts. <code>refit</code> takes them.</p>
{% endif %}
</div>
"""
_WIDEST_ODDS = 200  # of the totals that are shown with their risk
_MOST_TOTALS = 100  # beyond these, only some are


def to_html(model: Model) -> str:
    if isinstance(model, AdditiveModel) and model.is_table:
        return _table_html(model)
    rows: list[dict[str, Any]] = [
        {"number": number, "premise": premise_text(rule, model.columns_by_name)}
        for number, rule in enumerate(model.rules, 1)
    ]
    notes, labels = [], list[Any]()
    if isinstance(model, DecisionList):
        rows.append({"number": len(model) + 1, "words": "otherwise"})
        effects, labels = [*map(wording_of(model).label_text, model.labels)], [*model.labels]
    else:
        assert isinstance(model, AdditiveModel)
        rows += [{"words": "all rows"}, *({"premise": band_name(model, b)} for b in model.bands)]
        effects = [*(effect_text(model, term) for term in model.rules), start_text(model)]
        effects += risk_texts(model, model.positive)[len(effects) :]
        labels = [*(term.label for term in model.rules), None, *model.bands]
        notes = [scale_text(model), *decision_lines(model)] if model.scale else []
    for index, (row, effect, label) in enumerate(zip(rows, effects, labels, strict=True)):
        row |= {"effect": effect, **_figures(model, index, label)}
    if isinstance(model, AdditiveModel):  # as in the rule file: the start first, no empty bands
        terms, (start, *bands) = rows[: len(model)], rows[len(model) :]
        rows = [start, *terms, *(band for band in bands if band.get("rows") != "0")]
    return _rendered(_TEMPLATE, model, target=name_text(model.target.name), notes=notes, rows=rows)


def _rendered(template: str, model: Model, **values: Any) -> str:
    shared = {"counted": model.counts is not None, "measure": wording_of(model).html_heading()}
    environment = Environment(autoescape=True, trim_blocks=True)
    return environment.from_string(template).render(shared | values)


def _table_html(card: AdditiveModel) -> str:
    """Each column's points are drawn beside its rates, both on one scale for the whole card."""
    rows, parts = _table_rows(card), []
    for characteristic, span in zip(card.characteristics or (), card.spans, strict=True):
        column, label = card.columns_by_name[characteristic.column], characteristic.label
        whose = None if label is None else f"for {label_text(label)}"
        remarks = [whose, CURVE * characteristic.is_curve, characteristic.note]
        remarks = [remark for remark in (column.label and column.name, *remarks) if remark]
        parts.append({"title": column.label or column.name, "remarks": remarks, "rows": rows[span]})
    if card.interactions:
        parts.append({"title": "Also, if", "remarks": [], "rows": rows[len(card.bins) :]})
    scale = [scale_text(card)] if card.scale else []
    notes = [*scale, start_text(card), *decision_lines(card)]
    values = {"noun": card.link.noun.capitalize(), "risks": _risks(card)}
    values["risk_words"] = wording_of(card).risk_words()
    if card.cutoff is None:
        values["measure"] = (
            "Share of that class" if card.by_class else wording_of(card).rate_heading()
        )
    return _rendered(_TABLE_TEMPLATE, card, notes=notes, parts=parts, **values)


def _table_rows(card: AdditiveModel) -> list[dict[str, Any]]:
    columns = card.columns_by_name
    rows: list[dict[str, Any]] = [
        {"text": bin_text(c, each, columns[c.column]), "points": points_text(each, card.link)}
        for c, each in card.bins
    ]
    rows += [
        {"text": _interaction_text(card, term), "points": points_text(term, card.link)}
        for term in card.interactions
    ]
    numbers = [each.points for _, each in card.bins]
    numbers += [card.link.repeated(term.points, term.most_units) for term in card.interactions]
    scores = card.link.to_score(np.array(numbers, np.float64))
    for span in card.spans:
        scores[span] -= scores[span].min()
    rates = outcome_rates(card)
    highest = max((abs(rate) for rate in rates if rate is not None), default=0) or 1
    for index, (row, rate) in enumerate(zip(rows, rates, strict=True)):
        row["reach"] = abs(scores[index]) / (np.abs(scores).max() or 1)
        row["rows"] = card.counts and count_text(card.kind.rows(card.counts[index]).item())
        if rate is not None:
            row |= {"rate": card.kind.rate_text(rate), "height": abs(rate) / highest}
    return rows


def _interaction_text(card: AdditiveModel, term: Term) -> str:
    """Its conditions, and what its line says after the points: for which class, and per what."""
    rest = effect_text(card, term).removeprefix(f"{card.link.verb} {value_text(term.points)}")
    return premise_text(term, card.columns_by_name, brackets=True) + f",{rest}" * bool(rest)


def _risks(card: AdditiveModel) -> list[tuple[int, str]]:
    if card.scale is None or card.by_class:
        return []
    least, most = card.usual_totals(_WIDEST_ODDS)
    totals = range(math.floor(least), math.ceil(most) + 1, 1 + int(most - least) // _MOST_TOTALS)
    risks = card.readout.event_risks(np.array(totals, np.float64))
    return [] if risks is None else [*zip(totals, map(percent_text, risks.tolist()), strict=True)]


def _figures(model: Model, index: int, label: Label | None) -> dict[str, Any]:
    if model.counts is None:
        return {}
    counts = model.counts[index]
    rows = model.kind.rows(counts).item()
    return {
        "rows": count_text(rows),
        **(wording_of(model).html_cells(counts, label) if rows else {}),
    }
