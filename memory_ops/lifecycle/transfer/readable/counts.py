"""Learned text without its counts, which would change most lines of a file with every run."""

import re
from collections.abc import Callable

_USUAL = 0.75
_N = r"\d[\d,]*"
_SHARE = rf"(?P<some>{_N}) of (?P<all>{_N})"
_TIMES = rf"(?:once|twice|{_N} times)"

_Rewrites = list[tuple[str, str | Callable[[re.Match[str]], str]]]


def _by_share(usual: str, rare: str) -> Callable[[re.Match[str]], str]:
    def words(found: re.Match[str]) -> str:
        some, all_ = (int(found[name].replace(",", "")) for name in ("some", "all"))
        return found.expand(usual if some >= _USUAL * all_ else rare)

    return words


_OF_TASKS: _Rewrites = [
    (r" \[successful runs that did so\]|［这样做的成功次数］", ""),
    (r"^(\d+\. .*) \[(?P<some>\d+)/(?P<all>\d+)\]$", _by_share(r"\1", r"\1 (in some runs)")),
    (rf" \[(?:\d+/\d+|{_SHARE} such runs failed|seen in \d+)\]$", ""),
    (r"［(?:这样做的 \d+ 次中有 \d+ 次失败|见于 \d+ 次)］$", ""),
    (r" \((?:\d+ runs?|×\d+)\)|（\d+ 次运行）", ""),
    (r"(?<= \()\d+ runs?; \d+ more(?= did so and failed their task\))", "some runs"),
    (r"(?<=（)\d+ 次运行；另有 \d+ 次(?=这样做后任务失败）)", "有时"),
    (r"(?<= \()×\d+; ✗ ×\d+(?=\))", "✗"),
]
_OF_TOOLS: _Rewrites = [
    (rf"` failed in {_SHARE} calls?", _by_share("` usually failed", "` sometimes failed")),
    (rf", {_SHARE} calls? failed", _by_share(", most calls failed", ", some calls failed")),
    (rf"` worked in {_SHARE} calls?\..*", _by_share("` usually works.", "` often fails.")),
    (rf", {_N} of them with ", ", at times with "),
    (rf"; otherwise {_SHARE}\.", "."),
    (
        rf"but {_SHARE} runs? with such a call failed, against {_N} of {_N} with other calls of it",
        "but runs with such a call failed more often than others",
    ),
    (r"^- \[b\d+\] ", "- "),
    (rf"^- {_N} calls? failed with", "- It has failed with"),
    (rf"^- {_N} of the {_N} calls? that worked", "- Some calls that worked"),
    (rf": {_SHARE} reviewed calls? that worked", ": some calls that worked"),
    (rf"Not seen in the latest {_N} calls?\.", "Not seen lately."),
    (rf"(?<=then worked) {_TIMES}|(?<=`) \({_TIMES}\)", ""),
]


def without_counts(kind: str, text: str) -> str:
    """For text that Remq's code has worded. A share that matters becomes a word."""
    for pattern, words in _OF_TOOLS if kind == "tool" else _OF_TASKS:
        text = re.sub(pattern, words, text, flags=re.MULTILINE)
    return text
