"""A run's feedback and tool definitions are kept, redacted, exported and erased with it."""

import json

import pytest

from memory_ops.models.ids import digest
from memory_ops.models.sources import Trajectory
from remq import CallerError
from tests.integration.erasure.traces import places_of
from tests.integration.transfer.workspace import exported, load
from tests.support import runs

SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}}
TOOL = {"name": "get_order", "description": "Finds an order.", "parameters": SCHEMA}
NAMED = {"name": "get_order", "description": "Finds an order."}
COMPLAINT = "The zanzibar kettle was never refunded."


@pytest.fixture
def lite(make_rig):
    return make_rig()


def stored(rig, workspace="w"):
    [current] = [s for s in rig.client.list_sources(workspace).items if s.replaced_by is None]
    return rig.client.get_source(workspace, current.id).content


def reasons(job):
    return [skip.reason for skip in job.result.skipped]


@pytest.mark.parametrize(
    "tools",
    [
        [{"type": "function", "function": TOOL}],
        [{"type": "function", "strict": True, **TOOL}],
        [NAMED | {"input_schema": SCHEMA}],
        {"tools": [NAMED | {"inputSchema": SCHEMA}]},
        [{"functionDeclarations": [TOOL]}],
        [{"toolSpec": NAMED | {"inputSchema": {"json": SCHEMA}}}],
        json.dumps([TOOL]),
    ],
    ids=["chat", "responses", "anthropic", "mcp", "gemini", "bedrock", "text"],
)
def test_every_apis_definitions_read_alike(tools):
    assert [tool.model_dump() for tool in Trajectory(**runs.refund(tools=tools)).tools] == [TOOL]


def test_a_definition_without_a_name_is_refused_by_its_place(lite):
    with pytest.raises(CallerError, match=r"tools\[1\]\.name"):
        lite.learn(runs.refund(tools=[TOOL, {"type": "function", "function": {}}]))


def test_both_are_redacted_and_survive_an_export(lite):
    tool = TOOL | {"description": "Log in with password: Sunflower97"}
    lite.learn(runs.refund(tools=[tool], feedback="It printed api_key=Sunflower98", model="m"))
    load(lite, exported(lite), "copy")

    content = stored(lite, "copy")
    assert content["feedback"] == "It printed api_key=[REDACTED]"
    assert content["tools"] == [TOOL | {"description": "Log in with password: [REDACTED]"}]
    assert places_of(lite, "Sunflower9") == []


def test_a_run_stored_without_them_keeps_its_digest_and_tools_make_no_new_run(lite):
    lite.learn(runs.refund())
    [record] = [its for its in map(json.loads, exported(lite).splitlines()) if "digest" in its]

    assert record["digest"] == digest([stored(lite)["messages"], 1.0, None, None])
    assert reasons(lite.learn(runs.refund(tools=[TOOL], feedback=" "))) == ["duplicate"]


@pytest.mark.parametrize("run_id", [None, "r"])
def test_a_run_sent_again_with_feedback_is_one_run_and_keeps_it(lite, run_id):
    lite.learn(runs.refund(run_id=run_id, tools=[TOOL]))
    assert reasons(lite.learn(runs.refund(run_id=run_id, feedback=COMPLAINT))) == []

    for again in ({}, {"feedback": COMPLAINT}):
        assert reasons(lite.learn(runs.refund(run_id=run_id, **again))) == ["duplicate"]
    assert (stored(lite)["feedback"], stored(lite)["tools"]) == (COMPLAINT, [TOOL])


def test_a_growing_run_holds_its_tools_once(lite):
    whole = runs.refund(run_id="r", tools=[TOOL])
    for length in (2, 4, 6):
        lite.learn(whole | {"messages": whole["messages"][:length]})

    assert exported(lite).count(b"Finds an order.") == 1


def test_late_feedback_has_the_run_learned_again_once(rig):
    rig.learn(runs.refund(run_id="r", feedback="Fine."))
    job_id = rig.client.report_outcome("w", 1, run_id="r", feedback=COMPLAINT).job_id

    assert reasons(rig.finish(rig.client.get_job(job_id))) == []
    assert rig.client.report_outcome("w", 1, run_id="r", feedback=COMPLAINT).job_id is None
    assert reasons(rig.learn(runs.refund(run_id="r", feedback="Fine."))) == ["duplicate"]
    assert stored(rig)["feedback"] == COMPLAINT


def test_feedback_that_comes_first_waits_for_its_run(rig):
    rig.client.report_outcome("w", 0, run_id="r", feedback=COMPLAINT)
    rig.learn(runs.refund(run_id="r", score=None))

    assert stored(rig)["feedback"] == COMPLAINT
    assert "runs" not in places_of(rig, "zanzibar")


@pytest.mark.parametrize("has_run", [True, False])
def test_erasing_its_user_erases_feedback(lite, has_run):
    if has_run:
        lite.learn(runs.refund(run_id="r", user="dana"))
    lite.client.report_outcome("w", 0, run_id="r", user="dana", feedback=COMPLAINT)
    assert places_of(lite, "zanzibar")

    assert lite.finish(lite.client.erase_user("w", "dana")).status == "succeeded"
    assert places_of(lite, "zanzibar") == []
