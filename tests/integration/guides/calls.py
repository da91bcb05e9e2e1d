"""Calls of a made-up tool, and its guide."""

TOOL = "search"
TOO_MANY = "Error: too many rows were asked for"


def worked(count=1, output="three good rows", **fields):
    return [
        {"tool": TOOL, "input": {"limit": 10 + n % 90}, "output": output, "success": True} | fields
        for n in range(count)
    ]


def failed(count=1, output=TOO_MANY, **fields):
    return [
        {"tool": TOOL, "input": {"limit": 101 + n}, "output": output, "success": False} | fields
        for n in range(count)
    ]


def by_three(calls):
    """From three users in turn, so that a guide may quote what they have in common."""
    return [call | {"user": ("ann", "bob", "cy")[at % 3]} for at, call in enumerate(calls)]


def record(rig, calls):
    return rig.client.add_tool_calls("w", calls)


def update(rig):
    return rig.finish(rig.client.update_guide("w", TOOL))


def guide(rig):
    return rig.client.get_tool("w", TOOL).guide


def guide_after(rig, calls):
    record(rig, calls)
    job = update(rig)
    assert job.status == "succeeded", job.error
    return guide(rig)


def bullets(guide, kind):
    return [bullet for bullet in guide.bullets if bullet.kind == kind]


def history(rig, memory_id):
    return rig.client.memory_history("w", memory_id).items
