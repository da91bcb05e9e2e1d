"""Composing the lesson on one error from all the runs that met it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from pydantic import JsonValue

from memory_ops.kinds.task.errors.fixed import slots_of
from memory_ops.kinds.task.errors.quoting import Pool, Text, hidden
from memory_ops.kinds.task.errors.records import Fix, Observation
from memory_ops.kinds.task.errors.wording import Wording, wording_in
from memory_ops.memories.composers import Composed, composes
from memory_ops.memories.shared_text import COMMON
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import BLANK, Quote
from memory_ops.text.words import topics

TYPE = "recovery"

_MOST_FIXES = 3
_MOST_NAMES = 3
_RARE = 0.2
"""A fix with fewer runs than this share of the commonest's is left out."""
_MOST_DOUBTS = 3
_DOUBT_OF_ONE_RUN = 0.3

_T = TypeVar("_T")


class _Use(NamedTuple):
    """One run's use of a fix."""

    fix: Fix
    seen: Observation
    draft: Draft

    @property
    def counts(self) -> bool:
        return self.fix.is_harmless or not self.seen.run_failed


@composes(TYPE)
def lesson_from(drafts: Sequence[Draft]) -> Composed:
    runs = in_order([(Observation.model_validate(d.observed), d) for d in drafts], _time)
    say, pool = wording_in(commonest([seen.language for seen, _ in runs])), Pool(drafts)
    fixes = _standing(runs)
    text = Text(say.heading if fixes else say.withdrawn)
    needs = [tool for uses in fixes for tool in _write(text, uses, say, pool)]
    content, quotes = text.finished()

    met = [(seen, draft) for seen, draft in runs if seen.error]
    when, of_error = _situation(met, fixes, say, pool) if met else (BLANK, [])
    is_shell = any(seen.is_shell for seen, _ in met)
    # The tool that failed comes first, unless it is none.
    tools = [seen.tool for seen, _ in met if not seen.is_no_tool]
    metadata: dict[str, JsonValue] = {
        "type": TYPE,
        "tools": list(dict.fromkeys(tools if is_shell else tools + needs)),
    }
    backing = sum(use.counts for uses in fixes for use in uses)
    lesson = replace(
        drafts[0],
        when_to_use=when,
        content=content,
        confidence=round(1 - _DOUBT_OF_ONE_RUN / math.sqrt(backing), 3) if backing else 0,
        metadata={**metadata, "shell": True} if is_shell else metadata,
        quotes=(*of_error, *quotes),
    )
    return Composed(lesson, holds=bool(fixes), keys=[uses[0].fix.key for uses in fixes])


def in_order(runs: Sequence[_T], time_of: Callable[[_T], float | None]) -> list[_T]:
    """Oldest first. A run with no time of its own stays after those that arrived before it."""
    latest, times = -math.inf, []
    for run in runs:
        time = time_of(run)
        latest = max(latest, time or latest)
        times.append(time or latest)
    return [runs[at] for at in sorted(range(len(runs)), key=times.__getitem__)]


def commonest(values: Sequence[_T]) -> _T:
    return Counter(values).most_common(1)[0][0]


def _time(run: tuple[Observation, Draft]) -> float | None:
    return run[0].time.timestamp() if run[0].time else None


def _standing(runs: Sequence[tuple[Observation, Draft]]) -> list[list[_Use]]:
    """The fixes to give, the commonest first, each with its uses."""
    by_key: defaultdict[str, list[_Use]] = defaultdict(list)
    doubts: Counter[str] = Counter()
    for seen, draft in runs:
        for key, uses in list(by_key.items()) if seen.in_vain or seen.missing else ():
            # Where a value can be had from two tools, one of them may go and the fix stay.
            by_key[key] = [use for use in uses if set(use.fix.needs).isdisjoint(seen.removed)]
            needs = uses[-1].fix.needs if uses else ()
            doubts[key] += key in seen.in_vain or not set(needs).isdisjoint(seen.missing)
        for fix in seen.fixes:
            by_key[fix.key].append(_Use(fix, seen, draft))
            doubts[fix.key] = 0

    def backing(uses: Sequence[_Use]) -> tuple[int, int]:
        return sum(use.counts for use in uses), sum(not use.seen.run_failed for use in uses)

    left = [uses for key, uses in by_key.items() if doubts[key] < min(_MOST_DOUBTS, len(uses) + 1)]
    chosen: list[list[_Use]] = []
    while left and len(chosen) < _MOST_FIXES:
        best = max(left, key=backing)
        if backing(best)[0] <= (_RARE * backing(chosen[0])[0] if chosen else 0):
            break
        chosen.append(best)
        # A change to a script goes by several terms, and its run backs only one of them.
        spoken_for = {id(use.draft) for use in best if use.fix.code}
        left = [[u for u in uses if id(u.draft) not in spoken_for] for uses in left if uses != best]
    return chosen


