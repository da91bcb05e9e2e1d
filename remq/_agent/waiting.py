"""Waiting for Remq on an agent's behalf: never for long, and never with an exception."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from pydantic import ValidationError

from memory_ops.models.errors import RemqError
from memory_ops.models.refusals import faults_in
from remq._agent.spool import log

T = TypeVar("T")


async def awaited(future: Future[T], seconds: float) -> T:
    return await asyncio.wait_for(asyncio.wrap_future(future), seconds)


@contextmanager
def carrying_on(consequence: str, seconds: float) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        log.warning("%s: Remq did not answer within %g s", consequence, seconds)
    except RemqError as error:
        log.warning("%s: %s", consequence, error)
    except ValidationError as error:
        fault = faults_in({**e, "loc": ("messages", *e["loc"])} for e in error.errors())[0]
        log.warning("%s: Remq cannot read %s", consequence, fault)
    except Exception as error:  # noqa: BLE001 (no fault here may cost the agent its result)
        log.warning("%s: %s in Remq's client", consequence, type(error).__name__)
