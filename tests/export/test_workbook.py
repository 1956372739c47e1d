"""The workbook's formulas really run, in LibreOffice. It starts once, for all the workbooks."""

import io
import shutil
import subprocess
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from antrules import AntrulesError, RuleList
from antrules.export.workbook import to_workbook
from antrules.model.text.bins import bin_text
from tests.export.models import assert_close
from tests.export.samples import CODE, MARKUP, bit_card, models, one_line_each, table

# A column's line in the rule file, conditions on it, and cells as a spreadsheet may hold them.
CELLS = {
    "text": (
        'category, spellings {"LY": "Lyon"}, missing {"refused"}',
        ['= "Lyon"', '!= "Le Mans"', 'in {"Straße", "a*", "007"} or missing'],
        ["Lyon", " lyon.", "LY", "le\xa0 mans", "STRAßE", "a*", "ab", 7, "refused", "#N/A", " "],
    ),
    "words": (
        'category, values {"no", "yes"}',
        ['= "yes"', '!= "yes"'],
        ["Y", True, False, 0, "x"],
    ),
    "numbers": (
        'number, missing {"-999", "<1"}',
        [">= 23", "< 23", "not in {5, -7}"],
        ["N/A", "#DIV/0!", "none", 23, " 22.5 ", "-7", "+5", -999, "<1", 0],
    ),
    "lenient": ("number, missing {unreadable}", ["> 5"], ["many", 6]),
    "present": ("number", [], ["$12", "?", 0]),
    "units": ('number, suffixes {"cc"}, words {"6+": 6}', ["> 5"], ["5 cc", "7cc", "6+", 4, "?"]),
    "truths": ("boolean", ["= true", "!= true"], [True, False, "Yes", " f", 1, 0, "N/A"]),
    "days": (
        'date, missing {"1900-03-01"}',
        ["> 2024-02-29", "= 2024-02-29"],
        [datetime(2024, 2, 29, 23), "2024-02-29", date(2024, 3, 1), date(1900, 3, 1), "?"],
    ),
    "months": ("month", ["> 2014-02", "= 2014-02"], ["2014-02", date(2014, 2, 28), "2014-03-01"]),
    "moments": (
        "timestamp",
        ["> 2020-01-01T10:00:01", "= 2020-01-01T10:00:01"],
        [datetime(2020, 1, 1, 10, 0, second) for second in range(3)],
    ),
    "times": ("time", ["> 13:31", "= 13:31"], [time(13, minute) for minute in (30, 31, 32)]),
    "durations": ("duration", [">= 26:30:00"], [timedelta(hours=hours) for hours in (2, 26.5)]),
}
UNREADABLE = {
    "amount": ("number", ["> 5"], ["$1,200", "1.234,5", "5-10", "1.2.3", True]),
    "day": ("date", ["> 2020-01-01"], ["31/01/2024", "2024-13-01"]),
    "flag": ("boolean", ["= true"], ["oui", 2]),
}

WIDE = {f"x{k}": ("number", [], [1, 1]) for k in range(101)}
WIDE |= {name: ("number", ["> 5"], [6, "$"]) for name in ("x0", "x100")}


def cells_of(columns):
    n_rows = 1 + max(len(cells) for _, _, cells in columns.values())
    return {name: (cells + [None] * n_rows)[:n_rows] for name, (_, _, cells) in columns.items()}


def pasted(model, columns, edits=()):
    """The workbook, with these columns in place of the headings that it came with."""
    n_rows = max(map(len, columns.values()))
    book = openpyxl.load_workbook(io.BytesIO(to_workbook(model, n_rows + 1)))
    book["Cases"].delete_rows(1)
    for place, (name, cells) in enumerate(reversed({**columns, "id": range(n_rows)}.items()), 1):
        for row, value in enumerate([name, *cells], 1):
            cell = book["Cases"].cell(row, place, value)
            cell.data_type = "s" if value == CODE else cell.data_type
    for subject, line, *_ in (rows := [*book["Model"].iter_rows()]) if edits else ():
        if (subject.value, line.value) in edits:
            rows[line.row - 1][2].value = edits[subject.value, line.value]
    return book


