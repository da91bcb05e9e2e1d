"""What learning some runs would ask of an LLM, worked out without one."""

from memory_ops.kinds.task.attempt import Attempt
from memory_ops.kinds.task.llm.material import Subject, material_for
from memory_ops.kinds.task.llm.replies import Verdicts, Written
from memory_ops.kinds.task.llm.selection import to_read
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.kinds.task.submit import ATTEMPTS_IN_A_PART
from memory_ops.kinds.tool.catalog import catalog_in
from memory_ops.llm.prompt import overhead_tokens
from memory_ops.models.jobs import Usage
from memory_ops.models.sources import Trajectory
from memory_ops.settings import Settings
from memory_ops.text.tokens import estimate_tokens

# What depends on the model's lessons, or on what is stored, can only be assumed.
_JUDGED_TOKENS = 1_500
_PLAYBOOK_TOKENS = 600
_REPLY_TOKENS = 600
_LEAST_ROOM = 200
_MOST_WAITING = 200


class Estimate:
    """It takes no run to confirm a playbook, so it errs on the high side."""

    def __init__(self, settings: Settings) -> None:
        self._calls = self._prompt_tokens = 0
        flow = settings.flows.trajectories
        writer, judge = flow.write_lessons, flow.judge_lessons
        llm = writer.llm.over(settings.llm) if writer.llm and writer.enabled else settings.llm
        self.model = llm.model if writer.enabled else None
        self._judges, self._threshold = judge.enabled, settings.task.success_threshold
        instructions = writer.instructions + flow.edit_playbooks.instructions
        writing = overhead_tokens(instructions, Written) + _PLAYBOOK_TOKENS
        judging = overhead_tokens(judge.instructions, Verdicts) + _JUDGED_TOKENS
        self._overhead = writing + judging * judge.enabled
        self._room = max(llm.context_tokens * 3 // 4 - writing, _LEAST_ROOM)
        self._open: dict[str, list[Trajectory]] = {}

    def add(self, trajectory: Trajectory) -> None:
        task = trajectory.task_id or ""
        self._open.setdefault(task, []).append(trajectory)
        if not task or len(self._open[task]) == ATTEMPTS_IN_A_PART:
            self._count(self._open.pop(task))
        elif len(self._open) > _MOST_WAITING:
            self._count(self._open.pop(next(iter(self._open))))

    def totals(self) -> Usage:
        while self._open:
            self._count(self._open.popitem()[1])
        return Usage(
            llm_calls=self._calls * (1 + self._judges),
            prompt_tokens=self._prompt_tokens,
            completion_tokens=self._calls * _REPLY_TOKENS,
        )

    def _count(self, part: list[Trajectory]) -> None:
        runs = [ParsedAttempt(Attempt(str(at), its, its.score)) for at, its in enumerate(part)]
        transcripts, waiting = to_read(runs, [], self._threshold)
        subject = Subject(transcripts, [], catalog_in(part), self._threshold)
        while waiting:
            material = material_for(subject, waiting, self._room)
            self._calls += 1
            self._prompt_tokens += self._overhead + estimate_tokens(material.text)
            waiting = waiting[len(material.new) :]
