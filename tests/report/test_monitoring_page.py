"""The monitoring page, as data."""

import pytest

from antrules.model.loading import parse
from antrules.report.monitoring import monitoring_document, monitoring_page
from tests.model.samples import MODELS, RISK, counted, table

LATER = table(4800, 1)


@pytest.mark.parametrize("name", MODELS)
def test_the_tables_are_data(name):
    check = counted(name).check(table(600), MODELS[name][1], time="day")
    document = monitoring_document(check, counted(name))
    frames = document.frames()
    assert document.html().count("<table") == len(frames)
    assert frames["periods"].rows.sum() == 600
    assert frames["bins"].groupby("column").share.sum().tolist() == pytest.approx(
        [1] * len(check.columns)
    )


def test_an_edited_model_and_an_absent_column_are_not_passed():
    card = parse(RISK)
    assert monitoring_document(card.check(LATER), card).headlines[0].figure == "Not checked"
    page = monitoring_page(counted("risk").check(LATER.drop(columns="age")), counted("risk"))
    assert "no column &#39;age&#39;" in page
    assert "Passed" not in page
