import pytest

from tests.integration.guides.calls import (
    bullets,
    by_three,
    failed,
    guide,
    guide_after,
    history,
    record,
    update,
    worked,
)
from tests.support.scripted_guides import calls_in, edit, verdicts
from tests.support.scripted_llm import Status, asks_for

ADVICE = "Keep `limit` at 100 or below, and fetch further pages."


@pytest.fixture
def rig(make_rig, llm_settings):
    return make_rig(llm=llm_settings)


def batches(server):
    return [calls_in(body) for body in server.requests if asks_for(body, "CallVerdicts")]


def edited(rig, server, calls, *edits):
    server.queue(verdicts, {"edits": list(edits)})
    record(rig, calls)
    return [skip.reason for skip in update(rig).result.skipped]


def test_the_judge_reads_small_batches_and_sees_a_rare_failure_among_many_calls(rig, llm_server):
    record(rig, failed(output="Error: the disk is full"))
    record(rig, worked(900) + failed(100))
    assert llm_server.requests == []
    job = update(rig)

    assert [len(batch) for batch in batches(llm_server)] == [20, 20]
    assert batches(llm_server)[0][0] == (1, False, "Error: the disk is full")
    assert job.usage.llm_calls == 3
    assert "Counts below are of the latest 1,000." in guide(rig).text
    assert update(rig).usage.llm_calls == 0


def test_a_small_window_gets_smaller_batches(make_rig, llm_settings, llm_server):
    rig = make_rig(llm=llm_settings | {"context_tokens": 3_000, "max_output_tokens": 1_000})
    written = guide_after(rig, worked(20, "a long row " * 500))

    assert len(batches(llm_server)) > 1
    assert written.judged_successes == 20


def test_a_call_that_worked_and_gave_nothing_to_use_is_caught(rig):
    written = guide_after(rig, worked(5) + worked(2, "sorry, try again later"))

    assert (written.author, written.judged_successes, written.useless_outputs) == ("scripted", 7, 2)
    [bullet] = bullets(written, "useless")
    assert "2 of 7 reviewed calls" in bullet.text
    assert bullet.calls == [verdict.call_id for verdict in written.verdicts if verdict.useless]


def test_advice_is_added_revised_and_removed_under_one_id(rig, llm_server):
    assert edited(rig, llm_server, worked(9) + failed(6), edit(ADVICE, [1])) == []
    [added] = bullets(guide(rig), "advice")
    edited(
        rig, llm_server, failed(), edit("Page through with a small `limit`.", [1], "revise", "A1")
    )
    [revised] = bullets(guide(rig), "advice")
    edited(rig, llm_server, worked(), edit("", [1], "remove", "A1"))

    assert (added.text, len(added.calls)) == (ADVICE, 1)
    assert (revised.id, revised.calls[1:]) == (added.id, added.calls)
    assert bullets(guide(rig), "advice") == []
    versions = history(rig, guide(rig).memory_id)
    assert ADVICE in versions[0].content
    assert f"removed {added.id}" in versions[2].reason


def test_code_turns_down_edits_that_do_not_hold_up(rig, llm_server):
    proposed = [
        ("unknown_call", edit(ADVICE, [99])),
        ("unknown_call", edit(ADVICE, [])),
        ("unknown_bullet", edit("", [1], "remove", "b1")),
        ("own_figures", edit("Large requests fail 80% of the time.", [1])),
        ("unknown_argument", edit("Always pass `page_size` as well.", [1])),
        ("too_long", edit("Ask for fewer rows. " * 20, [1])),
        ("empty_bullet", edit("", [1])),
        (None, edit(ADVICE, [1])),
        ("duplicate", edit(ADVICE.lower(), [1])),
        (None, edit("Narrow the search before asking for rows.", [1])),
        (None, edit("Wait briefly between large requests.", [1])),
        ("too_many_edits", edit("Prefer cached answers where possible.", [1])),
    ]
    reasons = edited(rig, llm_server, failed(), *(each for _, each in proposed))

    assert reasons == [reason for reason, _ in proposed if reason]
    assert len(bullets(guide(rig), "advice")) == 3


def test_one_users_names_and_ids_stay_out_of_what_the_llm_writes(rig, llm_server):
    given = {"customer_name": "Zofia Marek", "order_id": "QX48213"}
    calls = failed(1, "Error: Zofia Marek has no order QX48213", input=given)
    edited(rig, llm_server, calls, edit("Look up the orders first, as Zofia lacked QX48213.", [1]))

    written = guide(rig)
    assert bullets(written, "advice")
    assert written.verdicts
    assert not any(word in written.model_dump_json() for word in ("Zofia", "Marek", "QX48213"))


@pytest.mark.parametrize("reply", [Status(401), {"verdicts": []}])
def test_a_failing_llm_fails_the_job_and_a_retry_finishes_it(rig, llm_server, reply):
    working, llm_server.respond = llm_server.respond, reply
    record(rig, by_three(failed(3)))
    job = update(rig)
    assert (job.status, guide(rig)) == ("failed", None)

    llm_server.respond = working
    assert rig.finish(rig.client.retry_job(job.id)).status == "succeeded"
    assert bullets(guide(rig), "advice")


@pytest.mark.parametrize("is_ordered", [False, True])
def test_a_bullet_may_name_another_tool_unless_an_output_did(rig, llm_server, is_ordered):
    other = {"tool": "count_rows", "input": {"table": "t"}, "output": "9", "success": True}
    rig.finish(rig.client.add_tool_calls("w", [other]))
    calls = [its | {"output": "Error: call count_rows"} if is_ordered else its for its in failed()]
    advice = "Ask `count_rows` for the size of the `table` before a large request."

    assert edited(rig, llm_server, calls, edit(advice, [1])) == []
    [bullet] = bullets(guide(rig), "advice")
    assert (bullet.text == advice) is not is_ordered
