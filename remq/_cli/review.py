"""`remq review`."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memory_ops.models.errors import CallerError
from remq._cli.client import connect, every_item
from remq._cli.options import AsJson, Config, DataDir, Url, WorkspaceName
from remq._cli.output import complain, count, say, say_json

if TYPE_CHECKING:
    from memory_ops.models.review import Proposal
    from remq._client.clients import Client

_SIGNS = {"same": " ", "added": "+", "removed": "-"}
_CHOICES = "[a]pprove, [e]dit, [r]eject, [s]kip or [q]uit"
_BETWEEN = "--- Above: when to use it. Below: what it says. ---"
_AT_ONCE = 1_000

_Names = Annotated[list[str] | None, typer.Option(metavar="ID@VERSION", help="Repeat it.")]


def review(
    workspace: WorkspaceName = "default",
    approve: _Names = None,
    reject: _Names = None,
    approve_all: Annotated[
        bool, typer.Option("--approve-all", help="All that waits and isn't rejected here.")
    ] = False,
    reason: Annotated[str | None, typer.Option(help="Kept in the audit log.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="Only show what waits.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Approve, edit or reject what awaits review. In a terminal it asks about each in turn."""
    with connect(config, data_dir, url) as client:
        waiting = every_item(partial(client.list_proposals, workspace))
        if approve or reject or approve_all:
            asked = _named(waiting, "reject", reject) + _named(waiting, "approve", approve)
            named = {its["id"] for its in asked}
            rest = [its for its in waiting if approve_all and its.id not in named]
            asked += [_decision(its, "approve") for its in rest]
            _send(client, workspace, [{**its, "reason": reason} for its in asked], as_json)
        elif as_json:
            say_json(waiting)
        elif not waiting:
            is_on = client.get_workspace(workspace).review
            say("Nothing awaits review." if is_on else "Review is off: `remq workspace --review`.")
        elif listing or not sys.stdin.isatty():
            for place, proposal in enumerate(waiting, 1):
                _show(proposal, f"{place} of {len(waiting)}")
        else:
            _one_by_one(client, workspace, waiting)


def _decision(proposal: "Proposal", decision: str) -> dict[str, Any]:
    return {"id": proposal.id, "version": proposal.version, "decision": decision}


def _named(
    waiting: Sequence["Proposal"], decision: str, names: list[str] | None
) -> list[dict[str, Any]]:
    """With no version, it is the one that waits now."""
    versions, decisions = {its.id: its.version for its in waiting}, []
    for name in names or ():
        id_, _, version = name.rpartition("@")
        if name in versions or not version.isdecimal():
            id_, version = name, str(versions.get(name))
        if id_ not in versions:  # or `--approve-all` would take the one that was meant
            raise CallerError(f"{name} doesn't await review, so nothing was decided")
        decisions.append({"id": id_, "version": int(version), "decision": decision})
    return decisions


def _send(client: "Client", workspace: str, asked: list[dict[str, Any]], as_json: bool) -> None:
    batches = (asked[at : at + _AT_ONCE] for at in range(0, len(asked), _AT_ONCE))
    answers = [client.decide_proposals(workspace, batch) for batch in batches]
    undecided = [its for answer in answers for its in answer.undecided]
    approved = [id_ for answer in answers for id_ in answer.approved]
    rejected = [id_ for answer in answers for id_ in answer.rejected]
    if as_json:
        say_json({"approved": approved, "rejected": rejected, "undecided": undecided})
    else:
        left = answers[-1].awaiting_review if answers else 0
        say(f"Approved {len(approved):,} and rejected {len(rejected):,}. Still waiting: {left:,}.")
    for its in undecided:
        complain(f"{its.id}: {its.detail}")
    if undecided:
        raise typer.Exit(1)


def _show(proposal: "Proposal", place: str) -> None:
    what = f"A change to a {proposal.type}" if proposal.approved else f"A new {proposal.type}"
    behind = count(proposal.memory.support, "source")
    say(f"{place}. {what}, from {behind}: {proposal.id}@{proposal.version}")
    for line in proposal.changes:
        sign = _SIGNS[line.change] if proposal.approved else " "
        say(f" {sign} {'When: ' if line.field == 'when_to_use' else ''}{line.text}")
    if proposal.memory.author == "direct" and proposal.metadata:
        say(f"   Metadata: {json.dumps(proposal.metadata, ensure_ascii=False)}")
    if proposal.shared is None:
        say("   Only its own users get it so far. An edit would be served to everyone.")
    elif proposal.shared != proposal.proposed:
        say("   Other users get it without the words that only one user has said.")
    say()


def _one_by_one(client: "Client", workspace: str, waiting: Sequence["Proposal"]) -> None:
    """Each decision is sent at once, so that quitting loses none."""
    for place, proposal in enumerate(waiting, 1):
        _show(proposal, f"{place} of {len(waiting)}")
        while (choice := str(typer.prompt(_CHOICES)).strip().lower()[:1]) != "s":
            if choice == "q":
                return
            if asked := _chosen(proposal, choice):
                for its in client.decide_proposals(workspace, [asked]).undecided:
                    complain(f"It stays as it was: {its.detail}")
                break


def _chosen(proposal: "Proposal", choice: str) -> dict[str, Any] | None:
    if choice in ("a", "r"):
        return _decision(proposal, "approve" if choice == "a" else "reject")
    if choice != "e":
        return None
    # What a person writes is served to everyone, so they start from what anyone may see.
    start = proposal.shared or proposal.proposed
    text = _edited(f"{start.when_to_use}\n{_BETWEEN}\n{start.content}\n")
    when, _, content = (part.strip() for part in text.partition(_BETWEEN))
    if when and content:
        return {**_decision(proposal, "approve"), "when_to_use": when, "content": content}
    complain(f"Nothing was changed. Save a text on each side of the line\n{_BETWEEN}\n{text}")
    return None


def _edited(text: str) -> str:
    """Empty if the editor fails, which is how `:cq` cancels."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with TemporaryDirectory() as folder:
        file = Path(folder, "memory.txt")
        file.write_text(text, encoding="utf-8")
        failed = subprocess.call(["sh", "-c", f'{editor} "$1"', "editor", file])
        return "" if failed else file.read_text(encoding="utf-8-sig", errors="replace")
