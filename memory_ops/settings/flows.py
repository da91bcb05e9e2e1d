"""Each flow's steps, in the order in which they run. docs/flows.md explains them."""

from collections.abc import Iterator

from pydantic import Field, ValidationError

from memory_ops.models.refusals import faults_in
from memory_ops.settings.llm import LLMSettings
from memory_ops.settings.section import Section
from memory_ops.settings.steps import FixedStep, LLMStep, PromptedStep, Step


class Redact(FixedStep):
    why = "it keeps secrets out of the store, the logs and the prompts"


class Ground(FixedStep):
    why = "it keeps what an LLM invents out of the store"


class WriteLessons(LLMStep):
    default_prompt = ("memory_ops.kinds.task.llm", "write_lessons")
    reply_fields = ("steps", "tools", "when", "advice", "not_when")


class EditPlaybooks(PromptedStep):
    """It shares the call that writes the lessons."""

    default_prompt = ("memory_ops.kinds.task.llm", "edit_playbooks")
    reply_fields = ("edits", "action", "target", "text")


class JudgeOutcomes(PromptedStep):
    """It shares the call that writes the lessons."""

    default_prompt = ("memory_ops.kinds.task.llm", "judge_outcomes")
    reply_fields = ("outcomes",)


class JudgeLessons(LLMStep):
    default_prompt = ("memory_ops.kinds.task.llm", "judge_lessons")
    reply_fields = ("keep", "same_as")


class TrajectoryFlow(Section):
    redact: Redact = Redact()
    record_calls: Step = Step()
    extract: Step = Step()
    write_lessons: WriteLessons = WriteLessons()
    edit_playbooks: EditPlaybooks = EditPlaybooks()
    judge_outcomes: JudgeOutcomes = JudgeOutcomes()
    ground: Ground = Ground()
    judge_lessons: JudgeLessons = JudgeLessons()


class FindFacts(LLMStep):
    default_prompt = ("memory_ops.kinds.personal", "find_facts")
    reply_fields = ("message", "quote", "type", "subject", "attribute", "single", "text")


class CompareFacts(LLMStep):
    default_prompt = ("memory_ops.kinds.personal", "compare_facts")
    reply_fields = ("relation",)


class ChooseForgotten(LLMStep):
    default_prompt = ("memory_ops.kinds.personal", "choose_forgotten")
    reply_fields = ("forget",)


class ConversationFlow(Section):
    redact: Redact = Redact()
    keep_statements: Step = Step()
    find_facts: FindFacts = FindFacts()
    ground: Ground = Ground()
    compare_facts: CompareFacts = CompareFacts()
    choose_forgotten: ChooseForgotten = ChooseForgotten()


class ProfileSchedule(FixedStep):
    why = "nothing else starts an update. To do without profiles, switch off edit_profile"

    enough_facts: int = Field(10, ge=1)
    quiet_seconds: float = Field(30, ge=0)


class EditProfile(LLMStep):
    default_prompt = ("memory_ops.kinds.personal", "edit_profile")
    reply_fields = ("action", "line", "topic", "text", "facts")


class ProfileFlow(Section):
    schedule: ProfileSchedule = ProfileSchedule()
    edit_profile: EditProfile = EditProfile()
    ground: Ground = Ground()


class GuideSchedule(Step):
    enough_calls: int = Field(50, ge=1)
    quiet_seconds: float = Field(30, gt=0)
    llm_interval_seconds: float = Field(300, gt=0)


class Measure(FixedStep):
    why = "a guide is built on it. To have guides only on request, switch off schedule"


class JudgeCalls(LLMStep):
    default_prompt = ("memory_ops.kinds.tool.guides", "judge_calls")
    reply_fields = ("call", "reason", "useless")

    max_calls: int = Field(40, ge=1, le=1_000)


class EditGuide(LLMStep):
    default_prompt = ("memory_ops.kinds.tool.guides", "edit_guide")
    reply_fields = ("action", "bullet", "calls", "text")


class GuideFlow(Section):
    redact: Redact = Redact()
    schedule: GuideSchedule = GuideSchedule()
    measure: Measure = Measure()
    judge_calls: JudgeCalls = JudgeCalls()
    edit_guide: EditGuide = EditGuide()
    ground: Ground = Ground()


class ReadPathStep(LLMStep):
    enabled: bool = False


class BuildQuery(ReadPathStep):
    default_prompt = ("memory_ops.recall", "build_query")
    reply_fields = ("query",)


class Search(FixedStep):
    why = "it finds the memories"


class Rerank(ReadPathStep):
    default_prompt = ("memory_ops.recall", "rerank")
    reply_fields = ("useful",)


class Rewrite(ReadPathStep):
    default_prompt = ("memory_ops.recall", "rewrite")
    reply_fields = ("guidance", "used")


class RetrievalFlow(Section):
    redact: Redact = Redact()
    build_query: BuildQuery = BuildQuery()
    search: Search = Search()
    rerank: Rerank = Rerank()
    rewrite: Rewrite = Rewrite()


class FlowSettings(Section):
    trajectories: TrajectoryFlow = TrajectoryFlow()
    conversations: ConversationFlow = ConversationFlow()
    profile: ProfileFlow = ProfileFlow()
    tool_guides: GuideFlow = GuideFlow()
    retrieval: RetrievalFlow = RetrievalFlow()

    def llm_steps(self) -> Iterator[tuple[str, LLMStep]]:
        """Those that are on, each with its full name."""
        for flow_name, flow in self:
            for name, step in flow:
                if isinstance(step, LLMStep) and step.enabled:
                    yield f"flows.{flow_name}.{name}", step

    def check_against(self, llm: LLMSettings) -> None:
        """Raise a `ValueError` if the steps can't work with this main LLM, or with none."""
        for name, step in self.llm_steps():
            if not llm.model and (step.llm or isinstance(step, ReadPathStep)):
                raise ValueError(f"{name} needs an LLM: set llm.model")
            try:
                if step.llm:
                    step.llm.over(llm)
            except ValidationError as error:
                raise ValueError(f"{name}: {faults_in(error.errors())[0].detail}") from None
        runs, talks = self.trajectories, self.conversations
        for flow, by_code, by_llm, names in (
            ("trajectories", runs.extract, runs.write_lessons, "extract, or write_lessons"),
            (
                "conversations",
                talks.keep_statements,
                talks.find_facts,
                "keep_statements, or find_facts",
            ),
        ):
            if not by_code.enabled and not (by_llm.enabled and llm.model):
                raise ValueError(f"flows.{flow} would learn nothing: it needs {names} with an LLM")
