"""One run in every format: a call that fails, and the call that mends it. GOLD must stay behind."""

import json

TASK, DONE = "Refund order 7", "Refunded."
WRONG, RIGHT = {"order": 7}, {"order_id": 7}
REFUSED, OK = "No can do", "ok"
STEPS = [("refund", WRONG, REFUSED), ("refund", RIGHT, OK)]
START = 1_767_225_600  # 2026-01-01, midnight UTC
USER = {"role": "user", "content": TASK}


def _each_step(write):
    """The same id is used for both calls, as some providers do."""
    return [m for name, args, out in STEPS for m in write(name, args, out, out == REFUSED)]


def _chat_call(name, arguments):
    return {"id": "c", "function": {"name": name, "arguments": json.dumps(arguments)}}


CHAT = [
    USER,
    *_each_step(
        lambda name, args, out, _: [
            {"role": "assistant", "content": None, "tool_calls": [_chat_call(name, args)]},
            {"role": "tool", "tool_call_id": "c", "content": out},
        ]
    ),
    {"role": "assistant", "content": DONE},
]
RESPONSES = [
    USER,
    {"type": "reasoning", "summary": [], "encrypted_content": "GOLD"},
    *_each_step(
        lambda name, args, out, _: [
            {"type": "function_call", "call_id": "c", "name": name, "arguments": json.dumps(args)},
            {"type": "function_call_output", "call_id": "c", "id": "o", "output": out},
        ]
    ),
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": DONE}]},
]
AGENTS_JS = [
    USER,
    *_each_step(
        lambda name, args, out, _: [
            {"rawItem": {"type": "function_call", "callId": "c", "name": name, "arguments": args}},
            {
                "type": "function_call_result",
                "callId": "c",
                "output": {"type": "text", "text": out},
            },
        ]
    ),
    CHAT[-1],
]
ANTHROPIC = [
    USER,
    *_each_step(
        lambda name, args, out, failed: [
            {
                "role": "assistant",
                "content": [
                    {"type": "redacted_thinking", "data": "GOLD"},
                    {"type": "tool_use", "id": "c", "name": name, "input": args},
                ],
            },
            {
                "role": "user",
                "content": [
                    {"type": "tool_result", "tool_use_id": "c", "content": out, "is_error": failed}
                ],
            },
        ]
    ),
    CHAT[-1],
]
LANGCHAIN = [
    {"type": "human", "content": TASK},
    *_each_step(
        lambda name, args, out, failed: [
            {
                "type": "ai",
                "content": [{"type": "tool_use", "id": "c", "name": name, "input": args}],
                "tool_calls": [{"id": "c", "name": name, "args": args}],
            },
            {
                "type": "tool",
                "content": out,
                "tool_call_id": "c",
                "status": "error" if failed else "success",
            },
        ]
    ),
    {"type": "AIMessageChunk", "content": DONE},
]
_CLASSES = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
LANGCHAIN_DUMPED = [
    {"lc": 1, "type": "constructor", "id": ["x", _CLASSES.get(m["type"], m["type"])], "kwargs": m}
    for m in LANGCHAIN
]


def _sharegpt(write):
    return [{"from": "human", "value": TASK}, *_each_step(write), {"from": "GPT", "value": DONE}]


