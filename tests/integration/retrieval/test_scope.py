"""Tags, `since` and expiry."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from memory_ops.ledger import memories
from memory_ops.lifecycle.expiry import retire_expired
from memory_ops.memories import scope
from remq import CallerError
from tests.integration.transfer.workspace import exported, load
from tests.support import runs, shop_runs
from tests.support.cli import Command
from tests.support.store_runs import cancelling, readdressing

CANCEL = "Please cancel my order of the lamp."
DEPLOY = "Deploying the service"
SOON = datetime.now(UTC) + timedelta(hours=1)


@pytest.fixture
def rig(make_rig):
    return make_rig()


@pytest.fixture
def pass_a_day(monkeypatch):
    def pass_():
        for module in (scope, memories):
            monkeypatch.setattr(module, "now", lambda: SOON + timedelta(days=1))

    return pass_


def found(rig, query=DEPLOY, workspace="w", **fields):
    return [its.content for its in rig.client.retrieve(workspace, query, **fields).memories]


def reasons(rig, query=DEPLOY, **fields):
    return [its.reason for its in rig.client.retrieve("w", query, explain=True, **fields).left_out]


def test_a_memory_has_its_runs_tags_and_must_have_all_that_are_asked_for(make_rig, database_url):
    rig = make_rig(database_url=database_url)
    rig.learn(cancelling(1, tags=["shop", "v1"]), readdressing(2, tags=["desk"]))
    second = rig.learn(cancelling(3, tags=[" v2", "shop", "shop"]))

    [playbook] = rig.client.retrieve("w", CANCEL, tags=["shop", "v2"]).memories
    assert playbook.tags == ["shop", "v1", "v2"]
    assert not any("cancel_order" in its for its in found(rig, CANCEL, tags=["desk"]))
    assert "other_tags" in reasons(rig, CANCEL, tags=["shop", "desk"])
    rig.finish(rig.client.revert_job(second.id))
    assert found(rig, CANCEL, tags=["v2"]) == [] and found(rig, CANCEL, tags=["v1"])


def test_the_index_filters_so_that_closer_memories_cannot_crowd_one_out(rig):
    others = [{"when_to_use": DEPLOY, "content": f"Run job {n} of {n + 7}."} for n in range(60)]
    rig.finish(rig.client.add_memories("w", [{**its, "tags": ["web"]} for its in others]))
    rig.note("Deploying the billing service at night", "Ask finance first.", tags=["billing"])

    assert found(rig, tags=["billing"], top_k=1) == ["Ask finance first."]


def test_a_run_that_is_sent_again_with_other_tags_has_those(rig):
    rig.learn(cancelling(1, tags=["old"]))
    assert [skip.reason for skip in rig.learn(cancelling(1)).result.skipped] == ["duplicate"]

    rig.learn(cancelling(1, tags=["new"]))

    [playbook] = rig.memories(kind="task")
    assert (playbook.tags, playbook.support) == (["new"], 1)


def test_each_repository_gets_its_own_commands(rig):
    for repository, command in (("api", "pytest -q tests/"), ("site", "npm test")):
        passed = runs.shell(command, "12 passed" if repository == "api" else "Tests: 12 passed")
        rig.learn(*(runs.session(passed, tags=[repository], task_id=n) for n in range(2)))
    task = "Fix the bug in the parser."

    [of_api], [of_site] = (found(rig, task, tags=[name]) for name in ("api", "site"))

    assert "pytest" in of_api and "npm" not in of_api
    assert "npm" in of_site and "pytest" not in of_site
    assert len(found(rig, task)) == 2


def test_tags_keep_nothing_that_a_user_said_and_no_named_guide_out(rig):
    rig.finish(rig.client.add_conversation("w", "ann", [runs.user("My desk is in Oslo.")]))
    rig.note("Her desk", "Her desk at home is oak.", kind="personal", user="ann", tags=["home"])
    rig.learn(*shop_runs.history())
    rig.finish(rig.client.update_guide("w", shop_runs.TOOL))

    asked = {"user": "ann", "tools": [shop_runs.TOOL], "tags": ["work"]}
    text = rig.client.retrieve("w", "Where is my desk?", **asked).text

    assert "Oslo" in text and "worked in" in text and "oak" not in text


def test_since_goes_by_the_time_of_the_latest_run(make_rig, database_url):
    rig = make_rig(database_url=database_url)
    rig.learn(cancelling(1, time="2025-01-10T12:00:00Z"))
    assert found(rig, CANCEL, since="2025-01-10T12:00:00Z")
    assert reasons(rig, CANCEL, since="2025-01-10T12:00:00.5Z") == ["too_old"]

    rig.learn(cancelling(2, time="2025-03-01T09:00:00+01:00"))

    assert found(rig, CANCEL, since="2025-02-01T00:00:00Z")


def test_an_expired_memory_is_not_served_and_is_then_retired(make_rig, database_url, pass_a_day):
    rig = make_rig(database_url=database_url)
    [id_] = rig.note(DEPLOY, "There is a freeze.", expires_at=SOON.isoformat()).result.created
    [rule] = rig.finish(rig.client.add_rule("w", "deploy", [], "Not now.")).result.created
    rig.client.edit_memory("w", rule, expires_at=SOON)
    assert found(rig) and rig.client.check_call("w", "deploy", {}).warnings

    pass_a_day()
    assert not found(rig) and not rig.client.check_call("w", "deploy", {}).warnings
    retire_expired(rig.engine)

    assert reasons(rig) == ["expired"] and rig.memories() == []
    assert rig.client.memory_history("w", id_).items[-1].cause == "expired"
    assert rig.client.list_audit("w").items[0].action == "memory.expired"
    assert rig.client.edit_memory("w", id_, status="active").expires_at is None
    assert found(rig) == ["There is a freeze."]


def test_edits_of_tags_and_expiry_outlast_runs_a_rollback_and_an_export(rig):
    [id_] = rig.learn(cancelling(1, tags=["shop"])).result.created
    rig.client.edit_memory("w", id_, tags=["desk"], expires_at=SOON)
    rig.learn(cancelling(2, tags=["shop"]))
    rig.client.edit_memory("w", id_, content="Cancel it.")
    rig.client.rollback_memory("w", id_, 3)
    load(rig, exported(rig), "copy")

    for workspace in ("w", "copy"):
        [memory] = rig.client.retrieve(workspace, CANCEL, tags=["desk"]).memories
        assert (memory.tags, memory.expires_at) == (["desk"], SOON)
    lifted = rig.http.patch(f"/v1/workspaces/w/memories/{id_}", json={"expires_at": None})
    assert lifted.json()["expires_at"] is None


@pytest.mark.parametrize("tags", ["shop", [" "], ["x" * 129], list(map(str, range(33)))])
def test_bad_tags_are_refused_by_name(rig, tags):
    with pytest.raises(CallerError, match="tags"):
        rig.client.add_trajectories("w", [cancelling(1, tags=tags)])
    with pytest.raises(CallerError, match="tags"):
        rig.client.run("w", "A task", tags=tags)


def test_the_commands(rig, monkeypatch, capsys):
    remq = Command(rig, monkeypatch, capsys)
    Path("runs.jsonl").write_text(json.dumps(cancelling(1, tags=["v1"])))
    remq("ingest", "runs.jsonl", "-w", "w", "--tag", "shop")

    assert "cancel_order" in remq("retrieve", CANCEL, "-w", "w", "--tag", "shop", "--tag", "v1").out
    assert "Nothing relevant" in remq("retrieve", CANCEL, "-w", "w", "--since", "2999-01-01").out
