import random
from dataclasses import replace

import pytest

from memory_ops.kinds.tool.rules.facts import facts_before
from memory_ops.kinds.tool.rules.learn import learn
from memory_ops.kinds.tool.rules.matching import matches
from memory_ops.kinds.tool.rules.wording import describe
from memory_ops.memories.shared_text import Reader, blanked
from memory_ops.models.conditions import Condition, Rule
from memory_ops.models.sources import Trajectory
from memory_ops.text.vocabulary import Vocabulary
from tests.support import planted
from tests.support.planted import SILENT, observed, runs_of
from tests.support.runs import call, failing, run, shell, user

POLICIES = {
    planted.retail: "`state` in the record of `order_id` is",
    planted.returns: "`item_ids[]` is not in the record of `order_id`",
    planted.banking: "`amount` is more than `Balance` of `account_id`",
    planted.splitting: "the sum of `parts[].share` is other than `due` of `bill_id`",
    planted.limit: "`rows` is above 500",
    planted.crm: '`stage` in the record of `deal_id` is "Closed Won"',
    planted.guessing: "`ticket_id` came from nowhere",
    planted.editing: "`read_file` has not yet been called on the same `path`",
    planted.devops: '`PHASE` in the record of `pod` is "Evicted"',
    planted.dates: "`start` is more than `end`",
    planted.required: "`address.country` is missing",
}


@pytest.mark.parametrize("domain", POLICIES, ids=lambda domain: domain.__name__)
@pytest.mark.parametrize(("number", "error"), [(15, None), (45, SILENT)], ids=["told", "silent"])
def test_the_planted_policy_is_found_and_nothing_else(domain, number, error):
    calls = observed(runs_of(domain, number, error), "act")

    [rule] = learn("act", calls)

    assert POLICIES[domain] in describe(rule, calls).text
    fresh = observed(runs_of(domain, 12, seed=1), "act")
    assert [matches(rule, each.facts) for each in fresh] == [bool(each.error) for each in fresh]


@pytest.mark.parametrize("domain", POLICIES, ids=lambda domain: domain.__name__)
def test_a_check_that_finds_only_what_its_rule_asks_about_decides_the_same(domain):
    [rule] = learn("act", observed(runs_of(domain, 15), "act"))

    for given, breaks in zip(runs_of(domain, 3, seed=2), (True, False, False), strict=True):
        messages = Trajectory(**given).messages[:-1]
        facts = facts_before("act", messages[-1].tool_calls[0].arguments, messages, [rule])
        assert matches(rule, facts) == breaks


def test_two_conditions_are_found_where_neither_is_enough():
    calls = observed(runs_of(planted.pushing, 60, SILENT), "bash")

    [rule] = learn("bash", calls)

    text = describe(rule, calls).text
    assert "the command runs `git push`" in text and text.endswith("Call `git pull` first.")


def single_calls(tool, cases, **fields):
    runs = [
        run(user("Go."), call(tool, arguments, result), score=None, task_id=f"t{at}", **fields)
        for at, (arguments, result) in enumerate(cases)
    ]
    return observed(runs, tool)


def text_of(tool, calls, reader=None):
    [rule] = learn(tool, calls)
    wording = describe(rule, calls)
    return blanked(wording.text, wording.quotes, reader) if reader else wording.text


@pytest.mark.parametrize(
    ("error", "told"),
    [
        ("rows must be at most 100", ["is above 100", "Make it at most 100"]),
        ("too many rows", ["is above 400", "has worked with at most 50."]),
    ],
)
def test_the_advice_names_no_limit_that_is_not_known_to_work(error, told):
    rows = [10, 20, 50, 500, 1_000] * 8
    calls = single_calls(
        "act", [({"rows": n}, f"Error: {error}" if n > 100 else "ok") for n in rows]
    )

    assert all(words in text_of("act", calls) for words in told)


def test_one_users_exact_number_and_made_up_argument_are_not_shown():
    pay = [187_339, 187_341, 187_342, 187_345] * 6
    cases = [({"pay": n}, "Error: pay is too large" if n > 187_341 else "ok") for n in pay]
    odd = [({"q": 1, "okafor_status": 1}, SILENT), ({"q": 1}, "ok"), ({"q": 1}, "ok")] * 10

    assert "187" not in text_of("act", single_calls("act", cases, user="ana"), Reader())
    assert text_of("act", single_calls("act", odd, user="ana"), Reader()) is None


def test_an_outage_is_no_rule():
    cases = [({"region": "eu"}, "Error: 503 service unavailable"), ({"region": "us"}, "ok")] * 20

    assert not learn("act", single_calls("act", cases))


def test_a_tool_that_always_fails_gets_a_rule():
    calls = single_calls(
        "act", [({"n": n}, "Error: this was removed, use export") for n in range(6)]
    )

    assert 'failed in 6 of 6 calls with "this was removed, use export"' in text_of("act", calls)


