"""The faults. Each strikes, lasts a while, and returns once its cause is gone."""

import random
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from benchmarks.chaos.cluster import GATEWAYS, TIMEOUT_SECONDS, WORKERS, Cluster
from memory_ops.ledger import parts
from memory_ops.models.ids import now
from tests.support import scripted_everything
from tests.support.rig import eventually
from tests.support.scripted_llm import Drop, Garbage, Hang, Status


@dataclass
class Faults:
    cluster: Cluster
    chance: random.Random
    seconds: float
    """How long a fault lasts, unless it must outlast one of the next two."""
    lease_seconds: float
    llm_timeout_seconds: float
    keep_busy: Callable[[threading.Event], None]
    """Gives the workers LLM work until the event is set."""
    resumed_after: list[float] = field(default_factory=list)

    def each(self) -> dict[str, Callable[[], None]]:
        return {
            "A gateway is killed": self.kill_gateway,
            "A worker is killed": self.kill_worker,
            "A worker freezes past its lease": self.freeze_worker,
            "Redis is killed and restarts empty": lambda: self._down(self.cluster.redis),
            "Redis is flushed": self.flush_redis,
            "PostgreSQL restarts": lambda: self._down(self.cluster.postgres),
            "The index is killed and restarts": lambda: self._down(self.cluster.index),
            "The LLM answers 429": lambda: self._llm(Status(429, headers={"Retry-After": "1"})),
            "The LLM answers 500": lambda: self._llm(Status(500)),
            "The LLM answers garbage to half the calls": lambda: self._llm(self._garbage),
            "The LLM is silent past its timeout": self.silence_llm,
        }

    def storm(self) -> None:
        """A gateway, a worker and all three stores at once."""
        cluster = self.cluster
        worker = self.chance.randrange(WORKERS)
        with self._in_mid_call(worker):
            cluster.workers[worker].kill()
        with ThreadPoolExecutor() as pool:
            stores = pool.map(self._down, (cluster.redis, cluster.postgres, cluster.index))
            gateway = self.chance.randrange(GATEWAYS)
            cluster.gateways[gateway].kill()
            list(stores)
        cluster.gateways[gateway] = cluster.start_gateway(gateway)
        cluster.workers[worker] = cluster.start_worker(worker)
        cluster.wait_until_whole()

    def kill_gateway(self) -> None:
        number = self.chance.randrange(GATEWAYS)
        self.cluster.gateways[number].kill()
        self.cluster.gateways[number] = self.cluster.start_gateway(number)
        self.cluster.wait_until_whole()

    def kill_worker(self) -> None:
        cluster, number = self.cluster, self.chance.randrange(WORKERS)
        dead = cluster.workers[number]
        with self._in_mid_call(number):
            dead.kill()
            killed_at, claims = now(), self._claims()
        cluster.workers[number] = cluster.start_worker(number)
        eventually(lambda: not claims & self._claims(), TIMEOUT_SECONDS, pause=0.5)
        eventually(lambda: all(self._lost_parts_ended(killed_at)), TIMEOUT_SECONDS, pause=0.5)
        ended_at = filter(None, self._lost_parts_ended(killed_at))
        self.resumed_after += [(end - killed_at).total_seconds() for end in ended_at]
        cluster.wait_until_whole()

    def freeze_worker(self) -> None:
        number = self.chance.randrange(WORKERS)
        worker = self.cluster.workers[number]
        processes = [worker.popen, *worker.children()]
        with self._in_mid_call(number):
            for process in processes:
                process.send_signal(signal.SIGSTOP)
        time.sleep(self.lease_seconds * 1.3)
        for process in processes:
            process.send_signal(signal.SIGCONT)

    def flush_redis(self) -> None:
        for _ in range(10):
            self.cluster.redis.flush()
            time.sleep(self.seconds / 10)

    def silence_llm(self) -> None:
        silence = Hang(then=Drop())
        self._llm(silence, seconds=self.llm_timeout_seconds + self.seconds)
        silence.release()  # or each call's thread would poll until the run ends

    def _down(self, server) -> None:
        server.stop()
        time.sleep(self.seconds)
        server.start()

    def _llm(self, reply: object, seconds: float | None = None) -> None:
        reached = threading.Event()
        self.cluster.llm.respond = lambda body: reached.set() or reply
        self.keep_busy(reached)
        time.sleep(seconds or self.seconds)
        self.cluster.llm.respond = scripted_everything.answer

    def _garbage(self, body: dict) -> object:
        return random.choice([Garbage(), "Sure! {'les", *[scripted_everything.answer] * 2])

    @contextmanager
    def _in_mid_call(self, worker: int) -> Iterator[None]:
        """One of the worker's threads waits for the LLM. The others are wherever they are."""
        held = Hang(then=scripted_everything.answer)
        self.cluster.llm.respond = lambda body: (
            held if body["user"] == str(worker) else scripted_everything.answer
        )
        self.keep_busy(held.reached)
        yield
        self.cluster.llm.respond = scripted_everything.answer
        held.release()

    def _claims(self) -> set[tuple[str, int]]:
        with self.cluster.ledger.read() as db:
            return {(part.id, part.token) for part in parts.running(db, None)}

    def _lost_parts_ended(self, since: datetime) -> list[datetime | None]:
        """When each part that was taken back since then ended in other hands, if it has."""
        ended: dict[str, datetime | None] = {}
        for event in self.cluster.events("worker_lost", "part_ended"):
            at, part = datetime.fromisoformat(event["timestamp"]), event["part"]
            if event["event"] == "worker_lost" and at > since:
                ended.setdefault(part, None)
            elif part in ended:
                ended[part] = ended[part] or at
        return list(ended.values())
