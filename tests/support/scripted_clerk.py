"""A model for the examples' task, over Chat Completions or the Responses API.

It guesses a table that doesn't exist, corrects itself, and reports what the tool returned.
"""

import json

from tests.support.scripted_llm import Status

_QUERIES = [f"SELECT count(*) FROM {table} WHERE status = 'open'" for table in ("orders", "sales")]
_CALLS = [{"name": "run_sql", "arguments": json.dumps({"sql": sql})} for sql in _QUERIES]


def point_frameworks_at(server, monkeypatch):
    """Every framework talks to this, and to nothing else."""
    for name, value in {
        "OPENAI_BASE_URL": server.base_url,
        "OPENAI_API_BASE": server.base_url,
        "OPENAI_API_KEY": "scripted",
        "MODEL": "scripted",
        "OPENAI_AGENTS_DISABLE_TRACING": "1",
        "LANGSMITH_TRACING": "false",
        "LANGSMITH_TRACING_V2": "false",
        "LANGCHAIN_TRACING_V2": "false",
        "OTEL_SDK_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)


def results_in(body):
    return [
        item.get("output") or item["content"]
        for item in body.get("messages") or body["input"]
        if item.get("role") == "tool" or item.get("type") == "function_call_output"
    ]


def answer(body, calls=_CALLS):
    results = results_in(body)
    step, call, text = len(results), None, None
    if step < len(calls):
        call = calls[step]
    else:
        text = results[-1].strip("[]")
    reply = _chat if "messages" in body else _response
    return Status(200, {"id": f"reply_{step}", "model": body["model"], **reply(step, call, text)})


def _chat(step, call, text):
    calls = call and [{"id": f"call_{step}", "type": "function", "function": call}]
    message = {"role": "assistant", "content": text, "tool_calls": calls}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}
    return {"object": "chat.completion", "created": 1_700_000_000, "choices": [choice]}


def _response(step, call, text):
    if call:
        item = {"type": "function_call", "call_id": f"call_{step}", **call}
    else:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    output = [{"id": f"item_{step}", "status": "completed", **item}]
    return {
        "object": "response",
        "created_at": 1_700_000_000,
        "status": "completed",
        "output": output,
    }
