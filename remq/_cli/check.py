"""`remq check`."""

from typing import TYPE_CHECKING, Annotated

import typer

from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url
from remq._cli.output import count, describe_job, say, say_json
from remq._cli.progress import follow

if TYPE_CHECKING:
    from memory_ops.models.jobs import Job


def check(
    repair: Annotated[bool, typer.Option("--repair", help="Mend what is found.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Test that the index agrees with the ledger."""
    with connect(config, data_dir, url) as client:
        [job] = [last] = follow(client, [client.check(repair=repair)])
        found = job.result.checked
        if found and found.rebuild_job_id:
            [last] = follow(client, [client.get_job(found.rebuild_job_id)])
    is_sound = last.status == "succeeded" and found is not None and (repair or found.agrees)
    if as_json:
        say_json(job)
    else:
        _say(job, last, is_sound=is_sound)
    raise typer.Exit(0 if is_sound else 1)


def _say(job: "Job", last: "Job", *, is_sound: bool) -> None:
    if found := job.result.checked:
        say(
            f"The index {'agrees' if found.agrees else 'disagrees'} with the ledger. "
            f"Of {count(found.memories, 'memory', 'memories')}: {found.missing:,} missing, "
            f"{found.stale:,} stale, {found.pending:,} being written. "
            f"{count(found.stray, 'stray point')}."
        )
    if last.status != "succeeded":
        say(describe_job(last))
    elif found and not found.agrees:
        say("The index is repaired." if is_sound else "To mend it: remq check --repair")
