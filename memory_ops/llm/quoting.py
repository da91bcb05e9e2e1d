"""Quoting a text in a prompt, so that it can't pass for a label or a header."""

import json
import re

from memory_ops.text.tokens import clip

_STRUCTURE = re.compile(r"ATTEMPT\b|LESSON\b|STORED\b|PLAYBOOK\b|SYSTEM PROMPT")


def quoted(text: str, max_tokens: int) -> str:
    text = " ".join(_ends(text, max_tokens).split()).replace('"', "'")
    text = _STRUCTURE.sub(lambda match: match[0].lower(), text)
    text = re.sub(r"\[([A-Z]\d+)\]", r"(\1)", text)
    return json.dumps(clip(text, max_tokens), ensure_ascii=False)


def as_code(text: str, max_tokens: int) -> str:
    """With its lines, indents and quotation marks as they are. Each line starts with a bar."""
    text = clip(_ends(text, max_tokens), max_tokens, marker="\n[…]\n")
    return "\n".join(f"| {line.rstrip()}" for line in text.splitlines() if line.strip())


def _ends(text: str, max_tokens: int) -> str:
    reach = max_tokens * 8
    return f"{text[:reach]} […] {text[-reach:]}" if len(text) > 2 * reach else text
