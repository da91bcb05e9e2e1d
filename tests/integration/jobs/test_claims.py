"""On PostgreSQL a part is claimed and ended without its workspace's lock."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from memory_ops.jobs.control import stop
from memory_ops.ledger import claims, parts
from tests.support import runs


@pytest.fixture
def rig(make_rig, postgres, migrated_database):
    return make_rig(database_url=postgres.new_database(copy_of=migrated_database))


def queued(rig):
    job = rig.client.add_trajectories("w", [runs.refund()])
    with rig.engine.ledger.read() as db:
        return job, parts.next_of_each_workspace(db, "direct")[0].id


def try_claim(rig, part_id):
    with rig.engine.ledger.read() as db:
        return claims.try_claim(db, "direct", part_id, lease_seconds=30)


def try_end(rig, part):
    with rig.engine.ledger.read() as db:
        return claims.try_end(db, part)


def test_neither_waits_for_a_writer(rig):
    job, part_id = queued(rig)

    with rig.engine.ledger.write("w"):
        part = try_claim(rig, part_id)
        assert rig.client.get_job(job.id).status == "running"
        assert try_end(rig, part)

    ended = rig.client.get_job(job.id)
    assert (ended.status, ended.progress.done) == ("succeeded", 1)
    assert ended.started_at <= ended.finished_at


def test_of_many_workers_one_gets_the_part(rig):
    _, part_id = queued(rig)

    with ThreadPoolExecutor(8) as pool:
        claimed = list(pool.map(lambda _: try_claim(rig, part_id), range(8)))

    assert [part.token for part in claimed if part] == [1]


def test_a_part_is_not_claimed_while_its_job_is_being_cancelled(rig):
    job, part_id = queued(rig)

    with rig.engine.ledger.write("w") as db:
        stop(db, job.id)
        assert try_claim(rig, part_id) is None

    assert try_claim(rig, part_id) is None
    assert rig.client.get_job(job.id).status == "cancelled"


def test_a_part_is_not_claimed_while_an_erasure_is_open(rig):
    _, part_id = queued(rig)

    with rig.engine.ledger.write("w") as db:
        parts.start_over(db, "w")
        assert try_claim(rig, part_id) is None

    assert try_claim(rig, part_id)


def test_a_part_that_has_lost_its_claim_ends_nothing(rig):
    job, part_id = queued(rig)
    part = try_claim(rig, part_id)
    rig.client.cancel_job(job.id)

    assert not try_end(rig, part)
    assert rig.client.get_job(job.id).status == "cancelled"
