"""The run of `traces`, as agents' own programs and tracing platforms write it."""

import json

from tests.unit.readers.traces import (
    CHAT,
    DONE,
    LANGCHAIN_DUMPED,
    PARTS,
    REFUSED,
    START,
    TASK,
    USER,
    otlp,
    span,
)
from tests.unit.readers.traces import STEPS as BARE_STEPS

STEPS = [(f"c{n}", *step, step[2] == REFUSED) for n, step in enumerate(BARE_STEPS)]
TRACE = "f" * 32


def text(words):
    return {"type": "text", "text": words}


def each_step(make):
    return [item for step in STEPS for item in make(*step)]


def _ui_parts(link, name, args, out, failed):
    outcome = {"state": "output-error", "errorText": out} if failed else {"output": out}
    call = {"type": f"tool-{name}", "toolCallId": link, "state": "output-available", "input": args}
    return [{"type": "step-start"}, call | outcome, {"type": "data-progress", "data": {}}]


def _ui_parts_before_5(link, name, args, out, _):
    call = {"state": "result", "toolCallId": link, "toolName": name, "args": args, "result": out}
    return [{"type": "step-start"}, {"type": "tool-invocation", "toolInvocation": call}]


def ui_messages(parts):
    reply = {"id": "2", "role": "assistant", "parts": [*each_step(parts), text(DONE)]}
    return [{"id": "1", "role": "user", "parts": [text(TASK)]}, reply]


def _opencode(link, name, args, out, failed):
    state = {"status": "error", "error": out} if failed else {"status": "completed", "output": out}
    call = {"type": "tool", "callID": link, "tool": name, "state": state | {"input": args}}
    return [{"info": {"role": "assistant"}, "parts": [call, {"type": "patch", "files": []}]}]


OPENCODE = {
    "info": {"id": "ses_1"},
    "messages": [
        {"info": {"role": "user"}, "parts": [text(TASK), text("GOLD") | {"synthetic": True}]},
        *each_step(_opencode),
        {"info": {"role": "assistant"}, "parts": [text(DONE), {"type": "step-finish"}]},
    ],
}


def _gemini(_, name, args, out, failed):
    answer = {"name": name, "response": {"error" if failed else "result": out}}
    return [
        {"role": "model", "parts": [{"functionCall": {"name": name, "args": args}, "text": None}]},
        {"role": "user", "parts": [{"functionResponse": answer}]},
    ]


CONTENTS = [{"parts": [{"text": TASK}]}, *each_step(_gemini)]
GEMINI_REPLY = {"role": "model", "parts": [{"text": DONE}, {"thoughtSignature": "GOLD"}]}
GEMINI_CHUNKS = [
    {"candidates": [{"content": {"parts": [{"text": t}]}}]} for t in (DONE[:2], DONE[2:])
]
ADK = {
    "id": "s",
    "state": {"expected": "GOLD"},
    "events": [
        {"author": "user", "invocationId": "i", "actions": {"stateDelta": {}}},
        {"author": "user", "invocationId": "i", "content": CONTENTS[0]},
        *({"author": "clerk", "invocationId": "i", "content": each} for each in CONTENTS[1:]),
        {"author": "clerk", "invocationId": "i", "content": GEMINI_REPLY, "partial": True},
        {"author": "clerk", "invocationId": "i", "content": GEMINI_REPLY},
    ],
}


def _inspect(link, name, args, out, failed):
    outcome = {"content": "", "error": {"message": out}} if failed else {"content": out}
    return [
        {"role": "assistant", "tool_calls": [{"id": link, "function": name, "arguments": args}]},
        {"role": "tool", "tool_call_id": link, "function": name, **outcome},
    ]


INSPECT_SAMPLE = {
    "id": 1,
    "epoch": 1,
    "input": TASK,
    "target": "GOLD",
    "messages": [USER, *each_step(_inspect), {"role": "assistant", "content": "attachment://a"}],
    "scores": {"match": {"value": "C", "explanation": "GOLD"}},
    "metadata": {"hint": "GOLD"},
    "attachments": {"a": DONE},
}


