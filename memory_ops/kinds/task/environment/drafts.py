"""What a run contributes to the facts about its environment.

A workspace has two such memories. The user's corrections are apart from the commands, so that
the runs that only confirm those never push a correction out of the latest contributions. Runs with
other tags may be of another repository, so each set of tags has two of its own.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from sqlalchemy import Connection

from memory_ops.kinds.task.environment import commands
from memory_ops.kinds.task.environment.corrections import corrections_in
from memory_ops.kinds.task.environment.lesson import CUE, TYPE, doubt_of, facts_from
from memory_ops.kinds.task.environment.records import Fact, Observation
from memory_ops.kinds.task.errors.observe import errors_of
from memory_ops.kinds.task.errors.quoting import quotes_from
from memory_ops.kinds.task.errors.scripts import Scripts
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.ledger import contributions
from memory_ops.memories.composers import WINDOW
from memory_ops.memories.repeats import Prepared, repeat_key
from memory_ops.models.drafts import Draft
from memory_ops.models.ids import digest
from memory_ops.models.quotes import Quote
from memory_ops.traces.shell import simple_commands

_COMMANDS = "environment: commands"
_CORRECTIONS = "environment: corrections"
_TAGGED = ", tagged"
_MOST_FACTS = 12
_MOST_PROGRAMS = 40


def environment_drafts(run: ParsedAttempt) -> list[Draft]:
    """One for the commands if the run used a shell, and one for any corrections."""
    scripts = Scripts(run)
    ran = commands.commands_of(run, scripts)
    if not ran:
        return []
    errors, told = errors_of(run), dict(corrections_in(run, ran))
    rejected = tuple(fact.other for fact in told if fact.topic == "use")
    found = [
        *commands.runners_in(run, ran, scripts),
        *commands.set_up_in(errors),
        *commands.missing_in(ran, errors),
        *commands.scripts_in(errors),
    ]
    facts = [
        fact
        for fact in dict.fromkeys(found)
        if not any(each.program in rejected for each in simple_commands(fact.what))
    ]
    worked = [each for each in ran if commands.has_worked(each)]
    names = dict.fromkeys(n for each in worked for n in (each.subject, each.typed.command.program))
    seen = Observation(
        origin=run.origin,
        time=run.attempt.trajectory.time,
        language=run.language,
        rejected=rejected,
    )
    of_commands = {
        "facts": tuple(facts[:_MOST_FACTS]),
        "ran": tuple(names)[:_MOST_PROGRAMS],
        "broken": tuple(dict.fromkeys(each.form for each in commands.broken_in(ran, scripts))),
    }
    subjects = {name for fact in facts for name in (fact.subject, fact.step)}
    shown = [each for each in ran if each.subject in subjects] or ran[-1:]
    positions = [at for each in shown for at in each.action.step.positions]
    drafts = [_draft(run, _COMMANDS, seen.model_copy(update=of_commands), positions)]
    if told:
        of_the_user = seen.model_copy(update={"facts": tuple(told)[:_MOST_FACTS]})
        drafts.append(_draft(run, _CORRECTIONS, of_the_user, told.values()))
    return drafts


def without_idle_drafts(
    db: Connection, workspace: str, prepared: Sequence[Prepared]
) -> list[Prepared]:
    """A run that found nothing is stored only if it contradicts what others found."""
    keys = (_COMMANDS, _COMMANDS + _TAGGED)
    ours = [p.draft for p in prepared if p.draft.observed and p.draft.repeat_key in keys]
    idle = [
        draft
        for same_as in {draft.same_as for draft in ours}
        for draft in _idle(db, workspace, [its for its in ours if its.same_as == same_as])
    ]
    return [each for each in prepared if each.draft not in idle]


def has_commands(db: Connection, workspace: str) -> bool:
    return any(_latest_with(db, workspace, key) for key in (_COMMANDS, _COMMANDS + _TAGGED))


def _idle(db: Connection, workspace: str, drafts: list[Draft]) -> list[Draft]:
    """`drafts` are for one memory."""
    idle = [draft for draft in drafts if "facts" not in draft.observed]
    if idle and (memory_id := drafts[0].same_as or _latest_with(db, workspace, _COMMANDS)):
        drafts += [c.draft for c in contributions.latest_live(db, workspace, memory_id, WINDOW)]
    facts = {fact for draft in drafts if idle and draft.observed for fact in _seen(draft).facts}
    seen = zip(idle, map(_seen, idle), strict=True)
    return [draft for draft, its in seen if not any(doubt_of(fact, its) for fact in facts)]


def _latest_with(db: Connection, workspace: str, key: str) -> str | None:
    return contributions.latest_with_key(db, workspace, _as_stored(key))


@lru_cache(maxsize=16)
def _as_stored(key: str) -> str:
    return repeat_key(Draft("task", "", "", "extractive", 0, (), repeat_key=key))


def _seen(draft: Draft) -> Observation:
    return Observation.model_validate(draft.observed)


def _draft(run: ParsedAttempt, key: str, seen: Observation, positions: Iterable[int]) -> Draft:
    tags = run.attempt.trajectory.tags
    draft = Draft(
        kind="task",
        when_to_use="",
        content="",
        author="extractive",
        confidence=0,
        evidence=(run.evidence(positions),),
        metadata={"type": TYPE},
        cue=CUE,
        repeat_key=key + _TAGGED if tags else key,
        same_as=digest([key, tags]) if tags else None,
        quotes=tuple(dict.fromkeys(quote for fact in seen.facts for quote in _quotes(run, fact))),
        observed=seen.model_dump(mode="json", exclude_defaults=True),
    )
    # As the memory would read if this were its only run.
    return replace(facts_from([draft]).draft, quotes=draft.quotes)


def _quotes(run: ParsedAttempt, fact: Fact) -> list[Quote]:
    """A user's sentence or a tool's error is theirs as a whole, however plain its words."""
    is_script = fact.topic == "script"
    sentence = fact.what if fact.topic == "said" else fact.other if is_script else fact.said
    texts = [fact.what, fact.other, fact.target, fact.folder, fact.code]
    return [
        *quotes_from(run, [text for text in texts if text != sentence]),
        *([Quote(sentence, (run.origin,), is_script, passage=sentence)] if sentence else []),
        *(Quote(key, (run.origin,), by_tool=True, is_step=True) for key in fact.prompted),
    ]
