"""ReMe's flows by name, and who may run them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from memory_ops.compat import personal, requests, store, task, tool
from memory_ops.compat.answers import Envelope, Queued, failure, update_result
from memory_ops.compat.requests import FlowRequest, workspace_named
from memory_ops.engine import Engine
from memory_ops.models.caller import current_caller
from memory_ops.models.errors import NotFound
from memory_ops.models.keys import Role

Asked = TypeVar("Asked", bound=FlowRequest)

_ROLE_FOR_ACTION: dict[str, Role] = {
    "list": "read",
    "copy": "write",
    "delete": "admin",
    "delete_ids": "admin",
    "dump": "admin",
    "load": "admin",
}


@dataclass(frozen=True)
class Flow(Generic[Asked]):
    request: type[Asked]
    run: Callable[[Engine, Asked], Envelope | Queued]
    role: Role
    """The least that it needs."""
    description: str

    def authorize(self, fields: Mapping[str, Any]) -> None:
        """Comes before validation, so that a stranger to the workspace learns nothing."""
        caller, role, places = current_caller.get(), self.role, ["workspace_id"]
        if self.request is requests.StoreAction:
            action = str(fields.get("action"))
            role = _ROLE_FOR_ACTION.get(action, "write")
            places += ["src_workspace_id"] if action == "copy" else []
        caller.require_role(role)
        for field in places:
            with suppress(ValueError):  # validation refuses that name next
                caller.require_workspace(workspace_named(fields.get(field)), field)

    def blank(self) -> dict[str, Any]:
        """The keys that callers of a write read without a look at `success`."""
        if self.request is requests.StoreAction:
            return {"action_result": None}
        return {"memory_list": [], "deleted_memory_ids": [], "update_result": update_result()}


FLOWS: dict[str, Flow[Any]] = {
    "summary_task_memory": Flow(
        requests.TaskSummary, task.summarise, "write", "Learn lessons from an agent's runs."
    ),
    "summary_task_memory_simple": Flow(
        requests.TaskSummary,
        task.summarise_simply,
        "write",
        "Learn lessons from an agent's runs. A score of 0.9 is a success.",
    ),
    "retrieve_task_memory": Flow(
        requests.Search, task.retrieve, "read", "Recall the lessons that best fit a task."
    ),
    "retrieve_task_memory_simple": Flow(
        requests.Search,
        task.retrieve_simply,
        "read",
        "Recall the lessons that best fit a task, as a plain list.",
    ),
    "record_task_memory": Flow(
        requests.TaskUse, task.record, "write", "Count a use of some lessons, and if they helped."
    ),
    "delete_task_memory": Flow(
        requests.TaskPruning, task.prune, "write", "Retire lessons that are much used in vain."
    ),
    "summary_personal_memory": Flow(
        requests.PersonalSummary,
        personal.summarise,
        "write",
        "Remember what a user said in conversations.",
    ),
    "retrieve_personal_memory": Flow(
        requests.PersonalSearch, personal.retrieve, "read", "Recall what is known of the user."
    ),
    "add_tool_call_result": Flow(
        requests.ToolCalls, tool.add_calls, "write", "Record tool calls and how they went."
    ),
    "summary_tool_memory": Flow(
        requests.ToolSummary, tool.summarise, "write", "Bring some tools' guides up to date."
    ),
    "retrieve_tool_memory": Flow(
        requests.Tools, tool.retrieve, "read", "Recall some tools' guides and statistics."
    ),
    "vector_store": Flow(
        requests.StoreAction,
        store.act,
        "read",
        "List, copy, dump, load or erase a workspace's memories.",
    ),
}


def _not_provided(engine: Engine, request: FlowRequest) -> Envelope:
    return failure(
        "not_provided",
        "This flow is one of ReMe's demos, which Remq doesn't provide. "
        "For agents that run, see examples/ in Remq's repository.",
    )


DEMOS: dict[str, Flow[Any]] = dict.fromkeys(
    ("react", "use_mock_search"), Flow(FlowRequest, _not_provided, "read", "Not provided.")
)


def flow_named(name: str) -> Flow[Any]:
    if flow := FLOWS.get(name) or DEMOS.get(name):
        return flow
    raise NotFound(f"there is no such flow; the flows are {', '.join(FLOWS)}")
