"""What one trajectory asks of the ledger."""

import pytest
from sqlalchemy import exc, func, select

from memory_ops.ledger import audit, workspaces
from memory_ops.ledger.tables import workspaces as workspace_table
from memory_ops.ledger.write_behind import write
from tests.support import runs
from tests.support.statements import watching


def test_a_run_with_three_calls_takes_35_statements_and_two_locks(
    make_rig, postgres, migrated_database
):
    rig = make_rig(database_url=postgres.new_database(copy_of=migrated_database))
    rig.learn(runs.three_calls(0))

    with watching(rig.engine.ledger) as sent:
        job = rig.client.add_trajectories("w", [runs.three_calls(1)])
        rig.runner.run_next("direct")

    done = rig.client.get_job(job.id)
    assert (done.status, len(done.result.updated)) == ("succeeded", 1)
    assert len(sent.statements) <= 35
    assert len(sent.locked_seconds) == 2


def test_the_answer_to_a_request_is_the_job_as_it_was_stored(rig):
    job = rig.client.add_trajectories("w", [runs.refund(), runs.refund(), runs.distinct(1)])

    assert job.result.skipped
    assert job == rig.client.get_job(job.id).model_copy(update={"subject": job.subject})


def test_a_transaction_reads_the_writes_that_it_has_held_back(rig):
    with rig.engine.ledger.write("w") as db:
        workspaces.ensure(db, "w")
        workspaces.ensure(db, "other")

        assert db.scalar(select(func.count()).select_from(workspace_table)) == 2


def test_writes_that_were_held_back_go_with_their_transaction(rig):
    with pytest.raises(ZeroDivisionError), rig.engine.ledger.write("w") as db:
        workspaces.ensure(db, "w")
        raise ZeroDivisionError

    with rig.engine.ledger.write("w") as db:
        assert not workspaces.exists(db, "w")


def test_a_write_that_was_held_back_and_is_refused_fails_its_transaction(rig):
    with pytest.raises(exc.IntegrityError), rig.engine.ledger.write("w") as db:
        workspaces.ensure(db, "w")
        write(db, audit.audit.insert(), [{"workspace": None}])

    with rig.engine.ledger.read() as db:
        assert not workspaces.exists(db, "w")


def test_rows_that_are_written_together_are_stored_as_one_would_be(rig):
    sent = [runs.three_calls(number, time="2026-01-01T20:00:00+20:00") for number in range(2)]

    assert rig.learn(*sent).status == "succeeded"

    times = {source.time.isoformat() for source in rig.client.list_sources("w").items}
    assert times == {"2026-01-01T00:00:00+00:00"}
