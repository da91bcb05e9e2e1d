"""What is refused must not first fill the memory."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_ops.models.messages import ToolCall
from memory_ops.models.plain_json import count_values
from tests.support.memory import peak_megabytes

W = "/v1/workspaces/w"
JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
SAID = {"role": "user", "content": "hi"}
MANY = 110_000


def refusal(rig, path, body, method="POST"):
    rig.http.request(method, path, content=b"{}", headers=JSON)  # imports what the route needs
    with peak_megabytes() as peak:
        answer = rig.http.request(method, path, content=body, headers=JSON)
    assert answer.status_code == 422
    assert len(answer.content) < 10_000
    return answer.text, peak()


def test_every_route_refuses_millions_of_values_without_building_them(make_rig):
    rig, body = make_rig(), b'{"trajectories": [' + b"{}," * 2_000_000 + b"{}]}"
    routes = [
        (method.upper(), path.replace("{", "").replace("}", ""))
        for path, methods in rig.http.get("/openapi.json").json()["paths"].items()
        for method, route in methods.items()
        if "application/json" in route.get("requestBody", {}).get("content", {})
    ]
    assert {("POST", "/summary_task_memory"), ("POST", "/v1/keys")} < set(routes)

    for method, path in [*routes, ("POST", "/mcp"), ("POST", "/messages/")]:
        text, peak = refusal(rig, path, body, method)
        assert "limits.json_values" in text, path
        assert peak < 30, path  # parsed, it takes 140


FLOODS = {
    "unknown keys": (f"{W}/retrieve", dict.fromkeys(map(str, range(MANY)), 0)),
    "an item's unknown keys": (f"{W}/memories", {"memories": [dict.fromkeys(range(MANY), 0)]}),
    "kinds": (f"{W}/retrieve", {"query": "q", "kinds": [0] * MANY}),
    "tools": (f"{W}/retrieve", {"query": "q", "tools": [None] * MANY}),
    "calls": (f"{W}/retrieve", {"messages": [SAID | {"tool_calls": [0] * 1_000}] * 110}),
    "calls in a string": (
        f"{W}/trajectories",
        {"trajectories": [{"messages": [SAID | {"tool_calls": str([0] * MANY)}]}]},
    ),
    "a bare run": (f"{W}/trajectories", {"trajectories": [[SAID] * 50_000]}),
    "tau-bench": (f"{W}/trajectories", {"trajectories": [{"traj": [SAID] * 50_000}]}),
    "ReMe's runs": ("/summary_task_memory", {"trajectories": [{}] * MANY}),
    "ReMe's messages": ("/retrieve_task_memory", {"messages": [{}] * MANY}),
    "ReMe's calls": ("/add_tool_call_result", {"tool_call_results": [0] * MANY}),
    "ReMe's ids": ("/vector_store", {"action": "delete_ids", "memory_ids": [None] * MANY}),
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_long_list_is_refused_without_a_model_or_an_error_for_each_item(make_rig, flood):
    path, body = FLOODS[flood]
    _, peak = refusal(make_rig(), path, json.dumps(body).encode())
    assert peak < 30


@pytest.mark.parametrize(
    "metadata",
    ["[" + "0," * 5_000 + "0]", "[" + "[[[[[]]]]]," * 1_000 + "0]", f'"{"{}" * 5_000}"'],
    ids=["numbers", "nesting", "JSON in a string"],
)
def test_values_count_wherever_they_are(make_rig, metadata):
    body = json.dumps({"trajectories": [{"messages": [SAID], "metadata": {"a": None}}]})
    rig = make_rig(limits={"json_values": 4_000})
    for encoding in ("utf-8", "utf-16"):
        sent = body.replace("null", metadata).encode(encoding)
        assert "limits.json_values" in refusal(rig, f"{W}/trajectories", sent)[0]
    prose = body.replace("null", json.dumps('Yes, "no", \\' * 5_000))
    assert rig.http.post(f"{W}/trajectories", content=prose, headers=JSON).status_code == 202


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text('\\",a', max_size=6), min_size=1), st.integers(0, 12))
def test_commas_in_strings_are_not_counted(texts, short_of_a_megabyte):
    text = " " * (2**20 - short_of_a_megabyte) + json.dumps(texts)
    assert count_values(text) == len(texts)


def test_arguments_with_millions_of_values_stay_text():
    text = '{"a": [' + "0," * 1_000_000 + "0]}"
    assert ToolCall(name="f", arguments=text).arguments == text


def test_a_compressed_body_is_refused_as_such(make_rig):
    headers = JSON | {"Content-Encoding": "gzip"}
    answer = make_rig().http.post(f"{W}/retrieve", content=gzip.compress(b"{}"), headers=headers)
    assert (answer.status_code, answer.json()["field"]) == (415, "Content-Encoding")
