"""Ordinary calls to ReMe's routes. benchmarks/reme_contract.py holds them against ReMe itself."""

import json
import re
from pathlib import Path

import pytest

from tests.support import runs

MEMORY_KEYS = [
    *("workspace_id", "memory_id", "memory_type", "when_to_use", "content", "score"),
    *("time_created", "time_modified", "author", "metadata"),
]
CALL = {"tool_name": "search", "input": {"q": "kettle"}, "output": "3 results", "time_cost": 0.5}


@pytest.mark.parametrize("form", ["", "_simple"])
def test_a_lesson_can_be_retrieved_as_soon_as_its_summary_returns(reme, form):
    summary = reme(f"summary_task_memory{form}", trajectories=[runs.refund()])
    found = reme(f"retrieve_task_memory{form}", workspace_id=None, query="tides on Jupiter")

    [lesson] = summary["metadata"]["memory_list"]
    assert list(summary) == ["answer", "messages", "success", "metadata"]
    assert json.loads(summary["answer"]) == [lesson]
    assert summary["metadata"]["update_result"] == {"deleted_count": 0, "inserted_count": 1}
    assert reme.rig.client.get_job(summary["metadata"]["job_id"]).status == "succeeded"
    assert list(lesson) == MEMORY_KEYS
    assert lesson["workspace_id"] == "default"
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", lesson["time_created"])
    assert [each["memory_id"] for each in found["metadata"]["memory_list"]] == [lesson["memory_id"]]
    assert "refund_order" in found["answer"]
    assert found["answer"].startswith("Previous Memory\n- ") == (form == "_simple")


def test_retrieval_returns_top_k_and_asks_no_llm(make_reme, llm_server, llm_settings):
    reme = make_reme(llm=llm_settings)
    topics = ["tax forms", "sourdough", "bicycle chains", "visas", "chess", "tomatoes", "violins"]
    notes = [{"when_to_use": topic, "content": f"{topic} " * 400} for topic in topics]
    reme.rig.client.add_memories("w", notes, wait=60)

    def count(**fields):
        return len(reme.found("retrieve_task_memory", workspace_id="w", **fields))

    assert [count(query="rockets"), count(query="rockets", top_k=6)] == [3, 6]
    assert count(messages=[{"content": "rockets"}], top_k=1_000) == 7
    assert llm_server.requests == []
    assert reme("retrieve_task_memory", workspace_id="unknown", query="chess")["answer"] == ""


def test_with_no_llm_a_single_users_run_that_calls_no_tools_is_kept_as_it_was_said(make_reme):
    reme = make_reme(reme={"single_user": True})
    said = [runs.user("Planning a data migration"), runs.user("Rehearse it on a copy first.")]
    failed = runs.run(runs.user("Naming a cat"), runs.agent("Call it Dog."), score=-3)

    learned = reme.found("summary_task_memory", trajectories=[runs.run(*said), failed])

    assert len(learned) == 2
    assert "Rehearse it" in reme("retrieve_task_memory", query="migrate data", top_k=1)["answer"]
    assert "fell short" in reme("retrieve_task_memory", query="a cat's name", top_k=1)["answer"]
    client = reme.rig.client
    for source in client.list_sources("default").items:
        if source.kind == "trajectory":
            client.erase_source("default", source.id)
    assert reme.store("list") == []


def test_a_write_need_not_wait_and_goes_on_when_the_wait_runs_out(make_reme):
    reme = make_reme(worker=False, reme={"wait_seconds": 0.05})

    unwaited = reme("summary_task_memory", trajectories=[runs.refund()], wait=False)
    late = reme.say("I live in Oslo.")

    assert unwaited["success"]
    assert (late["success"], late["metadata"]["error"]["code"]) == (False, "wait_ran_out")
    for envelope in (unwaited, late):
        assert envelope["metadata"]["memory_list"] == []
        job = reme.rig.client.get_job(envelope["metadata"]["job_id"])
        assert reme.rig.finish(job).result.created


def test_uses_are_counted_and_lessons_that_do_not_help_are_retired(reme):
    [good] = reme.found("summary_task_memory", trajectories=[runs.refund()])
    [bad] = reme.found("summary_task_memory", trajectories=[runs.run(runs.user("Guess"))])
    for _ in range(2):
        [helped] = reme.found("record_task_memory", memory_dicts=[good], update_utility=True)
        gone = {"memory_id": "0" * 32}
        [idle] = reme.found("record_task_memory", memory_dicts=[bad, gone], update_utility=False)

    pruned = reme("delete_task_memory", freq_threshold=2, utility_threshold=0.5)

    counts = [(it["metadata"]["freq"], it["metadata"]["utility"]) for it in (helped, idle)]
    assert counts == [(2, 2), (2, 0)]
    assert pruned["metadata"]["update_result"] == {"deleted_count": 1, "inserted_count": 0}
    [left] = reme.found("retrieve_task_memory", query="Guess")
    assert (left["memory_id"], left["metadata"]["freq"]) == (good["memory_id"], 2)


