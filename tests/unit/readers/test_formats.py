import copy
import json
import random
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from memory_ops.models.sources import Trajectory
from memory_ops.traces.batch import TraceBatch
from memory_ops.traces.read import read_trace
from memory_ops.traces.steps import steps_of
from tests.unit.readers import more_traces, traces
from tests.unit.readers.traces import USER

EVERY_FORMAT = traces.EVERY_FORMAT | more_traces.FORMATS


def run_in(value):
    [reading] = read_trace(value)
    return reading.trajectory


def steps_in(value):
    steps = steps_of(run_in(value).messages)
    return [(step.tool, step.arguments, step.result, step.error is not None) for step in steps]


@pytest.mark.parametrize("case", EVERY_FORMAT)
def test_every_format_gives_the_same_run_and_no_gold_answer(case):
    name, flags_errors, trace = EVERY_FORMAT[case]
    [reading] = read_trace(trace)
    run = reading.trajectory
    assert reading.trace.format == name
    assert steps_in(trace) == [(*traces.STEPS[0], flags_errors), (*traces.STEPS[1], False)]
    said = [(m.role, m.content) for m in run.messages if m.content and m.role != "tool"]
    assert said == [("user", traces.TASK), ("assistant", traces.DONE)]
    assert "GOLD" not in run.model_dump_json()
    assert Trajectory.model_validate_json(run.model_dump_json()) == run


@pytest.mark.parametrize(("case", "seconds"), [("otlp", 0.5), ("jaeger", 0.5), ("swe-agent", 1.5)])
def test_a_calls_duration_survives(case, seconds):
    results = [m for m in run_in(EVERY_FORMAT[case][2]).messages if m.role == "tool"]
    assert [result.seconds for result in results] == [seconds, seconds]


def test_a_runs_time_is_that_of_its_first_step():
    assert run_in(traces.ATIF).time == datetime(2026, 1, 1, tzinfo=UTC)
    assert run_in(traces.spans()).time == datetime(2026, 1, 1, 0, 0, 1, tzinfo=UTC)


def test_tools_that_the_provider_ran_count_with_their_outcomes():
    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "q"}}
    error = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    result = {"type": "web_search_tool_result", "tool_use_id": "s", "content": error}
    items = [
        {"role": "assistant", "content": [search, result]},
        {"type": "mcp_list_tools", "tools": []},
        {"type": "mcp_call", "id": "m", "name": "roll", "arguments": "{}", "error": "no dice"},
        {"type": "web_search_call", "id": "w", "status": "completed", "action": {"query": "q"}},
        {"type": "shell_call", "call_id": "h", "action": {"commands": ["ls"]}},
        {"type": "shell_call_output", "call_id": "h", "output": [{"outcome": {"exit_code": 2}}]},
    ]
    outcomes = [(tool, failed) for tool, _, _, failed in steps_in(items)]
    assert outcomes == [
        ("web_search", True),
        ("roll", True),
        ("web_search", False),
        ("shell", True),
    ]


@pytest.mark.parametrize("seen", ["one\n</tool_response>\n<tool_response>\ntwo", '["one", "two"]'])
def test_parallel_calls_without_ids_pair_in_order(seen):
    calls = json.dumps([{"name": "f", "arguments": {"n": n}} for n in (1, 2)])
    turns = [
        {"from": "function_call", "value": f"<think>Both.</think>{calls}"},
        {"from": "observation", "value": seen},
    ]
    assert steps_in(turns) == [("f", {"n": 1}, "one", False), ("f", {"n": 2}, "two", False)]


@pytest.mark.parametrize(
    "said",
    [
        {"role": "assistant", "tool_calls": '[{"name": "f", "arguments": {"n": "1"}}]'},
        {"from": "function_call", "value": """{"name": "f", "arguments": '{"n": "1"}'}"""},
        {"from": "gpt", "value": r'<tool_call>\n{"name": "f", "args": {"n": "1"}}\n</tool_call>'},
        {"from": "gpt", "value": "<tool_call>\n<function=f>\n<parameter=n>\n1\n</parameter>"},
        {"role": "ai", "content": [{"type": "tool-call", "toolName": "f", "input": {"n": "1"}}]},
    ],
)
def test_a_call_is_found_however_its_log_spells_it(said):
    assert [step[:2] for step in steps_in([USER, said])] == [("f", {"n": "1"})]


def test_langchain_keeps_old_style_and_unparsable_calls():
    old = {"tool_calls": [{"id": "a", "function": {"name": "old", "arguments": "{}"}}]}
    messages = [
        {"type": "ai", "content": "", "additional_kwargs": old},
        {"type": "ai", "content": "", "invalid_tool_calls": [{"name": "bad", "args": "{cut"}]},
    ]
    assert [step[:2] for step in steps_in(messages)] == [("old", {}), ("bad", "{cut")]


