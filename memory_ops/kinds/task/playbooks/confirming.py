"""Whether an episode has anything to tell a playbook that it doesn't know."""

from collections.abc import Sequence

from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.task.playbooks.lines import Line


def confirms(episode: Episode, before: Sequence[Episode], lines: Sequence[Line]) -> bool:
    """`before` are the playbook's stored episodes, and `lines` are what it says with this one."""
    if episode.succeeded:
        successes = [each for each in before if each.succeeded]
        taken = {key for each in successes for key in each.by_key}
        is_usual = any(_ends_alike(episode, each) for each in successes)
        return bool(lines) and is_usual and episode.by_key.keys() <= taken
    return episode.succeeded is False and any(_explains(line, episode) for line in lines)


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
