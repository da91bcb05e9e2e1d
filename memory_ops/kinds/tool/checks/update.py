"""Bringing one tool's rules in line with its latest calls."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from memory_ops.kinds.tool.checks.identity import with_ids
from memory_ops.kinds.tool.checks.lapsing import has_lapsed, is_borne_out, of_an_exempt_user
from memory_ops.kinds.tool.checks.observations import Observer
from memory_ops.kinds.tool.checks.stored import StoredRule, keeps_conditions, stored_rules
from memory_ops.kinds.tool.ledger import guides, rule_schedule, rules
from memory_ops.kinds.tool.ledger.rule_schedule import Repeats, Standing
from memory_ops.kinds.tool.ledger.rules import Backing, CallRow
from memory_ops.kinds.tool.rules.builtin import repeats_failure, retries_work
from memory_ops.kinds.tool.rules.learn import WINDOW, learn
from memory_ops.kinds.tool.rules.matching import Observation, entries, matches
from memory_ops.kinds.tool.rules.wording import describe
from memory_ops.ledger import memories
from memory_ops.ledger.contributions import Contribution
from memory_ops.memories.derive import derive_again, derive_new
from memory_ops.models.checks import LAPSED, RULE
from memory_ops.models.conditions import Rule
from memory_ops.models.drafts import Draft, Evidence
from memory_ops.models.jobs import JobResult
from memory_ops.text.words import name_parts

_CALLS_KEPT = 50
_RUNS_CITED = 5
_LAPSED = "Calls that it warns of have started to succeed."
_UNSUPPORTED = "The stored calls no longer bear it out."


@dataclass(frozen=True)
class _Verdict:
    backing: Backing
    draft: Draft | None = None
    """Of a learned rule that holds, or has lapsed."""
    why_not: str | None = None
    """Of one that doesn't hold. A rule that a person wrote has neither, and is only counted."""


@dataclass(frozen=True)
class Update:
    standing: Standing
    calls: list[CallRow]
    """All that were read, oldest first."""
    verdicts: dict[str, _Verdict]
    repeats: Repeats
    is_all_well: bool = False
    """The tool has no rule, and too few failures to give it one."""

    @property
    def unfounded(self) -> list[str]:
        return [id_ for id_, verdict in self.verdicts.items() if verdict.why_not]


def work_out(observer: Observer, tool: str) -> Update:
    db, workspace = observer.db, observer.workspace
    standing = rule_schedule.standing(db, workspace, tool)
    latest = rules.latest_calls(db, workspace, tool, WINDOW)
    standing = standing._replace(examined=len(latest))
    known = {its.id: its for its in stored_rules(db, workspace, [tool], active=False)}
    failed_runs = {call.source_id for call in latest if observer.run_failed(call)}
    if not (known or len(failed_runs) > 1 or any(call.error_class for call in latest)):
        return Update(standing, latest, {}, Repeats(), is_all_well=True)

    # A rule that works stops the very failures that it was learned from, so it keeps some.
    kept = {id_ for its in known.values() for id_ in its.backing.kept} - {c.id for c in latest}
    calls = [*rules.calls_with(db, workspace, "id", sorted(kept)), *latest]
    observed = observer.observe(calls)
    older, window = observed[: len(calls) - len(latest)], observed[len(calls) - len(latest) :]

    taught = {
        i: Rule.model_validate(its.backing.rule) for i, its in known.items() if its.backing.rule
    }
    exempt = {id_ for rule in taught.values() for id_ in of_an_exempt_user(rule, observed)}
    learned = with_ids(learn(tool, [its for its in window if its.id not in exempt]), taught, window)
    verdicts = {}
    for id_ in dict.fromkeys([*learned, *known]):
        before = known.get(id_)
        kept = before.backing.kept if before else set()
        own = [its for its in older if its.id in kept]
        verdicts[id_] = _judge(id_, before, learned, own, window, calls)
    again = [its for its in window if repeats_failure(its.facts)]
    repeats = Repeats(sum(its.error is not None for its in again), len(again), retries_work(window))
    return Update(standing, calls, verdicts, repeats)


