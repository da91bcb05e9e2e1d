"""The Compose file's commands as separate processes, on real Redis, PgBouncer and PostgreSQL."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import redis
import yaml

from remq import Client
from remq._runtime.wiring import Broker
from remq.workers.app import make_app
from tests.support import runs, scripted_lessons
from tests.support.processes import Processes, is_alive, with_llm, write_runs
from tests.support.qdrant_stand_in import QdrantStandIn
from tests.support.rig import eventually
from tests.support.scripted_llm import Hang, ScriptedLLM, Status, asks_for
from tests.support.servers import PgBouncer, RedisServer, free_port

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())
KEY = "a-key-for-these-tests-and-no-others"
LOGIN = ("operator", "for-tests")


def command(service):
    """The service's own command, but listening on loopback."""
    words = COMPOSE["services"][service]["command"][1:]
    return [word.replace("0.0.0.0", "127.0.0.1") for word in words]


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres):
    folder, port, flower_port = tmp_path_factory.mktemp("stack"), free_port(), free_port()
    with ExitStack() as servers:
        broker = servers.enter_context(RedisServer())
        pooler = servers.enter_context(PgBouncer(postgres))
        llm = servers.enter_context(ScriptedLLM(scripted_lessons.answer))
        processes = Processes(
            folder,
            TMPDIR=str(folder),
            REMQ_ADMIN_KEY=KEY,
            REMQ_API_KEY=KEY,
            REMQ_PORT=str(port),
            REMQ_DATABASE_URL=pooler.in_front_of(postgres.new_database()),
            REMQ_BROKER_URL=broker.url,
            REMQ_INDEX__BACKEND="qdrant",
            REMQ_INDEX__URL=servers.enter_context(QdrantStandIn()).url,
            REMQ_WORKER__LLM_THREADS="2",
            # As in production. A faster sweeper takes a slow message for lost, and sends a second.
            REMQ_JOBS__SWEEP_SECONDS="2",
            REMQ_FLOWS__TOOL_GUIDES__SCHEDULE__ENABLED="false",  # it would take threads and replies
            REMQ_FLOWER__PORT=str(flower_port),
            REMQ_FLOWER__BASIC_AUTH=":".join(LOGIN),
            **with_llm(llm),
        )
        servers.enter_context(processes)
        assert processes.run(*command("migrate")).returncode == 0
        assert processes.run("worker", "--check").returncode == 1
        gateway = processes.start(*command("gateway"), TZ="Asia/Tokyo")
        metrics_ports = [free_port(), free_port()]
        workers = [
            processes.start(*command("worker"), TZ="America/Lima", REMQ_WORKER__METRICS_PORT=str(p))
            for p in metrics_ports
        ]
        flower = processes.start(*command("flower"))
        url, flower_url = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{flower_port}"
        gateway.wait_until(lambda: httpx.get(f"{url}/ready").is_success, 170)
        flower.wait_until(lambda: len(seen_by_flower(flower_url)) == 4)
        yield SimpleNamespace(
            processes=processes,
            workers=workers,
            metrics_ports=metrics_ports,
            url=url,
            flower_url=flower_url,
            client=servers.enter_context(Client(url, api_key=KEY)),
            broker=broker,
            llm=llm,
        )
    shutil.rmtree(folder)


def seen_by_flower(url):
    workers = httpx.get(f"{url}/workers?json=1", auth=LOGIN).json()["data"]
    return {worker["hostname"].partition("@")[0]: worker for worker in workers}


def hold_lessons(stack, parts):
    """Has the LLM hang until so many parts are in flight, and returns what releases them."""
    hang, waiting = Hang(then=scripted_lessons.answer), []

    def respond(body):
        if asks_for(body, "Verdicts"):
            return scripted_lessons.answer(body)
        waiting.append(body)
        return hang

    stack.llm.respond = respond
    return SimpleNamespace(full=lambda: len(waiting) >= parts, release=hang.release)


def supports(stack, workspace):
    return [memory.support for memory in stack.client.list_memories(workspace, kind="task").items]


