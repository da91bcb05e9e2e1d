"""Marking what an LLM copied from the runs that it read, so that shared text can leave it out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_ops.kinds.task.llm.wording import CODE, OWN_PLACEHOLDER
from memory_ops.kinds.task.phrases import LANGUAGES, phrases_in
from memory_ops.kinds.task.prompted import prompted_actions
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.kinds.tool.catalog import Catalog, named_in, own_texts
from memory_ops.memories.copies import Witness, copied, taken_words, witness_of
from memory_ops.memories.shared_text import Reader, blanked
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import BLANK, Quote
from memory_ops.text.vocabulary import PLAIN, Vocabulary, own_words_in
from memory_ops.text.words import language_of

_MOST_NAMED = 3
_MOST_HOLES = 3


def with_quotes(
    draft: Draft, runs: Sequence[ParsedAttempt], catalog: Catalog, *, some_are_gone: bool = False
) -> Draft:
    """`runs` are all that its writer read, or those of them that are still stored."""
    text, own = f"{draft.when_to_use}\n{draft.content}", _own(draft.tools, runs, catalog)
    quotes = quotes_in(text, draft.content, draft.tools, runs, catalog)
    if some_are_gone:  # any word that isn't plain may have been taken from them
        quotes += [q for q in taken_words(text, own, _witnesses(runs)) if not q.origins]
    words = [replace(quote, instead=BLANK) for quote in quotes if not quote.is_step]
    if blanked(draft.when_to_use, words, Reader()) is None:
        named = [t for t in draft.tools if all(t != q.words for q in quotes if q.is_step)]
        quotes.append(_copied_situation(draft.when_to_use, words, named, own))
    return replace(draft, quotes=tuple(quotes))


def quotes_in(
    text: str, advice: str, tools: Sequence[str], runs: Sequence[ParsedAttempt], catalog: Catalog
) -> list[Quote]:
    """`advice` is the part of `text` that goes if a step in it may not be shown."""
    steps = [
        Quote(key, origins, by_tool=True, passage=advice, instead=None, is_step=True)
        for key, origins in _prompted_steps(advice, tools, runs, catalog)
    ]
    # A placeholder in plain words is the LLM's own, though a run may have such a name too.
    text = OWN_PLACEHOLDER.sub(lambda its: BLANK if _is_plain(its[0][1:-1]) else its[0], text)
    found = copied(text, _own(tools, runs, catalog), _witnesses(runs))
    # A command with a hole in it would only mislead, and so would prose with many.
    code = Vocabulary(*(OWN_PLACEHOLDER.sub(" ", each) for each in CODE.findall(advice)))
    holes = [quote for quote in found if quote.words in advice]
    vital = [q for q in found if (not q.passage and q.words in code) or q in holes[_MOST_HOLES:]]
    return [*steps, *(replace(q, instead=None) if q in vital else q for q in found)]


def _is_plain(name: str) -> bool:
    return all(part in PLAIN for part in re.findall(r"[^\W_]+", name))


def _own(tools: Sequence[str], runs: Sequence[ParsedAttempt], catalog: Catalog) -> Vocabulary:
    frames = (phrases_in(language).not_when for language in LANGUAGES)
    theirs = (text for run in runs for text in run.own_texts)
    return Vocabulary(*tools, *theirs, *own_texts(catalog), *frames)


def _witnesses(runs: Sequence[ParsedAttempt]) -> list[Witness]:
    """Feedback is the words of its run's user."""
    feedback = ((run.origin, run.attempt.trajectory.feedback) for run in runs)
    return [run.witness for run in runs] + [witness_of(by, [x], []) for by, x in feedback if x]


def _prompted_steps(
    advice: str, tools: Sequence[str], runs: Sequence[ParsedAttempt], catalog: Catalog
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Those that it names and only a tool's output asked for, with the origins that met them."""
    prompted = {action.key: (run, action) for run in runs for action in prompted_actions(run)}
    for key, (run, action) in prompted.items():
        name = run.name(action) if action.command else key
        if key in tools or re.search(rf"(?<!\w){re.escape(name)}(?!\w)", advice, re.A):
            yield key, tuple(dict.fromkeys(r.origin for r in runs if key in r.action_keys))
    called = {step.tool for run in runs for step in run.steps}
    uncalled = {name: catalog[name] for name in tools if name in catalog.keys() - called}
    asking: dict[str, dict[str, None]] = {}
    for run in runs if uncalled else ():
        for name in named_in("\n".join(step.result for step in run.steps), uncalled):
            asking.setdefault(name, {})[run.origin] = None
    yield from ((name, tuple(origins)) for name, origins in asking.items())


def _copied_situation(
    when: str, quotes: Sequence[Quote], tools: Sequence[str], own: Vocabulary
) -> Quote:
    """Blanks would leave too little of it, so it is outlined as a request is."""
    inside = [quote for quote in quotes if quote.words in when]
    origins = [each for each in inside[0].origins if all(each in q.origins for q in inside)]
    by_tool, say = any(quote.by_tool for quote in inside), phrases_in(language_of(when))
    names = say.comma.join(f"`{tool}`" for tool in tools[-_MOST_NAMED:])
    return Quote(
        when,
        tuple(origins),
        by_tool,
        passage=when,
        instead=say.no_request.format(actions=names) if names else None,
        outline="" if by_tool else say.request_about,
        own=tuple(own_words_in(when, own)),
    )
