import csv
import io
import re
import signal
import subprocess
import sys
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from antrules import RuleList, progress, read_table
from antrules.cli import COMMANDS, console, main
from antrules.cli.console import progress_bar
from antrules.cli.constraints import Goal, Limits
from antrules.cli.labelled import Labelling, Parts, Weighting
from antrules.cli.reading import Reading
from antrules.compiled import bitsets
from antrules.compiled.jit import subkernel
from antrules.estimators import ALGORITHMS
from antrules.model.loading import load, parse
from antrules.progress import report

ANTRULES = [sys.executable, "-m", "antrules"]
LOANS = "id,size,colour,site,outcome\n" + "".join(
    f"{n},{n * 7 % 60},{colour},here,{'bad' if colour == 'red' and n * 7 % 60 > 20 else 'good'}\n"
    for n, colour in enumerate(["red", "blue", "red", "green"] * 30)
)
RULES = 'IF size > 20 AND colour = "red" THEN bad\nELSE good\n'


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("loans.csv").write_text(LOANS)
    Path("own.rules").write_text(RULES)

    def command(line, *more):
        status = main([*line.split(), *more])
        return status, *capsys.readouterr()

    return command


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def labelled(content, weight=None, weight_kind=None, like=None):
    Path("t.csv").write_text(content)
    weighting = Weighting(weight=weight, weight_kind=weight_kind)
    return Labelling(target="y", parts=Parts(), weighting=weighting, reading=Reading()).read(
        Path("t.csv"), like=like
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(run, name):
    assert getattr(import_module(f"antrules.cli.{name}"), name).__doc__
    status, out, _ = run(f"{name} --help")
    assert status == 0 and out.startswith(f"Usage: antrules {name}")
    assert f"\n  {name} " in run("--help")[1]


def test_fit_says_what_it_understood_and_prints_the_rule_file(run):
    Path("messy.csv").write_text(LOANS.replace("red", "RED ", 1) + "900,5,red,here,\n")
    status, out, err = run("fit messy.csv --target OUTCOME")
    assert status == 0
    rules = RuleList.parse(out)
    assert rules.target.name == "outcome"
    assert rules.columns_by_name["colour"].spellings == (("RED ", "red"),)
    assert rules.predict_one({"size": 50, "colour": "RED "}) == "bad"
    for line in (
        "messy.csv: Left out 1 row(s) without a label, the first on line 122.",
        "120 rows. Target outcome: bad 38, good 82",
        "Numbers: size",
        "Categories: colour (3 values)",
        'Merged: colour (spaces trimmed, "RED" as "red")',
        "Left out: id (identifier; --numeric keeps it), site (constant)",
    ):
        assert line in err.splitlines()


def test_predictions_from_the_saved_model_are_the_librarys(run):
    assert run("fit loans.csv -t outcome -o m.rules --max-rules 2 --seed 3 --no-validation")[0] == 0
    header, *rows = rows_of(run("predict m.rules loans.csv")[1])
    assert header.pop() == "probability_bad"
    risks = [float(row.pop()) for row in rows]
    rules, table = RuleList.load("m.rules"), read_table("loans.csv")
    assert 0 < len(rules) <= 2
    assert header[-3:] == ["prediction", "probability", "rule"]
    assert [row[-3] for row in rows] == rules.predict(table).tolist()
    assert [float(row[-2]) for row in rows] == pytest.approx(
        rules.predict_proba(table).max(1), 1e-5
    )
    assert [int(row[-1]) for row in rows] == (rules.apply(table) + 1).tolist()
    assert risks == pytest.approx(rules.predict_proba(table)[:, 0], 1e-5)


CARD = """\
points for bad: 0 is even odds, and 5 more double them
START -5
IF size > 20 ADD 10
IF colour = "red" ADD 5
target outcome: bad, good
"""


def test_predict_with_a_scorecard_the_event_and_reasons(run):
    Path("card.rules").write_text(CARD)
    Path("new.csv").write_text("size,colour\n30,red\n5,blue\n")
    header, risky, safe = rows_of(run("predict card.rules new.csv --reasons 2")[1])
    assert header[2:6] == ["prediction", "probability", "points", "probability_bad"]
    assert header[6:] == ["reason_1", "reason_2"]
    assert risky[2:6] == ["bad", "0.8", "10", "0.8"] and "size" in risky[6] and "red" in risky[7]
    assert safe[2:] == ["good", "0.666667", "-5", "0.333333", "", ""]
    header, risky, _ = rows_of(run("predict card.rules new.csv --positive good")[1])
    assert (header[-1], risky[-1]) == ("probability_good", "0.2")
    assert "Did you mean 'good'" in run("predict card.rules new.csv --positive god")[2]


@pytest.mark.parametrize("algorithm", ["colony", "scorecard"])
def test_predicted_amounts_and_intervals_are_the_librarys(run, algorithm):
    random = np.random.default_rng(0)
    area = random.integers(40, 200, 300)
    prices = (area * 1e9 * random.lognormal(0, 0.1, 300)).round(2)
    pq.write_table(pa.table({"area": area, "price": prices}), "t.parquet")
    assert run(f"fit t.parquet -t price -a {algorithm} --no-validation -o m.rules")[0] == 0
    model, table = load("m.rules"), read_table("t.parquet")
    rows = list(csv.DictReader(io.StringIO(run("predict m.rules t.parquet")[1])))
    found = [[float(row[name]) for name in ("prediction", "low", "high")] for row in rows]
    expected = np.column_stack([model.predict(table), model.predict_interval(table)])
    assert np.array(found) == pytest.approx(expected, 1e-12)


def test_predict_keeps_the_users_cells_and_columns(run):
    Path("new.csv").write_text('Colour;SIZE;zip;Rule\n RED;1.020,5;007;"a\n""b"""\nblue;;=A1;\n')
    status, out, err = run("predict own.rules new.csv")
    assert status == 0 and "no probabilities" in err
    assert rows_of(out) == [
        ["Colour", "SIZE", "zip", "Rule", "prediction_2", "probability_2", "rule_2"],
        [" RED", "1.020,5", "007", 'a\n"b"', "bad", "", "1"],
        ["blue", "", "=A1", "", "good", "", "2"],
    ]


def test_predict_adds_no_formula(run):
    Path("own.rules").write_text('IF x > 2 THEN "=1+1"\nIF x > 1 THEN "-1"\nELSE "+"\n')
    pq.write_table(pa.table({"x": [3, 2, -1], "=a": ["@b", None, "c"], "l": [[1]] * 3}), "t")
    assert [row[:4] for row in rows_of(run("predict own.rules t")[1])] == [
        ["x", "'=a", "l", "prediction"],
        ["3", "'@b", "[1]", "'=1+1"],
        ["2", "", "[1]", "-1"],
        ["-1", "c", "[1]", "+"],
    ]


def test_predict_without_rows_or_without_rules(run):
    Path("none.csv").write_text("size,colour\n")
    assert run("predict own.rules none.csv")[1] == "size,colour,prediction,probability,rule\n"
    Path("own.rules").write_text("ELSE good\n")
    assert run("predict own.rules loans.csv -o p.tsv")[0] == 0
    assert Path("p.tsv").read_text().count("\tgood\t\t1\n") == 120


def test_batches_change_nothing_and_unseen_values_are_reported_once(run, monkeypatch):
    Path("own.rules").write_text(RULES + 'column colour: category, values {"red", "green"}\n')
    whole = run("predict own.rules loans.csv")
    monkeypatch.setattr("antrules.tables.formats.opening.CHUNK_BYTES", 256)
    monkeypatch.setattr("antrules.tables.formats.splitting._BYTES_A_COLUMN", 1)
    assert run("predict own.rules loans.csv") == whole
    assert whole[2].count("'blue'") == 1
    Path("late.csv").write_text("size\tcolour\n" + "1.250\tred\n" * 200 + "2,5\tred\n")
    Path("p.csv").write_text("old")
    status, _, err = run("predict own.rules late.csv -o p.csv")
    assert status == 1 and "late.csv, line 202, column 'size'" in err
    assert Path("p.csv").read_text() == "old" and not list(Path().glob(".*"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fitt", "Did you mean 'fit'?"),
        ("fit loans.csv", "--target"),
        ("fit loans.csv -t outcom", "loans.csv has no column 'outcom'. Did you mean 'outcome'?"),
        ("fit loans.csv -t id --task classes", "120 different labels"),
        ("fit loans.csv -t outcome --ignore color", "Did you mean 'colour'?"),
        ("fit loans.csv -t outcome --ignore id,size,colour,site", "no column to learn from"),
        ("fit loans.csv -t outcome --numeric colour", "line 2, column 'colour'"),
        ("fit loans.csv -t outcome --weight colour", "line 2, column 'colour'"),
        ("fit loans.csv -t outcome --weight-kind sampling", "needs --weight"),
        ("fit loans.csv -t outcome --sheet 2", "not a workbook"),
        ("fit loans.csv -t outcome --encoding rot13", "no text encoding"),
        ("fit loans.csv -t outcome -a antminer", "Did you mean 'ant-miner'?"),
        ("fit loans.csv -t outcome -a gbap --detail 2", "gbap does not take --detail"),
        ("fit loans.csv -t outcome -a cn2 --trace figures", "no colony to --trace"),
        ("fit loans.csv -t outcome --set n_ant=3", "Did you mean 'n_ants'?"),
        ("fit loans.csv -t outcome --set n_ants=many", "'n_ants' parameter"),
        ("fit loans.csv -t outcome --cost bad=3", "TRUE:PREDICTED"),
        ("fit loans.csv -t outcome --min-recall 0.9", "a class, then ="),
        ("fit loans.csv -t outcome -o other.csv", "a table's name"),
        ("predict own.rules loans.csv -o ./loans.csv", "also an input"),
        ("fit loans.csv -t outcome --pin own.rules -o own.rules", "also an input"),
        ("fit loans.csv -t outcome -o nowhere/m.rules", "no folder nowhere"),
        ("fit loans.csv -t outcome -o .", "directory"),
        ("fit loans.csv -t outcome --trace own.rules", "is a file"),
        ("predict own.rules loans.csv -o link.csv", "also an input"),
        ("predict own.rules loans.csv -o p.xlsx", "Use .csv or .tsv"),
        ("fit loans.csv -t outcome -o book.xlsx", "plain text, not .xlsx"),
        ("predict lost.rules loans.csv", "lost.rules"),
        ("predict loans.csv own.rules", "own.rules is a rule file, but DATA is the table"),
        ("predict loans.csv loans.csv", "loans.csv, line 1"),
    ],
)
def test_mistakes_get_a_message_and_harm_nothing(run, line, message):
    Path("link.csv").symlink_to("loans.csv")
    status, out, err = run(line)
    assert status != 0 and message in err and not out
    assert Path("loans.csv").read_text() == LOANS and Path("own.rules").read_text() == RULES


def test_constraint_flags_become_parameters(run):
    goal = Goal(
        class_weight=["<=50K=2"], cost=["bad:good=5", "good:bad=1"], min_precision="bad=0.8"
    )
    limits = Limits(
        increasing=["size=>=50K"], no_negations=True, min_support="5", pin=Path("own.rules")
    )
    assert {name: value for _, name, value in (*goal.settings(), *limits.settings("classes"))} == {
        "class_weight": {"<=50K": 2},
        "costs": {"bad": {"good": 5}, "good": {"bad": 1}},
        "min_precision": {"bad": 0.8},
        "monotone": {"size": (">=50K", "increasing")},
        "negations": False,
        "min_support": 5,
        "pinned": RULES,
    }


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        (["1", "0.0", "-1", "NA"], [1, 0, -1]),
        (["TRUE", "false", "?"], [True, False]),
        (["1", "2", "None"], ["1", "2", "None"]),
        (["01", "1"], ["01", "1"]),
        (["Yes", "Yes", "yes ", "No"], ["Yes", "Yes", "Yes", "No"]),
    ],
)
def test_labels(run, typed, labels):
    y = labelled("x,y\n" + "".join(f"5,{label}\n" for label in typed)).y.tolist()
    assert y == labels and type(y[0]) is type(labels[0])


