"""tau2-bench simulations. All of `reward_info` but the reward is gold answers, and is left out.

The simulated user calls tools too; those calls stay on the user's messages.
"""

from typing import Any

from memory_ops.models.dialects.values import Fields, dig, first, items_of, within
from memory_ops.models.messages import Message
from memory_ops.traces.scores import score_of
from memory_ops.traces.trace import Trace, chat_in


def matches(record: Fields) -> bool:
    return "messages" in record and bool(record.keys() & {"reward_info", "termination_reason"})


def traces(record: Fields) -> list[Trace]:
    if isinstance(given := record["messages"], list):
        given = [each for m in given for each in items_of(dig(m, "tool_messages")) or [m]]
    messages = chat_in({"messages": given}, "messages").messages
    outcome = record.get("reward_info")
    with within("reward_info"):
        reward = dig(outcome, "reward") if isinstance(outcome, dict) else outcome
        score = score_of({"reward": reward})
    fields = {
        "score": score,
        "run_id": _simulation_id(record),
        "time": first(record, "start_time", "timestamp"),
    }
    return [Trace("tau2", [_linked(message) for message in messages], fields)]


def _simulation_id(record: Fields) -> Any:
    """A UUID names one run. A row number would be some other run's in the next file."""
    identifier = record.get("id")
    return identifier if isinstance(identifier, str) and len(identifier) >= 32 else None


def _linked(message: Message) -> Message:
    """A result's `id` is that of the call it answers."""
    if message.role != "tool":
        return message
    link = message.tool_call_id or message.id
    return message.model_copy(update={"id": None, "tool_call_id": link})
