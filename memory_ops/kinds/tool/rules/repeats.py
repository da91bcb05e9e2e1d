"""Whether a call repeats an earlier one, and whether anything has changed since that failed."""

import re
from dataclasses import dataclass

from memory_ops.kinds.tool.rules.call import Call, tokens_of
from memory_ops.kinds.tool.rules.records import figures_in, is_id
from memory_ops.text.error_outline import is_passing, sort_of
from memory_ops.traces.effects import only_reads

_ABSENT = (
    r"\W{0,2} (?:(?:is|was) )?(?:not found|not available|unavailable|not valid|invalid"
    r"|does not exist|doesn't exist)"
)
_NO_SUCH = r"(?:no such|unknown|invalid) (?:\w+:? ){1,3}\W?"
_UP_TO_THE_USER = re.compile(
    r"permi|denied|authori|authentic|approv|confirm|consent|reject|log ?in|sign.?in|权限|确认|登录",
    re.I,
)
_TRY_AGAIN = re.compile(
    r"\b(?:try (?:\w+ ){0,2}(?:again|now)|retry|one more (?:time|try)|once more"
    r"|(?:I|we)(?:['’]ve| have)?(?: just| now)+ \w+|(?:I|we)(?:['’]ve| have) (?!decided)\w+ed"
    r"|should (?:now )?work|fixed|sorted|topped)\b|再试|重试|已经|刚",
    re.I,
)
_MOST_OPEN = 20


@dataclass(frozen=True)
class _Failure:
    call: Call
    absent: frozenset[str]
    """The values that its error names, if it says that one of them doesn't exist."""
    guessed: frozenset[str]
    """The arguments whose made-up values it didn't find."""
    is_up_to_the_user: bool

    def is_repeated_by(self, call: Call) -> bool:
        keeps_cause = call.tool == self.call.tool and self.absent and self.absent <= call.values
        return call.signature == self.call.signature or bool(keeps_cause)

    def is_guessed_again(self, call: Call, guessed: frozenset[str]) -> bool:
        # If another id was put right, the made-up one may name something that the call creates.
        others = (path for path in self.call.traced if is_id(path) and path not in self.guessed)
        is_unchanged = all(call.traced.get(path) == self.call.traced[path] for path in others)
        is_alike = call.tool == self.call.tool and bool(self.guessed) and self.guessed <= guessed
        return is_alike and is_unchanged


class Repeats:
    def __init__(self) -> None:
        self._outcomes: dict[str, str] = {}
        self._rejected: set[tuple[str, str]] = set()
        self.figures: dict[str, list[float]] = {}
        """For each tool whose last call failed, the numbers in its error."""
        self._open: list[_Failure] = []
        """The failures since which nothing has happened that could remove their cause."""

    def of(self, call: Call, guessed: frozenset[str]) -> str:
        """`guessed` are the call's arguments that name a thing which nothing has mentioned."""
        if any(failure.call.signature == call.signature for failure in self._open):
            return "just_failed"
        if any(failure.is_repeated_by(call) for failure in self._open):
            return "rejected"
        if any(failure.is_guessed_again(call, guessed) for failure in self._open):
            return "guessed_again"
        return self._outcomes.get(call.signature, "no")

    def of_value(self, call: Call, value: str) -> str:
        return "rejected" if (call.tool, value) in self._rejected else "no"

    def user_says(self, text: str) -> None:
        if self._open and _TRY_AGAIN.search(text):
            self._open = []
        self._open = [failure for failure in self._open if not failure.is_up_to_the_user]

    def begin(self, call: Call) -> None:
        if call.commands or not only_reads(call.tool):
            self._open = []
        # A look at the thing itself may be all that was missing, as before an edit.
        self._open = [failure for failure in self._open if not failure.call.ids & call.values]

    def succeed(self, call: Call) -> None:
        self._open = [failure for failure in self._open if not failure.is_repeated_by(call)]
        self._outcomes[call.signature] = "worked"
        self.figures.pop(call.tool, None)
        self._rejected -= {(call.tool, value) for value in call.values}

    def fail(self, call: Call, error: str, guessed: frozenset[str]) -> None:
        if call.commands:  # it may have got half way
            self._open = []
        if is_passing(error):
            self._outcomes.pop(call.signature, None)
            return
        self._outcomes[call.signature] = "failed"
        self.figures[call.tool] = figures_in(error)
        said = set(tokens_of(error))
        # A plain word or a small number may be the error's own.
        named = {
            value
            for value in call.values
            if said.issuperset(tokens_of(value))
            and (value in call.ids or (len(value) > 3 and not value.isalpha()))
        }
        self._rejected |= {(call.tool, value) for value in named}
        is_absent = not call.commands and any(_says_absent(error, value) for value in named)
        # A shell runs on a machine where the user can put things right.
        is_theirs = bool(call.commands or _UP_TO_THE_USER.search(error))
        if call.commands or sort_of(error) != "a not-found error":
            guessed = frozenset()
        failure = _Failure(call, frozenset(named if is_absent else ()), guessed, is_theirs)
        self._open = [*self._open[1 - _MOST_OPEN :], failure]


def _says_absent(error: str, value: str) -> bool:
    before, found, after = error.casefold().partition(value)
    return bool(found and (re.match(_ABSENT, after) or re.search(f"{_NO_SUCH}$", before[-80:])))
