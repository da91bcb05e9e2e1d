"""Version 0.1.0 stored quoted blocks. quoting-0.1.0.db.xz is its ledger after `fill`."""

import json
import lzma
from pathlib import Path

import pytest

from tests.integration.erasure.traces import BLOCK, call, places_of, quoting_run, say, write_guide
from tests.support import runs

RUNS = [
    quoting_run(user="bob"),
    quoting_run(user="bob", run_id="r", task_id="t"),
    runs.refund() | {"metadata": {"prompt": BLOCK}},
]


def fill(rig):
    say(rig, "alicia", "I live in Zanzibar")
    rig.learn(*RUNS)
    rig.finish(rig.client.add_conversation("w", "bob", quoting_run()["messages"]))
    say(rig, "bob", f"I like tea. {json.dumps(BLOCK).replace('<', '&lt;').replace('>', '&gt;')}")
    quoting = {"input": {"prompt": BLOCK}, "task": f"Find it. {BLOCK}", "user": "bob"}
    failures = [call(f"Error: closed. {BLOCK}") | quoting] * 3
    rig.finish(rig.client.add_tool_calls("w", [*failures, call("Found.", True)]))
    write_guide(rig)
    [note] = rig.note("Deploying", f"Test first. {BLOCK}", metadata={"seen": BLOCK}).result.created
    rig.client.edit_memory("w", note, content=f"Always test. {BLOCK}", reason=f"See {BLOCK}")


@pytest.fixture
def rig(make_rig):
    Path("data").mkdir()
    stored = Path(__file__).with_name("quoting-0.1.0.db.xz").read_bytes()
    Path("data/ledger.db").write_bytes(lzma.decompress(stored))
    rig = make_rig()
    rig.finish(rig.client.reindex())
    return rig


def test_an_erasure_removes_them_and_nothing_else(rig):
    assert {"sources", "tool_calls", "memories", "audit"} <= set(places_of(rig, "Zanzibar"))
    calls = {tool.tool: (tool.calls, tool.successes) for tool in rig.client.list_tools("w").items}
    sources, lessons = rig.client.list_sources("w").total, len(rig.memories(kind="task"))

    job = rig.finish(rig.client.erase_user("w", "alicia"))

    assert job.status == "succeeded" and job.result.removed.quotes > 0
    assert places_of(rig, "Zanzibar") == []
    assert b"Zanzibar" not in rig.http.get("/v1/workspaces/w/export").content
    assert {t.tool: (t.calls, t.successes) for t in rig.client.list_tools("w").items} == calls
    assert rig.client.list_sources("w").total == sources - 1
    assert len(rig.memories(kind="task")) == lessons
    assert "Always test." in [memory.content for memory in rig.memories()]
    assert rig.finish(rig.client.check()).result.checked.agrees


def test_erasing_a_user_of_whom_only_blocks_are_left_removes_them(rig, no_rebuild):
    rig.finish(rig.client.erase_user("w", "erased-before"))

    assert {memory.user for memory in rig.memories() if "Zanzibar" in memory.content} == {"alicia"}
    assert "tool_calls" not in places_of(rig, "Zanzibar")


def test_a_run_that_was_stored_with_its_block_is_still_a_duplicate(rig):
    assert [skip.reason for skip in rig.learn(*RUNS).result.skipped] == ["duplicate"] * len(RUNS)
