import json
import re
import shutil
import socket
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
import redis
import typer
from typer.testing import CliRunner

import remq
from memory_ops.ledger import tables
from memory_ops.memories.generations import live_generation
from memory_ops.models.ids import now
from remq._cli.doctor import doctor as command
from remq._runtime.wiring import Broker, embedded_workers
from remq.workers.publisher import TaskPublisher
from tests.support import runs
from tests.support.processes import Processes, with_llm
from tests.support.qdrant_stand_in import QdrantStandIn
from tests.support.rig import eventually
from tests.support.scripted_llm import Hang, ScriptedLLM, Status
from tests.support.servers import RedisServer, free_port

PARTS = ["settings", "ledger", "broker", "workers", "index", "embedder", "llm"]
SECRET = "tangerine-walrus"


def invoke(*arguments, **settings):
    app = typer.Typer()
    app.command()(command)
    environment = {
        key if key.isupper() else f"REMQ_{key.upper()}": str(value)
        for key, value in settings.items()
    }
    return CliRunner().invoke(app, arguments, env=environment, catch_exceptions=False)


class Report(dict):
    def having(self, status):
        return [name for name, line in self.items() if line.startswith(status)]


def doctor(*arguments, **settings):
    """Each check as one line. Whatever it finds, the report keeps the promises asserted here."""
    done = invoke("--json", "--timeout", "120", *arguments, **settings)
    printed = json.loads(done.stdout)
    faults = [check for check in printed["checks"] if check["status"] == "fault"]
    assert (done.exit_code, printed["ok"]) == (int(bool(faults)), not faults)
    assert all(fault["remedy"] for fault in faults)
    assert not any(word in done.output for word in SECRET.split("-"))
    lines = {c["name"]: "{status}: {detail} {remedy}".format(**c) for c in printed["checks"]}
    assert lines.keys() >= set(PARTS)
    return Report(lines)


