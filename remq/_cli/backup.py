"""`remq backup` and `remq restore`. They work on the ledger's file, whoever has it open."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memory_ops.models.errors import SettingsError
from remq._cli.client import in_process
from remq._cli.options import Config, DataDir
from remq._cli.output import describe_job, say
from remq._cli.progress import follow

if TYPE_CHECKING:
    from memory_ops.settings import Settings


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite that file.")] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Copy a data folder's ledger into one file, also while Remq runs."""
    from memory_ops.lifecycle.ledger.backup import back_up
    from memory_ops.lifecycle.ledger.inspection import sqlite_file

    settings = _local_settings(config, data_dir)
    back_up(settings, file, replace=replace)
    say(f"Backed up {sqlite_file(settings)} to {file} ({file.stat().st_size:,} bytes)")


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `remq backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Destroy what the data folder holds now.")
    ] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Put a backup into a data folder, also while Remq runs."""
    from memory_ops.lifecycle.ledger import restore as ledger
    from memory_ops.lifecycle.ledger.inspection import sqlite_file
    from remq._runtime.folder import Folder

    settings = _local_settings(config, data_dir)
    job_id = ledger.restore(settings, file, replace=replace)
    say(f"Restored {sqlite_file(settings)} from {file}")
    # An engine started here would also run the backup's queued jobs, perhaps with no LLM.
    if settings.distributed or not Folder(settings.data_dir).owner_listens():
        say(f"Job {job_id} rebuilds the index as soon as Remq runs.")
        return
    with in_process(config, data_dir) as client:
        [job] = follow(client, [client.get_job(job_id)])
    say("The index is rebuilt." if job.status == "succeeded" else describe_job(job))
    raise typer.Exit(0 if job.status == "succeeded" else 1)


def _local_settings(config: str | None, data_dir: Path | None) -> "Settings":
    from remq._config import load_settings

    settings = load_settings(config, data_dir=data_dir)
    if settings.url and not data_dir:
        raise SettingsError(
            "url names a gateway, and this works on a data folder: run it on the gateway's "
            "machine, with --data-dir"
        )
    return settings


COMMANDS: list[Callable[..., None]] = [backup, restore]
