"""The procedure that a successful run followed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from memory_ops.kinds.task.episodes import Episode, episodes_of
from memory_ops.kinds.task.finding import Finding, situation
from memory_ops.kinds.task.goal import sentences_in
from memory_ops.kinds.task.phrases import phrases_in
from memory_ops.kinds.task.run import Action, ParsedAttempt, repeat_key
from memory_ops.text.words import topics

_MAX_STEPS = 15
_MAX_RESULT_CHARS = 70
_AGREES = re.compile(r"\W*(?:yes\b|i confirm|confirmed|go ahead|是的|确认|好的?[，。]|同意)", re.I)
_LIMIT = re.compile(
    r"\b(?:can(?:no|['’])t be|not (?:eligible|allowed|permitted|possible|refundable)|unable to"
    r"|only (?:be|if|allowed|available)|(?:does|do) not (?:allow|qualify|meet)|cannot)\b"
    r"|不能|不允许|不符合|不支持|无法",
    re.I,
)
_ASKS_FOR_A_CHANGE = re.compile(
    r"\b(?:to|please|you) (?:add|book|buy|cancel|change|create|delete|make|modify|move|remove"
    r"|reschedule|send|update|upgrade)\b|[想要请我](?:取消|修改|更改|删除|预订|添加)",
    re.I,
)
_REGRETS = re.compile(
    r"^(?:I(?: understand| apologi[sz]e|['’]m sorry| am sorry)[^,]{0,60}, but |unfortunately,? )+",
    re.I,
)
_CAUSE = re.compile(r"\b(?:because|since|as|due|unless|only|policy)\b|因为|由于|根据|规定", re.I)


def procedures_of(successes: Sequence[ParsedAttempt]) -> list[Finding]:
    """One finding for each request that the successes at one task met with tools.

    Those that made the same changes differ only in how they looked around. They all teach the
    procedure of the most typical of them, and so add up to one lesson.
    """
    alike: defaultdict[tuple[str | int, ...], list[tuple[ParsedAttempt, Finding]]] = defaultdict(
        list
    )
    for run in successes:
        for number, episode in enumerate(episodes_of(run)):
            if finding := _procedure_of(run, episode):
                changes = [action.key for _, action in finding.actions if not action.only_looks]
                alike[run.language, number, *changes].append((run, finding))
    findings = []
    for group in alike.values():
        keys = [{action.key for _, action in finding.actions} for _, finding in group]
        typicality = [sum(len(own & other) / len(own | other) for other in keys) for own in keys]
        lead = max(range(len(group)), key=lambda at: (typicality[at], len(group[at][1].content)))
        _, typical = group.pop(lead)
        findings.append(typical)
        findings += [
            replace(
                typical,
                cue=own.cue,
                actions=own.actions + typical.actions,
                said=own.said + typical.said,
            )
            for _, own in group
        ]
    return findings


def _procedure_of(run: ParsedAttempt, episode: Episode) -> Finding | None:
    worked = [action for action in episode.actions if action.step.worked]
    groups = [list(group) for _, group in groupby(worked, lambda a: (a.key, a.step.by_user))]
    if not groups:
        return None
    groups = _without_second_looks(groups)
    kept = _trimmed(groups)
    say = phrases_in(run.language)
    lines = [f"{number}. {_line(run, group)}" for number, group in enumerate(kept, 1)]
    if len(kept) < len(groups):
        lines.append(say.left_out.format(count=len(groups) - len(kept)))
    said = list(episode.goal.positions)
    if limit := limit_explained(run, episode):
        said.append(limit[0])
        lines.append(say.explained.format(reason=limit[1]))
    only_looked = all(action.only_looks for action in worked)
    if not limit and _left_undone(run, episode, worked):
        return None
    if only_looked:
        lines.append(say.only_looked)
    elif len({action.key for action in worked if not action.only_looks}) > 1:
        lines.append(say.only_if_wanted)
    actions = [group[0] for group in kept]
    return Finding(
        type="success",
        when_to_use=situation(run, episode.goal, actions),
        content="\n".join([say.procedure, *lines]).strip(),
        cue=episode.goal.cue,
        confidence=0.6,
        repeat_key=repeat_key("success", run.language, _identity(run, groups)),
        holds_anywhere=False,
        actions=tuple((run, action) for action in actions),
        said=tuple((run, at) for at in said),
    )


def _left_undone(run: ParsedAttempt, episode: Episode, worked: list[Action]) -> bool:
    """The task was handed over, or the user was talked out of the change that they asked for.

    Without the reason, the calls would teach the next agent to give up on such a request.
    """
    if changes := [action for action in worked if not action.only_looks]:
        return all(action.hands_over for action in changes)
    after = run.messages[episode.actions[-1].step.called_at : episode.span.stop]
    went_on = any(message.role == "user" and message.content for message in after)
    return went_on and bool(_ASKS_FOR_A_CHANGE.search(episode.goal.text))


def _identity(run: ParsedAttempt, groups: list[list[Action]]) -> list[str]:
    """The steps in order. Where nothing is changed, the exact queries are the whole lesson."""
    actions = [group[0] for group in groups]
    if all(action.only_looks for action in actions):
        return [run.name(action) for action in actions[-_MAX_STEPS:]]
    return [action.key for action in actions]


def _without_second_looks(groups: list[list[Action]]) -> list[list[Action]]:
    """Looking again at the same thing says nothing new until something has been changed."""
    kept: list[list[Action]] = []
    looks: dict[str, list[Action]] = {}
    for group in groups:
        if not group[0].only_looks:
            looks = {}
        elif group[0].key in looks:
            looks[group[0].key] += group
            continue
        else:
            looks[group[0].key] = group
        kept.append(group)
    return kept


def _trimmed(groups: list[list[Action]]) -> list[list[Action]]:
    """At most `_MAX_STEPS`: changes before looks, first uses before repeats, ends before middle."""
    first = {group[0].key: at for at, group in reversed(list(enumerate(groups)))}
    last = len(groups) - 1

    def expendable(at: int) -> tuple[bool, bool, int]:
        action = groups[at][0]
        is_inner = 0 < at < last
        return (
            is_inner and action.only_looks,
            is_inner and first[action.key] != at,
            min(at, last - at),
        )

    return [groups[at] for at in sorted(sorted(range(len(groups)), key=expendable)[:_MAX_STEPS])]


def _line(run: ParsedAttempt, group: list[Action]) -> str:
    say, action = phrases_in(run.language), group[0]
    line = run.name(action, with_arguments=True)
    if result := _effect(run, action):
        line = say.with_result.format(action=line, result=result)
    if action.step.by_user:
        return say.by_user.format(action=line)
    if len(group) > 1:
        line = say.repeated.format(action=line)
    before = run.messages[max(action.step.called_at - 1, 0)]
    if not action.only_looks and before.role == "user" and _AGREES.match(before.content[:100]):
        line = say.confirmed.format(action=line)
    return line


def _effect(run: ParsedAttempt, action: Action) -> str | None:
    """What a call without arguments did, since a name such as `toggle_wifi` doesn't say."""
    if action.step.arguments or action.only_looks:
        return None
    line = action.step.result[:1_000].partition("\n")[0].partition(". ")[0].strip(" .。")
    is_prose = 8 <= len(line) <= _MAX_RESULT_CHARS and line[0].isalpha()
    return run.known.generalise(line) if is_prose else None


def limit_explained(run: ParsedAttempt, episode: Episode) -> tuple[int, str] | None:
    """The rule that the agent gave for not doing what was asked: tool calls can't show that."""
    if not episode.actions:
        return None
    wanted = topics(episode.goal.text)
    limits = [
        at
        for at in range(episode.actions[0].step.called_at + 1, episode.span.stop)
        if run.messages[at].role == "assistant" and _LIMIT.search(run.messages[at].content[:4_000])
    ]
    rules = [
        (at, _without_regrets(sentence))
        for at in limits[:10]
        for sentence in sentences_in(run.messages[at].content, run.known, every_number=False)
        if _LIMIT.search(sentence) and wanted & topics(sentence) and sentence[-1] not in "…:?"
    ]
    # A limit with no reason is worth telling only where it is all that the run came to.
    changed_nothing = all(action.only_looks or action.hands_over for action in episode.actions)
    bare = rules[0] if rules and changed_nothing else None
    return next((rule for rule in rules if _CAUSE.search(rule[1])), bare)


def _without_regrets(sentence: str) -> str:
    rule = _REGRETS.sub("", sentence)
    return rule[:1].upper() + rule[1:]
