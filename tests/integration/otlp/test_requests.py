import gzip
import json
import random

import pytest
from google.rpc.status_pb2 import Status

from memory_ops.kinds.task.spans.learn import learn_traces
from tests.integration.erasure.traces import places_of
from tests.integration.otlp.exports import (
    AT_ONCE,
    PROTOBUF,
    TRACE,
    as_protobuf,
    learn,
    request,
    send,
    span,
    traced,
)
from tests.unit.readers.test_formats import slots

JSON = "application/json"


def post(rig, body, kind=PROTOBUF, **headers):
    headers = {key.replace("_", "-"): value for key, value in headers.items()}
    return rig.http.post("/v1/traces", content=body, headers={"Content-Type": kind, **headers})


def workspaces(rig):
    return sorted(workspace.name for workspace in rig.client.list_workspaces().items)


def test_the_workspace_is_the_header_or_else_the_service(make_rig):
    rig = make_rig(otlp=AT_ONCE)
    for service in ("shop", "@acme/bot", "unknown_service:python"):
        assert post(rig, json.dumps(request(traced(), service=service)), JSON).json() == {}
    packed = gzip.compress(as_protobuf(traced()))
    assert post(rig, packed, content_encoding="gzip", x_remq_workspace="w").content == b""
    assert (workspaces(rig), len(learn(rig))) == (["@acme-bot", "default", "shop", "w"], 1)


@pytest.mark.parametrize("protobuf", [True, False])
def test_other_spans_and_logs_are_acknowledged_and_leave_nothing(make_rig, protobuf):
    rig = make_rig()
    send(rig, [span(n, {"db.statement": "SELECT 1"}) for n in (1, 2)], protobuf=protobuf)
    send(rig, [{"traceId": TRACE, "body": {"stringValue": "Started"}}], "logs", protobuf=protobuf)
    assert post(rig, b"").status_code == 200
    assert workspaces(rig) == places_of(rig, TRACE) == []


def test_a_key_must_write_to_the_workspace(make_rig):
    rig = make_rig()
    admin = rig.client.create_key("root", "admin")
    rig.client._http.headers["Authorization"] = f"Bearer {admin.secret}"
    reader, writer = (
        f"Bearer {rig.client.create_key(role, role, workspaces=['mine']).secret}"
        for role in ("read", "write")
    )
    body = as_protobuf(traced())

    assert post(rig, body).status_code == 401
    assert post(rig, body, authorization=reader, x_remq_workspace="mine").status_code == 403
    assert post(rig, body, authorization=writer, x_remq_workspace="theirs").status_code == 403
    unnamed = post(rig, body, authorization=writer)
    assert (unnamed.status_code, workspaces(rig)) == (403, [])
    assert "X-Remq-Workspace" in Status.FromString(unnamed.content).message

    both = [request(traced(), service=name)["resourceSpans"][0] for name in ("mine", "theirs")]
    mixed = post(rig, json.dumps({"resourceSpans": both}), JSON, authorization=writer)
    assert (mixed.json()["partialSuccess"]["rejectedSpans"], workspaces(rig)) == ("7", ["mine"])


EMPTY_SPANS = b"\x0a\x86\x08\x12\x83\x08\x1a\x01x" + b"\x12\x00" * 512
REFUSED = {
    "not protobuf": (b"\xff\xff", PROTOBUF, None, 400, "not OTLP"),
    "not JSON": (b"{", JSON, None, 400, "not OTLP"),
    "a list": (b"[]", JSON, None, 400, "must be an object"),
    "another shape": (b'{"resourceSpans": 3}', JSON, None, 400, "must be a list"),
    "another type": (b"", "text/plain", None, 415, "Content-Type"),
    "another packing": (b"x", PROTOBUF, "br", 415, "gzip"),
    "cut gzip": (gzip.compress(b"x" * 99)[:-9], PROTOBUF, "gzip", 400, "cut off"),
    "large": (bytes(10_001), PROTOBUF, None, 413, "limits.body_bytes"),
    "large unpacked": (gzip.compress(bytes(10**6)), PROTOBUF, "gzip", 413, "unpacks"),
    "many fields": (EMPTY_SPANS, PROTOBUF, None, 422, "limits.json_values"),
    "many values": (b"[" + b"{}," * 999 + b"0]", JSON, None, 422, "limits.json_values"),
}


def test_a_bad_request_is_refused_in_its_own_type_with_the_cause(make_rig):
    rig = make_rig(limits={"body_bytes": 10_000, "json_values": 500})
    for case, (body, kind, packing, status, cause) in REFUSED.items():
        answer = post(rig, body, kind, **{"content_encoding": packing} if packing else {})
        told = (
            answer.json()["message"] if kind == JSON else Status.FromString(answer.content).message
        )
        assert (answer.status_code, cause in told) == (status, True), case


def test_a_bad_span_costs_only_itself_and_is_reported(make_rig):
    rig = make_rig(otlp=AT_ONCE)
    odd = [{"role": "assistant", "content": [{"type": "hologram"}]}]
    bad = [
        span(20, {"gen_ai.input.messages": '[{"role": "elf", "content": "x"}]'}),
        span(21, {"gen_ai.tool.name": "f"}, trace=""),
        span(22, {"gen_ai.output.messages": json.dumps(odd)}),
    ]
    told = send(rig, traced() + bad, protobuf=False).json()["partialSuccess"]
    assert (told["rejectedSpans"], len(learn(rig))) == ("2", 1)
    assert all(word in told["errorMessage"] for word in ("role", "trace id", "hologram"))


def test_a_full_workspace_asks_for_a_retry_and_a_trace_has_a_size(make_rig):
    rig = make_rig(limits={"waiting_parts": 1, "body_bytes": 10_000})
    spans = [span(n, {"gen_ai.prompt": "word " * 1_800}) for n in range(1, 11)]
    answers = [send(rig, [each], protobuf=False).json() for each in spans]
    assert (answers[0], "too large" in answers[-1]["partialSuccess"]["errorMessage"]) == ({}, True)

    full = post(rig, as_protobuf(traced(trace="cd" * 16)), x_remq_workspace="w")
    assert (full.status_code, "retry-after" in full.headers) == (429, True)


def test_a_damaged_request_never_fails_the_gateway_or_the_sweep(make_rig, database_url):
    rig, chance = make_rig(database_url=database_url, otlp=AT_ONCE), random.Random(0)
    junk = [None, True, -1, 10**30, 1.5, "", "\0\ud800", "[1]", "{}", [], [None], {}, {"a": {}}]
    for number in range(1, 60):
        body = request(traced(trace=f"{number:032x}", steps=[("ls", "a")], **{"user.id": "u"}))
        holder, key = chance.choice(list(slots(body)))
        holder[key] = chance.choice(junk)
        assert post(rig, json.dumps(body), JSON, x_remq_workspace="w").status_code in (200, 400)
    learn_traces(rig.engine)
    assert rig.client.list_sources("w").total
