"""Which memories bear on a request, kind by kind. How many of them fit is decided later."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, zip_longest

from memory_ops.engine import Engine
from memory_ops.errors import CallerError
from memory_ops.ids import now
from memory_ops.index.base import Scope
from memory_ops.memories.search import Candidate, Query, find
from memory_ops.models.memories import MemoryKind
from memory_ops.models.personal import Profile
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.personal.profile import current_profile
from memory_ops.personal.times.spans import find_spans
from memory_ops.redaction import redact_name
from memory_ops.retrieval import llm_options
from memory_ops.retrieval.dates import When
from memory_ops.retrieval.metered import Meter
from memory_ops.retrieval.overlap import QueryWords
from memory_ops.retrieval.personal import about_user
from memory_ops.retrieval.query import asked_in, cleaned, stuck_on, without_told_secrets
from memory_ops.retrieval.ranking import Ranked, ranked
from memory_ops.retrieval.repeats import is_repeat
from memory_ops.retrieval.sharing import for_reader, reader_of
from memory_ops.settings import LimitSettings
from memory_ops.tool.guides.read import guides_for
from memory_ops.transcripts import check_length
from memory_ops.workspaces import check_name

# Candidates from each half of the search beyond twice `top_k`: room for the halves to agree, and
# for repeats. Every one costs a row from the ledger.
_SPARE_CANDIDATES = 10
_SPARE_FOR_RERANKING = 7


@dataclass(frozen=True)
class Choice:
    task: str
    """What was searched for."""
    top_k: int
    by_kind: dict[MemoryKind, Iterator[Ranked]]
    """Best first. Each runs on past `top_k`, in case some are withheld or don't fit."""
    profile: Profile | None
    meter: Meter


def choose(
    engine: Engine, workspace: str, request: RetrievalRequest, *, floor: float | None = None
) -> Choice:
    """`floor` stands in for the setting `retrieval.floor`."""
    settings = engine.settings.retrieval
    _check_limits(request, engine.settings.limits)
    check_length(engine.settings, request.messages or [], "messages")
    workspaces = _workspaces(workspace, request.also)
    kinds = request.kinds or _default_kinds(request)
    user = request.user and redact_name(request.user)
    top_k = request.top_k or settings.top_k
    floor = settings.floor if floor is None else floor
    meter = Meter(engine, workspaces[0])

    asked = Query(engine.embedder, _asked(request, meter))
    # The request and the error are searched apart, or the longer would drown the other.
    error = Query(engine.embedder, stuck_on(request.messages or []))
    queries = [query for query in (asked, error) if query.text]

    by_kind: dict[MemoryKind, Iterator[Ranked]] = {}
    if "task" in kinds:
        lessons = _best_first(engine, queries, Scope(workspaces, ["task"]), top_k, floor)
        by_kind["task"] = _distinct(for_reader(engine, lessons, reader_of(request, user)))
    if "personal" in kinds and user and asked.text:
        scope, when = Scope(workspaces, ["personal"], user), _when(request, asked.text)
        by_kind["personal"] = _distinct(about_user(engine, asked, scope, when, top_k, floor))
    if "tool" in kinds:
        by_kind["tool"] = _about_tools(engine, queries, workspaces, request.tools, top_k, floor)

    profile = None
    if request.profile and user:
        with engine.ledger.read() as db:
            profile = current_profile(db, workspaces[0], user)
    task = "\n".join(query.text for query in queries)
    choice = Choice(task, top_k, by_kind, profile, meter)
    return _reranked(choice) if engine.llm_for(engine.settings.flows.retrieval.rerank) else choice


def _check_limits(request: RetrievalRequest, limits: LimitSettings) -> None:
    for field, size, limit in (
        ("top_k", request.top_k or 0, "top_k"),
        ("query", len(request.query or ""), "query_chars"),
        ("tools", len(request.tools or []), "items"),
    ):
        if size > (most := getattr(limits, limit)):
            raise CallerError(
                f"`{field}` comes to {size:,}, and the most is {most:,} (limits.{limit})",
                code="limit_exceeded",
                field=field,
            )


def _workspaces(workspace: str, also: Sequence[str]) -> list[str]:
    others = (check_name(name, f"also[{number}]") for number, name in enumerate(also))
    return list(dict.fromkeys([check_name(workspace), *others]))


def _default_kinds(request: RetrievalRequest) -> list[MemoryKind]:
    # Personal memory is read only if there is a user.
    return ["task", "personal", "tool"] if request.tools else ["task", "personal"]


def _asked(request: RetrievalRequest, meter: Meter) -> str:
    if request.query is not None:
        return cleaned(request.query)
    messages = without_told_secrets(request.messages or [])
    asked = asked_in(messages)
    built = asked and meter.attempt("build_query", partial(llm_options.build_query, messages))
    return built or asked


def _when(request: RetrievalRequest, asked: str) -> When:
    times = (message.time for message in reversed(request.messages or []) if message.time)
    asked_at = request.as_of or next(times, None) or now()
    return When(asked_at, request.as_of, find_spans(asked, asked_at))


def _best_first(
    engine: Engine, queries: Sequence[Query], scope: Scope, top_k: int, floor: float
) -> Iterator[Ranked]:
    """The queries take turns, starting with the last: a stuck run needs its fix first."""
    limit = 2 * top_k + _SPARE_CANDIDATES
    orders = [
        ranked(engine.embedder, query.text, find(engine, query, scope, limit), floor)
        for query in reversed(queries)
    ]
    return (item for turn in zip_longest(*orders) for item in turn if item is not None)


def _about_tools(
    engine: Engine,
    queries: Sequence[Query],
    workspaces: Sequence[str],
    tools: Sequence[str] | None,
    top_k: int,
    floor: float,
) -> Iterator[Ranked]:
    """The guides of `tools`, then what people wrote about any tool that bears on the query."""
    scope = Scope(workspaces, ["tool"])
    if tools is None:
        return _distinct(_best_first(engine, queries, scope, top_k, floor))
    guides = guides_for(engine, workspaces, tools)
    nearest = list(_best_first(engine, queries, scope, max(top_k, len(guides)), floor=0))
    if len(guides) > top_k:
        ids = [item.candidate.memory.id for item in nearest]
        guides.sort(key=lambda guide: ids.index(guide.id) if guide.id in ids else len(ids))
    named = (
        Ranked(Candidate.named(guide), None, 0, QueryWords(""), asked_for=True) for guide in guides
    )
    notes = (item for item in nearest if item.candidate.memory.author == "direct")
    return chain(named, _distinct(item for item in notes if item.clears(floor)))


def _distinct(items: Iterable[Ranked]) -> Iterator[Ranked]:
    kept: list[Ranked] = []
    for item in items:
        if not any(is_repeat(item.candidate, better.candidate) for better in kept):
            kept.append(item)
            yield item


def _reranked(choice: Choice) -> Choice:
    """One call judges every kind. A guide that was asked for by name isn't put to it."""
    most = choice.top_k + _SPARE_FOR_RERANKING
    shortlist = [item for items in choice.by_kind.values() for item in islice(items, most)]
    useful = [item for item in shortlist if item.asked_for]
    if judged := [item for item in shortlist if not item.asked_for]:
        kept = choice.meter.attempt("rerank", partial(llm_options.rerank, choice.task, judged))
        useful += judged if kept is None else kept
    by_kind = {
        kind: iter([item for item in useful if item.candidate.memory.kind == kind])
        for kind in choice.by_kind
    }
    return replace(choice, by_kind=by_kind)
