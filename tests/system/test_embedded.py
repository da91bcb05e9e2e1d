"""One process with everything in it, and other processes that share its folder."""

import os
import sys
from pathlib import Path

import httpx
import pytest

from remq import Client, JobFailed, Remq
from tests.support import runs, scripted_everything, scripted_lessons
from tests.support.processes import Processes, is_alive, with_llm, write_runs
from tests.support.rig import eventually
from tests.support.scripted_llm import Hang, Status, asks_for, prompt_of
from tests.support.servers import free_port, redis_program

IN_PROCESS = {"broker_url": "memory://", "jobs": {"sweep_seconds": 0.1, "backoff_seconds": 0.05}}


@pytest.fixture
def processes(tmp_path):
    with Processes(tmp_path, PATH=f"{redis_program().parent}{os.pathsep}{os.defpath}") as started:
        yield started


def test_kill_9_in_mid_job_loses_and_doubles_nothing_and_leaves_no_child(processes, llm_server):
    processes.settings |= with_llm(llm_server) | {"REMQ_FLOWER__PORT": str(free_port())}
    stuck = Hang()
    llm_server.respond = lambda body: (
        stuck
        if "kettle" in prompt_of(body) and asks_for(body, "Verdicts")
        else scripted_lessons.answer
    )
    first = processes.serve("--flower")
    job = first.client.add_trajectories("w", [runs.refund(), *map(runs.distinct, range(5))])
    eventually(lambda: stuck.reached.is_set() and first.client.get_job(job.id).progress.done == 5)
    flower = f"http://127.0.0.1:{processes.settings['REMQ_FLOWER__PORT']}/workers?json=1"
    first.wait_until(lambda: len(httpx.get(flower).json()["data"]) == 2)
    redis_and_flower = first.children()
    assert len(redis_and_flower) == 3  # and the shell that ends Redis

    first.kill()
    llm_server.respond = scripted_lessons.answer
    second = processes.serve()

    job = second.client.wait_for_job(job.id)
    lessons = second.client.list_memories("w", kind="task").items
    assert [lesson.support for lesson in lessons] == [1] * 6
    assert job.attempts > 1, first.log + second.log
    assert "refund_order" in second.client.retrieve("w", "refund my broken kettle").text
    eventually(lambda: not any(map(is_alive, redis_and_flower)))
    assert (second.stop(), second.children()) == (0, [])


def test_commands_work_with_no_redis_and_a_second_ingest_adds_nothing(processes, tmp_path):
    processes.settings["PATH"] = str(Path(sys.executable).parent)
    file = write_runs(tmp_path / "runs.jsonl", [runs.refund(), runs.rejected_push()])

    [job] = processes.json("ingest", file, "-w", "shop")["jobs"]
    [again] = processes.json("ingest", file, "-w", "shop")["jobs"]
    found = processes.json("retrieve", "git refuses my push", "-w", "shop")

    assert (job["status"], again["status"], again["result"]["created"]) == ("succeeded",) * 2 + (
        [],
    )
    assert "git pull --rebase" in found["text"]


def test_a_gateway_forwards_to_the_folders_owner_and_takes_over_from_it(processes):
    with Remq(**IN_PROCESS) as owner:
        gateway = processes.serve()
        job = gateway.client.add_trajectories("团队", [runs.refund()], wait=True)
        assert owner.get_job(job.id) == job

        key = owner.create_key("agent", "write")
        posing_as_owner = {"Remq-Listener": "private"}
        assert httpx.get(f"{gateway.url}/v1/jobs", headers=posing_as_owner).status_code == 401
        gateway.client = Client(gateway.url, api_key=key.secret)
        assert gateway.client.get_job(job.id) == job

    assert "refund_order" in gateway.client.retrieve("团队", "refund my broken kettle").text
    assert gateway.client.add_trajectories("w", [runs.rejected_push()], wait=True).result.created


def test_a_guest_uses_the_owner_and_takes_over_when_it_is_killed(processes, llm_settings):
    owner = processes.serve()
    with pytest.warns(UserWarning, match="llm.model is scripted.*uses none"):
        guest = Remq(llm=llm_settings, **IN_PROCESS)
    with guest:
        by_owner = guest.add_trajectories("w", [runs.refund()], wait=True)

        owner.kill()
        by_guest = guest.add_trajectories("w", [runs.distinct(1)], wait=True)

        lessons = guest.list_memories("w", kind="task").items
        assert [[its.id] for its in lessons] == [by_guest.result.created, by_owner.result.created]
        assert (by_owner.usage.llm_calls, by_guest.usage.llm_calls) == (0, 2)
        eventually(lambda: not owner.children())


def test_a_hanging_llm_holds_up_neither_direct_writes_nor_reads(llm_server, llm_settings):
    hang = llm_server.respond = Hang(then=scripted_lessons.answer)
    with Remq(llm=llm_settings, worker={"llm_threads": 2}, **IN_PROCESS) as remq:
        job = remq.add_trajectories("w", map(runs.distinct, range(6)))
        eventually(lambda: len(llm_server.requests) == 2)

        remq.add_memories(
            "w", [{"when_to_use": "Watering a cactus", "content": "Monthly."}], wait=True
        )

        assert "Monthly" in remq.retrieve("w", "watering a cactus").text
        with pytest.raises(TimeoutError, match="running"):
            remq.wait_for_job(job.id, timeout=0.1)
        assert len(llm_server.requests) == 2
        hang.release()
        assert remq.wait_for_job(job.id).progress.done == 6


def test_two_folders_in_one_process_stay_apart_and_one_can_close_first(tmp_path):
    deep = tmp_path / ("a folder with a name too long for a socket " * 3)
    with Remq(data_dir=deep, **IN_PROCESS) as staying:
        with Remq(**IN_PROCESS) as leaving:
            leaving.add_trajectories("w", [runs.refund()], wait=True)
        staying.add_trajectories("w", [runs.distinct(1)], wait=True)

        assert staying.get_workspace("w").sources == 1


def test_waiting_for_a_job_that_fails_raises(llm_server, llm_settings):
    llm_server.respond = Status(401)
    with Remq(llm=llm_settings, **IN_PROCESS) as remq, pytest.raises(JobFailed) as raised:
        remq.add_trajectories("w", [runs.refund()], wait=True)

    assert (raised.value.code, raised.value.job.status) == ("llm_key_refused", "failed")


def test_guides_profiles_and_retention_run_unasked(llm_server, llm_settings, caplog):
    llm_server.respond = scripted_everything.answer
    soon = {"schedule": {"quiet_seconds": 0.1}}
    settings = {
        "broker_url": "memory://",
        "jobs": {"sweep_seconds": 0.5},
        "llm": llm_settings,
        "embedding": llm_settings,
        "flows": {"profile": soon, "tool_guides": soon},
    }

    def succeeded():
        return {job.kind for job in remq.list_jobs(status="succeeded").items}

    with Remq(**settings) as remq:
        call = {"tool": "search", "input": {}, "output": "Error: no query", "success": False}
        remq.add_tool_calls("w", [call])
        remq.add_conversation("w", "ana", [runs.user("I live in Lima.")])

        eventually(lambda: len(succeeded()) == 4, pause=0.3)
        assert remq.get_tool("w", "search").guide.verdicts
        assert "Lima" in str(remq.get_user("w", "ana").profile)

    with Remq(retention={"job_days": 1e-9}, **settings) as remq:
        eventually(lambda: not succeeded(), pause=0.3)
    assert "kombu" not in caplog.text
