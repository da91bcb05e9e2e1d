"""Which run is meant, when users share a `run_id` and some requests name no user."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection

from memory_ops.ledger import outcome_runs, run_forms
from memory_ops.ledger.sources import SourceState
from memory_ops.outcomes.identity import RunRef


class Owners:
    """The runs that have some names. Use it in a write transaction: it gives runs their users."""

    def __init__(self, db: Connection, workspace: str, names: Iterable[str]) -> None:
        self._db, self._workspace = db, workspace
        wanted = sorted(set(names))
        self._forms = {
            name: {RunRef.of(name, form.user).key: form for form in forms}
            for name, forms in run_forms.named(db, workspace, wanted).items()
        }
        self._rows: defaultdict[str, set[str]] = defaultdict(set)
        self._keys = {name: set(self._forms.get(name, ())) for name in wanted}
        for name, key, user, _ in outcome_runs.named(db, workspace, wanted):
            self._rows[name].add(key)
            if key == name and user:  # stored before a run's key held its user
                self._claim(RunRef.of(name, user))
        for name, keys in self._rows.items():
            self._keys[name] |= keys

    def resolve(self, run: RunRef) -> RunRef:
        """A request with no user means the only run of that name, and the first request to give
        a user makes that run the user's."""
        if not run.has_user:
            return RunRef(run.name, self._only(run.name) or run.name)
        self._keys[run.name].add(run.key)
        rows = self._rows[run.name]
        is_free = run.name not in self._forms.get(run.name, ()) or self._only(run.name) == run.key
        if run.name in rows and run.key not in rows and is_free:
            self._claim(run)
        return run

    def is_shared(self, name: str) -> bool:
        return self._only(name) is None

    def has_run_without_user(self, name: str) -> bool:
        return name in self._rows[name]

    def trajectory(self, run: RunRef) -> SourceState | None:
        """The current form of a resolved run."""
        forms = self._forms.get(run.name, {})
        return forms.get(run.key) or (None if self.is_shared(run.name) else forms.get(run.name))

    def _only(self, name: str) -> str | None:
        owned, forms = self._keys[name] - {name}, self._forms.get(name, {})
        if len(owned) > 1 or len(forms) > 1:
            return None
        return next(iter(owned), name)

    def _claim(self, run: RunRef) -> None:
        outcome_runs.rekey(self._db, self._workspace, run.name, run.key)
        self._rows[run.name].remove(run.name)
        self._rows[run.name].add(run.key)
