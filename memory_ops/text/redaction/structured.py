"""Redacting parsed JSON, where keys and neighbours say what a value is."""

import re
from functools import lru_cache
from typing import Any

from memory_ops.text.redaction.codes import CODES
from memory_ops.text.redaction.conversation import ConversationRedactor
from memory_ops.text.redaction.labels import Label, label_of
from memory_ops.text.redaction.mentions import Kind, mentions
from memory_ops.text.redaction.numbers import is_card_number, names_another_number
from memory_ops.text.redaction.passwords import look_of
from memory_ops.text.redaction.plain import PlainText
from memory_ops.text.redaction.scrub import redact, redact_name
from memory_ops.text.redaction.values import REDACTED, fits

# A tool's schema describes its `password` argument without holding one.
_SCHEMA_TYPES = ("string", "integer", "apiKey")
_SCHEMA_KEYS = ("type", "description", "title", "format", "minLength", "maxLength", "in", "name")
# These say what they hold only after the key above them, or the tool's name.
_VAGUE_KEYS = ("number", "no", "num", "id", "code", "value", "answer", "digits")
_NAME_END = re.compile(
    r"(?:[ _-]?(?:number|num|no|nr|code|value|digits"
    r"|last[ _]?(?:4|four)|confirm(?:ation)?|\d|号码?|番号))*"
)
_ASKS_WHETHER = re.compile(r"(?:has|is|use|needs?|requires?|show|forgot)(?![a-z])")
_LONGEST_NAME = 80
_TYPED = ("text", "value", "keys")
_TYPED_INTO = ("selector", "element", "field", "label", "locator", "placeholder")
_SMALLEST_CARD = 10**13
_redact_key = lru_cache(maxsize=1024)(redact)


def redact_json(value: Any, tool: str | None = None) -> Any:
    """A redacted copy of parsed JSON, in the same shape. `tool` is whose arguments it is.

    Under a key such as `password`, all text and numbers go, whatever they look like.
    """
    return _walk(value, None, tool or "")


def _walk(value: Any, label: Label | None, name: str) -> Any:
    if isinstance(value, dict):
        return _walk_object(value, label if label and label.certain else None, name)
    if isinstance(value, list | tuple):
        return _walk_list(value, label, name)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        if value and ((label and fits(label, value)) or _is_named(name, value)):
            return REDACTED
        return value if value.isdigit() and _is_an_id(name) else redact(value)
    if label and label.certain:
        return REDACTED
    if isinstance(value, int) and value.bit_length() < 128:
        is_card = (
            value > _SMALLEST_CARD and not _is_an_id(name) and redact(str(value)) != str(value)
        )
        return REDACTED if is_card or _is_named(name, str(value)) else value
    return value


def _walk_object(members: dict[Any, Any], inherited: Label | None, above: str) -> dict[Any, Any]:
    cleaned: dict[Any, Any] = {}
    is_schema = members.get("type") in _SCHEMA_TYPES
    expiries = []
    for key, value in members.items():
        label = None if is_schema and key in _SCHEMA_KEYS else inherited
        name = ""
        if isinstance(key, str):
            beside = _name_beside(members) if key in ("value", "Value") else key
            label = label or label_of(beside)
            name = _full_name(members, key, beside, above)
            key = _distinct_key(key, members, cleaned)
            if _kind_of(name) is Kind.ANY_EXPIRY:
                expiries.append(key)
        cleaned[key] = _walk(value, label, name)
    if expiries and any(_is_of_a_card(key, value, above) for key, value in members.items()):
        cleaned.update({key: _walk(cleaned[key], Label.PASSWORD, "") for key in expiries})
    return cleaned


def _full_name(members: dict[Any, Any], key: str, beside: str, above: str) -> str:
    if key in _TYPED:
        for field in map(members.get, _TYPED_INTO):
            if isinstance(field, str):
                return re.sub(r"(?i)(?:\W|input|field|textbox)+\Z", "", field[-_LONGEST_NAME:])
    name = f"{above} {key}" if (beside or key) in _VAGUE_KEYS else beside
    return name[-_LONGEST_NAME:]


