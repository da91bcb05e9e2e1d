import json

import pytest

from tests.support import node
from tests.support.processes import Processes

KEY = "a-key-for-the-typescript-tests"


@pytest.fixture(scope="module", autouse=True)
def _built():
    node.install()
    node.run("npm", "run", "build")


def test_the_types_are_those_of_the_openapi_document():
    is_current = node.SCHEMA.read_text() == node.generated_types()
    assert is_current, "run `make client-types`"


def test_the_client_passes_its_linter_and_the_type_checker():
    node.run("npm", "run", "lint")  # it asserts the exit status


def test_the_client_needs_no_other_package_and_its_lock_names_no_registry():
    packages = json.loads((node.CLIENT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if not package.get("dev")] == [""]
    assert not any("resolved" in package for package in packages.values())


def test_the_client_works_against_a_real_gateway(tmp_path):
    with Processes(tmp_path, REMQ_ADMIN_KEY=KEY) as processes:
        gateway = processes.serve()
        report = node.run("npm", "test", REMQ_URL=gateway.url, REMQ_API_KEY=KEY)
    assert "skipped 0" in report
    assert "pass 0" not in report
