"""Quoting a text on one line of a prompt, so that it can't pass for a label or a header."""

import json
import re

from memory_ops.text.tokens import clip

_STRUCTURE = re.compile(r"ATTEMPT\b|LESSON\b|STORED\b|(?<!NOT[ _])FOUND\b|SYSTEM PROMPT")


def quoted(text: str, max_tokens: int) -> str:
    reach = max_tokens * 8
    if len(text) > 2 * reach:
        text = f"{text[:reach]} […] {text[-reach:]}"
    text = " ".join(text.split()).replace('"', "'")
    text = _STRUCTURE.sub(lambda match: match[0].lower(), text)
    text = re.sub(r"\[([A-Z]\d+)\]", r"(\1)", text)
    return json.dumps(clip(text, max_tokens), ensure_ascii=False)
