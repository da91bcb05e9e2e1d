"""A playbook from its episodes."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from memory_ops.kinds.task.attempt import BY_CODE
from memory_ops.kinds.task.phrases import phrases_in
from memory_ops.kinds.task.playbooks.branches import explained_branches, other_branches, otherwise
from memory_ops.kinds.task.playbooks.edits import edited, is_edit
from memory_ops.kinds.task.playbooks.episode import PLAYBOOK, Episode
from memory_ops.kinds.task.playbooks.errors import error_lines
from memory_ops.kinds.task.playbooks.lines import Line, Runs, in_order, tasks
from memory_ops.kinds.task.playbooks.matching import RequestKind, topics_in
from memory_ops.kinds.task.playbooks.pitfalls import pitfall_lines
from memory_ops.kinds.task.playbooks.steps import main_runs, step_lines
from memory_ops.kinds.task.playbooks.verbs import asks_for_a_change
from memory_ops.memories.composers import Composed, composes
from memory_ops.memories.search_text import example_cues
from memory_ops.memories.shared_text import COMMON, pooled
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import digest
from memory_ops.models.quotes import BLANK, Quote

_MOST_CUES = 24
_CUE_CHARS = 400
_MOST_NAMED = 3
_DOUBT = 0.4


def episodes_in(drafts: Sequence[Draft]) -> Iterator[Episode]:
    return (
        Episode.model_validate({**draft.observed, "source_id": draft.evidence[0].source_id})
        for draft in drafts
        if not is_edit(draft)
    )


def lines_of(runs: Runs, edits: Sequence[Draft] = ()) -> list[Line]:
    branches = list(explained_branches(runs))
    steps = step_lines(runs, branches)
    sequence = {line.steps[0]: line for line in (*steps, *branches) if line.steps}
    shown = set(sequence)
    lines = [replace(sequence[key], is_numbered=True) for key in in_order(sequence, runs.successes)]
    if branches and (rest := otherwise(runs, shown)):
        lines.append(rest)
        shown.update(rest.steps)
    is_explained = any(line.steps in ((), (runs.goal,)) for line in branches)
    others = list(other_branches(runs, shown, is_explained))
    # The branch that changes nothing is taken before the first change.
    at = next((at for at, x in enumerate(lines) if runs.latest[x.steps[0]].changes), len(lines))
    lines[at:at] = [replace(line, is_numbered=True) for line in branches if not line.steps]
    lines += others
    if _gave_up(runs, [*branches, *others]):
        lines = []
    pitfalls = pitfall_lines(runs, shown)
    return edited(runs, [*lines, *pitfalls, *error_lines(runs, pitfalls)], edits)


class Wording(NamedTuple):
    """What a playbook says, and what that was drawn from."""

    episodes: list[Episode]
    runs: Runs
    lines: list[Line]
    tools: list[str]
    situation: str
    content: str
    quotes: tuple[Quote, ...]


def wording_of(drafts: Sequence[Draft]) -> Wording:
    edits, drafts = [d for d in drafts if is_edit(d)], [d for d in drafts if not is_edit(d)]
    episodes = list(episodes_in(drafts))
    runs = Runs(episodes)
    lines = lines_of(runs, edits)
    content = _content(runs, lines)
    named = dict.fromkeys(key for line in lines for key in line.steps if key in runs.latest)
    tools = list(dict.fromkeys(runs.latest[key].tool for key in named))
    situation = _situation(runs, episodes, drafts, tools)
    # The first quote of an episode is its request, and the rest are words of its commands.
    words = [quote for draft in drafts for quote in (draft.quotes or ())[1:]]
    shown = {quote.words: quote for quote in words if quote.words in content}
    found = [situation, *(q for line in lines for q in line.quotes), *pooled(shown.values(), words)]
    quotes = tuple(quote for quote in found if quote.words)
    return Wording(episodes, runs, lines, tools, situation.passage, content, quotes)


@composes(PLAYBOOK)
def compose(drafts: Sequence[Draft]) -> Composed:
    episodes, runs, lines, tools, situation, content, quotes = wording_of(drafts)
    draft = Draft(
        kind="task",
        when_to_use=situation,
        content=content,
        author=BY_CODE,
        confidence=round(1 - _DOUBT / math.sqrt(max(1, tasks(runs.successes))), 3),
        evidence=(),
        metadata={
            "type": PLAYBOOK,
            "tools": list(tools),
            "runs": len({each.source_id for each in episodes}),
            "successes": len({each.source_id for each in runs.successes}),
            "match": RequestKind.of(main_runs(runs) or episodes, runs.goal).model_dump(),
        },
        quotes=quotes,
    )
    # A step that becomes a branch is still the same step.
    in_content = sorted(lines, key=lambda line: not line.is_numbered)
    keys = [line.key.removeprefix("step ").removeprefix("branch ") for line in in_content]
    cues = _cues(episodes if runs.goal else runs.successes or episodes)
    return Composed(draft, cues, holds=bool(lines), keys=keys)


def _gave_up(runs: Runs, branches: Sequence[Line]) -> bool:
    """Where a change was wanted, look-ups with no reason would teach the next agent to give up."""
    if any(each.changes for each in runs.successes) or branches:
        return False
    return bool(runs.goal) or any(
        asks_for_a_change(each.request) or any(step.hands_over for step in each.steps)
        for each in runs.successes
    )


def _content(runs: Runs, lines: Sequence[Line]) -> str:
    say = runs.say
    steps = [line for line in lines if line.is_numbered]
    text = [say.heading if steps or any(x.section == "branch" for x in lines) else say.no_success]
    text += [f"{number}. {line.text}{line.count}" for number, line in enumerate(steps, 1)]
    text += [f"- {line.text}{line.count}" for line in lines if not line.is_numbered]
    if steps and len(steps) == len(lines) and not any(each.changes for each in runs.successes):
        text.append(say.only_looked)
    return "\n".join(text)


def _situation(
    runs: Runs, episodes: Sequence[Episode], drafts: Sequence[Draft], tools: Sequence[str]
) -> Quote:
    """The most typical request. Its words are the likeliest to be common, and so to be shown."""
    usual = Counter(t for request in _by_task(episodes, "request") for t in topics_in(request))
    # A failed run may be here for what it did, and have asked for something else.
    main = {(each.source_id, each.position) for each in main_runs(runs)}

    def typicality(at: int) -> tuple[bool, bool, int, float]:
        each, its = episodes[at], topics_in(episodes[at].request)
        unshown = sum(usual[topic] < COMMON for topic in its) + each.request.count(BLANK)
        worth = sum(usual[topic] for topic in its) / math.sqrt(len(each.request) + 1)
        return (each.source_id, each.position) in main, len(its) > 1, -unshown, worth

    lead = max(range(len(episodes)), key=typicality)
    say = phrases_in(episodes[lead].language)
    names = say.comma.join(f"`{tool}`" for tool in tools[-_MOST_NAMED:])
    by_tools = say.no_request.format(actions=names) if names else None
    requests = [replace(d.quotes[0], outline=say.request_about) for d in drafts if d.quotes]
    if not episodes[lead].request or len(requests) < len(drafts):
        return Quote("", passage=by_tools or "…")
    when = say.request.format(goal=episodes[lead].request)
    return pooled([replace(requests[lead], passage=when, instead=by_tools)], requests)[0]


def _cues(episodes: Sequence[Episode]) -> list[str]:
    """A sample that is drawn by hash, so that most runs leave it, and the vector, as they are."""
    sample = sorted(_by_task(episodes, "cue"), key=digest)[:_MOST_CUES]
    return example_cues(cue[:_CUE_CHARS] for cue in sample)


def _by_task(episodes: Sequence[Episode], field: str) -> list[str]:
    """One for each task, and a success's where there is one."""
    first: dict[str, str] = {}
    for each in sorted(episodes, key=lambda each: not each.succeeded):
        first.setdefault(each.task, getattr(each, field))
    return list(dict.fromkeys(filter(None, first.values())))
