"""Reading the public runs that the benchmarks of task memory learn from and ask with."""

import gzip
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

_CHANGES_NOTHING = re.compile(
    r"(?:^|\.)(?:get_|search_|list_|check_|can_|find_|run_|calculate|think)"
)
_COUNTS = re.compile(r"_count$")


@dataclass(frozen=True)
class Run:
    task: str
    half: int
    """Runs of one task, or of one template, are in the same half."""
    score: float
    messages: list[dict]
    needed: frozenset[str]
    """The state-changing tools that its task needs."""

    @property
    def trajectory(self) -> dict:
        return {"messages": self.messages, "score": self.score, "task_id": self.task}

    @property
    def query(self) -> str:
        said = (m["content"] for m in self.messages if m["role"] == "user")
        return "\n".join([text for text in said if isinstance(text, str) and text][:2])

    @property
    def text(self) -> str:
        """As a prompt would show it: with no system prompt, ids or JSON around its messages."""
        lines = []
        for message in self.messages:
            content = message.get("content") if message["role"] != "system" else None
            for block in content if isinstance(content, list) else [{"text": content}]:
                call = f"{block['name']} {block['input']}" if "input" in block else None
                lines.append(call or block.get("text") or block.get("content"))
            for call in message.get("tool_calls") or []:
                call = call.get("function", call)
                lines.append(f"{call['name']} {call['arguments']}")
        return "\n".join(filter(None, lines))


def read(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_runs(path: Path) -> list[Run]:
    """tau-bench's, tau2-bench's or WorkBench's, one a line."""
    records = read(path)
    if "traj" in records[0]:
        return [_tau(record) for record in records]
    if "reward_info" in records[0]:
        numbers = {task: n for n, task in enumerate(dict.fromkeys(r["task_id"] for r in records))}
        return [_tau2(record, numbers[record["task_id"]]) for record in records]
    # WorkBench's runs come with no gold actions. A task needs what its first success changed.
    runs = [_workbench(record) for record in records]
    needed = {run.task: run.needed for run in reversed(runs) if run.score == 1}
    return [replace(run, needed=needed.get(run.task, frozenset())) for run in runs]


def _tau(record: dict) -> Run:
    needed = _changes(action["name"] for action in record["info"]["task"]["actions"])
    task = record["task_id"]
    return Run(str(task), task % 2, record["reward"], record["traj"], needed)


def _tau2(record: dict, number: int) -> Run:
    info = record["reward_info"]
    needed = _changes(check["action"]["name"] for check in info["action_checks"] or [])
    return Run(str(number), number % 2, info["reward"], record["messages"], needed)


def _workbench(record: dict) -> Run:
    blocks = [b for m in record["messages"] if isinstance(m["content"], list) for b in m["content"]]
    worked = {b["tool_use_id"] for b in blocks if b["type"] == "tool_result" and not b["is_error"]}
    needed = _changes(b["name"] for b in blocks if b["type"] == "tool_use" and b["id"] in worked)
    half = int(record["metadata"]["template"].rpartition("/")[2]) % 2
    return Run(record["task_id"], half, record["score"], record["messages"], needed)


def _changes(names) -> frozenset[str]:
    return frozenset(n for n in names if not (_CHANGES_NOTHING.search(n) or _COUNTS.search(n)))
