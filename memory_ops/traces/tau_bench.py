"""tau-bench results: OpenAI chat under `traj`, with a `reward`.

`info` holds the gold answers, so it is left out. Task and trial make no `run_id`: they repeat in
every results file, and one model's runs would replace another's.
"""

from memory_ops.models.dialects.values import Fields
from memory_ops.traces.trace import Trace, chat_in


def matches(record: Fields) -> bool:
    return "traj" in record and "messages" not in record


def traces(record: Fields) -> list[Trace]:
    return [Trace("tau-bench", chat_in(record, "traj").messages)]
