"""What a gateway's public routes show. Its other parts are seen only through its jobs' errors."""

import re

import httpx
from pydantic import ValidationError

from memory_ops.models.base import Page
from memory_ops.models.errors import Outage, PermanentError
from memory_ops.models.jobs import Job
from memory_ops.models.service import Problem, Readiness
from remq._doctor.findings import NO_LLM, Finding, Status
from remq._doctor.queue_state import QueueState, trouble_in
from remq._doctor.secrets import address

_LATEST_JOBS = 50
# Not with Prometheus's parser, which the client alone is installed without.
_GAUGE = re.compile(r'^remq_queue_(\w+)\{lane="(\w+)"\} (\S+)', re.MULTILINE)
_LOOK_THERE = "run `remq doctor` with the gateway's own settings to try it"
_GIVE_A_KEY = "Set REMQ_API_KEY to a key that `remq keys create` gave."


def check_gateway(http: httpx.Client, found: dict[str, Finding]) -> Finding:
    """Adds to `found` as it learns, so that a later request which hangs loses nothing."""
    where = address(str(http.base_url))
    try:
        answer = http.get("/ready")
    except httpx.TransportError as error:
        raise Outage(f"{where} cannot be reached ({type(error).__name__})") from error
    try:
        if not answer.is_success:
            problem = Problem.model_validate_json(answer.content)
            found["ledger"] = Finding("fault", problem.detail, "Start it, or mend database_url.")
            return Finding("warning", f"{where} answers, but is not ready", "Mend its ledger.")
        ready = Readiness.model_validate_json(answer.content)
    except ValidationError:
        raise PermanentError(f"{where} answers {answer.status_code}, not as Remq does") from None
    found["ledger"] = Finding("ok", "the gateway can read it")

    answer = http.get("/v1/jobs", params={"limit": _LATEST_JOBS})
    if answer.status_code in (401, 403):
        return Finding("fault", Problem.model_validate_json(answer.content).detail, _GIVE_A_KEY)
    jobs = Page[Job].model_validate_json(answer.raise_for_status().content).items
    found["index"] = _from_jobs(jobs, "index_", "")
    found["embedder"] = _from_jobs(jobs, "embedding_", f"{ready.embedding_model}; ")
    found["llm"] = _from_jobs(jobs, "llm_", f"{ready.llm}; ")
    if not ready.llm:
        found["llm"] = NO_LLM
    found["workers"] = _from_metrics(http.get("/metrics"))
    return Finding("ok", f"Remq {ready.version} at {where}")


def _from_jobs(jobs: list[Job], prefix: str, known: str) -> Finding:
    for job in sorted(jobs, key=lambda job: job.finished):
        if job.error and job.error.code.startswith(prefix):
            if not job.finished:
                remedy = "Mend that where the workers run; the job then goes on."
                return Finding("fault", f"job {job.id} is held up: {job.error.message}", remedy)
            if job.status == "failed":
                remedy = f"Once that is mended, run `remq jobs {job.id} --retry`."
                status: Status = "fault" if job is jobs[0] else "warning"
                return Finding(status, f"job {job.id} failed: {job.error.message}", remedy)
    return Finding("skipped", f"{known}no recent job blames it; {_LOOK_THERE}")


def _from_metrics(answer: httpx.Response) -> Finding:
    if answer.status_code == 403:
        return Finding("skipped", "this key may not read /metrics, which shows the queue")
    found = _GAUGE.findall(answer.raise_for_status().text)
    gauges = {(queue, name): float(value) for name, queue, value in found}
    queues: dict[str, QueueState] = {
        queue: QueueState(
            ready=int(gauges[queue, "ready"]),
            delayed=int(gauges[queue, "delayed"]),
            running=int(gauges[queue, "running"]),
            oldest_seconds=gauges[queue, "oldest_seconds"],
            outage="a model or the index is down" if gauges[queue, "outage"] else None,
        )
        for queue in dict.fromkeys(queue for queue, _ in gauges)
    }
    ready = sum(each.ready for each in queues.values())
    running = sum(each.running for each in queues.values())
    detail = f"no work is stuck: {ready:,} part(s) wait, {running:,} run"
    return trouble_in(queues) or Finding("ok", detail)
