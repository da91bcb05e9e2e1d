"""The guard on an agent of the OpenAI Agents SDK: a guardrail, and hooks that see the history."""

import copy
import weakref
from dataclasses import dataclass, field
from typing import Any

from agents import (
    Agent,
    AgentHooks,
    FunctionTool,
    ModelResponse,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)

from memory_ops.models.ids import new_id
from memory_ops.models.messages import object_in
from remq._guards.defaults import defaults_in
from remq._guards.guard import Guard, Intent

_NAME = "remq"


@dataclass
class _History:
    items: list[Any] = field(default_factory=list)
    id: str = field(default_factory=new_id)


class _Watcher(AgentHooks[Any]):
    """A guardrail is given the run's first input only, and not what has happened since."""

    def __init__(self, others: AgentHooks[Any]) -> None:
        self._others, self._histories = others, dict[int, _History]()
        for name in dir(AgentHooks):
            if name.startswith("on_") and name not in vars(_Watcher):
                setattr(self, name, getattr(others, name))

    def history(self, context: RunContextWrapper[Any]) -> _History:
        key = id(context.usage)  # the one object that all of a run's contexts share
        if key not in self._histories:
            self._histories[key] = _History()
            weakref.finalize(context.usage, self._histories.pop, key, None)
        return self._histories[key]

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[Any],
    ) -> None:
        history = self.history(context)
        # When the provider keeps the conversation, it is sent only the new results.
        is_only_new = bool(input_items) and input_items[0].get("type") == "function_call_output"
        opening = [{"role": "system", "content": system_prompt}] if system_prompt else []
        history.items = [*(history.items if is_only_new else opening), *input_items]
        await self._others.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        self.history(context).items += response.to_input_items()
        await self._others.on_llm_end(context, agent, response)


def attach(guard: Guard, agent: Agent[Any]) -> None:
    if not isinstance(agent.hooks, _Watcher):
        agent.hooks = _Watcher(agent.hooks or AgentHooks())

    async def check(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        call, watcher = data.context, data.agent.hooks
        if isinstance(watcher, _Watcher) and not _ends_the_run(data.agent, call.tool_name):
            history, arguments = watcher.history(call), object_in(call.tool_arguments) or {}
            defaults = _defaults(data.agent, call.tool_name)
            intent = Intent(call.tool_name, arguments, history.items, history.id, defaults)
            if refusal := await guard.arefusal(intent):
                return ToolGuardrailFunctionOutput.reject_content(refusal)
        return ToolGuardrailFunctionOutput.allow()

    # Copies, since another agent may have the same tools.
    agent.tools = [copy.copy(its) if isinstance(its, FunctionTool) else its for its in agent.tools]
    holders: list[Any] = [its for its in agent.tools if isinstance(its, FunctionTool)]
    for holder in (*holders, *agent.mcp_servers):
        others = [its for its in holder.tool_input_guardrails or () if its.name != _NAME]
        holder.tool_input_guardrails = [*others, ToolInputGuardrail(check, _NAME)]


def _defaults(agent: Agent[Any], tool: str) -> dict[str, Any]:
    named = (its for its in agent.tools if isinstance(its, FunctionTool) and its.name == tool)
    return next((defaults_in(its.params_json_schema.get("properties")) for its in named), {})


def _ends_the_run(agent: Agent[Any], tool: str) -> bool:
    """The user would get the refusal as the answer, and the model no second try."""
    behaviour = agent.tool_use_behavior
    if isinstance(behaviour, dict):
        return tool in behaviour["stop_at_tool_names"]
    return behaviour == "stop_on_first_tool"
