"""What distilling some runs would ask of an LLM, worked out without one."""

from dataclasses import dataclass

from memory_ops.kinds.task.attempt import Attempt
from memory_ops.kinds.task.llm.material import MAX_SYSTEM_TOKENS
from memory_ops.kinds.task.llm.transcript import Transcript
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.kinds.task.submit import ATTEMPTS_IN_A_PART
from memory_ops.models.sources import Trajectory
from memory_ops.settings import Settings
from memory_ops.text.tokens import estimate_tokens

# What depends on the model's lessons can only be assumed.
_JUDGED_TOKENS = 1_500
_REPLY_TOKENS = 600


@dataclass
class _Part:
    attempts: int
    room: int


class Estimate:
    def __init__(self, settings: Settings) -> None:
        self.llm_calls = self.prompt_tokens = self.completion_tokens = 0
        flow = settings.flows.trajectories
        writer, judge = flow.write_lessons, flow.judge_lessons
        llm = writer.llm.over(settings.llm) if writer.llm and writer.enabled else settings.llm
        self.model = llm.model if writer.enabled else None
        self._judges = judge.enabled
        prompts = writer.instructions + (judge.instructions if judge.enabled else "")
        self._instructions = estimate_tokens(prompts)
        self._room = max(llm.context_tokens * 3 // 4 - self._instructions, 0)
        self._open: dict[str, _Part] = {}

    def add(self, trajectory: Trajectory) -> None:
        part = self._open.pop(trajectory.task_id or "", None) or self._new_part(trajectory)
        transcript = Transcript("A", ParsedAttempt(Attempt("", trajectory, trajectory.score)))
        self._spend(part, estimate_tokens(transcript.fitted(self._room)[0]))
        part.attempts += 1
        if trajectory.task_id and part.attempts < ATTEMPTS_IN_A_PART:
            self._open[trajectory.task_id] = part

    def _new_part(self, trajectory: Trajectory) -> _Part:
        self.llm_calls += 1 + self._judges
        self.prompt_tokens += self._instructions + _JUDGED_TOKENS * self._judges
        self.completion_tokens += _REPLY_TOKENS
        system = "\n".join(m.content for m in trajectory.messages if m.role == "system")
        part = _Part(0, self._room)
        self._spend(part, min(estimate_tokens(system), MAX_SYSTEM_TOKENS))
        return part

    def _spend(self, part: _Part, tokens: int) -> None:
        tokens = min(tokens, part.room)
        part.room -= tokens
        self.prompt_tokens += tokens
