"""A run's fixed errors as plain records, for a playbook's pitfalls and for an LLM's prompt."""

from dataclasses import dataclass

from memory_ops.kinds.task.errors.observe import MetError, errors_of
from memory_ops.kinds.task.errors.quoting import quotes_from
from memory_ops.kinds.task.errors.records import Fix
from memory_ops.kinds.task.errors.wording import wording_in
from memory_ops.kinds.task.run import ParsedAttempt, repeat_key
from memory_ops.models.quotes import Quote
from memory_ops.text.error_outline import outline_of


@dataclass(frozen=True)
class FixedError:
    action: str
    """The `key` of the action that failed."""
    error: str
    """Its class."""
    fix: str
    """What to do, in the run's language."""
    key: str
    """Equal for the same action, error and fix."""
    tools: tuple[str, ...]
    """Those that the fix names."""
    positions: tuple[int, ...]

    error_quote: Quote
    """Its passage is the error in quotation marks."""
    fix_quotes: tuple[Quote, ...]
    """They have no passage yet."""


def fixed_errors(run: ParsedAttempt, failed: bool | None = None) -> list[FixedError]:
    """`failed` says that the run fell short. By default, any score below 1 does."""
    if failed is None:
        failed = run.attempt.score is not None and run.attempt.score < 1
    say = wording_in(run.language)
    return [
        FixedError(
            action=met.failed.key,
            error=met.error,
            fix=say.fix(fix.moves),
            key=repeat_key(met.key, fix.key),
            tools=tuple(tool for tool in fix.needs if tool in run.argument_names),
            positions=tuple(sorted(met.positions)),
            error_quote=error_quote(run, met),
            fix_quotes=(*quotes_from(run, slots_of(fix)), *step_quotes(run, fix)),
        )
        for met in errors_of(run)
        for fix in [each for each in met.fixes if each.is_harmless or not failed][:1]
    ]


def error_quote(run: ParsedAttempt, met: MetError) -> Quote:
    return Quote(
        met.error,
        (run.origin,),
        by_tool=True,
        passage=wording_in(run.language).quoted.format(error=met.error),
        instead=outline_in(run, met),
        error_of=met.failed.step.tool,
    )


def fixes_in_vain(run: ParsedAttempt) -> list[str]:
    """The keys of those that it tried, and that never got it past their error."""
    return [
        repeat_key(met.key, key)
        for met in errors_of(run)
        for key in dict.fromkeys(met.in_vain)
        if all(fix.key != key for fix in met.fixes)
    ]


def outline_in(run: ParsedAttempt, met: MetError) -> str:
    names = run.argument_names.get(met.failed.step.tool, ())
    return outline_of(met.error, names, run.policy, run.language)


def slots_of(fix: Fix) -> list[str]:
    return [text for move in fix.moves for text in (move.what, move.using)]


def step_quotes(run: ParsedAttempt, fix: Fix) -> list[Quote]:
    return [Quote(key, (run.origin,), by_tool=True, is_step=True) for key in fix.prompted]
