from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keytrack.domain.currencies import format_amount
from keytrack.domain.pay import Rates, Terms
from keytrack.workflow.leasing.recheck_schedule import is_recheck, is_recheck_due
from keytrack_api.crowd.forecast import forecast

cents = st.integers(0, 100_000) | st.integers(0, 9)
rates = st.builds(
    Rates,
    base_cents=cents,
    completion_cents=cents,
    object_cents=cents,
    label_cents=st.fixed_dictionaries({"car": cents}),
    paid_objects=st.integers(1, 6),
)
terms = st.builds(
    lambda rates, market, charity: Terms(
        rates=rates, market=market[0], fee_permille=market[1], charity=charity
    ),
    rates,
    st.sampled_from([(None, 0), ("mturk", 200), ("prolific", 428)]),
    st.sampled_from([None, "Food"]),
)
objects = st.lists(st.sampled_from(["car", "person"]), max_size=12)


@given(terms, objects, st.sampled_from(["none", "half", "all"]))
def test_every_cent_lands_in_one_share_and_within_the_reserve(terms, objects, donation):
    rates = terms.rates
    shares = terms.shares(terms.pay(Counter(objects)), donation)
    prices = [rates.label_cents.get(label, rates.object_cents) for label in objects]
    assert sum(shares.values()) == rates.base_cents + rates.completion_cents + sum(prices)
    assert all(amount > 0 for amount in shares.values())
    assert shares.get("over_cap", 0) == sum(sorted(prices)[: max(len(prices) - rates.paid_objects, 0)])
    assert (
        sum(amount + terms.fee(share, amount) for share, amount in shares.items() if share != "over_cap")
        <= terms.reserve
    )
    assert not terms.market or shares.get("reward", 0) == rates.base_cents
    assert (terms.charity and donation != "none") or "donation" not in shares


@given(terms, objects, st.floats(0, 1))
def test_limited_terms_fit_the_money_that_is_left_and_hold_the_rest(terms, objects, share):
    left = terms.least_cost + int(share * (terms.reserve - terms.least_cost))
    limited, whole = terms.within(left), terms.pay(Counter(objects))
    pay = limited.pay(Counter(objects))
    assert limited.cost(pay.cents) <= limited.reserve <= left
    assert pay.cents + pay.held_cents == whole.cents + whole.held_cents
    assert pay.cents == whole.cents or terms.cost(whole.cents) > left


def test_yen_come_in_whole_units():
    terms = Terms(rates=Rates(currency="JPY", base_cents=1500, object_cents=100), charity="Food")
    assert terms.shares(terms.pay({}), "half") == {"reward": 800, "donation": 700}
    assert terms.within(1750).reserve == 1700
    assert [format_amount(*each) for each in ((800, "JPY"), (750, "JPY"), (800, "USD"))] == [
        "8",
        "7.50",
        "8.00",
    ]


def test_donations_and_fees_round_as_stated():
    direct = Terms(rates=Rates(base_cents=10, object_cents=5), charity="Food")
    market = direct.model_copy(update={"market": "prolific", "fee_permille": 428})
    assert direct.shares(direct.pay({"a": 1}), "half") == {"reward": 8, "donation": 7}
    assert direct.shares(direct.pay({"a": 1}), "all") == {"donation": 15}
    assert market.shares(market.pay({"a": 1}), "all") == {"reward": 10, "donation": 5}
    assert [market.fee("bonus", amount) for amount in (0, 1, 125, 1000)] == [0, 1, 54, 428]


@given(terms, objects, objects, objects)
def test_however_often_work_is_redone_no_object_is_paid_twice(terms, first, second, third):
    def total(terms, labels):
        pay = terms.pay_for((label, False) for label in labels)
        assert 0 <= pay.cents <= terms.reserve
        return pay.cents + pay.held_cents

    def worth(labels):
        return sum(terms.rates.prices(Counter(labels)))

    redo = terms.for_redo(Counter(first))
    assert total(redo, first + second) == worth(second)
    assert total(redo, second) == max(worth(second) - worth(first), 0)
    assert total(redo.for_redo(Counter(second)), first) == 0
    assert total(redo.for_redo(Counter(first + second)), first + second + third) == worth(third)


def test_the_forecast_scales_a_pilot_up():
    seen = forecast([80, 100, 90], 0.1, spent=300, unfinished=50, limit=2300, job_cents=100, hourly_cents=900)
    assert (seen.segment_cents, seen.total_cents, seen.covered_segments) == (100, 5300, 20)
    assert seen.range_cents == (4757, 5843)
    assert forecast([], 0.1, 0, 50, None, 100, None) is None


@given(st.text(min_size=1), st.sampled_from([0.05, 0.1, 0.15, 0.5]))
def test_rechecks_come_at_the_set_rate_with_no_long_gap(account, share):
    due = [number for number in range(200) if is_recheck(account, number, share)]
    assert abs(len(due) - 200 * share) <= 1 + 200 * share * share / 2
    assert max(later - earlier for earlier, later in zip([0, *due], due, strict=False)) <= 2 / share + 1


# For "f", two fall in a row by chance. Two early ones follow, and only one takes the place of a later one.
@pytest.mark.parametrize(("account", "rechecks"), [*((account, 30) for account in "abcde"), ("f", 31)])
def test_the_first_recheck_comes_early_and_adds_nothing_to_the_rate(account, rechecks):
    done = []
    while len(done) < 300:
        done.append("recheck" if is_recheck_due(account, done, 0.1) else "pool")
    assert "recheck" in done[:7]
    assert (done[:10].count("recheck"), done.count("recheck")) == (1, rechecks)


@given(st.text(min_size=1), st.integers(0, 40), st.integers(2, 4))
def test_a_worker_who_worked_off_a_strike_is_checked_as_soon_as_a_newcomer(account, earlier, in_a_row):
    done = ["pool"] * earlier + ["recheck"] * in_a_row
    assert any(is_recheck_due(account, done + ["pool"] * since, 0.1) for since in range(7))


def test_neither_missed_nor_extra_rechecks_pile_up():
    assert is_recheck_due("a", ["recheck"] * 50 + ["pool"] * 21, 0.1)
    assert is_recheck_due("a", ["recheck", "pool"] * 25 + ["pool"] * 20, 0.1)
    done = ["recheck"] + ["pool"] * 89
    while len(done) < 100:
        done.append("recheck" if is_recheck_due("a", done, 0.1) else "pool")
    assert done[90:].count("recheck") <= 2
