"""The manual's examples run, and what it names exists."""

import ast
import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import typer.main

import remq
from remq._cli.app import app
from remq._config import load_settings
from tests.support import runs
from tests.support.processes import Processes

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
DEFAULT_ADDRESS = re.compile(r"(?:http://)?(?:127\.0\.0\.1|localhost):8002")


def blocks(*languages, holding=""):
    fence = re.compile(rf"^( *)```(?:{'|'.join(languages)})\n(.*?)^\1```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(textwrap.dedent(block), id=f"{page.name}-{number}")
        for page in PAGES
        for number, (_, block) in enumerate(fence.findall(page.read_text("utf-8")))
        if re.search(holding, block, re.MULTILINE)
    ]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("manual")) as processes:
        gateway = processes.serve()
        gateway.data_dir = processes.settings["REMQ_DATA_DIR"]
        gateway.client.add_trajectories("shop", [runs.refund()], wait=True)
        yield gateway


@pytest.fixture
def gateway(service, monkeypatch):
    monkeypatch.setenv("REMQ_DATA_DIR", service.data_dir)
    return service


def readers_own(client):
    """What an example leaves to its reader."""
    run = runs.refund()
    Path("trajectory.json").write_text(json.dumps(run))
    result = SimpleNamespace(
        messages=run["messages"], solved=True, to_input_list=lambda: run["messages"]
    )
    return {
        **{"json": json, "Path": Path, "memory": client, "client": client},
        **{"task": "Refund my kettle", "run_id": "run-1", "INSTRUCTIONS": "Be brief."},
        **{"run": run, "runs": [runs.rejected_push()], "state": run, "result": result},
        "calls": [{"tool": "search", "input": {"q": "kettle"}, "output": "3", "success": True}],
        **{"messages": run["messages"], "user": "ann", "tools": []},
        "my_agent": lambda *_, **__: result,
        "agent": lambda *_: 1.0,
    }


@pytest.mark.parametrize("code", blocks("python"))
def test_a_python_example_runs(code, gateway, monkeypatch, capsys, caplog):
    monkeypatch.syspath_prepend(ROOT / "reme-ai")
    if "Client()" in code:
        monkeypatch.setenv("REMQ_URL", gateway.url)
    names = readers_own(gateway.client)
    here = DEFAULT_ADDRESS.sub(gateway.url, code)
    program = compile(here, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)

    if pending := eval(program, names):
        asyncio.run(pending)

    if names["memory"] is not gateway.client:
        names["memory"].close()
    assert bool(capsys.readouterr().out.strip()) == ("print(" in code)
    assert not [record for record in caplog.records if record.name == "remq"]


@pytest.mark.parametrize("script", blocks("sh", holding=r"remq/_demo|^curl |load git-and-sqlite"))
def test_a_shell_example_runs(script, gateway):
    Path("remq").symlink_to(ROOT / "remq")
    Path(".venv/bin").mkdir(parents=True)
    Path(".venv/bin/activate").write_text("")
    gateway.client.add_trajectories("support", [runs.refund()], wait=True)
    script = re.sub(r"^remq serve.*", "", script, flags=re.MULTILINE)
    script = DEFAULT_ADDRESS.sub(gateway.url, script).replace("curl ", "curl --fail --silent ")

    done = subprocess.run(
        ["sh", "-ec", script],
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    assert re.search(r'git_pull|"success":true|"kind":"import"', done.stdout), done.stdout


def commands():
    for page in PAGES:
        text = page.read_text("utf-8")
        for line in re.findall(r"(?:^ *(?:\$ )?|`|\| )remq ((?:[a-z]+|--)[^`#\n]*)", text, re.M):
            yield page.name, shlex.split(line.rstrip("\\"))


def test_every_command_and_flag_exists():
    root, unknown, found = typer.main.get_command(app), [], list(commands())
    for page, words in found:
        command = root
        if "=" in words[0]:  # ReMe's options
            continue
        while hasattr(command, "commands") and words and not words[0].startswith("-"):
            command = command.commands.get(words.pop(0))
        options = command.params if command else []
        flags = {"--help", *(flag for each in options for flag in each.opts + each.secondary_opts)}
        if not command or {word for word in words if re.match(r"--?[a-z]", word)} - flags:
            unknown.append((page, words))
    assert len(found) > 50
    assert unknown == []


@pytest.mark.parametrize("settings", blocks("yaml"))
def test_a_settings_example_loads(settings):
    Path("remq.yaml").write_text(settings)
    assert load_settings("remq.yaml") != load_settings()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, (path, anchor)


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_the_api_page_lists_every_route_with_its_method(gateway):
    page = (ROOT / "docs/api.md").read_text("utf-8")
    listed = dict(re.findall(r"^\| `([A-Z]+ \S+)` \| `(\w+)`", page, re.MULTILINE))
    paths = httpx.get(f"{gateway.url}/openapi.json", timeout=60).json()["paths"]
    served = {
        f"{method.upper()} {path.replace('/v1/workspaces/{workspace}', 'W')}"
        for path, methods in paths.items()
        for method in methods
        if path.startswith("/v1/")
    }
    assert set(listed) == served
    assert set(listed.values()) <= set(dir(remq.Client)) & set(dir(remq.AsyncClient))
