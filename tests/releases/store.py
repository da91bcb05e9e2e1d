"""A store with something in every table, and how to ask for all of it."""

import json
from collections import defaultdict

from memory_ops.ledger import claims, parts
from memory_ops.lifecycle.keys import adopt_admin_key
from memory_ops.models.errors import Outage
from memory_ops.outcomes.backlog import record_now
from tests.integration.transfer import workspace as everything
from tests.support import runs
from tests.support.faults import Failing

SETTINGS = {"flows": everything.PROFILES_AT_ONCE}
ADMIN_KEY = "the-admin-key-of-the-fixtures"
TEAM = "团队"
LISTS = ("memories?status=all&", "sources?", "users?", "audit?")
QUERIES = (
    {"workspace": "w", "query": "git refuses my push"},
    {"workspace": "w", "query": "where do I work?", "user": "ann"},
    {"workspace": TEAM, "query": "水壶坏了，我想退款"},
)


def fill(rig):
    """Returns what it takes to test the parts that no GET shows."""
    client = rig.client
    everything.fill(rig)
    call = {"tool": "搜索/web", "input": {"q": "tides"}, "output": "Error: 429", "success": False}
    rig.finish(client.add_tool_calls("w", [call | {"task": "Find the tide times", "id": "c1"}]))
    rig.finish(client.revert_job(rig.learn(runs.distinct(7)).id, reason="a mistake"))

    sent = {"trajectories": [runs.chinese_refund()], "idempotency_key": "first"}
    first = rig.finish(client.add_trajectories(TEAM, **sent))
    rig.finish(client.add_conversation("w", "bob", [runs.user("I work at Cedar")]))
    rig.finish(client.erase_user("w", "bob"))
    _run_an_experiment(rig)
    recalled = [(query, client.retrieve(**query, preview=True).memories[0].id) for query in QUERIES]

    unfinished = _leave_work_unfinished(rig)
    adopt_admin_key(rig.engine.ledger, ADMIN_KEY)
    sign_in(rig)
    client.create_key("agent", "write", workspaces=[TEAM], requests_per_second=5)
    client.create_key("former", "read")
    client.revoke_key("former")
    return {"sent": sent, "first_job": first.id, "recalled": recalled, "unfinished": unfinished}


def sign_in(rig):
    for http in (rig.http, rig.client._http):
        http.headers["Authorization"] = f"Bearer {ADMIN_KEY}"


def answers(rig):
    """By path. None of them depends on the day on which it is asked for."""
    paths = [f"/v1/{name}?limit=1000" for name in ("workspaces", "jobs", "keys", "audit")]
    found = {}
    for workspace in (f"/v1/workspaces/{name}" for name in ("w", TEAM)):
        paths += [f"{workspace}/impact", *(f"{workspace}/{name}limit=1000" for name in LISTS)]
        records = found[f"{workspace}/export"] = defaultdict(list)
        for line in rig.http.get(f"{workspace}/export").raise_for_status().content.splitlines()[1:]:
            record = json.loads(line)
            records[record["record"]].append(record)
    found |= {path: rig.http.get(path).raise_for_status().json() for path in paths}
    for workspace in found["/v1/workspaces?limit=1000"]["items"]:
        del workspace["tokens_used_today"]
    return found


def _run_an_experiment(rig):
    rig.client.edit_workspace("w", holdout=0.5)
    for number in range(12):
        rig.client.retrieve("w", "git refuses my push", run_id=f"run-{number}")
        rig.client.report_outcome("w", number % 2, run_id=f"run-{number}")
    record_now(rig.engine, "w")


def _leave_work_unfinished(rig):
    """As after a crash: one part is half done, one is held by a worker, and some are queued."""
    client, index = rig.client, rig.engine.index
    unindexed = client.add_memories("w", [{"when_to_use": "Sailing", "content": "Reef early."}])
    rig.swap(index=Failing(index, "upsert", Outage("the index is down")))
    rig.step()
    rig.swap(index=index)
    held = client.add_trajectories("w", [runs.distinct(8)])
    with rig.engine.ledger.write("w") as db:
        [ready] = parts.next_of_each_workspace(db, "llm")
        assert claims.claim(db, "llm", ready.id, lease_seconds=0)
    queued = client.add_conversation("w", "ann", [runs.user("I live in Porto")])
    imported = everything.send(rig, everything.as_file(everything.lesson("pump")), "imported")
    return [unindexed.id, held.id, queued.id, imported.json()["id"]]
