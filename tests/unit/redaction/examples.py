"""Reading examples.txt, for the tests and for benchmarks/redaction.py."""

import json
import re
from pathlib import Path
from typing import Any

from memory_ops.text.redaction import REDACTED

_SECRET = re.compile("⟦(.*?)⟧")
_LINES = Path(__file__).with_name("examples.txt").read_text(encoding="utf-8").splitlines()
EXAMPLES = [line for line in _LINES if line and not line.startswith("# ")]


def secrets_in(example: str) -> list[str]:
    return _SECRET.findall(example)


def as_sent(example: str) -> Any:
    return _parsed(_SECRET.sub(r"\1", example))


def as_stored(example: str) -> Any:
    if example.startswith("json "):
        return _parsed(re.sub('"?⟦.*?⟧"?', f'"{REDACTED}"', example))
    return _parsed(_SECRET.sub(REDACTED, example))


def _parsed(line: str) -> Any:
    line = line.replace("⏎", "\n")
    if line.startswith("json "):
        return json.loads(line.removeprefix("json "))
    if " ⇒ " in line:
        question, answer = line.split(" ⇒ ")
        return [{"role": "assistant", "content": question}, {"role": "user", "content": answer}]
    return line
