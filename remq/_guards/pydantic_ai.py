"""The guard as a Pydantic AI capability."""

from dataclasses import dataclass
from typing import Any

from pydantic_ai import RunContext, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ToolCallPart

from remq._guards.defaults import defaults_in
from remq._guards.guard import Guard, Intent


@dataclass
class RemqGuard(AbstractCapability[Any]):
    guard: Guard

    async def before_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any
    ) -> Any:
        defaults = defaults_in(tool_def.parameters_json_schema.get("properties"))
        intent = Intent(call.tool_name, call.args_as_dict(), ctx.messages, ctx.run_id, defaults)
        if refusal := await self.guard.arefusal(intent):
            # ModelRetry would use up the tool's retries, and a second stop would end the run.
            raise ToolFailed(refusal)
        return args
