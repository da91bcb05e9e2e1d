import io

import pytest

from tests.support.cli import Command


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def rig(reviewed):
    rig = reviewed()
    for thing in ("refund", "parcel", "invoice"):
        rig.note(f"A {thing} is asked for", f"Look the {thing} up.\x1b[2J")
    return rig


def statuses(rig):
    return [memory.status for memory in rig.memories(status="all")]


def test_it_lists_and_decides_by_name(rig, monkeypatch, capsys):
    remq = Command(rig, monkeypatch, capsys)
    first, second, _ = rig.waiting()
    listed = remq("review", "-w", "w").out
    assert f"1 of 3. A new lesson, from 1 source: {first.id}@1" in listed and "\x1b" not in listed

    assert remq("review", "-w", "w", "--reject", first.id[:-1], "--approve-all").status != 0
    assert statuses(rig) == ["pending"] * 3
    stale = remq("review", "-w", "w", "--approve", f"{first.id}@9", "--reject", second.id)
    assert (stale.status, statuses(rig)) == (1, ["pending", "retired", "pending"])
    assert "read it again" in stale.err
    assert "Approved 2" in remq("review", "-w", "w", "--approve-all").out
    assert remq("review", "-w", "w").out == "Nothing awaits review.\n"
    remq("workspace", "-w", "w", "--no-review")
    assert "Review is off" in remq("review", "-w", "w").out


def test_in_a_terminal_it_asks_about_each(rig, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", Terminal("what?\ne\nr\nq\n"))
    monkeypatch.setenv("VISUAL", "sed -i s/Look/Dig/")

    assert Command(rig, monkeypatch, capsys)("review", "-w", "w").status == 0

    assert statuses(rig) == ["active", "retired", "pending"]
    assert rig.memories()[0].content.startswith("Dig the refund up.")
