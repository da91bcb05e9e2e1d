"""The rule that an agent gave for not doing what was asked. Tool calls can't show that."""

import re

from memory_ops.kinds.task.goal import sentences_in
from memory_ops.kinds.task.playbooks.episode import Refusal
from memory_ops.kinds.task.playbooks.requests import Request, is_change
from memory_ops.kinds.task.policy import nearest_rule
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.models.quotes import Quote
from memory_ops.text.vocabulary import copied_from
from memory_ops.text.words import topics

_MOST_MESSAGES = 10
_LIMIT = re.compile(
    r"\b(?:can(?:no|['’])t be|not (?:eligible|allowed|permitted|possible|refundable)|unable to"
    r"|only (?:be|if|allowed|available)|(?:does|do) not (?:allow|qualify|meet)|cannot"
    r"|too late|no longer (?:be|possible))\b"
    r"|不能|不允许|不符合|不支持|无法",
    re.I,
)
_REGRETS = re.compile(
    r"^(?:I(?: understand| apologi[sz]e|['’]m sorry| am sorry)[^,]{0,60}, but |unfortunately,? )+",
    re.I,
)
_CAUSE = re.compile(r"\b(?:because|since|as|due|unless|only|policy)\b|因为|由于|根据|规定", re.I)


def refusal_of(run: ParsedAttempt, request: Request) -> Refusal | None:
    if not request.actions:
        return None
    wanted = topics(f"{request.text} {run.goal.text}")
    limiting = [
        at
        for at in range(request.actions[0].step.called_at + 1, len(run.messages))
        if run.messages[at].role == "assistant" and _LIMIT.search(run.messages[at].content[:4_000])
    ]
    reasons = [
        (at, _without_regrets(sentence))
        for at in limiting[:_MOST_MESSAGES]
        for sentence in sentences_in(run.messages[at].content, run.known, every_number=False)
        if _LIMIT.search(sentence) and wanted & topics(sentence) and sentence[-1] not in "…:?"
    ]
    # A limit with no cause is worth telling only where it is all that the run came to.
    caused = [reason for reason in reasons if _CAUSE.search(reason[1])]
    reasons = caused or ([] if any(map(is_change, request.actions)) else reasons)
    refusals = [_refusal(run, at, reason) for at, reason in reasons[:_MOST_MESSAGES]]
    return next((each for each in refusals if each.rule), refusals[0] if caused else None)


def _refusal(run: ParsedAttempt, position: int, reason: str) -> Refusal:
    # The agent may only be passing on what a tool told it.
    by_tool = any(copied_from(run.witness.returned, reason))
    said = Quote(reason, (run.origin,), by_tool)
    return Refusal(rule=nearest_rule(reason, [run], whole_line=True), said=said, position=position)


def _without_regrets(sentence: str) -> str:
    rule = _REGRETS.sub("", sentence)
    return rule[:1].upper() + rule[1:]
