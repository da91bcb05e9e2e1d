"""The playbooks that some new runs will join, as the LLM is shown them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from memory_ops.kinds.task.playbooks.compose import wording_of
from memory_ops.kinds.task.playbooks.confirming import confirms
from memory_ops.kinds.task.playbooks.edits import bullet, is_edit
from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.task.playbooks.matching import RequestKind, best_fit
from memory_ops.kinds.task.playbooks.observe import draft_of, episodes_of
from memory_ops.kinds.task.playbooks.placing import stored_kinds
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.ledger import contributions
from memory_ops.memories.composers import WINDOW
from memory_ops.memories.shared_text import Reader, blanked
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import new_id


class ShownLine(NamedTuple):
    key: str
    text: str
    """As anyone may see it, or the LLM could copy one user's words into another's edit."""
    written: str | None
    """Its whole text, if an LLM wrote it."""


@dataclass(frozen=True, eq=False)
class Playbook:
    lines: Sequence[ShownLine]
    episodes: dict[ParsedAttempt, Episode]
    """Those that join it now."""
    confirmed_by: Collection[ParsedAttempt] = ()


def playbooks_for(
    db: Connection,
    workspace: str,
    runs: Sequence[ParsedAttempt],
    threshold: float,
    forms: Collection[str],
) -> list[Playbook]:
    """`forms` are the ids of all the runs' forms. What those taught before is about to go."""
    kinds = stored_kinds(db, workspace)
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
        playbooks.append(playbook_of(stored, new))
    return playbooks


def playbook_of(stored: Sequence[Draft], new: Sequence[tuple[ParsedAttempt, Episode]]) -> Playbook:
    wording = wording_of([*stored, *(draft_of(run, episode) for run, episode in new)])
    lines, quotes = wording.lines, wording.quotes
    written = {
        draft.observed["line"]: draft.content
        for draft in stored
        if is_edit(draft) and draft.observed["action"] in ("add", "correct")
    }
    shown = [
        ShownLine(line.key, text.removeprefix("\n- "), written.get(line.key))
        for line in lines
        if (text := blanked(bullet(line.text, line.count), quotes, Reader()))
    ]
    before = wording.episodes[: len(wording.episodes) - len(new)]
    news = {run for run, episode in new if not confirms(episode, before, lines)}
    return Playbook(shown, dict(reversed(new)), {run for run, _ in new} - news)
