"""Which words of a command say what its program is to do, such as `compose down`."""

import re
from collections.abc import Sequence

from memory_ops.text.words import word_set
from memory_ops.traces.effects import is_verb

LOOKING = word_set(
    "blame describe diff freeze get grep history info inspect list log logs ls ps search show "
    "status top view whoami"
)
_VERBS = LOOKING | word_set(
    "branch checkout cp down exec init mv pop rebase rm run tag up use watch"
)
# What follows these is a subcommand even if it is no verb that we know.
_GROUPS = word_set("compose container image network rollout stash submodule volume worktree")
_ALWAYS_GROUPED = word_set("aws az gcloud gh glab")
# Here the object decides: a script's name, or the type of a resource.
_TAKES_A_KIND = re.compile(r"(?:npm|pnpm|yarn|bun) run|(?:kubectl|oc) (?:create|delete|set)")
_WORD = re.compile(r"[a-z][a-z\d-]+(?::[a-z-]+)*")
_TAKES_NO_VALUE = re.compile(r"--no-.*|-[qy]+|.*=.*")
_DEEPEST = 4


def subcommands_in(words: Sequence[str]) -> list[int]:
    """Their positions in `words`, which begin with the program.

    Groups lead to a verb, and what follows the verb is its operands.
    """
    program, found = words[0], _leading_words(words)
    if not found:
        return []
    if _TAKES_A_KIND.fullmatch(f"{program} {words[found[0]]}"):
        return found[:2]
    is_grouped = program in _ALWAYS_GROUPED or words[found[0]] in _GROUPS
    for depth, at in enumerate(found, 1):
        if depth > is_grouped and _is_verb(words[at].partition("-")[0]):
            return found[:depth]
    return found[: 1 + is_grouped]


def is_looking(path: Sequence[str]) -> bool:
    """`path` is a program and its subcommands."""
    verb = path[-1].partition("-")[0] if path[0] in _ALWAYS_GROUPED else path[-1]
    return verb in LOOKING and not _TAKES_A_KIND.fullmatch(" ".join(path[:2]))


def _leading_words(words: Sequence[str]) -> list[int]:
    """Those before the first operand, less options and their values."""
    found: list[int] = []
    for at, word in enumerate(words[1:], 1):
        if word == "--" or len(found) == _DEEPEST:
            break
        if word.startswith("-") or _is_a_value(words, at):
            continue
        if not _WORD.fullmatch(word):
            break
        found.append(at)
    return found


def _is_a_value(words: Sequence[str], at: int) -> bool:
    """As `test` is in `-p test up`, and `up` is not in `--verbose up`."""
    option = words[at - 1]
    if not option.startswith("-") or _TAKES_NO_VALUE.fullmatch(option):
        return False
    word = words[at]
    has_a_rival = any(_is_verb(later) or later in _GROUPS for later in words[at + 1 :])
    return word not in _GROUPS and (has_a_rival or not _is_verb(word))


def _is_verb(word: str) -> bool:
    return word in _VERBS or is_verb(word)
