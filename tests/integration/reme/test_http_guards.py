"""Bad input and keys on ReMe's routes."""

import pytest
from fastapi.testclient import TestClient

from remq._runtime.listeners import FORWARDED_FROM, behind_private_socket
from tests.support import runs


@pytest.fixture
def idle(make_reme):
    return make_reme(worker=False)


def test_bad_input_gets_fastapis_422_without_its_text(idle):
    secret = "a private remark"
    bad_run = runs.run({"role": "narrator", "content": secret})
    for flow, fields, place in [
        ("retrieve_task_memory", {"note": secret}, ["query"]),
        ("retrieve_personal_memory", {"query": "x", "top_k": secret}, ["top_k"]),
        ("retrieve_task_memory", {"query": secret * 3_000}, ["query"]),
        ("summary_task_memory", {}, ["trajectories"]),
        ("summary_task_memory", {"trajectories": [bad_run]}, ["trajectories", 0, "messages"]),
        ("record_task_memory", {"memory_dicts": [{}]}, ["memory_dicts", 0, "memory_id"]),
        ("retrieve_tool_memory", {"tool_names": 3}, ["tool_names"]),
        ("vector_store", {"action": [secret]}, ["action"]),
        ("vector_store", {"action": "load"}, []),
    ]:
        answer = idle.post(flow, **fields)

        assert answer.status_code == 422, flow
        fault = answer.json()["detail"][0]
        assert list(fault) == ["type", "loc", "msg", "input"]
        assert fault["loc"][: len(place) + 1] == ["body", *place]
        assert secret not in answer.text


def test_a_body_needs_no_declared_type_and_must_be_a_json_object(idle):
    def status(content, **headers):
        answer = idle.rig.http.post("/retrieve_task_memory", content=content, headers=headers)
        assert ("detail" if answer.is_error else "answer") in answer.json()
        return answer.status_code

    assert status('{"query": "x"}') == 200
    assert status('{"query": "x"}', origin="https://elsewhere.example") == 403
    assert status('{"query": "x"}', **{"content-type": "text/plain"}) == 422
    assert {status(content) for content in ("{", "", "null", "[]", "3")} == {422}


def test_a_write_past_a_limit_names_it(make_reme):
    reme = make_reme(worker=False, limits={"items": 1})

    refused = reme("summary_task_memory", trajectories=[runs.refund(), runs.failed_refund()])

    assert not refused["success"]
    assert "limits.items" in refused["answer"]


def test_a_key_is_held_to_its_role_and_its_workspaces(idle):
    client = idle.rig.client
    root = client.create_key("root", "admin")
    client._http.headers["Authorization"] = f"Bearer {root.secret}"
    keys = {
        role: client.create_key(role, role, workspaces=["mine", "team"])
        for role in ("read", "write", "admin")
    }

    def allowed(action, **fields):
        fields = {"workspace_id": "mine", "path": ".", "memory_ids": [], "wait": False, **fields}
        return [
            role
            for role, key in keys.items()
            for headers in [{"Authorization": f"Bearer {key.secret}"}]
            if idle.post("vector_store", headers, action=action, **fields).status_code != 403
        ]

    assert allowed("list") == ["read", "write", "admin"]
    assert allowed("copy", src_workspace_id="team") == ["write", "admin"]
    for action in ("delete", "delete_ids", "dump", "load"):
        assert allowed(action) == ["admin"]
    assert allowed("copy", src_workspace_id="theirs") == []
    assert allowed("copy", src_workspace_id="") == []
    for other in ("theirs", "", None, 7):
        assert allowed("list", workspace_id=other) == []


def test_a_request_from_the_network_has_no_folder_though_the_owner_is_on_loopback(idle):
    """As when `remq serve --host 0.0.0.0` forwards to a `remq mcp` that opened the folder first."""
    idle.rig.note("When it rains", "Take a coat.", workspace="default")
    http = TestClient(behind_private_socket(idle.rig.http.app), base_url="http://127.0.0.1")

    def dump(listener_kind):
        body = {"action": "dump", "path": "."}
        return http.post("/vector_store", json=body, headers={FORWARDED_FROM: listener_kind}).json()

    assert dump("network")["metadata"]["error"]["code"] == "path_not_allowed"
    assert dump("loopback")["success"]
