"""The errors that runs met on the way, each with what got past it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_ops.kinds.task.errors.fixed import FixedError
from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.task.playbooks.lines import Line, Runs, names_in, origins, tasks
from memory_ops.memories.shared_text import Reader, may_show, pooled
from memory_ops.models.ids import digest

_MOST_ERRORS = 2
_SOMETIMES = 0.1
_SELDOM = 0.03

Met = list[tuple[Episode, FixedError]]


def error_lines(runs: Runs, told: Sequence[Line]) -> list[Line]:
    """The commonest, but none that a pitfall in `told` warns of already."""
    by_error: defaultdict[tuple[str, str], Met] = defaultdict(list)
    for each in runs.all:
        for error in each.errors:
            if runs.outdated.tools.isdisjoint(error.tools) and error.key not in runs.outdated.fixes:
                by_error[error.action, error.error].append((each, error))
    lines = [line for met in by_error.values() for line in _line(runs, met)]
    usual = [
        line
        for line in lines
        if len(line.episodes)
        >= (_SELDOM if tasks(line.episodes) > 1 else _SOMETIMES) * len(runs.all)
        and all(names_in(line.text) != names_in(other.text) for other in told)
    ]
    return sorted(usual, key=lambda line: -tasks(line.episodes))[:_MOST_ERRORS]


def _line(runs: Runs, met: Met) -> Iterator[Line]:
    """With the fix of most tasks, and of two such the later. A success's beats a failure's."""
    by_fix: defaultdict[str, Met] = defaultdict(list)
    for each, error in reversed([its for its in met if its[0].succeeded] or met):
        by_fix[error.key].append((each, error))
    best = max(by_fix.values(), key=lambda its: tasks(each for each, _ in its))
    error, episodes = best[0][1], [each for each, _ in met]
    words = pooled(error.fix_quotes, [quote for _, other in best for quote in other.fix_quotes])
    hidden = [quote for quote in words if not may_show(quote, Reader())]
    if any(quote.by_tool for quote in hidden):
        return
    is_command = error.action in runs.latest and runs.latest[error.action].command
    if is_command and runs.name(error.action) in error.fix:  # the step shows the mended command
        return
    said = replace(error.error_quote, origins=origins(episodes))
    # A tool that was only ever called wrongly is no step, and its name is the agent's own word.
    step = runs.name(error.action) if error.action in runs.latest else runs.say.a_call
    text = runs.say.on_error.format(step=step, error=said.passage, fix=error.fix)
    key, count = f"error {digest([error.action, error.error])[:8]}", runs.count(episodes, runs.all)
    yield Line(key, "pitfall", text, episodes, (error.action,), count, (said, *hidden))
