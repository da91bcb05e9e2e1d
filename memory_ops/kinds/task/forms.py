"""Finding the run that a trajectory belongs to, and storing it as that run's newest form.

The current form holds the whole history. One whose history a later form repeats keeps only its
length, so a run that is sent at every turn takes the room of its last form.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from memory_ops.jobs.sources import DUPLICATE, REPLACED, is_duplicate, skip
from memory_ops.kinds.task.pacing import put_off_until
from memory_ops.ledger import compose_pending, run_forms, sources
from memory_ops.ledger.sources import NewSource, SourceState
from memory_ops.models.histories import History, with_annotations
from memory_ops.models.ids import digest, new_id
from memory_ops.models.jobs import Skip
from memory_ops.traces.transcripts import stored_without_recalled

Form = NewSource | SourceState

_SHORTER = Skip(reason="duplicate", detail="A longer form of this run is stored, and stays.")


@dataclass(frozen=True)
class Sending:
    """A trajectory as it arrived, with the identity that it has if its run is new."""

    source: NewSource
    history: History
    began_at: datetime | None
    scored_at: datetime | None
    """Both are known if it was held back."""


def digest_of(
    messages: Sequence[dict[str, Any]],
    score: float | None,
    task_id: str | None,
    user: str | None,
    feedback: str | None = None,
    tags: Sequence[str] = (),
) -> str:
    # Times, metadata and tools don't say what happened, and often differ between sendings.
    timeless = [{k: v for k, v in m.items() if k not in ("time", "seconds")} for m in messages]
    return digest([timeless, score, task_id, user, *filter(None, [feedback, tags])])


class Forms:
    """Tells new runs from repeats and changes, within a request as well as between two."""

    def __init__(self, db: Connection, workspace: str, sendings: Sequence[Sending]) -> None:
        self._db, self._workspace = db, workspace
        self._new: dict[str, NewSource] = {}
        self._successors: dict[str, str] = {}
        self._grown: dict[str, tuple[dict[str, Any], str]] = {}
        self._current: dict[str, Form] = {}
        self._by_name: defaultdict[str | None, dict[str, None]] = defaultdict(dict)
        self._by_opening: defaultdict[str | None, dict[str, None]] = defaultdict(dict)
        self.to_learn: dict[str, Form] = {}
        self.skipped: list[Skip] = []
        self.credited: list[NewSource] = []
        """The sendings whose scores count for their `run_id`."""
        self.replaced: list[SourceState] = []
        self._load(sendings)
        learned = [f.id for f in self._current.values() if isinstance(f, SourceState) and f.learned]
        self._uncomposed = {id_ for id_, _ in compose_pending.taught_by(db, workspace, learned)}
        for sending in sendings:
            self._add(sending)

    def store(self, job_id: str, part_ids: dict[str, str]) -> None:
        db, workspace = self._db, self._workspace
        sources.insert(db, workspace, job_id, list(self._new.values()), part_ids)
        sources.mark_replaced(db, workspace, self._successors)
        for source_id, (content, longer) in self._grown.items():
            emptied = {**content, "messages": []}
            emptied.pop("tools", None)
            run_forms.update(db, workspace, source_id, content=emptied, grew_into=longer)

    def _load(self, sendings: Sequence[Sending]) -> None:
        db, workspace, sent = self._db, self._workspace, [each.source for each in sendings]
        for form in sources.current_forms(db, workspace, [source.identity for source in sent]):
            self._note(form)
        names = sorted({source.run_name for source in sent if source.run_name})
        for name, forms in run_forms.named(db, workspace, names).items():
            for form in forms:
                self._note(form)
                self._by_name[name][form.identity] = None
        openings = run_forms.known_openings(db, workspace, [s.opening for s in sent if s.opening])
        for each in sendings:
            if (opening := each.source.opening) and opening in openings:
                prefixes, length = each.history.prefixes, each.history.length
                for form in run_forms.opening_alike(db, workspace, opening, prefixes, length):
                    self._note(form)

    def _note(self, form: Form) -> None:
        self._current[form.identity] = form
        self._by_name[form.run_name][form.identity] = None
        self._by_opening[form.opening][form.identity] = None

    def _add(self, sending: Sending) -> None:
        source = sending.source
        current = self._by_run_id(sending) or self._by_history(sending)
        if current is None:
            taken = source.identity in self._current
            self._put(replace(source, identity=new_id()) if taken else source)
        elif current.digest == source.digest or (
            current.sent_score == source.score
            and self._differs_only_in_score(source, current)
            and not self._adds_to(source, current)
        ):
            self._repeat(current)
        elif not self._is_start_of(sending, current):
            self._succeed(current, sending)
        elif (current.score is None and source.score is not None) or self._adds_to(source, current):
            self._succeed(current, self._lengthened(sending, current))
        else:
            self.skipped.append(_SHORTER)
            if source.run_name != current.run_name:
                self.credited.append(source)

    def _lengthened(self, sending: Sending, longer: Form) -> Sending:
        """Had they come in order, the longer form would have kept the shorter one's score."""
        source, content = sending.source, self._content(longer)
        if feedback := source.content.get("feedback"):
            content = {**content, "feedback": feedback}
        user, messages = source.user or longer.user, content["messages"]
        source = replace(
            source,
            content=content,
            digest=digest_of(messages, source.score, longer.task_id, user, feedback, source.tags),
            task_id=longer.task_id,
            history=longer.history,
            length=longer.length,
        )
        return replace(sending, source=source, history=History(messages))

    def _by_run_id(self, sending: Sending) -> Form | None:
        source = sending.source
        if source.run_name is None:
            return None
        named = [self._current[identity] for identity in self._by_name[source.run_name]]
        if own := [form for form in named if form.user == source.user]:
            return own[-1]
        # With a user on one side only, it may as well be someone else's run: the messages decide.
        same = [
            form
            for form in named
            if None in (form.user, source.user)
            and (_continues(sending, form) or self._is_start_of(sending, form))
        ]
        return same[0] if len(same) == 1 else None

    def _by_history(self, sending: Sending) -> Form | None:
        source, history = sending.source, sending.history
        if source.opening is None:
            return None
        alike = [self._current[identity] for identity in self._by_opening[source.opening]]
        # Turns have ids of their own, and two with the same messages are two attempts.
        alike = [form for form in alike if form.opening and bool(form.run_name) == _is_turn(source)]
        if not _is_turn(source):
            first = self._current.get(source.identity)
            for form in [*filter(None, [first]), *reversed(alike)]:
                if self._differs_only_in_score(source, form):
                    return form
        shorter = [
            form
            for form in reversed(alike)
            if (form.length or 0) < history.length
            and _continues(sending, form)
            and not self._ended(form, source, history)
        ]
        if shorter:
            return max(shorter, key=lambda form: form.length or 0)
        longer = [form for form in alike if (form.length or 0) > history.length]
        return next((form for form in reversed(longer) if self._comes_late(sending, form)), None)

    def _differs_only_in_score(self, source: NewSource, form: Form) -> bool:
        """Or in its feedback or tags."""
        if form.digest == source.digest or form.history != source.history:
            return form.digest == source.digest
        # A run whose text has expired has only its digest.
        given = digest_of(source.content["messages"], form.sent_score, source.task_id, source.user)
        stored = stored_without_recalled(self._messages(form))
        return given in (form.digest, digest_of(stored, form.sent_score, form.task_id, form.user))

    def _adds_to(self, source: NewSource, form: Form) -> bool:
        """Whether it brings other feedback, or other tags."""
        if source.tags and source.tags != form.tags:
            return True
        feedback = source.content.get("feedback")
        return feedback is not None and feedback != self._content(form).get("feedback")

    def _comes_late(self, sending: Sending, longer: Form) -> bool:
        source, began_at = sending.source, sending.began_at
        # A turn that began after the longer run was stored is another chat's, which starts alike.
        if _is_turn(source) and (
            began_at is None or (isinstance(longer, SourceState) and began_at > longer.created_at)
        ):
            return False
        history = History(self._messages(longer))
        is_start = history.starts_with(source.history, source.length)
        return is_start and not self._ended(source, longer, history)

    def _ended(self, shorter: Form, longer: Form, history: History) -> bool:
        """Whether `shorter` is an attempt that stopped where another went on, with another end."""
        if history.messages[shorter.length or 0]["role"] == "user":
            return False
        if shorter.score not in (None, longer.score):
            return True
        return "raised" in self._content(shorter).get("metadata", {})

    def _is_start_of(self, sending: Sending, form: Form) -> bool:
        source = sending.source
        return (form.length or 0) > sending.history.length and History(
            self._messages(form)
        ).starts_with(source.history, source.length)

    def _repeat(self, current: Form) -> None:
        # Its part may have left the rest to a job that then never ended.
        is_left = current.id in self._uncomposed and current.id not in self.to_learn
        if is_duplicate(current, self.to_learn) and not is_left:
            self.skipped.append(skip(DUPLICATE, current.id))
        else:
            self.to_learn[current.id] = current

    def _succeed(self, current: Form, sending: Sending) -> None:
        source = replace(
            sending.source,
            identity=current.identity,
            user=sending.source.user or current.user,
            tags=sending.source.tags or current.tags,
            score=current.score if sending.source.score is None else sending.source.score,
            reported=current.reported,
            reported_at=current.reported_at,
        )
        is_sealed = isinstance(current, SourceState) and current.sealed
        if _continues(sending, current) and not is_sealed:
            earlier = self._content(current)
            kept: dict[str, Any] = {
                key: earlier[key] for key in ("tools", "feedback") if key in earlier
            }
            messages = with_annotations(source.content["messages"], earlier["messages"])
            source = replace(source, content={**kept, **source.content, "messages": messages})
            if source.content.get("feedback") == earlier.get("feedback"):
                source = replace(source, due_at=put_off_until(current, source, sending.history))
            self._grown[current.id] = earlier, source.id
        self._successors[current.id] = source.id
        if self.to_learn.pop(current.id, None):
            self.skipped.append(skip(REPLACED, current.id))
        if isinstance(current, SourceState):
            self.replaced.append(current)
        self._put(source)

    def _put(self, source: NewSource) -> None:
        self._new[source.id] = self.to_learn[source.id] = source
        self.credited.append(source)
        self._note(source)

    def _messages(self, form: Form) -> list[dict[str, Any]]:
        return list(self._content(form)["messages"])

    def _content(self, form: Form) -> dict[str, Any]:
        if isinstance(form, NewSource):
            return form.content
        return sources.contents(self._db, self._workspace, [form.id])[form.id]


def _is_turn(source: NewSource) -> bool:
    """Of a source that has an opening: whether its `run_id` was generated."""
    return source.run_name is not None


def _continues(sending: Sending, form: Form) -> bool:
    return sending.history.starts_with(form.history, form.length)
