"""Which playbook an episode belongs to.

It goes by words and tools, with no vector, so that it can run inside the commit: two workers that
meet a new kind of request at once then still make one playbook.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.task.playbooks.verbs import says_verb, verb_of, without_verbs
from memory_ops.models.ids import digest
from memory_ops.text.shapes import PLACEHOLDER
from memory_ops.text.vocabulary import PLAIN
from memory_ops.text.words import topics

# How alike the requests' words must be, the less the more else agrees.
_WITH_THE_SAME_VERB = 0.25
_BY_WORDS_ALONE = 0.45
_USUAL = 1 / 3


class RequestKind(BaseModel):
    """What a playbook, or one episode, is for.

    It is kept in the memory's metadata, which anyone may see, so a step is a digest of its key.
    """

    requests: Sequence[str] = Field(default=(), exclude=True)
    goal: str | None = None
    verb: str = ""
    changes: list[str] = []
    looks: list[str] = []

    @classmethod
    def of(cls, episodes: Sequence[Episode], goal: str | None) -> Self:
        steps = {s.key: s for each in episodes for s in each.steps if not s.hands_over}
        counts = Counter(key for each in episodes for key in each.by_key if key in steps)
        usual = [steps[key] for key, count in counts.items() if count >= _USUAL * len(episodes)]
        verb = verb_of(goal, steps) if goal else ""
        is_shared = verb in PLAIN or (goal in steps and not steps[goal].command)
        return cls(
            requests=[each.request for each in episodes],
            goal=goal and _digest(goal),
            verb=verb if is_shared else "",
            changes=sorted(_digest(step.key) for step in usual if step.changes),
            looks=sorted(_digest(step.key) for step in usual if not step.changes),
        )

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
    is_idle = not episode.changes and share_a_look and alike > 0
    if (alike >= _WITH_THE_SAME_VERB or is_idle) and episode.asks_for(playbook):
        return 3, alike
    has_goal = episode.goal or playbook.goal
    if not has_goal and alike >= _BY_WORDS_ALONE:
        return 3, alike
    if is_related and _mostly_same(episode.changes, playbook.changes):
        return 2, alike
    if alike >= _WITH_THE_SAME_VERB and playbook.asks_for(episode):
        return 1, alike
    if has_goal and episode.changes and playbook.changes:
        return None
    is_same_question = not has_goal and _mostly_same(episode.looks, playbook.looks)
    enough = _WITH_THE_SAME_VERB if is_same_question else _BY_WORDS_ALONE
    return (1, alike) if alike >= enough or (is_same_question and not episode.words) else None


def _mostly_same(ours: list[str], theirs: list[str]) -> bool:
    return bool(ours) and 2 * len(set(ours).intersection(theirs)) >= len({*ours, *theirs})


def _digest(key: str) -> str:
    return digest(key)[:8]


def _cosine(ours: Counter[str], theirs: Counter[str]) -> float:
    shared = sum(count * theirs[topic] for topic, count in ours.items())
    return shared and shared / (math.hypot(*ours.values()) * math.hypot(*theirs.values()))