def test_an_ingest_spreads_over_both_workers_and_flower_shows_them(stack, tmp_path):
    file = write_runs(tmp_path / "runs.jsonl", [runs.refund(), *map(runs.distinct, range(7))])
    held = hold_lessons(stack, parts=4)
    ingest = stack.processes.start("ingest", file, "-w", "shop", "--url", stack.url)
    eventually(held.full)
    with redis.Redis.from_url(stack.broker.url) as broker:
        queued = b"".join(eventually(lambda: broker.lrange("remq.llm", 0, -1)))
    held.release()

    assert ingest.popen.wait(120) == 0, ingest.log
    assert b"remq.attempts" in queued and b"archive" not in queued
    assert supports(stack, "shop") == [1] * 8
    for worker in stack.workers:
        name = f"llm-{worker.popen.pid}"
        eventually(lambda name=name: seen_by_flower(stack.flower_url)[name].get("task-succeeded"))
    for port in stack.metrics_ports:
        counted = 'remq_part_seconds_count{kind="attempts",outcome="succeeded"}'
        assert counted in httpx.get(f"http://127.0.0.1:{port}/metrics").text
    assert httpx.get(stack.flower_url).status_code == 401
    assert stack.processes.run("worker", "--check").returncode == 0

    # With no --url, a command uses the same ledger, queue and index directly.
    assert (
        "refund_order" in stack.processes.json("retrieve", "refund a kettle", "-w", "shop")["text"]
    )
    [again] = stack.processes.json("ingest", file, "-w", "shop", "--url", stack.url)["jobs"]
    assert (again["result"]["created"], again["usage"]["llm_calls"]) == ([], 0)


def task_of(stack, job, state):
    def seen():
        tasks = httpx.get(f"{stack.flower_url}/api/tasks", auth=LOGIN).json().values()
        return next((t for t in tasks if job.id in str(t["kwargs"]) and t["state"] == state), None)

    return eventually(seen, pause=0.2)


def test_flower_shows_a_job_that_the_llm_refuses_as_a_named_failure(stack):
    stack.llm.respond = Status(401, "No key, so no kettle")

    job = stack.client.add_trajectories("private-name", [runs.refund()])

    task = task_of(stack, job, "FAILURE")
    assert (task["name"], task["exception"]) == ("remq.attempts", "PartFailed('llm_key_refused')")
    assert "kettle" not in str(task) and "private-name" not in str(task)
    stack.llm.respond = scripted_lessons.answer
    stack.client.retry_job(job.id)
    assert task_of(stack, job, "SUCCESS")["uuid"] != task["uuid"]


def test_flower_shows_a_retry_with_its_cause_and_then_the_same_task_succeeding(stack):
    stack.llm.respond = Status(429, "Too many a kettle", headers={"Retry-After": "4"})

    job = stack.client.add_trajectories("retry", [runs.refund()])

    waiting = task_of(stack, job, "RETRY")
    stack.llm.respond = scripted_lessons.answer
    assert "llm_rate_limited" in waiting["exception"] and "kettle" not in str(waiting)
    done = task_of(stack, job, "SUCCESS")
    assert done["uuid"] == waiting["uuid"] and done["retries"] >= 1


def test_with_the_llm_threads_busy_workspaces_take_turns_and_a_revoke_cancels(stack):
    held = hold_lessons(stack, parts=4)
    bulk = stack.client.add_trajectories("bulk", map(runs.distinct, range(12)))
    eventually(held.full)
    small, unwanted = (stack.client.add_trajectories(w, [runs.refund()]) for w in ("a", "b"))
    note = {"when_to_use": "When pushing", "content": "Pull first."}
    assert stack.client.add_memories("bulk", [note], wait=True).result.created

    with redis.Redis.from_url(stack.broker.url) as broker:
        eventually(lambda: broker.llen("remq.llm") == 3)
        queued = [json.loads(text)["headers"] for text in broker.lrange("remq.llm", 0, -1)]
    ids = {
        j.id: h["id"] for j in (bulk, small, unwanted) for h in queued if j.id in h["kwargsrepr"]
    }
    assert len(ids) == 3
    with make_app(Broker(stack.broker.url)) as celery:
        celery.control.revoke(ids[unwanted.id], reply=True, limit=4, timeout=30)
    held.release()

    assert stack.client.wait_for_job(small.id).status == "succeeded"
    assert stack.client.wait_for_job(bulk.id).attempts == 1
    assert stack.client.get_job(unwanted.id).status == "cancelled"