def edited(card):
    """A card with other points for each bin of `age`, and the same as edits of its workbook."""
    (age,) = (each for each in card.characteristics if each.column == "age")
    changed = age.with_points([each.points + 3 * k for k, each in enumerate(age.bins, 1)])
    column = card.columns_by_name["age"]
    edits = {("age", bin_text(changed, each, column)): each.points for each in changed.bins}
    columns = [changed if each is age else each for each in card.characteristics]
    return card.with_table(columns), edits


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    """Each workbook's sheet of scores, by column."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice on PATH")
    columns = table().to_pydict()
    books = {name: pasted(model, columns) for name, model in models().items()}
    for name in ("table", "curves"):
        books[f"edited {name}"] = pasted(models()[name], columns, edited(models()[name])[1])
    for name, columns in (("cells", CELLS), ("unreadable", UNREADABLE)):
        books[name] = pasted(one_line_each(columns), cells_of(columns))
    books["absent"] = pasted(bit_card("number", ["> 5"]), {"X": [6]})
    books["wide"] = pasted(one_line_each(WIDE), cells_of(WIDE))
    folder = tmp_path_factory.mktemp("workbooks")
    for name, book in books.items():
        book.save(folder / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out"]
    subprocess.run([*command, *folder.glob("*.xlsx")], cwd=folder, check=True, capture_output=True)

    def read(name):
        book = openpyxl.load_workbook(folder / "out" / f"{name}.xlsx", data_only=True)
        found = {}
        for heading, *cells, spare, _ in book["Scores"].iter_cols(values_only=True):
            found.setdefault(heading, cells)
            assert not spare, "a row that was not pasted has no results"
        return found

    return read


@pytest.mark.parametrize("name", models())
def test_every_form_agrees_with_predict(scores, name):
    assert_close(scores(name), models()[name], table(), reasons=0)


@pytest.mark.parametrize("name", ["table", "curves"])
def test_scores_follow_edited_points(scores, name):
    assert_close(scores(f"edited {name}"), edited(models()[name])[0], table(), reasons=0)
    assert scores(f"edited {name}")["age points"] != scores(name)["age points"]


def test_cells_are_read_as_predict_reads_them(scores):
    card, found, cells = one_line_each(CELLS), scores("cells"), cells_of(CELLS)
    for number, term in enumerate(card.rules, 1):
        (condition,) = term.conditions
        regions = card.matcher.regions[condition.column]
        places = [regions.locate(regions.read(cell)) for cell in cells[condition.column]]
        wanted = regions.passing(condition)[places].tolist()
        assert found[f"Rule {number}"] == wanted, term


def test_a_cell_that_cannot_be_read_gets_no_answer(scores):
    found = scores("unreadable")
    messages = ["Cannot read amount. Cannot read day. Cannot read flag. ", "Cannot read amount. "]
    assert found["problem"] == [messages[0]] * 2 + [messages[1]] * 3 + [None]
    assert found["prediction"] == [None] * 5 + [3]


def test_a_hundred_columns(scores):
    assert scores("wide")["problem"] == [None, "Cannot read x0. Cannot read x100. ", None]
    assert scores("wide")["prediction"] == [2, None, 101]


def test_an_absent_column_is_named(scores):
    assert (scores("absent")["problem"], scores("absent")["prediction"]) == (
        ["No column x. "],
        [None],
    )


def test_a_users_text_is_never_in_a_formula():
    book = openpyxl.load_workbook(io.BytesIO(to_workbook(models()["list"], 1)))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    formulas = "".join(cell.value for cell in cells if cell.data_type == "f")
    assert "SUMPRODUCT" in formulas
    assert not any(text in formulas for text in ("HYPERLINK", "<r>", "owner", "income"))
    assert {CODE, MARKUP} <= {cell.value for cell in cells if cell.data_type == "s"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("IF x > 2020-01-01T00:00Z THEN a ELSE b", "'x', which has times with a zone"),
        ("IF x > 2020-01-01T00:00:00.000001 THEN a ELSE b", "finer than a millisecond"),
        (f"IF x in {{{', '.join(map(str, range(3000)))}}} THEN a ELSE b", "too large"),
    ],
    ids=["zone", "microsecond", "long"],
)
def test_refusals(text, message):
    with pytest.raises(AntrulesError, match=message):
        to_workbook(RuleList.parse(text), 1)
