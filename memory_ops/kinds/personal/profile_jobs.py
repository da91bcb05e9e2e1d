"""Keeping each user's profile up to date in the background."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan
from memory_ops.jobs.scheduled import AlreadySubmitted, accept_due
from memory_ops.jobs.work import Commit, Deferred, Work
from memory_ops.kinds.personal.asking import LineEdits, Shown, leading
from memory_ops.kinds.personal.ledger import personal_profiles as profiles
from memory_ops.kinds.personal.ledger.personal_profiles import Line, StoredProfile
from memory_ops.kinds.personal.profile import public, standing
from memory_ops.kinds.personal.profile_edits import MAX_LINES, Edited, edited
from memory_ops.ledger import memories
from memory_ops.ledger.parts import NewPart
from memory_ops.llm.quoting import quoted
from memory_ops.models.errors import PermanentError
from memory_ops.models.ids import now
from memory_ops.models.jobs import JobResult
from memory_ops.models.personal import ProfileEdit

KIND = "profile"
_USERS_IN_A_SWEEP = 100
_FACTS_IN_A_JOB = 12
_SENTENCE_TOKENS = 150


def update_due_profiles(engine: Engine) -> None:
    flow = engine.settings.flows.profile
    if engine.llm_for(flow.edit_profile) is None:
        return
    quiet_since = now() - timedelta(seconds=flow.schedule.quiet_seconds)
    with engine.ledger.read() as db:
        due = profiles.due(db, flow.schedule.enough_facts, quiet_since, _USERS_IN_A_SWEEP)
    for workspace, user in due:
        accept_due(engine, workspace, KIND, partial(_plan, workspace, user))


def update_profile(work: Work) -> Commit:
    """Work in the facts that have waited longest. Any others are left to the next job."""
    workspace, job_id = work.part.workspace, work.part.job_id
    editor = work.window(work.engine.settings.flows.profile.edit_profile)
    if editor is None:
        raise PermanentError(
            "a profile needs llm.model, and flows.profile.edit_profile switched on: see to both, "
            "then retry the job",
            code="llm_not_configured",
        )
    with work.engine.ledger.read() as db:
        user = profiles.user_of(db, job_id)
        if user is None:
            return lambda db: JobResult()  # a later job has taken its facts over
        marks = profiles.marked(db, workspace, user, _FACTS_IN_A_JOB)
        before = profiles.get(db, workspace, user)
        old = before.lines if before else []
        lines = standing(db, workspace, old)
        # A line falls with any one of its facts, and the others then need a new line.
        loose = [*(id_ for line in old if line not in lines for id_ in line.facts), *marks]
        contents = profiles.active_contents(db, workspace, loose)
    covered = {id_ for line in lines for id_ in line.facts}
    waiting = [id_ for id_ in dict.fromkeys(loose) if id_ in contents and id_ not in covered]
    facts = [(id_, contents[id_]) for id_ in waiting[:_FACTS_IN_A_JOB]]

    result = Edited({line.id: line for line in lines})
    if facts:
        shown, reply = editor.ask(LineEdits, partial(_data, lines, facts))
        facts = facts[: shown.count]
        result = edited(lines, facts, reply.edits)
    new = list(result.lines.values())

    def commit(db: Connection) -> JobResult:
        if profiles.get(db, workspace, user) != before or standing(db, workspace, new) != new:
            raise Deferred
        if changes := _changes(old, new):
            profile = StoredProfile(before.version + 1 if before else 1, now(), new)
            profiles.save(db, workspace, user, profile, job_id, changes)
        left = waiting[len(facts) :]
        for id_ in set(left) - marks.keys():
            memories.mark_for_profile(db, workspace, user, id_)
        profiles.unmark(db, workspace, user, {i: at for i, at in marks.items() if i not in left})
        return JobResult(skipped=result.skipped)

    return commit


def _plan(workspace: str, user: str, db: Connection, job_id: str) -> Plan:
    if not profiles.hand_over(db, workspace, user, job_id):
        raise AlreadySubmitted
    return Plan([NewPart(KIND, "llm", {})])


def _data(lines: Sequence[Line], facts: Sequence[tuple[str, str]], budget: int) -> Shown:
    """In a small window, the profile's last lines give way so that the facts get half of it."""
    width = min(_SENTENCE_TOKENS, budget // 4)
    heading = f"The profile has {len(lines)} of at most {MAX_LINES} lines."
    written = (
        f"[L{number}] {quoted(line.topic, width // 4)}: {quoted(line.text, width)}"
        for number, line in enumerate(lines, 1)
    )
    stated = (f"[F{number}] {quoted(text, width)}" for number, (_, text) in enumerate(facts, 1))
    profile, new = leading([heading, *written], budget // 2), leading(stated, budget // 2)
    return Shown(f"{profile.text}\n{new.text}", new.count)


def _changes(old: Sequence[Line], new: Sequence[Line]) -> list[ProfileEdit]:
    old_ids, new_ids = {line.id for line in old}, {line.id for line in new}
    gone = [line for line in old if line.id not in new_ids]
    return [ProfileEdit(action="removed", line=public(line)) for line in gone] + [
        ProfileEdit(action="revised" if line.id in old_ids else "added", line=public(line))
        for line in new
        if line not in old
    ]
