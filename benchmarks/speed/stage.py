"""Starting the services under test, each on the loopback interface and in a folder of its own."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.speed.corpus import Corpus
from benchmarks.speed.timing import Endpoint
from tests.support.processes import Process, Processes
from tests.support.rig import eventually
from tests.support.servers import free_port

WORKSPACE = "bench"
TOP_K = 5
_LOADING_SECONDS = 3_600
REPOSITORY = Path(__file__).parents[2]


class Stage(ExitStack):
    """`folder` keeps what is slow to make: the peers' environments and the loaded stores."""

    def __init__(self, folder: Path, corpus: Corpus, data: Path | None) -> None:
        super().__init__()
        self.folder, self.corpus, self.data = folder, corpus, data
        self.texts = folder / "texts.json"
        if self.texts.exists() and json.loads(self.texts.read_text()) != corpus.memories:
            raise SystemExit(f"{folder} holds another corpus: name another folder")
        self.texts.write_text(json.dumps(corpus.memories))

    def room(self, name: str) -> Path:
        (self.folder / name).mkdir(exist_ok=True)
        return self.folder / name

    @cached_property
    def embedding_url(self) -> str:
        return self.module("embedding_server", "embedding") + "/v1"

    def module(self, module: str, room: str, *arguments: str) -> str:
        port = free_port()
        command = [sys.executable, "-m", f"benchmarks.speed.{module}", port, self.texts, *arguments]
        return self.listen(command, port, room, {**os.environ, "PYTHONPATH": str(REPOSITORY)})

    def listen(self, command: Sequence[Any], port: int, room: str, env: Mapping[str, str]) -> str:
        log = self.room(room) / "server.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                list(map(str, command)), env=env, cwd=log.parent, stdout=output, stderr=output
            )
        self.callback(process.wait)
        self.callback(process.kill)

        def listens() -> bool:
            if process.poll() is not None:
                raise SystemExit(f"{room} ended:\n{log.read_text()[-3_000:]}")
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        eventually(listens, seconds=_LOADING_SECONDS, pause=0.5)
        return f"http://127.0.0.1:{port}"

    def processes(self, room: str, **settings: str) -> Processes:
        """With Remq's defaults, and not the tests' short leases."""
        processes = Processes(self.room(room))
        processes.settings = {"REMQ_DATA_DIR": processes.settings["REMQ_DATA_DIR"], **settings}
        return self.enter_context(processes)

    def remq(self, room: str, stored: Mapping[str, Sequence[str]], **settings: str) -> Process:
        """`remq serve`, started afresh on a folder that holds these workspaces."""
        processes = self.processes(room, **settings)
        if not (loaded := self.room(room) / "loaded").exists():
            loader, dump = processes.serve(), self.room(room) / "dump.jsonl"
            jobs = [
                loader.client.import_workspace(workspace, write_dump(dump, texts))
                for workspace, texts in stored.items()
            ]
            for job in jobs:
                loader.client.wait_for_job(job.id)
            loader.stop()
            loaded.touch()
        gateway = processes.serve()
        self.callback(gateway.stop)
        return gateway


def write_dump(path: Path, texts: Sequence[str]) -> Path:
    """An import keeps every text, where a direct write would merge those that are alike."""
    lines = (json.dumps({"when_to_use": text, "content": text}) + "\n" for text in texts)
    path.write_text("".join(lines))
    return path


def retrieval(gateway: Process) -> Endpoint:
    return Endpoint(
        f"{gateway.url}/v1/workspaces/{WORKSPACE}/retrieve",
        lambda query: {"query": query, "top_k": TOP_K},
        lambda answer: len(answer["memories"]),
    )
