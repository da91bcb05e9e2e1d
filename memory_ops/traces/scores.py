"""Finding a record's score. Without one a run teaches much less, so it is never dropped quietly."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

from memory_ops.models.dialects.values import Fields, refusal

# These can mean nothing else. The first pair is finer than the flags, and so comes first.
_NAMES = (
    ("score",),
    ("reward",),
    ("success", "is_success", "succeeded", "passed", "resolved", "correct", "is_correct"),
)
SCORE_KEYS = frozenset(name for names in _NAMES for name in names)
# These may be a score, but on what scale, or of what, only their author knows.
_DOUBTFUL = re.compile(r"(?:\w{1,30}_)?(?:scores?|rewards?)|rating|grade|outcome")
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def score_of(record: Fields) -> float | None:
    given = {key: value for key, value in record.items() if value not in (None, "", [], {})}
    for names in _NAMES:
        scores = {name: _score(name, given[name]) for name in names if name in given}
        if len(set(scores.values())) > 1:
            one, *others = scores
            raise refusal(f"disagrees with {' and '.join(others)}: add a `score`", one)
        if scores:
            return next(iter(scores.values()))
    if "score" not in record:
        for key in given:
            if _DOUBTFUL.fullmatch(key) or is_misspelt(key, ("score", "reward")):
                raise refusal(
                    'is this the score? Give it as `score`, from 0 to 1, or add "score": null', key
                )
    return None


def is_misspelt(key: str, names: Iterable[str]) -> bool:
    # The first two letters keep `store`, `source` and `core` out.
    near = difflib.get_close_matches(key, names, cutoff=0.8)
    return (
        bool(near) and key != "scope" and (key[:2] == near[0][:2] or sorted(key) == sorted(near[0]))
    )


def _score(name: str, value: Any) -> float:
    if isinstance(value, str):
        value = _WORDS.get(value.strip().lower(), value)
    try:
        score = float(value)
    except (TypeError, ValueError, OverflowError):
        raise refusal("must be a number from 0 to 1, or true or false", name) from None
    if not 0 <= score <= 1:
        raise refusal("must be from 0 to 1", name)
    return score
