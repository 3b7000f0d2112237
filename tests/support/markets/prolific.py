"""A stand-in for Prolific, with the rules and errors of its API reference."""

import json
import math
import re
import secrets
import threading
import time
from collections import Counter
from decimal import Decimal
from urllib.parse import urlencode

from tests.support.markets.base import PAGE_SIZE, Rejection, Slot, StandIn

TOKEN, WORKSPACE, PROJECT = "not-a-real-token", "a" * 24, "b" * 24
LEAST_HOURLY_CENTS = 800
IN_HAND, DONE = ("RESERVED", "ACTIVE"), ("AWAITING REVIEW", "APPROVED")
ROUTES = {
    f"GET workspaces/{WORKSPACE}/balance/": "get_balance",
    f"GET projects/{PROJECT}/studies/": "list_studies",
    "POST studies/": "create_study",
    r"GET studies/(\w+)/": "get_study",
    r"DELETE studies/(\w+)/": "delete_study",
    r"POST studies/(\w+)/transition/": "transition_study",
    r"GET studies/(\w+)/submissions/counts/": "count_submissions",
    "POST submissions/bonus-payments/": "set_up_bonus",
    r"POST bulk-bonus-payments/(\w+)/pay/": "pay_bonus",
    r"GET submissions/(\w+)/": "get_submission",
    r"POST submissions/(\w+)/transition/": "approve",
    "POST messages/": "send_message",
    "GET participant-groups/": "list_groups",
    "POST participant-groups/": "create_group",
    r"POST participant-groups/(\w+)/participants/": "add_to_group",
}


def _require(condition, detail, status=400):
    if not condition:
        raise Rejection(status, {"error": {"status": status, "title": "Error", "detail": detail}})


def _find(things, id):
    _require(id in things, "Not found.", 404)
    return things[id]


def _add(things, **fields):
    id = secrets.token_hex(12)
    things[id] = {"id": id, **fields}
    return things[id]


