"""Reading a run as episodes, and an episode as a contribution."""

import re
from collections import defaultdict
from weakref import WeakKeyDictionary

from memory_ops.kinds.task.attempt import BY_CODE
from memory_ops.kinds.task.errors.classes import gone_in
from memory_ops.kinds.task.errors.fixed import FixedError, fixed_errors, fixes_in_vain
from memory_ops.kinds.task.playbooks.arguments import Flow, values_in
from memory_ops.kinds.task.playbooks.episode import PLAYBOOK, Argument, Episode, Step
from memory_ops.kinds.task.playbooks.refusals import refusal_of
from memory_ops.kinds.task.playbooks.requests import Request, is_change, opening_of, requests_in
from memory_ops.kinds.task.playbooks.states import states_in
from memory_ops.kinds.task.prompted import prompted_actions
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.memories.copies import taken_words
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import Quote, origin_of
from memory_ops.text.vocabulary import PLAIN, Vocabulary, own_words_in, words_in
from memory_ops.traces.edits import edits_in
from memory_ops.traces.tasks import asked_in

_MOST_STEPS = 30
_MOST_ERRORS = 4
_MOST_CALLS_READ = 5
_AGREES = re.compile(
    r"\W*(?:(?:yes|yep|yeah|sure|ok|okay|correct|confirm(?:ed)?|i confirm|go ahead|please do)\b"
    r"|是的|确认|好的?[，。]|可以|同意)",
    re.I,
)
_SHORT_FLAG = re.compile(r"(?<= -)[A-Za-z]{1,3}\b")

# The LLM is shown a run's episodes before they are extracted.
_read: WeakKeyDictionary[ParsedAttempt, dict[bool | None, list[Episode]]] = WeakKeyDictionary()


def episodes_of(run: ParsedAttempt, succeeded: bool | None) -> list[Episode]:
    by_outcome = _read.setdefault(run, {})
    if succeeded not in by_outcome:
        by_outcome[succeeded] = _episodes(run, succeeded)
    return by_outcome[succeeded]


def _episodes(run: ParsedAttempt, succeeded: bool | None) -> list[Episode]:
    requests = _without_coding(run, requests_in(run)) if run.actions else []
    if not requests:
        return []
    flow, prompted = Flow(run), {action.key for action in prompted_actions(run)}
    opening, _ = opening_of(run)
    errors = fixed_errors(run, failed=succeeded is False)
    gone = sorted({step.tool for step in run.steps if step.error and gone_in(step) == step.tool})
    asked = asked_in(run.messages, run.attempt.trajectory.user)
    return [
        Episode(
            source_id=run.attempt.source_id,
            origin=run.origin,
            task=origin_of(None, run.attempt.trajectory.task_id, asked),
            language=run.language,
            succeeded=succeeded,
            request=request.text,
            position=request.position,
            # A later request is looked for when the run begins, too.
            cue=opening if request.text in opening else f"{request.text} {opening}",
            goal=request.asked_for,
            steps=_steps(run, request, flow, prompted),
            states=states_in(request.actions),
            refusal=refusal_of(run, request) if succeeded else None,
            errors=_errors(request, requests, errors),
            in_vain=fixes_in_vain(run),
            gone=gone,
        )
        for request in requests
    ]


