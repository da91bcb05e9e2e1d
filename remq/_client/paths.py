"""Putting names and ids into URLs."""

from urllib.parse import quote

from memory_ops.models.errors import CallerError
from memory_ops.models.workspaces import check_name


def segment(text: str) -> str:
    if not text:
        raise CallerError("an id or a name must not be empty")
    return quote(text, safe="", errors="replace").replace(".", "%2E")


def in_workspace(workspace: str, *segments: str) -> str:
    return "/".join(["/v1/workspaces", *map(segment, (check_name(workspace), *segments))])
