"""ReMe's `flow.*` options. Remq runs no op expression, so it takes only those it can stand for."""

import re

from memory_ops.models.errors import SettingsError
from remq.reme._arguments import Options

DEMOS = ("react", "use_mock_search")

_STOCK_OPS = {
    "retrieve_task_memory": "BuildQuery RecallVectorStore RerankMemory RewriteMemory",
    "retrieve_task_memory_simple": "BuildQuery RecallVectorStore MergeMemory",
    "summary_task_memory": "TrajectoryPreprocess SuccessExtraction FailureExtraction "
    "ComparativeExtraction MemoryValidation UpdateVectorStore",
    "summary_task_memory_simple": "SimpleSummary UpdateVectorStore",
    "retrieve_personal_memory": "SetQuery ExtractTime RetrieveMemory SemanticRank FuseRerank",
    "summary_personal_memory": "InfoFilter GetObservation GetObservationWithTime LoadTodayMemory "
    "ContraRepeat UpdateVectorStore",
    "retrieve_tool_memory": "RetrieveToolMemory",
    "add_tool_call_result": "ParseToolCallResult UpdateVectorStore",
    "summary_tool_memory": "SummaryToolMemory UpdateVectorStore",
    "record_task_memory": "UpdateMemoryFreq UpdateMemoryUtility UpdateVectorStore",
    "delete_task_memory": "DeleteMemory UpdateVectorStore",
    "vector_store": "VectorStoreAction",
}
_STOCK_ARGUMENTS = {
    "enable_score_filter": "False",
    "top_k": "5",
    "enable_soft_comparison": "True",
    "validation_threshold": "0.5",
    "max_history_tool_call_cnt": "100",
    "recent_call_count": "20",
}
_PAUSES = ("evaluation_sleep_interval", "summary_sleep_interval")
_SETTINGS = {
    "success_threshold": "task.success_threshold",
    "enable_llm_rerank": "flows.retrieval.rerank.enabled",
    "enable_llm_rewrite": "flows.retrieval.rewrite.enabled",
}
_REMEDY = "Remove it, and say what you need under `flows` (docs/flows.md)"


def settings_for(flow: str, expression: str) -> Options:
    """The settings that do what the expression asks."""
    if flow in DEMOS:
        return {}
    key = f"flow.{flow}.flow_content"
    ops = [name.removesuffix("Op") for name in re.findall(r"(\w+)\s*\(", expression)]
    if flow not in _STOCK_OPS or ops != _STOCK_OPS[flow].split():
        raise SettingsError(
            f"{key} is not one of ReMe's own flows, and Remq runs no ops. {_REMEDY}"
        )
    settings = {}
    for name, value in re.findall(r"(\w+)\s*=\s*([^,)\s]*)", expression):
        if name in _SETTINGS:
            settings[_SETTINGS[name]] = value
        elif name not in _PAUSES and _STOCK_ARGUMENTS.get(name) != value:
            raise SettingsError(f"{key} changes {name}, which Remq can't honour. {_REMEDY}")
    return settings
