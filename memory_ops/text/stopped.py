"""Telling Remq's own refusal from a tool's result, since agents log both alike."""

STOPPED = "[remq] This call was not run."
"""Every refusal opens with this. It reads the same in JSON, XML and a Python literal."""

# Frameworks and coding agents put words of their own in front.
_WITHIN_CHARS = 1_000


def is_stopped(result: str) -> bool:
    return STOPPED in result[:_WITHIN_CHARS]