def test_celerys_own_command_runs_and_inspects_a_worker_and_flower_shuts_it_down(stack):
    celery = [sys.executable, "-m", "celery", "-A", "remq"]
    options = {"env": os.environ | stack.processes.settings, "text": True}
    with subprocess.Popen(
        [*celery, "worker", "-Q", "remq.direct", "-n", "own@x"], **options
    ) as own:
        try:
            eventually(lambda: "own" in seen_by_flower(stack.flower_url), 90, pause=0.3)
            inspect = [*celery, "inspect", "registered", "-d", "own@x", "-t", "30"]
            assert "remq.notes" in subprocess.check_output(inspect, **options)
            shut_down(stack, "own@x")
            assert own.wait(60) == 0
        finally:
            own.kill()


def shut_down(stack, name):
    def accepted():
        httpx.get(f"{stack.flower_url}/api/workers?refresh=1", auth=LOGIN, timeout=30)
        return httpx.post(f"{stack.flower_url}/api/worker/shutdown/{name}", auth=LOGIN).is_success

    eventually(accepted)


def test_flowers_shutdown_of_one_queues_worker_ends_the_whole_command(stack):
    worker = stack.processes.start("worker")
    name = f"direct-{worker.popen.pid}"
    worker.wait_until(lambda: name in seen_by_flower(stack.flower_url))

    shut_down(stack, f"{name}@{socket.gethostname()}")

    assert worker.popen.wait(60) == 0, worker.log


def test_with_redis_down_writes_are_accepted_reads_go_on_and_work_resumes(stack):
    stack.client.add_trajectories("outage", [runs.refund()], wait=True)
    stack.broker.stop()

    job = stack.client.add_trajectories("outage", [runs.distinct(1)])

    assert "refund_order" in stack.client.retrieve("outage", "refund a kettle").text
    assert stack.client.get_job(job.id, wait=0.5).status == "queued"
    stack.broker.start()
    stack.broker.restart()
    stack.broker.restart()
    assert stack.client.wait_for_job(job.id).result.created


def test_a_flushed_redis_loses_nothing_and_a_slow_part_outlasts_its_lease(stack):
    held = hold_lessons(stack, parts=4)
    job = stack.client.add_trajectories("flush", map(runs.distinct, range(7)))
    eventually(held.full)

    stack.broker.flush()
    stack.broker.restart()  # with tasks in hand
    assert stack.client.get_job(job.id, wait=5).progress.done == 0  # the lease is 4 s
    held.release()

    job = stack.client.wait_for_job(job.id)
    assert (job.attempts, job.usage.llm_calls, supports(stack, "flush")) == (1, 14, [1] * 7)
    assert [worker.popen.poll() for worker in stack.workers] == [None, None]


def test_a_worker_that_is_alive_but_no_longer_consumes_fails_its_health_check(stack):
    def check():
        return stack.processes.run("worker", "--check").returncode

    names = [f"llm-{worker.popen.pid}@{socket.gethostname()}" for worker in stack.workers]
    with make_app(Broker(stack.broker.url)) as celery:
        celery.control.cancel_consumer("remq.llm", destination=names)
        eventually(lambda: check() == 1, pause=1)
        celery.control.add_consumer("remq.llm", destination=names)
    eventually(lambda: check() == 0)


def test_kill_9_of_a_worker_loses_and_doubles_nothing(stack):
    held = hold_lessons(stack, parts=4)
    job = stack.client.add_trajectories("kill", map(runs.distinct, range(6)))
    eventually(held.full)

    dead = stack.workers.pop()
    [other_queue] = dead.children()
    dead.kill()
    held.release()
    eventually(lambda: not is_alive(other_queue))

    job = stack.client.wait_for_job(job.id)
    assert (job.attempts > 1, supports(stack, "kill")) == (True, [1] * 6)


def test_sigterm_lets_a_worker_finish_its_part(stack):
    held = hold_lessons(stack, parts=1)
    job = stack.client.add_trajectories("drain", [runs.refund()])
    eventually(held.full)

    for worker in stack.workers:
        worker.popen.terminate()
        eventually(lambda worker=worker: "worker_stopping" in worker.log)
    held.release()

    assert {worker.popen.wait(90) for worker in stack.workers} == {0}
    assert stack.client.get_job(job.id).status == "succeeded"
    assert "kettle" not in "".join(worker.log for worker in stack.workers)
