"""Bringing a ledger's schema up to date."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from memory_ops.models.errors import PermanentError

_MIGRATIONS = Path(__file__).parent / "migrations"
TOO_OLD_REMEDY = "run `remq migrate` with Remq 0.1.0 first"


def upgrade(db: Connection) -> None:
    known = known_revisions()
    current = revision(db)
    if current == known[-1]:
        return
    if current is not None and current < known[0]:
        raise PermanentError(
            f"the ledger has schema {current}, from before the first release: {TOO_OLD_REMEDY}",
            code="ledger_too_old",
        )
    if current is not None and current not in known:
        raise PermanentError(
            f"the ledger has schema {current}, and this Remq knows only up to {known[-1]}: "
            "upgrade Remq",
            code="ledger_too_new",
        )

    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def known_revisions() -> list[str]:
    # Revisions are named 0001_what.py, so the usual case needs no slow import of Alembic.
    return sorted(file.name[:4] for file in (_MIGRATIONS / "versions").glob("[0-9]*.py"))


def revision(db: Connection) -> str | None:
    if not inspect(db).has_table("remq_schema"):
        return None
    return db.execute(text("SELECT version_num FROM remq_schema")).scalar()
