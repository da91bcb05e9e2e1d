"""The messages of one call: our instructions, the reply's schema, and fenced-off data."""

import hashlib
import json
import re
from functools import cache
from importlib.resources import files

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from memory_ops.llm.replies import BadReply
from memory_ops.models.plain_json import plain_text
from memory_ops.text.tokens import clip, estimate_tokens

_PROBLEM_TOKENS = 80
# Room for the note of a repair attempt, the chat template, and the fence's varying id.
_SPARE_TOKENS = _PROBLEM_TOKENS + 100
# Local servers read `<|im_end|>` and its kin in a message as the real end of a turn.
_CONTROL_TOKEN = re.compile(r"<[|｜]([^\s<>|｜]{1,40})[|｜]>")


class _Untitled(GenerateJsonSchema):
    """A field's title only repeats its name."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def messages(
    instructions: str, data: str, reply: type[BaseModel], bad: BadReply | None = None
) -> list[dict[str, str]]:
    """With `bad`, the messages of the repair attempt that follows that reply."""
    system = _template("system").format(instructions=instructions.strip(), schema=_schema(reply))
    user = _fenced(data) if bad is None else f"{_fenced(data)}\n\n{_repair_note(bad)}"
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def overhead_tokens(instructions: str, reply: type[BaseModel]) -> int:
    """What a prompt takes beside its data."""
    texts = (message["content"] for message in messages(instructions, "", reply))
    return sum(map(estimate_tokens, texts)) + _SPARE_TOKENS


def _fenced(data: str) -> str:
    data = _CONTROL_TOKEN.sub(r"<¦\1¦>", plain_text(data))
    # A text cannot hold its own hash, so it cannot close this fence, and needs no escaping.
    fence_id = hashlib.sha256(data.encode()).hexdigest()[:16]
    return _template("material").format(id=fence_id, data=data)


def _repair_note(bad: BadReply) -> str:
    if bad.truncated:
        return _template("shorten")
    return _template("repair").format(problem=clip(f"{bad}{bad.details}", _PROBLEM_TOKENS))


@cache
def _schema(reply: type[BaseModel]) -> str:
    return json.dumps(reply.model_json_schema(schema_generator=_Untitled), ensure_ascii=False)


@cache
def _template(name: str) -> str:
    return (files("memory_ops.llm") / "prompts" / f"{name}.txt").read_text("utf-8").strip()
