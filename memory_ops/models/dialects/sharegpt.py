"""ShareGPT turns, as LLaMA-Factory and the fine-tuning sets write them."""

from memory_ops.models.dialects.values import (
    Fields,
    as_text,
    decoded,
    first,
    items_of,
    refusal,
    word,
)
from memory_ops.models.messages import Message, object_in

_CALLERS = ("function_call", "function-call", "tool_call")
_RESULTS = ("observation", "function_response", "function-response", "tool_response")
_ROLES = ("system", "developer", "user", "human", "assistant", "ai", "model", "tool", "function")
_MODELS = ("gpt", "chatgpt", "bard", "bing")


def matches(turn: Fields) -> bool:
    if "role" in turn:
        return word(turn["role"]) in _CALLERS + _RESULTS + _MODELS
    return "from" in turn and bool(turn.keys() & {"value", "content", "text"})


def messages(turn: Fields) -> list[Fields]:
    speaker, text = word(first(turn, "from", "role")), first(turn, "value", "content", "text")
    if speaker not in _CALLERS:
        role = "tool" if speaker in _RESULTS else "assistant" if speaker in _MODELS else speaker
        if "from" in turn and role not in _ROLES:
            raise refusal("must be human, gpt, system, function_call or observation", "from")
        return [turn | {"role": role, "content": text}]
    thought = ""
    if isinstance(text, str):
        if "<tool_call>" in text:
            return [turn | {"role": "assistant", "content": text}]
        thought, _, text = text.rpartition("</think>")
    calls = decoded(text)
    if isinstance(calls, str):
        calls = object_in(calls.strip())
    if not isinstance(calls, dict | list):
        raise refusal("a call must be JSON with a `name` and `arguments`", "value")
    said = {"role": "assistant", "content": thought.replace("<think>", "").strip()}
    return [turn | said | {"tool_calls": calls if isinstance(calls, list) else [calls]}]


def with_results_apart(messages: list[Message]) -> list[Message]:
    """Turns alternate, so one observation lists the results of all of a turn's calls."""
    read: list[Message] = []
    for at, message in enumerate(messages):
        calls = len(messages[at - 1].tool_calls) if at and message.role == "tool" else 0
        is_alone = not any(later.role == "tool" for later in messages[at + 1 : at + 2])
        results = items_of(decoded(message.content)) if calls > 1 and is_alone else []
        if not results or len(results) != calls:
            read.append(message)
            continue
        read += [message.model_copy(update={"content": as_text(result)}) for result in results]
    return read
