"""Changing a workspace's own settings."""

from memory_ops.engine import Engine
from memory_ops.ledger import audit, workspaces
from memory_ops.lifecycle.editing import index_edited
from memory_ops.lifecycle.review.decisions import turn_review
from memory_ops.lifecycle.rewording import reword_marked
from memory_ops.memories.kind import kind_named
from memory_ops.models.memories import Workspace
from memory_ops.models.outcomes import WorkspaceEdit
from memory_ops.outcomes.experiment import set_holdout


def edit_workspace(engine: Engine, workspace: str, edit: WorkspaceEdit) -> Workspace:
    """When it returns, every lesson and guide is worded for the new settings."""
    for at, kind in enumerate(edit.holdout_kinds or []):
        kind_named(engine, kind, f"holdout_kinds[{at}]")
    with engine.ledger.write(workspace) as db:
        workspaces.ensure(db, workspace)
        old = workspaces.get(db, workspace)
        set_holdout(db, old, edit)
        if edit.single_user is not None and edit.single_user != old.single_user:
            workspaces.set_single_user(db, workspace, edit.single_user)
            reason = f"It is {'now' if edit.single_user else 'no longer'} one user's."
            audit.record(db, workspace, "workspace.edited", reason=reason)
        is_turned = edit.review not in (None, old.review)
        changed = turn_review(db, workspace, on=not old.review) if is_turned else []
        new = workspaces.get(db, workspace)
    index_edited(engine, workspace, changed)
    reword_marked(engine, workspace)
    return new


def mark_single_user(engine: Engine, workspace: str) -> None:
    with engine.ledger.read() as db:
        if workspaces.is_single_user(db, workspace):
            return
    edit_workspace(engine, workspace, WorkspaceEdit(single_user=True))