def contents(folder):
    """Sizes and times, since the index's sparse files are too large to read."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in files}


@pytest.fixture
def folder(make_rig, tmp_path):
    """A data folder that holds a memory, and that nobody has open."""
    rig = make_rig()
    rig.note("When pushing", "Pull first.")
    rig.close()
    return tmp_path / "data"


@pytest.fixture
def endpoint():
    with ScriptedLLM({"word": "ready"}) as server:
        yield server


def test_a_fresh_machine_is_healthy_and_stays_fresh(tmp_path):
    report = doctor(FASTEMBED_CACHE_PATH=tmp_path / "models")

    assert (report.having("fault"), report.having("warning")) == ([], ["embedder"])
    assert list(tmp_path.iterdir()) == []


def test_a_healthy_folder_is_left_as_it_was(folder, endpoint):
    before = contents(folder)

    report = doctor(**with_llm(endpoint))

    assert report.having("ok") == PARTS
    assert "384 dimensions" in report["embedder"] and len(endpoint.requests) == 1
    assert contents(folder) == before


def test_a_running_remq_is_found_and_compared_with_the_settings(endpoint):
    with remq.Remq() as memory:
        memory.add_trajectories("w", [runs.refund()], wait=True)
        same, other = doctor(), doctor(**with_llm(endpoint))

    assert same.having("ok") == PARTS and "running in the process" in same["workers"]
    assert "built with" in same["index"]
    assert other["workers"].startswith("warning") and "LLM none" in other["workers"]


@pytest.mark.parametrize(
    ("settings", "part", "told"),
    [
        ({"llm__modle": "m"}, "settings", "REMQ_LLM__MODEL"),
        ({"database_url": f"postgresql://u:a@{SECRET}@127.0.0.1/db"}, "settings", "%40"),
        ({"database_url": "mysql://127.0.0.1/db"}, "ledger", "postgresql://"),
        ({"database_url": "sqlite:///absent/ledger.db"}, "ledger", "does not exist"),
        ({"broker_url": f"amqp://u:{SECRET}@127.0.0.1"}, "broker", "redis://"),
        ({"broker_url": f"redis://:{SECRET}/x@127.0.0.1"}, "broker", "percent-encoded"),
        ({"worker__direct_threads": 0}, "workers", "direct_threads"),
        ({"embedding__model": "BAAI/bge-smal-en"}, "embedder", "Did you mean"),
    ],
)
def test_a_wrong_setting_is_named(settings, part, told):
    report = doctor(**settings)

    assert report.having("fault") == [part]
    assert told in report[part]


def test_a_file_in_the_data_folders_place_is_a_fault_in_plain_words(tmp_path):
    (tmp_path / "data").touch()

    done = invoke()

    assert done.exit_code == 1
    assert "FAULT    settings  data_dir cannot be used" in done.stdout
    assert "Choose another data_dir." in done.stdout


@pytest.mark.parametrize(
    ("schema", "told"),
    [
        ("0008", "fault: .*with Remq 0.1.0"),
        ("0009", "warning: .*remq migrate"),
        ("9999", "fault: .*Upgrade Remq"),
    ],
)
def test_another_schema_is_reported_and_not_migrated(folder, schema, told):
    with closing(sqlite3.connect(folder / "ledger.db")) as db, db:
        db.execute("UPDATE remq_schema SET version_num = ?", [schema])
    before = contents(folder)

    assert re.match(told, doctor()["ledger"])
    assert contents(folder) == before


def test_a_damaged_ledger_stops_no_other_check(folder):
    (folder / "ledger.db").write_bytes(b"not a database" * 100)

    report = doctor()

    assert (report.having("fault"), report.having("skipped")) == (["ledger"], ["index"])
    assert "not a database" in report["ledger"] and "backup" in report["ledger"]


def test_an_index_that_is_lost_or_of_another_model_needs_a_reindex(folder, endpoint):
    other_model = doctor(embedding__model="other", embedding__base_url=endpoint.base_url)
    other_store = doctor(index__backend="qdrant", index__url=endpoint.base_url)
    shutil.rmtree(folder / "index")

    for report in (other_model, other_store, doctor()):
        assert report.having("fault") == ["index"]
        assert "remq reindex" in report["index"]


def test_an_endpoint_that_changed_its_vectors_is_a_fault(make_rig, endpoint):
    make_rig(embedding={"model": "m", "base_url": endpoint.base_url}).note("When", "Pull first.")
    endpoint.embed = [[1.0, 2.0]]

    report = doctor(embedding__model="m", embedding__base_url=endpoint.base_url)

    assert report.having("fault") == ["embedder"]
    assert "gives 2 dimensions, and the index has 64" in report["embedder"]


def test_refused_keys_are_faults_and_are_never_shown(endpoint):
    endpoint.respond = endpoint.embed = Status(401, f"Incorrect API key: {SECRET}")
    with RedisServer() as broker, QdrantStandIn(api_key="another") as qdrant:
        with redis.Redis.from_url(broker.url) as client:
            client.config_set("requirepass", "another")
        report = doctor(
            **with_llm(endpoint),
            llm__api_key=SECRET,
            embedding__base_url=endpoint.base_url,
            embedding__api_key=SECRET,
            broker_url=broker.url.replace("//", f"//:{SECRET}@"),
            index__backend="qdrant",
            index__url=qdrant.url,
            index__api_key=SECRET,
            database_url=f"postgresql://remq:{SECRET}@127.0.0.1:{free_port()}/db",
        )

    assert report.having("fault") == ["ledger", "broker", "index", "embedder", "llm"]
    assert "refuses the password" in report["broker"] and "llm.api_key" in report["llm"]


def test_a_steps_own_llm_is_checked_too(endpoint):
    endpoint.respond = lambda body: (
        Status(404, "no such model") if body["model"] == "big" else {"word": "ready"}
    )

    report = doctor(**with_llm(endpoint), flows__trajectories__write_lessons__llm__model="big")

    assert report.having("fault") == ["flows.trajectories.write_lessons.llm"]


def test_parts_that_hang_are_faults_once_the_time_is_up(endpoint):
    endpoint.respond = Hang()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        local, remote = doctor("--timeout=1", **with_llm(endpoint)), doctor("--timeout=1", url=url)

    assert local["llm"].startswith("fault: no answer within 1 s")
    assert remote["gateway"].startswith("fault: no answer within 1 s")


def test_a_distributed_service_from_no_workers_to_lost_servers(make_rig, postgres):
    with RedisServer() as broker, QdrantStandIn() as qdrant:
        stores = {"database_url": postgres.new_database(), "broker_url": broker.url}
        settings = {**stores, "index__backend": "qdrant", "index__url": qdrant.url}
        for _ in range(2):  # the first look must not have set it up
            assert "is new" in doctor(**settings | {"broker_url": ""})["ledger"]
        rig = make_rig(**stores, index={"backend": "qdrant", "url": qdrant.url})
        rig.note("When pushing", "Pull first.")
        unmanned = doctor(**settings)
        publisher = TaskPublisher(Broker(broker.url), rig.engine.ledger)
        with closing(publisher), embedded_workers(rig.engine, publisher):
            healthy = eventually(
                lambda: (seen := doctor(**settings)).having("ok") == PARTS and seen
            )
        rig.engine.index.drop(live_generation(rig.engine).generation)
        broker.stop()
        emptied = doctor(**settings)
        qdrant.down = True
        down = doctor(**settings)

    assert unmanned.having("fault") == ["workers"] and "remq worker" in unmanned["workers"]
    assert healthy.having("ok") == PARTS and "1 for the direct queue" in healthy["workers"]
    assert emptied.having("fault") == down.having("fault") == ["broker", "index"]
    assert "remq reindex" in emptied["index"] and "index.url" in down["index"]


def test_work_that_nobody_is_there_for_is_a_warning(make_rig):
    make_rig().client.add_trajectories("w", [runs.refund()])

    assert re.match("warning: .*1 part.*remq serve", doctor()["workers"])


def test_a_gateway_shows_a_wrong_key_stuck_work_and_a_failing_llm(tmp_path, endpoint, make_rig):
    endpoint.respond = Status(401, "Incorrect API key")
    key = f"{SECRET}-and-more-to-be-long"
    with Processes(tmp_path, REMQ_ADMIN_KEY=key, **with_llm(endpoint)) as processes:
        url = processes.serve(REMQ_WORKER__DIRECT_THREADS="0").url
        keyless, healthy = doctor("--url", url), doctor("--url", url, api_key=key)
        with remq.Client(url, api_key=key) as client:
            client.add_memories("w", [{"when_to_use": "When pushing", "content": "Pull first."}])
            with pytest.raises(remq.JobFailed):
                client.add_trajectories("w", [runs.refund()], wait=True)
        with make_rig().engine.ledger.write("w") as db:
            db.execute(tables.parts.update().values(queued_at=now() - timedelta(minutes=5)))
        troubled = doctor("--url", url, api_key=key)

    assert keyless.having("fault") == ["gateway"] and "REMQ_API_KEY" in keyless["gateway"]
    assert healthy.having("ok") == ["settings", "gateway", "ledger", "workers"]
    assert troubled.having("fault") == ["workers", "llm"]
    assert "direct queue" in troubled["workers"] and "--retry" in troubled["llm"]


def test_a_url_that_is_not_a_gateway_is_a_fault(endpoint):
    absent = doctor("--url", f"http://me:{SECRET}@127.0.0.1:{free_port()}")

    assert "cannot be reached" in absent["gateway"]
    assert "not as Remq does" in doctor("--url", endpoint.base_url)["gateway"]
