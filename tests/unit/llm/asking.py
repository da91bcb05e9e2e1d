from pydantic import BaseModel

from memory_ops.models.jobs import Usage
from tests.support.scripted_llm import Status

INSTRUCTIONS = "List the facts."
GOOD = {"facts": ["likes travel"]}


class Facts(BaseModel):
    # With a default, any object at all would validate as "no facts".
    facts: list[str] = []


def ask(llm, usage=None, data="I like to travel."):
    return llm.ask(INSTRUCTIONS, data, Facts, usage or Usage()).model_dump()


def error(status, message, code=None, headers=None):
    return Status(status, {"error": {"message": message, "code": code}}, headers or {})