def test_weights(run):
    content = "x,w,y\n1,100,a\n2,300,b\n3,,\n"
    assert labelled(content, "W").weights.tolist() == [100, 300]
    assert labelled(content, "w", "sampling").weights == pytest.approx([0.4, 1.2])
    assert labelled(content, "w").X.column_names == ["x"]
    for weight, kind, message in [
        ("", None, "missing"),
        ("-1", None, "zero or more"),
        ("0.5", "frequency", "whole"),
    ]:
        with pytest.raises(ValueError, match=f"line 3, column 'w'.*{message}"):
            labelled(content.replace("300", weight), "w", kind)


def test_a_test_file_is_typed_like_its_training_file(run):
    training = labelled("code,word,y\n1,Red,Good\nx,Blue,Bad\n")
    test = labelled("WORD,code,y\nred,1,good\n", like=training)
    assert test.X.to_pydict() == {"code": ["1"], "word": ["Red"]} and test.y.tolist() == ["Good"]


def test_the_limit_on_classes(run):
    with pytest.raises(ValueError, match="1,001 different labels, and the limit is 1,000"):
        labelled("x,y\n" + "".join(f"1,c{n}\n" for n in range(1001)) * 3)


@pytest.mark.parametrize("data", ["prices.csv", "prices/a.parquet", "prices"])
def test_a_target_of_many_numbers_is_amounts_unless_they_are_codes(run, data):
    sizes = np.arange(300) % 30
    Path("prices").mkdir()
    pq.write_table(pa.table({"size": sizes, "price": sizes / 4}), "prices/a.parquet")
    Path("prices.csv").write_text("size,price\n" + "".join(f"{n},{n / 4}\n" for n in sizes))
    status, printed, _ = run(f"fit {data} --no-validation -t price")
    assert status == 0 and parse(printed).kind.name == "amounts"
    status, printed, _ = run(f"fit {data} --no-validation -t price --categorical price")
    assert status == 0 and len(RuleList.parse(printed).target.classes) == 30


