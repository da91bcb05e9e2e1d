"""Chat messages: accepted as agents really send them, kept in one plain form."""

import ast
import json
import re
from contextlib import suppress
from typing import Any, Literal

from pydantic import ConfigDict, Field, JsonValue, field_validator, model_validator

from memory_ops.models.base import Input, Name, Time
from memory_ops.models.plain_json import embedded_json
from memory_ops.models.unread import note_unread

_ROLE_ALIASES = {
    "developer": "system",
    "function": "tool",
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
}
_PLAIN_KEYS = {"role", "content", "tool_call_id", "id", "name", "time", "seconds"}
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[ -]")
_MAX_PYTHON_LITERAL_CHARS = 20_000


def snake_case_keys(data: dict[str, Any]) -> dict[str, Any]:
    """A copy in which `Content`, `toolCalls` and `Task ID` are spelt as Remq spells them.

    A key that is already spelt so wins over another spelling of it.
    """
    renamed: dict[str, Any] = {}
    for key, value in data.items():
        plain = str(key)
        if not (plain.islower() and plain.isidentifier()):
            plain = _WORD_BREAK.sub("_", plain.strip()).lower()
        if plain == key or plain not in data:
            renamed[plain] = value
    return renamed


class _Lenient(Input):
    """Providers add keys of their own to messages, so unknown ones are dropped."""

    model_config = ConfigDict(allow_inf_nan=False, hide_input_in_errors=True)


class ToolCall(_Lenient):
    """A call that a message makes. OpenAI's nested `function` form is accepted too."""

    id: str | None = None
    name: Name
    arguments: dict[str, JsonValue] | str = Field(
        default_factory=dict, description="An object, or the text as sent if it isn't one."
    )

    @model_validator(mode="before")
    @classmethod
    def _flatten(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = snake_case_keys(data)
        nested = data.get("function") or data.get("custom")
        if isinstance(nested, dict):
            data = {**data, **snake_case_keys(nested)}
        return {**data, "arguments": _first(data, "arguments", "args", "input", "parameters")}

    @field_validator("id", mode="before")
    @classmethod
    def _id_as_text(cls, value: Any) -> Any:
        return _optional_text(value)

    @field_validator("arguments", mode="before")
    @classmethod
    def _parse_arguments(cls, value: Any) -> Any:
        if value is None or value == "":
            return {}
        if isinstance(value, dict):
            return value
        if not isinstance(value, str):
            return _as_json(value)
        parsed = object_in(value)
        return value if parsed is None else parsed


class Message(_Lenient):
    """An OpenAI chat message. `content` may be sent as text, null or a list of parts."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    tool_calls: list[ToolCall] = Field(default_factory=list)
    tool_call_id: str | None = None
    is_error: bool | None = Field(
        None, description="Whether a tool's result is a failure. If absent, its text decides."
    )
    id: str | None = None
    name: str | None = None
    time: Time | None = None
    seconds: float | None = Field(None, ge=0, description="On a result: how long the call took.")

    @model_validator(mode="before")
    @classmethod
    def _read_dialects(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if data.keys() <= _PLAIN_KEYS and isinstance(data.get("content"), str):
            return data
        data = snake_case_keys(data)
        legacy_call = data.get("function_call")
        data["tool_calls"] = data.get("tool_calls") or ([legacy_call] if legacy_call else [])
        is_result = _role(data.get("role")) == "tool"
        error = data.get("error")
        if data.get("is_error") is None:
            if isinstance(error, bool):
                data["is_error"] = error
            elif is_result and (error or data.get("status") == "error"):
                data["is_error"] = True
        content = _first(data, "content", "refusal", "text", "parts", "output")
        if is_result and content in (None, "") and not isinstance(error, bool):
            content = error
        data["content"] = _content_as_text(content, is_result)
        return data

    @field_validator("role", mode="before")
    @classmethod
    def _plain_role(cls, role: Any) -> Any:
        return _role(role)

    @field_validator("id", "name", "tool_call_id", mode="before")
    @classmethod
    def _labels_as_text(cls, value: Any) -> Any:
        return _optional_text(value)


_MEDIA_PARTS = frozenset(
    {"audio", "document", "file", "image", "image_url", "video", "video_url"}
    | {"input_audio", "input_file", "input_image"}
)
_TEXT_KEYS = {
    "text": "text",
    "input_text": "text",
    "output_text": "text",
    "refusal": "refusal",
    "thinking": "thinking",
}
_PART_KEYS = _MEDIA_PARTS | {
    *("type", "text", "source", "data", "url", "detail", "annotations", "cache_control"),
    *("mimeType", "mime_type", "mediaType", "file_id", "file_data", "file_url", "filename"),
    *("_meta", "meta", "id", "citations", "logprobs", "base64", "source_type"),
}


def _role(role: Any) -> Any:
    if not isinstance(role, str):
        return role
    role = role.strip().lower()
    return _ROLE_ALIASES.get(role, role)


def _first(data: dict[str, Any], *keys: str) -> Any:
    return next((data[key] for key in keys if data.get(key) is not None), None)


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _content_as_text(content: Any, is_result: bool) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    parts = content if isinstance(content, list) else [content]
    texts = [_text_of(part, is_result) for part in parts]
    # A tool's result is often passed on as the object that it returned, an empty list included.
    if is_result and not any(
        isinstance(p, dict) and t is not None for p, t in zip(parts, texts, strict=True)
    ):
        return _as_json(content)
    said = (_data(part) if text is None else text for part, text in zip(parts, texts, strict=True))
    return "\n".join(text for text in said if text is not None)


def _data(part: Any) -> str | None:
    """A caller's own data is kept as JSON. A block of a type that isn't known is left out."""
    if not (isinstance(part, dict) and (isinstance(part.get("type"), str) or "text" in part)):
        return None if part is None else _as_json(part)
    if isinstance(text := part.get("text"), str):
        return text if "type" in part else _as_json(part)
    note_unread("block", part.get("type"))
    return None


def _text_of(part: Any, is_result: bool) -> str | None:
    """What a content part says, or None if it isn't one."""
    if not isinstance(part, dict):
        return part if isinstance(part, str) else None
    kind = part.get("type", "text")
    # A tool's own data can have a `type` too, as the entries of a folder do.
    if not isinstance(kind, str) or (
        is_result and not ("type" in part and part.keys() <= _PART_KEYS)
    ):
        return None
    if kind in ("tool_use", "tool_result"):
        raise ValueError(
            f"a {kind} part in `content` isn't OpenAI chat: send calls in `tool_calls`, "
            "and results as messages with the role `tool`"
        )
    if kind in _MEDIA_PARTS:
        return f"[{kind}]"
    if kind not in _TEXT_KEYS or ("type" not in part and len(part) > 1):
        return None
    text = part.get(_TEXT_KEYS[kind])
    if text is None and not is_result and not any(part.get(k) for k in part.keys() - {"type"}):
        return ""
    return text if isinstance(text, str) else None


def _optional_text(value: Any) -> Any:
    return str(value) if type(value) is int else value or None


def object_in(text: str) -> dict[str, Any] | None:
    """The object that `text` spells in JSON or as a Python literal, if it does."""
    parsed = None
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        try:
            parsed = embedded_json(text)
        except ValueError:
            if text.startswith("{") and len(text) <= _MAX_PYTHON_LITERAL_CHARS:
                parsed = embedded_json(json.dumps(ast.literal_eval(text)))
    return parsed if isinstance(parsed, dict) else None
