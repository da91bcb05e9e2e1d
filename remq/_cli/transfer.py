"""`remq export` and `remq import`."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from memory_ops.models.errors import CallerError
from memory_ops.models.exports import ExportFormat
from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, Wait, WorkspaceName
from remq._cli.output import complain
from remq._cli.progress import report

Replace = Annotated[
    bool, typer.Option("--replace", help="Erase what the workspace holds now. The default merges.")
]


def export(
    file: Annotated[
        Path | None,
        typer.Argument(help="For skills, a folder or a .zip. [default: standard output]"),
    ] = None,
    workspace: WorkspaceName = "default",
    format_: Annotated[
        ExportFormat | None,
        typer.Option(
            "--format",
            help="remq holds everything, and reme the active memories. markdown and skills hold"
            " only shared text. [default: remq, or markdown for a .md file]",
        ),
    ] = None,
    own_words: Annotated[
        bool,
        typer.Option(
            "--own-words",
            help="Keep your own words in a single-user workspace's markdown or skills.",
        ),
    ] = False,
    config: Config = None,
    data_dir: DataDir = None,
    url: Url = None,
) -> None:
    """Write a workspace to a file: whole, as Markdown, or as Agent Skills."""
    with scratch_file() as scratch, connect(config, data_dir, url) as client:
        target = file or scratch.with_suffix(".zip" if format_ == "skills" else "")
        written = client.export_workspace(workspace, target, format=format_, own_words=own_words)
        is_markdown = not format_ and target.suffix.lower() == ".md"
        is_text = is_markdown or format_ in ("markdown", "skills")
        if is_text and not own_words and client.get_workspace(workspace).single_user:
            complain("What only you have said is left out. To keep it, add --own-words.")
        if written.is_dir():
            complain(f"Wrote the skills to {file}")
        elif file:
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
    """Load an export, edited Markdown, or a file of ReMe's, into a workspace."""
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
