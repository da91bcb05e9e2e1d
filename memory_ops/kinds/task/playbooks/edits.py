"""An LLM's edits to a playbook. Each is a contribution, and changes one line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, Self

from pydantic import BaseModel

from memory_ops.kinds.task.playbooks.episode import PLAYBOOK, Episode
from memory_ops.kinds.task.playbooks.lines import Line, Runs, tasks
from memory_ops.memories.shared_text import COMMON, Reader, blanked, may_show, pooling
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import digest
from memory_ops.models.quotes import Quote
from memory_ops.text.vocabulary import Speakers, Vocabulary, words_in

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
    speakers = _speakers_in(runs)
    pool = pooling(quote for draft in drafts for quote in draft.quotes or ())

    def worded(line: Line) -> Line | None:
        if not (each := written.get(line.key)):
            return line
        quotes = tuple(_with_origins(pool(quote), speakers) for quote in each.quotes)
        return _as_line(runs, replace(each, quotes=quotes))

    kept = [worded(line) or line for line in by_key.values() if line.section != "note"]
    # Those of most tasks come first, and then the latest.
    notes = [written[key].line for key in reversed(by_key) if by_key[key].section == "note"]
    notes.sort(key=lambda line: -tasks(line.episodes))
    kept += _few(filter(None, map(worded, notes)))
    if all(map(_is_hidden, kept)):  # others would get a heading alone
        return [replace(x, quotes=(replace(x.quotes[0], instead=None),)) for x in kept]
    return kept


def _few(notes: Iterable[Line]) -> list[Line]:
    """Those that anyone may read come first. The rest needn't be worded once there are enough."""
    for_anyone: list[Line] = []
    hidden: list[Line] = []
    for note in notes:
        (hidden if _is_hidden(note) else for_anyone).append(note)
        if len(for_anyone) == _MOST_NOTES:
            break
    return [*for_anyone, *hidden][:_MOST_NOTES]


def _is_hidden(line: Line) -> bool:
    return line.section == "note" and any(quote.instead == "" for quote in line.quotes)


def _speakers_in(runs: Runs) -> Speakers:
    """What the playbook's requests, results and errors have said."""
    said: dict[str, list[str]] = {}
    for each in runs.all:
        states = (f"{field} {value}" for _, field, value, _ in each.states)
        errors = (its.error for its in each.errors)
        said.setdefault(each.origin, []).extend([each.request, each.cue, *states, *errors])
    return Speakers({origin: Vocabulary(*texts) for origin, texts in said.items()})


def _with_origins(quote: Quote, speakers: Speakers) -> Quote:
    """Other runs can make its words common, but no one else's."""
    if quote.is_step or may_show(quote, Reader()):
        return quote
    said_by = speakers.of_passage if quote.passage else speakers.of_word
    others = list(islice(said_by(quote.words), COMMON))
    # A tool's order is no less one for having common words.
    if len(others) < COMMON and quote.passage and not quote.by_tool and words_in(quote.words):
        others += islice(speakers.of_every_word(quote.words), COMMON)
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
