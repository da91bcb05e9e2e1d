"""Telling a call that is sent again from one that is made again."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.kinds.tool.ledger import tool_calls
from memory_ops.kinds.tool.ledger.tool_calls import Call
from memory_ops.ledger.tool_keys import resend_key


def with_resend_key(call: Call) -> Call:
    if call.source_id or call.repeat_key or call.given_id is None:
        return call
    return replace(call, repeat_key=resend_key(vars(call), timed=call.time_margin is not None))


def resent(db: Connection, workspace: str, calls: Sequence[Call]) -> set[int]:
    """The positions of the calls that were sent before, or earlier among these."""
    # A call that was stored with no time of its own may have had any.
    keys = {
        at: (call.repeat_key, resend_key(vars(call), timed=False))
        for at, call in enumerate(calls)
        if call.repeat_key and not call.source_id
    }
    wanted = sorted({key for both in keys.values() for key in both})
    seen, repeats = tool_calls.known(db, workspace, "repeat_key", wanted), set()
    for at, (own, untimed) in keys.items():
        if own in seen or untimed in seen:
            repeats.add(at)
        seen.add(own)
    return repeats
