"""Which attempts at a task are worth the LLM's reading."""

import json
from collections.abc import Hashable, Sequence
from string import ascii_uppercase

from memory_ops.kinds.task.llm.playbooks import Playbook
from memory_ops.kinds.task.llm.transcript import Transcript
from memory_ops.kinds.task.run import ParsedAttempt


def to_read(
    runs: Sequence[ParsedAttempt], playbooks: Sequence[Playbook], threshold: float
) -> tuple[list[Transcript], list[Transcript]]:
    """All the attempts, and those of them that are to be learned from."""
    chosen = _worth_reading(runs, playbooks, threshold)
    in_order = zip(ascii_uppercase, dict.fromkeys([*chosen, *runs]), strict=False)
    transcripts = [its for letter, run in in_order if (its := Transcript(letter, run)).entries]
    return transcripts, [each for each in transcripts if each.run in chosen]


def _worth_reading(
    runs: Sequence[ParsedAttempt], playbooks: Sequence[Playbook], threshold: float
) -> list[ParsedAttempt]:
    """Of the new among `runs`, those with news, and one of any that did the same."""
    scores = [run.attempt.score for run in runs if run.attempt.earlier]
    # The first success at a task that has failed shows what the failures lacked.
    always_failed = bool(scores) and all(its is not None and its < threshold for its in scores)
    chosen: dict[Hashable, ParsedAttempt] = {}
    for run in runs:
        is_first_success = always_failed and (run.attempt.score or 0) >= threshold
        if not run.attempt.earlier and (is_first_success or not _only_confirms(run, playbooks)):
            chosen.setdefault(_what_it_did(run), run)
    return list(chosen.values())


def _only_confirms(run: ParsedAttempt, playbooks: Sequence[Playbook]) -> bool:
    its = [playbook for playbook in playbooks if run in playbook.episodes]
    has_news = run.attempt.trajectory.feedback or any(step.error for step in run.steps)
    return bool(its) and not has_news and all(playbook.is_confirmed_by(run) for playbook in its)


def _what_it_did(run: ParsedAttempt) -> Hashable:
    """Equal for attempts that made the same changes, met the same errors and scored the same."""
    attempt = run.attempt
    if attempt.score is None or not run.actions:
        return attempt.source_id
    changes = frozenset(
        json.dumps(
            [action.key, None if action.hands_over else action.step.arguments], sort_keys=True
        )
        for action in run.actions
        if action.step.worked and not action.only_looks
    )
    errors = frozenset(step.error for step in run.steps if step.error)
    return attempt.score, attempt.trajectory.feedback, changes, errors
