"""Where successful runs part, each way with the condition that decides it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from memory_ops.kinds.task.playbooks.conditions import check_before, condition_for, words_of
from memory_ops.kinds.task.playbooks.episode import Episode, Step
from memory_ops.kinds.task.playbooks.lines import Line, Runs, in_order, origins, taking, tasks
from memory_ops.kinds.task.playbooks.steps import described
from memory_ops.kinds.task.playbooks.verbs import verb_of
from memory_ops.models.ids import digest
from memory_ops.text.words import topics

_MOST_RULES = 2
_MOST_CHECKS = 3
_SOMETIMES = 0.15


def explained_branches(runs: Runs) -> Iterator[Line]:
    """The changes that some successes made and others didn't, where a result tells which."""
    keys = {s.key for each in runs.successes for s in each.steps if s.changes or s.hands_over}
    is_goal_explained = False
    for key in in_order(sorted(keys), runs.successes):
        takers = taking(key, runs.successes)
        others = [each for each in runs.successes if key not in each.by_key]
        # A failed run shows when a cure is called for, though not when it isn't.
        tried = taking(key, runs.all) if runs.is_guided else takers
        if condition := condition_for(runs, key, tried, others):
            step, quotes = described(runs, key, takers)
            text = runs.say.branch.format(condition=condition, step=step)
            is_goal_explained |= key == runs.goal
            yield Line(f"branch {key}", "branch", text, takers, (key,), runs.count(takers), quotes)
    if runs.goal and runs.idle and not is_goal_explained:
        done = taking(runs.goal, runs.successes)
        if condition := condition_for(runs, "", runs.idle, done):
            text = runs.say.branch.format(condition=condition, step=runs.say.no_change)
            yield Line("branch none", "branch", text, runs.idle, (), runs.count(runs.idle))


def otherwise(runs: Runs, shown: set[str]) -> Line | None:
    """What was asked for, where only the other ways have a condition. It must not be left out."""
    goal = runs.goal
    if not goal or goal in shown or runs.is_guided or not (takers := taking(goal, runs.successes)):
        return None
    step, quotes = described(runs, goal, takers)
    text, count = runs.say.otherwise.format(step=step), runs.count(takers)
    return Line(f"branch {goal}", "branch", text, takers, (goal,), count, quotes, is_numbered=True)


def other_branches(runs: Runs, shown: set[str], is_idleness_explained: bool) -> Iterator[Line]:
    """Those whose condition is a check to make, or a rule."""
    if runs.is_guided:
        yield from _cures(runs, shown)
    rules = list(_rules(runs))[:_MOST_RULES]
    yield from rules
    if not (is_idleness_explained or runs.is_guided or any(not line.quotes for line in rules)):
        yield from _not_always(runs, shown)
    for key, step in runs.latest.items():
        if runs.is_guided and step.hands_over and key not in shown:
            takers, text = (
                taking(key, runs.successes),
                runs.say.hand_over.format(step=runs.name(key)),
            )
            if takers:
                yield Line(f"branch {key}", "branch", text, takers, (key,), runs.count(takers))


def _cures(runs: Runs, shown: set[str]) -> Iterator[Line]:
    """Where the user is talked through a problem, the checks decide what is done."""
    cures: defaultdict[str, list[str]] = defaultdict(list)
    keys = {key for each in runs.successes for key in each.changes} - shown
    for key in in_order(sorted(keys), runs.successes):
        takers = taking(key, runs.all)
        own = [s.key for each in takers for s in each.steps if _is_check_for(s, each.by_key[key])]
        check = Counter(own).most_common(1)[0][0] if own else check_before(key, takers)
        if len(taking(key, runs.successes)) >= _SOMETIMES * len(runs.successes):
            cures[check if check in runs.latest else ""].append(key)
    for check, its in cures.items():
        phrase = runs.say.as_needed if check else runs.say.as_found
        phrase = runs.say.after if check and runs.latest[check].changes else phrase
        text = phrase.format(step=runs.name(check), steps=runs.order(*its))
        takers = [each for each in runs.successes if each.changes.intersection(its)]
        yield Line(f"after {check}", "branch", text, takers, (check, *its), runs.count(takers))


def _is_check_for(check: Step, cure: Step) -> bool:
    """As `check_vpn_status` is for `disconnect_vpn`."""
    shared = words_of(check.key) & words_of(cure.key)
    is_earlier = (
        not check.changes and check.by_user == cure.by_user and check.positions < cure.positions
    )
    return is_earlier and 2 * len(shared) >= len(words_of(cure.key))


def _not_always(runs: Runs, shown: set[str]) -> Iterator[Line]:
    """No value shows why some successes did without the change, but their look-ups show where."""
    changes = [key for key, step in runs.latest.items() if step.changes and key in shown]
    if not changes:
        return
    change = runs.goal if runs.goal in changes else changes[-1]
    idle = [each for each in runs.successes if change not in each.by_key]
    checks = Counter(step.key for each in idle for step in each.steps if step.only_looks)
    usual = [key for key, n in checks.most_common(_MOST_CHECKS) if n >= _SOMETIMES * len(idle)]
    if usual and len(idle) >= _SOMETIMES * len(runs.successes):
        listed = runs.say.alternatives.join(map(runs.name, usual))
        text = runs.say.no_change_needed.format(checks=listed, step=runs.name(change))
        yield Line("branch idle", "branch", text, idle, tuple(usual), runs.count(idle))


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
        instead = None if len(runs.idle) == len(runs.successes) else ""
        passage = f"\n- {text}{count}"
        quote = replace(refusal.said, origins=origins(same), passage=passage, instead=instead)
        yield Line("rule", "branch", text, same, (), count, (quote,))


def _bears_on_it(runs: Runs, rule: str, episode: Episode) -> bool:
    if not runs.goal:
        return bool(topics(rule) & topics(episode.request))
    looks = {w for key, step in runs.latest.items() if not step.changes for w in words_of(key)}
    verb = words_of(verb_of(runs.goal, runs.latest))
    return bool(topics(rule) & (words_of(runs.goal) - looks - verb or verb))
