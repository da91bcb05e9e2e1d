"""From a list of messages in any dialect, or in several, to OpenAI chat."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from memory_ops.models.dialects import (
    adk,
    blocks,
    langchain,
    mini_swe_agent,
    openhands,
    pydantic_ai,
    responses,
    sharegpt,
    tags,
    ui_parts,
)
from memory_ops.models.dialects.issue_text import with_issue_apart
from memory_ops.models.dialects.values import (
    Fields,
    decoded,
    dig,
    fields_of,
    first,
    items_of,
    time_of,
    within,
    word,
)
from memory_ops.models.messages import Message
from memory_ops.models.unread import note_unread

CHAT = "OpenAI chat"
ADK = "Google ADK"
OPENCODE = "opencode"
_GEMINI = "Gemini"
_RESPONSES = "OpenAI Responses"
_MINI = "mini-swe-agent"
_SHAREGPT = "ShareGPT"
_CHAT_ROLES = ("system", "user", "assistant", "tool")
_CHAT_KEYS = {*Message.model_fields, "refusal", "annotations", "audio", "function_call"}
_BODIES = (
    *("content", "parts", "text", "value", "output", "refusal", "error"),
    *("tool_calls", "function_call", "tool_invocations", "kwargs"),
)
_DIALECTS: tuple[tuple[str, Callable[[Fields], bool], Callable[[Fields], list[Fields]]], ...] = (
    ("LangChain", langchain.matches, langchain.messages),
    ("Pydantic AI", pydantic_ai.matches, pydantic_ai.messages),
    (_RESPONSES, responses.matches, responses.messages),
    (_SHAREGPT, sharegpt.matches, sharegpt.messages),
    (_MINI, mini_swe_agent.matches, mini_swe_agent.messages),
    ("AI SDK", ui_parts.is_ai_sdk, ui_parts.messages),
    (OPENCODE, ui_parts.is_opencode, ui_parts.messages),
    (ADK, adk.matches, adk.messages),
    ("OpenHands", openhands.matches, openhands.messages),
)


@dataclass(frozen=True)
class Chat:
    messages: list[Message]
    dialect: str


def is_message(value: Any) -> bool:
    fields = fields_of(value)
    if fields.keys() & {"messages", "traj", "conversations"}:
        return False
    if fields.keys() == {"parts"}:  # Gemini takes a message with no role for the user's
        return True
    return "role" in fields or any(matches(fields) for _, matches, _ in _DIALECTS)


def is_answer(fields: Fields) -> bool:
    """Whether this is a model API's whole answer."""
    return any(map(is_message, (_replies(fields) or [])[:1]))


def says_nothing(given: list[Any]) -> bool:
    """A list of people, say, has roles too."""
    return all("role" in each and each.keys().isdisjoint(_BODIES) for each in map(fields_of, given))


def read_chat(given: list[Any]) -> Chat:
    """A fault names the position in `given`, though one message may become several."""
    messages: list[Message] = []
    dialect = CHAT
    for position, each in enumerate(given):
        with within(position):
            name, plain = _plain(each) if isinstance(each, dict) else (CHAT, [each])
            messages += [Message.model_validate(message) for message in plain]
        dialect = name if dialect == CHAT else dialect
    messages = tags.with_calls(messages)
    if dialect == _SHAREGPT:
        messages = sharegpt.with_results_apart(messages)
    if mini_swe_agent.writes_commands(messages):
        messages, dialect = mini_swe_agent.with_calls(messages), _MINI
    return Chat(with_issue_apart(messages) if dialect == _MINI else messages, dialect)


def _plain(given: Fields) -> tuple[str, list[Fields]]:
    if _is_chat(given):
        return CHAT, [given]
    message = fields_of(given)
    # A `time` that can't be read is an error. These are other formats' keys, so they aren't.
    time = message.get("time") or time_of(first(message, "timestamp", "created_at", "created"))
    message["time"] = time
    message["tool_calls"] = decoded(message.get("tool_calls"))  # a table's column holds text
    if links := items_of(message.get("tool_call_ids")):
        message.setdefault("tool_call_id", links[0])
    if "role" not in message and (replies := _replies(message)) is not None:
        plain = [_plain(fields_of(reply) | {"time": time}) for reply in replies]
        name = CHAT if "choices" in message else _GEMINI if "candidates" in message else _RESPONSES
        return name, [message for _, messages in plain for message in messages]
    for name, matches, messages in _DIALECTS:
        if matches(message):
            return name, [part for each in messages(message) for part in blocks.messages(each)]
    if word(message.get("type")) and not any(map(message.get, ("role", "message", *_BODIES))):
        note_unread("item", message["type"])
        return CHAT, []
    if any(map(blocks.is_gemini_part, items_of(message.get("parts")))):
        return _GEMINI, blocks.messages(message | {"role": message.get("role") or "user"})
    return "Anthropic Messages" if blocks.has_tools(message) else CHAT, blocks.messages(message)


def _is_chat(message: Fields) -> bool:
    """Most messages are, the stored ones too, and asking every dialect costs more than parsing."""
    return (
        message.keys() <= _CHAT_KEYS
        and message.get("role") in _CHAT_ROLES
        and isinstance(message.get("content") or "", str)
        and isinstance(message.get("tool_calls") or [], list)
        and bool(message.get("time") or message.get("time") is None)
    )


def _replies(answer: Fields) -> list[Any] | None:
    """What a model said, if this is an API's whole answer. Other choices weren't acted on."""
    if isinstance(answer.get("choices"), list):
        return [dig(choice, "message") for choice in answer["choices"][:1]]
    if isinstance(answer.get("candidates"), list):
        said = [fields_of(dig(candidate, "content")) for candidate in answer["candidates"][:1]]
        return [content | {"role": "model"} for content in said if content.get("parts")]
    if isinstance(answer.get("output"), list) and answer.get("type") in (None, "response"):
        return items_of(answer["output"])
    return None
