"""Messages that hold calls and results as blocks of their content.

Anthropic's Messages API does. So do OpenTelemetry's `parts` and LangChain's content blocks, and
the Gemini, Bedrock and AI SDK messages that some spans carry.
"""

from typing import Any

from memory_ops.models.dialects.values import Fields, dig, fields_of, first, items_of, word

_CALLS = ("tool_use", "tool_call", "function_call")
_RESULTS = ("tool_result", "tool_call_response", "function_response")
_IDS = ("call_id", "tool_use_id", "tool_call_id", "id")
_WRAPPED_VALUE = ("output", "result", "return_value", "content", "error")
_GEMINI_KEYS = ("text", "function_call", "function_response", "inline_data", "file_data")
_OPAQUE = ("redacted_thinking", "tool_call_chunk", "input_json_delta")


def has_tools(message: Fields) -> bool:
    return any(_opened(block)[0].endswith(_CALLS + _RESULTS) for block in _blocks(message))


def is_gemini_part(part: Any) -> bool:
    fields = fields_of(part)
    return "type" not in fields and not fields.keys().isdisjoint(_GEMINI_KEYS)


def messages(message: Fields) -> list[Fields]:
    """One message for each result, and one for each stretch of text and calls between them."""
    blocks = _blocks(message)
    if not blocks or (word(message.get("role")) == "tool" and not has_tools(message)):
        return [message]
    # LangChain repeats in the content the calls that it lists beside it.
    listed = items_of(message.get("tool_calls"))
    listed_ids = {str(fields_of(call).get("id")) for call in listed}
    split: list[Fields] = []
    said: Fields | None = None
    for block in blocks:
        kind, fields = _opened(block)
        if kind.endswith(_RESULTS):
            split.append(_result(fields) | {"time": message.get("time")})
            said = None
            continue
        if said is None:
            said = message | {"content": [], "tool_calls": []}
            split.append(said)
        if not kind.endswith(_CALLS):
            said["content"] += _text(kind, fields, block)
        elif str(call_id := first(fields, *_IDS)) not in listed_ids:
            name = first(fields, "name", "tool_name")
            said["tool_calls"].append(fields | {"id": call_id, "name": name})
            if "tool_type" in fields:  # Inspect keeps a provider's own tool with its outcome
                outcome = {"content": first(fields, "error", "result"), "id": call_id}
                split.append(_result(outcome | {"is_error": bool(fields.get("error"))}))
                said = None
    if said is not None:
        said["tool_calls"] += listed
    elif listed:
        split.append(message | {"content": None, "parts": None})
    return split


def _blocks(message: Fields) -> list[Any]:
    return items_of(first(message, "content", "parts"))


def _opened(block: Any) -> tuple[str, Fields]:
    """A block says what it is in its `type`, or by the key that wraps it."""
    fields = fields_of(block)
    if "type" not in fields:
        for key in _CALLS + _RESULTS:
            if isinstance(fields.get(key), dict):
                return key, fields_of(fields[key])
        if code := dig(fields, "executable_code", "code"):
            return "tool_call", {"name": "code_execution", "arguments": {"code": code}}
        if ran := fields_of(fields.get("code_execution_result")):
            failed = not word(ran.get("outcome")).endswith("ok")
            return "tool_result", {"content": ran.get("output"), "is_error": failed}
    kind = word(fields.get("type")).replace("-", "_")
    # OpenTelemetry keeps what a provider's own tool got or gave under the block's type.
    if kind.startswith("server_") and isinstance(body := fields.get(kind), dict):
        body = {key: value for key, value in body.items() if key != "type"}
        return kind, {"response" if kind.endswith(_RESULTS) else "arguments": body} | fields
    return kind, fields


def _text(kind: str, fields: Fields, block: Any) -> list[Any]:
    if kind == "reasoning":
        summary = items_of(fields.get("summary")) or [fields]
        return [
            text for part in summary if (text := first(fields_of(part), "text", "content", kind))
        ]
    if kind in ("blob", "uri") or (not kind and first(fields, "inline_data", "file_data")):
        return [f"[{word(fields.get('modality')) or 'file'}]"]
    if kind in ("text", "") and isinstance(text := first(fields, "text", "content"), str):
        return [text] if kind or "text" in fields else [block]
    if not kind and fields.keys() & {"thought", "thought_signature", "cache_point"}:
        return []
    return [] if kind in _OPAQUE else [block]


def _result(block: Fields) -> Fields:
    content = first(block, "content", "response", "result", "output")
    failed = block.get("is_error")
    # A tool that the provider runs reports a failure as a block of a type of its own.
    own_type = word(fields_of(content).get("type"))
    if own_type.endswith("_tool_result_error") or word(block.get("status")) == "error":
        failed = True
    if "tool_name" in block and fields_of(content).keys() == {"type", "value"}:
        content, failed = fields_of(content)["value"], own_type.startswith("error") or failed
    # Gemini wants an object, so a plain result comes wrapped in one.
    if "response" in block and isinstance(content, dict) and len(content) == 1:
        [(key, value)] = content.items()
        if key in _WRAPPED_VALUE and isinstance(value, str) and value:
            content, failed = value, key == "error" or failed
    if isinstance(content, list):
        content = [_readable(part) for part in content]
    return {
        "role": "tool",
        "tool_call_id": first(block, *_IDS),
        "name": block.get("name"),
        "content": content,
        "is_error": failed,
        "seconds": block.get("seconds"),
    }


def _readable(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    return {key: value for key, value in part.items() if key != "encrypted_content"}
