"""Whether an episode has anything to tell a playbook that it doesn't know."""

from collections.abc import Iterable

from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.task.playbooks.lines import Line


def repeats_a_success(episode: Episode, before: Iterable[Episode]) -> bool:
    """It ends as one of them did, and each of its steps was taken by one."""
    untaken, is_usual = set(episode.by_key), False
    for success in (each for each in before if each.succeeded):
        untaken -= success.by_key.keys()
        is_usual = is_usual or _ends_alike(episode, success)
        if is_usual and not untaken:
            return True
    return False


def is_explained(failure: Episode, lines: Iterable[Line]) -> bool:
    """`lines` are what the playbook says with this failure in it."""
    return any(_explains(line, failure) for line in lines)


def _explains(line: Line, failure: Episode) -> bool:
    """Code finds it to be a case of a pitfall, or a note came of the same failure at its task."""
    if line.section == "pitfall":
        return any(each.source_id == failure.source_id for each in line.episodes)
    return line.section == "note" and any(
        each.task == failure.task and not each.succeeded and _ends_alike(failure, each)
        for each in line.episodes
    )


def _ends_alike(one: Episode, other: Episode) -> bool:
    rules = [each.refusal and each.refusal.rule for each in (one, other)]
    return one.changes == other.changes and rules[0] == rules[1]
