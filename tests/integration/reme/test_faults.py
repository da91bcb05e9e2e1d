"""Ways in which ReMe 0.2 loses data or money, and Remq doesn't."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tests.support import runs, scripted_facts, scripted_guides
from tests.support.processes import Processes
from tests.support.rig import eventually
from tests.support.scripted_llm import Hang, Status, asks_for


@pytest.fixture
def make_llm_reme(make_reme, llm_settings):
    jobs = {"max_attempts": 2, "outage_deadline_seconds": 0.2}
    return lambda: make_reme(llm=llm_settings, jobs=jobs)


def test_it_asks_the_llm_less_often(make_llm_reme, llm_server):
    """ReMe needs 3 calls, 9, 2 to 4, 1 and 2."""
    reme = make_llm_reme()

    def calls(flow, script=scripted_facts, **fields):
        llm_server.respond, before = script.answer, len(llm_server.requests)
        assert reme.found(flow, **fields)
        return len(llm_server.requests) - before

    pair = [runs.refund(task_id="t"), runs.failed_refund(task_id="t")]
    talk = [{"messages": [runs.user("I live in Oslo.")]}]
    call = {"tool_name": "search", "input": "kettle", "output": "3 results"}
    assert 1 <= calls("summary_task_memory", trajectories=[runs.refund()]) <= 2
    assert 1 <= calls("summary_task_memory", workspace_id="pair", trajectories=pair) <= 2
    assert calls("summary_personal_memory", trajectories=talk) == 1
    assert calls("add_tool_call_result", scripted_guides, tool_call_results=[call]) == 0
    assert calls("retrieve_task_memory", query="refund") == 0


@pytest.mark.parametrize("reply", [Status(429, headers={"Retry-After": "0"}), Status(500), "blah"])
def test_an_llm_failure_is_no_success_and_the_run_is_kept(make_llm_reme, llm_server, reply):
    reme, working = make_llm_reme(), llm_server.respond
    llm_server.respond = reply

    failed = reme("summary_task_memory", trajectories=[runs.refund()])

    assert not failed["success"]
    assert "LLM" in failed["answer"]
    assert reme.found("retrieve_task_memory", query="refund") == []
    llm_server.respond = working
    job = reme.rig.client.retry_job(failed["metadata"]["job_id"])
    assert reme.rig.finish(job).result.created


def test_a_lesson_whose_validation_fails_is_not_accepted(make_llm_reme, llm_server):
    reme, working = make_llm_reme(), llm_server.respond
    llm_server.respond = lambda body: "blah" if asks_for(body, "Verdicts") else working(body)

    assert not reme("summary_task_memory", trajectories=[runs.refund()])["success"]
    assert any(asks_for(body, "Verdicts") for body in llm_server.requests)
    assert reme.found("retrieve_task_memory", query="refund") == []


def test_fifty_concurrent_tool_calls_are_all_kept(reme):
    def add(number):
        call = {"tool_name": "search", "input": {"page": number}, "output": "ok"}
        return reme("add_tool_call_result", tool_call_results=[call])["success"]

    with ThreadPoolExecutor(50) as pool:
        assert all(pool.map(add, range(50)))

    [tool] = reme.store("list")
    assert sorted(call["input"]["page"] for call in tool["tool_call_results"]) == list(range(50))


def test_a_kill_during_a_write_loses_nothing(tmp_path, llm_server):
    lines = [{"when_to_use": f"case {n}", "content": f"advice {n}"} for n in range(1_000)]
    (tmp_path / "w.jsonl").write_text("\n".join(map(json.dumps, lines)))
    embedding = {"REMQ_EMBEDDING__MODEL": "words", "REMQ_EMBEDDING__BASE_URL": llm_server.base_url}

    def post(server, flow, **fields):
        body = {"workspace_id": "w", **fields}
        return httpx.post(f"{server.url}/{flow}", json=body, timeout=120).json()["metadata"]

    with Processes(tmp_path, **embedding) as processes:
        server = processes.serve()
        post(server, "summary_task_memory", workspace_id="before", trajectories=[runs.refund()])
        llm_server.queue(hang := Hang())
        job_id = post(server, "vector_store", action="load", path=".", wait=False)["job_id"]
        eventually(hang.reached.is_set)
        server.kill()
        hang.release()

        server = processes.serve()
        eventually(lambda: server.client.get_job(job_id, wait=10).finished)

        assert len(post(server, "vector_store", action="list")["action_result"]) == 1_000
        assert post(server, "retrieve_task_memory", workspace_id="before", query="refund")[
            "memory_list"
        ]


def test_a_load_that_cannot_be_read_changes_nothing(reme):
    reme("summary_task_memory", trajectories=[runs.refund()])
    before = reme.store("list")
    good = json.dumps({"when_to_use": "always", "content": "Be brief."})
    Path("default.jsonl").write_text(f"{good}\n{{broken\n{good}\n")

    missing = reme("vector_store", action="load", path="nowhere")
    broken = reme("vector_store", action="load", path=".")

    assert (missing["success"], broken["success"]) == (False, False)
    assert "no file" in missing["answer"]
    assert "line 2" in broken["answer"]
    assert reme.store("list") == before != []


def test_the_same_trajectory_twice_is_paid_for_and_stored_once(make_llm_reme, llm_server):
    reme = make_llm_reme()
    first = reme.found("summary_task_memory", trajectories=[runs.refund()])
    paid = len(llm_server.requests)

    second = reme("summary_task_memory", trajectories=[runs.refund()])["metadata"]

    assert len(llm_server.requests) == paid
    assert [skip["reason"] for skip in second["skipped"]] == ["duplicate"]
    assert reme.store("list") == first != []


def test_a_new_fact_replaces_the_one_it_contradicts(make_llm_reme, llm_server):
    reme = make_llm_reme()
    llm_server.respond = scripted_facts.answer
    old = reme.say("I live in Oslo.")["metadata"]["memory_list"]

    new = reme.say("I live in Lisbon.")["metadata"]

    answer = reme("retrieve_personal_memory", query="Where do I live?", top_k=5)["answer"]
    assert "Lisbon" in answer
    assert "Oslo" not in answer
    assert set(new["deleted_memory_ids"]) == {each["memory_id"] for each in old}


def test_no_name_or_path_reaches_outside_the_store(make_reme, tmp_path):
    inside, outside = tmp_path / "inside", tmp_path / "default.jsonl"
    inside.mkdir()
    outside.write_text(text := json.dumps({"when_to_use": "private", "content": "private"}))
    reme = make_reme(transfer={"folders": [inside]})
    reme.say("I live in Oslo.")

    for action in ("load", "dump", "delete", "list"):
        fields = {"action": action, "workspace_id": "../default", "path": str(inside)}
        assert reme.post("vector_store", **fields).status_code == 422
    for action in ("load", "dump"):
        refused = reme("vector_store", action=action, path=f"{inside}/..")
        assert refused["metadata"]["error"]["code"] == "path_not_allowed"

    assert outside.read_text() == text
    assert [each["content"] for each in reme.store("list")] == ["I live in Oslo."]
