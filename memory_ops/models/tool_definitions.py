"""The tools that an agent was offered, in one shape whichever API they were written for."""

import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, JsonValue, ValidationError, model_validator

from memory_ops.models.base import Input, Name

_WRAPPERS = ("function", "custom", "toolSpec")
_LISTS = ("tools", "functionDeclarations", "function_declarations")
_SCHEMAS = (
    *("parameters", "input_schema", "inputSchema"),
    *("parametersJsonSchema", "parameters_json_schema", "params_json_schema"),
)


class ToolDefinition(Input):
    """A tool that the agent could call."""

    name: Name
    description: str = ""
    parameters: dict[str, JsonValue] = Field(default_factory=dict, description="A JSON Schema.")

    @property
    def arguments(self) -> dict[str, JsonValue]:
        """The schema of each, by name."""
        properties = self.parameters.get("properties")
        return properties if isinstance(properties, dict) else {}

    @property
    def argument_names(self) -> list[str]:
        return list(self.arguments)

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.arguments)})"

    @property
    def about(self) -> str:
        """Its description, with those of its arguments and their choices."""
        of_arguments = (
            f"{name}: {schema[key]}"
            for name, schema in self.arguments.items()
            for key in ("description", "enum")
            if isinstance(schema, dict) and key in schema
        )
        return " ".join([self.description, *of_arguments]).strip()

    @property
    def text(self) -> str:
        return f"{self.signature} {self.about}"

    @model_validator(mode="before")
    @classmethod
    def _in_any_shape(cls, tool: Any) -> Any:
        if isinstance(tool, str):
            return {"name": tool}
        if not isinstance(tool, dict):
            return tool
        tool = next((tool[key] for key in _WRAPPERS if isinstance(tool.get(key), dict)), tool)
        schema: Any = next((tool[key] for key in _SCHEMAS if tool.get(key)), {})
        if isinstance(schema, dict) and schema.keys() == {"json"}:  # Bedrock
            schema = schema["json"]
        fields = {"description": tool.get("description") or "", "parameters": schema}
        # A provider's built-in tool has only a type.
        name = tool.get("name") or (tool.get("type") not in _WRAPPERS and tool.get("type"))
        return {**fields, "name": name} if name else fields


def _listed(tools: Any) -> Any:
    """MCP and Bedrock wrap their list in an object, and Gemini has lists within its own."""
    if isinstance(tools, str):  # as data sets keep them
        with suppress(ValueError, RecursionError):
            tools = json.loads(tools or "[]")
    if tools is None:
        return []
    if isinstance(tools, dict):
        tools = _inner(tools)
    return [tool for item in tools for tool in _inner(item)] if isinstance(tools, list) else tools


def _inner(item: Any) -> list[Any]:
    if not isinstance(item, dict):
        return [item]
    return next((item[key] for key in _LISTS if isinstance(item.get(key), list)), [item])


ToolDefinitions = Annotated[list[ToolDefinition], BeforeValidator(_listed)]


def definitions_in(value: Any) -> list[ToolDefinition]:
    """Those in a field of a trace; a run is not refused for their sake."""
    listed, found = _listed(value), []
    for tool in listed if isinstance(listed, list) else ():
        with suppress(ValidationError):
            found.append(ToolDefinition.model_validate(tool))
    return found
