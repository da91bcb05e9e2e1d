"""Finding each episode its playbook among those that are stored."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from memory_ops.kinds.task.playbooks.edits import EpisodeKey, episode_key, is_edit
from memory_ops.kinds.task.playbooks.episode import PLAYBOOK, Episode
from memory_ops.kinds.task.playbooks.matching import RequestKind, best_fit
from memory_ops.ledger import memories
from memory_ops.memories.repeats import Prepared
from memory_ops.models.ids import new_id

_MOST_PLAYBOOKS = 200


def stored_playbooks(db: Connection, workspace: str) -> Sequence[Row[Any]]:
    """The latest to change. A retired one counts, or it would be learned anew."""
    return memories.composed_of_type(db, workspace, PLAYBOOK, _MOST_PLAYBOOKS)


def request_kinds(playbooks: Sequence[Row[Any]]) -> dict[str, RequestKind]:
    return {row.id: RequestKind.of_playbook(row.metadata, row.cues) for row in playbooks}


def placed(db: Connection, workspace: str, drafts: Sequence[Prepared]) -> list[Prepared]:
    """Each episode's draft names its playbook, stored or new, as `same_as`.

    An edit comes after its episode, and goes where that went.
    """
    if all(each.draft.metadata.get("type") != PLAYBOOK for each in drafts):
        return list(drafts)
    kinds, kept = request_kinds(stored_playbooks(db, workspace)), []
    edited = {episode_key(each.draft) for each in drafts if is_edit(each.draft)}
    homes: dict[EpisodeKey, str] = {}
    for prepared in drafts:
        if is_edit(prepared.draft):
            home: str | None = homes[episode_key(prepared.draft)]
            prepared = replace(prepared, draft=replace(prepared.draft, same_as=home))
        elif prepared.draft.metadata.get("type") == PLAYBOOK:
            episode = Episode.model_validate(prepared.draft.observed)
            kind = RequestKind.of([episode], episode.goal)
            if (home := best_fit(kind, kinds)) is None:
                # A failure that did nothing can't tell what kind of request it was.
                has_edits = episode_key(prepared.draft) in edited
                if not (episode.succeeded or episode.changes or episode.errors or has_edits):
                    continue
                kinds[home := new_id()] = kind
            homes[episode_key(prepared.draft)] = home
            prepared = replace(prepared, draft=replace(prepared.draft, same_as=home))
        kept.append(prepared)
    return kept
