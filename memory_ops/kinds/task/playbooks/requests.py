"""A run's requests: one for each change that the user asked for, or else one for the whole."""

from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from memory_ops.kinds.task.goal import is_wish, turns_aside
from memory_ops.kinds.task.playbooks.verbs import names_subject, says_verb, verb_of
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.text.shapes import PLACEHOLDER
from memory_ops.text.words import topics

_MOST_REQUESTS = 6
_MOST_TURNS = 40
_MOST_CHANGES = 20
_SELF_CONTAINED = 3


@dataclass(frozen=True)
class Request:
    text: str
    position: int
    asked_for: str | None
    """The key of the change."""
    actions: list[Action]
    """Those that worked. A look-up may have served another request."""
    is_alone: bool = True


class Said(NamedTuple):
    position: int
    sentence: str


def requests_in(run: ParsedAttempt) -> list[Request]:
    worked = [action for action in run.actions if action.step.worked]
    firsts: dict[str, Action] = {}
    for action in filter(is_change, worked):
        firsts.setdefault(action.key, action)
    changes, said = list(firsts.values())[:_MOST_CHANGES], _said_in(run)
    # A user who is talked through changes has a problem, and asked for none of them.
    if any(action.step.by_user for action in changes):
        return [Request(*opening_of(run), None, worked)]
    asked = _asked_for(run, changes, said)
    if not asked:
        return [Request(*_latest_wish(run, said, changes), None, worked)]
    wishes = asked | _further_wishes(changes, asked, said)
    wishes = {key: wishes[key] for key in firsts if key in wishes}
    return [
        Request(
            *_worded(run, wish),
            key if key in asked else None,
            [a for a in worked if not is_change(a) or _serves(a, wishes, firsts) == key],
            is_alone=len(wishes) == 1,
        )
        for key, wish in list(wishes.items())[:_MOST_REQUESTS]
    ]


def is_change(action: Action) -> bool:
    return not (action.only_looks or action.hands_over)


def opening_of(run: ParsedAttempt) -> tuple[str, int]:
    """What the user had asked for when the agent began, and where."""
    goal = run.goal_in(range(run.actions[0].step.called_at), [])
    goal = goal if goal.text else run.goal
    return goal.text, goal.positions[0] if goal.positions else 0


def _said_in(run: ParsedAttempt) -> list[Said]:
    """The opening turn, which may be a bare order, and the later wishes."""
    spoken = [(at, text) for at, text in islice(run.turns.words.items(), _MOST_TURNS) if text]
    return [
        Said(at, sentence)
        for at, text in spoken
        for sentence in run.turns.sentences_at(at)
        if at == spoken[0][0] or is_wish(sentence) or len(text) < 2 * len(sentence)
    ]


def _asked_for(run: ParsedAttempt, changes: list[Action], said: list[Said]) -> dict[str, Said]:
    """For each change that the user asked for, the sentence in which they did."""
    verbs = {change.key: verb_of(change.key, run.action_keys) for change in changes}
    asked, unclear = {}, {}
    for change in changes:
        before = [each for each in said if each.position < change.step.called_at]
        by_verb = [each for each in before if says_verb(each.sentence, verbs[change.key])]
        rivals = (verb for key, verb in verbs.items() if key != change.key)
        # "Change my flight" doesn't also ask for the change of a passenger.
        if by_verb and any(says_verb(by_verb[0].sentence, verb) for verb in rivals):
            unclear[change.key] = by_verb
            by_subject = [each for each in before if names_subject(each.sentence, change, verbs)]
            by_verb = [each for each in by_subject if each in by_verb] or by_subject
        if by_verb:
            asked[change.key] = by_verb[0]
    for key, wishes in unclear.items():
        if key not in asked and (free := [each for each in wishes if each not in asked.values()]):
            asked[key] = free[-1]
    return {key: asked[key] for key in verbs if key in asked}


def _further_wishes(
    changes: list[Action], asked: dict[str, Said], said: list[Said]
) -> dict[str, Said]:
    """The changes that answer a wish in other words, made once the last request had been met."""
    found = {}
    for earlier, change in pairwise(changes):
        since = range(earlier.step.called_at + 1, change.step.called_at)
        wishes = [each for each in said if each.position in since and is_wish(each.sentence)]
        if change.key not in asked and wishes and not set(wishes) & set(asked.values()):
            found[change.key] = wishes[0]
    return found


def _latest_wish(run: ParsedAttempt, said: list[Said], changes: list[Action]) -> tuple[str, int]:
    """Users change their minds, and a change answers what they wanted last."""
    if not (changes and said):
        return opening_of(run)
    began, before = run.actions[0].step.called_at, changes[0].step.called_at
    for at in reversed(range(said[0].position + 1, before)):
        is_turn = turns_aside(run.turns.words.get(at, ""))
        if is_turn and (text := run.goal_in(range(at, at + 1), changes).text):
            return text, at
    wishes = [each for each in said if began < each.position < before and is_wish(each.sentence)]
    return _worded(run, wishes[-1]) if wishes else opening_of(run)


def _worded(run: ParsedAttempt, wish: Said) -> tuple[str, int]:
    """A sentence such as "Can you forward it?" needs the rest of its turn."""
    if len(topics(PLACEHOLDER.sub(" ", wish.sentence))) >= _SELF_CONTAINED:
        return PLACEHOLDER.sub("…", wish.sentence).replace("….", "…"), wish.position
    turn = run.goal_in(range(wish.position, wish.position + 1), []).text
    return turn or PLACEHOLDER.sub("…", wish.sentence), wish.position


def _serves(change: Action, asked: dict[str, Said], firsts: dict[str, Action]) -> str:
    """A change that wasn't asked for prepares the next one that was, or follows up the last."""
    if change.key in asked:
        return change.key
    later = (key for key in asked if firsts[key].step.called_at > change.step.called_at)
    return next(later, list(asked)[-1])
