"""The one check before a call, for every entry point: match, withhold, and record."""

from memory_ops.engine import Engine
from memory_ops.kinds.tool.checks.warnings import refusal, warnings_for
from memory_ops.kinds.tool.excerpts import kept_input
from memory_ops.ledger import outcome_experiments
from memory_ops.ledger.outcome_runs import Serving
from memory_ops.ledger.stopped_calls import Stop
from memory_ops.models.checks import Check, CheckRequest, PlannedCall
from memory_ops.models.ids import now
from memory_ops.models.workspaces import check_name
from memory_ops.outcomes.backlog import record_soon
from memory_ops.outcomes.identity import RunRef, drawn, run_name
from memory_ops.outcomes.records import Record
from memory_ops.outcomes.seeds import seed_of
from memory_ops.text.recalled import without_recalled_in
from memory_ops.text.redaction import redact_json, redact_name
from memory_ops.traces.transcripts import check_length


def check(engine: Engine, workspace: str, request: CheckRequest) -> Check:
    check_length(engine.settings, request.messages or [], "messages")
    user = request.user and redact_name(request.user)
    run = RunRef.of(run_name(request.run_id), user)
    with engine.ledger.read() as db:
        standing = outcome_experiments.standing(db, check_name(workspace))
        # Both arms match, so that they meet the same errors and delays.
        warnings = warnings_for(db, workspace, request.call, request.messages, user)
        if request.preview or standing is None or not (warnings or standing.experiment):
            return Check(warnings=warnings, text=refusal(warnings), withheld=False)
        seed = seed_of(engine, db, workspace, run) if request.run_id else run.key

    is_tested = bool(standing.experiment) and "tool" in standing.holdout_kinds
    arm = None
    if is_tested and request.run_id:
        arm = drawn(standing.holdout, seed, workspace, standing.experiment)
    # With no `run_id` a check can't be scored, so it is held out only if every run is.
    if withheld := bool(arm) or (is_tested and standing.holdout == 1):
        warnings = []
    if warnings or arm is not None:
        servings = {warning.rule_id: Serving(True) for warning in warnings}
        stop = _stop(request.call, list(servings)) if warnings else None
        record_soon(engine, workspace, Record(run, seed, user, standing, arm, servings, stop=stop))
    return Check(warnings=warnings, text=refusal(warnings), withheld=withheld)


def _stop(call: PlannedCall, rules: list[str]) -> Stop:
    arguments = kept_input(redact_json(without_recalled_in(call.input), call.tool))
    return Stop(redact_name(call.tool), arguments, rules, now())
