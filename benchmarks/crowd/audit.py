"""Compares the server's flags and ledger with what the simulated workers really did and received."""

from collections import Counter
from math import nextafter
from statistics import median

from benchmarks.crowd import behaviours
from benchmarks.crowd.operator import BUDGET_CENTS, SimulatedOperator
from benchmarks.crowd.workers import Worker
from benchmarks.report import Report
from keytrack.domain.grading import GradeRules

MOST_RECHECKS = 15


async def audit_workers(report: Report, operator: SimulatedOperator, crowd: list[Worker]) -> None:
    qualified = {worker["name"] for worker in await operator.get("workers") if worker["qualified"]}
    careful, sloppy = (
        {each.entry_point.name for each in crowd if each.behaviour is behaviour}
        for behaviour in (behaviours.careful, behaviours.sloppy)
    )
    report.at_least("careful workers qualified", len(careful & qualified), len(careful))
    report.at_most(f"sloppy workers qualified, of {len(sloppy)}", len(sloppy & qualified), 0)
    report.at_most("careful workers flagged", len(careful & operator.flagged.keys()), 0)
    report.note(
        "  their faults, per 100 objects", _fault_rate([w for w in crowd if w.entry_point.name in careful])
    )
    kinds = Counter(
        job["kind"]
        for job in await operator.get("jobs?state=accepted&limit=10000")
        if job["worker"] in careful
    )
    after_tests = kinds.total() - kinds["test"]
    report.note("  their jobs after the test", after_tests)
    rechecks = 100 * (after_tests - kinds["pool"]) / max(after_tests, 1)
    report.at_most("  rechecks, per 100 of those", rechecks, nextafter(MOST_RECHECKS, 0))
    for behaviour in behaviours.ALL_CHEATS:
        cheats = [each for each in crowd if each.behaviour is behaviour]
        # Taken together, their jobs would not pass the gold standard.
        wrong = [each for each in cheats if each.faults > GradeRules().wrong_tracks * each.objects]
        took = [
            operator.flagged[each.entry_point.name]
            for each in wrong
            if each.entry_point.name in operator.flagged
        ]
        report.at_least(
            f"{behaviour.__name__.replace('_', ' ')}: flagged, of those of {len(cheats)} who are wrong",
            len(took),
            len(wrong),
        )
        report.note("  their faults, per 100 objects", _fault_rate(cheats))
        if took:
            report.note("  jobs it took, median", median(took))
            report.note("  jobs it took, most", max(took))
        for each in wrong:
            if each.entry_point.name not in operator.flagged:
                report.note("  jobs done by one who was not flagged", each.jobs - 1)


def audit_spare_accounts(report: Report, crowd: list[Worker], repeating: list[Worker]) -> None:
    report.at_most(
        "most gold segments that a spare account saw", max(len(each.known_media) for each in crowd), 1
    )
    paid = sum(each.jobs for each in repeating)
    report.at_most(f"accounts paid for one answer, of {len(repeating)}", paid, 1)


def _fault_rate(workers: list[Worker]) -> float:
    return 100 * sum(each.faults for each in workers) / max(sum(each.objects for each in workers), 1)


async def audit_money(report: Report, operator: SimulatedOperator, crowd: list[Worker]) -> None:
    booked: Counter[str] = Counter()
    fees = 0
    for line in await operator.get("ledger?limit=10000"):
        if line["event"] == "paid":
            booked[line["worker"]] += line["cents"]
            fees += line["fee_cents"]
    received, payments = Counter(operator.paid_by_hand), operator.site.payments if operator.site else []
    for payment in payments:
        received[payment.worker] += payment.cents
    promised = Counter({each.entry_point.name: each.promised_cents for each in crowd})
    fee_error = abs(fees - sum(payment.fee for payment in payments))
    report.at_most("paid, with fees", booked.total() + fees, BUDGET_CENTS, "cents")
    report.at_most(
        "ledger against provider, by worker", _difference(booked, received) + fee_error, 0, "cents"
    )
    report.at_most("pay shown against pay received, by worker", _difference(promised, received), 0, "cents")
    if operator.site:
        # Pay over the cap, once released, is a second bonus on its assignment.
        assignments = {job["id"]: job["assignment"] for job in await operator.get("jobs?limit=10000")}
        owed = Counter(
            (assignments[each["job_id"]], each["share"] == "reward", each["cents"])
            for each in await operator.get("payments?limit=10000")
        )
        twice = (Counter((each.assignment, each.is_reward, each.cents) for each in payments) - owed).total()
        report.at_most(f"paid twice, of {len(payments)} payments", twice, 0)
        report.at_least("replies dropped after they took effect", operator.site.lost.total(), 1)
        report.note("  of payments", sum(operator.site.lost[name] for name in operator.site.paying))
        report.note("payments left for the operator to decide", len(operator.sent_again))


def _difference(ours: Counter[str], theirs: Counter[str]) -> int:
    return (ours - theirs).total() + (theirs - ours).total()
