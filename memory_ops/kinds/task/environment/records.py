"""What one run showed about the place where it worked."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

Topic = Literal["tests", "build", "lint", "first", "script", "missing", "use", "said"]


class Fact(BaseModel, frozen=True):
    topic: Topic
    subject: str
    """The runner or program that it is about. Facts on one topic and subject are one line."""
    what: str
    """A command, a program or a sentence."""
    other: str = ""
    """The command or error that it avoids, or the program that goes or comes in its place."""

    target: str = ""
    folder: str = ""
    code: str = ""
    step: str = ""
    """The program of what had to come first."""
    said: str = ""
    prompted: tuple[str, ...] = ()
    """The keys of its steps that only a tool's output asked for."""


class Observation(BaseModel, frozen=True):
    origin: str
    time: datetime | None = None
    language: str = "en"
    facts: tuple[Fact, ...] = ()

    ran: tuple[str, ...] = ()
    """The programs and runners that worked."""
    broken: tuple[str, ...] = ()
    """The commands that never so much as started their tests."""
    rejected: tuple[str, ...] = ()
    """The programs that the user didn't want."""