SHAREGPT = _sharegpt(
    lambda name, args, out, _: [
        {"from": "function_call", "value": json.dumps({"name": name, "arguments": args})},
        {"from": "observation", "value": out},
    ]
)
HERMES = _sharegpt(
    lambda name, args, out, _: [
        {"from": "gpt", "value": f"<tool_call>\n{ {'name': name, 'arguments': args} }</tool_call>"},
        {
            "from": "tool",
            "value": f'<tool_response>\n{{"name": "{name}", "content": "{out}"}}\n</tool_response>',
        },
    ]
)
ATIF = {
    "schema_version": "ATIF-v1.6",
    "agent": {"name": "clerk"},
    "extra": {"solution": "GOLD"},
    "steps": [
        {"source": "user", "message": [{"type": "text", "text": TASK}], "timestamp": START},
        *_each_step(
            lambda name, args, out, failed: [
                {
                    "source": "agent",
                    "tool_calls": [{"tool_call_id": "c", "function_name": name, "arguments": args}],
                    "observation": {"results": [{"content": out, "extra": {"is_error": failed}}]},
                }
            ]
        ),
        {"source": "agent", "message": DONE},
    ],
}
SWE_AGENT = {
    "trajectory": [
        {"action": f"refund {args}", "observation": out, "execution_time": 1.5}
        for _, args, out in STEPS
    ],
    "history": [
        {"role": "user", "content": "GOLD", "is_demo": True},
        USER,
        *_each_step(
            lambda name, args, out, _: [
                {
                    "role": "assistant",
                    "action": f"refund {args}",
                    "tool_calls": [_chat_call(name, args)],
                },
                {"role": "tool", "content": f"{out}\nbash-$", "tool_call_ids": ["c"]},
            ]
        ),
        CHAT[-1],
    ],
}
PARTS = [
    {"role": "user", "parts": [{"type": "text", "content": TASK}]},
    *_each_step(
        lambda name, args, out, _: [
            {
                "role": "assistant",
                "parts": [{"type": "tool_call", "id": "c", "name": name, "arguments": args}],
            },
            {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": out}]},
        ]
    ),
    {"role": "assistant", "parts": [{"type": "text", "content": DONE}]},
]


def span(second, attributes, trace="f" * 32, **fields):
    return {
        "traceId": trace,
        "spanId": f"{second:016}",
        "name": "span",
        "startTimeUnixNano": str((START + second) * 10**9),
        "endTimeUnixNano": str((START + second) * 10**9 + 500_000_000),
        "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()],
        **fields,
    }


def in_parts(end):
    return {
        "gen_ai.input.messages": json.dumps(PARTS[:end]),
        "gen_ai.output.messages": json.dumps([PARTS[end]]),
    }


def numbered(end):
    attributes = {}
    places = [f"gen_ai.prompt.{n}" for n in range(end)] + ["gen_ai.completion.0"]
    for place, message in zip(places, CHAT, strict=False):
        attributes |= {f"{place}.{k}": v for k, v in message.items() if isinstance(v, str)}
        for call in message.get("tool_calls", []):
            attributes |= {f"{place}.tool_calls.0.{k}": v for k, v in call["function"].items()}
    return attributes


def tool_spans(trace="f" * 32):
    return [
        span(
            second,
            {
                "gen_ai.operation.name": "execute_tool",
                "gen_ai.tool.name": name,
                "gen_ai.tool.call.id": "c",
                "gen_ai.tool.call.arguments": json.dumps(args),
                "gen_ai.tool.call.result": out,
            },
            trace,
            status={"code": 2 if out == REFUSED else 0},
        )
        for second, (name, args, out) in zip((2, 4), STEPS, strict=True)
    ]


def spans(trace="f" * 32, content=in_parts):
    return [span(end, content(end), trace) for end in (1, 3, 5)] + tool_spans(trace)


def otlp(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def _events(end):
    told = [(f"gen_ai.{message['role']}.message", message) for message in CHAT[:end]]
    return [
        {"traceId": "f" * 32, "spanId": f"{end:016}", "eventName": name, "body": body}
        for name, body in [*told, ("gen_ai.choice", {"message": CHAT[end]})]
    ]


OTEL_LOGS = otlp(spans(content=lambda _: {"gen_ai.operation.name": "chat"})) | {
    "resourceLogs": [{"scopeLogs": [{"logRecords": _events(end)} for end in (1, 3, 5)]}]
}
JAEGER = {
    "data": [
        {
            "spans": [
                {
                    "traceID": each["traceId"],
                    "spanID": each["spanId"],
                    "operationName": "span",
                    "startTime": int(each["startTimeUnixNano"]) // 1000,
                    "duration": 500_000,
                    "tags": [
                        {"key": pair["key"], "value": pair["value"]["stringValue"]}
                        for pair in each["attributes"]
                    ],
                }
                for each in spans()
            ]
        }
    ]
}

# Each with the name that Remq gives it, and whether it flags the failure.
EVERY_FORMAT = {
    "chat": ("OpenAI chat", False, CHAT),
    "chat for tuning": ("OpenAI chat", False, {"messages": CHAT, "tools": [], "answer": "GOLD"}),
    "chat exchange": (
        "OpenAI chat",
        False,
        {"request": {"messages": CHAT[:-1]}, "response": {"choices": [{"message": CHAT[-1]}]}},
    ),
    "responses": ("OpenAI Responses", False, RESPONSES),
    "rollout": (
        "OpenAI Responses",
        False,
        {
            "responses_create_params": {"input": TASK},
            "response": {"output": RESPONSES[1:]},
            "ground_truth": "GOLD",
        },
    ),
    "agents js": ("OpenAI Responses", False, {"history": AGENTS_JS}),
    "anthropic": ("Anthropic Messages", True, {"messages": ANTHROPIC}),
    "anthropic as text": (
        "Anthropic Messages",
        True,
        {"messages": json.dumps(ANTHROPIC), "model": "m", "metadata": {"ground_truth": "GOLD"}},
    ),
    "langchain flat": ("LangChain", True, {"messages": LANGCHAIN, "expected": "GOLD"}),
    "langchain dict": ("LangChain", True, [{"type": m["type"], "data": m} for m in LANGCHAIN]),
    "langgraph": ("LangChain", True, {"values": {"messages": LANGCHAIN_DUMPED}}),
    "sharegpt": ("ShareGPT", False, {"conversations": SHAREGPT, "chosen": {"value": "GOLD"}}),
    "hermes": ("ShareGPT", False, {"conversations": HERMES}),
    "atif": ("ATIF", True, ATIF),
    "swe-agent": ("SWE-agent", False, SWE_AGENT),
    "tau-bench": ("tau-bench", False, {"traj": CHAT, "info": {"task": "GOLD"}}),
    "tau2": ("tau2", False, {"simulations": [{"messages": CHAT, "reward_info": {"db": "GOLD"}}]}),
    "otlp": ("OpenTelemetry GenAI", True, otlp(spans()[::-1])),
    "otlp numbered": ("OpenTelemetry GenAI", True, otlp(spans(content=numbered))),
    "otlp without tool spans": ("OpenTelemetry GenAI", False, spans()[:3]),
    "otlp logs": ("OpenTelemetry GenAI", True, OTEL_LOGS),
    "jaeger": ("OpenTelemetry GenAI", False, JAEGER),
}
