"""Finding each episode its playbook among those that are stored."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.kinds.task.playbooks.episode import PLAYBOOK, Episode
from memory_ops.kinds.task.playbooks.matching import RequestKind, best_fit
from memory_ops.ledger import memories
from memory_ops.memories.repeats import Prepared
from memory_ops.models.ids import new_id

_MOST_PLAYBOOKS = 200


def stored_kinds(db: Connection, workspace: str) -> dict[str, RequestKind]:
    """By playbook, the latest to change. A retired one counts, or it would be learned anew."""
    rows = memories.composed_of_type(db, workspace, PLAYBOOK, _MOST_PLAYBOOKS)
    return {row.id: RequestKind(**row.metadata.get("match", {}), requests=row.cues) for row in rows}


def placed(db: Connection, workspace: str, drafts: Sequence[Prepared]) -> list[Prepared]:
    """Each episode's draft names its playbook, stored or new, as `same_as`."""
    if all(each.draft.metadata.get("type") != PLAYBOOK for each in drafts):
        return list(drafts)
    kinds, kept = stored_kinds(db, workspace), []
    for prepared in drafts:
        if prepared.draft.metadata.get("type") == PLAYBOOK:
            episode = Episode.model_validate(prepared.draft.observed)
            kind = RequestKind.of([episode], episode.goal)
            if (home := best_fit(kind, kinds)) is None:
                # A failure that did nothing can't tell what kind of request it was.
                if not (episode.succeeded or episode.changes or episode.errors or episode.edits):
                    continue
                kinds[home := new_id()] = kind
            prepared = replace(prepared, draft=replace(prepared.draft, same_as=home))
        kept.append(prepared)
    return kept
