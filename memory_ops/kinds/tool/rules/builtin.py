"""The two warnings that need no rule: a repeat of a failed call, and a tool that doesn't exist."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from memory_ops.kinds.tool.guides.lines import counted, listed
from memory_ops.kinds.tool.rules.matching import Facts, Observation, key_of
from memory_ops.kinds.tool.rules.wording import Wording

REPEAT_TEXTS = {
    "just_failed": "This same call has already failed, and nothing seems to have changed since."
    " Read its error, then change the arguments or deal with the cause first.",
    "rejected": "This tool's last error said that a value in this call is not valid or not there,"
    " and nothing since seems to have changed that. Use another value.",
    "guessed_again": "This tool did not find the last id that was guessed, and this one is a guess"
    " too: it is nowhere in the conversation. Look the id up, or ask the user for it.",
}

_FEWEST_RETRIES = 3
_RARE_CALLS = 5
_FEWEST_NAMES = 3
_FEWEST_CALLS = 100
_NEVER_WORKS = 10
_MOSTLY = 0.6


def repeats_failure(facts: Facts) -> str | None:
    """The warning for a call that repeats a mistake of its own run."""
    return next(map(REPEAT_TEXTS.get, facts.get(key_of("repeat"), ())), None)


def retries_work(observations: Sequence[Observation]) -> bool:
    """Whether this tool fails by chance, so that a plain retry is the right thing to do."""
    worked = [each.error is None for each in observations if repeats_failure(each.facts)]
    return len(worked) >= _FEWEST_RETRIES and 2 * sum(worked) > len(worked)


def unknown_tool(tool: str, usage: Mapping[str, tuple[int, int]]) -> Wording | None:
    """A warning for a name that has never worked, where such names are mostly made up.

    `usage` has each tool's calls and failures. Rare names are the best guide to a new one: in a
    workspace whose rare tools work, a new one is just as likely to be real.
    """
    calls, failures = usage.get(tool, (0, 0))
    real = [name for name, (made, failed) in usage.items() if failed < made]
    rare = [made == failed for made, failed in usage.values() if 0 < made <= _RARE_CALLS]
    is_settled = sum(usage[name][0] for name in real) >= _FEWEST_CALLS
    are_made_up = is_settled and sum(rare) >= max(_FEWEST_NAMES, _MOSTLY * len(rare))
    if failures < calls or not (are_made_up or calls >= _NEVER_WORKS):
        return None
    meant = [name for name in real if name.endswith((f".{tool}", f"_{tool}"))]
    meant = meant[:3] or get_close_matches(tool, real, cutoff=0.75)
    hint = f" Did you mean {listed((f'`{name}`' for name in meant), 'or')}?" if meant else ""
    failed, of = (calls, calls) if calls >= _NEVER_WORKS else (sum(rare), len(rare))
    record = (
        f"all {calls:,} failed"
        if calls >= _NEVER_WORKS
        else f"{failed:,} of the {counted(of, 'name')} that were seldom called never worked"
    )
    text = (
        f"No call of this tool has ever worked here, so it may not exist: {record}.{hint}"
        " Use only the tools that you were given, by their exact names."
    )
    return Wording("A tool that has never worked is called.", text, (), failed, of)
