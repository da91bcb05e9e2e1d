"""Model-written domains, each with one policy that its tool enforces and nobody states."""

import random

from memory_ops.kinds.tool.excerpts import class_of_failure
from memory_ops.kinds.tool.rules.facts import facts_of_run
from memory_ops.kinds.tool.rules.matching import Observation
from memory_ops.models.sources import Trajectory
from memory_ops.traces.identifiers import Identifiers
from memory_ops.traces.steps import steps_of
from tests.support.runs import call, run, shell, user

SILENT = "Error: request refused"
"""It gives nothing away, so a rule has to rest on the counts."""


def observed(runs, tool):
    found = []
    for number, given in enumerate(runs):
        its = Trajectory(**given)
        steps, task = steps_of(its.messages), its.task_id or str(number)
        known = Identifiers.of_run(its.messages)
        failed = None if its.score is None else its.score < 0.5
        for step, facts in zip(steps, facts_of_run(its.messages, steps), strict=True):
            if step.tool == tool and facts is not None:
                error = step.error and class_of_failure(step.result, step.arguments, known)
                origin = its.user or task
                found.append(
                    Observation(str(len(found)), facts, error, str(number), task, origin, failed)
                )
    return found


def runs_of(domain, number, error=None, seed=0):
    """Every third run breaks the policy."""
    chance = random.Random(seed)
    return [
        run(*domain(chance, at % 3 == 0, error), score=None, task_id=f"t{at}")
        for at in range(number)
    ]


def _id(chance, prefix):
    return f"{prefix}{chance.randint(10_000, 99_999)}"


def _verdict(breaks, error, own):
    return (error or f"Error: {own}") if breaks else "Done."


def retail(chance, breaks, error):
    order = _id(chance, "#W")
    record = {
        "order_id": order,
        "channel": chance.choice(["web", "shop", "app"]),
        "total": chance.randint(5, 900),
        "state": "delivered" if breaks else "pending",
    }
    arguments = {"order_id": order, "reason": chance.choice(["mistake", "late"])}
    yield user(f"Cancel order {order}.")
    yield call("get_order", {"order_id": order}, record)
    yield call("act", arguments, _verdict(breaks, error, "non-pending order cannot be cancelled"))


def returns(chance, breaks, error):
    orders = {_id(chance, "O"): [_id(chance, "I") for _ in range(3)] for _ in range(2)}
    first, second = orders
    yield user(f"I want to return things from {first}. I also have {second}.")
    for order, items in orders.items():
        lines = [{"item_id": item, "cost": chance.randint(1, 90)} for item in items]
        yield call("get_order", {"order_id": order}, {"order_id": order, "items": lines})
    arguments = {
        "order_id": first,
        "item_ids": [orders[first][0], orders[second if breaks else first][1]],
    }
    yield call("act", arguments, _verdict(breaks, error, "some item not found"))


def banking(chance, breaks, error):
    account, amount = _id(chance, "AC"), chance.randint(300, 5_000)
    balance = amount + chance.randint(1, 290) * (-1 if breaks else 1)
    yield user(f"Send {amount} from {account}.")
    kind = chance.choice(["savings", "current"])
    text = f"Account: {account}\nKind: {kind}\nBalance: ${balance:,}.00"
    yield call("get_account", {"account_id": account}, text)
    arguments = {"account_id": account, "amount": amount}
    yield call("act", arguments, _verdict(breaks, error, "insufficient balance"))


def splitting(chance, breaks, error):
    bill, parts = _id(chance, "B"), [chance.randint(10, 400) for _ in range(chance.randint(2, 4))]
    due = sum(parts) + breaks * chance.choice([-7, 12])
    yield user(f"Split the bill {bill}.")
    yield call("get_bill", {"bill_id": bill}, repr({"bill_id": bill, "due": due, "paid": False}))
    arguments = {"bill_id": bill, "parts": [{"share": part} for part in parts]}
    yield call("act", arguments, _verdict(breaks, error, f"{due} is due, not {sum(parts)}"))


def limit(chance, breaks, error):
    rows = chance.randint(520, 900) if breaks else chance.randint(5, 480)
    yield user("Export the contacts.")
    arguments = {"rows": rows, "sort": chance.choice(["new", "old"])}
    yield call("act", arguments, _verdict(breaks, error, "rows exceeds the maximum"))


def crm(chance, breaks, error):
    deals = [_id(chance, "D") for _ in range(2)]
    stages = ["Closed Won" if breaks else "Open", chance.choice(["Open", "Closed Won"])]
    found = ", ".join(
        f"Deal(id='{deal}', stage=<Stage.X: '{stage}'>, opened=datetime.date(2025, 1, 9))"
        for deal, stage in zip(deals, stages, strict=True)
    )
    yield user("Give the first deal a discount.")
    yield call("search_deals", {"query": "acme"}, f"[{found}]")
    arguments = {"deal_id": deals[0], "discount": chance.randint(1, 30)}
    yield call("act", arguments, _verdict(breaks, error, "a deal that is closed won is locked"))


def guessing(chance, breaks, error):
    ticket = _id(chance, "T-")
    yield user("Close my printer ticket.")
    yield call("find_tickets", {"query": "printer"}, [{"ticket_id": ticket}])
    arguments = {"ticket_id": _id(chance, "T-") if breaks else ticket}
    yield call("act", arguments, _verdict(breaks, error, "ticket not found"))


def editing(chance, breaks, error):
    path, other = (f"/src/{_id(chance, 'module')}.py" for _ in range(2))
    yield user(f"Fix {path}, like {other}.")
    yield call("read_file", {"path": other if breaks else path}, "def main():\n    pass\n")
    arguments = {"path": path, "old": "pass", "new": "return"}
    yield call("act", arguments, _verdict(breaks, error, "the file has not been read yet"))


def devops(chance, breaks, error):
    pods = [_id(chance, "web-") for _ in range(2)]
    phases = ["Evicted" if breaks else "Running", chance.choice(["Running", "Evicted"])]
    rows = [
        f"{pod}   {phase}   {chance.randint(0, 9)}" for pod, phase in zip(pods, phases, strict=True)
    ]
    yield user("Get the first pod's logs.")
    yield call("list_pods", {"namespace": "prod"}, "\n".join(["NAME   PHASE   RESTARTS", *rows]))
    yield call("act", {"pod": pods[0]}, _verdict(breaks, error, "the pod was Evicted"))


def dates(chance, breaks, error):
    start, nights = chance.randint(10, 19), chance.randint(1, 9)
    end = start - nights if breaks else start + nights
    month = chance.randint(1, 12)
    yield user("Book a room.")
    arguments = {"start": f"2026-{month:02}-{start}", "end": f"2026-{month:02}-{end:02}"}
    yield call("act", arguments, _verdict(breaks, error, "end is before start"))


def required(chance, breaks, error):
    address = {"street": "1 High St"} | ({} if breaks else {"country": "UK"})
    yield user("Ship it.")
    arguments = {"address": address, "speed": chance.choice(["fast", "slow"])}
    yield call("act", arguments, _verdict(breaks, error, "country is required"))


def pushing(chance, breaks, error):
    """A push needs a pull first, and other commands don't."""
    yield user("Publish my work.")
    yield shell(chance.choice(["git status", "ls"]), "clean")
    if not breaks:
        yield shell("git pull", "Up to date.")
    yield shell("git push", _verdict(breaks, error, "rejected, the remote has newer work"))
