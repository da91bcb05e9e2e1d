"""What is known of a user, whichever kinds of memory hold it."""

from sqlalchemy import Connection

from memory_ops.kinds.personal.ledger import personal_profiles as profiles
from memory_ops.kinds.personal.profile import current_profile
from memory_ops.lifecycle.ledger import users
from memory_ops.models.personal import User

_MOST_CHANGES = 100


def get_user(db: Connection, workspace: str, user: str, *, history: bool = False) -> User:
    return User(
        **dict(users.get(db, workspace, user)),
        profile=current_profile(db, workspace, user),
        history=profiles.history(db, workspace, user, _MOST_CHANGES) if history else None,
    )
