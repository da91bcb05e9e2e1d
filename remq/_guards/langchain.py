"""The guard as a LangChain middleware."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage

from remq._guards.defaults import defaults_in
from remq._guards.guard import Guard, Intent


class RemqGuard(AgentMiddleware[Any, Any]):
    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._guard = guard

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        if not _ends_the_run(request) and (refusal := self._guard.refusal(_intent(request))):
            return _result(request, refusal)
        return handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        if not _ends_the_run(request) and (refusal := await self._guard.arefusal(_intent(request))):
            return _result(request, refusal)
        return await handler(request)


def _ends_the_run(request: ToolCallRequest) -> bool:
    """The user would get the refusal as the answer, and the model no second try."""
    return request.tool is not None and request.tool.return_direct


def _intent(request: ToolCallRequest) -> Intent:
    state, call = request.state, request.tool_call
    held = (
        state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", state)
    )
    messages = held if isinstance(held, list) else []
    asked = (message.id for message in messages if getattr(message, "type", None) == "human")
    defaults = defaults_in(request.tool.args if request.tool else None)
    return Intent(call["name"], call["args"], messages, next(asked, None), defaults)


def _result(request: ToolCallRequest, refusal: str) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(refusal, tool_call_id=call["id"], name=call["name"], status="error")
