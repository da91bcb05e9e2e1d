"""The steps that successful runs share, and where each argument comes from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from memory_ops.kinds.task.playbooks.episode import NOWHERE, SYSTEM, USER, Argument, Episode
from memory_ops.kinds.task.playbooks.lines import Line, Runs, in_order, origins, taking, tasks
from memory_ops.memories.shared_text import Reader, may_show
from memory_ops.models.quotes import Quote

_SHARED = 0.6
_NEARLY_ALL = 0.85
_A_USUAL_SOURCE = 0.25
_MOST_STEPS = 12
_MOST_CHOICES = 6
_RECENT = 5
_SWITCH = ("true", "false")
_ENOUGH_TASKS = 3

Uses = list[tuple[Episode, Argument]]


def main_runs(runs: Runs) -> list[Episode]:
    """The successes that did what was asked, or failing those that did nothing else instead."""
    dropped = _dropped_steps(runs)
    current = [each for each in runs.successes if dropped.isdisjoint(each.by_key)]
    if runs.goal:
        return taking(runs.goal, current) or [each for each in current if not each.changes]
    return [each for each in current if each.changes] or current


def step_lines(runs: Runs, branches: Sequence[Line]) -> list[Line]:
    """What the runs of the main way and of each branch have in common."""
    besides = {key for line in branches for key in line.steps}
    ours = {id(each) for each in main_runs(runs)}
    ours.update(id(each) for line in branches if line.steps for each in line.episodes)
    main = [each for each in runs.successes if id(each) in ours]
    counts = Counter(s.key for each in main for s in each.steps if not s.hands_over)
    shared = [
        k for k, n in counts.items() if k not in besides and _is_usual(runs, k, n / len(main))
    ]
    # Changes are the last to be left out.
    shared = sorted(shared, key=lambda key: not runs.latest[key].changes)[:_MOST_STEPS]
    return [_line(runs, key, main) for key in in_order(shared, main)]


def described(runs: Runs, key: str, takers: Sequence[Episode]) -> tuple[str, tuple[Quote, ...]]:
    """The step with what its arguments need, and the values that this quotes."""
    say, steps = runs.say, [each.by_key[key] for each in takers]
    text = runs.order(key)
    if 2 * sum(step.repeated for step in steps) > len(steps):
        text += say.repeated
    if 2 * sum(step.confirmed for step in steps) > len(steps):
        text += say.confirmed

    alike: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    quotes = []
    # A few successes may have had their values from an unusual place.
    tried = takers if tasks(takers) >= _ENOUGH_TASKS else taking(key, runs.all)
    uses_by_name = uses_of_arguments(key, tried)
    for name, uses in uses_of_arguments(key, takers).items():
        if 2 * len(uses) <= len(takers):
            continue
        form, count = Counter(argument.format for _, argument in uses).most_common(1)[0]
        if form and count >= _NEARLY_ALL * len(uses):
            alike[say.format.replace("{format}", form), ""].append(f"`{name}`")
        elif choices := _choices_in(uses):
            listed = say.alternatives.join(quote.words for quote in choices)
            phrase = say.switch if listed in _SWITCH else say.choice
            passage = say.clauses + phrase.format(name=f"`{name}`", values=listed)
            rarest = min(choices, key=lambda quote: len(quote.origins))
            words = "" if rarest.words in _SWITCH else rarest.words
            quotes.append(Quote(words, rarest.origins, passage=passage, instead=""))
        elif sources := list(_sources(runs, key, uses, uses_by_name[name])):
            alike[say.source, say.alternatives.join(sources)].append(f"`{name}`")
    clauses = [
        phrase.format(names=say.comma.join(names), sources=sources)
        for (phrase, sources), names in alike.items()
    ]
    if clauses:
        text = say.with_arguments.format(step=text, arguments=say.clauses.join(clauses))
    return text + "".join(quote.passage for quote in quotes), tuple(quotes)


def uses_of_arguments(key: str, takers: Sequence[Episode]) -> dict[str, Uses]:
    uses: defaultdict[str, Uses] = defaultdict(list)
    for each in takers:
        for name, argument in each.by_key[key].arguments.items():
            uses[name].append((each, argument))
    return uses


def _choices_in(uses: Uses) -> list[Quote]:
    """The options that runs keep choosing from, where neither the user nor a result spells them."""
    by_value: defaultdict[str, list[Episode]] = defaultdict(list)
    for each, argument in uses:
        if argument.choice:
            by_value[argument.choice].append(each)
    is_copied = sum(a.source not in (NOWHERE, SYSTEM) for _, a in uses) > _SHARED * len(uses)
    if (
        is_copied
        or len(by_value) > _MOST_CHOICES
        or 2 * sum(map(len, by_value.values())) < len(uses)
    ):
        return []
    ranked = sorted(by_value, key=lambda value: -len(by_value[value]))
    quotes = [Quote(v, origins(by_value[v])) for v in ranked]
    common = [q for q in quotes if q.words in _SWITCH or may_show(q, Reader())]
    # A value that one task had may be that task's alone.
    return common or [quote for quote in quotes[:1] if tasks(by_value[quote.words]) > 1]


def _sources(runs: Runs, key: str, good: Uses, tried: Uses) -> Iterator[str]:
    found = [argument.source for _, argument in tried if argument.source != NOWHERE]
    if 2 * sum(argument.source != NOWHERE for _, argument in good) < len(good):
        return
    for source, count in Counter(found).most_common(2):
        if count >= _A_USUAL_SOURCE * len(found) and source != key:
            if source == USER:
                yield runs.say.user
            elif source in runs.latest:
                yield runs.name(source)


def _is_usual(runs: Runs, key: str, share: float) -> bool:
    """A needless look-up costs little. A needless change does harm."""
    if not runs.latest[key].changes:
        return share >= _SHARED
    return share >= _NEARLY_ALL and not runs.is_guided


def _line(runs: Runs, key: str, main: list[Episode]) -> Line:
    takers = taking(key, main)
    text, quotes = described(runs, key, takers)
    return Line(f"step {key}", "step", text, takers, (key,), runs.count(takers, main), quotes)


def _dropped_steps(runs: Runs) -> set[str]:
    """Those that the latest runs all did without, where they used to be the rule."""
    recent, earlier = runs.successes[-_RECENT:], runs.successes[:-_RECENT]
    if tasks(recent) < _RECENT or len(earlier) < _RECENT:
        return set()
    return {
        key
        for key in earlier[0].by_key
        if key != runs.goal and not taking(key, recent) and all(key in e.by_key for e in earlier)
    }
