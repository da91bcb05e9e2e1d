"""Following jobs with a progress bar."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from remq._cli.output import complain, describe_job, say, say_json

if TYPE_CHECKING:
    from memory_ops.models.jobs import Job
    from remq._client.clients import Client

# The gateway looks at a job most often early in a wait, so short waits take time from the work.
_WATCHED_SECONDS, _UNWATCHED_SECONDS = 1, 5


def follow(client: "Client", submitted: Sequence["Job"]) -> list["Job"]:
    """The same jobs, once they have finished."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    jobs = list(submitted)
    if all(job.finished for job in jobs):
        return jobs
    columns = (BarColumn(), MofNCompleteColumn(), "parts", TimeElapsedColumn())
    last_reason = None
    console = Console(stderr=True)
    wait = _WATCHED_SECONDS if console.is_terminal else _UNWATCHED_SECONDS
    with Progress(*columns, console=console, redirect_stdout=False, refresh_per_second=2) as bar:
        task = bar.add_task("", total=sum(job.progress.total for job in jobs))
        for position, job in enumerate(jobs):
            while not job.finished:
                job = jobs[position] = client.get_job(job.id, wait=wait)
                bar.update(task, completed=sum(j.progress.done + j.progress.failed for j in jobs))
                if job.error and not job.finished and job.error.code != last_reason:
                    last_reason = job.error.code
                    complain(f"Held up, and trying again: {job.error.message}")
    return jobs


def report(client: "Client", job: "Job", *, wait: bool, as_json: bool) -> None:
    if wait:
        [job] = follow(client, [job])
    if as_json:
        say_json(job)
    else:
        say(describe_job(job))
    if wait and job.status != "succeeded":
        raise typer.Exit(1)
