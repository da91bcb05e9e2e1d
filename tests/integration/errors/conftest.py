import pytest


@pytest.fixture
def rig(make_rig):
    return make_rig()
