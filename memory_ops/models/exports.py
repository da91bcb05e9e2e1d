"""The formats of an export, and the marks by which Remq knows what it wrote in a project."""

import json
import re
from typing import Literal

ExportFormat = Literal["remq", "reme", "markdown", "skills"]

JSON_LINES, MARKDOWN, ZIP = "application/x-ndjson", "text/markdown", "application/zip"
MEDIA_TYPES: dict[ExportFormat, str] = {
    "remq": JSON_LINES,
    "reme": JSON_LINES,
    "markdown": MARKDOWN,
    "skills": ZIP,
}

BEGIN = re.compile(r"^[ \t\ufeff]*<!-- *remq:begin\b *(?P<origin>\w*)", re.MULTILINE)
END = re.compile(r"^[ \t]*<!-- *remq:end\b.*", re.MULTILINE)
"""Remq's part of a Markdown file lies between these."""

SKILL_FILE = "SKILL.md"


def skill_owner(workspace: str) -> str:
    """The line of a skill's front matter that says which workspace it came from."""
    return f"  remq-workspace: {yaml_string(workspace)}"


def yaml_string(text: str) -> str:
    """Some readers end the front matter at any three hyphens, even inside quotes."""
    quoted = json.dumps(text, ensure_ascii=False).replace("---", "-\\x2d\\x2d")
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)