def _openhands_sdk(link, name, args, out, failed):
    about = {"tool_name": name, "tool_call_id": link}
    call = {"action": {}, "thought": [], "tool_call": {"name": name, "arguments": json.dumps(args)}}
    seen = {"content": [text(out)], "is_error": failed}
    return [
        {"kind": "ActionEvent", "source": "agent", **about, **call},
        {"kind": "ObservationEvent", "source": "environment", **about, "observation": seen},
    ]


def _openhands(link, name, args, out, failed):
    kind = "error" if failed else name
    return [
        {"id": link, "source": "agent", "action": name, "args": args},
        {"id": 9, "source": "agent", "observation": kind, "cause": link, "content": out},
    ]


OPENHANDS_SDK = [
    {"kind": "MessageEvent", "source": "user", "llm_message": USER},
    *each_step(_openhands_sdk),
    {"kind": "MessageEvent", "source": "agent", "llm_message": CHAT[-1]},
]
OPENHANDS = [
    {"id": 0, "source": "user", "action": "message", "args": {"content": TASK}},
    {"id": 1, "source": "environment", "observation": "recall", "cause": 0, "content": "GOLD"},
    *each_step(_openhands),
    {"id": 8, "source": "agent", "action": "message", "args": {"content": DONE}},
]
TEXT_CALLS = [
    USER,
    *each_step(
        lambda _, name, args, out, __: [
            {"role": "assistant", "content": f"<function={name}>{json.dumps(args)}</function>"},
            {"role": "user", "content": f"EXECUTION RESULT of [{name}]:\n{out}"},
        ]
    ),
    CHAT[-1],
]


def _numbered(end):
    attributes = {"openinference.span.kind": "LLM"}
    places = [f"llm.input_messages.{n}" for n in range(end)] + ["llm.output_messages.0"]
    for place, message in zip(places, CHAT, strict=False):
        attributes |= {f"{place}.message.{k}": v for k, v in message.items() if isinstance(v, str)}
        for call in message.get("tool_calls", []):
            at = f"{place}.message.tool_calls.0.tool_call"
            attributes |= {f"{at}.function.{k}": v for k, v in call["function"].items()}
    return attributes


def with_tools(model, tool):
    tools = [
        span(second, tool(name, json.dumps(args), out), status={"code": 2 if failed else 0})
        for second, (_, name, args, out, failed) in zip((2, 4), STEPS, strict=True)
    ]
    return [span(end, model(end)) for end in (1, 3, 5)] + tools


OPENINFERENCE = [
    *with_tools(
        _numbered,
        lambda name, args, out: {
            "openinference.span.kind": "TOOL",
            **{"tool.name": name, "input.value": args, "output.value": out},
        },
    ),
    span(6, {"openinference.span.kind": "TOOL"}, name="handoff to clerk"),
]


def _ai_sdk(end):
    calls = [call["function"] for call in CHAT[end].get("tool_calls", [])]
    made = [{"toolName": call["name"], "input": call["arguments"]} for call in calls]
    said = {"ai.response.toolCalls": json.dumps(made)} if made else {"ai.response.text": DONE}
    return {"ai.prompt.messages": json.dumps(CHAT[:end]), **said}


AI_SDK_SPANS = with_tools(
    _ai_sdk,
    lambda name, args, out: {
        f"ai.toolCall.{key}": value
        for key, value in {"name": name, "args": args, "result": out}.items()
    },
)


def _with_item_ids(end):
    given = json.loads(json.dumps(PARTS[:end]))
    for part in (part for message in given for part in message["parts"]):
        part |= {"id": "fc"} if part["type"] == "tool_call" else {}
    said = json.dumps([PARTS[end]])
    return {"gen_ai.input.messages": json.dumps(given), "gen_ai.output.messages": said}


