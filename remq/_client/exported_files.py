"""Putting exported Markdown and skills into a project, beside what people keep there."""

import re
import shutil
import zipfile
from pathlib import Path

from memory_ops.models.errors import CallerError
from memory_ops.models.exports import BEGIN, END, SKILL_FILE, skill_owner

_SKILL = re.compile(rf"[a-z0-9-]+/{re.escape(SKILL_FILE)}")


def put_markdown(export: Path, file: Path) -> Path:
    """It takes the place of an earlier export in the file, or else goes at its end."""
    new = export.read_bytes().decode()
    export.unlink()
    old = _text_of(file) if file.exists() else ""
    newline = "\r\n" if "\r\n" in old else "\n"
    new = new.replace("\n", newline)
    if begin := BEGIN.search(old):
        if not (end := END.search(old, begin.start())):
            raise CallerError(f"{file} has `remq:begin` and no `<!-- remq:end -->`: put that back")
        new = old[: begin.start()] + new + old[end.end() :].removeprefix("\n")
    elif old.strip():
        new = old.rstrip("\r\n") + 2 * newline + new
    export.write_bytes(new.encode(errors="surrogateescape"))
    if file.exists():
        shutil.copymode(file, export)
    return export.replace(file)


def put_skills(export: Path, folder: Path, workspace: str) -> Path:
    """The workspace's earlier skills go, if their playbooks have. Other skills are left alone."""
    with zipfile.ZipFile(export) as archive:
        skills = {folder / n: archive.read(n) for n in archive.namelist() if _SKILL.fullmatch(n)}
    folder.mkdir(exist_ok=True)
    for file, content in skills.items():
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    for file in set(folder.glob(f"*/{SKILL_FILE}")) - skills.keys():
        if skill_owner(workspace) in file.read_text("utf-8", "replace").splitlines():
            file.unlink()
            if not any(file.parent.iterdir()):
                file.parent.rmdir()
    return folder


def _text_of(file: Path) -> str:
    text = file.read_bytes().decode(errors="surrogateescape")
    if "\0" in text:
        raise CallerError(f"{file} is not UTF-8 text, so the export can't be added to it")
    return text
