"""From a request to the few memories worth a place in the prompt."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

from memory_ops.engine import Engine
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.ranking import Ranked
from memory_ops.models.ids import new_id
from memory_ops.models.retrieval import RecalledMemory, Retrieval, RetrievalRequest
from memory_ops.recall import llm_options
from memory_ops.recall.block import Block
from memory_ops.recall.choose import Choice
from memory_ops.text.tokens import estimate_tokens


@dataclass(frozen=True)
class _Entry:
    text: str
    memories: list[Ranked] = field(default_factory=list)


@dataclass(frozen=True)
class _Section:
    wanted: list[_Entry]
    spares: Iterable[_Entry] = ()
    """To take the place of any that don't fit."""

    @property
    def tokens(self) -> int:
        return sum(estimate_tokens(each.text) for each in self.wanted)


def render(engine: Engine, request: RetrievalRequest, choice: Choice) -> Retrieval:
    """The block, and the memories that fit in it."""
    max_tokens = request.max_tokens or engine.settings.retrieval.max_tokens
    sections = [] if choice.profile is None else [_profile(choice.profile.text)]
    for kind, items in choice.by_kind.items():
        best = list(islice(items, choice.top_k))
        rewrite = partial(llm_options.rewrite, choice.task, best, max_tokens)
        if best and kind == "task" and (rewritten := choice.meter.attempt("rewrite", rewrite)):
            used, guidance = rewritten
            ids = {item.memory.id for item in used}
            leave_out("dropped_by_llm", *(i.memory for i in best if i.memory.id not in ids))
            sections += [_Section([_Entry(guidance, used)])] if used else []
        elif best:
            sections.append(_Section(list(map(_entry, best)), map(_entry, items)))

    block = Block(max_tokens)
    shown = _share(block, sections)
    chosen = [item for entries in shown for each in entries for item in each.memories]
    return Retrieval(
        retrieval_id=new_id(),
        memories=[_recalled(item, request.explain) for item in chosen],
        text=block.text,
        profile=choice.profile if choice.profile and shown[0] else None,
        failed_steps=choice.meter.failed,
    )


def _share(block: Block, sections: list[_Section]) -> list[list[_Entry]]:
    """Each gets an equal share. The smallest goes first, so that what it leaves passes on."""
    places = list(range(len(sections)))
    if len(places) > 1:
        places.sort(key=lambda place: sections[place].tokens)
    shown: list[list[_Entry]] = [[] for _ in sections]
    for done, place in enumerate(places):
        section = sections[place]
        block.begin_section(place, sharers=len(sections) - done)
        fitting = _fitting(block, chain(section.wanted, section.spares))
        shown[place] = list(islice(fitting, len(section.wanted)))
    return shown


def _fitting(block: Block, entries: Iterable[_Entry]) -> Iterator[_Entry]:
    """An outdated statement stays out if the newer one did."""
    left_out: set[str] = set()
    for each in entries:
        may_show = all(left_out.isdisjoint(item.after) for item in each.memories)
        # The profile, which holds no memories, has its gravest lines first.
        if may_show and block.add(each.text, keep_end=bool(each.memories)):
            yield each
        else:
            leave_out("no_room" if may_show else "outdated", *(i.memory for i in each.memories))
            left_out.update(item.memory.id for item in each.memories)


def _profile(text: str) -> _Section:
    return _Section([_Entry(f"The user's profile:\n{text}")])


def _entry(item: Ranked) -> _Entry:
    return _Entry(item.text, [item])


def _recalled(item: Ranked, explain: bool) -> RecalledMemory:
    return RecalledMemory(
        **vars(item.memory),
        relevance=round(item.relevance, 4),
        explanation=item.explanation() if explain else None,
        matched_words=item.matched_words() if explain else None,
    )
