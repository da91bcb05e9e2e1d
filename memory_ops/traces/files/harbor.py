"""Harbor keeps a trial's outcome outside its trajectory: `agent/trajectory.json`, `result.json`."""

from pathlib import Path

from memory_ops.models.dialects.values import Fields, dig, fields_of
from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.json_records import File, JsonRecord, Layout, read_records


def outcome_beside(trajectory: Path, budget: Budget) -> Fields:
    """The trial's reward and task, if this is the main trajectory of a trial that has them."""
    trajectory = trajectory.absolute()
    result = trajectory.parent.parent / "result.json"
    is_main = trajectory.parent.name == "agent" and trajectory.name.startswith("trajectory.json")
    if not (is_main and result.is_file()):
        return {}
    trial = next(read_records(File.at(result), budget, Layout()))
    if not isinstance(trial, JsonRecord):
        return {}
    rewards = fields_of(dig(trial.value, "verifier_result", "rewards"))
    return {"reward": rewards.get("reward"), "task_id": dig(trial.value, "task_name")}
