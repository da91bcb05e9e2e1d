"""Reading and checking a prompt that replaces a built-in one.

A prompt holds only instructions. What users wrote travels apart from it (llm/prompt.py).
"""

import difflib
import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

_DEFAULT = "{default}"
_PLACEHOLDER = re.compile(r"\{[A-Za-z_]\w*\}")


@cache
def built_in(package: str, name: str) -> str:
    return (files(package) / "prompts" / f"{name}.txt").read_text("utf-8")


def read_prompt(path: Path) -> str:
    path = path.expanduser()
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise ValueError(f"the prompt_file {path} is not UTF-8: save it in that encoding") from None
    except OSError as error:
        others = [other.name for other in path.parent.glob("*") if other != path]
        nearest = difflib.get_close_matches(path.name, others, n=1)
        hint = f". The nearest is {nearest[0]}." if nearest else ""
        raise ValueError(f"cannot read the prompt_file {path}: {error.strerror}{hint}") from None


def checked(prompt: str, default: str, fields: Sequence[str]) -> str:
    """`prompt` with `default` filled in. It has to name each of the reply's `fields`."""
    if unknown := [name for name in _PLACEHOLDER.findall(prompt) if name != _DEFAULT]:
        raise ValueError(
            f"the prompt has the placeholder {unknown[0]}, and the only one is {_DEFAULT}, for "
            "the built-in prompt. What the step reads is sent in a message of its own"
        )
    prompt = prompt.replace(_DEFAULT, default)
    words = set(re.findall(r"\w+", prompt, re.ASCII))
    if missing := [field for field in fields if field not in words]:
        names = ", ".join(_with_near_miss(field, words - set(fields)) for field in missing)
        raise ValueError(
            f"the prompt lacks {names}: say what goes in each of these fields of the reply, "
            f"or include {_DEFAULT} to add to the built-in prompt"
        )
    return prompt


def _with_near_miss(field: str, words: set[str]) -> str:
    nearest = difflib.get_close_matches(field, words, n=1, cutoff=0.8)
    return f"`{field}` (it has `{nearest[0]}`)" if nearest else f"`{field}`"
