"""A workspace with something of everything, and files to import."""

import json
from pathlib import Path

from memory_ops.kinds.personal.profile_jobs import update_due_profiles
from memory_ops.outcomes.counts import record_use
from tests.integration.guides.calls import TOOL, by_three, failed
from tests.support import runs, scripted_facts, scripted_guides
from tests.support.scripted_llm import asks_for

VERSION_1 = Path(__file__).with_name("version_1.jsonl")
PROFILES_AT_ONCE = {"profile": {"schedule": {"enough_facts": 1}}}
PUSH = runs.rejected_push(run_id="push")


def answer(body):
    is_guide = asks_for(body, "CallVerdicts") or asks_for(body, "GuideEdits")
    return (scripted_guides if is_guide else scripted_facts).answer(body)


def tell(rig, workspace, *said, month):
    messages = [runs.user(text) for text in said]
    time = f"2025-{month:02}-10T09:00:00+02:00"
    job = rig.client.add_conversation(workspace, "ann", messages, conversation_id="c", time=time)
    return rig.finish(job)


def fill(rig):
    """Needs an LLM and `PROFILES_AT_ONCE`."""
    rig.learn(runs.rejected_push("main", run_id="push"))
    rig.learn(PUSH)
    rig.client.add_tool_calls("w", by_three(failed(3)))
    rig.finish(rig.client.add_rule("w", TOOL, [], "Ask for ten rows at a time."))
    for tool in ("bash", TOOL):
        rig.finish(rig.client.update_guide("w", tool))
    tell(rig, "w", "I work at Acme", month=1)
    tell(rig, "w", "I work at Acme", "I work at Birch", month=6)
    update_due_profiles(rig.engine)
    [note] = rig.note("When a build hangs", "Clear the cache.").result.created
    rig.client.edit_memory("w", note, content="Clear the build cache.", reason="clearer")
    record_use(rig.engine, "w", [note], helped=True)
    tell(rig, "w", "I work at Acme", "I work at Birch", "I play chess", month=7)
    [erased, _] = rig.finish(
        rig.client.add_trajectories("w", [runs.distinct(1), runs.refund()])
    ).result.created[:2]
    rig.finish(rig.client.erase_memory("w", erased))


def exported(rig, workspace="w", **params):
    answer = rig.http.get(f"/v1/workspaces/{workspace}/export", params=params)
    assert answer.status_code == 200
    return answer.content


def parsed(content):
    return [json.loads(line) for line in content.splitlines()]


def as_file(*objects):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects).encode()


def send(rig, content, workspace="w", headers=None, **params):
    headers = {"Content-Type": "application/x-ndjson", **(headers or {})}
    url = f"/v1/workspaces/{workspace}/import"
    return rig.http.post(url, content=content, params=params, headers=headers)


def load(rig, content, workspace="w", **params):
    answer = send(rig, content, workspace, **params)
    assert answer.status_code == 202, answer.text
    job = rig.finish(rig.client.get_job(answer.json()["id"]))
    assert job.status == "succeeded", job.error
    return job


def lesson(name, **fields):
    """A line of a dump of ReMe's."""
    return {
        "workspace_id": "elsewhere",
        "memory_id": name,
        "memory_type": "task",
        "when_to_use": f"When the {name} breaks",
        "content": f"Restart the {name}.",
        "score": 0.9,
        "time_created": "2025-07-24 21:15:17",
        "time_modified": "2025-07-25 08:00:00",
        "author": "some-model",
        "metadata": {"tags": ["repair"]},
        **fields,
    }


def contents(rig, workspace="w", **filters):
    return [memory.content for memory in rig.memories(workspace, **filters)]
