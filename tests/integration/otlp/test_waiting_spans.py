import json
import random
import time

import pytest

from memory_ops.kinds.task.spans.learn import drop_old_spans
from tests.integration.erasure.traces import places_of
from tests.integration.otlp.exports import (
    AT_ONCE,
    STEPS,
    TRACE,
    attributes,
    calls,
    learn,
    request,
    send,
    span,
    traced,
)
from tests.support import runs


@pytest.fixture
def rig(make_rig, database_url):
    return make_rig(database_url=database_url, otlp=AT_ONCE | {"keep_seconds": 0})


def said(run):
    return [(each["role"], each.get("content", "")) for each in run.content["messages"]]


WHOLE = [
    ("user", "Push my branch"),
    *(message for _, output in STEPS for message in [("assistant", ""), ("tool", output)]),
    ("assistant", "Done"),
]


def test_a_trace_in_pieces_out_of_order_and_twice_is_one_run_from_one_job(rig):
    pieces = traced(**{"user.id": "ann"}) * 2
    random.Random(0).shuffle(pieces)
    for at, piece in enumerate(pieces):
        send(rig, [piece], protobuf=bool(at % 2))

    [run] = learn(rig)
    send(rig, pieces)

    assert (said(run), run.run_id, run.user, calls(rig)) == (WHOLE, TRACE, "ann", 3)
    assert (learn(rig), rig.client.list_jobs().total) == ([run], 1)


def test_a_trace_waits_for_its_root_and_outlasts_the_process(make_rig):
    otlp = {"settle_seconds": 0, "quiet_seconds": 600}
    first, (*spans, root) = make_rig(otlp=otlp), traced()
    send(first, spans)
    assert learn(first) == []
    first.close()

    second = make_rig(otlp=otlp)
    send(second, [root])
    assert [said(run) for run in learn(second)] == [WHOLE]


def test_a_trace_with_no_root_is_learned_and_a_late_span_joins_it(rig):
    spans = traced()[:-1]
    send(rig, spans[:4])
    assert (len(learn(rig)), calls(rig)) == (1, 2)
    send(rig, spans[4:])
    assert ([said(run) for run in learn(rig)], calls(rig)) == ([WHOLE], 3)


def test_after_its_spans_are_dropped_a_piece_leaves_the_run_and_a_verdict_scores_it(rig):
    spans = traced()
    send(rig, spans)
    learn(rig)
    drop_old_spans(rig.engine)
    assert {"spans", "span_traces"}.isdisjoint(places_of(rig, TRACE))

    verdict = {"traceId": TRACE, "eventName": "gen_ai.evaluation.result"}
    verdict["attributes"] = [{"key": "gen_ai.evaluation.score.value", "value": {"intValue": "1"}}]
    send(rig, spans[1:2])
    send(rig, [verdict], "logs")

    assert [(said(run), run.score) for run in learn(rig)] == [(WHOLE, 1)]


def test_the_turns_of_a_chat_count_each_call_once(rig):
    turn = traced()
    history = [*json.loads(turn[-2]["attributes"][1]["value"]["stringValue"]), runs.agent("Done")]
    send(rig, turn)
    learn(rig)
    send(rig, traced("And tag it", [("git tag v1", "")], "cd" * 16, history))
    assert (len(learn(rig)), calls(rig)) == (1, 4)


@pytest.mark.parametrize("protobuf", [True, False])
def test_log_records_give_a_span_its_messages(make_rig, protobuf):
    rig, chat = make_rig(otlp=AT_ONCE), span(1, {"gen_ai.operation.name": "chat"})
    logs = [
        {key: chat[key] for key in ("traceId", "spanId")}
        | {
            "observedTimeUnixNano": str(time.time_ns()),
            "attributes": attributes({"event.name": name}),
        }
        | {"body": {"kvlistValue": {"values": attributes(body)}}}
        for name, body in [
            ("gen_ai.user.message", {"content": "Hello"}),
            ("gen_ai.choice", {"message": "Hi"}),
        ]
    ]
    for items, signal in [(logs, "logs"), ([chat], "traces"), (logs, "logs")]:
        send(rig, items, signal, protobuf=protobuf)
    assert [said(run) for run in learn(rig)] == [[("user", "Hello"), ("assistant", "Hi")]]


def test_spans_without_content_leave_a_job_that_says_how_to_record_it(rig):
    send(rig, [span(1, {"gen_ai.operation.name": "chat"}), span(2, {"gen_ai.tool.name": "bash"})])
    assert learn(rig) == []
    [job] = rig.client.list_jobs().items
    assert "CAPTURE_MESSAGE_CONTENT" in job.result.skipped[0].detail


@pytest.mark.parametrize("size", [1, 99])
def test_a_waiting_span_holds_no_secret_and_no_other_attribute(make_rig, size):
    rig = make_rig(otlp=AT_ONCE)
    spans = traced("My password is Sunflower97", [("login Sunflower97", "Welcome")])
    spans[0]["attributes"] += attributes({"http.request.header.cookie": "Oatmeal"})
    for at in range(0, len(spans), size):
        send(rig, spans[at : at + size])

    assert places_of(rig, "Sunflower97") == places_of(rig, "Oatmeal") == []
    [run] = learn(rig)
    assert (said(run)[2], calls(rig)) == (("tool", "Welcome"), 1)
    assert places_of(rig, "Sunflower97") == []


