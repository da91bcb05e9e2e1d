"""What each submission left in the ledger, without the ids and times that differ between runs."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from benchmarks.chaos.cluster import Cluster
from benchmarks.chaos.workload import Submission
from memory_ops.ledger import compose_pending, contributions
from memory_ops.memories.composers import is_composed
from memory_ops.memories.derive import teaching_of
from remq import Page


def taught(
    cluster: Cluster, submissions: Sequence[Submission], job_ids: Mapping[int, str]
) -> dict[int, Counter]:
    """For each submission, its sources and their contributions. A doubled one counts twice."""
    numbers = {job_id: number for number, job_id in job_ids.items()}
    found: dict[int, Counter] = defaultdict(Counter)
    for workspace in {its.workspace for its in submissions if not its.is_trace}:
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
            place = (workspace.partition("-")[2], tool.tool)
            counted[*place, True] = tool.successes
            counted[*place, False] = tool.calls - tool.successes
    return counted


def rules(cluster: Cluster, submissions: Sequence[Submission]) -> Counter:
    """Each workspace's rules, with the failures behind each."""
    found: Counter = Counter()
    client = cluster.clients[0]
    for workspace in {submission.workspace for submission in submissions}:
        for tool in every(partial(client.list_tools, workspace)):
            for rule in client.get_tool(workspace, tool.tool).rules:
                found[workspace.partition("-")[2], rule.tool, str(rule.when), rule.failed] += 1
    return found


def composed(cluster: Cluster, submissions: Sequence[Submission]) -> list[bool]:
    """For each playbook and error lesson, whether it has taken in all its runs."""
    found = []
    for workspace in {submission.workspace for submission in submissions}:
        listing = partial(cluster.clients[0].list_memories, workspace, kind="task")
        with cluster.ledger.read() as db:
            for memory in (its for its in every(listing) if is_composed(its.metadata)):
                cited = {its.id for its in memory.sources}
                latest = teaching_of(db, workspace, memory.id).live[-1].draft.evidence[0]
                is_waiting = compose_pending.first(db, workspace, memory.id) is not None
                found.append(latest.source_id in cited and not is_waiting)
    return found


def traced_runs(cluster: Cluster, submissions: Sequence[Submission]) -> Counter:
    """How many learned runs each trace became, by its number."""
    return Counter(
        int(source.run_id, 16)
        for workspace in {its.workspace for its in submissions if its.is_trace}
        for source in every(partial(cluster.clients[0].list_sources, workspace))
        if source.learned_at
    )


def every(list_page: Callable[..., Page]) -> Iterator:
    page = list_page(limit=1_000)
    yield from page.items
    while page.next_cursor:
        page = list_page(limit=1_000, cursor=page.next_cursor)
        yield from page.items
