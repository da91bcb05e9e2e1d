from memory_ops.memories.compact import purge_erased
from tests.integration.index.rebuilding import (
    BREAD,
    CACTUS,
    at_each_stage,
    indexed,
    rebuild_under_use,
)


def files_holding(rig, text):
    """Edge's files are sparse and long, and what is written comes first."""
    holding = []
    for path in (rig.engine.settings.data_dir / "index").rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                holding += [path] * (text.encode() in file.read(1 << 20))
    return holding


def test_reads_and_writes_go_on_during_a_compaction(make_rig, monkeypatch):
    rig = make_rig()
    rig.note(*CACTUS)

    rebuild_under_use(rig, monkeypatch, rig.client.compact)


def test_a_purge_clears_a_deleted_point_that_a_running_rebuild_has_copied(make_rig, monkeypatch):
    rig = make_rig()
    [kept], [gone] = (rig.note(*note).result.created for note in (CACTUS, BREAD))
    purges = []

    def delete_and_purge(stage):
        if stage == "copied":
            rig.client.edit_memory("w", gone, status="retired")
            purges.extend([purge_erased(rig.engine), purge_erased(rig.engine)])
            rig.step()  # a second worker takes it, and has to wait

    at_each_stage(rig, monkeypatch, delete_and_purge)
    running = rig.client.compact()
    rig.step()
    assert running.id != purges[0].id == purges[1].id
    assert indexed(rig) == 1
    assert files_holding(rig, gone)

    assert rig.finish(purges[0]).status == "succeeded"

    assert files_holding(rig, kept)
    assert not files_holding(rig, gone)


def test_a_server_needs_no_compaction_and_says_so(make_rig, chroma):
    rig = make_rig(index={"backend": "chroma", "url": chroma.url})
    rig.note(*CACTUS)

    job = rig.client.compact()

    [skip] = job.result.skipped
    assert (job.status, skip.reason, "Chroma" in skip.detail) == ("succeeded", "not_needed", True)
    assert purge_erased(rig.engine) is None
