"""`remq check`: the index against the ledger."""

import shutil
from dataclasses import replace

import pytest

from memory_ops.ledger import memories
from memory_ops.memories.generations import live_generation
from memory_ops.memories.vectors import points
from memory_ops.models.vectors import MemoryKey
from tests.support.cli import Command
from tests.support.faults import Interrupted

PLANTS = ("cactus", "fern", "orchid", "bonsai")


def fill(rig):
    """Returns the points of the memories that it makes."""
    notes = [{"when_to_use": f"Watering a {p}", "content": f"Soak the {p}."} for p in PLANTS]
    ids = rig.finish(rig.client.add_memories("w", notes)).result.created
    with rig.engine.ledger.read() as db:
        rows = [memories.get(db, "w", id_) for id_ in ids]
    return points(rig.engine, rows, live_generation(rig.engine).dimensions)


def checked(rig, **options):
    return rig.finish(rig.client.check(**options)).result.checked


def faults(found):
    return found.missing, found.stale, found.stray


def test_every_disagreement_is_found_and_only_a_repair_mends_it(rig):
    lost, edited, retired, sound = fill(rig)
    rig.client.edit_memory("w", edited.key.id, content="Mist the fern.")
    rig.client.edit_memory("w", retired.key.id, status="retired")
    assert checked(rig).agrees
    index, generation = rig.engine.index, live_generation(rig.engine).generation
    index.delete(generation, [lost.key])
    index.upsert(generation, [edited, retired, replace(sound, key=MemoryKey("w", "erased"))])

    found = checked(rig)

    assert (found.agrees, found.memories, faults(found)) == (False, 3, (1, 2, 1))
    repaired = checked(rig, repair=True)
    assert faults(repaired) == (1, 2, 1)
    assert rig.finish(rig.client.get_job(repaired.rebuild_job_id)).status == "succeeded"
    assert checked(rig).agrees


def test_a_lost_point_is_written_again_without_a_rebuild(make_rig):
    rig = make_rig()
    lost = fill(rig)[0]
    rig.engine.index.delete(live_generation(rig.engine).generation, [lost.key])

    assert checked(rig, repair=True).rebuild_job_id is None
    assert "cactus" in rig.client.retrieve("w", "watering a cactus").text


@pytest.mark.parametrize("method", ["count", "versions"])
def test_writes_during_a_check_are_not_taken_for_faults(make_rig, method):
    rig = make_rig()
    first, second, third, _ = fill(rig)

    def write():
        rig.client.edit_memory("w", first.key.id, content="Mist the cactus.")
        rig.client.edit_memory("w", second.key.id, status="retired")
        rig.client.erase_memory("w", third.key.id)  # its point stays until that job has run

    rig.swap(index=Interrupted(rig.engine.index, method, write))

    assert faults(checked(rig)) == (0, 0, 0)


def test_the_command_fails_on_a_deleted_index_until_it_has_rebuilt_it(
    make_rig, monkeypatch, capsys
):
    rig = make_rig()
    remq = Command(rig, monkeypatch, capsys)
    assert remq("check").status == 0
    fill(rig)
    shutil.rmtree(rig.engine.settings.data_dir / "index")

    broken, repaired = remq("check"), remq("check", "--repair")

    assert (broken.status, repaired.status) == (1, 0)
    assert "4 missing" in broken.out and "remq check --repair" in broken.out
    assert remq.json("check")["result"]["checked"]["agrees"] is True