def _write(text: Text, uses: Sequence[_Use], say: Wording, pool: Pool) -> tuple[str, ...]:
    """Adds the line of one fix, and gives the tools that it names."""
    counted = [use for use in uses if use.counts]
    # One run that took a step of its own accord shows that no tool's output planted it.
    fix, _, draft = min(reversed(counted), key=lambda use: len(use.fix.prompted))
    sources: tuple[str, ...] = ()
    if fix.moves[0].how in ("look_up", "choose"):
        alike = [use.fix for use in counted if use.fix.prompted == fix.prompted]
        named = Counter(each.moves[0].using for each in alike)
        sources = tuple(tool for tool, count in named.most_common(2) if 3 * count >= len(alike))
    said = say.fix(fix.moves, sources)
    if _most(counted, lambda each: each.with_user):
        said = say.with_user.format(fix=said)
    runs = say.count(len(counted))
    if failed := len(uses) - len(counted):
        runs += say.some_failed.format(count=failed)
    quotes = [*pool.words(draft, *slots_of(fix)), *pool.steps(draft, fix.prompted)]
    text.line(say.line.format(fix=said[0].upper() + said[1:], runs=runs), quotes)

    if _most(counted, lambda each: each.was_made_up):
        text.detail(say.made_up)
    examples = Counter(use.fix.example for use in counted if use.fix.example)
    shown: set[str] = set()
    for (new, old), count in examples.most_common():
        if not shown or (count > 1 and new not in shown and len(shown) < _MOST_NAMES):
            shown.add(new)
            its_draft = next(use.draft for use in counted if use.fix.example == (new, old))
            text.detail(say.example.format(new=new, old=old), pool.words(its_draft, new, old))
    if code := _most_shareable(pool, [(use.fix.code, use.draft) for use in counted]):
        text.detail(say.code.format(code=code[0]), code[1], with_blanks=True)
    sentences = [(sentence, use.draft) for use in counted for sentence in use.fix.diagnosis]
    if diagnosis := _most_shareable(pool, sentences):
        text.detail(say.diagnosis.format(sentence=diagnosis[0]), diagnosis[1])
    return sources or fix.needs


def _most(uses: Sequence[_Use], has: Callable[[Fix], bool]) -> bool:
    return 2 * sum(has(use.fix) for use in uses) >= len(uses)


def _most_shareable(
    pool: Pool, texts: Sequence[tuple[str, Draft]]
) -> tuple[str, list[Quote]] | None:
    """Among those that anyone may see, the one that has most in common with other runs'."""
    texts = [(text, draft) for text, draft in texts if text][-30:]
    about = [(topics(text), draft) for text, draft in texts]

    def rank(at: int) -> tuple[bool, int, int]:
        (text, draft), ours = texts[at], about[at][0]
        shared = sum(len(ours & theirs) for theirs, other in about if other is not draft)
        return bool(hidden(pool.words(draft, text))) and bool(shared), -shared, at

    if not texts:
        return None
    text, draft = texts[min(range(len(texts)), key=rank)]
    return text, pool.words(draft, text)


def _situation(
    met: Sequence[tuple[Observation, Draft]], fixes: Sequence[list[_Use]], say: Wording, pool: Pool
) -> tuple[str, list[Quote]]:
    named = [(use.seen, use.draft) for uses in fixes for use in uses] or met
    counts = Counter(seen.action for seen, _ in named)
    actions = [each for each, _ in counts.most_common(_MOST_FIXES if met[0][0].is_no_tool else 1)]
    action = say.or_.join(f"`{each}`" for each in actions)
    seen, draft = next((seen, draft) for seen, draft in named if seen.action == actions[0])
    stand_in = say.a_command if seen.is_shell else f"`{seen.tool}`"
    quotes = [replace(q, passage=action, instead=stand_in) for q in pool.words(draft, action)]
    error = say.quoted.format(error=seen.error)
    origins = tuple(dict.fromkeys(seen.origin for seen, _ in met))[:COMMON]
    quotes.append(Quote(seen.error, origins, True, error, seen.outline, error_of=seen.tool))
    return say.fails_with.format(action=action, error=error), quotes
