"""Which script a text is written in."""

import re
import unicodedata
from collections import Counter

_SAMPLE_CHARS = 6_000


def script_of(text: str) -> str | None:
    """The writing system of the prose, such as `LATIN`, `CJK` or `KANA`; None without letters."""
    prose = re.sub(
        r"```.*?```|`[^`\n]*`|<\w+>|\b\w*[_\d]\w*", " ", text[:_SAMPLE_CHARS], flags=re.S | re.A
    )
    counts: Counter[str] = Counter()
    for character, count in Counter(prose).items():
        if character.isalpha():
            counts[unicodedata.name(character, "?").split()[0]] += count
    if (kana := counts.pop("HIRAGANA", 0) + counts.pop("KATAKANA", 0)) > counts["CJK"] / 10:
        counts["KANA"] = kana + counts.pop("CJK", 0)
    # Technical prose in any script is strewn with Latin terms, which also take more letters.
    weights = {"LATIN": 1, "CJK": 8, "KANA": 8, "HANGUL": 8}
    return max(+counts, key=lambda script: counts[script] * weights.get(script, 2), default=None)
