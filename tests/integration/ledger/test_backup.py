import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest

from memory_ops.ledger import claims, parts
from memory_ops.lifecycle.ledger import restore as restoring
from memory_ops.lifecycle.ledger.backup import back_up
from memory_ops.lifecycle.ledger.restore import restore
from remq import Remq, RemqError
from remq._config import load_settings
from tests.support import runs
from tests.support.cli import Command
from tests.support.faults import Interrupted
from tests.support.rig import eventually

BACKUP = Path("it's a backup?.db")
CACTUS = {"when_to_use": "Watering a cactus", "content": "Once a month."}
FERN = {"when_to_use": "Watering a fern", "content": "Every day."}


@pytest.fixture
def rig(make_rig):
    """With one note, which is in the backup."""
    rig = make_rig()
    rig.note(**CACTUS)
    back_up(rig.engine.settings, BACKUP)
    return rig


@pytest.fixture
def remq(rig, monkeypatch, capsys):
    return Command(rig, monkeypatch, capsys)


def recalled(client):
    return [memory.content for memory in client.retrieve("w", "watering a cactus or fern").memories]


def change(file, statement):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(statement)


def test_a_running_service_goes_back_to_its_backup(rig, remq):
    index = rig.engine.settings.data_dir / "index"
    rig.close()
    with Remq(broker_url="memory://", jobs={"sweep_seconds": 0.1}) as service:
        [cactus] = service.list_memories("w").items
        service.erase_memory("w", cactus.id, wait=True)
        service.add_memories("w", [FERN], wait=True)
        [old_shard] = index.iterdir()

        refused = remq("restore", BACKUP)
        assert (refused.status, recalled(service)) == (2, [FERN["content"]])
        assert "--replace" in refused.err

        done = remq("restore", BACKUP, "--replace")
        assert (done.status, recalled(service)) == (0, [CACTUS["content"]])
        assert "index is rebuilt" in done.out
        assert service.add_memories("w", [FERN], wait=True).result.created
        assert service.check(wait=True).result.checked.agrees
        eventually(lambda: not old_shard.exists())


def test_a_backup_under_load_holds_each_job_accepted_before_it(rig, make_rig, tmp_path):
    accepted, stop = [], Event()

    def submit():
        while not stop.is_set():
            accepted.append(rig.client.add_trajectories("w", [runs.distinct(len(accepted))]))

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(submit)
        eventually(lambda: len(accepted) > 2 or writer.done())
        before = list(accepted)
        try:
            back_up(rig.engine.settings, BACKUP, replace=True)
        finally:
            stop.set()
        writer.result()

    rebuild = restore(load_settings(data_dir=tmp_path / "new"), BACKUP)

    new = make_rig(data_dir=tmp_path / "new")
    assert new.finish(new.client.get_job(rebuild)).status == "succeeded"
    assert all(new.finish(job).result.created for job in before)
    assert recalled(new.client)[0] == CACTUS["content"]
    assert BACKUP.stat().st_mode & 0o777 == 0o600
    assert {path.name for path in tmp_path.iterdir()} == {BACKUP.name, "data", "new"}


def test_a_part_that_began_before_a_restore_commits_nothing_after_it(rig):
    job = rig.client.add_memories("w", [FERN])
    back_up(rig.engine.settings, BACKUP, replace=True)

    def restore_and_claim_it_again():
        restore(rig.engine.settings, BACKUP, replace=True)
        with rig.engine.ledger.write("w") as db:
            while ready := parts.next_of_each_workspace(db, "direct"):
                claims.claim(db, "direct", ready[0].id, lease_seconds=30)

    rig.swap(embedder=Interrupted(rig.engine.embedder, "embed", restore_and_claim_it_again))

    assert rig.runner.run_next("direct").endswith("dropped")
    assert rig.client.get_job(job.id).result.created == []


