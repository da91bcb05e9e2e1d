"""Which playbook a run feeds."""

import pytest

from tests.support import runs
from tests.support.runs import agent, call, run, shell, user
from tests.support.store_runs import cancelling, doing, readdressing


def tools_of(found):
    return [each.tools for each in found]


def test_many_runs_of_two_kinds_give_two_playbooks(playbooks):
    found = playbooks(*(make(n) for n in range(20) for make in (cancelling, readdressing)))
    assert [tools[-1] for tools in tools_of(found)] == ["cancel_order", "update_address"]


def test_other_words_for_the_same_change_are_the_same_kind(playbooks):
    said = ["Cancel my {thing}.", "I no longer want that {thing}.", "Please drop the purchase."]
    assert len(playbooks(*(doing(n, text, "cancel_order") for n, text in enumerate(said)))) == 1


def test_a_run_with_two_requests_feeds_two_playbooks(playbooks):
    more = [user("I also want to change my delivery address."), call("set_address", {"a": 1})]
    refund, address = playbooks(run(runs.refund()["messages"], *more))
    assert (refund.tools, address.tools) == (["get_order", "refund_order"], ["set_address"])
    assert "address" in address.when_to_use


def test_changes_that_one_request_needs_stay_together(playbooks):
    steps = [call("open_mailbox"), call("grant_licence"), call("post_welcome")]
    found = playbooks(run(user("Our new colleague starts on Monday."), *steps))
    assert tools_of(found) == [["open_mailbox", "grant_licence", "post_welcome"]]


def test_one_tool_can_serve_two_kinds_of_request(playbooks):
    report = run(user("Send the weekly figures."), call("get_report"), call("send_email"))
    apology = run(user("Send our client an apology."), call("get_ticket"), call("send_email"))
    assert len(playbooks(report, apology)) == 2


def test_the_request_is_found_after_a_vague_opener(drafts):
    wish = "I'd like to pause my magazine subscription over the summer."
    said = [user("Hello! Can you help me?"), user("Sure, my account is 88123."), user(wish)]
    [draft] = drafts(run(*said, call("pause_subscription", {"account": 88123}), user("Thanks!")))
    assert draft.when_to_use == wish


def test_a_change_answers_what_the_user_wanted_last(drafts):
    opener = user("I'd like to track the delivery of my order from the spring sale.")
    later = user("Actually, I want something for the cracked shade of my last lamp.")
    [draft] = drafts(run(opener, call("get_order"), later, call("issue_voucher")))
    assert "lamp" in draft.when_to_use


@pytest.mark.parametrize("said", ["I booked it last week.", "What is my reservation's number?"])
def test_a_word_that_only_resembles_a_verb_asks_for_nothing(drafts, said):
    [draft] = drafts(run(user(said), call("book_seat")))
    assert "goal" not in draft.observed


def test_neither_a_harness_nor_recalled_memory_is_a_request(drafts):
    trajectory = runs.refund()
    trajectory["messages"][0]["content"] += runs.recalled("Please always water the orchids.")
    trajectory["messages"].insert(0, user("<system-reminder>Please refund me.</system-reminder>"))
    assert drafts(trajectory)[0].when_to_use == drafts(runs.refund())[0].when_to_use


@pytest.mark.parametrize(
    "edit",
    [shell("sed -i 's/a/b/' app.py"), call("Edit", {"file_path": "app.py", "new_string": "b"})],
)
def test_a_run_that_writes_code_gets_no_playbook(drafts, edit):
    assert drafts(run(user("Fix the bug."), shell("grep a app.py"), edit, agent("Fixed."))) == []


def test_an_unscored_run_teaches_no_steps(drafts):
    assert drafts(runs.refund(score=None)) == []


@pytest.mark.parametrize(
    "said", ["It's ann@example.org", "My email is on file.", "Don't email it."]
)
def test_a_value_a_noun_or_a_refusal_asks_for_nothing(drafts, said):
    [draft] = drafts(run(user("I want my money back."), user(said), call("email_label")))
    assert "goal" not in draft.observed


def test_a_change_of_mind_is_the_request(drafts):
    said = [user("I'd like to cancel my order."), user("Actually, just have it sent to my office.")]
    [draft] = drafts(run(*said, call("get_order"), call("reroute_parcel")))
    assert "office" in draft.when_to_use and "cancel" not in draft.when_to_use


def test_a_second_request_in_words_of_its_own_is_no_part_of_the_first(playbooks):
    more = [user("I'd like my money back for the boots too."), call("create_return", {"n": 9})]
    found = playbooks(cancelling(0), run(cancelling(1)["messages"], *more))
    assert [tools[-1] for tools in tools_of(found)] == ["cancel_order", "create_return"]


@pytest.mark.parametrize(
    "pair",
    [
        [
            ("Assign the login ticket.", call("update_issue", {"key": 1, "assignee": "Priya"})),
            ("Close the export ticket.", call("update_issue", {"key": 2, "status": "done"})),
        ],
        [
            ("Where is the invoice for my order?", call("get_invoice")),
            ("Where is the parcel for my order?", call("get_tracking")),
        ],
        [
            ("Please cancel my subscription.", call("cancel_subscription")),
            ("When does my subscription renew?", []),
        ],
    ],
)
def test_requests_that_share_only_their_object_stay_apart(playbooks, pair):
    assert len(playbooks(*(run(user(said), call("get_record"), its) for said, its in pair))) == 2


def test_what_tools_do_with_an_edited_file_gets_a_playbook(playbooks):
    edit = call("write_file", {"path": "a.txt", "content": "b"})
    found = playbooks(
        run(user("Fix the typo and push it."), edit, call("git_commit"), call("git_push"))
    )
    assert tools_of(found) == [["write_file", "git_commit", "git_push"]]
