import pytest

from benchmarks.findings import EFFECTS, false_alarms, planted
from memory_ops.kinds.tool.guides.arguments import flatten
from memory_ops.kinds.tool.guides.exact import excess_p
from memory_ops.kinds.tool.guides.findings import Trial, find


def conditions(trials):
    return [found.finding.condition for found in find(trials)]


@pytest.mark.parametrize("effect", EFFECTS)
def test_a_planted_effect_is_found(effect):
    found, _ = planted(effect, runs=3, calls=150, rate=0.9)
    assert found == 3


def test_noise_yields_a_finding_in_at_most_one_run_in_twenty():
    assert false_alarms(runs=100, calls=80, rate=0.3) <= 5


def test_the_exact_test_gives_the_tea_tasting_figures():
    assert excess_p(4, 4, 4, 8) == pytest.approx(1 / 70)
    assert excess_p(3, 4, 4, 8) == pytest.approx(17 / 70)


def test_a_threshold_is_named_once_and_at_a_round_number():
    trials = [Trial(flatten({"n": n}), "too many" if n > 100 else None) for n in range(3, 200, 3)]
    assert conditions(trials) == ["`n` is over 100"]


def test_two_causes_are_told_apart_by_their_errors():
    def trial(n):
        given = {"mode": "old" if n % 5 == 0 else "new", "deep": n % 7 == 0}
        error = "gone" if n % 5 == 0 else "slow" if n % 7 == 0 else None
        return Trial(flatten(given), error, origin=str(n))

    found = [each.finding for each in find([trial(n) for n in range(140)])]
    assert [(f.argument, f.error_class) for f in found] == [("mode", "gone"), ("deep", "slow")]


@pytest.mark.parametrize(
    ("argument", "value"), [("customer", "zofia"), ("order_id", "ZX81QQ"), ("query", "rash")]
)
def test_a_finding_never_quotes_a_name_an_id_or_what_someone_searched_for(argument, value):
    """Even if many users sent it."""
    trials = [Trial(flatten({argument: value}), "refused", str(n)) for n in range(20)]
    trials += [Trial(flatten({argument: "another"}), None, str(n)) for n in range(20)]
    found = conditions(trials)
    assert found
    assert not any(value in condition or "other" in condition for condition in found)


def test_odd_arguments_are_read():
    odd = ["", "text", [], [[1]], {"a": None}, {"a": 1e308}, {"a": 10**400}, {"": {"": []}}]
    trials = [Trial(flatten(given), error) for given in odd * 3 for error in (None, "failed")]
    assert find(trials) == []