def _observation(second, kind, given, said, **more):
    about = {"id": str(second), "traceId": TRACE, "startTime": START + second, "metadata": "{}"}
    return about | {"type": kind, "input": given, "output": said, **more}


def _tool_observation(second, name, args, out, failed):
    failure = {"level": "ERROR", "statusMessage": out} if failed else {}
    return _observation(second, "TOOL", args, None if failed else out, name=name, **failure)


DEFINITION = {"role": "tool", "content": {"type": "function", "function": {"name": "GOLD"}}}
LANGFUSE = {
    "id": TRACE,
    "input": [USER],
    "scores": [{"name": "toxicity", "value": 0}, {"name": "correctness", "value": 1}],
    "observations": [
        _observation(0, "SPAN", {"messages": [USER]}, {"messages": CHAT}),
        *(
            _observation(end, "GENERATION", json.dumps([*CHAT[:end], DEFINITION]), CHAT[end])
            for end in (1, 3, 5)
        ),
        *(_tool_observation(at, *step[1:]) for at, step in zip((2, 4), STEPS, strict=True)),
    ],
}


def _model_run(end):
    inputs = {"messages": [LANGCHAIN_DUMPED[:end]]}
    outputs = {"generations": [[{"message": LANGCHAIN_DUMPED[end]}]]}
    about = {"id": str(end), "run_type": "llm", "start_time": START + end}
    return about | {"inputs": inputs, "outputs": outputs}


def _tool_run(at):
    _, name, args, *_ = STEPS[at // 2 - 1]
    about = {"id": str(at), "run_type": "tool", "name": name, "start_time": START + at}
    return about | {"inputs": args, "outputs": {"output": LANGCHAIN_DUMPED[at]}}


LANGSMITH_ROOT = {
    "id": TRACE,
    "run_type": "chain",
    "start_time": START,
    "end_time": START + 9,
    "inputs": {"messages": [USER]},
    "outputs": {"messages": LANGCHAIN_DUMPED},
    "feedback_stats": {"correctness": {"n": 2, "avg": 0.5}},
}
LANGSMITH = LANGSMITH_ROOT | {"child_runs": [*map(_model_run, (1, 3, 5)), *map(_tool_run, (2, 4))]}

# As in `traces.EVERY_FORMAT`.
FORMATS = {
    "ui messages": ("AI SDK", True, ui_messages(_ui_parts)),
    "ui messages 4": ("AI SDK", False, {"messages": ui_messages(_ui_parts_before_5)}),
    "opencode": ("opencode", True, OPENCODE),
    "gemini": (
        "Gemini",
        True,
        {
            "request": {"contents": CONTENTS},
            "response": {"candidates": [{"content": GEMINI_REPLY}]},
        },
    ),
    "gemini streamed": ("Gemini", True, {"contents": CONTENTS, "response": GEMINI_CHUNKS}),
    "adk": ("Google ADK", True, ADK),
    "inspect": ("Inspect AI", True, {"eval": {}, "samples": [INSPECT_SAMPLE]}),
    "openhands sdk": ("OpenHands", True, OPENHANDS_SDK),
    "openhands": ("OpenHands", True, {"history": OPENHANDS}),
    "text calls": ("OpenAI chat", False, TEXT_CALLS),
    "openinference": ("OpenTelemetry GenAI", True, otlp(OPENINFERENCE)),
    "ai sdk spans": ("OpenTelemetry GenAI", True, otlp(AI_SDK_SPANS)),
    "item ids": ("OpenTelemetry GenAI", False, [span(n, _with_item_ids(n)) for n in (1, 3, 5)]),
    "langfuse": ("Langfuse", True, LANGFUSE),
    "langsmith": ("LangSmith", True, LANGSMITH),
    "langsmith root": ("LangSmith", True, LANGSMITH_ROOT),
}
