"""The logs that an agent wrote before it was connected."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memory_ops.models.jobs import Job
from memory_ops.traces.files.runs import BadRecord
from remq._client.clients import Client
from remq._connect.agents import Agent
from remq._connect.destination import send_runs
from remq._connect.progress import progress_of
from remq._connect.setup import Plan
from remq._connect.transcript import Run, Transcript

_OPENING_LINES = 200


class PastLog(NamedTuple):
    path: Path
    cwd: Path
    project: Path


def past_logs(plan: Plan) -> list[PastLog]:
    """Those that this connection would capture, oldest first."""
    agent, known, found = plan.agent, plan.known, []
    for path in {path for pattern in agent.logs for path in agent.in_home("").glob(pattern)}:
        with suppress(OSError):
            cwd = _folder_of(agent, path)
            its = known.find(agent.name, cwd) if cwd and not known.switched_off(cwd) else None
            if cwd and its and its[1] is plan.connection:
                found.append((path.stat().st_mtime, PastLog(path, cwd, its[0])))
    return [log for _, log in sorted(found)]


def send_logs(
    client: Client, plan: Plan, logs: Sequence[PastLog], refuse: Callable[[BadRecord], None]
) -> list[Job]:
    """They are cut as they would have been live, so what is already stored is skipped."""
    target, jobs = plan.connection.target, []
    for project in dict.fromkeys(log.project for log in logs):
        runs = (run for log in logs if log.project == project for run in _runs_in(plan, log))
        workspace = target.workspace_for(project)
        jobs += send_runs(client, target, workspace, runs, refuse, is_backfill=True)
    return jobs


def _runs_in(plan: Plan, log: PastLog) -> Iterator[Run]:
    progress = progress_of(plan.folder, log.path)
    transcript = Transcript(plan.agent.reader, log.path, progress.skip if progress else 0)
    transcript.read()
    pauses = [pause for _, pause in plan.known.pauses_in(log.cwd)]
    return transcript.runs({}, pauses, plan.connection.since.get(plan.agent.name))


def _folder_of(agent: Agent, path: Path) -> Path | None:
    for parent in path.parents[:3]:
        if (note := parent / ".project_root").is_file():  # Gemini CLI's logs don't say
            return Path(note.read_text(errors="replace").strip())
    transcript = Transcript(agent.reader, path)
    for line in islice(transcript.new_lines(), _OPENING_LINES):
        transcript.add(line)
        for session in transcript.log.sessions.values():
            if isinstance(session.cwd, str):
                return Path(session.cwd)
    return None
