"""An import that replaces its workspace, among the workspace's other jobs."""

from tests.integration.erasure.traces import places_of
from tests.integration.transfer.workspace import as_file, contents, lesson, send
from tests.support.faults import Interrupted

COAT = {"when_to_use": "When it rains", "content": "Take a coat."}


def accepted(rig, name, **params):
    return rig.client.get_job(send(rig, as_file(lesson(name)), **params).json()["id"])


def test_it_spares_a_later_write_until_it_is_retried(rig):
    job = accepted(rig, "pump", replace=True)
    rig.finish(rig.client.add_memories("w", [COAT]))

    assert rig.finish(job).error.code == "workspace_changed"
    assert contents(rig) == ["Take a coat."]
    assert rig.finish(rig.client.retry_job(job.id)).result.removed.memories == 1
    assert contents(rig) == ["Restart the pump."]


def test_imports_apply_in_their_order_and_every_job_stays_on_record(rig):
    def another_worker():
        while rig.step():
            pass

    rig.swap(embedder=Interrupted(rig.engine.embedder, "embed", another_worker))
    jobs = [*(accepted(rig, name, replace=True) for name in ("pump", "fan")), accepted(rig, "belt")]

    assert [rig.finish(job).status for job in jobs] == ["succeeded"] * 3
    assert contents(rig) == ["Restart the fan.", "Restart the belt."]


def test_it_erases_the_old_text_and_its_waiting_work_and_keeps_the_holdout(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    [note] = rig.note("Travelling", "Go to Zanzibar.").result.created
    rig.client.edit_memory("w", note, content="Go by sea.", reason="Zanzibar has a port")
    rig.http.patch("/v1/workspaces/w", json={"holdout": 0.2}).raise_for_status()
    run = {"messages": [{"role": "user", "content": "Book Zanzibar"}]}
    waiting = rig.client.add_trajectories("w", [run])
    job = accepted(rig, "pump", replace=True)

    while rig.runner.run_next("direct"):
        pass

    assert [rig.finish(its).status for its in (waiting, job)] == ["cancelled", "succeeded"]
    assert places_of(rig, "Zanzibar") == []
    assert rig.client.get_workspace("w").holdout == 0.2
