"""Two gateways and three workers, on real Redis, PostgreSQL and Chroma, with scripted models."""

import json
from contextlib import ExitStack
from pathlib import Path

from memory_ops.ledger.database import open_ledger
from memory_ops.settings import Settings
from remq import Client
from tests.support import scripted_everything
from tests.support.processes import QUICK_JOBS, Process, Processes, with_llm
from tests.support.scripted_llm import ScriptedLLM
from tests.support.servers import ChromaServer, PostgresServer, RedisServer, free_port

GATEWAYS, WORKERS = 2, 3
TIMEOUT_SECONDS = 7_200
"""Only ends a run that would hang."""


class Cluster:
    """`stack` ends all that it starts. Logs go to `folder`."""

    def __init__(self, stack: ExitStack, folder: Path, settings: dict[str, str]) -> None:
        self._folder = folder
        self._read_up_to: dict[Path, int] = {}
        self._events: list[dict] = []
        self.redis = stack.enter_context(RedisServer())
        self.postgres = stack.enter_context(PostgresServer())
        self.index = stack.enter_context(ChromaServer())
        self.llm = stack.enter_context(ScriptedLLM(scripted_everything.answer))
        database_url = self.postgres.new_database()
        self.ledger = open_ledger(Settings(database_url=database_url))
        stack.callback(self.ledger.close)

        self._processes = stack.enter_context(
            Processes(
                folder,
                TMPDIR=str(folder),
                REMQ_DATABASE_URL=database_url,
                REMQ_BROKER_URL=self.redis.url,
                REMQ_INDEX__BACKEND="chroma",
                REMQ_INDEX__URL=self.index.url,
                REMQ_EMBEDDING__MODEL="hashed-words",
                REMQ_EMBEDDING__BASE_URL=self.llm.base_url,
                **with_llm(self.llm),
            )
        )
        for name in QUICK_JOBS:
            del self._processes.settings[name]
        self._processes.settings |= settings

        self._ports = [free_port() for _ in range(GATEWAYS)]
        self.urls = [f"http://127.0.0.1:{port}" for port in self._ports]
        self.clients = [stack.enter_context(Client(url)) for url in self.urls]
        self.gateways = [self.start_gateway(number) for number in range(GATEWAYS)]
        self.workers = [self.start_worker(number) for number in range(WORKERS)]
        self.wait_until_whole()

    def start_gateway(self, number: int) -> Process:
        return self._processes.start("serve", "--port", self._ports[number])

    def start_worker(self, number: int) -> Process:
        # So that the LLM can tell who is calling.
        return self._processes.start("worker", REMQ_LLM__EXTRA_BODY=f'{{"user": "{number}"}}')

    def wait_until_whole(self) -> None:
        for processes, sign in ((self.gateways, "is listening"), (self.workers, "worker_started")):
            for its in processes:
                its.wait_until(lambda its=its, sign=sign: sign in its.log, TIMEOUT_SECONDS)

    def events(self, *names: str) -> list[dict]:
        """The log lines of these events from every process, dead or alive, oldest first."""
        for log in self._folder.glob("*.log"):  # only what is new, since a long run polls this
            with log.open("rb") as file:
                start = file.seek(self._read_up_to.get(log, 0))
                whole_lines = b"".join(file.read().rpartition(b"\n")[:2])
            self._read_up_to[log] = start + len(whole_lines)
            lines = whole_lines.splitlines()
            self._events += [json.loads(its) for its in lines if its[:1] + its[-1:] == b"{}"]
        found = (event for event in self._events if event["event"].startswith(names))
        return sorted(found, key=lambda event: event["timestamp"])
