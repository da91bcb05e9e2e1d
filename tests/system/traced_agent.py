"""An agent that knows only OpenTelemetry. Its model is scripted: it meets an error and fixes it."""

import sys

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), max_export_batch_size=2))
trace.set_tracer_provider(provider)
Agent.instrument_all()

replies = iter(
    [
        ToolCallPart("publish_report", {"report": "weekly"}),
        ToolCallPart("approve_report", {"report": "weekly"}),
        ToolCallPart("publish_report", {"report": "weekly"}),
        TextPart("It is published."),
    ]
)
agent = Agent(FunctionModel(lambda _messages, _info: ModelResponse([next(replies)])))
approved = set()


@agent.tool_plain
def approve_report(report: str) -> str:
    approved.add(report)
    return "approved"


@agent.tool_plain
def publish_report(report: str) -> str:
    if report not in approved:
        raise ModelRetry("the report is not approved")
    return "published"


agent.run_sync("Publish the weekly report")
provider.shutdown()
assert sys.modules.keys().isdisjoint({"remq", "memory_ops"})
