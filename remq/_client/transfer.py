"""Operations that send or fetch a file."""

import tempfile
from pathlib import Path

from memory_ops.models.errors import CallerError
from memory_ops.models.exports import JSON_LINES, MEDIA_TYPES, ExportFormat
from memory_ops.models.ids import new_id
from memory_ops.models.jobs import Job
from memory_ops.models.plain_json import plain_text
from memory_ops.models.sources import Ingested
from remq._client.exchange import Send, Steps, deliver, not_remq, parsed
from remq._client.exported_files import put_markdown, put_skills
from remq._client.jobs import wait_for_job
from remq._client.paths import in_workspace


def export_workspace(
    workspace: str,
    path: str | Path,
    *,
    format: ExportFormat | None = None,
    own_words: bool = False,
) -> Steps[Path]:
    """Write the workspace to a file, which appears only once it is whole.

    The format is `remq`, or `markdown` for a name that ends in .md. Markdown replaces only Remq's
    part of the file. For `skills`, `path` is a folder, unless it ends in .zip. With `own_words`,
    these two keep the words that only `single_user` lets a workspace show.
    """
    url, file, suffix = in_workspace(workspace, "export"), Path(path).resolve(), Path(path).suffix
    format = format or ("markdown" if suffix.lower() == ".md" else "remq")
    is_folder = format == "skills" and suffix.lower() != ".zip"
    is_other = file.exists() and not (file.is_dir() if is_folder else file.is_file())
    if is_other or not file.parent.is_dir():
        raise CallerError(
            f"{path} must name a {'folder' if is_folder else 'file'} in a folder that exists"
        )
    params = {"format": format, **({"own_words": True} if own_words else {})}
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".export-") as scratch:
        partial = Path(scratch, "export")
        partial.touch(mode=0o600)
        answer = yield from deliver(Send("GET", url, params, download=partial))
        if answer.headers.get("content-type", "").partition(";")[0] != MEDIA_TYPES.get(format):
            raise not_remq(answer)
        if format == "markdown":
            return put_markdown(partial, file)
        return put_skills(partial, file, workspace) if is_folder else partial.replace(file)


def import_workspace(
    workspace: str,
    path: str | Path,
    *,
    replace: bool = False,
    wait: bool = False,
    idempotency_key: str | None = None,
) -> Steps[Job]:
    """Merge in an export, edited Markdown, or a file of ReMe's.

    `replace` erases what the workspace holds now.
    If any line is broken, nothing changes, and the `CallerError` names the line.
    """
    send = _upload(in_workspace(workspace, "import"), path, idempotency_key, replace=replace)
    job = parsed(Job, (yield from deliver(send)))
    return (yield from wait_for_job(job.id)) if wait else job


def ingest(
    workspace: str,
    path: str | Path,
    *,
    score: float | None = None,
    wait: bool = False,
    idempotency_key: str | None = None,
) -> Steps[Ingested]:
    """Submit a file of traces, read as `remq ingest` reads it. `score` is for runs with none.

    Bad records are listed in `refused`, and the rest go in. If none does, it raises `CallerError`.
    """
    url = in_workspace(workspace, "ingest")
    send = _upload(url, path, idempotency_key, name=plain_text(Path(path).name), score=score)
    ingested = parsed(Ingested, (yield from deliver(send)))
    for position, job in enumerate(ingested.jobs if wait else ()):
        ingested.jobs[position] = yield from wait_for_job(job.id)
    return ingested


def _upload(url: str, path: str | Path, key: str | None, **params: object) -> Send:
    if not Path(path).is_file():
        raise CallerError(f"{path} is not a file")
    headers = {"Content-Type": JSON_LINES, "Idempotency-Key": key or new_id()}
    given = {name: value for name, value in params.items() if value is not None}
    return Send("POST", url, given, headers=headers, upload=Path(path))