def test_with_no_user_name_personal_retrieval_covers_only_what_these_routes_stored(
    make_reme, database_url
):
    reme = make_reme(database_url=database_url)
    [stored] = reme.say("I drink green tea.", user_name="Ana")["metadata"]["memory_list"]
    reme.say("I drink black coffee.")
    native = [runs.user("I drink cider.")]
    reme.rig.client.add_conversation("default", user="bo", messages=native, wait=60)
    line = {"memory_type": "personal", "target": "Cy", "content": "Cy drinks milk."}
    Path("moved.jsonl").write_text(json.dumps(line))
    reme.store("load", workspace_id="moved", path=".")

    def drinks(**fields):
        found = reme("retrieve_personal_memory", query="drinks", top_k=5, **fields)
        return sorted(found["answer"].splitlines())

    assert (stored["target"], stored["metadata"]["source_message"]) == ("Ana", "I drink green tea.")
    assert drinks() == ["I drink black coffee.", "I drink green tea."]
    assert drinks(user_name="Ana") == ["I drink green tea."]
    assert drinks(workspace_id="moved") == ["Cy drinks milk."]


def test_memorized_messages_and_empty_conversations_teach_nothing(reme):
    old = {"content": "I live in Oslo.", "metadata": {"memorized": True}}

    assert reme.found("summary_personal_memory", trajectories=[{"messages": [old]}, {}]) == []


def test_a_tool_call_can_be_summarised_and_retrieved_at_once(reme):
    timed = {**CALL, "create_time": "2025-10-21 10:30:00", "success": False, "output": "Error: 429"}

    added = reme("add_tool_call_result", tool_call_results=[CALL, timed, timed, {"input": "x"}])
    summary = reme("summary_tool_memory", tool_names=["search", "unknown"])
    again = reme("summary_tool_memory", tool_names="search")
    found = reme("retrieve_tool_memory", tool_names="unknown, search", top_k=5)

    assert added["answer"].startswith("Processed 1 tool(s): 0 updated, 1 newly created")
    assert added["metadata"]["validation_stats"] == {"total_input": 4, "valid": 3, "filtered": 1}
    assert added["metadata"]["deduplication_stats"]["deduplicated"] == 1
    assert summary["answer"].startswith("Processed 1 tool(s): 1 summarized, 0 skipped\n\nTool: ")
    assert again["answer"].startswith("Processed 1 tool(s): 0 summarized, 1 skipped")
    assert found["answer"].startswith("Retrieved 1 tool memory(ies):\n\nTool: search\n")
    assert "1 call failed with a rate limit." in found["answer"]
    assert "## Statistics\n- **Success Rate**: 50.00%" in found["answer"]
    [tool] = found["metadata"]["memory_list"]
    assert tool["tool_call_results"][0]["create_time"] == timed["create_time"]


def test_a_tools_id_erases_its_calls_too(reme):
    calls = [{**CALL, "tool_name": name} for name in ("guided", "bare", "kept")]
    added = reme.found("add_tool_call_result", tool_call_results=calls)
    reme("summary_tool_memory", tool_names="guided")

    for tool in added[:2]:
        reme.store("delete_ids", memory_ids=[tool["memory_id"]])

    assert [each["when_to_use"] for each in reme.store("list")] == ["kept"]
    assert [its.tool for its in reme.rig.client.list_tools("default").items] == ["kept"]
    assert reme.rig.memories("default") == []


def test_what_cannot_be_done_is_no_success(reme):
    for flow, fields, why in [
        ("retrieve_tool_memory", {"tool_names": "unknown"}, "No matching tool memories found"),
        ("summary_tool_memory", {"tool_names": " "}, "tool_names is required"),
        ("add_tool_call_result", {"tool_call_results": []}, "No valid tool_call_results"),
        ("react", {"query": "hello"}, "examples/"),
        ("use_mock_search", {"query": "hello"}, "examples/"),
    ]:
        envelope = reme(flow, **fields)
        assert not envelope["success"]
        assert why in envelope["answer"]


def test_a_workspace_is_copied_dumped_erased_and_loaded_with_its_ids(reme):
    reme("summary_task_memory", workspace_id="a", trajectories=[runs.refund()])
    reme.say("I live in Oslo.", workspace_id="a", user_name="Ana")

    def ids(workspace="b"):
        return [each["memory_id"] for each in reme.store("list", workspace_id=workspace)]

    lesson, statement = ids("a")
    size = {"size": 2}  # and not the tools that the run called
    assert reme.store("copy", workspace_id="b", src_workspace_id="a") == size
    assert ids() == [lesson, statement]
    assert "Oslo" in reme("retrieve_personal_memory", workspace_id="b", query="home")["answer"]
    assert reme.store("dump", workspace_id="b", path="./dumps/") == size
    assert reme.store("delete_ids", workspace_id="b", memory_ids=[lesson, "unknown"]) is None
    assert ids() == [statement]
    assert reme.store("delete", workspace_id="b") is None
    assert reme.store("list", workspace_id="b") == []
    assert reme.store("load", workspace_id="b", path="./dumps/") == size
    assert ids() == [lesson, statement]
    assert reme.store("delete", workspace_id="unknown") == ""
    assert reme.store("delete_ids", workspace_id="unknown", memory_ids=[lesson]) is None
    assert reme.store("copy", workspace_id="c", src_workspace_id="unknown") == {}


def test_the_appworld_library_answers_the_question_in_remes_readme(make_reme, public_data):
    library = public_data / "reme-library"
    reme = make_reme(transfer={"folders": [library]})
    query = "How to navigate to settings and update user profile?"

    loaded = reme.store("load", workspace_id="appworld", path=str(library))
    [found] = reme.found("retrieve_task_memory", workspace_id="appworld", query=query, top_k=1)

    lines = list(map(json.loads, (library / "appworld.jsonl").read_text().splitlines()))
    assert loaded == {"size": len({(line["when_to_use"], line["content"]) for line in lines})}
    assert {line["memory_id"]: line["content"] for line in lines}[found["memory_id"]] == (
        found["content"]
    )
