"""A rule in plain sentences: when it applies, what then happened, and what to do instead."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest

from memory_ops.kinds.tool.guides.lines import MOST_CITED, counted, in_quotes
from memory_ops.kinds.tool.rules import phrases
from memory_ops.kinds.tool.rules.matching import Observation, entries, matches
from memory_ops.kinds.tool.rules.names import Names
from memory_ops.models.conditions import Rule
from memory_ops.models.quotes import Quote
from memory_ops.text.error_outline import outline_of

EVIDENCE = "That is evidence, not proof."


@dataclass(frozen=True)
class Wording:
    when: str
    text: str
    """It stands alone: the condition, its record and the advice."""
    quotes: tuple[Quote, ...]
    """The words of `when` and `text` that came from runs."""
    failed: int
    of: int
    """The calls that the rule matches, or their runs if it is about failed runs."""
    failed_ids: tuple[str, ...] = ()
    worked_ids: tuple[str, ...] = ()
    """The latest calls that went wrong as the rule says, and that went well otherwise."""


def describe(rule: Rule, observations: Sequence[Observation], *, own: bool = False) -> Wording:
    """With `own`, an operator wrote the conditions, so their words are no quotes."""
    by_run = rule.outcome == "failed_run"
    if by_run:
        observations = [o for o in observations if o.error is None and o.run_failed is not None]
    known = [o for o in observations if all(entries(c, o.facts) for c in rule.conditions)]
    matched = [each for each in known if matches(rule, each.facts)]
    taken = {each.run if by_run else each.id for each in matched}
    others = [each for each in known if (each.run if by_run else each.id) not in taken]
    if by_run:
        matched, others = ([*{o.run: o for o in side}.values()] for side in (matched, others))
    failed = [each for each in matched if (each.run_failed if by_run else each.error)]
    worked = [each for each in others if not (each.run_failed if by_run else each.error)]

    names = Names(known, own)
    clause = " and ".join(phrases.clause(each, names) for each in rule.conditions)
    # Either of two conditions would do to change, so the advice is on the one that is easier to.
    easiest = min(rule.conditions, key=lambda c: c.fact in ("field", "command"), default=None)
    advice = phrases.advice(easiest, names, worked, failed) if easiest else "Use another tool."
    opening = f"When {clause}, `{rule.tool}`" if clause else f"`{rule.tool}`"
    quotes = names.quotes
    if not matched:
        record = f"{opening} {'may lead to a failed run' if by_run else 'should not be called'}."
    elif by_run:
        record = (
            f"{opening} gives no error, but {len(failed):,} of {counted(len(matched), 'run')} with"
            f" such a call failed, against {len(others) - len(worked):,} of {len(others):,} with"
            f" other calls of it. {EVIDENCE}"
        )
    else:
        error = _error(rule, failed, others, quotes)
        rest = f"; otherwise {len(others) - len(worked):,} of {len(others):,}" if others else ""
        record = f"{opening} failed in {len(failed):,} of {counted(len(matched))}{error}{rest}."
    return Wording(
        when=f"Calling `{rule.tool}`{f' when {clause}' if clause else ''}.",
        text=f"{record} {advice}",
        quotes=tuple(dict.fromkeys(quotes)),
        failed=len(failed),
        of=len(matched),
        failed_ids=tuple(each.id for each in failed[::-1][:MOST_CITED]),
        worked_ids=tuple(each.id for each in worked[::-1][:MOST_CITED]),
    )


def _error(
    rule: Rule, failed: Sequence[Observation], others: Sequence[Observation], quotes: list[Quote]
) -> str:
    """The error that is most its own: another rule's may be commoner among the same calls."""
    ours, theirs = (Counter(each.error or "" for each in side) for side in (failed, others))
    for error in nlargest(1, ours, key=lambda its: ours[its] ** 2 / (ours[its] + theirs[its])):
        times = ours[error]
        origins = tuple(dict.fromkeys(each.origin for each in failed if each.error == error))
        outline = outline_of(error, [condition.argument for condition in rule.conditions])
        quotes.append(Quote(error, origins[:3], True, passage=in_quotes(error), instead=outline))
        return f"{'' if times == len(failed) else f', {times:,} of them'} with {in_quotes(error)}"
    return ""
