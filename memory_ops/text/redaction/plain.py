"""Text as a person would read it, and the way back to the text as it was sent."""

import re
from bisect import bisect_left

from memory_ops.text.redaction.values import REDACTED, Span

_ESCAPE = re.compile(r"""\\(?<!\\\\)\\*+(?:u([0-9a-fA-F]{4})|([nrt"'/]))""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
# Full-width letters and digits, and the spaces and hyphens that word processors put in numbers.
_NARROWED = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5B) if chr(code) not in "（），：；？"},
    **dict.fromkeys([0xA0, 0x2007, 0x2009, 0x202F, 0x3000], ord(" ")),
    **dict.fromkeys([0x2010, 0x2011, 0x2012], ord("-")),
    ord("’"): ord("'"),
}
_JSON_KEY_END = re.compile(r"""(\\*["']): ?\Z""")
_JSON_MEMBER_END = re.compile(r",|(?:\s|\\+n){0,40}[}\]]")


def lowered(text: str) -> str:
    # U+0130 is the one character that grows in lower case, which would shift every position.
    return text.replace("\u0130", "i").lower()


class PlainText:
    """Without JSON's escapes, at whatever depth, so that no pattern has to know of them."""

    def __init__(self, sent: str) -> None:
        self._sent = sent
        self._escapes: list[int] = []
        self._shifts = [0]
        text = _ESCAPE.sub(self._unescaped, sent) if "\\" in sent else sent
        self.text = text if text.isascii() else text.translate(_NARROWED)
        self.lower = lowered(self.text)

    def _unescaped(self, escape: re.Match[str]) -> str:
        self._escapes.append(escape.start() - self._shifts[-1])
        self._shifts.append(self._shifts[-1] + len(escape[0]) - 1)
        return chr(int(escape[1], 16)) if escape[1] else _CONTROLS.get(escape[2], escape[2])

    def before(self, position: int, length: int) -> str:
        """The lower-case text that leads up to `position`."""
        return self.lower[max(0, position - length) : position]

    def as_sent(self, span: Span) -> Span:
        start, end = (at + self._shifts[bisect_left(self._escapes, at)] for at in span[:2])
        key = _JSON_KEY_END.search(self._sent, max(0, start - 10), start)
        if key and self._sent[start:end].isdigit() and _JSON_MEMBER_END.match(self._sent, end):
            return Span(start, end, key[1] + REDACTED + key[1])  # the JSON stays JSON
        return Span(start, end)
