"""Items of OpenAI's Responses API, which are also those of the Agents SDK."""

from typing import Any

from memory_ops.models.dialects.values import (
    Fields,
    dig,
    exit_code,
    fields_of,
    first,
    items_of,
    word,
)

_RESULTS = ("_call_output", "_call_result", "tool_search_output")
_BOOKKEEPING = (
    *("compaction", "item_reference"),
    *("mcp_approval_request", "mcp_approval_response", "mcp_list_tools"),
)
# The provider runs these itself, so one item holds both the call and what came of it.
_HOSTED = (
    *("code_interpreter_call", "file_search_call", "hosted_tool_call"),
    *("image_generation_call", "mcp_call", "web_search_call"),
)
_FINISHED = ("completed", "failed")


def matches(message: Fields) -> bool:
    kind = word(message.get("type"))
    is_item = kind.endswith(("_call", *_RESULTS)) or kind in ("reasoning", *_BOOKKEEPING)
    return "raw_item" in message or (is_item and not message.get("role"))


def messages(item: Fields) -> list[Fields]:
    item = fields_of(item.get("raw_item")) or item
    kind, time = word(item.get("type")), {"time": item.get("time")}
    if item.get("role"):
        return [item]
    if kind == "reasoning":
        parts = items_of(item.get("summary")) or items_of(item.get("content"))
        texts = [text for part in parts if (text := dig(part, "text"))]
        return [{"role": "assistant", "content": texts} | time] if texts else []
    if kind.endswith(_RESULTS):
        return [_result(item) | time]
    if not kind.endswith("_call"):
        return []
    call = {"role": "assistant", "tool_calls": [_call(item, kind)]} | time
    has_ended = first(item, "output", "error") or word(item.get("status")) in _FINISHED
    return [call, _result(item) | time] if kind in _HOSTED and has_ended else [call]


def _call(item: Fields, kind: str) -> Fields:
    arguments = first(item, "arguments", "input", "action", "operation")
    if arguments is None:
        arguments = {key: item[key] for key in ("code", "queries", "actions") if item.get(key)}
    built_in = None if kind in ("function_call", "custom_tool_call") else kind.removesuffix("_call")
    name = item.get("name") or built_in
    return {"id": first(item, "call_id", "id"), "name": name, "arguments": arguments}


def _result(item: Fields) -> Fields:
    output = first(item, "output", "outputs", "results", "tools", "error")
    if word(dig(output, "type")) == "computer_screenshot":
        output = "[image]"
    failed = item.get("error") or word(item.get("status")) == "failed" or _exited_badly(output)
    return {
        "role": "tool",
        "tool_call_id": first(item, "call_id", "id"),
        "content": output,
        "is_error": True if failed else item.get("is_error"),
    }


def _exited_badly(output: Any) -> bool:
    outcomes = [fields_of(dig(command, "outcome")) for command in items_of(output)]
    return any(
        exit_code(each.get("exit_code")) or each.get("type") == "timeout" for each in outcomes
    )
