"""An LLM's edits to a playbook. Each is a contribution, and changes one line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import BaseModel

from memory_ops.kinds.task.playbooks.episode import PLAYBOOK, Episode
from memory_ops.kinds.task.playbooks.lines import Line, Runs, tasks
from memory_ops.memories.shared_text import Reader, blanked, may_show, pooled
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import digest
from memory_ops.models.quotes import Quote
from memory_ops.text.vocabulary import FUNCTION, Vocabulary, among, words_in

EditAction = Literal["add", "confirm", "correct", "retire"]
EpisodeKey = tuple[str, int, str | None]

_MOST_NOTES = 6


class Edit(BaseModel):
    """A draft's `observed`. The new text is the draft's `content`."""

    action: EditAction
    line: str
    """The line's key."""
    position: int
    goal: str | None
    """With the draft's first source, these two name the episode whose playbook it edits."""
    cited: list[int] = []
    """Positions in that run."""


@dataclass(frozen=True)
class _Written:
    """A line in an LLM's words."""

    line: Line
    text: str
    quotes: tuple[Quote, ...]

    def seen_in(self, episode: Episode | None, edit: Edit) -> Self:
        if episode is None:  # it is older than the runs that count
            return self
        episodes, cited = [*self.line.episodes, episode], {episode.source_id: edit.cited}
        line = replace(self.line, episodes=episodes, cited={**self.line.cited, **cited})
        return replace(self, line=line)


def is_edit(draft: Draft) -> bool:
    return draft.metadata.get("type") == PLAYBOOK and "action" in draft.observed


def key_of_note(text: str) -> str:
    return f"note {digest(text)[:8]}"


def episode_key(draft: Draft) -> EpisodeKey:
    """Equal for the drafts of an episode and of the edits that came with it."""
    position, goal = draft.observed.get("position", 0), draft.observed.get("goal")
    return draft.evidence[0].source_id, int(str(position)), str(goal) if goal else None


def edited(runs: Runs, lines: Sequence[Line], drafts: Sequence[Draft]) -> list[Line]:
    """The later of two edits wins. A line that code no longer finds goes with its corrections."""
    by_key, written = {line.key: line for line in lines}, dict[str, _Written]()
    episodes = {(each.source_id, each.position, each.goal): each for each in runs.all}
    for draft in drafts:
        edit, quotes = Edit.model_validate(draft.observed), draft.quotes or ()
        if not runs.outdated.tools.isdisjoint(draft.tools):
            continue
        episode = episodes.get(episode_key(draft))
        key, steps = edit.line, tuple(k for k, s in runs.latest.items() if s.tool in draft.tools)
        if edit.action in ("add", "confirm") and key in written:
            written[key] = written[key].seen_in(episode, edit)
        elif edit.action == "add":
            by_key[key] = Line(key, "note", "", [], steps)
            written[key] = _Written(by_key[key], draft.content, quotes).seen_in(episode, edit)
        elif edit.action == "correct" and key in by_key:
            old = written[key].line if key in written else by_key[key]
            written[key] = _Written(old, draft.content, quotes).seen_in(episode, edit)
        elif edit.action == "retire":
            by_key.pop(key, None)
            written.pop(key, None)
    if not written:
        return list(by_key.values())
    known = _words_by_origin(runs)
    others = [quote for draft in drafts for quote in draft.quotes or ()]
    for key, each in written.items():
        quotes = tuple(_with_origins(quote, known) for quote in pooled(each.quotes, others))
        if line := _as_line(runs, replace(each, quotes=quotes)):
            by_key[key] = line
        elif each.line.section == "note":
            del by_key[key]
    return _with_few_notes(list(by_key.values()))


def _with_few_notes(lines: list[Line]) -> list[Line]:
    """Those that anyone may read come first, then those of most tasks, and then the latest."""
    notes = [line for line in reversed(lines) if line.section == "note"]
    notes.sort(key=lambda line: (_is_hidden(line), -tasks(line.episodes)))
    kept = [line for line in lines if line.section != "note"] + notes[:_MOST_NOTES]
    if all(map(_is_hidden, kept)):  # others would get a heading alone
        return [replace(x, quotes=(replace(x.quotes[0], instead=None),)) for x in kept]
    return kept


def _is_hidden(line: Line) -> bool:
    return line.section == "note" and any(quote.instead == "" for quote in line.quotes)


def _words_by_origin(runs: Runs) -> dict[str, Vocabulary]:
    """What the playbook's requests, results and errors have said."""
    said: dict[str, list[str]] = {}
    for each in runs.all:
        states = (f"{field} {value}" for _, field, value, _ in each.states)
        errors = (its.error for its in each.errors)
        said.setdefault(each.origin, []).extend([each.request, each.cue, *states, *errors])
    return {origin: Vocabulary(*texts) for origin, texts in said.items()}


def _with_origins(quote: Quote, known: dict[str, Vocabulary]) -> Quote:
    """Other runs can make its words common, but no one else's."""
    if quote.is_step or may_show(quote, Reader()):
        return quote

    def has(said: Vocabulary) -> bool:
        if not quote.passage:
            return quote.words in said
        # A tool's order is no less one for having common words.
        is_reworded = not quote.by_tool and words_in(quote.words)
        return said.holds(quote.words) or bool(
            is_reworded and not words_in(quote.words, among(FUNCTION, said))
        )

    others = (origin for origin, said in known.items() if has(said))
    wider = replace(quote, origins=(*quote.origins, *others))
    return wider if may_show(wider, Reader()) else quote


def _as_line(runs: Runs, written: _Written) -> Line | None:
    """With one quote for all of it, so that what it may not show is blanked in no other line."""
    line = written.line
    hidden = [quote for quote in written.quotes if not may_show(quote, Reader())]
    text = blanked(written.text, [quote for quote in hidden if quote.by_tool], Reader())
    if text is None:
        return None
    count = line.count
    if line.section == "note":
        count = runs.say.noted.format(count=len({e.source_id for e in line.episodes}) or 1)
    said = [quote for quote in hidden if not quote.by_tool]
    if not said:
        return replace(line, text=text, count=count, quotes=())
    origins = tuple(its for its in said[0].origins if all(its in q.origins for q in said))
    # What a user said at length is most often the line's condition.
    is_whole = not any(quote.passage for quote in said)
    if is_whole and (for_others := blanked(written.text, hidden, Reader())):
        quote = Quote(text, origins, passage=text, instead=for_others)
    elif line.section == "note":
        quote = Quote(text, origins, passage=bullet(text, count), instead="")
    else:
        return None
    return replace(line, text=text, count=count, quotes=(quote,))


def bullet(text: str, count: str) -> str:
    return f"\n- {text}{count}"
