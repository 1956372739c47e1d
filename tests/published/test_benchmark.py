"""The command that measures the published learners."""

import sys

from benchmarks import published


def test_a_learner_without_a_table_is_passed_over(tmp_path, monkeypatch, capsys):
    options = ["--myra", "none", "--learners", "regressor", "--tables", "wine"]
    monkeypatch.setattr(sys, "argv", ["published", "myra-speed", str(tmp_path), *options])
    published.main()
    assert capsys.readouterr().out == "regressor: none of these tables suits it\n"