def test_a_restore_neither_revives_a_key_nor_unlocks_the_service(rig):
    lost = rig.client.create_key("lost", "admin")
    rig.client._http.headers["Authorization"] = f"Bearer {lost.secret}"
    back_up(rig.engine.settings, Path("with-the-key.db"))
    new = rig.client.create_key("new", "admin")
    rig.client.revoke_key("lost")

    for file in (BACKUP, Path("with-the-key.db")):
        restore(rig.engine.settings, file, replace=True)
        rig.swap()  # a new gateway
        sent = [{}, *({"Authorization": f"Bearer {key.secret}"} for key in (lost, new))]
        assert [rig.http.get("/v1/jobs", headers=h).status_code for h in sent] == [401, 401, 200]


def test_no_write_slips_in_between_the_check_and_the_swap(rig, monkeypatch):
    refusals = []

    def write_meanwhile(_old, file):
        with closing(sqlite3.connect(file, timeout=0)) as db:
            with pytest.raises(sqlite3.OperationalError, match="locked") as raised:
                db.execute("BEGIN IMMEDIATE")
            refusals.append(raised)

    monkeypatch.setattr(restoring, "refuse_unless_empty", write_meanwhile)
    restore(rig.engine.settings, BACKUP)

    assert len(refusals) == 1


def test_a_file_that_is_not_a_whole_backup_changes_nothing(rig, remq):
    rig.note(**FERN)
    whole = BACKUP.read_bytes()
    middle = len(whole) // 2
    Path("cut").write_bytes(whole[:middle])
    Path("holed").write_bytes(whole[:middle] + bytes(8_192) + whole[middle + 8_192 :])
    Path("export").write_text('{"record": "header"}\n' * 100)
    Path("empty").touch()
    change("foreign", "CREATE TABLE birds (name)")
    Path("newer").write_bytes(whole)
    change("newer", "UPDATE remq_schema SET version_num = '9999'")
    causes = {
        "cut": "damaged",
        "holed": "damaged",
        "export": "not a ledger",
        "empty": "not a ledger",
        "foreign": "not a ledger",
        "newer": "upgrade Remq",
        "absent": "not a file",
    }

    for file, cause in causes.items():
        refused = remq("restore", file, "--replace")
        assert refused.status and cause in refused.err, file

    assert len(recalled(rig.client)) == 2
    assert not list(rig.engine.settings.data_dir.glob(".*"))


def test_a_backup_overwrites_nothing_unasked_and_never_the_ledger(rig, remq, monkeypatch):
    folder, before = rig.engine.settings.data_dir, BACKUP.read_bytes()
    rig.note(**FERN)
    causes = {
        (BACKUP,): "--replace",
        (folder / "ledger.db", "--replace"): "the ledger itself",
        (folder / "ledger.db-wal", "--replace"): "the ledger itself",
        (folder, "--replace"): "not a file",
        ("no/such/folder.db",): "cannot be written",
        ("b.db", "--data-dir", "mistyped"): "no ledger",
    }

    for arguments, cause in causes.items():
        refused = remq("backup", *arguments)
        assert refused.status and cause in refused.err, arguments

    assert BACKUP.read_bytes() == before
    assert remq("backup", BACKUP, "--replace").status == 0
    assert FERN["content"].encode() in BACKUP.read_bytes()
    monkeypatch.setenv("REMQ_DATABASE_URL", "postgresql://127.0.0.1/remq")
    assert "pg_dump" in remq("backup", "b.db").err


def test_a_damaged_ledger_is_named_and_kept_until_it_is_moved_away(rig, make_rig):
    settings = rig.engine.settings
    rig.close()
    ledger = settings.data_dir / "ledger.db"
    ledger.write_bytes(b"scrambled" * 1_000)

    with pytest.raises(RemqError, match="not a database"):
        make_rig()
    with pytest.raises(RemqError, match=r"move .*ledger\.db"):
        restore(settings, BACKUP, replace=True)
    assert ledger.read_bytes() == b"scrambled" * 1_000

    ledger.unlink()
    rebuild = restore(settings, BACKUP)
    rig = make_rig()
    rig.finish(rig.client.get_job(rebuild))
    assert recalled(rig.client) == [CACTUS["content"]]
    assert len(list((settings.data_dir / "index").iterdir())) == 1
