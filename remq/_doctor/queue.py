"""Checks of the broker and the workers."""

import ssl
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import httpx
import redis

from memory_ops.ledger.parts import QUEUES, QueueName
from memory_ops.lifecycle.ledger.inspection import LedgerState
from memory_ops.models.ids import now
from memory_ops.models.service import Readiness
from memory_ops.settings import Settings
from memory_ops.settings.redis_url import read_redis_url
from remq._doctor.findings import Finding
from remq._doctor.queue_state import QueueState, trouble_in
from remq._doctor.secrets import address
from remq._runtime.folder import Folder
from remq._runtime.private_redis import redis_program
from remq._runtime.service import configured_broker
from remq._runtime.wiring import IN_PROCESS, Broker, make_app

_REDIS_SECONDS = 5
_ROLL_CALL_SECONDS = 3


def check_broker(settings: Settings) -> Finding:
    broker = configured_broker(settings)
    if broker is None and (program := redis_program()):
        if socket := owners_socket(settings):
            if (private := socket.with_name("redis.sock")).exists():
                return _ping(f"unix://{quote(str(private))}")
        else:
            return Finding("ok", f"a private {Path(program).name} starts with Remq")
    if broker is None or broker.url == IN_PROCESS:
        return Finding("ok", "in process; only Flower needs a Redis")
    return _ping(broker.url)


def check_workers(settings: Settings, state: LedgerState | None, broker_is_up: bool) -> Finding:
    queues = _queues(state) if state else {}
    if settings.distributed and (broker := configured_broker(settings)):
        if not broker_is_up:
            return Finding("skipped", "they are reached through the broker")
        return _roll_call(settings, broker, queues)
    for queue in _queues_in_use(settings):
        if not getattr(settings.worker, setting := f"{queue}_threads"):
            return Finding("fault", f"worker.{setting} is 0", f"Give the {queue} queue a thread.")
    if socket := owners_socket(settings):
        return _ask_owner(settings, socket, queues)
    if waiting := sum(each.ready + each.running for each in queues.values()):
        detail = f"no process has {settings.data_dir} open, and {waiting:,} part(s) wait"
        return Finding("warning", detail, "Run `remq serve`.")
    return Finding("ok", "not running: they start with `remq serve` or Remq()")


def owners_socket(settings: Settings) -> Path | None:
    """Where the process that has the data folder open listens, if there is one."""
    if not (settings.data_dir / "owner.lock").exists():
        return None  # and `Folder` would make the folder
    folder = Folder(settings.data_dir)
    return folder.socket if folder.owner_listens() else None


def _ping(url: str) -> Finding:
    try:
        with read_redis_url(url).client(_REDIS_SECONDS) as client:
            client.ping()
    except redis.AuthenticationError:
        return Finding("fault", f"{address(url)} refuses the password", "Mend it in broker_url.")
    except redis.RedisError as error:
        if isinstance(cause := error.__context__, ssl.SSLCertVerificationError):
            detail = f"the certificate of {address(url)} is refused: {cause.verify_message}"
            remedy = "Use the host name that it is for, and name a private CA in ?ssl_ca_certs=."
            return Finding("fault", detail, remedy)
        detail = f"{address(url)} cannot be used ({type(error).__name__})"
        return Finding(
            "fault", detail, "Start Redis, or mend broker_url. No job is lost meanwhile."
        )
    return Finding("ok", f"{address(url)} answers")


def _roll_call(settings: Settings, broker: Broker, queues: Mapping[str, QueueState]) -> Finding:
    with make_app(broker) as app:
        answers = app.control.inspect(timeout=_ROLL_CALL_SECONDS).active_queues() or {}
    consumed = [queue["name"] for worker in answers.values() for queue in worker]
    counts = {queue: consumed.count(broker.queue_name(queue)) for queue in QUEUES}
    if missing := [queue for queue in _queues_in_use(settings) if not counts[queue]]:
        detail = f"no worker answers for the {' or the '.join(missing)} queue"
        return Finding("fault", detail, "Run `remq worker` with the same broker_url.")
    tally = ", ".join(f"{count} for the {queue} queue" for queue, count in counts.items())
    return trouble_in(queues) or Finding("ok", tally)


def _ask_owner(settings: Settings, socket: Path, queues: Mapping[str, QueueState]) -> Finding:
    with httpx.Client(transport=httpx.HTTPTransport(uds=str(socket), verify=False)) as http:
        answer = http.get("http://remq/ready", timeout=None).raise_for_status()
    owner = Readiness.model_validate_json(answer.content)
    running = f"running in the process that has {settings.data_dir} open"
    if trouble := trouble_in(queues):
        return trouble
    if (owner.llm, owner.embedding_model) != (settings.llm.model, settings.embedding.model):
        detail = f"{running}, with other models: LLM {owner.llm or 'none'}, {owner.embedding_model}"
        return Finding("warning", detail, "Restart it with these settings, or check with its own.")
    return Finding("ok", running)


def _queues_in_use(settings: Settings) -> list[QueueName]:
    return [queue for queue in QUEUES if queue != "llm" or settings.llm.model]


def _queues(state: LedgerState) -> dict[str, QueueState]:
    return {
        queue: QueueState(
            depth.ready,
            depth.delayed,
            depth.running,
            (now() - (depth.oldest_ready or now())).total_seconds(),
            state.outages[queue].message if queue in state.outages else None,
        )
        for queue, depth in state.queues.items()
    }
