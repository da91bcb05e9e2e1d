"""Which arguments go with failure.

Each split of the calls gets Fisher's exact test, against any failure and against the commonest
error classes. The error rate is divided among all those tests (Bonferroni, with weights), so calls
whose outcomes have nothing to do with their arguments yield a finding at most that often. After a
finding the calls that it covers are set aside, and the next must stand without them: that keeps one
effect from being reported in several words.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memory_ops.kinds.tool.guides.arguments import Arguments
from memory_ops.kinds.tool.guides.conditions import FEWEST_CALLS, Family, Split, families
from memory_ops.kinds.tool.guides.exact import excess_p
from memory_ops.kinds.tool.guides.sharing import Senders
from memory_ops.models.guides import Finding, Share

ERROR_RATE = 0.04
_MOST_FINDINGS = 5
_MOST_CLASSES = 5
_FEWEST_OF_A_CLASS = 4
_LEAST_RATIO = 1.25
# Below about two standard errors no exact test can pass, so it need not be computed.
_LEAST_SCORE = 4


@dataclass(frozen=True)
class Trial:
    arguments: Arguments
    error_class: str | None
    """None for a success."""
    origin: str = ""
    is_repeat: bool = False
    """It is counted in a finding, but is no evidence for one."""


@dataclass(frozen=True)
class Found:
    finding: Finding
    trials: list[int]
    """The positions of the failures that show it."""


@dataclass(frozen=True)
class _Outcome:
    error_class: str | None
    calls: int
    share: float


@dataclass(frozen=True)
class _Effect:
    split: Split
    """Turned so that the calls for which it holds fail more."""
    family: Family
    outcome: _Outcome
    p_value: float


def find(trials: Sequence[Trial], single_user: bool = False) -> list[Found]:
    """The strongest first."""
    failures = sum(trial.error_class is not None for trial in trials)
    if failures < FEWEST_CALLS:
        return []
    senders = Senders([trial.origin for trial in trials], single_user)
    tried = families([trial.arguments for trial in trials], senders)
    outcomes = _outcomes(trials)
    remaining = sum(1 << at for at, trial in enumerate(trials) if not trial.is_repeat)
    effects = list(_effects(tried, outcomes, remaining))
    found: list[Found] = []
    while effects and len(found) < _MOST_FINDINGS:
        best = _sharpened(_strongest(effects, remaining), remaining)
        found.append(_found(best))
        remaining &= ~best.split.calls
        effects = list(_effects(tried, outcomes, remaining))
    return found


def _outcomes(trials: Sequence[Trial]) -> list[_Outcome]:
    def calls_with(*classes: str) -> int:
        return sum(1 << at for at, trial in enumerate(trials) if trial.error_class in classes)

    counts = Counter(trial.error_class for trial in trials if trial.error_class is not None)
    common = [name for name, n in counts.most_common(_MOST_CLASSES) if n >= _FEWEST_OF_A_CLASS]
    if len(counts) == 1:
        return [_Outcome(name, calls_with(name), 1) for name in counts]
    each = [_Outcome(name, calls_with(name), 0.5 / len(common)) for name in common]
    return [*each, _Outcome(None, calls_with(*counts), 0.5 if each else 1)]


def _effects(
    tried: Sequence[Family], outcomes: Sequence[_Outcome], remaining: int
) -> Iterator[_Effect]:
    for family in tried:
        tests = 2 * len(tried) * len(family.splits)  # either side may be the worse one
        for split in family.splits:
            for outcome in outcomes:
                turned, p_value = _test(split, outcome.calls, remaining)
                if (corrected := p_value * tests / outcome.share) <= ERROR_RATE:
                    yield _Effect(turned, family, outcome, corrected)


def _test(split: Split, failed: int, remaining: int) -> tuple[Split, float]:
    among = split.among & remaining
    total, size = among.bit_count(), (split.calls & among).bit_count()
    all_hits, hits = (failed & among).bit_count(), (failed & split.calls & among).bit_count()
    excess = hits * total - size * all_hits
    spread = size * (total - size) * all_hits * (total - all_hits)
    if not spread or excess * excess * total < _LEAST_SCORE * spread:
        return split, 1.0
    if excess < 0:
        split = replace(
            split, calls=split.among & ~split.calls, holds=split.fails, fails=split.holds
        )
        size, hits = total - size, all_hits - hits
    if hits < FEWEST_CALLS or hits / size < _LEAST_RATIO * (all_hits - hits) / (total - size):
        return split, 1.0
    return split, excess_p(hits, size, all_hits, total)


def _strongest(effects: Sequence[_Effect], remaining: int) -> _Effect:
    """Where one error accounts for all of its failures, the finding names that error."""

    def shown_by(effect: _Effect) -> tuple[int, int]:
        return effect.split.calls, effect.split.calls & effect.outcome.calls & remaining

    best = min(effects, key=lambda effect: effect.p_value)
    named = (e for e in effects if e.outcome.error_class and shown_by(e) == shown_by(best))
    return next(named, best)


def _sharpened(effect: _Effect, remaining: int) -> _Effect:
    """Move a cut to where it divides best. The p-value stays that of the cut that was tested."""
    scale = effect.family.scale
    if scale is None:
        return effect
    cuts = [_test(split, effect.outcome.calls, remaining) for split in scale.over(scale.cuts)]
    return replace(effect, split=min(cuts, key=lambda cut: cut[1])[0])


def _found(effect: _Effect) -> Found:
    split, failed = effect.split, effect.outcome.calls
    matching, others = split.calls, split.among & ~split.calls
    finding = Finding(
        argument=split.path,
        kind=split.kind,
        condition=f"`{split.path}` {split.holds}",
        error_class=effect.outcome.error_class,
        matching=Share(calls=matching.bit_count(), failures=(matching & failed).bit_count()),
        others=Share(calls=others.bit_count(), failures=(others & failed).bit_count()),
        p_value=float(f"{effect.p_value:.2g}"),
    )
    shown = matching & failed
    return Found(finding, [at for at in range(shown.bit_length()) if shown >> at & 1])