def draft_of(run: ParsedAttempt, episode: Episode) -> Draft:
    """Its words are the composer's to write. They are here so that an erasure sees them."""
    commands = " ".join(step.command for step in episode.steps if step.command)
    # The commands show their plain words anyway, so the request may too.
    plain = [word for word in words_in(commands.replace("_", " ")) if word in PLAIN]
    own = Vocabulary(*plain, besides=run.own_vocabulary)
    free = Vocabulary(*_SHORT_FLAG.findall(commands), besides=run.own_vocabulary)
    request = Quote(episode.request, (run.origin,), own=tuple(own_words_in(episode.request, own)))
    cited = [episode.position, *([episode.refusal.position] if episode.refusal else [])]
    cited += [at for step in episode.steps for at in step.positions]
    cited += [at for error in episode.errors for at in error.positions]
    return Draft(
        kind="task",
        when_to_use=episode.request or "…",
        content=", ".join(episode.by_key) or "…",
        author=BY_CODE,
        confidence=0.6,
        evidence=(run.evidence(cited),),
        metadata={"type": PLAYBOOK},
        # The window is by key, so that a spell of failures doesn't push out the successes.
        repeat_key=f"{PLAYBOOK} {episode.succeeded}",
        repeat_scope="similar_situation",
        quotes=(request, *taken_words(commands, free, [run.witness])),
        observed=episode.model_dump(mode="json", exclude_defaults=True, exclude={"source_id"}),
    )


def _without_coding(run: ParsedAttempt, requests: list[Request]) -> list[Request]:
    """The steps of writing code suit that task alone. What tools then do with it may recur."""
    editing = {each.key for each in run.actions if edits_in(each.step.tool, each.step.arguments)}
    if not editing:
        return requests
    if any(each.command and each.command.is_shell for each in run.actions):
        return []
    return [each for each in requests if each.asked_for and each.asked_for not in editing]


def _steps(run: ParsedAttempt, request: Request, flow: Flow, prompted: set[str]) -> list[Step]:
    calls: defaultdict[str, list[Action]] = defaultdict(list)
    after: dict[str, str | None] = {}
    looked = None
    for action in request.actions:
        calls[action.key].append(action)
        after.setdefault(action.key, looked)
        looked = action.key if action.only_looks or not action.step.by_user else looked
    kept = sorted(calls, key=lambda key: not is_change(calls[key][0]))[:_MOST_STEPS]
    steps = [
        _step(run, actions, flow, key in prompted, after[key])
        for key, actions in calls.items()
        if key in kept
    ]
    return steps if request.is_alone else _leading_to_changes(steps, calls)


def _step(
    run: ParsedAttempt, calls: list[Action], flow: Flow, prompted: bool, after: str | None
) -> Step:
    first = calls[0]
    arguments: dict[str, Argument] = {}
    for call in calls[-_MOST_CALLS_READ:]:
        arguments |= flow.arguments_of(call)
    before = run.messages[max(first.step.called_at - 1, 0)]
    return Step(
        key=first.key,
        tool=first.step.tool,
        command=run.name(calls[-1]).strip("`") if first.command else None,
        arguments=arguments,
        positions=list(first.step.positions),
        changes=is_change(first),
        hands_over=first.hands_over,
        by_user=first.step.by_user,
        repeated=any(call.step.arguments != first.step.arguments for call in calls),
        confirmed=is_change(first)
        and before.role == "user"
        and bool(_AGREES.match(before.content)),
        prompted=prompted,
        needed=prompted and any(s.error and s.called_at < first.step.called_at for s in run.steps),
        after=after,
    )


def _leading_to_changes(steps: list[Step], calls: dict[str, list[Action]]) -> list[Step]:
    """The changes, and the look-ups that gave their values or read the same record."""
    kept = {step.key for step in steps if step.changes}
    values = {v for key in kept for call in calls[key] for v in values_in(call.step.arguments)}
    ends_at = max((step.positions[0] for step in steps if step.changes), default=0)
    for step in reversed([step for step in steps if step.positions[0] <= ends_at]):
        given = [set(values_in(call.step.arguments)) for call in calls[step.key]]
        if step.key in kept or any(its and its <= values for its in given):
            kept |= {step.key, *(argument.source for argument in step.arguments.values())}
    return [step for step in steps if step.key in kept]


def _errors(
    request: Request, requests: list[Request], errors: list[FixedError]
) -> list[FixedError]:
    """An error on the way to another request's change is that one's."""
    theirs = {other.asked_for for other in requests if other is not request}
    return [error for error in errors if error.action not in theirs][:_MOST_ERRORS]
