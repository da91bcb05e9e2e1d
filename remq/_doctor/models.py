"""Checks of the embedder and the LLMs. Each is sent one short text of our own."""

from contextlib import closing
from importlib.resources import files

from pydantic import BaseModel

from memory_ops.embedding import local
from memory_ops.embedding.make import make_embedder
from memory_ops.lifecycle.ledger.inspection import LedgerState
from memory_ops.memories.generations import dimensions_of
from memory_ops.models.jobs import Usage
from memory_ops.settings import Settings
from memory_ops.settings.llm import LLMSettings
from remq._doctor.findings import NO_LLM, Finding
from remq._doctor.secrets import address


class Echo(BaseModel):
    word: str


def check_embedder(settings: Settings, state: LedgerState | None) -> Finding:
    embedding = settings.embedding
    if not embedding.base_url and not _is_downloaded(embedding.model):
        return Finding(
            "warning",
            f"{embedding.model} is not in {local.model_cache()} yet",
            "Its first use downloads it. With no network, copy that folder from another machine.",
        )
    embedder = make_embedder(embedding)
    width, live = dimensions_of(embedder), state and state.live
    if live and live.model == embedder.model and live.dimensions != width:
        detail = f"{live.model} now gives {width} dimensions, and the index has {live.dimensions}"
        return Finding("fault", detail, "Run `remq reindex`, or serve the former model again.")
    where = f"at {address(embedding.base_url)}" if embedding.base_url else "on this machine"
    return Finding("ok", f"{embedding.model} {where}, {width} dimensions")


def llms_of(settings: Settings) -> dict[str, LLMSettings]:
    """The main one and those of steps that have their own, each by its settings' name."""
    steps = settings.flows.llm_steps()
    own = {f"{name}.llm": step.llm.over(settings.llm) for name, step in steps if step.llm}
    return {"llm": settings.llm, **own}


def check_llm(settings: LLMSettings) -> Finding:
    if not settings.model:
        return NO_LLM
    from memory_ops.llm.client import OpenAILLM

    instructions = (files("remq._doctor") / "prompts/echo.txt").read_text(encoding="utf-8")
    with closing(OpenAILLM(settings)) as llm:
        llm.ask(instructions, "ready", Echo, Usage())
    where = address(settings.base_url) if settings.base_url else "OpenAI"
    return Finding("ok", f"{settings.model} at {where} answers in JSON")


def _is_downloaded(model: str) -> bool:
    description = local.describe(model)
    # fastembed names a model's folder for its repository, or else for the model.
    names = {name.rpartition("/")[2] for name in (description.sources.hf, model) if name}
    patterns = (f"*{name}/**/{description.model_file}" for name in names)
    return any(file.exists() for each in patterns for file in local.model_cache().glob(each))