def test_a_few_decimal_grades_and_many_padded_codes_are_classes(run):
    for labels in ([f"{n / 2}" for n in range(10)], [f"{n:03}" for n in range(30)]):
        read = labelled("x,y\n" + "".join(f"1,{label}\n" for label in labels) * 3)
        assert list(read.target.classes) == labels


def test_a_name_in_single_quotes_is_found_without_them(run):
    assert labelled("'x','y'\n1,a\n2,b\n").y.tolist() == ["a", "b"]


def test_notes_carry_no_terminal_escapes(run):
    Path("\x1b[2J.csv").write_text("Title\n" + LOANS)
    assert "\x1b" not in run("predict own.rules \x1b[2J.csv")[2]


def test_a_terminal_is_shown_escapes_as_text_and_a_file_keeps_them(run, monkeypatch):
    Path("new.csv").write_text("size,colour,\x1b]0;note\n30,red,\x1b[2J\x9b\n")
    assert "\x1b[2J\x9b" in run("predict own.rules new.csv")[1]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run("predict own.rules new.csv")[1]
    assert r"30,red,\u001b[2J\u009b,bad" in shown and "\x1b" not in shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev")
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_an_output_that_the_shell_opened_is_appended_to(run, stream):
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        command = [*ANTRULES, "predict", "own.rules", "loans.csv", "-o", f"/dev/{stream}"]
        subprocess.run(command, check=True, **{stream: log})
    assert Path("log").read_text().startswith("earlier\nid,size,colour")


