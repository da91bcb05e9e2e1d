"""`remq ingest`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memory_ops.models.errors import CallerError, QueueFull
from memory_ops.models.unread import describe_unread
from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, Wait, WorkspaceName
from remq._cli.output import complain, count, describe_job, say, say_json
from remq._cli.progress import follow

if TYPE_CHECKING:
    from memory_ops.models.jobs import Job
    from memory_ops.models.sources import Trajectory
    from memory_ops.settings import Settings
    from memory_ops.traces.files.batches import Batches
    from memory_ops.traces.files.runs import BadRecord, Record
    from remq._client.clients import Client


def ingest(
    files: Annotated[
        list[Path],
        typer.Argument(help="JSON or JSON Lines files, or folders of them; - is standard input."),
    ],
    workspace: WorkspaceName = "default",
    score: Annotated[
        float | None, typer.Option(help="From 0 to 1: the score of each run that has none.")
    ] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Add this tag to each run.")] = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Show what was understood and its cost; send nothing."),
    ] = False,
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Learn from files of traces.

    It recognises the logs of model APIs, agent frameworks, coding agents, tracing platforms and
    benchmarks, gzipped or not. docs/traces.md lists them.

    A bad record is reported with its line, the rest go in, and the exit status is 1. If it is
    interrupted, run it again: what has been learned is skipped.
    """
    from memory_ops.models.workspaces import check_name
    from remq._config import load_settings

    check_name(workspace, "--workspace")
    if score is not None and not 0 <= score <= 1:
        raise CallerError("--score must be from 0 to 1", field="--score")
    settings = load_settings(config)
    unread: Counter[str] = Counter()
    records = _tagged(read_records(files, score, settings, unread), tag or [])
    if dry_run:
        _only_read(records, settings, unread, as_json)
        return
    with connect(config, data_dir, url) as client:
        upload, refused = _send(client, workspace, records)
        jobs = follow(client, upload.jobs) if wait else upload.jobs

    if as_json:
        say_json({"sent": upload.sent, "refused": refused, "unread": unread, "jobs": jobs})
    else:
        sent = count(upload.sent, "trajectory", "trajectories")
        say(f"Sent {sent} to {workspace}{_and_refused(refused)}.")
        for job in jobs:
            say(describe_job(job))
    if refused or any(job.status in ("failed", "cancelled") for job in jobs):
        raise typer.Exit(1)


def read_records(
    files: list[Path], score: float | None, settings: "Settings", unread: Counter[str]
) -> Iterator["Record | BadRecord"]:
    from memory_ops.traces.files.budget import Budget
    from memory_ops.traces.files.runs import OtherFile, read_trajectories

    budget = Budget(settings.limits)
    for record in read_trajectories(*files, budget=budget, score=score, unread=unread):
        if isinstance(record, OtherFile):
            complain(f"{record.place}: left out, since it holds no traces")
        else:
            yield record
    if unread:
        complain(describe_unread(unread))


def _tagged(
    records: Iterable["Record | BadRecord"], tags: list[str]
) -> Iterator["Record | BadRecord"]:
    from memory_ops.traces.files.runs import Record

    for record in records:
        if isinstance(record, Record):
            record.trajectory.tags = [*record.trajectory.tags, *tags]
        yield record


def _send(
    client: "Client", workspace: str, records: Iterable["Record | BadRecord"]
) -> tuple["Batches", list["BadRecord"]]:
    from memory_ops.traces.files.batches import Batches, with_places

    def submit(trajectories: list["Trajectory"]) -> "Job":
        runs = [run.model_dump(mode="json", exclude_defaults=True) for run in trajectories]
        while True:
            try:
                return client.add_trajectories(workspace, runs)
            except QueueFull:  # wait for our own work, if that is what fills the queue
                at = next((at for at, job in enumerate(upload.jobs) if not job.finished), None)
                if at is None:
                    raise
                upload.jobs[at] = client.get_job(upload.jobs[at].id, wait=20)

    def refuse(bad: "BadRecord") -> None:
        refused.append(bad)
        _report(bad)

    refused: list[BadRecord] = []
    upload = Batches(submit, refuse)
    upload.send(with_places(records))
    return upload, refused


def _only_read(
    records: Iterable["Record | BadRecord"],
    settings: "Settings",
    unread: Counter[str],
    as_json: bool,
) -> None:
    from memory_ops.traces.files.runs import BadRecord
    from remq._cli.dry_run import DryRun

    found = DryRun(settings)
    refused = []
    for record in records:
        if bad := record if isinstance(record, BadRecord) else found.add(record):
            refused.append(bad)
            _report(bad)
    if as_json:
        say_json(found.as_json() | {"refused": refused, "unread": unread})
    else:
        say("\n".join([*found.describe(), f"Nothing was sent{_and_refused(refused)}."]))
    if refused:
        raise typer.Exit(1)


def _report(bad: "BadRecord") -> None:
    complain(f"{bad.place}: {bad.problem}")


def _and_refused(refused: list["BadRecord"]) -> str:
    return f"; {count(len(refused), 'record')} refused" if refused else ""
