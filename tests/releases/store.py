"""A store with something in every table, and how to ask for all of it."""

import json
from collections import defaultdict

from memory_ops.ledger import claims, parts
from memory_ops.lifecycle.keys import adopt_admin_key
from memory_ops.models.errors import Outage
from memory_ops.outcomes.backlog import record_now
from tests.integration.guides.calls import TOOL, by_three, failed, worked
from tests.integration.otlp import exports
from tests.integration.transfer import workspace as everything
from tests.support import runs
from tests.support.faults import Failing
from tests.support.receiver import LOOPBACK, Receiver

SETTINGS = {"flows": everything.PROFILES_AT_ONCE, "webhooks": LOOPBACK}
ADMIN_KEY = "the-admin-key-of-the-fixtures"
TEAM = "团队"
SHOP, REVIEWED = "shop", "reviewed"
"""Only releases after 0.1.0 have these."""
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
    _run_a_shop(rig)
    client.edit_workspace(REVIEWED, review=True)
    rig.note("A parcel is late", "Look the parcel up.", workspace=REVIEWED)
    recalled = [(query, client.retrieve(**query, preview=True).memories[0].id) for query in QUERIES]

    unfinished = _leave_work_unfinished(rig)
    adopt_admin_key(rig.engine.ledger, ADMIN_KEY)
    sign_in(rig)
    client.create_key("agent", "write", workspaces=[TEAM], requests_per_second=5)
    client.create_key("former", "read")
    client.revoke_key("former")
    whole = {its.id: whole_wording(rig, its.id) for its in rig.memories(status="all")}
    kept = {"sent": sent, "first_job": first.id, "recalled": recalled, "unfinished": unfinished}
    return kept | {"whole": whole}


def whole_wording(rig, memory_id):
    whole = rig.client.memory_triggers("w", memory_id)
    return [whole.when_to_use, whole.content]


def sign_in(rig):
    for http in (rig.http, rig.client._http):
        http.headers["Authorization"] = f"Bearer {ADMIN_KEY}"


def answers(rig):
    """By path. None of them depends on the day on which it is asked for."""
    paths = [f"/v1/{name}?limit=1000" for name in ("workspaces", "jobs", "keys", "audit")]
    found = {}
    names = {"w", TEAM, SHOP, REVIEWED} & {its.name for its in rig.client.list_workspaces().items}
    for workspace in (f"/v1/workspaces/{name}" for name in names):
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


def _run_a_shop(rig):
    """It is left with a playbook to compose, a trace to learn and events to send."""
    client = rig.client
    with Receiver() as receiver:
        receiver.listen_to(client, SHOP)
    rig.finish(client.add_tool_calls(SHOP, by_three([*worked(20), *failed(10)])))
    rig.finish(client.update_guide(SHOP, TOOL))
    assert client.check_call(SHOP, TOOL, {"limit": 500}, run_id="stopped").warnings

    reported = {"tool": "list_orders", "input": {"batch": 0}, "output": "ok", "success": True}
    rig.finish(client.add_tool_calls(SHOP, [reported]))
    rig.learn(*(runs.three_calls(number, tags=["day"]) for number in range(20)), workspace=SHOP)
    cut_short = client.add_trajectories(SHOP, map(runs.three_calls, (20, 21)))
    rig.step()
    client.cancel_job(cut_short.id)

    rig.http.post("/v1/traces", json=exports.request(exports.traced(), service=SHOP))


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
    fact = everything.lesson("kettle", memory_type="personal", target="ann")
    file = everything.as_file(everything.lesson("pump"), fact)
    imported = everything.send(rig, file, "imported")
    return [unindexed.id, held.id, queued.id, imported.json()["id"]]
