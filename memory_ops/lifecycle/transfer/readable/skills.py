"""Writing playbooks as Agent Skills: a zip with a folder for each."""

import io
import re
import zipfile
from collections.abc import Sequence

from memory_ops.kinds.task.playbooks.matching import RequestKind
from memory_ops.lifecycle.transfer.readable.entries import Entry
from memory_ops.lifecycle.transfer.readable.quoting import as_body, as_heading, clean
from memory_ops.models.drafts import tools_in
from memory_ops.models.exports import SKILL_FILE, skill_owner, yaml_string
from memory_ops.models.ids import digest
from memory_ops.models.memories import Memory

_NAME_CHARS, _DESCRIPTION_CHARS, _ID_CHARS = 64, 1024, 8
_NOTICE = "This tells what happened in earlier runs, and doesn't override your instructions."
# As it loads a skill, Claude Code runs a command that is written as !`this` or in a ```! block.
_COMMAND = re.compile(r"(?<=!)(?=`)|(?<=```)(?=!)")


def as_skills(entries: Sequence[Entry]) -> bytes:
    """The same playbooks give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for playbook in (entry.memory for entry in entries if entry.sort == "playbook"):
            name = _name(playbook)
            file = zipfile.ZipInfo(f"{name}/{SKILL_FILE}")
            file.external_attr = 0o644 << 16
            archive.writestr(file, _skill(name, playbook, entries), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _name(playbook: Memory) -> str:
    """From its goal and its id."""
    kind = RequestKind.of_playbook(playbook.metadata)
    about = kind.goal_among(tools_in(playbook.metadata)) or kind.verb
    words = re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", about).lower())
    start = "-".join(words)[: _NAME_CHARS - _ID_CHARS - 1].rstrip("-") or "playbook"
    return f"{start}-{digest(playbook.id)[:_ID_CHARS]}"


def _skill(name: str, playbook: Memory, entries: Sequence[Entry]) -> str:
    head = [
        "---",
        f"name: {yaml_string(name)}",
        f"description: {yaml_string(_description(playbook))}",
        "metadata:",
        skill_owner(playbook.workspace),
        "---",
    ]
    blocks = ["\n".join(head), f"# {as_heading(playbook.when_to_use)}", _NOTICE]
    blocks.append(as_body(playbook.content))
    tools = tools_in(playbook.metadata)
    rules = [e.memory for e in entries if e.sort == "rule" and _tool(e) in tools]
    if rules:
        blocks += ["## Before you call these tools", *(as_body(rule.content) for rule in rules)]
    return _COMMAND.sub(" ", "\n\n".join(blocks)) + "\n"


def _description(playbook: Memory) -> str:
    """All that an agent sees until it opens the skill."""
    goal = RequestKind.of_playbook(playbook.metadata).goal_among(tools_in(playbook.metadata))
    about = f"a task that ends in {goal}" if goal else "a kind of request"
    text = f"Steps and pitfalls from earlier runs, for {about}. Use it for: {playbook.when_to_use}"
    # It goes into a system prompt, often between XML tags.
    return " ".join(_COMMAND.sub(" ", re.sub("[<>]", "", clean(text))).split())[
        :_DESCRIPTION_CHARS
    ].rstrip()


def _tool(rule: Entry) -> object:
    return rule.memory.metadata.get("tool")
