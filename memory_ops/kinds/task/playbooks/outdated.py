"""What newer runs have shown not to work any more."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from memory_ops.kinds.task.playbooks.episode import Episode
from memory_ops.kinds.tool.guides.exact import excess_p

_MOST_DOUBTS = 2
_FAILURES_IN_A_ROW = 10
_ALPHA = 0.001


class Outdated:
    def __init__(self, episodes: Sequence[Episode]) -> None:
        self.tools: set[str] = set()
        """Runs have found them not to exist, and none has used them since."""
        doubts: Counter[str] = Counter()
        by_way = defaultdict(list)
        for each in episodes:
            self.tools = self.tools.union(each.gone) - {step.tool for step in each.steps}
            doubts.update(each.in_vain)
            for error in each.errors:
                del doubts[error.key]
            if each.succeeded is not None:
                by_way[_way(each)].append(each)
        self.fixes = {key for key, count in doubts.items() if count >= _MOST_DOUBTS}
        self._ways = {way for way, its in by_way.items() if _has_stopped_working(its)}

    def is_needed_by(self, success: Episode) -> bool:
        return (
            any(step.tool in self.tools for step in success.steps)
            or any(error.key in self.fixes for error in success.errors)
            or (bool(self._ways) and _way(success) in self._ways)
        )


def _way(episode: Episode) -> frozenset[tuple[str, ...]]:
    """Its steps, each with where its arguments came from."""
    return frozenset(
        (step.key, *sorted(f"{name} {its.source}" for name, its in step.arguments.items()))
        for step in episode.steps
    )


def _has_stopped_working(episodes: Sequence[Episode]) -> bool:
    """Whether the failures since its last success are too many for its earlier record."""
    end = max((at + 1 for at, each in enumerate(episodes) if each.succeeded), default=0)
    earlier = {(each.task, each.succeeded) for each in episodes[:end]}
    # A task that was solved before says more of the agent than of the way.
    since = len({each.task for each in episodes[end:]} - {task for task, _ in earlier})
    failed = since + sum(not succeeded for _, succeeded in earlier)
    return (
        since >= _FAILURES_IN_A_ROW
        and excess_p(since, since, failed, since + len(earlier)) <= _ALPHA
    )
