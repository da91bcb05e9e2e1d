"""Playbooks in the ledger and in a retrieval."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from memory_ops.memories.composers import WINDOW
from memory_ops.registry import make_runner
from tests.support import runs, shop_runs
from tests.support.store_runs import cancelling, doing, readdressing

CANCEL = "Hello, I'd like to cancel the order that I placed yesterday."


@pytest.fixture
def rig(make_rig):
    return make_rig()


def playbooks(rig, **filters):
    found = rig.memories(kind="task", **filters)
    return [memory for memory in found if memory.metadata["type"] == "playbook"]


def branching(start=0):
    statuses = ["pending", "delivered"] * 3
    return [cancelling(start + at, status) for at, status in enumerate(statuses)]


def test_one_playbook_is_revised_as_runs_arrive(make_rig, database_url):
    rig = make_rig(database_url=database_url)
    [playbook_id] = rig.learn(cancelling(10)).result.created
    assert "If " not in rig.client.retrieve("w", CANCEL).text

    job = rig.learn(*branching())

    assert (job.result.created, job.result.updated) == ([], [playbook_id])
    [found] = rig.client.retrieve("w", CANCEL).memories
    assert (found.id, found.support) == (playbook_id, 7)
    assert (
        'If `status` is "delivered" in the result of `get_order`: `start_pickup`' in found.content
    )


def test_workers_that_meet_a_new_kind_at_once_make_one_playbook(make_rig, database_url):
    rig = make_rig(database_url=database_url)
    job = rig.client.add_trajectories("w", list(map(cancelling, range(4))))
    with ThreadPoolExecutor(4) as workers:
        list(workers.map(lambda _: make_runner(rig.engine).run_next("direct"), range(4)))
    rig.finish(job)
    assert [each.support for each in playbooks(rig, status="all")] == [4]


def test_a_failed_run_waits_unseen_and_counts_once_there_is_a_success(rig):
    job = rig.learn(cancelling(0, score=0))
    assert (job.result.created, playbooks(rig)) == ([], [])
    assert [skip.reason for skip in job.result.skipped] == ["nothing_to_learn"]

    [playbook_id] = rig.learn(cancelling(1)).result.created

    metadata = rig.client.get_memory("w", playbook_id).metadata
    assert (metadata["runs"], metadata["successes"]) == (2, 1)


def test_each_line_leads_to_the_messages_that_show_it(rig):
    [playbook_id] = rig.learn(*branching()).result.created

    lines = rig.client.memory_lines("w", playbook_id).items

    assert [(x.section, x.runs) for x in lines] == [("step", 6)] * 2 + [("branch", 3)] * 2
    [pickup] = [line for line in lines if "start_pickup" in line.text]
    for source in pickup.sources:
        messages = rig.client.get_source("w", source.id).content["messages"]
        assert messages[source.positions[0]]["tool_calls"][0]["name"] == "start_pickup"


def test_a_revert_takes_back_the_lines_that_its_runs_taught(rig):
    rig.learn(cancelling(10), cancelling(11))
    [before] = playbooks(rig)
    job = rig.learn(*branching())

    rig.finish(rig.client.revert_job(job.id))

    [after] = playbooks(rig)
    assert (after.id, after.content, after.support) == (before.id, before.content, 2)


def test_an_erased_users_words_leave_the_playbook_and_the_rest_stays(rig):
    secret = cancelling(9)
    secret["messages"][1]["content"] = "Please cancel my order of the zanzibar wig."
    [playbook_id] = rig.learn(secret, *branching()).result.created

    rig.finish(rig.client.erase_user("w", "customer9"))

    assert rig.client.get_memory("w", playbook_id).support == 6
    assert "zanzibar" not in rig.client.memory_triggers("w", playbook_id).model_dump_json()
    assert "zanzibar" not in rig.client.memory_history("w", playbook_id).model_dump_json()


@pytest.mark.parametrize(
    "edit", [{"content": "Ask first."}, {"status": "retired"}, {"metadata": {"owner": "ana"}}]
)
def test_an_edit_outlasts_later_runs_and_they_start_no_second_playbook(rig, edit):
    [playbook_id] = rig.learn(cancelling(10)).result.created
    rig.client.edit_memory("w", playbook_id, **edit)

    rig.learn(*branching())

    [playbook] = playbooks(rig, status="all")
    [(field, value)] = edit.items()
    kept = getattr(playbook, field)
    assert value.items() <= kept.items() if field == "metadata" else kept == value
    assert playbook.support == 7


def test_it_goes_on_learning_after_an_export_and_an_import(rig, tmp_path):
    rig.learn(*branching())
    rig.client.export_workspace("w", tmp_path / "w.jsonl")
    rig.finish(rig.client.import_workspace("copy", tmp_path / "w.jsonl"))
    assert rig.client.retrieve("copy", CANCEL).text == rig.client.retrieve("w", CANCEL).text != ""

    rig.learn(cancelling(10), workspace="copy")

    assert [each.support for each in playbooks(rig, workspace="copy")] == [7]


def test_a_run_reads_a_bounded_number_of_earlier_ones_and_failures_do_not_push_out_successes(rig):
    rig.learn(cancelling(0))
    rig.learn(
        *(runs.run(cancelling(n)["messages"], score=0, task_id="t") for n in range(WINDOW + 8))
    )
    [playbook] = playbooks(rig)
    assert (playbook.metadata["runs"], playbook.metadata["successes"]) == (WINDOW + 1, 1)


@pytest.fixture
def shop(rig):
    rig.learn(*branching(), *map(readdressing, range(10, 16)))
    return lambda query: [m.metadata["tools"][-1] for m in rig.client.retrieve("w", query).memories]


def test_a_request_gets_its_own_playbook_and_one_off_the_subject_gets_none(shop):
    assert shop("We have moved, can the parcel go to a different address?") == ["update_address"]
    assert shop("update_address") == ["update_address"]
    for query in (
        "Cancel my gym membership",
        "Change the IP address of the staging server",
        "Sort these names in alphabetical order",
        "Update the user details in the CRM",
    ):
        assert shop(query) == [], query


def test_a_chinese_request_that_shares_only_its_verb_gets_nothing(rig):
    said = "请帮我取消这个订单，我不想要了。"
    rig.learn(runs.run(runs.user(said), runs.call("get_order"), runs.call("cancel_order")))
    assert rig.client.retrieve("w", "取消我的订单").memories
    assert not rig.client.retrieve("w", "取消我的健身房会员").memories


def test_it_comes_with_the_rules_of_its_tools_once(rig):
    rig.learn(*shop_runs.history(score=1))
    [rule] = rig.client.get_tool("w", shop_runs.TOOL).rules
    for tools in (None, [shop_runs.TOOL]):
        assert rig.client.retrieve("w", CANCEL, tools=tools).text.count(rule.text) == 1


def test_a_stuck_run_is_told_of_its_error_once(rig):
    rig.learn(*(runs.rejected_push(user=name) for name in "abc"))
    request, *failed_push = runs.rejected_push()["messages"][:3]
    for messages in ([request], [request, *failed_push]):
        assert rig.client.retrieve("w", messages=messages).text.count("failed to push") == 1


def test_what_was_asked_for_stays_when_only_the_other_way_has_a_condition(rig):
    unsure = [doing(number, "Please cancel my order.", "cancel_order") for number in range(3)]
    rig.learn(*unsure, *branching(20), *branching(40))

    [found] = rig.client.retrieve("w", CANCEL).memories

    assert found.content.index("`start_pickup`") < found.content.index("Otherwise: `cancel_order`")