def _distinct_key(key: str, members: dict[Any, Any], taken: dict[Any, Any]) -> str:
    """A card's number is soon found from a digest, so such a key is numbered instead."""
    cleaned = _redact_key(key) if len(key) <= _LONGEST_NAME else redact(key)
    if cleaned == key:
        return key
    if (name := redact_name(key)) != key:
        return name
    numbered = f"{cleaned} #{len(taken) + 1}"
    while numbered in members or numbered in taken:
        numbered += "'"
    return numbered


@lru_cache(maxsize=1024)
def _kind_of(name: str) -> Kind | None:
    plain = PlainText(name[-_LONGEST_NAME:])
    if not _ASKS_WHETHER.match(name):
        for mention in mentions(plain):
            if _NAME_END.fullmatch(plain.lower, mention.end):
                return None if plain.lower[mention.start :] == "pass" else mention.kind
    return None


def _is_named(name: str, value: str) -> bool:
    match kind := _kind_of(name):
        case Kind.PASSWORD | Kind.PHRASE:
            return True
        case Kind.MAYBE_PASSWORD:
            return len(value) < 256 and look_of(value) is not None
        case Kind.ANY_CODE | Kind.ANY_EXPIRY | None:
            return False
        case Kind.PIN | Kind.ONE_TIME_CODE if value.isdigit() and len(value) == 3:
            return True
        case Kind.CVV if value.isdigit():  # as a number, it has lost its leading zeros
            return len(value) > 1
        case _:
            return kind in CODES and CODES[kind].fullmatch(value.strip()) is not None


def _is_an_id(name: str) -> bool:
    return names_another_number(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def _is_of_a_card(key: Any, value: Any, above: str) -> bool:
    if _kind_of(above) is Kind.CARD or (isinstance(key, str) and _kind_of(key) is Kind.CVV):
        return True
    if isinstance(value, int) and value.bit_length() < 128:
        value = str(value)
    return isinstance(value, str) and is_card_number(value)


def _walk_list(items: list[Any] | tuple[Any, ...], label: Label | None, name: str) -> list[Any]:
    redactor = ConversationRedactor()
    return [
        _walk_message(redactor, item)
        if label is None and isinstance(item, dict) and isinstance(item.get("role"), str)
        else _walk(item, label or _flag_label(before), name)
        for before, item in zip([None, *items], items, strict=False)
    ]


def _walk_message(redactor: ConversationRedactor, message: dict[Any, Any]) -> dict[Any, Any]:
    def walk_part(part: Any) -> Any:
        if isinstance(part, str):
            return redactor.text(message["role"], part)
        if isinstance(part, list):
            return [walk_part(block) for block in part]
        cleaned = redactor.without_repeats(_walk(part, None, ""))
        if isinstance(part, dict) and isinstance(part.get("text"), str):
            cleaned["text"] = walk_part(part["text"])
        return cleaned

    if "content" not in message:
        cleaned = _walk_object(message, None, "")
    else:
        cleaned = _walk_object({**message, "content": None}, None, "")
        cleaned["content"] = walk_part(message["content"])
    if "tool_calls" in cleaned:
        cleaned["tool_calls"] = redactor.without_repeats(cleaned["tool_calls"])
    return cleaned


def _name_beside(members: dict[Any, Any]) -> str:
    """Headers and environments are often listed as {"name": ..., "value": ...}."""
    names = (members.get(key) for key in ("name", "key", "Name", "Key"))
    return next((name for name in names if isinstance(name, str)), "")


def _flag_label(previous: Any) -> Label | None:
    """In a command's argument list, the flag before a value labels it."""
    if isinstance(previous, str) and previous.startswith("--") and "=" not in previous:
        return label_of(previous)
    return None
