"""A run that has changed since the file or the workspace got it: the later form stands."""

from collections import defaultdict
from collections.abc import Sequence

from memory_ops.ledger import sources, tables
from memory_ops.lifecycle.transfer.records import SourceRecord
from memory_ops.memories.kind import kinds_of
from memory_ops.memories.merge import Merge


def keep_latest_forms(merge: Merge, added: Sequence[SourceRecord]) -> None:
    db, workspace = merge.db, merge.workspace
    identities = [its.identity for its in added if its.kind == "trajectory" and not its.replaced_by]
    by_run = defaultdict(list)
    for form in sources.current_forms(db, workspace, identities):
        by_run[form.identity].append(form)
    for forms in by_run.values():
        *earlier, latest = sorted(forms, key=lambda form: form.created_at)
        ids = [form.id for form in earlier]
        sources.mark_replaced(db, workspace, dict.fromkeys(ids, latest.id))
        if latest.learned_at:  # else their lessons go when it is learned
            merge.outdated.update(ids)
        if merge.had(tables.sources, latest.seq):
            merge.without_calls.update(ids)
        elif ids:  # the file brings the run's calls as they are now
            for kind in kinds_of(merge.engine):
                kind.withdraw_runs(db, workspace, ids)
