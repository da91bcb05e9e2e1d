"""The FastAPI app."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from memory_ops.engine import Engine
from memory_ops.lifecycle.keyring import Keyring
from memory_ops.lifecycle.rewording import reword_marked

from .console.mount import mount_console
from .gate import Gate
from .mcp.mount import mount_mcp
from .observation import Observation
from .problems import answer_with_problems
from .routes import (
    erasure,
    jobs,
    keys,
    memories,
    metrics,
    otlp,
    outcomes,
    reme,
    retrieval,
    review,
    service,
    sources,
    tools,
    transfer,
    undo,
    users,
    webhooks,
    workspaces,
)

_ROUTES = (
    retrieval,
    sources,
    otlp,
    memories,
    review,
    users,
    tools,
    outcomes,
    jobs,
    undo,
    erasure,
    transfer,
    workspaces,
    keys,
    webhooks,
    service,
    metrics,
    reme,
)


def create_app(engine: Engine) -> FastAPI:
    reword_marked(engine)  # what an upgrade has marked is not fit to be served
    app = FastAPI(
        title="Remq",
        summary="A memory service for AI agents.",
        version=version("remq"),
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.engine = engine
    app.state.closing = False  # once true, long polls answer at once
    app.state.keyring = Keyring(engine.ledger, engine.settings.limits.requests_per_second)
    app.add_middleware(Gate, keyring=app.state.keyring)
    app.add_middleware(Observation)
    answer_with_problems(app)
    for routes in _ROUTES:
        app.include_router(routes.router)
    mount_mcp(app)
    mount_console(app)
    _offer_bearer_keys(app)
    return app


def _offer_bearer_keys(app: FastAPI) -> None:
    """The gate checks keys, not a dependency, so FastAPI can't know to document them."""
    generate = app.openapi

    def document() -> dict[str, Any]:
        described = generate()
        described["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{"key": []}, {}]
        return described

    app.openapi = document  # type: ignore[method-assign]  # the way that FastAPI documents
