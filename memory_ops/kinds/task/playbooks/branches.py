"""Where successful runs part, each way with the condition that decides it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_ops.kinds.task.playbooks.episode import Episode, State, Step
from memory_ops.kinds.task.playbooks.lines import Line, Runs, in_order, origins, taking, tasks
from memory_ops.kinds.task.playbooks.states import NOTHING
from memory_ops.kinds.task.playbooks.steps import described
from memory_ops.kinds.tool.guides.exact import excess_p
from memory_ops.memories.shared_text import Reader, may_show
from memory_ops.models.ids import digest
from memory_ops.models.quotes import Quote
from memory_ops.text.words import name_parts, topics

_ALPHA = 0.05
_MOSTLY = 0.85
_MOST_RULES = 2
_OFTEN = 1 / 3
_SOME = 0.15


def explained_branches(runs: Runs) -> list[Line]:
    """The changes that some successes made and others didn't, where a result tells which."""
    keys = {s.key for each in runs.successes for s in each.steps if s.changes or s.hands_over}
    lines = []
    for key in in_order(sorted(keys), runs.successes):
        takers = taking(key, runs.successes)
        others = [each for each in runs.successes if key not in each.by_key]
        # A failed run shows when the agent sees a need for a step, though not when there is none.
        tried = takers if key == runs.goal else taking(key, runs.all)
        seen = [(each, each.states_before(each.by_key[key])) for each in tried]
        if found := _condition(runs, seen, others, key):
            step, quotes = described(runs, key, takers)
            text = runs.say.branch.format(condition=found, step=step)
            lines.append(Line(f"branch {key}", "branch", text, takers, (key,), "", quotes))
    idle = [each for each in runs.successes if not each.changes]
    if runs.goal and not any(line.steps == (runs.goal,) for line in lines):
        seen = [(each, each.states_before()) for each in idle]
        if found := _condition(runs, seen, taking(runs.goal, runs.successes), ""):
            text = runs.say.branch.format(condition=found, step=runs.say.no_change)
            lines.append(Line("branch none", "branch", text, idle))
    return [replace(line, count=runs.count(line.episodes)) for line in lines]


def other_branches(runs: Runs, shown: set[str]) -> Iterator[Line]:
    """Those whose condition is a check to make, the user's wish or a rule."""
    if not runs.goal:
        yield from _as_needed(runs, shown)
    if not shown:
        return
    askers = [each for each in runs.all if each.also_asked]
    asked = Counter(key for each in askers for key in each.also_asked if key not in shown)
    often = [
        key
        for key, count in asked.items()
        if count >= _OFTEN * len(runs.all) and tasks(e for e in askers if key in e.also_asked) > 1
    ]
    if often:
        text = runs.say.also_asked.format(steps=runs.say.comma.join(map(runs.name, often)))
        yield Line(
            "branch asked", "branch", text, askers, tuple(often), runs.count(askers, runs.all)
        )
    rules = list(_rules(runs))[:_MOST_RULES]
    yield from rules
    idle = [each for each in runs.successes if not each.changes]
    is_explained = any(not line.quotes for line in rules) or tasks(idle) < 2
    if runs.goal in shown and not is_explained and len(idle) >= _OFTEN * len(runs.successes):
        checks = Counter(s.key for each in idle for s in each.steps if not s.hands_over)
        usual = [runs.name(key) for key, n in checks.most_common(3) if n >= _SOME * len(idle)]
        text = runs.say.no_change_needed.format(
            checks=runs.say.alternatives.join(usual), step=runs.name(str(runs.goal))
        )
        yield Line("branch idle", "branch", text, idle, (), runs.count(idle))
    for key, step in runs.latest.items():
        takers = taking(key, runs.successes)
        if runs.is_guided and step.hands_over and key not in shown and takers:
            text = runs.say.hand_over.format(step=runs.name(key))
            yield Line(f"branch {key}", "branch", text, takers, (key,), runs.count(takers))


def _condition(
    runs: Runs, seen: Sequence[tuple[Episode, set[State]]], others: Sequence[Episode], key: str
) -> str | None:
    """The state that those in `seen` had met and the `others` hadn't, unless by chance."""
    having: defaultdict[State, list[Episode]] = defaultdict(list)
    for each, states in seen:
        for state in states:
            having[state].append(each)
    theirs = [(each, each.states_before()) for each in others]
    chances = {}
    for state, episodes in having.items():
        strays = [each for each, states in theirs if state in states]
        contrary = [each for each, states in theirs if _is_otherwise(each, states, state)]
        # `Airplane Mode` before `toggle_airplane_mode` is no guess among many.
        named = len(_words(key) & _words(f"{state.field} {state.value}") - _words(state.step))
        if tasks(episodes) < 2 or not (contrary or (named and runs.is_guided)):
            continue
        hits, size = tasks(episodes), tasks(each for each, _ in seen)
        chance = excess_p(hits, size, hits + tasks(strays), size + tasks([*strays, *contrary]))
        decides = len(episodes) >= _MOSTLY * max(len(seen), len(episodes) + len(strays))
        chances[state] = (chance if decides else math.inf, named)

    def is_proven(state: State) -> bool:
        chance, named = chances[state]
        quote = Quote(f"{state.field} {state.value}", origins(having[state]), by_tool=True)
        if state.value != NOTHING and not may_show(quote, Reader()):
            return False
        if named and runs.is_guided:
            return chance <= 1 and _was_put_right(state, having[state], key)
        # The cures of one problem go with each other's symptoms, so only its own check counts.
        if runs.is_guided and key and _check_before(key, having[state]) != state.step:
            return False
        return chance * (1 if named else len(chances)) <= _ALPHA

    proven = sorted(filter(is_proven, chances), key=lambda s: (-chances[s][1], chances[s][0], s))
    return _worded(runs, proven[0]) if proven else None


