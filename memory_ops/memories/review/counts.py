"""The figures in a text by code that change with every run, and are no change of its wording.

Other numbers, such as a rule's threshold, are advice.
"""

import re

_N = r"\d[\d,]*"
_TIMES = rf"(?:once|twice|{_N} times)"
_COUNTS = re.compile(
    "|".join(
        [
            # Playbooks
            rf" \[(?:{_N}/{_N}|{_N} of {_N} such runs failed|seen in {_N})\]",
            rf"［(?:这样做的 {_N} 次中有 {_N} 次失败|见于 {_N} 次)］",
            # Errors and the environment
            rf" \({_N} runs?(?:; {_N} more did so and failed their task)?\)",
            rf"（{_N} 次运行(?:；另有 {_N} 次这样做后任务失败)?）",
            rf" \(×{_N}(?:; ✗ ×{_N})?\)",
            # Rules and guides
            rf"{_N} of (?:the )?{_N} (?:reviewed )?(?:call|run)s?(?:, {_N} of them)?",
            rf"(?:; otherwise|, against) {_N} of {_N}",
            rf"(?<=\] ){_N} calls?(?= failed with )",
            rf"(?<=The same call then worked ){_TIMES}|(?<=`) \({_TIMES}\)",
            rf" Not seen in the latest {_N} calls?\.",
            rf" It has got \w+: {_N} of the latest {_N} worked\.",
            r" It (?:takes|costs) [\d,.e-]+ (?:s|tokens) \(p95 [\d,.e-]+(?: s)?\)\.",
            rf" Counts below are of the latest {_N}\.",
        ]
    )
)
_CHOICE = r'(?:`[^`]+`|"[^"]+"|the user|用户)'
_CHOICES = re.compile(rf"{_CHOICE}(?:(?: or |或){_CHOICE})+")


def without_counts(text: str) -> str:
    """Alternatives stand with the commonest first, so their order is a count too."""
    text = _COUNTS.sub("", text)
    return _CHOICES.sub(lambda found: " or ".join(sorted(re.findall(_CHOICE, found[0]))), text)
