import random
from dataclasses import replace

import pytest

from keytrack_turk.quality.record import Border, GoldResult, GoldStats, JobRecord
from keytrack_turk.quality.verdict import verdict

GOOD = JobRecord(objects=5, boxes=1000, keys=30, middle_keys=15, seconds=300)
TEST = replace(GOOD, gold=GoldResult(True, True, 1))
PASSED = replace(GOOD, gold=GoldResult(False, True, 1))
FAILED = replace(GOOD, gold=GoldResult(False, False, 0.6))
BROKEN = replace(GOOD, breaks=3)


def with_neighbour(neighbour, found):
    return replace(GOOD, borders=(Border(str(neighbour), 4, found),))


def state(*jobs):
    result = verdict([TEST, *jobs])
    return "flagged" if result.flags else "doubted" if result.in_doubt else "trusted"


@pytest.mark.parametrize(
    "sign",
    [
        [FAILED],
        [BROKEN],
        [with_neighbour(1, 3)],
        *([replace(GOOD, **{less: 4})] * 2 for less in ("seconds", "keys", "middle_keys")),
    ],
    ids=["gold", "break", "overlap", "time", "edits", "middle"],
)
def test_a_sign_asks_for_gold_and_passing_it_clears_the_doubt(sign):
    assert [state(GOOD), state(*sign), state(*sign, *[PASSED] * 3)] == ["trusted", "doubted", "trusted"]
    assert verdict([TEST, *sign]).score < verdict([TEST, GOOD]).score == 1


def test_neither_a_long_good_record_nor_clean_overlaps_hide_failed_gold():
    clean = [with_neighbour(n, 4) for n in range(20)]
    assert state(*[PASSED] * 20, FAILED, *clean, FAILED, *clean) == "doubted"
    result = verdict([*[PASSED] * 20, FAILED, *clean, FAILED, *clean, FAILED, PASSED, PASSED])
    assert result.flags == ("Failed 3 of 25 hidden gold segments.",)


def test_cheats_are_flagged_without_any_gold():
    assert verdict([BROKEN] * 4).flags == ("12 of 20 tracks end just where another begins.",)
    assert "Lacks 6 of the 24" in verdict([with_neighbour(n, 3) for n in range(6)]).flags[0]


def test_one_neighbour_cannot_flag_anyone():
    assert state(*[with_neighbour("inventive", 1)] * 30) == "doubted"


@pytest.mark.parametrize(
    ("here", "anywhere"), [(GoldStats(30, 30), GoldStats(300, 40)), (GoldStats(), GoldStats(30, 30))]
)
def test_gold_that_everyone_fails_flags_nobody(here, anywhere):
    assert state(*[replace(GOOD, gold=GoldResult(False, False, 0.6, here, anywhere))] * 10) == "doubted"


def test_a_fast_worker_is_checked_for_a_while_and_never_flagged():
    fast = replace(GOOD, seconds=30)
    assert state(*[fast] * 50) == "doubted"
    assert state(fast, fast, *[PASSED] * 3, *[fast] * 50) == "trusted"


def test_someone_who_has_learnt_to_work_faster_proves_it_once():
    fast = replace(GOOD, seconds=30)
    assert state(fast, fast, replace(PASSED, seconds=30), *[fast] * 50) == "trusted"


def flagged_share(fails, lacks, jobs, workers=200):
    """Simulated careers, with a recheck in every ten jobs and whenever the verdict asks for one."""
    chance, flagged = random.Random(0), 0
    for _ in range(workers):
        history, result = [TEST], verdict([TEST])
        while len(history) <= jobs and not result.flags:
            if result.in_doubt or len(history) % 10 == 5:
                history.append(FAILED if chance.random() < fails else PASSED)
            else:
                history.append(with_neighbour(len(history), 4 - (chance.random() < lacks)))
            result = verdict(history)
        flagged += bool(result.flags)
    return flagged / workers


def test_honest_slips_are_told_from_a_habit():
    assert flagged_share(fails=0.05, lacks=0.05, jobs=40) <= 0.01
    assert flagged_share(fails=0.7, lacks=0, jobs=40) >= 0.9
