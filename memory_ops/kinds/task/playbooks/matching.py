"""Which playbook an episode belongs to.

It goes by words and tools, with no vector, so that it can run inside the commit: two workers that
meet a new kind of request at once then still make one playbook.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.task.playbooks.verbs import names_verb
from memory_ops.text.shapes import PLACEHOLDER
from memory_ops.text.words import topics

# How alike the requests' words must be, the less the more else agrees.
_WITH_THE_SAME_STEPS = 0.1
_WITH_THE_SAME_VERB = 0.25
_BY_WORDS_ALONE = 0.45


@dataclass(frozen=True)
class RequestKind:
    """What a playbook, or one episode, is for."""

    requests: Sequence[str]
    goal: str | None
    changes: frozenset[str]
    looks: frozenset[str]

    @classmethod
    def of(cls, episode: Episode) -> "RequestKind":
        looks = frozenset(s.key for s in episode.steps if not (s.changes or s.hands_over))
        return cls([episode.request], episode.goal, episode.changes, looks)

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(topic for text in self.requests for topic in topics_in(text))

    def asks_for(self, other: "RequestKind") -> bool:
        """Whether most of its requests have the verb of the other's goal."""
        keys = other.changes | other.looks
        naming = [t for t in self.requests if other.goal and names_verb(t, other.goal, keys)]
        return 2 * len(naming) > len(self.requests)


def topics_in(request: str) -> set[str]:
    return topics(PLACEHOLDER.sub(" ", request))


def fit(episode: RequestKind, playbook: RequestKind) -> tuple[int, float] | None:
    """The greater the better, or None if they are different kinds of request."""
    alike = _cosine(episode.words, playbook.words)
    # One tool may send a report and an apology, but then neither words nor look-ups agree.
    is_related = alike >= _WITH_THE_SAME_STEPS or not (
        episode.looks and playbook.looks and episode.looks.isdisjoint(playbook.looks)
    )
    if episode.goal and playbook.goal:
        return (4, alike) if episode.goal == playbook.goal and is_related else None
    # The same words may call for another change, or for none. That is a branch.
    if alike >= _WITH_THE_SAME_VERB and episode.asks_for(playbook):
        return 3, alike
    has_goal = episode.goal or playbook.goal
    if not has_goal and alike >= _WITH_THE_SAME_VERB and episode.changes & playbook.changes:
        return 2, alike
    if is_related and _mostly_same(episode.changes, playbook.changes):
        return 2, alike
    if alike >= _WITH_THE_SAME_VERB and playbook.asks_for(episode):
        return 1, alike
    if has_goal and episode.changes and playbook.changes:
        return None
    is_same_question = not has_goal and _mostly_same(episode.looks, playbook.looks)
    enough = _WITH_THE_SAME_VERB if is_same_question else _BY_WORDS_ALONE
    return (1, alike) if alike >= enough or (is_same_question and not episode.words) else None


def _mostly_same(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return bool(ours) and 2 * len(ours & theirs) >= len(ours | theirs)


def _cosine(ours: Counter[str], theirs: Counter[str]) -> float:
    shared = sum(count * theirs[topic] for topic, count in ours.items())
    return shared and shared / (math.hypot(*ours.values()) * math.hypot(*theirs.values()))
