"""The warnings that one planned call gets."""

import json
from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.kinds.tool.checks.stored import StoredRule, stored_rules
from memory_ops.kinds.tool.ledger import rule_schedule, tool_stats
from memory_ops.kinds.tool.rules.builtin import REPEAT_TEXTS, repeats_failure, unknown_tool
from memory_ops.kinds.tool.rules.facts import facts_before
from memory_ops.kinds.tool.rules.matching import Facts, key_of, matches
from memory_ops.memories.shared_text import Reader, blanked
from memory_ops.models.checks import PlannedCall, RuleWarning
from memory_ops.models.conditions import Condition
from memory_ops.models.messages import Message
from memory_ops.models.quotes import origin_of
from memory_ops.text.redaction import redact_name
from memory_ops.text.stopped import STOPPED, is_stopped
from memory_ops.text.vocabulary import Vocabulary
from memory_ops.traces.steps import steps_of

REPEAT, UNKNOWN_TOOL = "repeat", "unknown_tool"
"""The ids of the two warnings that need no stored rule."""

_MOST_WARNINGS = 3
_MOST_TOOLS_COMPARED = 500
_TYPE = key_of("type").removesuffix("|")
_WAY_OUT = (
    "Change the call or take another way. If you are sure that it is right, make the same call "
    "again, and it will run."
)


def warnings_for(
    db: Connection,
    workspace: str,
    call: PlannedCall,
    messages: Sequence[Message] | None,
    user: str | None,
) -> list[RuleWarning]:
    tool, messages = redact_name(call.tool), messages or ()
    earlier = [its for m in messages for its in m.tool_calls if its.name == call.tool]
    asked = sum(its.arguments == call.input for its in earlier)
    if asked and _was_stopped(call, asked, messages):
        return []
    active = stored_rules(db, workspace, [tool], active=True)
    if is_partial := not any(message.role == "user" for message in messages):
        active = [its for its in active if not any(map(_needs_whole_run, _conditions(its)))]
    facts = facts_before(
        call.tool, call.input, messages, [rule for its in active for rule in (its.rule, its.served)]
    )
    # Learned rules rest on what was passed, so a default would be a value that they never saw.
    in_effect = _of_defaults(call) | facts if any(its.is_written for its in active) else facts
    found = [its for its in active if matches(its.rule, in_effect if its.is_written else facts)]
    found = [its for its in found if its.served is its.rule or matches(its.served, facts)]
    reader = _reader(call, messages, user)
    warnings = [
        RuleWarning(
            rule_id=rule.id, text=rule.text, outcome=rule.outcome, failed=rule.failed, of=rule.of
        )
        for rule in filter(None, (its.for_reader(reader) for its in found))
    ]
    if (text := repeats_failure(facts)) and not (
        is_partial and text == REPEAT_TEXTS["guessed_again"]
    ):
        failed, of, often_work = rule_schedule.repeats(db, workspace, tool)
        if not often_work:
            warnings.append(
                RuleWarning(rule_id=REPEAT, text=text, outcome="error", failed=failed, of=of)
            )
    return warnings[:_MOST_WARNINGS] or _if_unknown(db, workspace, tool, reader)


def refusal(warnings: Sequence[RuleWarning]) -> str:
    lines = [f"- {warning.text}" for warning in warnings]
    return "\n".join([STOPPED, *lines, _WAY_OUT]) if lines else ""


def _of_defaults(call: PlannedCall) -> Facts:
    """An argument that is left out is still of the type `missing`."""
    if not call.defaults or isinstance(call.input, str):
        return {}
    facts = facts_before(call.tool, call.defaults | call.input, None)
    return {key: its for key, its in facts.items() if not key.startswith(_TYPE)}


def _conditions(stored: StoredRule) -> list[Condition]:
    return [*stored.rule.conditions, *stored.served.conditions]


def _needs_whole_run(condition: Condition) -> bool:
    """Calls with no request before them are a part of a run, and can't show what it lacks."""
    is_of_calls = condition.fact in ("called", "returned_by", "returned_as")
    return condition.fact == "source" or (is_of_calls and condition.test == "none_of")


def _was_stopped(call: PlannedCall, asked: int, messages: Sequence[Message]) -> bool:
    if not any(message.role == "tool" and is_stopped(message.content) for message in messages):
        return False
    # Only a call that was stopped is no step.
    same = (call.tool, call.input)
    return asked > sum((step.tool, step.arguments) == same for step in steps_of(messages))


def _reader(call: PlannedCall, messages: Sequence[Message], user: str | None) -> Reader:
    sent = Vocabulary(json.dumps(call.input, ensure_ascii=False), *(m.content for m in messages))
    return Reader(origin_of(user) if user else None, sent)


def _if_unknown(db: Connection, workspace: str, tool: str, reader: Reader) -> list[RuleWarning]:
    if (own := tool_stats.overall(db, workspace, tool)) and own.successes:
        return []
    totals = tool_stats.totals(db, workspace, None, _MOST_TOOLS_COMPARED)
    usage = {name: (calls, calls - successes) for name, (calls, successes) in totals.items()}
    wording = unknown_tool(tool, usage)
    if wording is None or (text := blanked(wording.text, wording.quotes, reader)) is None:
        return []
    return [
        RuleWarning(
            rule_id=UNKNOWN_TOOL, text=text, outcome="error", failed=wording.failed, of=wording.of
        )
    ]
