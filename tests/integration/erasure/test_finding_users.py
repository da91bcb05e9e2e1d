"""Whoever has any data is listed, is found by name, and gets a true receipt."""

import pytest

from remq import NotFound
from tests.integration.erasure.traces import call, places_of, run_about, say


def leave_one_trace_each(rig):
    """Returns each user's sources, tool calls and retrieval records."""
    client = rig.client
    say(rig, "by-import", "I play chess", workspace="elsewhere")
    exported = rig.http.get("/v1/workspaces/elsewhere/export").content
    rig.finish(client.erase_workspace("elsewhere"))

    rig.finish(client.add_tool_calls("w", [call("Error: closed", user="by-call")] * 2))
    reverted = rig.finish(client.add_tool_calls("w", [call("Error: shut", user="by-revert")]))
    rig.finish(client.revert_job(reverted.id))
    rig.learn(run_about("sales", user="by-run"))
    rig.note("At meals", "No nuts", kind="personal", user="by-note")
    client.retrieve("w", "What do I eat?", user="by-retrieval")
    told = [{"messages": [{"role": "user", "content": "I play golf"}]}]
    reme = {"workspace_id": "w", "user_name": "by-reme", "trajectories": told}
    rig.http.post("/summary_personal_memory", json=reme | {"wait": False}).raise_for_status()
    client.add_trajectories("w", [run_about("costs", user="by-queue")])
    lines = {"Content-Type": "application/x-ndjson"}
    rig.http.post("/v1/workspaces/w/import", content=exported, headers=lines).raise_for_status()
    return {
        "by-run": (1, 3, 0),
        "by-note": (1, 0, 0),
        "by-reme": (1, 0, 0),
        "by-queue": (1, 0, 0),
        "by-call": (0, 2, 0),
        "by-retrieval": (0, 0, 1),
        "by-revert": (0, 0, 0),
        "by-import": (0, 0, 0),
    }


def counts(of):
    return of.sources, of.tool_calls, of.retrievals


def test_every_user_with_any_data_is_found_and_erased(make_rig, database_url, no_rebuild):
    rig = make_rig(database_url=database_url)
    client, expected = rig.client, leave_one_trace_each(rig)

    listed, jobs, cursor = [], [], None
    for _ in range(3):
        page = client.list_users("w", limit=3, cursor=cursor)
        listed, cursor = listed + page.items, page.next_cursor
    assert (cursor, page.total) == (None, len(expected))
    assert [(its.user, counts(its)) for its in listed] == list(expected.items())

    for user, numbers in expected.items():
        assert counts(client.get_user("w", user)) == numbers
        jobs.append(client.erase_user("w", user))
        assert counts(jobs[-1].result.removed) == numbers
        with pytest.raises(NotFound):
            client.get_user("w", user)
    assert {rig.finish(job).status for job in jobs} == {"succeeded"}
    assert client.list_users("w").total == 0
    assert [user for user in expected if places_of(rig, user)] == []


def test_a_run_sent_without_its_user_goes_with_the_user_that_it_retrieved_for(make_rig, no_rebuild):
    rig = make_rig()
    say(rig, "alicia", "I play chess")
    rig.client.retrieve("w", "Do I play chess?", user="alicia", run_id="r")
    rig.learn(run_about("Zanzibar", run_id="r"), run_about("Lisbon", run_id="other"))

    rig.finish(rig.client.erase_user("w", "alicia"))

    assert places_of(rig, "Zanzibar") == []
    assert [source.run_id for source in rig.client.list_sources("w").items] == ["other"]
