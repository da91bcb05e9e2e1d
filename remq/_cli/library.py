"""`remq library`."""

from pathlib import Path
from typing import Annotated

import typer

from memory_ops.models.errors import CallerError, TooLarge
from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, Wait, WorkspaceName
from remq._cli.output import count, say, say_json
from remq._cli.progress import report
from remq._cli.transfer import Replace, scratch_file
from remq._library import LIBRARIES, count_memories, file_of

app = typer.Typer(help="Ready-made libraries of lessons.", no_args_is_help=True)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """The libraries that come with Remq."""
    counts = {name: count_memories(name) for name in LIBRARIES}
    if as_json:
        say_json([{"name": n, "memories": counts[n], "about": LIBRARIES[n]} for n in LIBRARIES])
        return
    for name, about in LIBRARIES.items():
        say(f"{name} ({count(counts[name], 'memory', 'memories')}): {about}")
    say("\nLoad one, or any file or URL:  remq library load NAME -w WORKSPACE")


@app.command()
def load(
    library: Annotated[str, typer.Argument(metavar="NAME|PATH|URL")],
    workspace: WorkspaceName = "default",
    replace: Replace = False,
    wait: Wait = True,
    as_json: AsJson = False,
    config: Config = None,
    data_dir: DataDir = None,
    url: Url = None,
) -> None:
    """Load a library into a workspace. A URL is fetched by this command, not by the server."""
    from remq._config import load_settings

    with scratch_file() as file:
        if library.lower().startswith(("http://", "https://")):
            _download(library, file, load_settings(config).transfer.import_bytes)
        elif not (file := file_of(library) if library in LIBRARIES else Path(library)).is_file():
            raise CallerError(f"{library} is no file, and no library: try {', '.join(LIBRARIES)}")
        with connect(config, data_dir, url) as client:
            job = client.import_workspace(workspace, file, replace=replace)
            report(client, job, wait=wait, as_json=as_json)


def _download(url: str, file: Path, limit: int) -> None:
    import httpx

    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as answer:
            if not answer.is_success:
                raise CallerError(f"the URL answered {answer.status_code} {answer.reason_phrase}")
            if answer.headers.get("content-type", "").startswith("text/html"):
                raise CallerError("the URL is a web page: give the address of the raw file")
            with file.open("wb") as stream:
                for block in answer.iter_bytes():
                    stream.write(block)
                    if stream.tell() > limit:
                        raise TooLarge(f"the file is over {limit:,} bytes (transfer.import_bytes)")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise CallerError(f"the URL cannot be fetched ({type(error).__name__}: {error})") from None