def test_a_secret_leaves_the_spans_that_came_before_the_user_gave_it(rig):
    asks, ran, *rest = traced("My password is Sunflower97", [("login Sunflower97", "Welcome")])
    send(rig, [ran])
    assert "spans" in places_of(rig, "Sunflower97")
    send(rig, [asks])
    assert "spans" not in places_of(rig, "Sunflower97")
    send(rig, rest)
    assert (said(learn(rig)[0])[2], calls(rig)) == (("tool", "Welcome"), 1)


def test_a_secret_leaves_a_span_that_has_only_the_latest_messages(rig):
    def chat(number, given, reply):
        told = {"input": [runs.user(given)], "output": [runs.agent(reply)]}
        return span(number, {f"gen_ai.{k}.messages": json.dumps(v) for k, v in told.items()})

    send(rig, [chat(1, "My password is Sunflower97", "Noted"), chat(2, "Go", "Using Sunflower97")])
    assert said(learn(rig)[0])[-1][1].startswith("Using")
    assert places_of(rig, "Sunflower97") == []


def test_one_services_unusable_name_does_not_lose_the_spans_of_the_others(rig):
    good, bad = request(traced(), service="w"), request(traced(trace="cd" * 16), service="x" * 200)
    answer = rig.http.post(
        "/v1/traces", json={"resourceSpans": bad["resourceSpans"] + good["resourceSpans"]}
    )
    assert "128" in answer.json()["partialSuccess"]["errorMessage"]
    assert [said(run) for run in learn(rig)] == [WHOLE]


@pytest.mark.parametrize("named_first", [True, False])
def test_erasing_a_user_drops_her_waiting_spans_and_keeps_the_rest_of_the_trace_out(
    rig, named_first
):
    *spans, root = traced("Push the Zanzibar branch", **{"enduser.id": "alicia"})
    early, late = (
        ([root, *spans[:2]], spans[2:]) if named_first else (spans[:2], [*spans[2:], root])
    )
    send(rig, [*early, *traced(trace="cd" * 16, **{"user.id": "bob"})])
    rig.finish(rig.client.add_conversation("w", "alicia", [runs.user("I play chess")]))

    rig.finish(rig.client.erase_user("w", "alicia"))
    if named_first:
        assert places_of(rig, "Zanzibar") == []
    answer = send(rig, late, protobuf=False).json()["partialSuccess"]

    assert (answer["rejectedSpans"], "erasure" in answer["errorMessage"]) == ("5", True)
    assert [run.user for run in learn(rig)] == ["bob"]
    assert {"spans", "span_traces"}.isdisjoint(
        places_of(rig, "Zanzibar") + places_of(rig, "alicia")
    )
    send(rig, traced(trace="ef" * 16, **{"user.id": "alicia"}))
    assert sorted(run.user for run in learn(rig)) == ["alicia", "bob"]


def test_a_run_is_erased_when_its_late_root_names_a_user_who_was(rig):
    *spans, root = traced("Push the Zanzibar branch", **{"user.id": "alicia"})
    send(rig, spans)
    assert [run.user for run in learn(rig)] == [None]
    rig.finish(rig.client.add_conversation("w", "alicia", [runs.user("I play chess")]))
    rig.finish(rig.client.erase_user("w", "alicia"))
    send(rig, [root])
    assert learn(rig) == places_of(rig, "Zanzibar") == []


def test_a_user_known_only_by_waiting_spans_can_be_erased(rig):
    send(rig, traced("Push the Zanzibar branch", **{"user.id": "alicia"}))
    rig.finish(rig.client.erase_user("w", "alicia"))
    assert learn(rig) == places_of(rig, "Zanzibar") == places_of(rig, "alicia") == []


def test_erasing_a_run_or_its_workspace_erases_the_spans_that_were_kept(rig):
    spans = traced("Push the Zanzibar branch")
    send(rig, spans[:4])
    rig.finish(rig.client.erase_source("w", learn(rig)[0].id))
    send(rig, spans[4:])
    assert learn(rig) == places_of(rig, "Zanzibar") == []

    spans = traced("Push the Zanzibar branch", trace="cd" * 16)
    send(rig, spans[:4])
    rig.finish(rig.client.erase_workspace("w"))
    send(rig, spans[4:])
    assert rig.client.list_workspaces().items == places_of(rig, "Zanzibar") == []


def test_retention_drops_spans_that_were_never_learned(make_rig):
    rig = make_rig(retention={"source_days": 1e-9})
    send(rig, traced("Push the Zanzibar branch"))
    assert "spans" in places_of(rig, "Zanzibar")
    drop_old_spans(rig.engine)
    assert "spans" not in places_of(rig, "Zanzibar")
