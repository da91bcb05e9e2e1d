from collections import defaultdict

import pytest

from memory_ops.kinds.task.attempt import Attempt
from memory_ops.kinds.task.environment.drafts import environment_drafts
from memory_ops.kinds.task.errors.drafts import error_drafts
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.memories.composers import composed
from memory_ops.models.sources import Trajectory


def _memories(drafts_of, runs):
    by_key = defaultdict(list)
    for number, run in enumerate(runs):
        parsed = ParsedAttempt(Attempt(f"s{number}", Trajectory(**run), run["score"]))
        for draft in drafts_of(parsed):
            by_key[draft.repeat_key].append(draft)
    return [lesson.draft for lesson in map(composed, by_key.values()) if lesson.holds]


@pytest.fixture
def lessons():
    """The error lessons that some runs give, in their whole wording."""
    return lambda *runs: _memories(lambda run: error_drafts(run, run.attempt.score == 0), runs)


@pytest.fixture
def facts():
    """All that some runs give on their environment, as one text."""
    return lambda *runs: "\n".join(draft.content for draft in _memories(environment_drafts, runs))
