"""What reading may cost. A small file can unpack to gigabytes."""

from dataclasses import dataclass, field

from memory_ops.models.errors import TooLarge
from memory_ops.models.plain_json import count_values
from memory_ops.settings import LimitSettings

_GROWTH = 2  # a record wraps what a request holds


@dataclass
class Budget:
    limits: LimitSettings = field(default_factory=LimitSettings)

    total: int | None = None
    """The most that all the files may unpack to, if there is a limit."""

    spent: int = 0

    @property
    def chars(self) -> int:
        return _GROWTH * self.limits.body_bytes

    @property
    def values(self) -> int:
        return _GROWTH * self.limits.json_values

    @property
    def parts(self) -> int:
        """The most keys or messages that are gathered one by one into a record."""
        return max(self.limits.messages, 100_000)

    @property
    def too_large(self) -> str:
        return (
            f"too large: a record holds at most {self.chars:,} characters, {self.values:,} values"
            f" and {self.limits.messages:,} messages (twice limits.body_bytes, twice"
            " limits.json_values, and limits.messages)"
        )

    def share_of(self, text: str) -> float:
        """How much of a record's room this JSON takes; 1 is all of it."""
        share = len(text) / self.chars
        return share if share > 1 else max(share, count_values(text) / self.values)

    def spend(self, size: int) -> None:
        self.spent += size
        if self.total is not None:
            check_size(self.spent, self.total)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"an upload holds at most {limit:,} bytes, unpacked (transfer.import_bytes)")
