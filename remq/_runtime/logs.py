"""Logging. Events go through the standard `logging` module, and never to standard output."""

import logging
import sys
import traceback

import structlog
from structlog.typing import ExcInfo

from memory_ops.models.errors import RemqError

_CHATTY = ("alembic", "celery", "httpcore", "httpcore2", "httpx", "httpx2", "kombu", "openai")


def _traceback(exc_info: ExcInfo) -> str:
    return "\nwhich led to:\n".join(_frames_and_types(exc_info[1], set()))


def _frames_and_types(error: BaseException | None, seen: set[int]) -> list[str]:
    """No local variables, and no messages but Remq's own: both can quote a user's text."""
    if error is None or id(error) in seen:
        return []
    seen.add(id(error))
    earlier = [error.__cause__ if error.__suppress_context__ else error.__context__]
    earlier += error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    name = f"{type(error).__module__}.{type(error).__qualname__}"
    said = str(error) if isinstance(error, RemqError | ImportError) else None
    said = error.strerror if isinstance(error, OSError) else said
    own = "".join(traceback.format_tb(error.__traceback__)) + (f"{name}: {said}" if said else name)
    return [*(text for each in earlier for text in _frames_and_types(each, seen)), own]


_render_exception = structlog.processors.ExceptionRenderer(_traceback)


def route_to_logging() -> None:
    """For use as a library: the program's own logging set-up decides what is shown."""
    if not structlog.is_configured():
        _configure(_render_exception, structlog.processors.LogfmtRenderer())


def log_to_stderr(level: str) -> None:
    """Lines for people on a terminal, and JSON anywhere else."""
    _configure(structlog.stdlib.ProcessorFormatter.wrap_for_formatter)
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.stdlib.add_log_level,
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                _render_exception,
                structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
                if sys.stderr.isatty()
                else structlog.processors.JSONRenderer(),
            ]
        )
    )
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    for name in _CHATTY:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))


def _configure(*last: structlog.typing.Processor) -> None:
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            structlog.contextvars.merge_contextvars,
            *last,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
