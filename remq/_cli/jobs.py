"""Commands that start and watch jobs."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, Wait, WorkspaceName
from remq._cli.output import say, say_json
from remq._cli.progress import report

if TYPE_CHECKING:
    from memory_ops.models.jobs import Retried


def jobs(
    job_id: Annotated[str | None, typer.Argument(help="Show this job alone.")] = None,
    workspace: Annotated[str | None, typer.Option("--workspace", "-w", metavar="NAME")] = None,
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"] | None = None,
    limit: int = 20,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the job to finish.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Cancel the job.")] = False,
    retry: Annotated[
        bool,
        typer.Option("--retry", help="Run its failed parts again; with -w, every failed job's."),
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """List jobs, or show, wait for, cancel or retry one."""
    if job_id is None and (wait or cancel or (retry and workspace is None)):
        raise typer.BadParameter("--wait and --cancel need a job's id, and --retry an id or -w")
    if cancel and retry:
        raise typer.BadParameter("choose one of --cancel and --retry")
    with connect(config, data_dir, url) as client:
        if job_id is not None:
            act = client.cancel_job if cancel else client.retry_job if retry else client.get_job
            return report(client, act(job_id), wait=wait or retry, as_json=as_json)
        if retry and workspace is not None:
            retried = client.retry_failed(workspace)
            return say_json(retried) if as_json else _say_retried(retried)
        page = client.list_jobs(workspace=workspace, status=status, limit=limit)
    if as_json:
        return say_json(page)
    for job in page.items:
        progress = f"{job.progress.done}/{job.progress.total}"
        say(
            f"{job.id}  {job.created_at.astimezone():%Y-%m-%d %H:%M}  {job.status:<9}  "
            f"{progress:>9}  {job.kind:<13}  {job.workspace or ''}"
            + (f"  ({job.error.code})" if job.error else "")
        )
    return say(f"{len(page.items)} of {page.total:,} jobs")


def _say_retried(retried: "Retried") -> None:
    say(f"Failed jobs that were queued again: {len(retried.jobs):,}")
    for job_id in retried.left:
        say(f"{job_id} is an import, an erasure or a revert. Retry it by its id.")


def relearn(
    workspace: WorkspaceName = "default",
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Distil stored sources again, after adding or changing the LLM."""
    with connect(config, data_dir, url) as client:
        report(client, client.relearn(workspace), wait=wait, as_json=as_json)


def reindex(
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Rebuild the index, or move it to another store or model."""
    with connect(config, data_dir, url) as client:
        report(client, client.reindex(), wait=wait, as_json=as_json)


def compact(
    wait: Wait = True,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Speed up the embedded index, and clear out deleted points."""
    with connect(config, data_dir, url) as client:
        job = client.compact()
        if job.result.skipped and not as_json:
            return say(f"Nothing to compact. {job.result.skipped[0].detail}")
        return report(client, job, wait=wait, as_json=as_json)
