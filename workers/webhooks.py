"""Sending webhooks, beside Celery: a thread for each one that has events, and none for the rest.

So a slow receiver takes no thread from learning or from another receiver.
"""

import threading
import time
from contextlib import suppress

import structlog

from memory_ops.engine import Engine
from memory_ops.models.errors import RemqError
from memory_ops.webhooks.delivery import ready_webhooks, send_round

log = structlog.get_logger()

_GRACE_SECONDS = 3


class WebhookSender:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._threads: dict[str, threading.Thread] = {}
        self._stopped = False

    def start_ready(self) -> None:
        self._threads = {id_: its for id_, its in self._threads.items() if its.is_alive()}
        for id_, workspace in ready_webhooks(self._engine).items():
            if id_ not in self._threads:
                thread = threading.Thread(
                    target=self._send, args=(workspace, id_), name="remq-webhooks", daemon=True
                )
                thread.start()
                self._threads[id_] = thread

    def stop(self) -> None:
        """One last look, for a command that exits as soon as its job has ended."""
        # Python 3.12 starts no thread at exit. What is left is sent when Remq next runs.
        with suppress(RemqError, RuntimeError):
            self.start_ready()
        give_up_at = time.monotonic() + _GRACE_SECONDS
        for thread in self._threads.values():
            thread.join(max(0, give_up_at - time.monotonic()))
        self._stopped = True

    def _send(self, workspace: str, webhook_id: str) -> None:
        try:
            while not self._stopped and send_round(self._engine, workspace, webhook_id):
                pass
        except RemqError as error:
            log.warning("webhook_held_up", webhook=webhook_id, reason=str(error))
        except Exception:
            log.exception("webhook_crashed", webhook=webhook_id)
