"""The checks on the words of a lesson or a line."""

import re
from collections.abc import Sequence

from memory_ops.kinds.task.llm.material import Material
from memory_ops.kinds.task.llm.transcript import Transcript
from memory_ops.kinds.tool.catalog import named_in
from memory_ops.llm.errors import Rejected
from memory_ops.text.redaction import redact
from memory_ops.text.shapes import PLACEHOLDER
from memory_ops.text.words import topics
from memory_ops.text.writing_system import script_of

CODE = re.compile("(`[^`]+`)")
LABEL = re.compile(r"\b[A-Z]\d{1,5}\b", re.A)

_MAX_PLACEHOLDERS = 4
_MIN_ADVICE_TOPICS = 3
_TOLERATED = 1.5
_LABELS_IN_BRACKETS = re.compile(
    r" ?[(\[（](?:steps? |see )?(?:[A-Z]\d{1,5}(?:\.\d+)?[,、 –-]{0,3})+[)\]）]"
)
_IDENTIFIER = re.compile(r"\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b|\b\w+(?=\(\))", re.A)
OWN_PLACEHOLDER = re.compile(r"<[\w .-]{1,40}>")
_PATH = r"(?<![\w:/@.-])(?:\.{0,2}/)?(?:[\w.-]+/)+[\w.-]*"
_ENDS_OF_A_DAY = r"(?<![\d:])(?:00:00(?::00)?|23:59(?::59)?)(?![\d:])"
_KEPT = re.compile(f"({_ENDS_OF_A_DAY})")
_KEPT_IN_CODE = re.compile(f"({_ENDS_OF_A_DAY}|{_PATH})")
_HOME = re.compile(r"(?i)/(?:home|users)/")


def general(text: str, material: Material, limit: int) -> str:
    """With placeholders for its runs' ids, names and amounts."""
    # A server that enforces the schema cuts a text off at its limit.
    if len(text) == limit and text[-1] not in ".。!?":
        raise Rejected("too_long", f"It was cut off at {limit} characters.")
    if len(text) > _TOLERATED * limit:
        raise Rejected("too_long", f"It has {len(text)} characters where {limit} were allowed.")
    text = _LABELS_IN_BRACKETS.sub("", " ".join(redact(text).split()))
    for label in LABEL.findall(text):
        if label in material.entries and not any(label in s for s in _said(material)):
            raise Rejected("run_specific", f"It speaks of step {label}, which no reader will see.")
    pieces = []
    for at, span in enumerate(CODE.split(text)):
        # A command is of no use without its paths. Who may see them is for shared text to say.
        kept = _KEPT_IN_CODE if at % 2 else _KEPT
        for place, piece in enumerate(kept.split(span)):
            is_kept = place % 2 and not _HOME.search(piece)
            for each in () if is_kept else material.transcripts:
                piece = each.run.known.generalise(piece, every_number=False)
            pieces.append(piece)
    return "".join(pieces)


def check_advice(advice: str, text: str, as_written: str, origin: Transcript) -> None:
    """`text` is all of a lesson, and `as_written` the same before it was made general."""
    if len(topics(advice)) < _MIN_ADVICE_TOPICS:
        raise Rejected("empty_lesson", "It doesn't say what to do.")
    values = len(PLACEHOLDER.findall(text)) - len(PLACEHOLDER.findall(as_written))
    if values > _MAX_PLACEHOLDERS:
        raise Rejected("run_specific", f"It has {values} of one run's ids, names or amounts.")
    wanted, used = script_of(origin.run.prose), script_of(text)
    if wanted and used and wanted != used:
        raise Rejected("wrong_language", f"It is in {used} script, and its run in {wanted}.")


def tools_in(text: str, listed: Sequence[str], material: Material) -> tuple[str, ...]:
    """The tools that it is about. A command such as `git push` stands for the one that ran it."""
    runs = [each.run for each in material.transcripts]
    tools = {
        name: action.step.tool
        for run in runs
        for action in run.actions
        for name in (action.key, *action.key.split()[:1])
    } | {name: name for name in (*material.catalog, *(s.tool for run in runs for s in run.steps))}
    names = [name.strip("`\"' ").partition("(")[0] for name in listed if name.strip()]
    used = _IDENTIFIER.findall(OWN_PLACEHOLDER.sub(" ", text))
    for name in (*names, *used):
        if name not in tools and name not in material.known:
            raise Rejected("unknown_tool", f"No tool, definition or attempt has `{name}`.")
    named = [tools[name] for name in names if name in tools]
    return tuple(dict.fromkeys([*named, *named_in(text, material.catalog)]))


def _said(material: Material) -> list[str]:
    """In which "A4" may be a size of paper."""
    return [message.content for each in material.transcripts for message in each.run.messages]
