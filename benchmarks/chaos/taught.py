"""What each submission left in the ledger, without the ids and times that differ between runs."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from benchmarks.chaos.cluster import Cluster
from benchmarks.chaos.workload import Submission
from memory_ops.ledger import contributions
from remq import Page


def taught(
    cluster: Cluster, submissions: Sequence[Submission], job_ids: Mapping[int, str]
) -> dict[int, Counter]:
    """For each submission, its sources and their contributions. A doubled one counts twice."""
    numbers = {job_id: number for number, job_id in job_ids.items()}
    found: dict[int, Counter] = defaultdict(Counter)
    for workspace in {submission.workspace for submission in submissions}:
        sources = {s.id: s for s in every(partial(cluster.clients[0].list_sources, workspace))}
        for source in sources.values():
            # A source of a job that nobody was told about goes under None.
            found[numbers.get(source.job_id)][source.kind, source.learned_at is not None] += 1
        with cluster.ledger.read() as db:
            stored = contributions.having(db, workspace, "origin_id", sources)
        for each in stored:
            draft = each.draft
            if draft.kind != "tool":  # a guide covers whichever calls had come by its time
                words = (draft.kind, draft.user, draft.when_to_use, draft.content)
                observed = json.dumps(draft.observed, sort_keys=True)
                number = numbers.get(sources[each.origin_id].job_id)
                found[number][*words, observed, bool(each.withdrawn_by)] += 1
    return found


def tool_calls(cluster: Cluster, submissions: Sequence[Submission]) -> Counter:
    """The calls and successes that each workspace has counted for each tool."""
    counted: Counter = Counter()
    for workspace in {submission.workspace for submission in submissions}:
        for tool in every(partial(cluster.clients[0].list_tools, workspace)):
            place = (workspace.rpartition("-")[2], tool.tool)
            counted[*place, True] = tool.successes
            counted[*place, False] = tool.calls - tool.successes
    return counted


def every(list_page: Callable[..., Page]) -> Iterator:
    page = list_page(limit=1_000)
    yield from page.items
    while page.next_cursor:
        page = list_page(limit=1_000, cursor=page.next_cursor)
        yield from page.items