@pytest.mark.parametrize("finding", ["FAILED test_a - assert 1 == 2", "KeyError: 'x'", "2 failed"])
def test_reproducing_a_bug_is_no_mistake(finding):
    parts = failing("pytest -q", finding), call("edit"), shell("pytest -q", "3 passed"), shell("ls")
    runs = [run(user("Fix it."), *parts, task_id=f"t{n}") for n in range(30)]

    assert not learn("bash", observed(runs, "bash"))


def test_a_command_is_named_as_it_is_typed():
    parts = (
        failing("python -m pytest", "bash: python: command not found", 127),
        shell("python3 -m pytest", "3 passed"),
        failing("git push origin main", "error: protected branch"),
        shell("git push origin work", "Done."),
    )
    calls = observed([run(user("Go."), *parts, task_id=f"t{n}") for n in range(12)], "bash")

    wordings = [describe(rule, calls).text for rule in learn("bash", calls)]

    assert any("`git push … main`" in text for text in wordings)
    assert any(text.endswith("What worked instead: `python3 -m pytest`.") for text in wordings)


def test_a_rule_says_what_goes_wrong_and_what_to_do():
    calls = observed(runs_of(planted.guessing, 15), "act")

    wording = describe(learn("act", calls)[0], calls)

    assert wording.text == (
        "When `ticket_id` came from nowhere in the conversation, `act` failed in 5 of 5 calls with"
        ' "ticket not found"; otherwise 0 of 10. Don\'t guess it: take it from a result of'
        " `find_tickets`."
    )
    assert (wording.failed, wording.of) == (5, 5)


def test_shuffled_failures_seldom_give_a_rule():
    chance, ruled = random.Random(0), []
    for domain in POLICIES:
        calls = observed(runs_of(domain, 30), "act")
        for _ in range(10):
            errors = chance.sample([each.error for each in calls], len(calls))
            dealt = [replace(c, error=error) for c, error in zip(calls, errors, strict=True)]
            ruled.append(bool(learn("act", dealt)))

    assert sum(ruled) <= len(ruled) / 20


def test_many_failures_of_one_task_are_no_rule_unless_the_error_explains_them():
    def calls_with(error):
        calls = observed(runs_of(planted.crm, 45, error), "act")
        return [replace(each, task="one") if each.error else each for each in calls]

    assert not learn("act", calls_with(SILENT))
    assert learn("act", calls_with(None))


def test_the_failures_of_one_run_are_no_rule():
    calls = observed(runs_of(planted.crm, 45), "act")

    assert not learn("act", [replace(each, run="one") if each.error else each for each in calls])


def deleting(number, looks, score, task=None):
    found = call("find_notes", {"query": "old"}, [{"note_id": f"N{number}00"}])
    deleted = call("act", {"note_id": f"N{number}00"})
    parts = [found, deleted] if looks else [deleted]
    return run(user("Delete the old note."), *parts, score=score, task_id=task or f"t{number}")


def test_a_call_that_works_in_runs_that_fail_is_worded_as_evidence():
    calls = observed([deleting(n, n % 2, score=n % 2) for n in range(40)], "act")

    [rule] = learn("act", calls)

    text = describe(rule, calls).text
    assert rule.outcome == "failed_run" and "20 of 20 runs" in text and "not proof" in text
    assert not learn("act", calls[:12])
    assert not learn("get_note", calls)


def test_what_only_marks_hard_tasks_is_no_evidence():
    runs = [deleting(n, n % 2, score=n % 2, task=f"t{n % 40}") for n in range(120)]

    assert not learn("act", observed(runs, "act"))


def test_one_users_values_and_errors_reach_only_those_who_have_them():
    runs = [its | {"user": "alice"} for its in runs_of(planted.crm, 15)]
    calls = observed(runs, "act")
    wording = describe(learn("act", calls)[0], calls)

    others = blanked(wording.text, wording.quotes, Reader(sent=Vocabulary("stage")))
    own = blanked(wording.text, wording.quotes, Reader(sent=Vocabulary("stage: Closed Won")))

    assert "is as in the calls that failed" in others
    assert not any(word in others for word in ("Closed", "Open", "locked"))
    assert '"Closed Won"' in own


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"fact": "value", "argument": "a"}, "exactly one"),
        ({"fact": "value", "above": 1}, "needs an `argument`"),
        ({"fact": "field", "argument": "a", "above": 1}, "needs a `name`"),
        ({"fact": "called", "above": 1}, "is no number"),
        ({"fact": "source", "argument": "a", "one_of": ["web"]}, "is one of: result"),
    ],
)
def test_a_condition_that_could_never_hold_is_refused(fields, problem):
    with pytest.raises(ValueError, match=problem):
        Condition(**fields)


def test_a_rule_keeps_its_key_when_its_threshold_moves():
    def rule(**test):
        return Rule(tool="act", conditions=[Condition(fact="value", argument="rows", **test)])

    assert rule(above=5).key == rule(above=9).key != rule(below=5).key
