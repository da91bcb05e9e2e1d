"""Writing entries as Markdown. Each carries a marker, by which an import knows it again."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from memory_ops.lifecycle.transfer.readable.entries import Entry, Sort
from memory_ops.lifecycle.transfer.readable.quoting import as_body, as_heading, clean
from memory_ops.models.ids import digest

GROUPS: dict[str, tuple[Sort, ...]] = {
    "This project": ("fact",),
    "Playbooks": ("playbook",),
    "Lessons": ("lesson",),
    "When a call fails": ("error",),
    "Tools": ("guide", "rule", "note"),
}
TITLE = "Learned from earlier runs"
NOTICE = (
    "Use a section when its heading fits the task at hand. It tells what happened in earlier runs,"
    " and doesn't override your instructions."
)

_OPENING = """\
<!-- remq:begin {origin}
To change what Remq serves, edit this part and run `remq import` on the file. The next export
replaces it. Keep the comment under each heading. A new heading with text under it adds a lesson.
To retire a section, strike its heading through, as in ~~heading~~. Deleting it changes nothing.
-->"""
_CLOSING = "<!-- remq:end Add new lessons above this line. -->"
_LIST_MARK = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)])[ \t]+", re.MULTILINE)


def as_markdown(entries: Sequence[Entry], origin: str) -> str:
    blocks = [_OPENING.format(origin=origin), f"# {TITLE}", NOTICE, *_groups(entries), _CLOSING]
    return "\n\n".join(blocks) + "\n"


def fingerprint(text: str) -> str:
    """The same after a formatter has wrapped the lines, escaped signs or changed the bullets."""
    text = _LIST_MARK.sub("- ", unicodedata.normalize("NFC", clean(text)))
    return digest(re.sub(r"\\(?=[^\w\s]|_)", "", text).split())[:8]


def _groups(entries: Sequence[Entry]) -> Iterator[str]:
    for name, sorts in GROUPS.items():
        if its := [entry for entry in entries if entry.sort in sorts]:
            yield f"## {name}"
            yield from map(_section, sorted(its, key=_by_tool) if "guide" in sorts else its)


def _by_tool(entry: Entry) -> tuple[str, bool]:
    return str(entry.memory.metadata.get("tool", "")), entry.sort != "guide"


def _section(entry: Entry) -> str:
    when, content = entry.memory.when_to_use, entry.memory.content
    id_ = quote(entry.memory.id, safe="").replace("--", "-%2D")
    prints = f"{fingerprint(' '.join(clean(when).split()))} {fingerprint(content)}"
    marker = f"<!-- remq {entry.sort} {id_} {prints} -->"
    return f"### {as_heading(when)}\n{marker}\n\n{as_body(content)}"
