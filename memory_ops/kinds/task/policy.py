"""Finding the rule in the system prompt that an agent gave in its own words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.text.vocabulary import FUNCTION, PLAIN, Vocabulary, among, words_in
from memory_ops.text.words import topics

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_RESTRICTS = re.compile(
    r"\b(?:cannot|can['’]t|not|never|only|must|unless)\b|不能|不允许|不得|不可|不支持|只能|必须|仅",
    re.I,
)
_LONGEST = 300
_LONGEST_LINE = 450
_FEWEST_SHARED = 3
_LEAST_SHARE = 0.4
_MOST_ADDED = 0.4


def rule_behind(reason: str, runs: Sequence[ParsedAttempt]) -> str | None:
    """The system prompt's sentence that says the same, or the reason if it is in those words."""
    return nearest_rule(reason, runs) or (reason if _is_restated(reason, runs) else None)


def _is_restated(reason: str, runs: Sequence[ParsedAttempt]) -> bool:
    policy = Vocabulary(*(run.policy for run in runs))
    added = words_in(reason, among(FUNCTION, policy))
    is_plain = not words_in(reason, among(FUNCTION, policy, PLAIN))
    return is_plain and len(added) <= _MOST_ADDED * len(words_in(reason))


def nearest_rule(
    reason: str, runs: Sequence[ParsedAttempt], *, whole_line: bool = False
) -> str | None:
    """With `whole_line`, the sentence comes with its neighbours, which may hold its exceptions."""
    given = topics(reason)
    shares = {}
    for sentence, its_topics in (rule for run in runs for rule in _rules_in(run.policy)):
        shared = len(given & its_topics)
        if shared >= _FEWEST_SHARED:
            shares[sentence] = 2 * shared / (len(given) + len(its_topics))
    best = max(shares, key=shares.__getitem__, default=None)
    if not best or shares[best] < _LEAST_SHARE:
        return None
    lines = (line.strip("-*• \t") for run in runs for line in run.policy.splitlines())
    line = next((line for line in lines if best in line), best)
    return line if whole_line and len(line) <= _LONGEST_LINE else best


@lru_cache(maxsize=8)  # a policy is the workspace's own words, and no user's
def _rules_in(policy: str) -> tuple[tuple[str, frozenset[str]], ...]:
    """The sentences that restrict something, each with its topics."""
    return tuple(
        (sentence.strip("-*• \t"), frozenset(topics(sentence)))
        for sentence in _SENTENCE_END.split(policy)
        if len(sentence) <= _LONGEST and _RESTRICTS.search(sentence)
    )
