"""Clients under the real programs that fork."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
from celery import Celery

import remq
from tests.support import runs
from tests.support.processes import is_alive
from tests.support.rig import eventually
from tests.support.served_rig import ServedRig
from tests.support.servers import RedisServer

AGENT = Path(__file__).parents[1] / "support" / "forking_agent.py"
OWN_TOWNS = [[f"[{number}]"] for number in range(4)]


@pytest.fixture
def prepare(make_rig, monkeypatch, tmp_path):
    """Gives the agent a kind of client, and returns a function that counts a tool's calls."""
    shutil.copy(AGENT, tmp_path)
    rig = make_rig()
    for number in range(4):
        said = [runs.user(f"I live in Town{number}.")]
        rig.finish(rig.client.add_conversation("w", f"user-{number}", said))

    with ServedRig(rig) as served:

        def prepare(client):
            monkeypatch.setenv("REMQ_TEST_CLIENT", client)
            if client == "Remq":
                rig.close()
                monkeypatch.setenv("REMQ_BROKER_URL", "memory://")
            else:
                served.start()
                monkeypatch.setenv("REMQ_URL", served.url)
            return served.calls

        yield prepare


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([sys.executable, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
                process.kill()


@pytest.mark.parametrize(
    ("client", "method"),
    [
        ("Client", "fork"),
        ("Client", "spawn"),
        ("Client", "forkserver"),
        ("AsyncClient", "fork"),
        ("Remq", "fork"),
        ("Remq", "forkserver"),
    ],
)
def test_a_pools_children_get_their_own_answers_and_lose_no_call(prepare, client, method):
    calls = prepare(client)

    with running(AGENT.name, method, stdout=subprocess.PIPE) as agent:
        told = json.loads(agent.communicate()[0])

    assert (told, agent.returncode) == (OWN_TOWNS, 0)
    assert (calls(), calls("before_the_fork")) == (40, 1)


@pytest.mark.parametrize("client", ["Client", "Remq"])
def test_gunicorns_preloaded_workers_come_and_go(prepare, client):
    calls = prepare(client)
    options = "-m gunicorn --preload --workers 2 --max-requests 1 --timeout 0 --no-control-socket"

    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, fd = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
        command = [*options.split(), "--bind", f"fd://{fd}", AGENT.stem]
        with running(*command, pass_fds=[fd]) as server, ThreadPoolExecutor(4) as pool:
            told = list(pool.map(lambda n: httpx.get(f"{url}?{n}", timeout=150).json(), range(4)))
            server.terminate()
            assert server.wait() == 0

    assert told == OWN_TOWNS
    assert (calls(), calls("before_the_fork")) == (40, 1)


@pytest.mark.parametrize("client", ["Client", "Remq"])
def test_celerys_prefork_children_come_and_go(prepare, client, monkeypatch):
    calls = prepare(client)
    options = "worker --pool prefork --concurrency 2 --max-tasks-per-child 1 --without-mingle"

    with RedisServer() as redis:
        monkeypatch.setenv("REMQ_TEST_BROKER", redis.url)
        with (
            running("-m", "celery", "--app", f"{AGENT.stem}:celery", *options.split()) as worker,
            Celery(broker=redis.url, backend=redis.url, set_as_current=False) as app,
        ):
            results = [app.send_task("work", [number]) for number in range(4)]
            told = [results.pop(0).get(150, disable_sync_subtasks=False) for _ in range(4)]
            worker.terminate()
            assert worker.wait() == 0

    assert told == OWN_TOWNS
    assert (calls(), calls("before_the_fork")) == (40, 1)


OUTLIVES_ITS_PARENT = """
import os, signal, sys, time
from remq.reme import ReMeApp
import remq

memory, app = remq.Remq(), ReMeApp(data_dir=os.environ["REMQ_DATA_DIR"])
app.start()
memory.retrieve("w", "Where do I live?", user="user-1")
if not os.fork():
    app.execute("retrieve_task_memory", workspace_id="w", query="refund")
    app.stop()
    sys.exit()
assert os.wait()[1] == 0
assert "Town1" in memory.retrieve("w", "Where do I live?", user="user-1").text

parent = os.getpid()
if os.fork():
    sys.exit() if sys.argv[1] == "exits" else os.kill(parent, signal.SIGKILL)
while os.getppid() == parent:
    time.sleep(0.05)
memory.add_conversation("w", "user-4", [{"role": "user", "content": "I live in Oslo."}], wait=True)
found = memory.retrieve("w", "Where do I live?", user="user-4")
print(os.getpid(), "Oslo" in found.text, flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize("how", ["exits", "is killed"])
def test_a_child_leaves_the_parents_engine_alone_and_goes_on_without_it(prepare, how):
    prepare("Remq")

    with running("-c", OUTLIVES_ITS_PARENT, how, stdin=-1, stdout=-1, text=True) as parent:
        pid, recalled = parent.stdout.readline().split()
        family = [child := psutil.Process(int(pid)), *child.children()]
        parent.communicate()

    assert (recalled, len(family)) == ("True", 2)
    eventually(lambda: not any(map(is_alive, family)))
    with remq.Remq() as memory:
        assert "Oslo" in memory.retrieve("w", "Where do I live?", user="user-4").text
        assert memory.check(wait=True).status == "succeeded"


FORKS_IN_A_RUN = """
import multiprocessing, os, sys
import remq

memory = remq.Client()
get_order = memory.record_calls("w", name="get_order")(lambda order_id: "shipped")

def call(order_id):
    get_order(order_id)

with memory.run("w", "Check my order", user="ann", timeout=90) as run:
    run.messages = [{"role": "user", "content": "Check my order"}]
    get_order("in the parent")
    if not os.fork():
        sys.exit()
    os.wait()
    pool = multiprocessing.get_context("fork").Pool(1)
    pool.apply(call, ["anns"])
with memory.run("w", "Check my order", user="bob", timeout=90):
    pool.apply(call, ["bobs"])
pool.close()
pool.join()
os._exit(0)
"""


def test_a_child_neither_resends_the_run_that_forked_it_nor_takes_it_for_the_next(make_rig):
    with ServedRig(rig := make_rig()) as served:
        served.start()
        environment = os.environ | {"REMQ_URL": served.url}
        subprocess.run([sys.executable, "-c", FORKS_IN_A_RUN], env=environment, check=True)
        remq.Client(served.url).close()

        assert (served.requests.count("trajectories"), served.calls()) == (1, 3)
        rig.finish(rig.client.erase_user("w", "ann"))
        assert served.calls() == 1
        assert "bobs" not in rig.client.export_workspace("w", "export.jsonl").read_text()
