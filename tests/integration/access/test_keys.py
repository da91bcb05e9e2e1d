import re
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from memory_ops.lifecycle import keyring
from memory_ops.lifecycle.keys import revoke_key
from memory_ops.models.errors import SettingsError, Unauthorized
from remq import CallerError, Conflict
from remq._config import load_settings
from remq._runtime.listeners import listener_kind_of
from tests.support import runs

PUBLIC = {("GET", "/health"), ("GET", "/ready")}
# Routes that answer any key, with what is in its own workspaces.
FILTERED = {("GET", "/v1/jobs"), ("GET", "/v1/workspaces")}
ADMIN_ONLY = {"keys", "reindex", "compact", "check", "import", "revert", "audit"}
READS_BY_POST = {
    *("retrieve", "check", "recommend", "retrieve_task_memory", "retrieve_task_memory_simple"),
    *("retrieve_personal_memory", "retrieve_tool_memory"),
}


def bearer(key):
    return {"Authorization": f"Bearer {key.secret}"}


@pytest.fixture
def locked(make_rig):
    """A job in the workspace `theirs`, and keys for each role."""
    rig = make_rig()
    rig.job = rig.client.add_trajectories("theirs", [runs.refund()])
    rig.admin = rig.client.create_key("root", "admin")
    rig.client._http.headers.update(bearer(rig.admin))
    return rig


def every_route(rig):
    for template, methods in rig.http.app.openapi()["paths"].items():
        path = template.replace("{workspace}", "theirs").replace("{job_id}", rig.job.id)
        for method in methods:
            yield method.upper(), template, re.sub(r"\{\w+\}", "x", path)


def statuses(rig, headers):
    body = {"workspace_id": "theirs"}
    return {
        (method, template): rig.http.request(method, path, headers=headers, json=body).status_code
        for method, template, path in every_route(rig)
        if (method, template) not in PUBLIC
    }


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer remq_made-up"}])
def test_no_route_is_open(locked, headers):
    assert set(statuses(locked, headers).values()) == {401}
    assert locked.http.get("/a-route-to-come", headers=headers).status_code == 401
    assert {locked.http.get(path).status_code for _, path in PUBLIC} == {200}


def test_no_route_serves_a_key_for_another_workspace(locked):
    key = locked.client.create_key("other", "admin", workspaces=["mine"])

    found = statuses(locked, bearer(key))

    del found["GET", "/v1/access"]
    own = locked.http.get("/v1/access", headers=bearer(key)).json()
    assert own == {"name": "other", "role": "admin", "workspaces": ["mine"]}
    for (method, template), status in found.items():
        hidden = 404 if "{job_id}" in template else 403
        assert status == (200 if (method, template) in FILTERED else hidden), (method, template)
    for _, path in FILTERED:
        assert locked.http.get(path, headers=bearer(key)).json()["total"] == 0
    assert locked.http.get("/v1/jobs?workspace=theirs", headers=bearer(key)).status_code == 403


def test_a_read_key_changes_nothing_and_a_write_key_destroys_nothing(locked):
    reader = statuses(locked, bearer(locked.client.create_key("reader", "read")))
    writer = statuses(locked, bearer(locked.client.create_key("writer", "write")))

    for method, template in reader:
        last = template.rpartition("/")[2]
        sets_holdout = (method, last) == ("PATCH", "{workspace}")
        admin_only = method == "DELETE" or last in ADMIN_ONLY or sets_holdout
        admin_only &= template != "/v1/workspaces/{workspace}/check"  # of a call, not the index
        admin_only |= "/webhooks" in template or (method, last) == ("POST", "review")
        reads = not admin_only and (method == "GET" or last in READS_BY_POST)
        assert (reader[method, template] != 403) == reads, (method, template)
        assert (writer[method, template] == 403) == admin_only, (method, template)


def test_also_reads_only_the_keys_own_workspaces(locked):
    key = locked.client.create_key("agent", "read", workspaces=["mine", "team"])

    def retrieve(*also):
        body = {"query": "refund", "also": also}
        return locked.http.post("/v1/workspaces/mine/retrieve", json=body, headers=bearer(key))

    assert retrieve("team").status_code == 200
    refused = retrieve("team", "theirs")
    assert (refused.status_code, refused.json()["field"]) == (403, "also[1]")


def test_a_secret_is_stored_only_as_a_hash(rig):
    key = rig.client.create_key("root", "admin")
    rig.client._http.headers.update(bearer(key))

    with rig.engine.ledger.read() as db:
        assert key.secret[5:] not in str(db.exec_driver_sql("SELECT * FROM api_keys").all())
    assert key.secret not in rig.client.list_keys().model_dump_json()
    with pytest.raises(Conflict, match="in use"):
        rig.client.create_key("root", "read")


