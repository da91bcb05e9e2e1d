"""The LLM tokens that each workspace has used, by UTC day."""

from sqlalchemy import BigInteger, Column, Connection, Date, Table, Text, select

from memory_ops.ledger.schema import required, schema
from memory_ops.ledger.statements import Upsert
from memory_ops.models.ids import now

token_use = Table(
    "token_use",
    schema,
    Column("workspace", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    required("tokens", BigInteger),
)
_ADD = Upsert(
    token_use,
    lambda new: new.on_conflict_do_update(
        index_elements=token_use.primary_key,
        set_={"tokens": token_use.c.tokens + new.excluded.tokens},
    ),
)


def add(db: Connection, workspace: str, tokens: int) -> None:
    _ADD.run(db, [{"workspace": workspace, "day": now().date(), "tokens": tokens}])


def today(db: Connection, workspace: str) -> int:
    its_row = (token_use.c.workspace == workspace, token_use.c.day == now().date())
    return db.scalar(select(token_use.c.tokens).where(*its_row)) or 0
