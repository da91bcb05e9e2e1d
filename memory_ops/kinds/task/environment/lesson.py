"""Composing a workspace's facts about its environment from the runs that worked in it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from memory_ops.kinds.task.environment.records import Fact, Observation, Topic
from memory_ops.kinds.task.environment.wording import Wording, wording_in
from memory_ops.kinds.task.errors import wording as error_wording
from memory_ops.kinds.task.errors.lesson import commonest, in_order
from memory_ops.kinds.task.errors.quoting import Pool, Text, hidden
from memory_ops.memories.composers import Composed, composes
from memory_ops.models.drafts import Draft
from memory_ops.text.vocabulary import PLAIN
from memory_ops.traces.runners import Purpose
from memory_ops.traces.shell import simple_commands

TYPE = "environment"
CUE = "codingenvironment"
"""A word that no request has. It finds the facts that every coding task gets."""

_MOST_LINES: dict[Topic, int] = {"first": 3, "missing": 4, "use": 6, "said": 6}
_USUAL_LINES = 2
_RUNS_FOR_A_SCRIPT = 3
_LATEST = 20
_RARE = 0.2
_DOUBTS_TO_WITHDRAW = 3
_DOUBT_OF_ONE_RUN = 0.3


class _Use(NamedTuple):
    fact: Fact
    draft: Draft


@composes(TYPE)
def facts_from(drafts: Sequence[Draft]) -> Composed:
    runs = [(Observation.model_validate(draft.observed), draft) for draft in drafts]
    runs = in_order(runs, lambda run: run[0].time.timestamp() if run[0].time else None)
    language = commonest([seen.language for seen, _ in runs])
    say, pool, lines = wording_in(language), Pool(drafts), _standing(runs)
    is_told = any(uses[0].fact.topic in ("use", "said") for uses in lines)
    text = Text(say.corrections if is_told else say.commands if lines else say.withdrawn)
    for uses in lines:
        count = error_wording.wording_in("zh" if language == "zh" else "en").count(len(uses))
        _write(text, uses, count, say, pool)
    content, quotes = text.finished()
    backing = max(map(len, lines), default=0)
    lesson = replace(
        drafts[0],
        when_to_use=say.situation,
        content=content,
        confidence=round(1 - _DOUBT_OF_ONE_RUN / math.sqrt(backing), 3) if backing else 0,
        quotes=quotes,
    )
    keys = [f"{fact.topic} {fact.subject} {fact.what}" for (*_, (fact, _)) in lines]
    return Composed(lesson, [CUE], holds=bool(lines), keys=keys)


def doubt_of(fact: Fact, seen: Observation) -> int:
    """How far a later run speaks against a fact."""
    if fact.topic == "missing":
        return _DOUBTS_TO_WITHDRAW if fact.subject in seen.ran else 0
    if fact.topic == "use":
        return _DOUBTS_TO_WITHDRAW if fact.what in seen.rejected else 0
    if fact.topic in ("said", "script"):
        return 0
    if any(each.program in seen.rejected for each in simple_commands(fact.what)):
        return _DOUBTS_TO_WITHDRAW
    if fact.topic == "first":
        return fact.subject in seen.ran and fact.step not in seen.ran
    return 2 * (fact.what in seen.broken)


def _standing(runs: Sequence[tuple[Observation, Draft]]) -> list[list[_Use]]:
    """For each line, the uses that no newer runs contradict."""
    uses: defaultdict[tuple[Topic, str, str], list[_Use]] = defaultdict(list)
    doubts: Counter[tuple[Topic, str, str]] = Counter()
    for seen, draft in runs:
        for key, its_uses in uses.items():
            doubts[key] += doubt_of(its_uses[-1].fact, seen)
        for fact in seen.facts:
            uses[fact.topic, fact.subject, fact.what].append(_Use(fact, draft))
            doubts[fact.topic, fact.subject, fact.what] = 0
    places = {id(draft): at for at, (_, draft) in enumerate(runs)}
    lines: defaultdict[tuple[Topic, str], list[_Use]] = defaultdict(list)
    for key, its_uses in uses.items():
        if doubts[key] < _DOUBTS_TO_WITHDRAW:
            lines[key[:2]] += its_uses
    kept = []
    for topic in get_args(Topic):
        its_lines = [
            sorted(line, key=lambda use: places[id(use.draft)])
            for (about, _), line in lines.items()
            if about == topic and _is_sure(line)
        ]
        its_lines.sort(key=lambda line: (len(line), places[id(line[-1].draft)]), reverse=True)
        if topic == "script":  # one change goes by several terms
            its_lines = list({line[0].fact.other: line for line in its_lines[::-1]}.values())[::-1]
        least = _RARE * len(its_lines[0]) if its_lines and topic in get_args(Purpose) else 0
        most = _MOST_LINES.get(topic, _USUAL_LINES)
        kept += [line for line in its_lines if len(line) >= least][:most]
    return kept


def _is_sure(line: Sequence[_Use]) -> bool:
    """A strange name that one run couldn't find may be its own invention."""
    fact = line[0].fact
    if fact.topic == "script":
        return len(line) >= _RUNS_FOR_A_SCRIPT
    return fact.topic != "missing" or len(line) > 1 or bool(fact.other) or fact.what in PLAIN


def _write(text: Text, uses: Sequence[_Use], count: str, say: Wording, pool: Pool) -> None:
    is_told = uses[0].fact.topic in ("use", "said")
    latest = [use.fact.what for use in uses[::-1][:_LATEST]]
    what = uses[-1].fact.what if is_told else commonest(latest)
    alike = [use for use in uses[::-1] if use.fact.what == what]
    fact, draft = min(alike, key=lambda use: len(use.fact.prompted))
    in_line = [fact.what, fact.other] if fact.topic in ("first", "use") else [fact.what]
    quotes = [*pool.words(draft, *in_line), *pool.steps(draft, fact.prompted)]
    if fact.topic == "said":
        quotes = [pool.sentence(draft, fact.what)]
    elif fact.topic == "script":
        quotes.append(pool.sentence(draft, fact.other))
    said = say.facts[fact.topic].format(what=fact.what, other=fact.other)
    text.line(say.line.format(fact=said, runs=count), quotes)

    def detail(phrase: str, field: str, among: Sequence[_Use]) -> None:
        found = [(v, pool.words(u.draft, v)) for u in among if (v := getattr(u.fact, field))]
        if found:
            value, its_quotes = min(found, key=lambda each: (hidden(each[1]), "." not in each[0]))
            text.detail(phrase.format(**{field: value}), its_quotes)

    if fact.topic == "use":
        text.detail(say.said.format(said=fact.said), [pool.sentence(draft, fact.said)])
    elif fact.topic == "script":
        detail(say.code, "code", alike)
    elif fact.topic == "missing":
        detail(say.instead, "other", alike)
    elif fact.topic in get_args(Purpose):
        of_its_kind = [
            use for use in uses[::-1] if ("<path>" in use.fact.what) == ("<path>" in what)
        ]
        detail(say.target, "target", of_its_kind if "<" in what else [])
        if all(use.fact.folder for use in alike):
            detail(say.folder, "folder", alike)
        detail(say.in_vain, "other", [use for use in uses[::-1] if use.fact.other != what])
