"""Runs in a shop where only a pending order can be cancelled."""

from tests.support.runs import agent, call, run, user

TOOL = "cancel_order"
ERROR = "Error: only a pending order can be cancelled"


def looked_up(number, status):
    """A run up to the point where its agent would cancel."""
    order = f"W{4000 + number}"
    return [
        user(f"Please cancel order {order}."),
        *call("get_order", {"order_id": order}, {"order_id": order, "status": status}),
    ]


def cancelling(number, status, works=None, **fields):
    works = status == "pending" if works is None else works
    result = {"cancelled": True} if works else ERROR
    fields = {"task_id": f"t{number}", "user": f"customer{number}", "score": None, **fields}
    cancel = call(TOOL, {"order_id": f"W{4000 + number}"}, result)
    return run(looked_up(number, status), cancel, agent("That is all."), **fields)


def history(start=0, failing="delivered", **fields):
    """Enough to teach the rule: 8 failures and 16 successes."""
    statuses = [failing, "pending", "pending"] * 8
    return [cancelling(start + at, status, **fields) for at, status in enumerate(statuses)]


def check(client, status="delivered", workspace="w", **fields):
    messages = looked_up(999, status)
    return client.check_call(workspace, TOOL, {"order_id": "W4999"}, messages=messages, **fields)
