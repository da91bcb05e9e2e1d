import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from memory_ops.index.base import IndexMissing, Scope
from memory_ops.index.edge import EdgeIndex
from memory_ops.models.errors import Outage, RetryableError
from tests.integration.index.points import DIMENSIONS, ids, point, search, vector

OWNER = """
import sys, time
from pathlib import Path
from memory_ops.index.edge import EdgeIndex
from tests.integration.index.points import DIMENSIONS, point

def stream():
    yield from map(point, range(2_000))
    print("building", flush=True)
    time.sleep(100)

index = EdgeIndex(Path(sys.argv[1]))
index.create("a", DIMENSIONS)
index.upsert("a", [point(1)])
index.build("b", DIMENSIONS, stream())
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def index(folder):
    opened = EdgeIndex(folder)
    opened.create("a", DIMENSIONS)
    opened.upsert("a", [point(1)])
    yield opened
    opened.close()


def test_killing_the_owner_ends_its_builder_and_loses_no_write(folder):
    command = [sys.executable, "-c", OWNER, str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]) as owner:
        try:
            assert owner.stdout.readline() == b"building\n"
            (builder,) = psutil.Process(owner.pid).children()
        finally:
            owner.kill()
    while not _has_ended(builder):
        psutil.wait_procs([builder], timeout=0.05)

    index = EdgeIndex(folder)
    assert [ids(hits) for hits in search(index, "a")] == [["1"], ["1"]]
    index.drop("unknown")
    assert [path.name for path in folder.iterdir()] == ["a"]
    index.close()


def _has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_builder_that_fails_says_why_and_leaves_nothing(index, folder):
    too_wide = (replace(point(n), dense=vector(n, DIMENSIONS + 1)) for n in range(2_000))
    with pytest.raises(RetryableError, match="dimension"):
        index.build("b", DIMENSIONS, too_wide)
    assert [path.name for path in folder.iterdir()] == ["a"]


def test_a_folder_deleted_under_an_open_index_is_noticed_and_can_be_made_again(index, folder):
    shutil.rmtree(folder)
    with pytest.raises(IndexMissing):
        index.upsert("a", [point(2)])
    index.create("a", DIMENSIONS)
    assert index.count("a") == 0


@pytest.mark.parametrize("damaged", ["edge_config.json", "segment.json", "config.json"])
def test_a_damaged_shard_counts_as_missing(index, folder, damaged):
    index.close()
    for path in folder.rglob(damaged):
        path.write_text("not JSON")
    with pytest.raises(IndexMissing):
        EdgeIndex(folder).count("a")


def test_an_emptied_shard_counts_as_missing(index, folder):
    index.close()
    shutil.rmtree(folder / "a" / "segments")
    with pytest.raises(IndexMissing):
        EdgeIndex(folder).count("a")


def test_a_shard_that_someone_else_holds_is_not_taken_for_missing(index, folder):
    with pytest.raises(Outage, match="another process"):
        EdgeIndex(folder).count("a")


def test_closing_under_running_searches_is_safe(index):
    def search_until_closed():
        with pytest.raises(Outage, match="closed"):
            while True:
                assert ids(search(index, "a").dense) == ["1"]

    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(search_until_closed) for _ in range(3)]
        index.close()
    assert [running.exception() for running in searches] == [None] * 3


@pytest.mark.parametrize("crowded_out", [False, True])
def test_a_scope_that_is_most_of_the_shard_gets_its_own_nearest(index, crowded_out):
    ours = [point(number) for number in range(1, 200)]
    strangers = [{"workspace": "other"}, {"user": "ann"}, {"kind": "tool"}]
    others = [point(number, **strangers[number % 3]) for number in range(200, 260)]
    if crowded_out:
        others = [replace(other, dense=vector(0)) for other in others]
    index.upsert("a", ours + others)

    found = search(index, "a", scope=Scope(["w"], ["task"])).dense

    ours.sort(key=lambda each: -each.dense @ vector(0))
    assert ids(found) == [each.key.id for each in ours[:10]]
