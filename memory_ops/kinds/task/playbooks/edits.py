"""Applying an LLM's edits to the lines that code found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_ops.kinds.task.playbooks.lines import Line, Runs, tasks
from memory_ops.memories.shared_text import pooled
from memory_ops.models.ids import digest

_MOST_NOTES = 6


def edited(runs: Runs, lines: Sequence[Line]) -> Iterator[Line]:
    """With the LLM's edits, of which the later wins. A line that code no longer finds is gone."""
    by_key = {line.key: line for line in lines}
    for episode in runs.all:
        for edit in episode.edits:
            old = by_key.get(edit.line or f"note {digest(edit.text)[:8]}")
            if edit.action == "add":
                key, behind = (
                    f"note {digest(edit.text)[:8]}",
                    [*(old.episodes if old else ()), episode],
                )
                quotes = pooled(edit.quotes, old.quotes if old else ())
                count = runs.count(behind, runs.all)
                by_key[key] = Line(key, "note", edit.text, behind, (), count, quotes)
            elif old and edit.action == "correct":
                behind = [*old.episodes, episode]
                by_key[old.key] = replace(old, text=edit.text, quotes=edit.quotes, episodes=behind)
            elif old:
                del by_key[old.key]
    notes = [line for line in reversed(by_key.values()) if line.section == "note"]
    yield from (line for line in by_key.values() if line.section != "note")
    yield from sorted(notes, key=lambda line: -tasks(line.episodes))[:_MOST_NOTES]
