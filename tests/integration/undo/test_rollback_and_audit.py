import io

import pytest

from remq import Conflict, NotFound
from tests.integration.erasure.traces import call, say, write_guide
from tests.support import runs
from tests.support.cli import Command


def test_a_memory_returns_to_any_version_and_keeps_its_history(rig):
    [memory_id] = rig.note("Deploying", "Test first.").result.created
    rig.client.edit_memory("w", memory_id, content="Water the plants.")
    rig.client.edit_memory("w", memory_id, status="retired")

    def back_to(version):
        memory = rig.client.rollback_memory("w", memory_id, version)
        return memory.content, memory.status, memory.version

    assert back_to(2) == ("Water the plants.", "active", 4)
    assert back_to(3) == ("Water the plants.", "retired", 5)
    assert back_to(1) == back_to(1) == ("Test first.", "active", 6)
    assert [m.id for m in rig.client.retrieve("w", "Deploying: test first").memories] == [memory_id]
    with pytest.raises(NotFound, match="no such version"):
        back_to(7)


def test_rolling_back_an_edit_lets_a_guide_follow_its_calls_again(make_rig):
    rig = make_rig()
    rig.client.add_tool_calls("w", [call("rows", True)])
    guide = write_guide(rig)
    rig.client.edit_memory("w", guide.memory_id, content="Never use it.")
    rig.client.rollback_memory("w", guide.memory_id, 1)

    rig.client.add_tool_calls("w", [call("rows", True)])
    assert "2 of 2" in write_guide(rig).text


def test_a_rollback_does_not_overrule_a_newer_fact(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    say(rig, "ann", "I work at Acme", time="2025-01-10T12:00:00Z")
    say(rig, "ann", "I work at Globex", time="2025-06-10T12:00:00Z")
    with pytest.raises(Conflict, match="superseded"):
        rig.client.rollback_memory("w", rig.memories(status="superseded")[0].id, 1)


def test_the_audit_log_says_who_changed_what_and_why_and_only_admins_read_it(make_rig):
    rig = make_rig()
    job = rig.note("Deploying", "Test first.")
    [memory_id] = job.result.created
    memory, audit = f"/v1/workspaces/w/memories/{memory_id}", "/v1/workspaces/w/audit"

    def with_key(name, role, by=None):
        key = rig.http.post("/v1/keys", json={"name": name, "role": role}, headers=by)
        return {"Authorization": f"Bearer {key.json()['secret']}"}

    boss = with_key("boss", "admin")
    agent = with_key("agent", "write", boss)
    rig.http.patch(memory, json={"status": "retired", "reason": "Stale"}, headers=agent)
    rig.http.post(f"{memory}/rollback", json={"version": 1}, headers=agent)
    for method, path in [("POST", f"/v1/jobs/{job.id}/revert"), ("GET", audit), ("DELETE", memory)]:
        assert rig.http.request(method, path, headers=agent).status_code == 403
    rig.http.post(f"/v1/jobs/{job.id}/revert", json={"reason": "Bad batch"}, headers=boss)
    rig.http.delete("/v1/keys/agent", headers=boss)

    def log(path):
        entries = rig.http.get(path, headers=boss).json()["items"][::-1]
        return [(e["actor"], e["action"], e["target"], e["reason"]) for e in entries]

    assert log(audit) == [
        ("(no key)", "job.submitted", job.id, None),
        ("agent", "memory.retired", memory_id, "Stale"),
        ("agent", "memory.rolled_back", memory_id, "Back to version 1"),
        ("boss", "job.reverted", job.id, "Bad batch"),
    ]
    assert len(log(f"{audit}?target={memory_id}&action=memory.retired")) == 1
    assert [entry[:3] for entry in log("/v1/audit")] == [
        ("(no key)", "key.created", "boss"),
        ("boss", "key.created", "agent"),
        ("boss", "key.revoked", "agent"),
    ]


def test_the_commands_say_what_they_did(make_rig, monkeypatch, capsys):
    rig = make_rig()
    remq = Command(rig, monkeypatch, capsys)
    job = rig.learn(runs.refund(), workspace="default")
    [memory_id] = job.result.created
    rig.client.edit_memory("default", memory_id, content="Refuse.")

    assert "edited        Refuse." in remq("rollback", memory_id).out
    assert "Now version 3" in remq("rollback", memory_id, 1).out
    assert "succeeded: 1 memory changed" in remq("revert", job.id, "--reason", "Bad\nbatch").out
    assert f"job.reverted        {job.id}  Bad batch" in remq("audit").out

    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert remq("erase", "memory", memory_id).status == 1
    erased = remq("erase", "memory", memory_id, "--yes").out
    assert "removed 1 memory, 4 versions" in erased
    assert "The run that taught it is still stored" in erased
    assert remq("erase", "user", "nobody", "--yes").status == 2
