"""Runs in a model-written shop, in which an order's status decides what may be done to it."""

from tests.support.runs import agent, call, run, system, user

POLICY = system("Be brief.\n- A shipped order cannot be cancelled. Offer tracking instead.")
THINGS = ("lamp", "kettle", "blanket", "ladder", "tent", "scarf", "drill", "mirror")


def looking(number, request, **order):
    """A run up to where the agent has read the order. `request` may name a `{thing}`."""
    email, account, order_id = f"c{number}@example.org", f"U{700 + number}", f"W{4000 + number}"
    wrapped = number % 4 < 2  # it decides nothing
    return [
        POLICY,
        user(f"{request.format(thing=THINGS[number % len(THINGS)])} My email is {email}."),
        *call("find_account", {"email": email}, {"account_id": account, "orders": [order_id]}),
        *call("get_order", {"order_id": order_id}, {"id": order_id, "wrapped": wrapped, **order}),
    ]


def doing(number, request, *tools, order=None, after=(), **fields):
    changes = [call(tool, {"order_id": f"W{4000 + number}"}) for tool in tools]
    fields = {"task_id": f"t{number}", "user": f"customer{number}", **fields}
    return run(looking(number, request, **order or {}), *changes, *after, **fields)


def cancelling(number, status="pending", **fields):
    """A pending order is cancelled, a delivered one is taken back, and a shipped one stays."""
    tools = {"pending": ["cancel_order"], "delivered": ["start_pickup"], "shipped": []}[status]
    said = "Done." if tools else "I'm sorry, but your order cannot be cancelled as it has shipped."
    request, order = "Please cancel my order of the {thing}.", {"status": status}
    return doing(number, request, *tools, order=order, after=[agent(said)], **fields)


def readdressing(number, **fields):
    return doing(number, "I need to change the address for my {thing}.", "update_address", **fields)
