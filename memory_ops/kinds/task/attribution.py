"""Marking what a lesson quotes from its runs, so that shared text can leave it out.

It reads the finished text, so no way of writing a lesson can get a word past it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from itertools import combinations

from memory_ops.kinds.task.phrases import LANGUAGES, Phrases, phrases_in
from memory_ops.kinds.task.policy import rule_behind
from memory_ops.kinds.task.prompted import prompted_actions
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.memories.copies import taken_words
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import Quote
from memory_ops.text.error_outline import outline_of
from memory_ops.text.terms import TOKEN
from memory_ops.text.vocabulary import FUNCTION, PLAIN, Vocabulary, among, copied_from, words_in

BY_CODE = "extractive"

_PHRASES = [text for language in LANGUAGES for text in astuple(phrases_in(language))]
_ERROR = re.compile(r'`[^`]*`( fails with | 报错| ✗ )(["“«](.*)["”»])')
_ERROR_LANGUAGES = {" fails with ": "en", " 报错": "zh"}
_STEP = re.compile(r"(?m)^\d+\. .*\n?")
_CODE = re.compile("`[^`]+`")
_SHORT_FLAG = re.compile(r"(?<= -)[A-Za-z]{1,3}\b")
_MOST_NAMED = 3


def attributed(draft: Draft, runs: Sequence[ParsedAttempt], gone: Sequence[str] = ()) -> Draft:
    """`runs` are all that its writer read. `gone` are the origins of those no longer stored."""
    text, tools = f"{draft.when_to_use}\n{draft.content}", draft.tools
    witnesses = [run.witness for run in runs]
    own_texts = [*tools, *(each for run in runs for each in run.own_texts)]
    steps = list(_prompted_steps(draft, runs))
    named = [tool for tool in tools if all(tool != step.words for step in steps)]

    # The lesson's commands show their plain words anyway, so its request may too.
    code = " ".join(_CODE.findall(draft.content)).replace("_", " ")
    in_commands = [word for word in words_in(code) if word in PLAIN]
    passages = [
        replace(quote, origins=_origins(quote, runs) or tuple(gone[:1]))
        for quote in _passages(draft, runs, named, Vocabulary(*own_texts, *in_commands))
    ]
    for quote in passages:
        text = text.replace(quote.passage, "\n")
    flags = _SHORT_FLAG.findall(code)
    words = list(taken_words(text, Vocabulary(*own_texts, *_PHRASES, *flags), witnesses))
    if draft.metadata.get("type") != "success":
        vital = _vital({quote.words for quote in words}, text)
        words = [replace(q, instead=None) if q.words in vital else q for q in words]
    return replace(draft, quotes=(*steps, *passages, *words))


def _vital(taken: set[str], text: str) -> set[str]:
    """Those that name a command's program, or are all that tells it from an earlier command."""
    commands = [re.findall(r"\w+", code.removeprefix("`sudo ")) for code in _CODE.findall(text)]
    commands = [words for words in commands if words]
    vital = {words[0] for words in commands}
    for earlier, later in combinations(commands, 2):
        if earlier[0] == later[0] and (added := set(later) - set(earlier)) <= taken:
            vital |= added
    return vital & taken


def _origins(quote: Quote, runs: Sequence[ParsedAttempt]) -> tuple[str, ...]:
    def has(run: ParsedAttempt) -> bool:
        returned = [run.witness.returned] if quote.by_tool else []
        return not words_in(quote.words, among(run.witness.said, *returned))

    return tuple(dict.fromkeys(run.origin for run in runs if has(run)))


def _passages(
    draft: Draft, runs: Sequence[ParsedAttempt], tools: Sequence[str], own: Vocabulary
) -> Iterator[Quote]:
    if draft.metadata.get("type") == "exchange":
        by_tool = any(message.role == "tool" for run in runs for message in run.messages)
        for text in dict.fromkeys([draft.when_to_use, draft.content]):
            said = re.sub(r"(?m)^(?:user|assistant|tool): |^This attempt fell short.*", "", text)
            yield Quote(said, by_tool=by_tool, passage=text, instead=None)
        return
    yield from _situation(draft, runs, tools, own)
    for say in map(phrases_in, LANGUAGES):
        content = draft.content
        for found in _filled_in(say.with_result, content):
            yield Quote(found[1], by_tool=True, passage=found[0], instead="")
            content = content.replace(found[0], "")
        for found in _filled_in(say.explained, content):
            rule = rule_behind(found[1], runs)
            instead = say.explained.format(reason=rule) if rule else say.a_rule_applied
            # The agent may only be passing on what a tool told it.
            by_tool = any(any(copied_from(run.witness.returned, found[1])) for run in runs)
            yield Quote(found[1], by_tool=by_tool, passage=found[0], instead=instead)


def _situation(
    draft: Draft, runs: Sequence[ParsedAttempt], tools: Sequence[str], own: Vocabulary
) -> Iterator[Quote]:
    when = draft.when_to_use
    if error := _ERROR.fullmatch(when):
        language, tool = _ERROR_LANGUAGES.get(error[1], "other"), "".join(draft.tools[:1])
        names = [name for run in runs for name in run.argument_names.get(tool, ())]
        instead = outline_of(error[3], names, "\n".join(run.policy for run in runs), language)
        yield Quote(error[3], by_tool=True, passage=error[2], instead=instead, error_of=tool)
        return
    for say in map(phrases_in, LANGUAGES):
        if not when.startswith("`") and (request := _pattern(say.request).fullmatch(when)):
            yield Quote(
                request[1],
                passage=when,
                instead=_by_its_tools(say, tools),
                outline=say.request_about,
                own=tuple(own_words_in(request[1], own)),
            )
            return
        if say.no_request != "{actions}" and _pattern(say.no_request).fullmatch(when):
            return


def own_words_in(text: str, own: Vocabulary) -> Iterator[str]:
    for run, word in TOKEN.findall(text):
        candidates = [word] if word else [run[at : at + 2] for at in range(len(run) - 1)]
        yield from (each for each in candidates if each in own and each not in FUNCTION)


def _by_its_tools(say: Phrases, tools: Sequence[str]) -> str | None:
    names = say.comma.join(f"`{tool}`" for tool in tools[-_MOST_NAMED:])
    return say.no_request.format(actions=names) if names else None


def _prompted_steps(draft: Draft, runs: Sequence[ParsedAttempt]) -> Iterator[Quote]:
    """A procedure goes without such a step. Any other lesson that names one is held back."""
    prompted = {a.key: (run, a) for run in runs for a in prompted_actions(run)}
    lines = _STEP.findall(draft.content)
    left, quotes = list(lines), []
    for key, (run, action) in prompted.items():
        took_it = tuple(dict.fromkeys(r.origin for r in runs if key in r.action_keys))
        step = Quote(key, took_it, by_tool=True, is_step=True)
        name = run.name(action) if action.command else key
        naming = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.A)
        its_lines = [line for line in lines if naming.search(line)]
        # If it got the run past an error, the procedure would not work without it.
        if its_lines and not any(
            s.error and s.called_at < action.step.called_at for s in run.steps
        ):
            quotes += [replace(step, passage=line, instead="") for line in its_lines]
            left = [line for line in left if line not in its_lines]
        elif naming.search(draft.content):
            quotes.append(replace(step, passage=draft.content, instead=None))
    return (quote if left else replace(quote, instead=None) for quote in quotes)


def _filled_in(phrase: str, text: str) -> list[re.Match[str]]:
    return list(_pattern(phrase.replace("{action}", "")).finditer(text))


def _pattern(phrase: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\\{\w+\\\}", "(.+)", re.escape(phrase)))
