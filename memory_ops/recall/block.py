"""The block of recalled memories that goes into a prompt."""

import re
from collections import defaultdict

from memory_ops.text.characters import CONTROL
from memory_ops.text.recalled import NOTICE, TAG
from memory_ops.text.tokens import clip, estimate_tokens

_OPENING = f"<{TAG}>\n{NOTICE}"
_CLOSING = f"</{TAG}>"
_FENCE_TOKENS = estimate_tokens(f"{_OPENING}\n{_CLOSING}")
_JOINT_TOKENS = 2  # the line break, and the estimate's rounding
_LEAST_TOKENS_SHORTENED = 40

# Any spelling that a model might take for the tag, whatever brackets it.
_TAG_NAME = re.compile(r"recalled[\W_]{0,4}memory(?=\s{0,8}[>＞/])|recalled_memory", re.IGNORECASE)


class Block:
    """Entries within a token budget. No entry can close the block, or pass for another."""

    def __init__(self, max_tokens: int) -> None:
        self._sections: defaultdict[int, list[str]] = defaultdict(list)
        self._place = 0
        self._room = max_tokens - _FENCE_TOKENS
        self._kept_for_others = 0

    def begin_section(self, place: int, sharers: int) -> None:
        """Entries now go to the section shown at `place`, which may take its share of the room."""
        self._place = place
        self._kept_for_others = self._room - self._room // sharers

    def add(self, text: str, *, keep_end: bool = True) -> bool:
        """Whether it went in. Only a section's first entry, its best, is shortened to fit."""
        section, room = self._sections[self._place], self._room - self._kept_for_others
        number = f"[{sum(map(len, self._sections.values())) + 1}] "
        item = number + _inert(text)
        tokens = estimate_tokens(item) + _JOINT_TOKENS
        if tokens > room:
            if section or room < _LEAST_TOKENS_SHORTENED:
                return False
            item, tokens = clip(item, room - _JOINT_TOKENS, keep_end=keep_end), room
        section.append(item.removeprefix(number))
        self._room -= tokens
        return True

    @property
    def text(self) -> str:
        shown = (item for _, section in sorted(self._sections.items()) for item in section)
        items = [f"[{number}] {item}" for number, item in enumerate(shown, start=1)]
        return "\n".join([_OPENING, *items, _CLOSING]) if items else ""


def _inert(text: str) -> str:
    text = _TAG_NAME.sub("recalled-note", CONTROL.sub("", text))
    return "\n ".join(line for line in text.splitlines() if line.strip())