def test_a_long_job_shows_a_bar_on_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("antrules.cli.console._BAR_DELAY", -1)
    monkeypatch.setenv("TERM", "xterm")
    for screen in (Terminal(), io.StringIO()):
        monkeypatch.setattr("sys.stderr", screen)
        with progress_bar("Fitting"):
            report(0.5)
        assert ("50%" in screen.getvalue()) == screen.isatty()


def test_demo(run):
    status, out, _ = run("demo")
    accuracies = [
        float(line.split(": ")[1].split()[0]) for line in out.splitlines() if "10-fold" in line
    ]
    assert status == 0 and out.count("  ELSE ") == 2 and out.count("  START ") == 1
    assert len(accuracies) == 3 and min(accuracies) > 90


def test_a_closed_pipe_is_quiet(run):
    Path("long.csv").write_text("size,colour\n" + "1,red\n" * 100_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*ANTRULES, "predict", "own.rules", "long.csv"], **pipes) as process:
        assert process.stdout.readline().startswith(b"size,colour,prediction")
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupted_run_keeps_the_old_output(run, sent, status):
    Path("p.csv").write_text("old")
    with subprocess.Popen(
        [*ANTRULES, "predict", "own.rules", "-", "-o", "p.csv"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"size,colour\n" + b"1,red\n" * 2_000_000)  # returns once it is read
        process.stdin.flush()
        assert list(Path().glob(".p.csv*"))
        process.send_signal(sent)
        assert process.communicate()[1] == b"" and process.returncode == status
    assert Path("p.csv").read_text() == "old" and not list(Path().glob(".p.csv*"))


def test_predict_imports_nothing_slow(run):
    Path("own.rules").write_text("IF day > 2024-01-01 AND paid = true THEN bad\n" + RULES)
    Path("new.csv").write_text('size,colour,day,paid\n"$1,500.5",Red,31/01/2024,yes\nNA,,,\n')
    pq.write_table(read_table("new.csv"), "new.parquet")
    script = (
        "import sys; from antrules.cli import main\n"
        "assert not any(main(['predict', 'own.rules', f'new.{s}']) for s in ('csv', 'parquet'))\n"
        "assert not {'numba', 'sklearn', 'scipy', 'rich', 'chardet'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_compile_leaves_nothing_for_a_fit_to_compile(run, monkeypatch):
    script = (
        "from numba.core import event; from antrules.cli import main\n"
        "assert main(['compile', 'cn2', 'scorecard']) == 0\n"
        "with event.install_recorder('numba:compile') as compiled:\n"
        "    for line in ('-t outcome -a cn2', '-t outcome -a scorecard', '-t size'):\n"
        "        assert main(['fit', 'loans.csv', *line.split()]) == 0\n"
        "assert not compiled.buffer"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert "Did you mean 'colony'" in run("compile colny")[2]
    monkeypatch.setattr("numba.config.CACHE_DIR", "loans.csv/cache")
    assert "Cannot write to loans.csv/cache" in run("compile")[2]


@pytest.mark.parametrize("on_terminal", [True, False])
@pytest.mark.parametrize("in_command", [True, False])
def test_compiling_is_announced_once_to_a_person_or_a_log(
    capsys, monkeypatch, on_terminal, in_command
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
    monkeypatch.setattr(console, "_BAR_DELAY", 0)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    progress.announce_compiling.cache_clear()
    with console.progress_bar("Fitting") if in_command else nullcontext():
        for _ in range(2):
            subkernel(bitsets.count.py_func)(np.ones(1, np.uint64))
    err = capsys.readouterr().err
    assert err.count("Compiling the search") == (on_terminal or in_command)
    assert ("2 functions compiled" in err) == (on_terminal and in_command)


def test_fit_refuses_to_run_without_the_compiler(run, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    script = (
        "from antrules.cli import main; from antrules.estimators import ALGORITHMS\n"
        "for name in ALGORITHMS: assert main(['fit', 'loans.csv', '-t', 'outcome', '-a', name])"
    )
    done = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert done.stderr.count(b"Error: Fitting needs Numba's compiler") == len(ALGORITHMS)


def test_the_options_of_fit_stand_in_small_groups(run):
    sections = re.findall(r"^(\w.*):\n((?:  .*\n)+)", run("fit --help")[1], re.MULTILINE)
    options = {
        heading: re.findall(r"^  (-\S+)", lines, re.MULTILINE) for heading, lines in sections
    }
    assert "--max-rules" in options["Size of the model"] and "--pin" in options["Constraints"]
    assert max(map(len, options.values())) <= 15
