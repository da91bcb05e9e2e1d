"""Everything that another user's agent can be given."""

import json


def given_to(rig, user, query, tools=(), workspace="w"):
    """The whole answers of the native route and of ReMe's, as one lower-case text."""
    for tool in tools:
        rig.finish(rig.client.update_guide(workspace, tool))
    asked = {"query": query, "user": user, "tools": list(tools) or None, "top_k": 10}
    native = {**asked, "profile": True, "explain": True, "max_tokens": 8_000}
    reme = {"workspace_id": workspace, "query": query, "top_k": 10}
    answers = [
        rig.http.post(f"/v1/workspaces/{workspace}/retrieve", json=native),
        rig.http.post("/retrieve_task_memory", json=reme),
        rig.http.post("/retrieve_task_memory_simple", json=reme),
        rig.http.post("/retrieve_tool_memory", json={**reme, "tool_names": list(tools)}),
    ]
    return json.dumps([a.raise_for_status().json() for a in answers], ensure_ascii=False).lower()
