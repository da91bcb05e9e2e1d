"""One traced run, a failed command and its fix, and the requests that an exporter makes of it."""

import base64
import json
import time

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from memory_ops.kinds.task.spans.learn import learn_traces
from tests.support import runs

TRACE = "ab" * 16
ROOT = f"{1:016x}"
PROTOBUF = "application/x-protobuf"
AT_ONCE = {"settle_seconds": 0, "quiet_seconds": 0}
STEPS = [
    ("git push", "! [rejected] main -> main (fetch first)\nerror: failed to push some refs"),
    ("git pull --rebase", "Successfully rebased"),
    ("git push", "main -> main"),
]


def attributes(values):
    return [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]


def span(number, values, trace=TRACE, **fields):
    start = time.time_ns() + number * 1_000
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": "" if number == 1 else ROOT,
        "name": "span",
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + 500),
        "attributes": attributes(values),
        **fields,
    }


def traced(task="Push my branch", steps=STEPS, trace=TRACE, before=(), **on_the_root):
    """In the order in which they end. The root is a web request's."""
    root, spans, said = span(1, on_the_root, trace), [], [*before, runs.user(task)]

    def model(reply):
        content = {"gen_ai.input.messages": json.dumps(said), "gen_ai.output.messages": reply}
        spans.append(span(len(spans) + 2, {"gen_ai.operation.name": "chat", **content}, trace))

    for command, output in steps:
        call, result = runs.shell(command, output)
        link = call["tool_calls"][0]["id"] = result["tool_call_id"] = f"call_{len(said)}"
        model(json.dumps([call]))
        ran = {"name": "bash", "call.id": link, "call.result": output}
        ran["call.arguments"] = json.dumps({"command": command})
        spans.append(span(len(spans) + 2, {f"gen_ai.tool.{k}": v for k, v in ran.items()}, trace))
        said += [call, result]
    model(json.dumps([runs.agent("Done")]))
    return [*spans, root]


def request(items, signal="traces", service="shop"):
    level, name = ("Spans", "spans") if signal == "traces" else ("Logs", "logRecords")
    resource = {"attributes": attributes({"service.name": service})}
    return {f"resource{level}": [{"resource": resource, f"scope{level}": [{name: items}]}]}


def as_protobuf(items, signal="traces"):
    def with_binary_ids(item):
        ids = {key: bytes.fromhex(value) for key, value in item.items() if key.endswith("Id")}
        return item | {key: base64.b64encode(value).decode() for key, value in ids.items()}

    empty = ExportTraceServiceRequest() if signal == "traces" else ExportLogsServiceRequest()
    return ParseDict(request([*map(with_binary_ids, items)], signal), empty).SerializeToString()


def send(rig, items, signal="traces", *, protobuf=True):
    headers = {
        "X-Remq-Workspace": "w",
        "Content-Type": PROTOBUF if protobuf else "application/json",
    }
    body = as_protobuf(items, signal) if protobuf else json.dumps(request(items, signal))
    answer = rig.http.post(f"/v1/{signal}", content=body, headers=headers)
    assert (answer.status_code, answer.headers["content-type"]) == (200, headers["Content-Type"])
    return answer


def learn(rig):
    """The stored runs, after a sweep and the work that it queues."""
    learn_traces(rig.engine)
    while rig.step():
        pass
    found = rig.client.list_sources("w").items
    return [rig.client.get_source("w", run.id) for run in found if not run.replaced_by]


def calls(rig):
    return rig.client.get_tool("w", "bash").calls
