import json

import pytest

from tests.support import runs

W = "/v1/workspaces/w"
JSON = {"Content-Type": "application/json"}
GOOD = runs.refund()


@pytest.fixture
def strict(make_rig):
    rig = make_rig(limits={"body_bytes": 20_000, "items": 3, "messages": 10})
    yield rig
    assert rig.client.list_workspaces().total == rig.client.list_jobs().total == 0


def problem(answer, status):
    assert (answer.status_code, answer.headers["Content-Type"]) == (
        status,
        "application/problem+json",
    )
    assert answer.json()["status"] == status
    return answer.json()


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        (GOOD | {"score": 1.5}, "score"),
        (GOOD | {"score": -0.1}, "score"),
        (GOOD | {"score": float("nan")}, "score"),
        (GOOD | {"reward": 1}, "reward"),
        (GOOD | {"time": "2025-07-25T02:00:00"}, "time"),
        (GOOD | {"time": "0001-01-01T00:00:00+14:00"}, "time"),
        (GOOD | {"run_id": "r" * 300}, "run_id"),
        ({"score": 1}, "messages"),
        ({"messages": []}, "messages"),
        ({"messages": [runs.user("hi")] * 11}, "messages"),
        ({"messages": [runs.user("hi"), {"role": "robot"}]}, "messages[1].role"),
        (
            {"messages": [{"role": "assistant", "tool_calls": [{}]}]},
            "messages[0].tool_calls[0].name",
        ),
    ],
)
def test_a_bad_item_is_named_with_its_field_and_nothing_is_stored(strict, bad, field):
    body = json.dumps({"trajectories": [GOOD, bad]})

    found = problem(strict.http.post(f"{W}/trajectories", content=body, headers=JSON), 422)

    assert found["field"] == f"trajectories[1].{field}"
    assert found["detail"].startswith(found["field"])


@pytest.mark.parametrize(
    ("body", "status", "code", "names"),
    [
        (b'{"trajectories": [', 400, "malformed_json", "column 19"),
        (b'{"trajectories": "\xff"}', 400, "malformed_json", "utf-8"),
        (b"", 400, "malformed_json", "JSON"),
        (b"[]", 422, "invalid_request", "body"),
        (b"[" * 70 + b"]" * 70, 422, "json_too_deep", "limits.json_depth"),
        (b"[" * 15_000, 422, "json_too_deep", "limits.json_depth"),
        (b" " * 20_001, 413, "body_too_large", "limits.body_bytes"),
        ([b" " * 15_000] * 2, 413, "body_too_large", "limits.body_bytes"),
        (json.dumps({"trajectories": [GOOD] * 4}), 422, "too_many_items", "limits.items"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_body_names_its_cause(strict, body, status, code, names):
    content = iter(body) if isinstance(body, list) else body

    found = problem(strict.http.post(f"{W}/trajectories", content=content, headers=JSON), status)

    assert found["code"] == code
    assert names in found["detail"]


def test_a_body_that_a_web_form_could_send_is_refused(strict):
    body = json.dumps({"trajectories": [GOOD]})
    answer = strict.http.post(
        f"{W}/trajectories", content=body, headers={"Content-Type": "text/plain"}
    )
    assert problem(answer, 415)["field"] == "Content-Type"


@pytest.mark.parametrize("name", ["x" * 129, "a%0Ab", "a%5Cb", "%2E%2E", "a%00b"])
def test_a_bad_workspace_name_is_refused(strict, name):
    problem(
        strict.http.post(f"/v1/workspaces/{name}/trajectories", json={"trajectories": [GOOD]}), 422
    )


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/nowhere", 404),
        ("/v1/workspaces/w", 404),
        ("/v1/jobs/x%00", 422),
        ("/v1/jobs/x?wait=-1", 422),
        ("/v1/jobs/x?wait=nan", 422),
        ("/v1/jobs?cursor=" + "9" * 30, 422),
        (f"{W}/memories?kind=dream", 422),
        (f"{W}/memories?limit=0", 422),
        (f"{W}/retrieve", 405),
    ],
)
def test_every_refusal_is_a_problem_document(strict, path, status):
    assert problem(strict.http.get(path), status)["code"]


@pytest.mark.parametrize(
    "name", ["团队 一", "a?b#c%d", "..x", "می\u200cخواهم", "'; DROP TABLE jobs"]
)
def test_any_printable_name_is_a_workspace_and_never_a_path(make_rig, name):
    rig = make_rig()

    job = rig.note("Watering a cactus", "Once a month.", name)

    assert (job.workspace, rig.client.get_workspace(name).memories) == (name, 1)
    assert rig.client.retrieve(name, "watering a cactus").memories
    assert not [path for path in rig.engine.settings.data_dir.rglob("*") if name in path.name]


def test_text_that_a_database_cannot_hold_is_replaced_and_not_refused(rig):
    odd = "nul \x00 and half \ud83d"
    run = runs.run(runs.user(odd), runs.call("t\x00", {"k\x00": odd}, odd), metadata={odd: odd})

    job = rig.learn(run | {"run_id": odd, "task_id": odd})

    [source] = rig.client.list_sources("w").items
    content = rig.client.get_source("w", source.id).content
    assert job.status == "succeeded"
    assert content["messages"][0]["content"] == source.run_id == "nul \ufffd and half \ufffd"


def test_a_time_comes_back_as_the_same_instant_with_an_offset(rig):
    rig.learn(runs.refund(time="2025-07-25T10:00:00+08:00"))

    [source] = rig.http.get(f"{W}/sources").json()["items"]

    assert source["time"] == "2025-07-25T02:00:00Z"


def test_a_write_says_where_its_job_is(make_rig):
    http = make_rig().http

    answer = http.post(f"{W}/trajectories?wait=0.05", json={"trajectories": [GOOD]})

    assert (answer.status_code, answer.json()["status"]) == (202, "queued")
    assert http.get(answer.headers["Location"]).json() == answer.json()
    assert f"{W[:-1]}{{workspace}}/trajectories" in http.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"trajectories": [{}] * 100_000}, "too_many_items"),
        ({"trajectories": [{"messages": [0] * 100_000}]}, "too_many_messages"),
        (
            {"trajectories": [GOOD | {"score": 2, "metadata": {"a": "b" * 10**5}}]},
            "invalid_request",
        ),
    ],
)
def test_a_large_body_is_counted_before_it_is_validated(make_rig, body, code):
    found = problem(make_rig().http.post(f"{W}/trajectories", json=body), 422)

    assert (found["code"], found["field"][:12]) == (code, "trajectories")


def test_a_body_that_is_optional_may_be_left_out(make_rig):
    rig = make_rig()
    job = rig.client.add_trajectories("w", [GOOD])

    assert rig.http.post(f"/v1/jobs/{job.id}/revert").status_code == 202
