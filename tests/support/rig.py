"""The real gateway and engine with no Celery, so that a test decides when each part runs."""

import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import httpx
from fastapi.testclient import TestClient

from memory_ops.embedding.make import make_embedder
from memory_ops.jobs.recovery import recover_parts
from memory_ops.jobs.runner import Runner
from memory_ops.ledger.database import open_ledger
from memory_ops.ledger.parts import QUEUES
from memory_ops.outcomes.backlog import close_backlog
from memory_ops.registry import handlers, open_engine
from memory_ops.settings.embedding import EmbeddingSettings
from remq import Client
from remq._config import load_settings
from remq._runtime.wiring import create_app

QUICK_JOBS = {"backoff_seconds": 0.02, "sweep_seconds": 0.05}


def eventually(condition, seconds=90, pause=0.02):
    """The first true value of `condition()`. The limit only ends a test that would hang."""
    give_up_at = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up_at, "it never happened"
        time.sleep(pause)
    return value


# Migrating a ledger and calibrating an embedder take longer than most tests, so each is done once.
@cache
def _migrated_sqlite():
    with tempfile.TemporaryDirectory() as folder:
        open_ledger(load_settings(data_dir=folder, database_url=None)).close()
        return Path(folder, "ledger.db").read_bytes()


@cache
def _default_embedder():
    return make_embedder(EmbeddingSettings())


class Rig:
    def __init__(self, **settings):
        settings["jobs"] = QUICK_JOBS | settings.get("jobs", {})
        settings = load_settings(**settings)
        ledger_file = settings.data_dir / "ledger.db"
        if settings.database_url is None and not ledger_file.exists():
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            ledger_file.write_bytes(_migrated_sqlite())
        engine = open_engine(settings)
        if settings.embedding == EmbeddingSettings():
            engine = replace(engine, embedder=_default_embedder())
        self.handlers = handlers()
        self._use(engine)

    def swap(self, **parts):
        """Put another embedder, index or LLM into the engine."""
        self._use(replace(self.engine, **parts))

    def step(self):
        """Run one ready part, if there is one."""
        return any(self.runner.run_next(queue) for queue in QUEUES)

    def finish(self, job):
        """Run parts, as a worker and its sweeper would, until `job` has ended."""

        def ended():
            recover_parts(self.engine)
            while self.step():
                pass
            current = self.client.get_job(job.id)
            return current if current.finished else None

        return eventually(ended)

    def learn(self, *trajectories, workspace="w"):
        return self.finish(self.client.add_trajectories(workspace, trajectories))

    def note(self, when_to_use, content, workspace="w", **fields):
        memory = {"when_to_use": when_to_use, "content": content, **fields}
        return self.finish(self.client.add_memories(workspace, [memory]))

    def memories(self, workspace="w", **filters):
        """Oldest first."""
        return self.client.list_memories(workspace, limit=1_000, **filters).items[::-1]

    def close(self):
        close_backlog(self.engine)
        self.engine.close()

    def _use(self, engine):
        self.engine = engine
        self.runner = Runner(engine, self.handlers)
        self.http = TestClient(create_app(engine), base_url="http://127.0.0.1")
        self.client = Client("http://127.0.0.1")
        transport = httpx.MockTransport(self._answer)
        self.client._http = httpx.Client(base_url="http://127.0.0.1", transport=transport)

    def _answer(self, request):
        answer = self.http.request(
            request.method, str(request.url), headers=dict(request.headers), content=request.read()
        )
        return httpx.Response(
            answer.status_code, headers=dict(answer.headers), content=answer.content
        )
