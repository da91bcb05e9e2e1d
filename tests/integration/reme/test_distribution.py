import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support.reme_way import like_a_reme_user, write_dotenv  # noqa: F401

ROOT = Path(__file__).parents[3]
REMQ = tomllib.loads((ROOT / "pyproject.toml").read_text())
AS_A_CALLER = """
import os, sys
from importlib.metadata import entry_points
from reme_ai import ReMeApp
from reme_ai.schema import Message, TaskMemory, Trajectory
from reme_ai.schema.memory import PersonalMemory, ToolCallResult, ToolMemory
from reme_ai.service.personal_memory_service import PersonalMemoryService
from reme_ai.service.task_memory_service import TaskMemoryService
print(ReMeApp.__module__, os.environ["FLOW_LLM_API_KEY"], os.environ.get("OTHER"))
sys.argv = ["reme", "backend=cmd"]
entry_points(group="console_scripts")["reme"].load()()
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reme-ai")
    source = shutil.copytree(ROOT / "reme-ai", folder / "source")
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_it_gives_remes_imports_and_command(installed, monkeypatch, tmp_path):
    write_dotenv(tmp_path, {"FLOW_LLM_API_KEY": "from-the-file", "OTHER": "unread"})
    monkeypatch.setenv("PYTHONPATH", str(installed))

    done = subprocess.run([sys.executable, "-c", AS_A_CALLER], capture_output=True, text=True)

    assert done.stdout == "remq.reme._app from-the-file None\n", done.stderr
    assert (done.returncode, done.stderr[:14]) == (2, "error: backend")


def test_it_satisfies_agentscope_and_asks_for_this_remq(installed):
    distribution = PathDistribution(next(installed.glob("*.dist-info")))

    assert distribution.name == "reme-ai"
    assert distribution.version in Requirement("reme-ai>=0.2.0.3").specifier
    assert f"remq=={REMQ['project']['version']}" in distribution.requires


def test_remqs_bounds_admit_what_agentscope_holds_back():
    bounds = {
        each.name: each.specifier for each in map(Requirement, REMQ["project"]["dependencies"])
    }
    needed = {"mcp": "1.30.0", "qdrant-client": "1.15.1"}
    assert [name for name, version in needed.items() if version not in bounds[name]] == []