def _is_otherwise(episode: Episode, states: set[State], state: State) -> bool:
    """Whether the run made the same look-up, and was told something else."""
    if state in states or state.step not in episode.by_key:
        return False
    return not state.field or any(other[:2] == state[:2] for other in states)


def _was_put_right(state: State, episodes: Sequence[Episode], key: str) -> bool:
    """Whether the step was seen to change it, or it is a line of text, which can't show that."""
    return not state.field or any(
        (step, field) == state[:2] and at > each.by_key[key].positions[0]
        for each in episodes
        for step, field, _, at in each.states
    )


def _worded(runs: Runs, state: State) -> str:
    step = runs.name(state.step).strip("`")
    if state.value == NOTHING:
        return runs.say.finds_nothing.format(step=step)
    value = state.value if state.value in ("true", "false") else f'"{state.value}"'
    phrase = runs.say.field_is if state.field else runs.say.says
    return phrase.format(step=step, field=state.field, value=value)


def _words(text: str) -> set[str]:
    return topics(" ".join(name_parts(text)))


def _as_needed(runs: Runs, shown: set[str]) -> Iterator[Line]:
    """Where the user names a problem and no cure, the checks decide what is done."""
    cures: defaultdict[str, list[str]] = defaultdict(list)
    keys = {key for each in runs.successes for key in each.changes} - shown
    for key in in_order(sorted(keys), runs.successes):
        takers = taking(key, runs.all)
        own = [s.key for each in takers for s in each.steps if _is_check_for(s, each.by_key[key])]
        check = Counter(own).most_common(1)[0][0] if own else _check_before(key, takers)
        cures[check if check in runs.latest else ""].append(key)
    for check, its in cures.items():
        steps = runs.order(*its)
        phrase = runs.say.as_needed if check else runs.say.as_found
        phrase = runs.say.after if check and runs.latest[check].changes else phrase
        text = phrase.format(step=runs.name(check), steps=steps)
        takers = [each for each in runs.successes if each.changes.intersection(its)]
        yield Line(
            f"branch after {check}", "branch", text, takers, (check, *its), runs.count(takers)
        )


def _check_before(key: str, takers: Sequence[Episode]) -> str:
    """The step that usually comes just before it."""
    check, count = Counter(each.by_key[key].after for each in takers).most_common(1)[0]
    return check if check and 2 * count > len(takers) else ""


def _is_check_for(check: Step, cure: Step) -> bool:
    """As `check_vpn_status` is for `disconnect_vpn`."""
    is_earlier = not check.changes and check.positions < cure.positions
    return is_earlier and 2 * len(_words(check.key) & _words(cure.key)) >= len(_words(cure.key))


def _rules(runs: Runs) -> Iterator[Line]:
    """The reasons for which successful runs declined, the most usual first."""
    giving: defaultdict[str | None, list[Episode]] = defaultdict(list)
    for each in runs.successes:
        if each.refusal:
            giving[each.refusal.rule].append(each)
    own_words = giving.pop(None, [])
    for rule, episodes in sorted(giving.items(), key=lambda item: -tasks(item[1])):
        # A run that was refused two things may have come here with the other's rule.
        if tasks(episodes) > 1 or _bears_on_it(runs, str(rule), episodes[0]):
            text, key = runs.say.rule.format(rule=rule), f"rule {digest(rule)[:8]}"
            yield Line(key, "branch", text, episodes, (), runs.count(episodes))
    if not giving and own_words and (refusal := own_words[-1].refusal):
        same = [e for e in own_words if e.refusal and e.refusal.said.words == refusal.said.words]
        text, count = runs.say.rule.format(rule=refusal.said.words), runs.count(same)
        # With no change to teach, its look-ups alone would teach giving up.
        instead = "" if any(each.changes for each in runs.successes) else None
        passage = f"\n- {text}{count}"
        quote = replace(refusal.said, origins=origins(same), passage=passage, instead=instead)
        yield Line("rule", "branch", text, same, (), count, (quote,))


def _bears_on_it(runs: Runs, rule: str, episode: Episode) -> bool:
    subject = _words(runs.goal) if runs.goal else topics(episode.request)
    shared = {word for key in runs.latest if key != runs.goal for word in _words(key)}
    return bool(topics(rule) & (subject - shared or subject))