def test_a_key_revoked_elsewhere_is_refused_and_the_last_one_opens_nothing(locked, monkeypatch):
    monkeypatch.setattr(keyring, "FRESH_SECONDS", -1)
    locked.http.app.state.keyring.reload()

    revoke_key(locked.engine.ledger, "root")

    with pytest.raises(CallerError, match="revoked"):
        locked.client.list_jobs()
    assert locked.http.get("/v1/jobs").status_code == 401


def test_a_key_past_its_rate_is_told_when_to_return_and_others_go_on(locked):
    slow = bearer(locked.client.create_key("slow", "read", requests_per_second=1e-320))

    first, second = (locked.http.get("/v1/jobs", headers=slow) for _ in range(2))

    assert (first.status_code, second.status_code) == (200, 429)
    assert second.json()["code"] == "rate_limited" and int(second.headers["Retry-After"]) > 60
    assert locked.client.list_jobs().total == 1


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "rebound.example"}, "foreign_host"),
        ({"Host": "localhost.example:8002"}, "foreign_host"),
        ({"Host": "[::1"}, "foreign_host"),
        ({"Origin": "https://site.example"}, "foreign_origin"),
        ({"Host": "localhost:8002", "Origin": "http://localhost:3000"}, "foreign_origin"),
        ({"Origin": "null"}, "foreign_origin"),
        ({"Host": "[::1]:8002", "Origin": "http://[::1]:8002"}, None),
    ],
)
def test_with_no_key_other_sites_are_refused(make_rig, headers, code):
    assert make_rig().http.get("/v1/jobs", headers=headers).json().get("code") == code


def test_listening_beyond_loopback_needs_a_key_or_an_opt_out():
    def listener_kind(address, **settings):
        return listener_kind_of(load_settings(**settings), address)

    assert listener_kind("127.0.0.1") == "loopback"
    with pytest.raises(SettingsError, match="remq keys create"):
        listener_kind("0.0.0.0")
    assert listener_kind("0.0.0.0", open_to_network=True) == "network"
    assert listener_kind("::", admin_key="k" * 24) == "network"
    with pytest.raises(SettingsError, match="24 characters"):
        listener_kind("0.0.0.0", admin_key="admin")


def test_a_changed_admin_key_replaces_the_old_one(make_rig):
    for letter in "ab":
        listener_kind_of(load_settings(admin_key=letter * 24), "127.0.0.1")
    http = make_rig().http

    answers = [http.get("/v1/keys", headers={"Authorization": f"Bearer {c * 24}"}) for c in "ab"]

    assert [answer.status_code for answer in answers] == [401, 200]


def test_a_write_key_cannot_set_an_admins_job_going_again(locked):
    writer = bearer(locked.client.create_key("writer", "write", workspaces=["theirs"]))
    file = locked.http.get("/v1/workspaces/theirs/export", headers=bearer(locked.admin)).content
    headers = bearer(locked.admin) | {"Content-Type": "application/x-ndjson"}
    url = "/v1/workspaces/theirs/import?replace=true"
    replacing = locked.http.post(url, content=file, headers=headers).json()["id"]
    locked.client.cancel_job(replacing)

    def status(job_id, action):
        return locked.http.post(f"/v1/jobs/{job_id}/{action}", headers=writer).status_code

    assert [status(replacing, "retry"), status(replacing, "cancel")] == [403, 403]
    assert [status(locked.job.id, "cancel"), status(locked.job.id, "retry")] == [200, 200]
    assert status(locked.client.reindex().id, "cancel") == 404


def test_a_gateway_whose_ledger_loses_its_keys_stays_locked(locked):
    with locked.engine.ledger.write("") as db:
        db.exec_driver_sql("DELETE FROM api_keys")
    locked.http.app.state.keyring.reload()

    assert locked.http.get("/v1/jobs").status_code == 401


def test_a_slow_reload_does_not_bring_a_revoked_key_back(locked, monkeypatch):
    ring, read = locked.http.app.state.keyring, keyring.keys.by_secret_hash

    def read_before_a_revocation(db):
        monkeypatch.undo()
        found = read(db)
        revoke_key(locked.engine.ledger, "root")
        wait([pool.submit(ring.reload)], timeout=0.2)
        return found

    with ThreadPoolExecutor() as pool:
        monkeypatch.setattr(keyring.keys, "by_secret_hash", read_before_a_revocation)
        ring.reload()

    with pytest.raises(Unauthorized):
        ring.admit(locked.admin.secret)
