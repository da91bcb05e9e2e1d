"""Which playbook an episode belongs to.

It goes by words and tools, with no vector, so that it can run inside the commit: two workers that
meet a new kind of request at once then still make one playbook.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.task.playbooks.verbs import (
    asks_for_a_change,
    says_verb,
    verb_of,
    without_verbs,
)
from memory_ops.models.ids import digest
from memory_ops.text.shapes import PLACEHOLDER
from memory_ops.text.vocabulary import PLAIN
from memory_ops.text.words import topics

# How alike the requests' words must be, the less the more else agrees.
_WITH_THE_SAME_VERB = 0.25
_BY_WORDS_ALONE = 0.45
_IN_THE_SAME_WORDS = 0.7
_USUAL = 1 / 3
_CONDITION = re.compile(r"(?i)\b(?:if|unless)\b|如果")


class RequestKind(BaseModel):
    """What a playbook, or one episode, is for.

    It is kept in the memory's metadata, which anyone may see, so a step is a digest of its key.
    """

    requests: Sequence[str] = Field(default=(), exclude=True)
    goal: str | None = None
    verb: str = ""
    changes: list[str] = []
    looks: list[str] = []
    arguments: list[str] = []
    """Those of its changes. They tell closing a ticket from assigning it with the same tool."""
    is_question: bool = False
    """Look-ups and an answer settled it, with nothing declined."""

    @classmethod
    def of(cls, episodes: Sequence[Episode], goal: str | None) -> Self:
        steps = {s.key: s for each in episodes for s in each.steps if not s.hands_over}
        counts = Counter(key for each in episodes for key in each.by_key if key in steps)
        usual = [steps[key] for key, count in counts.items() if count >= _USUAL * len(episodes)]
        given = Counter(n for e in episodes for s in e.steps if s.changes for n in s.arguments)
        verb = verb_of(goal, steps) if goal else ""
        is_shared = verb in PLAIN or (goal in steps and not steps[goal].command)
        return cls(
            requests=[each.request for each in episodes],
            goal=goal and _digest(goal),
            verb=verb if is_shared else "",
            changes=sorted(_digest(step.key) for step in usual if step.changes),
            looks=sorted(_digest(step.key) for step in usual if not step.changes),
            arguments=sorted(_digest(name) for name, n in given.items() if 2 * n > len(episodes)),
            is_question=all(map(_is_question, episodes)),
        )

    def goal_among(self, tools: Sequence[str]) -> str | None:
        return next((tool for tool in tools if _digest(tool) == self.goal), None)

    @classmethod
    def of_playbook(cls, metadata: Mapping[str, Any], cues: Sequence[str] = ()) -> Self:
        """An import doesn't check metadata, so what can't be read matches nothing."""
        try:
            return cls.model_validate({**metadata.get("match", {}), "requests": cues})
        except (TypeError, ValidationError):
            return cls()

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(topic for text in self.requests for topic in topics_in(text))

    @cached_property
    def subjects(self) -> set[str]:
        return {topic for text in self.requests for topic in topics_in(without_verbs(text))}

    def asks_for(self, other: Self) -> bool:
        """Whether most of its requests have the verb of the other's goal."""
        return 2 * sum(says_verb(text, other.verb) for text in self.requests) > len(self.requests)


def topics_in(request: str) -> set[str]:
    return topics(PLACEHOLDER.sub(" ", request))


def best_fit(episode: RequestKind, playbooks: Mapping[str, RequestKind]) -> str | None:
    fits = {id_: found for id_, kind in playbooks.items() if (found := _fit(episode, kind))}
    return max(fits, key=fits.__getitem__, default=None)


def _fit(episode: RequestKind, playbook: RequestKind) -> tuple[int, float] | None:
    """The greater the better, or None if they are different kinds of request."""
    alike = _cosine(episode.words, playbook.words)
    # One tool may send a report and an apology, but then neither words nor look-ups agree.
    share_a_look = not set(episode.looks).isdisjoint(playbook.looks)
    share_a_subject = not playbook.words.keys().isdisjoint(episode.subjects)
    is_related = share_a_subject or share_a_look or not (episode.looks and playbook.looks)
    if episode.goal and playbook.goal:
        return (4, alike) if episode.goal == playbook.goal and is_related else None
    # The same words may call for another change, or for none. That is a branch.
    is_idle = not episode.changes and (share_a_look or not episode.looks) and share_a_subject
    if (alike >= _WITH_THE_SAME_VERB or is_idle) and episode.asks_for(playbook):
        return 3, alike
    has_goal = episode.goal or playbook.goal
    if episode.is_question and playbook.is_question and not has_goal:
        if episode.looks == playbook.looks:
            return 3, alike
        if not _is_nested(episode.looks, playbook.looks):
            return (3, alike) if alike >= _IN_THE_SAME_WORDS else None
    is_same_use = _is_nested(episode.arguments, playbook.arguments)
    if not has_goal and alike >= _BY_WORDS_ALONE:
        return 3, alike
    if is_related and is_same_use and _mostly_same(episode.changes, playbook.changes):
        return 2, alike
    if alike >= _WITH_THE_SAME_VERB and playbook.asks_for(episode):
        return 1, alike
    if episode.changes and playbook.changes:
        return None
    # "When does my plan renew?" is no request to cancel it.
    is_other = has_goal and (episode.is_question or playbook.is_question)
    return (1, alike) if alike >= (_IN_THE_SAME_WORDS if is_other else _BY_WORDS_ALONE) else None


def _is_question(episode: Episode) -> bool:
    """ "If it is late, cancel it" is none, even where look-ups were all that it took."""
    may_change = _CONDITION.search(episode.cue) or asks_for_a_change(episode.request)
    only_looked = all(step.only_looks for step in episode.steps)
    return bool(episode.succeeded and only_looked and not (episode.refusal or may_change))


def _is_nested(ours: list[str], theirs: list[str]) -> bool:
    return set(ours) <= set(theirs) or set(theirs) <= set(ours)


def _mostly_same(ours: list[str], theirs: list[str]) -> bool:
    return bool(ours) and 2 * len(set(ours).intersection(theirs)) > len({*ours, *theirs})


def _digest(key: str) -> str:
    return digest(key)[:8]


def _cosine(ours: Counter[str], theirs: Counter[str]) -> float:
    shared = sum(count * theirs[topic] for topic, count in ours.items())
    return shared and shared / (math.hypot(*ours.values()) * math.hypot(*theirs.values()))