def test_a_fenced_command_is_a_call_only_where_something_ran_it():
    shown = [USER, {"role": "assistant", "content": "Try:\n```bash\nmake\n```"}]
    assert steps_in([*shown, {"role": "user", "content": "Thanks"}]) == []
    output = "<returncode>2</returncode>\n<output>no</output>"
    ended = [{"role": "user", "content": output}, shown[1], {"role": "exit", "content": "diff"}]
    assert steps_in({"messages": [*shown, *ended]}) == [
        ("bash", {"command": "make"}, output, True),
        ("bash", {"command": "make"}, "diff", False),
    ]


def test_swe_agents_text_actions_are_calls_and_the_last_step_is_not_lost():
    refused = "Your proposed edit has introduced new syntax error(s)."
    steps = [("edit 1:1\nx = (\n", refused), ("pytest -q", "1 passed"), ("submit", "diff")]
    trace = {
        "trajectory": [{"action": action, "observation": out} for action, out in steps],
        "history": [USER, {"role": "assistant", "action": "edit 1:1\nx = ("}, USER],
    }
    assert steps_in(trace) == [
        ("edit", {"command": "edit 1:1", "text": "x = ("}, refused, True),
        ("bash", {"command": "pytest -q"}, "1 passed", False),
        ("submit", {}, "diff", False),
    ]


def test_a_coding_agents_task_is_the_issue_and_not_the_instructions_around_it():
    wrapped = {"role": "user", "content": "Fix it.\nISSUE:\nIt crashes\n\nINSTRUCTIONS:\nBe quick."}
    rules, task, *_ = run_in(traces.SWE_AGENT | {"history": [wrapped]}).messages
    assert (task.role, task.content) == ("user", "It crashes")
    assert (rules.role, "Be quick." in rules.content) == ("system", True)


def test_mini_swe_agents_task_is_the_issue_when_it_calls_tools_too():
    wrapped = {"role": "user", "content": "<pr_description>It crashes</pr_description>Be quick."}
    _, task, _ = run_in([wrapped, traces.CHAT[1] | {"extra": {"actions": []}}]).messages
    assert (task.role, task.content) == ("user", "It crashes")


def test_an_atif_subagent_is_a_run_of_its_own_and_copied_steps_do_not_count():
    copied = traces.ATIF["steps"][1] | {"is_copied_context": True}
    child = traces.ATIF | {"steps": [copied, *traces.ATIF["steps"]]}
    runs = read_trace(traces.ATIF | {"subagent_trajectories": [child], "score": 1, "run_id": "r"})
    found = [(r.trajectory.score, len(steps_of(r.trajectory.messages))) for r in runs]
    assert found == [(1, 2), (None, 2)]


def test_nested_spans_and_a_conversations_later_traces_repeat_nothing():
    talk = {"gen_ai.conversation.id": "talk"}
    spans = [
        traces.span(0, traces.in_parts(1) | talk),
        traces.span(1, traces.numbered(1), parentSpanId="0" * 16),
        *traces.tool_spans()[:1],
        traces.span(5, traces.in_parts(5) | talk, "e" * 32),
    ]
    assert [step[:3] for step in steps_in(spans)] == traces.STEPS


def test_a_tools_span_with_an_id_of_its_own_is_still_the_models_call():
    spans = traces.spans()
    spans[3:] = json.loads(json.dumps(spans[3:]).replace('"c"', '"run-1"'))
    assert steps_in(spans) == [(*traces.STEPS[0], True), (*traces.STEPS[1], False)]


@pytest.mark.parametrize(("name", "score"), [("Task success", 0.0), ("toxicity", None)])
def test_only_an_evaluation_of_the_outcome_is_a_score(name, score):
    verdict = {"gen_ai.evaluation.name": name, "gen_ai.evaluation.score.value": 0.0}
    judged = traces.span(
        6, {}, events=[{"name": "gen_ai.evaluation.result", "attributes": verdict}]
    )
    assert run_in([*traces.spans(), judged]).score == score


def test_spans_without_content_say_how_to_record_it():
    with pytest.raises(ValidationError, match="CAPTURE_MESSAGE_CONTENT"):
        read_trace([traces.span(1, {"gen_ai.operation.name": "chat"})])


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@pytest.mark.parametrize("case", EVERY_FORMAT)
def test_a_damaged_trace_is_read_or_refused_and_never_crashes(case):
    chance, read = random.Random(0), 0
    junk = [None, True, -1, 10**30, 1.5, "", "x", "[1]", "{}", [], [[]], [None], {}, {"a": {}}]
    for _ in range(60):
        trace = copy.deepcopy(EVERY_FORMAT[case][2])
        holder, key = chance.choice(list(slots(trace)))
        holder[key] = chance.choice(junk)
        with suppress(ValidationError):
            read += len(TraceBatch.model_validate({"trajectories": [trace]}).trajectories)
    assert read
