import json
import sys

import pytest

from remq._cli import app
from tests.support import planted
from tests.support.runs import agent, call, run, user


@pytest.fixture
def backtest(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("COLUMNS", "110")

    def command(runs, *options):
        file = tmp_path / "runs.jsonl"
        file.write_text("\n".join(map(json.dumps, runs)))
        monkeypatch.setattr(sys, "argv", ["remq", "backtest", str(file), *options])
        with pytest.raises(SystemExit) as exit_:
            app.main()
        out, err = capsys.readouterr()
        assert list(tmp_path.iterdir()) == [file]
        return exit_.value.code, out, err

    return command


def test_it_prints_what_would_have_been_stopped_and_why(backtest):
    status, out, _ = backtest(planted.runs_of(planted.banking, 30))

    assert status == 0
    assert "would have stopped 10 of 10 failed calls" in out
    assert "would have doubted 0 of 50 good calls" in out
    assert "`amount` is more than `Balance` of `account_id`" in out
    assert "runs.jsonl:28" in out and "-> Error: insufficient balance" in out


def test_no_run_is_checked_with_what_its_own_task_taught(backtest):
    runs = planted.runs_of(planted.crm, 30)
    runs[::3] = [its | {"task_id": "same"} for its in runs[::3]]

    report = json.loads(backtest(runs, "--json")[1])

    assert len(report["rules"]) == 1
    assert (report["failed"], report["stopped"]) == (10, {})


def test_a_run_that_comes_twice_counts_once(backtest):
    runs = planted.runs_of(planted.crm, 6)

    assert json.loads(backtest(runs * 2, "--json")[1])["runs"] == 6


def test_it_says_when_there_is_too_little_to_learn_from(backtest):
    assert "too little to learn from" in backtest(planted.runs_of(planted.crm, 3))[1]
    assert "needs logs that have calls" in backtest([run(user("Hi"), agent("Hello"))])[1]


def test_a_bad_record_is_reported_and_the_rest_count(backtest):
    status, out, err = backtest([{"messages": 3}, *planted.runs_of(planted.crm, 3)])

    assert status == 1 and "runs.jsonl:1" in err and "Read 3 runs" in out


def test_examples_show_no_secret_and_move_no_cursor(backtest):
    def logging_in(number, breaks):
        arguments = {"password": "Sunflower97"} | ({} if breaks else {"region": "eu"})
        result = "Error: region is required \x1b[2J" if breaks else "Welcome."
        return run(user("Log in."), call("log_in", arguments, result), task_id=f"t{number}")

    out = backtest([logging_in(number, number % 3 == 0) for number in range(18)])[1]

    assert "`region` is missing" in out and "log_in({" in out
    assert "Sunflower97" not in out and "\x1b" not in out
