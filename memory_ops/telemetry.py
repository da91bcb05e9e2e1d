"""Remq's own traces, which the standard `OTEL_` variables turn on.

A span holds ids, codes and counts, and never text or a name that a user chose. The provider is
Remq's own and not the global one, so a program that embeds Remq keeps its tracing as it is.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points, version
from typing import TYPE_CHECKING, Literal

import structlog

from memory_ops.models.errors import RemqError
from memory_ops.models.service import OWN_SCOPE

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer

log = structlog.get_logger()

Attributes = dict[str, str | int]
SpanKind = Literal["SERVER", "CONSUMER", "CLIENT"]


@contextmanager
def span(name: str, kind: SpanKind, parent: str | None = None) -> Iterator[Attributes]:
    """Yields its attributes, to be filled in. `name` renames it, and `error.type` fails it.

    `parent` is a `traceparent`. Only a client's span belongs to the one that it is inside.
    """
    attributes = Attributes()
    if (tracer := _tracer()) is None:
        yield attributes
        return
    from opentelemetry import trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    carrier: Mapping[str, str] = {"traceparent": parent} if parent else {}
    context = None if kind == "CLIENT" else TraceContextTextMapPropagator().extract(carrier)
    # An exception's message may quote a user.
    with tracer.start_as_current_span(
        name, context, trace.SpanKind[kind], record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield attributes
        except Exception as error:
            attributes["error.type"] = (
                error.code if isinstance(error, RemqError) else "internal_error"
            )
            raise
        finally:
            current.update_name(str(attributes.pop("name", name)))
            current.set_attributes(attributes)
            if "error.type" in attributes:
                current.set_status(trace.StatusCode.ERROR)


def traceparent() -> str | None:
    """That of the present span, for work that goes on in another process."""
    if _tracer() is None:
        return None
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    carrier: dict[str, str] = {}
    TraceContextTextMapPropagator().inject(carrier)
    return carrier.get("traceparent")


@cache
def _tracer() -> "Tracer | None":
    wanted = os.environ.get("OTEL_TRACES_EXPORTER") or ("otlp" if _otlp("ENDPOINT") else "none")
    names = [name for name in map(str.strip, wanted.split(",")) if name != "none"]
    if not names:
        return None
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create()
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "remq"}))
    provider = TracerProvider(resource=resource)
    otlp = "otlp_proto_grpc" if _otlp("PROTOCOL") == "grpc" else "otlp_proto_http"
    for name in (otlp if name == "otlp" else name for name in names):
        for exporter in (found := entry_points(group="opentelemetry_traces_exporter", name=name)):
            provider.add_span_processor(BatchSpanProcessor(exporter.load()()))
        if not found:
            log.warning("trace_exporter_not_installed", exporter=name)
    return provider.get_tracer(OWN_SCOPE, version("remq"))


def _otlp(option: str) -> str | None:
    names = (f"OTEL_EXPORTER_OTLP_TRACES_{option}", f"OTEL_EXPORTER_OTLP_{option}")
    return next(filter(None, map(os.environ.get, names)), None)
