import pytest

from memory_ops.kinds.task.attempt import Attempt
from memory_ops.kinds.task.extract import extract
from memory_ops.kinds.task.playbooks.compose import compose
from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.task.playbooks.matching import RequestKind, best_fit
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.memories.shared_text import Reader, shown
from memory_ops.models.quotes import Private
from memory_ops.models.sources import Trajectory
from memory_ops.settings.task import TaskSettings


@pytest.fixture
def drafts():
    def of(*runs):
        attempts = [Attempt(f"s{n}", Trajectory(**run), run["score"]) for n, run in enumerate(runs)]
        found = [extract(ParsedAttempt(each), each.score, TaskSettings()) for each in attempts]
        return [d for its in found for d in its if d.metadata["type"] == "playbook"]

    return of


@pytest.fixture
def playbooks(drafts):
    """Those that these runs give, as a stranger reads them, with no ledger."""

    def of(*runs):
        groups, kinds = {}, {}
        for draft in drafts(*runs):
            episode = Episode.model_validate(draft.observed)
            home = best_fit(RequestKind.of([episode], episode.goal), kinds) or str(len(groups) + 1)
            groups.setdefault(home, []).append(draft)
            composed = compose(groups[home])
            kinds[home] = RequestKind(**composed.draft.metadata["match"], requests=composed.cues)
        held = [each.draft for each in map(compose, groups.values()) if each.holds]
        read = [shown(Private(d.when_to_use, d.content, d.tools, d.quotes), Reader()) for d in held]
        return [each for each in read if each.content]

    return of
