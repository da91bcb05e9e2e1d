"""One owner for a data folder: be it, or reach it and take over when it exits."""

import shutil
import tempfile
import threading
import time
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import httpx
import structlog

from memory_ops.models.errors import Outage, RemqError
from memory_ops.models.service import Readiness
from memory_ops.settings import Settings
from remq._per_process import PerProcess, this_process
from remq._runtime import forks
from remq._runtime.folder import Folder
from remq._runtime.stand_in import StandIn

if TYPE_CHECKING:
    from remq._runtime.service import Service

log = structlog.get_logger()

_WAIT_SECONDS = 60
_WATCH_SECONDS = 0.5


class _Part:
    """What one process has of a host. A forked child starts with nothing, as a guest."""

    def __init__(self) -> None:
        self.changing = threading.Lock()
        self.service: Service | None = None
        self.stand_in: StandIn | None = None


class Host:
    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self._settings = settings
        # Distributed, there is nothing to own: each process has an engine and a folder to itself.
        self._scratch_of = this_process() if settings.distributed and not folder else None
        if self._scratch_of:
            folder = Path(tempfile.mkdtemp(prefix="remq-"))
        self._path = folder or settings.data_dir
        self._folder = Folder(self._path)
        self.socket = self._folder.socket
        self._part = PerProcess(_Part)
        self._closed = False
        try:
            self.attach()
        except BaseException:
            self.close()
            raise
        if self.service is None:
            self._warn_of_other_models()
            threading.Thread(target=self._await_turn, name="remq-heir", daemon=True).start()

    @property
    def service(self) -> "Service | None":
        """Set while this process runs the engine."""
        return self._part().service

    def attach(self) -> None:
        """Return once the socket has a listener, in this process if in no other."""
        give_up_at = time.monotonic() + _WAIT_SECONDS
        while not (self._try_to_own() or self.owner_listens()):
            if self._closed or time.monotonic() > give_up_at:
                raise Outage(
                    f"another process holds {self._settings.data_dir} and does not answer",
                    code="folder_busy",
                )
            time.sleep(0.05)

    def owner_listens(self) -> bool:
        return self._folder.owner_listens()

    def close(self) -> None:
        self._closed, part = True, self._part()
        with part.changing:
            if part.service is not None:
                part.service.close()
                part.service = None
                self._folder.release()
            if part.stand_in is not None:
                part.stand_in.close()
                part.stand_in = None
        if self._scratch_of == this_process():
            shutil.rmtree(self._path, ignore_errors=True)

    def _try_to_own(self) -> bool:
        part = self._part()
        with part.changing:
            if part.stand_in is not None:
                stand_in, part.stand_in = part.stand_in, None
                stand_in.check()  # if it has died, the next try starts another
                part.stand_in = stand_in
            elif part.service is None and not self._closed and self._folder.try_to_own():
                try:
                    self._start(part)
                finally:
                    if part.service is None:
                        self._folder.release()
            return part.service is not None

    def _start(self, part: _Part) -> None:
        if not forks.may_run_an_engine():
            part.stand_in = StandIn(self._settings, self._path)
            return
        forks.note_engine(self.socket, self._settings.data_dir / "index")
        from remq._runtime.service import Service

        part.service = Service(self._settings, self.socket)
        forks.note_service(part.service)

    def _await_turn(self) -> None:
        """Queued jobs must go on after the owner exits, even if nobody calls."""
        try:
            while not self._closed and not self._try_to_own():
                time.sleep(_WATCH_SECONDS)
        except RemqError as error:
            log.error("takeover_failed", reason=str(error))

    def _warn_of_other_models(self) -> None:
        transport = httpx.HTTPTransport(uds=str(self.socket), verify=False)
        try:
            with httpx.Client(transport=transport) as http:
                answer = http.get("http://remq/ready").raise_for_status()
        except httpx.HTTPError:
            return  # the first real call will say what is wrong
        owner, ours = Readiness.model_validate_json(answer.content), self._settings
        for name, section, theirs in (
            ("llm.model", ours.llm, owner.llm),
            ("embedding.model", ours.embedding, owner.embedding_model),
        ):
            if "model" in section.model_fields_set and section.model != theirs:
                warnings.warn(
                    f"{name} is {section.model}, but the process that has {ours.data_dir} open "
                    f"does the work, and uses {theirs or 'none'}: stop it to change that",
                    stacklevel=4,
                )
