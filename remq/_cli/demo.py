"""`remq demo`: all three kinds of memory, through the real gateway and queue."""

import json
import tempfile
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from remq._cli.options import AsJson
from remq._cli.output import complain, count, describe_job, say, say_json, say_memory
from remq._cli.progress import follow

if TYPE_CHECKING:
    from memory_ops.models.jobs import Job
    from memory_ops.settings import Settings
    from remq._client.clients import Client

_WORKSPACE = "demo"


def demo(
    serve: Annotated[
        bool, typer.Option("--serve", help="Then keep running, to show the console.")
    ] = False,
    port: Annotated[int | None, typer.Option(help="For --serve. [default: 8002]")] = None,
    as_json: AsJson = False,
) -> None:
    """Learn from example runs, recall what they taught and stop a call. It keeps nothing."""
    from memory_ops.settings import Settings
    from remq._client.in_process import HostedClient
    from remq._config import load_settings
    from remq._runtime.logs import log_to_stderr

    log_to_stderr("error")
    users = load_settings(port=port)
    with tempfile.TemporaryDirectory(prefix="remq-demo-") as folder:
        # Never the user's own store, nor their LLM.
        settings = Settings(data_dir=Path(folder), embedding=users.embedding, port=users.port)
        with HostedClient(settings) as client:
            shown = _Tour(client, quiet=as_json).run()
        if as_json:
            say_json(shown)
        if serve:
            _serve(settings)


@dataclass(frozen=True)
class _Tour:
    client: "Client"
    quiet: bool

    def run(self) -> dict[str, object]:
        job = self._learn_from_runs()
        self._learn_about_user_and_tools()
        retrievals = [self._ask(example) for example in _examples("queries.jsonl")]
        checks = [self._check(example) for example in _examples("checks.jsonl")]
        self._tell("\nWith your own runs:  remq ingest FILE -w NAME;  remq retrieve QUERY -w NAME")
        return {"job": job, "retrievals": retrievals, "checks": checks}

    def _learn_from_runs(self) -> "Job":
        runs = _examples("runs.jsonl")
        successes = sum(run["score"] == 1 for run in runs)
        self._tell(
            f"Submitting {count(len(runs), 'run')} of a scripted agent that drove real git and "
            f"SQLite: {successes} succeeded and {len(runs) - successes} failed."
        )
        job = self.client.add_trajectories(_WORKSPACE, runs)
        self._tell(f"Job {job.id} is {job.status}. A first run downloads the embedding model.")
        [job] = self._finished([job])
        self._tell(describe_job(job))
        return job

    def _learn_about_user_and_tools(self) -> None:
        talks, tools = _examples("conversations.jsonl"), self.client.list_tools(_WORKSPACE).items
        self._tell(
            f"\nSubmitting {count(len(talks), 'conversation')}, and asking for guides to the "
            f"{count(len(tools), 'tool')} that the runs called."
        )
        jobs = [self.client.add_conversation(_WORKSPACE, **talk) for talk in talks]
        self._finished(jobs + [self.client.update_guide(_WORKSPACE, each.tool) for each in tools])

    def _ask(self, example: dict[str, Any]) -> dict[str, object]:
        query, user, tools = example["query"], example.get("user"), example.get("tools")
        found = self.client.retrieve(_WORKSPACE, query, user=user, tools=tools, top_k=2)
        self._tell(f"\nA new task: {query}\n")
        if user and tools:
            self._tell(f"For {user}, with {' and '.join(tools)} at hand, the prompt gets:\n")
            self._tell(found.text)
        elif not found.memories:
            self._tell("   Nothing is relevant, so nothing is returned.")
        elif not self.quiet:
            for rank, memory in enumerate(found.memories, 1):
                say_memory(memory, f"{rank}. relevance {memory.relevance:.2f}")
        return {"query": query, **dict(found)}

    def _check(self, example: dict[str, Any]) -> dict[str, object]:
        call = example["call"]
        answer = self.client.check_call(_WORKSPACE, **call, messages=example["messages"])
        self._tell(f"\n{example['moment']}\n")
        self._tell(answer.text or "   No rule warns of it, so it goes ahead.")
        return {"call": call, **dict(answer)}

    def _finished(self, jobs: list["Job"]) -> list["Job"]:
        jobs = follow(self.client, jobs)
        for job in jobs:
            if job.status != "succeeded":
                complain(describe_job(job))
                raise typer.Exit(1)
        return jobs

    def _tell(self, text: str) -> None:
        if not self.quiet:
            say(text)


def _serve(settings: "Settings") -> None:
    from remq._runtime import gateway

    def announce(url: str) -> None:
        complain(f"\nThe console is at {url}/ until Ctrl-C, which also removes the demo's data.")

    gateway.serve(settings, flower=False, on_listening=announce)


def _examples(name: str) -> list[dict[str, Any]]:
    text = files("remq._demo").joinpath(name).read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]
