"""A candidate as a contribution."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue

from memory_ops.kinds.task.environment.lesson import CUE
from memory_ops.kinds.task.errors.fixed import error_quote
from memory_ops.kinds.task.errors.observe import MetError, errors_of
from memory_ops.kinds.task.errors.quoting import quotes_from
from memory_ops.kinds.task.errors.wording import wording_in
from memory_ops.kinds.task.llm.candidate import Candidate, Change
from memory_ops.kinds.task.llm.quotes import quotes_in, with_quotes
from memory_ops.kinds.task.phrases import phrases_in
from memory_ops.kinds.task.playbooks.edits import Edit, key_of_note
from memory_ops.kinds.task.playbooks.episode import PLAYBOOK
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.kinds.tool.catalog import Catalog
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import BLANK, Quote

_CONFIDENCE = {"comparison": 0.8, "recovery": 0.8, "failure": 0.6}
_USUAL_CONFIDENCE = 0.7
_DOUBT_WITHOUT_A_SCORE = 0.1


def draft_of(
    candidate: Candidate,
    author: str,
    same_as: str | None,
    seen: Sequence[ParsedAttempt],
    catalog: Catalog,
) -> Draft:
    kind, run = candidate.kind, candidate.origin.run
    draft = Draft(
        kind="task",
        when_to_use=candidate.when or BLANK,
        content=candidate.advice or BLANK,
        author=author,
        confidence=_USUAL_CONFIDENCE,
        evidence=tuple(
            each.run.evidence(
                at for owner, entry in candidate.cited if owner is each for at in entry.positions
            )
            for each in candidate.transcripts
        ),
        metadata={
            "type": PLAYBOOK if isinstance(kind, Change) else kind,
            "tools": [*candidate.tools],
        },
        seen=tuple(each.attempt.source_id for each in seen),
    )
    if isinstance(kind, Change):
        return _edit(draft, kind, candidate, seen, catalog)
    content = draft.content
    if candidate.not_when:
        content += "\n" + phrases_in(run.language).not_when.format(situation=candidate.not_when)
    is_coding = any(action.command and action.command.is_shell for action in run.actions)
    # Any two issues of one project share many words, so an issue is no cue for a lesson.
    cue = run.goal.cue if not is_coding else CUE if kind == "environment" else ""
    doubt = _DOUBT_WITHOUT_A_SCORE if run.attempt.score is None else 0
    confidence = round(_CONFIDENCE.get(kind, _USUAL_CONFIDENCE) - doubt, 2)
    draft = replace(draft, content=content, confidence=confidence, cue=cue, same_as=same_as)
    errors = errors_of(run) if kind == "recovery" else []
    if met := next(
        (each for each in errors if each.failed.step.called_at in candidate.positions), None
    ):
        return _for_its_error(
            draft, run, met, quotes_in(content, content, draft.tools, seen, catalog)
        )
    return with_quotes(draft, seen, catalog)


def _for_its_error(draft: Draft, run: ParsedAttempt, met: MetError, quotes: list[Quote]) -> Draft:
    """Code words its situation as it does its own, so that it comes with that error alone."""
    tool, action, error = met.failed.step.tool, f"`{met.action}`", error_quote(run, met)
    typed = [replace(q, passage=action, instead=f"`{tool}`") for q in quotes_from(run, [action])]
    tools: JsonValue = [*dict.fromkeys([tool, *draft.tools])]
    return replace(
        draft,
        when_to_use=wording_in(run.language).fails_with.format(action=action, error=error.passage),
        metadata={**draft.metadata, "tools": tools, **({"shell": True} if met.command else {})},
        cue="",
        quotes=(*quotes, *typed, error),
    )


def _edit(
    draft: Draft,
    change: Change,
    candidate: Candidate,
    seen: Sequence[ParsedAttempt],
    catalog: Catalog,
) -> Draft:
    run = candidate.origin.run
    episode, line = change.playbook.episodes[run], change.line
    key = line.key if line else key_of_note(draft.content)
    edit = Edit(
        action=change.action,
        line=key,
        position=episode.position,
        goal=episode.goal,
        cited=candidate.positions,
    )
    # A confirmation tells which of the line's words its own runs have too.
    text = line.written or "" if line and change.action == "confirm" else draft.content
    quotes = quotes_in(text, text, draft.tools, seen, catalog)
    if change.action == "confirm":
        quotes = [replace(quote, passage=BLANK) if quote.is_step else quote for quote in quotes]
    return replace(
        draft,
        repeat_key=f"{PLAYBOOK} {change.action}",
        repeat_scope="similar_situation",
        quotes=tuple(quotes),
        observed=edit.model_dump(mode="json"),
    )
