import gc

import pytest

from memory_ops.models.errors import SettingsError
from remq import Remq
from remq._cli.client import in_process


@pytest.fixture(autouse=True)
def thawed():
    gc.unfreeze()
    yield
    gc.unfreeze()


def test_the_command_freezes_what_start_up_made_and_goes_on_collecting(tmp_path):
    with in_process(None, tmp_path):
        assert gc.get_freeze_count()
        assert gc.isenabled()


def test_a_start_that_fails_leaves_the_collector_on(tmp_path):
    with pytest.raises(SettingsError):
        in_process(str(tmp_path / "missing.yaml"), tmp_path)
    assert gc.isenabled()


def test_the_library_leaves_its_hosts_collector_alone(tmp_path):
    thresholds = gc.get_threshold()
    with Remq(data_dir=tmp_path):
        assert (gc.get_freeze_count(), gc.get_threshold()) == (0, thresholds)
