import httpx
import pytest

from tests.integration.mcp.clients import NOTE, QUERY, answer, bearer, over_http, refusal

pytestmark = pytest.mark.anyio

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture
def locked(gateway):
    rig = gateway()
    rig.job = rig.note(**NOTE, workspace="theirs")
    rig.client._http.headers.update(bearer(rig.client.create_key("root", "admin")))
    return rig


async def test_each_client_acts_as_its_own_key(locked, transport):
    reading = locked.client.create_key("reader", "read")
    writing = locked.client.create_key("other", "write", workspaces=["mine"])
    async with (
        over_http(transport, locked.url, reading, "?workspace=theirs") as reader,
        over_http(transport, locked.url, writing, "?workspace=theirs") as other,
    ):
        assert NOTE["content"] in (await answer(reader, "retrieve", query=QUERY))["text"]
        assert "role write" in await refusal(reader, "add_memories", memories=[NOTE])
        assert "not for this workspace" in await refusal(other, "retrieve", query=QUERY)
        assert "not for this workspace" in await refusal(other, "add_memories", memories=[NOTE])
        assert "also[0]" in await refusal(
            other, "retrieve", query=QUERY, workspace="mine", also=["theirs"]
        )
        assert "no such job" in await refusal(other, "get_job", job_id=locked.job.id)
        await answer(other, "add_memories", memories=[NOTE], workspace="mine")

    assert sorted(job.workspace for job in locked.client.list_jobs().items) == ["mine", "theirs"]


def test_an_sse_session_takes_messages_from_its_own_live_key_alone(locked):
    owner, other = (locked.client.create_key(name, "admin") for name in ("owner", "other"))
    with (
        httpx.Client(base_url=locked.url, timeout=90, verify=False) as http,
        http.stream("GET", "/sse", headers=bearer(owner)) as events,
    ):
        lines = events.iter_lines()
        endpoint = next(line for line in lines if line.startswith("data: ")).removeprefix("data: ")

        def post(key):
            return http.post(endpoint, json=PING, headers=bearer(key)).status_code

        assert (post(other), post(None), post(owner)) == (404, 401, 202)
        locked.client.revoke_key("owner")
        assert post(owner) == 401


@pytest.mark.parametrize("path", ["/mcp", "/sse", "/messages/"])
def test_mcp_is_behind_the_gate(make_rig, path):
    rig = make_rig()
    assert (
        rig.http.post(path, json=PING, headers={"Origin": "https://a.example"}).status_code == 403
    )
    rig.client.create_key("root", "admin")
    assert rig.http.post(path, json=PING).status_code == 401


def test_a_tool_call_counts_once_against_its_keys_rate(locked):
    key = locked.client.create_key("slow", "read", requests_per_second=0.001)
    params = {"name": "get_job", "arguments": {"job_id": locked.job.id}}
    message = PING | {"method": "tools/call", "params": params}
    headers = bearer(key) | {"Accept": "application/json"}

    first, second = (locked.http.post("/mcp", json=message, headers=headers) for _ in range(2))

    assert first.json()["result"]["structuredContent"]["status"] == "succeeded"
    assert second.status_code == 429


def test_with_version_1_of_the_sdk_the_answer_names_the_remedy(make_rig, monkeypatch):
    monkeypatch.setattr("remq.api.mcp.sdk_version.version", lambda _: "1.30.0")
    http = make_rig().http

    for answered in (http.post("/mcp", json=PING), http.get("/sse")):
        assert (answered.status_code, answered.json()["code"]) == (501, "mcp_unavailable")
        assert "Upgrade" in answered.json()["detail"]
