"""`remq export` and `remq import`."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from memory_ops.models.errors import CallerError
from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, Wait, WorkspaceName
from remq._cli.output import complain
from remq._cli.progress import report

Replace = Annotated[
    bool, typer.Option("--replace", help="Erase what the workspace holds now. The default merges.")
]


def export(
    file: Annotated[Path | None, typer.Argument(help="[default: standard output]")] = None,
    workspace: WorkspaceName = "default",
    format_: Annotated[
        Literal["remq", "reme"],
        typer.Option("--format", help="ReMe's holds the active memories, with no history."),
    ] = "remq",
    config: Config = None,
    data_dir: DataDir = None,
    url: Url = None,
) -> None:
    """Write a workspace to a file, with its history and sources."""
    with scratch_file() as scratch, connect(config, data_dir, url) as client:
        written = client.export_workspace(workspace, file or scratch, format=format_)
        if file:
            complain(f"Wrote {file} ({written.stat().st_size:,} bytes)")
        else:
            with written.open("rb") as stream:
                shutil.copyfileobj(stream, sys.stdout.buffer)


def import_(
    file: Annotated[Path, typer.Argument(help="A file, or - for standard input.")],
    workspace: WorkspaceName = "default",
    replace: Replace = False,
    wait: Wait = True,
    as_json: AsJson = False,
    config: Config = None,
    data_dir: DataDir = None,
    url: Url = None,
) -> None:
    """Load an export, or a file of ReMe's, into a workspace."""
    with scratch_file() as scratch:
        if str(file) == "-":
            with scratch.open("wb") as stream:
                shutil.copyfileobj(sys.stdin.buffer, stream)
            file = scratch
        with connect(config, data_dir, url) as client:
            job = client.import_workspace(workspace, file, replace=replace)
            report(client, job, wait=wait, as_json=as_json)


@contextmanager
def scratch_file() -> Iterator[Path]:
    """A path that is gone afterwards. Meanwhile, trouble with any file is an error of Remq's."""
    try:
        with tempfile.TemporaryDirectory(prefix="remq-") as folder:
            yield Path(folder, "workspace.jsonl")
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CallerError(f"{error.filename or 'a file'}: {error.strerror}") from None


import_.__name__ = "import"  # the command is named for its function, and this is a keyword
COMMANDS: list[Callable[..., None]] = [export, import_]
