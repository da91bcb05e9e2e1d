"""AgentScope's ReMe classes, unmodified, recording to and retrieving from Remq.

    python benchmarks/agentscope_check.py

Installs AgentScope, Remq and reme-ai into a temporary environment and runs there, against the
tests' scripted LLM and embedding server. `--here` uses the current environment instead.
"""

import argparse
import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REQUIREMENTS = (
    "agentscope==1.0.10",
    "agentscope-runtime==1.0.2",
    "qdrant-client==1.15.1",  # as agentscope[full] has it
)
REQUEST = "Archive the quarterly sales records"
REPLY = "Export them to the cold bucket, then verify the checksums."
CALL = {"tool_name": "web_search", "input": {"q": "tea"}, "output": "3 results", "success": True}


def run_in_new_environment(folder):
    source, python = folder / "source", folder / "env" / "bin" / "python"
    # A copy, since setuptools builds inside the folder that it is given.
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    uv = shutil.which("uv")
    pip = [uv, "pip", "install", "-p", python] if uv else [python, "-m", "pip", "install"]
    ours = [source, f"{source / 'reme-ai'}[agentscope-runtime]"]
    subprocess.run([*pip, "--quiet", *REQUIREMENTS, *ours], check=True)
    return subprocess.run([python, __file__, "--here"]).returncode


def answer(body):
    from tests.support import scripted_facts, scripted_guides
    from tests.support.scripted_llm import asks_for

    if asks_for(body, "CallVerdicts") or asks_for(body, "GuideEdits"):
        return scripted_guides.answer(body)
    reply = scripted_facts.answer(body)
    if reply.get("lessons") == []:  # that script learns from tool calls, and AgentScope sends none
        lesson = {"kind": "success", "steps": ["A1", "A2"], "tools": [], "not_when": ""}
        reply["lessons"] = [{**lesson, "when": REQUEST, "advice": REPLY}]
    return reply


def turns(texts):
    return zip(("user", "assistant"), texts, strict=False)


def expect(what, wanted, found):
    if wanted not in str(found):
        sys.exit(f"FAILED {what}: expected {wanted!r} in {found!r}")
    print(f"ok  {what}")


async def check_agentscope(url):
    from agentscope import memory, setup_logger
    from agentscope.embedding import OpenAITextEmbedding
    from agentscope.message import Msg
    from agentscope.model import OpenAIChatModel

    setup_logger("WARNING")

    def make(kind, user):
        return getattr(memory, f"ReMe{kind}LongTermMemory")(
            agent_name="assistant",
            user_name=user,
            model=OpenAIChatModel("scripted", api_key="key", client_kwargs={"base_url": url}),
            embedding_model=OpenAITextEmbedding("key", "words", dimensions=64, base_url=url),
        )

    def said(*texts):
        return [Msg(role, text, role) for role, text in turns(texts)]

    for kind, texts, question, recalled in (
        ("Task", [REQUEST, REPLY], "archive records", "cold bucket"),
        ("Personal", ["I live in Hangzhou."], "Where does the user live?", "Hangzhou"),
        ("Tool", [json.dumps(CALL)], "web_search", "Success Rate"),
    ):
        # Both at once, and one with no user name, which AgentScope allows.
        async with make(kind, "ann") as direct, make(kind, None) as as_tools:
            name = type(direct).__name__
            await direct.record(said(*texts))
            expect(f"{name}: record, retrieve", recalled, await direct.retrieve(said(question)))
            recorded = await as_tools.record_to_memory("", texts)
            expect(f"{name}: record_to_memory", "Successfully recorded", recorded.content)
            found = await as_tools.retrieve_from_memory([question])
            expect(f"{name}: retrieve_from_memory", recalled, found.content)
        async with make(kind, "ann") as again:
            expect(f"{name}: after a restart", recalled, await again.retrieve(said(question)))


async def check_runtime():
    from agentscope_runtime.engine.schemas.agent_schemas import Message, TextContent
    from agentscope_runtime.engine.services.memory.reme_personal_memory_service import (
        ReMePersonalMemoryService,
    )
    from agentscope_runtime.engine.services.memory.reme_task_memory_service import (
        ReMeTaskMemoryService,
    )

    def said(*texts):
        return [Message(role=role, content=[TextContent(text=t)]) for role, t in turns(texts)]

    for service, texts, question, recalled in (
        (ReMeTaskMemoryService(), [REQUEST, REPLY], "archive records", "cold bucket"),
        (ReMePersonalMemoryService(), ["I work at Acme."], "Where does the user work?", "Acme"),
    ):
        name = type(service).__name__
        await service.start()
        expect(f"{name}: health", "True", await service.health())
        await service.add_memory("bob", [*said(*texts), Message(role="assistant")], "session")
        found = await service.search_memory("bob", said(question))
        expect(f"{name}: add_memory, search_memory", recalled, found)
        expect(f"{name}: list_memory", recalled, await service.list_memory("bob"))
        await service.delete_memory("bob", "session")
        expect(f"{name}: delete_memory", "left: []", f"left: {await service.list_memory('bob')}")
        await service.stop()


def check_here(folder):
    sys.path.append(str(ROOT))  # last, so that Remq is the installed one
    from tests.support.scripted_llm import ScriptedLLM

    packages = ("agentscope", "agentscope-runtime", "reme-ai", "remq", "mcp", "a2a-sdk")
    print(", ".join(f"{package} {version(package)}" for package in packages))
    for name in [name for name in os.environ if name.startswith(("REMQ_", "FLOW_"))]:
        del os.environ[name]
    (folder / ".env").touch()  # nearer than any of the developer's own
    warnings.filterwarnings("ignore", "memories will be kept")
    with ScriptedLLM(answer) as server, chdir(folder):
        os.environ["REMQ_REME__SINGLE_USER"] = "true"  # the scripted lesson copies its run
        asyncio.run(check_agentscope(server.base_url))
        del os.environ["REMQ_REME__SINGLE_USER"]  # the runtime's services set it themselves
        os.environ["REMQ_DATA_DIR"] = str(folder / "runtime")
        for model in ("LLM", "EMBEDDING"):
            os.environ[f"FLOW_{model}_BASE_URL"] = server.base_url
            os.environ[f"FLOW_{model}_API_KEY"] = "key"
        asyncio.run(check_runtime())


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--here", action="store_true", help="install nothing")
    run = check_here if parser.parse_args().here else run_in_new_environment
    with tempfile.TemporaryDirectory(prefix="remq-") as folder:
        sys.exit(run(Path(folder)))


if __name__ == "__main__":
    main()
