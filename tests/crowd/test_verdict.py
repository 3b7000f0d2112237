import pytest

from keytrack.domain.verdict import Border, GoldResult, verdict


def of_gold(results):
    return verdict([GoldResult(each == "+", {"+": 1, "-": 0.8, "0": 0.4}[each]) for each in results], ())


@pytest.mark.parametrize(
    ("results", "strikes"),
    [
        ("", 0),
        ("-", 1),
        ("0", 2),
        ("0-", 3),
        ("-+", 0),
        ("--+-", 2),
        ("--+--", 3),
        ("+++++---", 3),
        ("---++", 3),
    ],
)
def test_a_pass_takes_a_strike_off_but_earns_no_credit_and_lifts_no_flag(results, strikes):
    result = of_gold(results)
    assert (result.strikes, bool(result.flags)) == (strikes, strikes == 3)


def test_a_test_alone_gives_no_score():
    assert verdict([GoldResult(True, None)], ()).score is None


def test_overlaps_flag_without_any_gold_but_not_those_of_one_neighbour():
    lacking = [Border(name, 4, 3) for name in "aaaab"]
    assert verdict((), lacking).flags == ("Lacks objects that others boxed in 5 of 5 overlaps.",)
    assert verdict((), lacking[1:]).flags == verdict((), lacking[:1] * 30).flags == ()
    assert verdict((), [each for one in lacking for each in (one, Border("c", 4, 4))]).flags == ()