class ProlificStandIn(StandIn):
    name = "prolific"
    paying = ("approve", "pay_bonus")

    def __init__(self, fee_rate="0.428", **options):
        super().__init__(**options)
        self.fee_rate, self._wallet = Decimal(fee_rate), threading.Lock()
        self.offers, self.submissions, self.groups, self._bonuses = {}, {}, {}, {}

    @property
    def env(self):
        settings = {
            "TOKEN": TOKEN,
            "WORKSPACE": WORKSPACE,
            "PROJECT": PROJECT,
            "ENDPOINT": self.url,
            "WORKER_SITE": self.url,
        }
        return {f"KEYTRACK_PROLIFIC_{name}": value for name, value in settings.items()}

    # The participant's side

    def worker_id(self, number):
        return f"{number:024x}"

    def open_to(self, worker):
        with self.lock:
            return [id for id, study in self.offers.items() if self._admits(study, worker)]

    def accept(self, study_id, worker):
        with self.lock:
            study = self.offers[study_id]
            assert self._admits(study, worker)
            id = _add(self.submissions, study_id=study_id, participant=worker, status="ACTIVE", paid=[])["id"]
            url = study["external_study_url"]
            for name, value in {"PROLIFIC_PID": worker, "STUDY_ID": study_id, "SESSION_ID": id}.items():
                url = url.replace("{{%" + name + "%}}", value)
            return Slot(study_id, worker, id, url)

    def give_back(self, slot):
        self.submissions[slot.assignment]["status"] = "RETURNED"

    def members(self):
        return {group["name"]: set(group["members"]) for group in self.groups.values() if group["members"]}

    def _admits(self, study, worker):
        taken = self._of(study, IN_HAND + DONE)
        own = [each["status"] for each in taken if each["participant"] == worker]
        most = study.get("submissions_config", {}).get("max_submissions_per_participant", 1)
        return (
            study["status"] == "ACTIVE"
            and len(taken) < study["total_available_places"]
            and (most == -1 or len(own) < most)
            and "ACTIVE" not in own
            and all(
                any(worker in self.groups[id]["members"] for id in rule["selected_values"])
                == (rule["filter_id"] == "participant_group_allowlist")
                for rule in study.get("filters", ())
            )
        )

    def _complete(self, request):
        worker = request.headers.get("Cookie", "").removeprefix("worker=")
        for submission in self.submissions.values():
            study = self.offers[submission["study_id"]]
            is_code = request.query.get("cc") in [each["code"] for each in study["completion_codes"]]
            if is_code and (submission["participant"], submission["status"]) == (worker, "ACTIVE"):
                submission["status"] = "AWAITING REVIEW"
                if len(self._of(study, DONE)) == study["total_available_places"]:
                    study["status"] = "AWAITING REVIEW"
                return 200, "Submission complete."
        return 404, "You have no such study in progress."

    def _of(self, study, statuses):
        return [
            s for s in self.submissions.values() if s["study_id"] == study["id"] and s["status"] in statuses
        ]

    # The researcher's side

    def answer(self, request):
        """Two payments that meet at the wallet: the second is turned away."""
        if request.method != "POST" or not re.search("submissions/.*transition|bonus", request.path):
            return super().answer(request)
        if not self._wallet.acquire(blocking=False):
            self.calls["turned away"] += 1
            return 429, {}
        try:
            time.sleep(0.005)
            return super().answer(request)
        finally:
            self._wallet.release()

    def route(self, request):
        if request.path == "/submissions/complete":
            return "hand in", lambda: self._complete(request)
        _require(request.headers.get("Authorization") == f"Token {TOKEN}", "Invalid token.", 401)
        arguments = request.query | json.loads(request.body or "{}")
        for pattern, name in ROUTES.items():
            if found := re.fullmatch(pattern.replace(" ", " /api/v1/"), f"{request.method} {request.path}"):
                return name, lambda: getattr(self, name)(*found.groups(), **arguments)  # noqa: B023
        return _require(False, "Not found.", 404)

    def get_balance(self):
        return 200, {"currency_code": "USD", "available_balance": self.balance}

    def list_studies(self, page="1"):
        return self._page(f"projects/{PROJECT}/studies/", list(self.offers.values()), page)

    def create_study(self, **study):
        for name in ("name", "description", "external_study_url", "prolific_id_option", "completion_codes"):
            _require(study.get(name), {name: ["This field is required."]})
        for name in ("reward", "total_available_places", "estimated_completion_time"):
            _require(type(study.get(name)) is int and study[name] > 0, {name: ["Give a positive integer."]})
        minutes = study["estimated_completion_time"]
        _require(study["reward"] * 60 >= LEAST_HOURLY_CENTS * minutes, {"reward": ["Under $8.00 an hour."]})
        least = 2 + 2 * minutes + 2 * math.sqrt(minutes)
        _require(least <= study.get("maximum_allowed_time", least) < 24 * 60, "Bad maximum_allowed_time.")
        _require(study["project"] == PROJECT, "No such project.")
        return 201, _add(self.offers, status="UNPUBLISHED", **study)

    def get_study(self, id):
        return 200, _find(self.offers, id)

    def delete_study(self, id):
        _require(_find(self.offers, id)["status"] == "UNPUBLISHED", "Only a draft can be deleted.")
        del self.offers[id]
        return 204, ""

    def transition_study(self, id, action):
        study = _find(self.offers, id)
        before, after = {"PUBLISH": ("UNPUBLISHED", "ACTIVE"), "STOP": ("ACTIVE", "AWAITING REVIEW")}[action]
        _require(study["status"] == before, f"A study that is {study['status']} cannot {action}.")
        cost = study["total_available_places"] * self.cost(study["reward"])
        _require(action != "PUBLISH" or cost <= self.balance, "The workspace has insufficient funds.")
        study["status"] = after
        return 200, study

    def count_submissions(self, id):
        counts = Counter(each["status"] for each in self.submissions.values() if each["study_id"] == id)
        return 200, {status: counts[status] for status in (*IN_HAND, *DONE, "RETURNED", "TIMED-OUT")}

    def get_submission(self, id):
        submission = dict(_find(self.submissions, id))
        listed = [cents for when, cents in submission.pop("paid") if when + self.lag <= self.now()]
        return 200, submission | ({"bonus_payments": listed} if listed else {})

    def approve(self, id, action):
        submission = _find(self.submissions, id)
        _require(action == "APPROVE" and submission["status"] in DONE, "It is not awaiting review.")
        if submission["status"] != "APPROVED":
            submission["status"] = "APPROVED"
            self.book(submission["participant"], id, True, self.offers[submission["study_id"]]["reward"])
        return self.get_submission(id)

    def set_up_bonus(self, study_id, csv_bonuses):
        id, units = csv_bonuses.split(",")
        cents = int(Decimal(units) * 100)
        _require(cents > 0 and self.submissions.get(id, {}).get("study_id") == study_id, "Bad csv_bonuses.")
        bonus = _add(self._bonuses, study=study_id, submission=id, amount=cents, fees=self.fee(cents), vat=0)
        return 201, {**bonus, "total_amount": self.cost(cents)}

    def pay_bonus(self, id):
        """It pays again each time."""
        bonus = _find(self._bonuses, id)
        _require(self.cost(bonus["amount"]) <= self.balance, "The workspace has insufficient funds.")
        submission = self.submissions[bonus["submission"]]
        submission["paid"].append((self.now(), bonus["amount"]))
        self.book(submission["participant"], submission["id"], False, bonus["amount"])
        return 202, "The bonus payments will be made in the following minutes."

    def send_message(self, recipient_id, study_id, body):
        took_part = [each["participant"] for each in self._of(_find(self.offers, study_id), IN_HAND + DONE)]
        _require(recipient_id in took_part, "Not your participant.")
        self.messages.append((recipient_id, body))
        return 204, ""

    def list_groups(self, workspace_id, active="true", page="1"):
        groups = [group for group in self.groups.values() if group["workspace_id"] == workspace_id]
        return self._page("participant-groups/", groups, page, workspace_id=workspace_id)

    def create_group(self, name, workspace_id):
        return 201, _add(self.groups, name=name, workspace_id=workspace_id, members=[])

    def add_to_group(self, id, participant_ids):
        members = _find(self.groups, id)["members"]
        members += set(participant_ids) - set(members)
        return 200, {"results": [{"participant_id": each} for each in members]}

    def _page(self, path, items, page, **query):
        start = (int(page) - 1) * PAGE_SIZE
        _require(start < max(len(items), 1), "Invalid page.", 404)
        following = f"{self.url}/api/v1/{path}?{urlencode({**query, 'page': int(page) + 1})}"
        links = {"next": {"href": following if start + PAGE_SIZE < len(items) else None}}
        return 200, {"results": items[start : start + PAGE_SIZE], "_links": links}
