"""SWE-agent's `.traj` files.

`history` has the task and the calls as the model made them. `trajectory` has each output without
the prompt around it, and the last step, which `history` may lack. `info.exit_status` is no score:
`submitted` doesn't mean solved.
"""

from collections import defaultdict, deque

from memory_ops.models.dialects.chat import is_message
from memory_ops.models.dialects.issue_text import with_issue_apart
from memory_ops.models.dialects.values import (
    Fields,
    decoded,
    dig,
    fields_of,
    first,
    items_of,
    objects_in,
    within,
    word,
)
from memory_ops.models.messages import Message
from memory_ops.traces.trace import Trace

# The agent's own commands. Any other action is a line for the shell.
_COMMANDS = (
    *("create", "edit", "filemap", "find_file", "goto", "insert", "open", "scroll_down"),
    *("scroll_up", "search_dir", "search_file", "str_replace_editor", "submit"),
)
_REFUSALS = ("Your proposed edit has introduced", "Your bash command contained syntax errors")


def matches(record: Fields) -> bool:
    steps, history = items_of(record.get("trajectory")), items_of(record.get("history"))
    if steps:
        return "action" in fields_of(steps[0]) and not is_message(steps[0])
    entries = map(fields_of, history)
    return any("role" in entry and entry.keys() & {"action", "is_demo"} for entry in entries)


def traces(record: Fields) -> list[Trace]:
    steps = objects_in(record, "trajectory")
    by_action: defaultdict[str, deque[int]] = defaultdict(deque)
    for number, step in enumerate(steps):
        by_action[_action(step)].append(number)
    messages: list[Message] = []
    told, answered = 0, False
    for position, entry in enumerate(objects_in(record, "history")):
        if entry.get("is_demo"):  # another task's solution
            continue
        with within("history", position):
            if word(entry.get("role")) == "assistant":
                messages.append(_acting(entry))
                same = by_action[_action(entry)]
                if answered := bool(same) and len(messages[-1].tool_calls) == 1:
                    told = same.popleft() + 1
                    messages.append(_observed(steps[told - 1], messages[-1]))
            elif answered:
                answered = False
            else:
                messages.append(_heard(entry, messages))
    for position, step in enumerate(steps[told:], told):
        with within("trajectory", position):
            if (acting := _acting(step)).tool_calls:
                messages += [acting, _observed(step, acting)]
    task = dig(decoded(record.get("replay_config")), "problem_statement", "id")
    return [Trace("SWE-agent", with_issue_apart(messages), {"task_id": task})]


def _action(entry: Fields) -> str:
    action = entry.get("action")
    return action.strip() if isinstance(action, str) else ""


def _acting(entry: Fields) -> Message:
    action, calls = _action(entry), entry.get("tool_calls")
    # The harness writes `exit_cost` and the like as actions when it stops a run.
    if action and not calls and not action.startswith("exit_"):
        calls = [_call(action)]
    said = first(entry, "thought", "content", "response")
    return Message.model_validate({"role": "assistant", "content": said, "tool_calls": calls})


def _call(action: str) -> Fields:
    name = action.split()[0]
    if name not in _COMMANDS:
        return {"name": "bash", "arguments": {"command": action}}
    line, _, text = action.partition("\n")
    arguments = {"command": "" if line == name else line, "text": text}
    return {"name": name, "arguments": {key: value for key, value in arguments.items() if value}}


def _observed(step: Fields, acting: Message) -> Message:
    fields = {"content": step.get("observation"), "seconds": step.get("execution_time")}
    return _result(fields | {"tool_call_id": acting.tool_calls[0].id})


def _heard(entry: Fields, before: list[Message]) -> Message:
    if word(entry.get("role")) != "tool" and not (before and before[-1].tool_calls):
        return Message.model_validate(entry)
    link = next(iter(items_of(entry.get("tool_call_ids"))), entry.get("tool_call_id"))
    return _result({"content": entry.get("content"), "tool_call_id": link})


def _result(fields: Fields) -> Message:
    result = Message.model_validate(fields | {"role": "tool"})
    if result.content.lstrip().startswith(_REFUSALS):
        result.is_error = True
    return result
