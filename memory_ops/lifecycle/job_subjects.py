"""Saying what a job worked on. A job holds only ids, so the names are looked up each time."""

from collections.abc import Iterable

from sqlalchemy import Connection

from memory_ops.ledger import sources
from memory_ops.lifecycle.ledger import job_inputs
from memory_ops.lifecycle.ledger.job_inputs import SourceNames
from memory_ops.models.jobs import Job, JobSubject, Names
from memory_ops.text.words import shorten
from memory_ops.traces.harness import own_words

_MOST_NAMES = 3
_OPENING_CHARS = 120


def with_subject(db: Connection, job: Job) -> Job:
    if job.workspace is None:
        return job
    return job.model_copy(update={"subject": _subject(db, job.workspace, job)})


def _subject(db: Connection, workspace: str, job: Job) -> JobSubject:
    job_id = (job.kind == "revert" and job_inputs.reverted_job(db, job.id)) or job.id
    inputs = job_inputs.of_parts(db, job_id)
    ids = [id_ for given in inputs for id_ in given.get("sources", ())]
    ids = ids or [skip.source_id for skip in job.result.skipped if skip.source_id]
    found = job_inputs.source_names(db, workspace, list(dict.fromkeys(ids)))
    calls = [] if found else job_inputs.tools_and_users(db, workspace, job_id)
    profiled = job_inputs.users_of_profile(db, workspace, job_id) if job.kind == "profile" else []
    runs = [source for source in found if source.kind == "trajectory"]
    return JobSubject(
        tasks=_names(run.task_id for run in runs),
        runs=_names(run.run_id for run in runs if run.task_id is None),
        users=_names([*(s.user for s in found), *(user for _, user in calls), *profiled]),
        tools=_names([*(given.get("tool") for given in inputs), *(tool for tool, _ in calls)]),
        opening=_opening(db, workspace, found[0]) if found else None,
    )


def _names(named: Iterable[str | None]) -> Names:
    distinct = [name for name in dict.fromkeys(named) if name is not None]
    return Names(first=distinct[:_MOST_NAMES], total=len(distinct))


def _opening(db: Connection, workspace: str, source: SourceNames) -> str | None:
    """What users say of themselves has no place in a list of jobs."""
    if source.kind == "conversation" or (source.kind == "note" and source.user):
        return None
    content = sources.contents(db, workspace, [source.id]).get(source.id) or {}
    asked = (m.get("content") or "" for m in content.get("messages", ()) if m["role"] == "user")
    text = content.get("when_to_use") or next(filter(None, map(own_words, asked)), "")
    return shorten(text, _OPENING_CHARS) or None