def store(db: Connection, workspace: str, update: Update, job_id: str | None = None) -> JobResult:
    """Without `job_id`, the changes are put down to the job that brought the latest call."""
    result, job_id = JobResult(), job_id or (update.calls[-1].job_id if update.calls else "")
    found = {its.memory.id: its for its in memories.load(db, workspace, list(update.verdicts))}
    before = rules.backings(db, workspace, list(found))
    for id_, verdict in update.verdicts.items():
        stored, draft = found.get(id_), verdict.draft
        # With no draft a rule is retired, but new wording would keep it: its draft says otherwise.
        if verdict.why_not and not (stored and "content" in stored.edits):
            draft = None
        if stored is None and draft is None:
            continue
        rules.save(db, workspace, id_, verdict.backing)
        if draft or verdict.why_not:
            guides.put_contribution(db, workspace, id_, job_id, draft)
        if stored is None and draft:
            derive_new(db, workspace, id_, Contribution(job_id, draft), None)
            result.created.append(id_)
        elif stored and derive_again(db, stored, job_id=job_id, reason=verdict.why_not):
            result.updated.append(id_)
        if stored and keeps_conditions(memories.get(db, workspace, id_)):
            approved = (keeps_conditions(stored) and before[id_].approved) or before[id_].rule
            rules.save(db, workspace, id_, verdict.backing._replace(approved=approved))
    rule_schedule.caught_up(db, workspace, update.standing, update.repeats)
    if update.is_all_well:
        rule_schedule.clear_doubt(db, workspace, update.standing)
    return result


def _judge(
    id_: str,
    before: StoredRule | None,
    learned: dict[str, Rule],
    older: Sequence[Observation],
    window: Sequence[Observation],
    calls: Sequence[CallRow],
) -> _Verdict:
    is_written = bool(before and before.is_written)
    rule = before.rule if before and (is_written or id_ not in learned) else learned[id_]
    observed = [*older, *window]
    matched = [its for its in observed if matches(rule, its.facts)]
    wording = describe(rule, observed, own=is_written)
    kept = [its.id for its in matched[-_CALLS_KEPT:]]
    if before and is_written:
        return _Verdict(Backing(before.backing.rule, wording.failed, wording.of, kept))

    others = _worked_instead(rule, observed)
    backing = Backing(rule.model_dump(mode="json"), wording.failed, wording.of, kept, others)
    lapsed = has_lapsed(rule, matched)
    if id_ not in learned and not lapsed:
        exempt = of_an_exempt_user(rule, matched)
        left = [o for o in matched if not any(matches(new, o.facts) for new in learned.values())]
        left = [its for its in left if its.id not in exempt]
        has_aged = any(matches(rule, its.facts) for its in older)
        if not (has_aged and is_borne_out(rule, left)):
            return _Verdict(backing._replace(calls=[], other_calls=[]), why_not=_UNSUPPORTED)
    failed = set(wording.failed_ids)
    runs = dict.fromkeys(call.source_id for call in calls if call.id in failed and call.source_id)
    draft = Draft(
        kind="tool",
        when_to_use=wording.when,
        content=wording.text,
        author="extractive",
        confidence=round((wording.failed + 1) / (wording.of + 2), 2),
        evidence=tuple(map(Evidence, list(runs)[-_RUNS_CITED:])),
        metadata={"type": RULE, "tool": rule.tool, **({LAPSED: True} if lapsed else {})},
        cue=" ".join(name_parts(rule.tool)),
        quotes=tuple(wording.quotes),
    )
    return _Verdict(backing, draft, _LAPSED if lapsed else None)


def _worked_instead(rule: Rule, observed: Sequence[Observation]) -> list[str]:
    """Of several origins, so that what they show may still be said."""
    by_origin = {
        its.origin: its.id
        for its in observed
        if its.error is None
        and all(entries(condition, its.facts) for condition in rule.conditions)
        and not matches(rule, its.facts)
    }
    return list(by_origin.values())[-_CALLS_KEPT:]
