import pytest
from sqlalchemy import bindparam, select, text

from memory_ops.ledger.direct import DirectQuery
from memory_ops.ledger.tables import memories
from memory_ops.models.errors import Outage

BY_IDS = select(*memories.c["id", "created_at", "tags", "awaits_review"]).where(
    memories.c.workspace == bindparam("workspace"),
    memories.c.status == "active",
    memories.c.id.in_(bindparam("ids", expanding=True)),
)


def contents(ledger):
    with ledger.read() as db:
        return db.scalars(select(memories.c.content)).all()


@pytest.mark.parametrize("missing", [0, 7, 8, 2_500])
def test_a_direct_query_gives_what_sqlalchemy_does(rig, missing):
    rig.note(when_to_use="Watering a fern", content="Every day.", tags=["garden"])
    with rig.engine.ledger.read() as db:
        ids = [*map(str, range(missing)), db.scalar(select(memories.c.id))]
        [expected] = db.execute(BY_IDS, {"workspace": "w", "ids": ids})
        rows = DirectQuery(BY_IDS).rows_in(db, "ids", ids, workspace="w")
        assert list(map(tuple, rows)) == [tuple(expected)]
        assert DirectQuery(BY_IDS).rows_in(db, "ids", ids, workspace="other") == []
        assert DirectQuery(BY_IDS).rows_in(db, "ids", [], workspace="w") == []


def test_a_direct_query_that_fails_is_an_outage(make_rig):
    query = DirectQuery(select(memories.c.id).where(text("no_such_column = 1")))
    with pytest.raises(Outage), make_rig().engine.ledger.read() as db:
        query.rows(db)


def test_reads_on_one_connection_see_a_write_between_them(rig):
    rig.note(when_to_use="Watering a fern", content="Every day.")
    ledger = rig.engine.ledger
    with ledger.one_connection():
        assert contents(ledger) == ["Every day."]
        with ledger.one_connection(), ledger.write("w") as db:
            db.execute(memories.update().values(content="Weekly."))
            assert contents(ledger) == ["Every day."]
        assert contents(ledger) == ["Weekly."]
    assert contents(ledger) == ["Weekly."]
