"""Every setting and its default. configs/default.yaml explains each one."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from memory_ops.settings.embedding import EmbeddingSettings
from memory_ops.settings.flows import FlowSettings
from memory_ops.settings.index import IndexSettings
from memory_ops.settings.llm import ApiKey, LLMSettings
from memory_ops.settings.otlp import OtlpSettings
from memory_ops.settings.outcomes import OutcomeSettings
from memory_ops.settings.reme import ReMeSettings
from memory_ops.settings.retention import RetentionSettings
from memory_ops.settings.retrieval import RetrievalSettings
from memory_ops.settings.section import Section
from memory_ops.settings.task import TaskSettings
from memory_ops.settings.transfer import TransferSettings
from memory_ops.settings.webhooks import WebhookSettings

IN_PROCESS = "memory://"
LOOPBACK_HOSTS = ("127.0.0.1", "::1", "localhost")


class JobSettings(Section):
    max_attempts: int = Field(5, ge=1)
    lease_seconds: float = Field(30, gt=0)
    sweep_seconds: float = Field(2, gt=0)
    backoff_seconds: float = Field(2, gt=0)
    outage_deadline_seconds: float = Field(3_600, gt=0)


class WorkerSettings(Section):
    llm_threads: int = Field(8, ge=0)
    direct_threads: int = Field(2, ge=0)
    metrics_port: int | None = Field(None, ge=1, le=65_535)

    @property
    def threads(self) -> dict[Literal["llm", "direct"], int]:
        """For each queue that has any."""
        both: dict[Literal["llm", "direct"], int]
        both = {"llm": self.llm_threads, "direct": self.direct_threads}
        return {queue: count for queue, count in both.items() if count}


class LimitSettings(Section):
    body_bytes: int = Field(32 * 1024 * 1024, ge=1)
    items: int = Field(1_000, ge=1)
    messages: int = Field(10_000, ge=1)
    json_values: int = Field(2_000_000, ge=1)
    json_depth: int = Field(64, ge=8, le=200)
    top_k: int = Field(100, ge=1)
    query_chars: int = Field(32_000, ge=1)
    waiting_parts: int = Field(100_000, ge=1)
    requests_per_second: float = Field(1_000, gt=0)
    daily_tokens: int | None = Field(None, ge=0)


class McpSettings(Section):
    tools: Literal["remq", "reme"] = "remq"


class FlowerSettings(Section):
    port: int = Field(5555, ge=1, le=65_535)
    basic_auth: SecretStr | None = None


class Settings(Section):
    data_dir: Path = Field(Path("~/.remq"), validate_default=True)
    url: str | None = None
    api_key: ApiKey = None
    host: str = "127.0.0.1"
    port: int = Field(8002, ge=0, le=65_535)
    admin_key: ApiKey = None
    open_to_network: bool = False
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    llm: LLMSettings = LLMSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    index: IndexSettings = IndexSettings()
    task: TaskSettings = TaskSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    flows: FlowSettings = FlowSettings()
    outcomes: OutcomeSettings = OutcomeSettings()
    retention: RetentionSettings = RetentionSettings()
    otlp: OtlpSettings = OtlpSettings()
    transfer: TransferSettings = TransferSettings()
    webhooks: WebhookSettings = WebhookSettings()
    reme: ReMeSettings = ReMeSettings()
    mcp: McpSettings = McpSettings()
    jobs: JobSettings = JobSettings()
    worker: WorkerSettings = WorkerSettings()
    limits: LimitSettings = LimitSettings()
    flower: FlowerSettings = FlowerSettings()

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()

    @field_validator("admin_key")
    @classmethod
    def _hard_to_guess(cls, key: SecretStr | None) -> SecretStr | None:
        if key and len(key) < 24:
            raise ValueError("must have 24 characters or more: try `openssl rand -hex 24`")
        return key

    @model_validator(mode="after")
    def _flows_can_run(self) -> Self:
        self.flows.check_against(self.llm)
        return self

    @property
    def distributed(self) -> bool:
        """Whether the queue and the index are servers, which any number of processes share."""
        broker = self.broker_url.get_secret_value() if self.broker_url else ""
        return broker not in ("", IN_PROCESS) and self.index.backend != "edge"
