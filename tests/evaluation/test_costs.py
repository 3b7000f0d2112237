import pytest

from keytrack_tracker.evaluation.costs import Point, Prices, cheapest, every_interval, most_accurate

# Sections 6.2 and 6.4 of the paper: the basketball game takes 40 hours at 0.12 s an object-frame, an hour
# costs $0.085, and labelling every frame would cost $5,947. HOG4 takes three times as long as HOG8.
OBJECT_FRAMES = round(40 * 3600 / 0.12)
PAPER = Prices(key_frame=5947 / OBJECT_FRAMES, cpu_hour=0.085, object_frames=OBJECT_FRAMES)
HOG4 = [
    Point("hog4", 50, 0.02, 0.2, 0.36),
    Point("hog4", 100, 0.01, 0.3, 0.36),
    Point("hog4", 200, 0.005, 0.5, 0.36),
]
HOG8 = [
    Point("hog8", 35, 0.028, 0.2, 0.12),
    Point("hog8", 71, 0.014, 0.3, 0.12),
    Point("hog8", 200, 0.005, 0.6, 0.12),
]


def test_hog4_saves_17_dollars_on_the_basketball_game_at_30_percent_error():
    hog4, hog8 = cheapest([HOG8, HOG4], PAPER, 0.3)
    assert (hog4.method, hog4.interval, hog8.method) == ("hog4", 100, "hog8")
    costs = [cost(point) for point in (hog4, hog8) for cost in (PAPER.people, PAPER.cpu, PAPER.total)]
    assert costs == pytest.approx([59.47, 10.20, 69.67, 83.25, 3.40, 86.65], abs=0.01)
    assert round(PAPER.total(hog8) - PAPER.total(hog4)) == 17


def test_dearer_computers_turn_the_choice_round():
    dear = Prices(PAPER.key_frame, 4 * PAPER.cpu_hour, OBJECT_FRAMES)
    assert [point.method for point in cheapest([HOG4, HOG8], dear, 0.3)] == ["hog8", "hog4"]


def test_a_budget_buys_the_least_error_that_it_covers():
    best, other = most_accurate([HOG8, HOG4], PAPER, 69.68)
    assert (best.method, best.interval, best.error) == ("hog4", 100, 0.3)
    assert other.error > 0.3
    assert 68 < PAPER.total(other) <= 69.68


def test_nothing_is_promised_beyond_what_was_measured():
    assert cheapest([HOG4, HOG8], PAPER, 0.19) == []
    assert [point.method for point in most_accurate([HOG4, HOG8], PAPER, 35)] == ["hog8"]


def test_intervals_between_the_measured_ones_are_read_off_a_log_scale():
    point = every_interval([Point("m", 10, 0.1, 0.0, 1), Point("m", 40, 0.025, 0.2, 3)])[10]
    assert (point.interval, point.keys, point.error, point.cpu_seconds) == pytest.approx((20, 0.05, 0.1, 2))


def test_a_lucky_dip_is_not_recommended():
    curve = [Point("m", 10, 0.1, 0.0, 0), Point("m", 40, 0.025, 0.2, 0), Point("m", 80, 0.0125, 0.05, 0)]
    assert cheapest([curve], PAPER, 0.101)[0].interval == 20
