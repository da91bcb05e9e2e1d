"""Small builders of trajectories, as the plain dicts that the API takes."""

import json


def system(text):
    return {"role": "system", "content": text}


def user(text):
    return {"role": "user", "content": text}


def agent(text):
    return {"role": "assistant", "content": text}


def call(tool, arguments=None, result="ok", *, by="assistant"):
    """A call and its result, as two messages. A result that isn't text is sent as JSON."""
    function = {"name": tool, "arguments": json.dumps(arguments or {}, ensure_ascii=False)}
    content = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    return [
        {"role": by, "content": None, "tool_calls": [{"id": "call", "function": function}]},
        {"role": "tool", "tool_call_id": "call", "content": content},
    ]


def shell(command, result=""):
    return call("bash", {"command": command}, result)


def run(*parts, score=1.0, **fields):
    """A trajectory of messages and calls. `fields` are such as `task_id` and `run_id`."""
    messages = [m for part in parts for m in (part if isinstance(part, list) else [part])]
    return {"messages": messages, "score": score, **fields}


def refund(order="W4417", name="Dana Whitfield", **fields):
    """A success with no errors: it gives one playbook."""
    return run(
        user(f"Hi, I'm {name}. I want a refund for order {order}, the kettle arrived broken."),
        call("get_order", {"order_id": order}, {"order_id": order, "customer_name": name}),
        call("refund_order", {"order_id": order, "reason": "damaged"}, {"refunded": 49.5}),
        agent("Your refund is on its way."),
        **fields,
    )


def failed_refund(order="W4417", name="Dana Whitfield", **fields):
    """The same task gone wrong. It adds to the playbook of `refund`, and alone gives nothing."""
    return run(
        user(f"Hi, I'm {name}. I want a refund for order {order}, the kettle arrived broken."),
        call("get_order", {"order_id": order}, {"order_id": order, "customer_name": name}),
        call("cancel_order", {"order_id": order}, {"cancelled": True}),
        agent("I have cancelled the order."),
        **{"score": 0.0, **fields},
    )


def rejected_push(branch="fix-login", **fields):
    """A success with one error and its fix: it gives a playbook and an error lesson."""
    return run(
        user("Please push my local commits to the shared repository."),
        shell(f"git push origin {branch}", "error: failed to push some refs to 'origin'"),
        shell(f"git pull --rebase origin {branch}", "Successfully rebased."),
        shell(f"git push origin {branch}", "Done."),
        agent("Your commits are pushed."),
        **fields,
    )


def chinese_refund(order="D20240518", name="王小明", **fields):
    """A success in Chinese, with one error and its fix."""
    return run(
        user(f"你好，我叫{name}。我想把订单{order}退款，水壶收到时已经坏了。"),
        call("get_order", {"order_id": order}, {"order_id": order, "姓名": name}),
        call("refund_order", {"order_id": order}, f"错误：订单{order}缺少退款原因"),
        call("refund_order", {"order_id": order, "reason": "损坏"}, "退款成功"),
        agent("退款已经办好。"),
        **fields,
    )


def distinct(number, **fields):
    """One of any number of successes that each give a different playbook."""
    thing = "".join("bdfgklmnpr"[int(digit)] + "aeiou"[int(digit) % 5] for digit in f"{number:03}")
    return run(
        user(f"Please archive the {thing} records."),
        call(f"list_{thing}", {}, ["one", "two"]),
        call(f"archive_{thing}", {"everything": True}),
        agent("They are archived."),
        **fields,
    )


def recalled(text):
    """`text` as it stands in a prompt that memory was recalled into."""
    return f"<recalled_memory>\n{text}\n</recalled_memory>"


def failing(command, output, status=1, tool="bash"):
    return call(tool, {"command": command}, f"Exit code {status}\n{output}")


def session(*parts, **fields):
    """A coding agent's run, which has no score."""
    return run(user("Fix the bug in the date parser."), *parts, **{"score": None, **fields})


def three_calls(number, tools=("list_orders", "check_orders", "archive_orders"), **fields):
    """A request of its own, settled with these tools."""
    request, *_, reply = distinct(number)["messages"]
    return run(request, *(call(tool, {"batch": number}) for tool in tools), reply, **fields)
