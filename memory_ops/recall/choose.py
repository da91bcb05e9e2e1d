"""Which memories bear on a request, kind by kind. How many of them fit is decided later."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, tee

from memory_ops.engine import Engine
from memory_ops.kinds.personal.profile import current_profile
from memory_ops.memories.kind import Kind, kind_named, kinds_of
from memory_ops.memories.omissions import leave_out
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.search import Query
from memory_ops.models.errors import CallerError
from memory_ops.models.memories import MemoryKind
from memory_ops.models.personal import Profile
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.models.workspaces import check_name
from memory_ops.recall import llm_options
from memory_ops.recall.metered import Meter
from memory_ops.recall.query import asked_in, cleaned, stuck_on, without_told_secrets
from memory_ops.settings import LimitSettings
from memory_ops.text.redaction import redact_name
from memory_ops.traces.transcripts import check_length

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
    question: Question
    offered: dict[MemoryKind, Iterator[Ranked]]
    """With `explain`, a copy of `by_kind` as the kinds gave it."""


def choose(
    engine: Engine, workspace: str, request: RetrievalRequest, *, floor: float | None = None
) -> Choice:
    """`floor` stands in for the setting `retrieval.floor`."""
    settings = engine.settings.retrieval
    _check_limits(request, engine.settings.limits)
    check_length(engine.settings, request.messages or [], "messages")
    workspaces = _workspaces(workspace, request.also)
    named = [kind_named(engine, n, f"kinds[{at}]") for at, n in enumerate(request.kinds or [])]
    user = request.user and redact_name(request.user)
    top_k = request.top_k or settings.top_k
    meter = Meter(engine, workspaces[0])
    question = Question(
        engine,
        request,
        workspaces,
        user,
        asked=Query(engine.embedder, _asked(request, meter)),
        error=Query(engine.embedder, stuck_on(request.messages or [])),
        top_k=top_k,
        floor=settings.floor if floor is None else floor,
    )
    by_kind = {
        kind.name: _rendered(kind, found)
        for kind in kinds_of(engine)
        if (kind in named if named else kind.is_wanted(request))
        and (found := kind.recall(question)) is not None
    }
    offered = {}
    for name in by_kind if request.explain else ():
        by_kind[name], offered[name] = tee(by_kind[name])

    profile = None
    if request.wants_profile and user:
        with engine.ledger.read() as db:
            profile = current_profile(db, workspaces[0], user, whole=bool(request.profile))
    task = "\n".join(query.text for query in question.queries)
    choice = Choice(task, top_k, by_kind, profile, meter, question, offered)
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


def _asked(request: RetrievalRequest, meter: Meter) -> str:
    if request.query is not None:
        return cleaned(request.query)
    messages = without_told_secrets(request.messages or [])
    asked = asked_in(messages)
    built = asked and meter.attempt("build_query", partial(llm_options.build_query, messages))
    return built or asked


def _rendered(kind: Kind, items: Iterable[Ranked]) -> Iterator[Ranked]:
    for item in items:
        text = kind.render(item.memory)
        item.text = f"{text} [{item.note}]" if item.note else text
        yield item


def _reranked(choice: Choice) -> Choice:
    """One call judges every kind. A guide that was asked for by name isn't put to it."""
    most = choice.top_k + _SPARE_FOR_RERANKING
    shortlist = [item for items in choice.by_kind.values() for item in islice(items, most)]
    useful = [item for item in shortlist if item.asked_for]
    if judged := [item for item in shortlist if not item.asked_for]:
        kept = choice.meter.attempt("rerank", partial(llm_options.rerank, choice.task, judged))
        useful += judged if kept is None else _behind_newer(kept, judged)
        ids = {item.memory.id for item in useful}
        leave_out("dropped_by_llm", *(item.memory for item in judged if item.memory.id not in ids))
    by_kind = {
        kind: iter([item for item in useful if item.candidate.memory.kind == kind])
        for kind in choice.by_kind
    }
    return replace(choice, by_kind=by_kind)


def _behind_newer(kept: Sequence[Ranked], judged: Sequence[Ranked]) -> list[Ranked]:
    """An LLM may find only the outdated statement relevant, or rank it first."""
    ordered: dict[str, Ranked] = {}
    for item in kept:
        newer = [each for each in judged if each.memory.id in item.after]
        ordered |= {each.memory.id: each for each in (*_behind_newer(newer, judged), item)}
    return list(ordered.values())
