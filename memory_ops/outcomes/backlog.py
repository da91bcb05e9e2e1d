"""Retrieval records wait here for a moment, so that a read waits for no lock and no disk.

A process that is killed loses the records of its last moment. Those runs then count for nothing,
in either arm alike.
"""

import threading
import time
from weakref import WeakKeyDictionary

import structlog

from memory_ops.engine import Engine
from memory_ops.ledger.database import Ledger
from memory_ops.models.errors import Outage
from memory_ops.models.ids import now
from memory_ops.outcomes.records import LONGEST_WAIT, Record, write_records

log = structlog.get_logger()

_PAUSE_SECONDS = 0.25
_MOST_WAITING = 20_000  # in one workspace


class Backlog:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[str, list[Record]] = {}
        self._being_written: dict[str, list[Record]] = {}
        self._has_writer = False

    def add(self, engine: Engine, workspace: str, record: Record) -> None:
        with self._changed:
            waiting = self._waiting.setdefault(workspace, [])
            if len(waiting) < _MOST_WAITING:
                waiting.append(record)
                if len(waiting) == _MOST_WAITING:
                    log.warning("retrieval_records_overflow")
            self.start_writer(engine)

    def named(self, workspace: str, name: str) -> list[Record]:
        with self._changed:
            held = (*self._being_written.get(workspace, ()), *self._waiting.get(workspace, ()))
        return [record for record in held if record.run.name == name]

    def write(self, engine: Engine, workspace: str) -> None:
        with self._changed:
            self._changed.wait_for(lambda: workspace not in self._being_written)
            if not (records := self._waiting.pop(workspace, None)):
                return
            self._being_written[workspace] = records
        try:
            write_records(engine, workspace, records)
        except Outage:
            self._put_back(engine, workspace, records)
            raise
        finally:
            with self._changed:
                del self._being_written[workspace]
                self._changed.notify_all()

    def write_all(self, engine: Engine) -> None:
        with self._changed:
            workspaces = {*self._waiting, *self._being_written}
        for workspace in workspaces:
            try:
                self.write(engine, workspace)
            except Outage as error:
                log.debug("retrieval_records_put_off", code=error.code)
            except Exception:
                log.exception("retrieval_records_lost")

    def close(self, engine: Engine) -> None:
        self.write_all(engine)
        with self._changed:
            self._waiting.clear()

    def _put_back(self, engine: Engine, workspace: str, records: list[Record]) -> None:
        oldest = now() - LONGEST_WAIT
        with self._changed:
            waiting = records + self._waiting.pop(workspace, [])
            if kept := [record for record in waiting if record.time > oldest][:_MOST_WAITING]:
                self._waiting[workspace] = kept
                self.start_writer(engine)
        if lost := len(waiting) - len(kept):
            log.warning("retrieval_records_lost", records=lost)

    def start_writer(self, engine: Engine) -> None:
        if not self._has_writer and threading.main_thread().is_alive():
            # Not a daemon: a process that exits writes what it holds first.
            threading.Thread(
                target=self._keep_writing, args=[engine], name="remq-records", daemon=False
            ).start()
            self._has_writer = True

    def _keep_writing(self, engine: Engine) -> None:
        while True:
            time.sleep(_PAUSE_SECONDS)
            self.write_all(engine)
            with self._changed:
                if not self._waiting or not threading.main_thread().is_alive():
                    self._has_writer = False
                    return


_backlogs: WeakKeyDictionary[Ledger, Backlog] = WeakKeyDictionary()


def record_soon(engine: Engine, workspace: str, record: Record) -> None:
    _of(engine).add(engine, workspace, record)


def unwritten(engine: Engine, workspace: str, name: str) -> list[Record]:
    """The records of runs with this name that this process still holds."""
    return _of(engine).named(workspace, name)


def record_now(engine: Engine, workspace: str) -> None:
    """Write what this process holds for the workspace. Never call it inside a transaction."""
    _of(engine).write(engine, workspace)


def close_backlog(engine: Engine) -> None:
    _of(engine).close(engine)


def _of(engine: Engine) -> Backlog:
    return _backlogs.get(engine.ledger) or _backlogs.setdefault(engine.ledger, Backlog())
