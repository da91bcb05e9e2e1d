"""remq-client, built and installed into an environment of its own."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.support.coding_agents import home, project  # noqa: F401
from tests.support.processes import Processes
from tests.support.replayed_agents import ClaudeCode
from tests.support.rig import eventually

ROOT = Path(__file__).parents[2]
CLIENT = ROOT / "clients" / "python"
AGENT = """
import asyncio, sys
from remq import *

url = sys.argv[1]
with Client(url) as client:
    note = {"when_to_use": "A parcel is late", "content": "Ask the depot first."}
    client.add_memories("w", [note], wait=True)

    @client.record_calls("w")
    def track(parcel):
        return "at the depot"

    @client.guard("w", timeout=60)
    def refund(amount):
        return "refunded"

    client.add_rule("w", "refund", [], "Ask a manager.", wait=True)
    print(refund(900))

    with client.run("w", "My parcel is late", timeout=60) as run:
        track("P1")
        run.messages = [{"role": "user", "content": "Card 4242 4242 4242 4242. Where is it?"}]
    print(run.text)
    client.wait_for_job(run.job.id)

async def later():
    async with AsyncClient(url) as client:
        print("calls:", (await client.get_tool("w", "track")).calls)

asyncio.run(later())
"""


def uv(*arguments):
    return subprocess.check_output([sys.executable, "-m", "uv", "--quiet", *arguments], text=True)


class Environment:
    def __init__(self, folder, wheel):
        self.folder = folder
        uv("venv", "--python", sys.executable, folder)
        self.pip("install", "--constraint", ROOT / "constraints.txt", wheel)

    def pip(self, *arguments):
        return uv("pip", *arguments, "--python", self.folder)

    def run(self, program, *arguments):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [self.folder / "bin" / program, *arguments]
        return subprocess.run(command, env=variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--out-dir", folder, CLIENT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def light(wheel, tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("light"), wheel)


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("gateway")) as processes:
        yield processes.serve()


def test_it_is_small(light):
    files = [file for file in (light.folder / "lib").rglob("*") if file.suffix != ".pyc"]
    assert len(json.loads(light.pip("list", "--format=json"))) <= 30
    assert sum(file.stat().st_size for file in files) < 40e6


def test_it_has_the_servers_commands_and_asks_for_the_same_versions():
    whole, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, CLIENT)
    )
    assert set(client["dependencies"]) <= set(whole["dependencies"])
    assert client["scripts"] == whole["scripts"]


def test_an_agent_and_the_command_use_a_gateway(light, gateway):
    agent = light.run("python", "-c", AGENT, gateway.url)
    command = light.run("remq", "retrieve", "A late parcel", "-w", "w", "--url", gateway.url)

    assert (agent.stderr, command.stderr) == ("", "")
    assert "Ask the depot first." in agent.stdout
    assert "Ask a manager." in agent.stdout
    assert "calls: 1" in agent.stdout
    assert "Ask the depot first." in command.stdout
    assert light.run("remq", "--version").stdout.strip() == version("remq")


def test_a_coding_agent_is_connected_to_a_gateway(light, gateway, project):  # noqa: F811
    note = {"when_to_use": "Publishing a release", "content": "Tag it with `make tag` first."}
    gateway.client.add_memories("team", [note], wait=True)

    connected = light.run("remq", "connect", "claude-code", "--url", gateway.url, "-w", "team")
    assert connected.returncode == 0, connected.stderr
    session = ClaudeCode(project)
    session.start()

    assert note["content"] in session.prompt("Publish a release")
    session.finish("It is tagged.")
    eventually(lambda: gateway.client.list_sources("team").total == 2)
    doctor = light.run("remq", "doctor")
    assert doctor.returncode == 0, doctor.stdout + doctor.stderr


@pytest.mark.parametrize(
    "command",
    [
        ("python", "-c", "from remq import Remq; Remq()"),
        ("python", "-c", "from remq.reme import ReMeApp; ReMeApp().start()"),
        ("remq", "serve"),
        ("remq", "memories"),
        ("remq", "connect", "codex"),
    ],
    ids=lambda command: command[-1],
)
def test_what_needs_the_server_says_what_to_install(light, command, home, project):  # noqa: F811
    ended = light.run(*command)
    assert ended.returncode
    assert "only remq-client is installed. Install remq too" in ended.stderr.splitlines()[-1]
    assert list(home.iterdir()) == [project]


def test_installing_one_over_the_other_leaves_both_working(wheel, tmp_path):
    source = tmp_path / "source"
    for name in ("api", "configs", "memory_ops", "remq", "workers"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    both = Environment(tmp_path / "both", wheel)
    embedded = "from remq import Remq; print(Remq().list_workspaces().total)"

    for later in ([source], ["--reinstall-package", "remq-client", wheel]):
        both.pip("install", "--constraint", ROOT / "constraints.txt", *later)
        ended = both.run("python", "-c", embedded)
        assert ended.stdout == "0\n", ended.stderr

    def files_of(distribution):
        record = next(both.folder.glob(f"lib/*/site-packages/{distribution}-[0-9]*/RECORD"))
        return {line for line in record.read_text().splitlines() if ".dist-info/" not in line}

    assert files_of("remq_client") == files_of("remq")
