import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PASSES = "def test_it(): pass"
NEEDS_DATA = "def test_it(public_data): pass"
SKIPS = "import pytest\ndef test_it(): pytest.skip('no server')"
SKIPS_ITS_MODULE = "import pytest\npytest.importorskip('not_installed')"


@pytest.mark.parametrize(
    ("files", "environment", "complaint"),
    [
        ([PASSES, NEEDS_DATA], {}, ""),
        ([PASSES, NEEDS_DATA], {"REMQ_TEST_DATA": "mistyped"}, "was skipped: public data"),
        ([PASSES, SKIPS], {}, "tests.test_1.test_it was skipped: no server"),
        ([PASSES, SKIPS_ITS_MODULE], {}, "was skipped"),
        ([PASSES, "def check_it(): pass"], {}, "tests/test_1.py has no test"),
        ([NEEDS_DATA], {}, "no test ran"),
    ],
    ids=["no data", "wrong data folder", "skip", "module skip", "empty file", "only skips"],
)
def test_ci_excuses_nothing_but_absent_public_data(tmp_path, files, environment, complaint):
    tests = tmp_path / "tests"
    tests.mkdir()
    (tests / "conftest.py").write_text("from tests.support.public_data import public_data")
    for number, text in enumerate(files):
        (tests / f"test_{number}.py").write_text(text)
    env = {"PATH": os.defpath, "PYTHONPATH": str(ROOT), **environment}
    env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # they take seconds to import

    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)

    suite = run("-m", "pytest", "--junitxml=report.xml")
    assert suite.returncode == 0, suite.stdout + suite.stderr
    check = run(ROOT / ".ci/check_report.py", "report.xml")
    assert check.returncode == (1 if complaint else 0), check.stderr
    assert complaint in check.stderr
