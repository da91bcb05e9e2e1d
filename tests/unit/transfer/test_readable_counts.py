import pytest

from memory_ops.lifecycle.transfer.readable.counts import without_counts


@pytest.mark.parametrize(
    ("counted", "plain"),
    [
        ("- Pull first (4 runs).", "- Pull first."),
        (
            "- Pull first (4 runs; 2 more did so and failed their task).",
            "- Pull first (some runs did so and failed their task).",
        ),
        ("- 先拉取（4 次运行；另有 2 次这样做后任务失败）。", "- 先拉取（有时这样做后任务失败）。"),
        ("- `git pull` (×4; ✗ ×2)", "- `git pull` (✗)"),
    ],
)
def test_a_fix_loses_its_counts_and_keeps_its_warning(counted, plain):
    assert without_counts("task", counted) == plain
