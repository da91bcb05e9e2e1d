"""A new kind of memory is one folder, and one line of the registry."""

import pytest
from sqlalchemy import select

from memory_ops import registry
from memory_ops.models.errors import CallerError
from tests.integration.kinds import sayings
from tests.integration.transfer.workspace import exported, load, send

STITCH = "A stitch in time saves nine"


@pytest.fixture
def rig(make_rig, monkeypatch):
    monkeypatch.setattr(registry, "KINDS", [*registry.KINDS, sayings.SayingKind()])
    rig = make_rig()
    with rig.engine.ledger.write("w") as db:
        sayings.lengths.create(db)
    rig.job = rig.finish(sayings.submit(rig.engine, "w", "ann", STITCH))
    return rig


def state(rig, workspace="w"):
    text = rig.client.retrieve(workspace, "stitch", kinds=["saying"]).text
    lengths = select(sayings.lengths.c.words).filter_by(workspace=workspace)
    with rig.engine.ledger.read() as db:
        return f"As they say: {STITCH}" in text, db.scalars(lengths).all()


def test_it_is_learned_recalled_and_relearned(rig):
    assert state(rig) == (True, [6])
    assert rig.finish(rig.client.relearn("w")).progress.total == 1
    assert rig.finish(rig.client.reindex()).status == "succeeded"
    assert state(rig) == (True, [6])


def test_its_table_is_exported_and_imported(rig):
    for _ in range(2):
        load(rig, exported(rig), "copy")
        assert state(rig, "copy") == (True, [6])

    rig.finish(rig.client.erase_user("copy", "ann"))
    assert (state(rig, "copy"), state(rig)) == ((False, []), (True, [6]))


def test_an_import_adds_no_row_for_a_source_that_the_workspace_has_under_another_id(rig):
    rig.finish(sayings.submit(rig.engine, "other", "ann", STITCH))
    load(rig, exported(rig), "other")
    assert state(rig, "other") == (True, [6])


def test_its_records_are_checked(rig):
    answer = send(rig, exported(rig).replace(b'"words":6', b'"words":-6'), "copy")
    assert answer.is_client_error
    assert "line 3: `words`" in answer.text


def test_it_is_reverted(rig):
    rig.finish(rig.client.revert_job(rig.job.id))
    assert state(rig) == (False, [])


def test_it_is_erased(rig):
    rig.finish(rig.client.erase_user("w", "ann"))
    assert state(rig) == (False, [])


def test_a_kind_that_is_not_registered_is_refused_by_name(make_rig):
    client, note = make_rig().client, {"kind": "saying", "when_to_use": "a", "content": "b"}
    for ask in (
        lambda: client.retrieve("w", "stitch", kinds=["saying"]),
        lambda: client.add_memories("w", [note]),
        lambda: client.list_memories("w", kind="saying"),
        lambda: client.edit_workspace("w", holdout_kinds=["saying"]),
    ):
        with pytest.raises(CallerError, match="must be one of task, personal, tool"):
            ask()


@pytest.mark.parametrize("record", [b'"record":"memory"', b'"record":"contribution"'])
def test_an_import_of_a_kind_that_is_not_registered_is_refused_at_once(rig, record):
    lines = [
        line.replace(b'"kind":"saying"', b'"kind":"riddle"') if record in line else line
        for line in exported(rig).splitlines(keepends=True)
    ]
    answer = send(rig, b"".join(lines), "copy")
    assert answer.is_client_error
    assert "kind`: must be one of task, personal, tool, saying. Nothing was imported" in answer.text
