"""The playbooks that some new runs will join, as the LLM is shown them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from memory_ops.kinds.task.playbooks.compose import Wording, episodes_in, wording_of
from memory_ops.kinds.task.playbooks.confirming import is_explained, repeats_a_success
from memory_ops.kinds.task.playbooks.edits import bullet, is_edit
from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.task.playbooks.matching import RequestKind, best_fit
from memory_ops.kinds.task.playbooks.observe import draft_of, episodes_of
from memory_ops.kinds.task.playbooks.placing import request_kinds, stored_playbooks
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.ledger import contributions
from memory_ops.memories.composers import WINDOW
from memory_ops.memories.shared_text import Reader, blanked
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import new_id
from memory_ops.models.lazy import lazy


class ShownLine(NamedTuple):
    key: str
    text: str
    """As anyone may see it, or the LLM could copy one user's words into another's edit."""
    written: str | None
    """Its whole text, if an LLM wrote it."""


class Playbook:
    """It is composed only if its lines are asked for. Most runs repeat what it knows."""

    def __init__(
        self, stored: Sequence[Draft], new: Sequence[tuple[ParsedAttempt, Episode]], is_served: bool
    ) -> None:
        self._stored, self._new, self._is_served = stored, new, is_served
        self.episodes = dict(reversed(new))
        """Those that join it now."""

    def is_confirmed_by(self, run: ParsedAttempt) -> bool:
        return all(self._confirms(episode) for its, episode in self._new if its is run)

    def _confirms(self, episode: Episode) -> bool:
        if episode.succeeded:
            is_usual = repeats_a_success(episode, episodes_in(self._stored))
            # Only a playbook whose successes changed nothing can lose its lines to one more.
            keeps_its_lines = self._is_served and bool(episode.changes)
            return is_usual and (keeps_its_lines or bool(self._wording.lines))
        return episode.succeeded is False and is_explained(episode, self._wording.lines)

    @lazy
    def lines(self) -> list[ShownLine]:
        written = {
            draft.observed["line"]: draft.content
            for draft in self._stored
            if is_edit(draft) and draft.observed["action"] in ("add", "correct")
        }
        return [
            ShownLine(line.key, text.removeprefix("\n- "), written.get(line.key))
            for line in self._wording.lines
            if (text := blanked(bullet(line.text, line.count), self._wording.quotes, Reader()))
        ]

    @lazy
    def _wording(self) -> Wording:
        return wording_of([*self._stored, *(draft_of(*each) for each in self._new)])


def playbooks_for(
    db: Connection,
    workspace: str,
    runs: Sequence[ParsedAttempt],
    threshold: float,
    forms: Collection[str],
) -> list[Playbook]:
    """`forms` are the ids of all the runs' forms. What those taught before is about to go."""
    rows = stored_playbooks(db, workspace)
    kinds, served = request_kinds(rows), {row.id for row in rows if row.status == "active"}
    joining: defaultdict[str, list[tuple[ParsedAttempt, Episode]]] = defaultdict(list)
    for run in runs:
        score = run.attempt.score
        for episode in episodes_of(run, None if score is None else score >= threshold):
            kind = RequestKind.of([episode], episode.goal)
            home = best_fit(kind, kinds) or new_id()
            kinds.setdefault(home, kind)
            joining[home].append((run, episode))
    playbooks = []
    for home, new in joining.items():
        live = (draft for _, draft in contributions.latest_live(db, workspace, home, WINDOW))
        stored = [d for d in live if d.observed and d.evidence[0].source_id not in forms]
        playbooks.append(Playbook(stored, new, is_served=home in served))
    return playbooks
