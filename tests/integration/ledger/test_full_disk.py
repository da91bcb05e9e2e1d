import resource
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from sqlalchemy import event

from memory_ops.ledger.database import open_ledger
from memory_ops.lifecycle.ledger.backup import back_up
from memory_ops.models import disk
from remq import RemqError
from remq._config import load_settings
from tests.support import runs

W = "/v1/workspaces/w"
CACTUS = {"when_to_use": "Watering a cactus", "content": "Once a month."}
LONG_RUN = runs.run(runs.user("Read this. " * 50_000))


@pytest.fixture
def rig(make_rig):
    rig = make_rig()
    rig.note(**CACTUS)
    return rig


@contextmanager
def no_new_pages(rig):
    """SQLite then fails as it does when the disk is full."""
    pool = rig.engine.ledger._pool

    def cap(connection, *_):
        connection.execute("PRAGMA max_page_count=1")

    event.listen(pool, "checkout", cap)
    yield
    event.remove(pool, "checkout", cap)
    pool.dispose()


@contextmanager
def files_end_at(size):
    """The system then cuts a write off halfway."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def no_longer_log(rig):
    return files_end_at((rig.engine.settings.data_dir / "ledger.db-wal").stat().st_size + 50_000)


@contextmanager
def reserve_reached(*names):
    with pytest.MonkeyPatch.context() as patch:
        for name in names:
            patch.setattr(disk, name, shutil.disk_usage(".").total + 1)
        yield


def is_sound(rig):
    with rig.engine.ledger.read() as db:
        verdict = db.exec_driver_sql("PRAGMA integrity_check").scalar()
    return verdict == "ok" and rig.finish(rig.client.check()).result.checked.agrees


@pytest.mark.parametrize(
    ("full", "code"),
    [
        (no_new_pages, "disk_full"),
        (no_longer_log, "ledger_unavailable"),
        (lambda rig: reserve_reached("FOR_NEW_WORK"), "disk_full"),
    ],
    ids=["no pages", "torn write", "reserve"],
)
def test_a_write_is_refused_whole_and_reads_go_on(rig, full, code):
    with full(rig):
        refused = rig.http.post(f"{W}/trajectories", json={"trajectories": [LONG_RUN]})
        assert rig.client.retrieve("w", "watering a cactus").memories

    assert (refused.status_code, refused.json()["code"]) == (503, code)
    assert "disk" in refused.json()["detail"] and refused.headers["Retry-After"]
    assert rig.client.list_jobs().total == rig.client.list_sources("w").total == 1
    assert rig.learn(LONG_RUN).status == "succeeded" and is_sound(rig)


@pytest.mark.parametrize(
    "full", [no_new_pages, lambda rig: reserve_reached("FOR_THE_INDEX")], ids=["ledger", "index"]
)
def test_an_accepted_job_waits_for_room_and_uses_no_attempt(make_rig, full):
    rig = make_rig(jobs={"max_attempts": 1})
    notes = [{"when_to_use": f"Step {n}", "content": f"Do {n}. " * 500} for n in range(5)]
    job = rig.client.add_memories("w", notes)

    with full(rig):
        assert rig.step()
        held_up = rig.client.get_job(job.id)

    assert (held_up.finished, held_up.error.code) == (False, "disk_full")
    assert rig.finish(job).status == "succeeded" and is_sound(rig)
    assert [memory.support for memory in rig.memories()] == [1] * 5


def test_the_reserve_is_there_for_erasing(rig):
    with reserve_reached("FOR_NEW_WORK"):
        job = rig.finish(rig.client.erase_workspace("w"))

    assert (job.status, rig.client.list_workspaces().total) == ("succeeded", 0)


def test_a_backup_that_does_not_fit_leaves_the_one_before(rig):
    file = Path("backups/remq.db")
    file.parent.mkdir()
    back_up(rig.engine.settings, file)
    before = file.read_bytes()

    with files_end_at(len(before) // 2), pytest.raises(RemqError, match="cannot be written"):
        back_up(rig.engine.settings, file, replace=True)

    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], before)


def test_postgresqls_word_for_a_full_disk_is_understood(migrated_database):
    ledger = open_ledger(load_settings(database_url=migrated_database))
    with closing(ledger), pytest.raises(disk.DiskFull), ledger.write("w") as db:
        db.exec_driver_sql("DO 'BEGIN RAISE disk_full; END'")
