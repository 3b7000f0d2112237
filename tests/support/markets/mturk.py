"""A stand-in for Mechanical Turk, with the rules and errors of its documentation and service model."""

import json
import re
import secrets
from decimal import Decimal
from functools import cache
from urllib.parse import parse_qsl, urlencode
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import botocore.session

from tests.support.markets.base import PAGE_SIZE, Rejection, Slot, StandIn

KEY, SECRET = "AKIDSTANDIN", "not-a-real-secret"
SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
DAY = 86_400


@cache
def _model():
    return botocore.session.get_session().get_service_model("mturk")


def _require(condition, code, message):
    if not condition:
        body = {"__type": "RequestError", "Message": message, "TurkErrorCode": f"AWS.MechanicalTurk.{code}"}
        raise Rejection(400, body)


def _new_id():
    return "3" + secrets.token_hex(15).upper()[:29]


def _page(key, items, NextToken="0", MaxResults=10):
    """As on MTurk, every page but an empty one names a next."""
    found = items[int(NextToken) :][: min(MaxResults, PAGE_SIZE if len(items) < 30 else 100)]
    more = {"NextToken": str(int(NextToken) + len(found))} if found else {}
    return {key: found, "NumResults": len(found), **more}


class MTurkStandIn(StandIn):
    name = "mturk"
    paying = ("ApproveAssignment", "SendBonus")
    fee_rate = Decimal("0.2")

    def __init__(self, **options):
        super().__init__(**options)
        self.offers, self.assignments, self.bonuses = {}, {}, []
        self.types, self.holders, self.emailed = {}, {}, []
        self._held, self._tokens = {}, {}
        self.page = ""  # What the worker site shows.

    @property
    def env(self):
        settings = {
            "ACCESS_KEY_ID": KEY,
            "SECRET_ACCESS_KEY": SECRET,
            "ENDPOINT": self.url,
            "WORKER_SITE": self.url,
        }
        return {f"KEYTRACK_MTURK_{name}": value for name, value in settings.items()}

    # The worker's side

    def worker_id(self, number):
        return f"A{number:013}"

    def open_to(self, worker):
        with self.lock:
            return [
                id
                for id, hit in self.offers.items()
                if self._hit(id)["HITStatus"] == "Assignable"
                and all(each["WorkerId"] != worker for each in self._taken(id))
                and all(
                    (worker in self.holders[need["QualificationTypeId"]]) == (need["Comparator"] == "Exists")
                    for need in hit.get("QualificationRequirements", ())
                )
            ]

    def preview_url(self, hit):
        return self._url(hit, assignmentId="ASSIGNMENT_ID_NOT_AVAILABLE")

    def accept(self, hit, worker):
        with self.lock:
            assert hit in self.open_to(worker)
            id = _new_id()
            deadline = self.now() + self.offers[hit]["AssignmentDurationInSeconds"]
            self.assignments[id] = {
                "AssignmentId": id,
                "HITId": hit,
                "WorkerId": worker,
                "Deadline": deadline,
            }
            self._held[hit].append(self.assignments[id])
            return Slot(
                hit, worker, id, self._url(hit, assignmentId=id, workerId=worker, turkSubmitTo=self.url)
            )

    def give_back(self, slot):
        self.assignments[slot.assignment]["Deadline"] = 0

    def members(self):
        return {self.types[id]["Name"]: workers for id, workers in self.holders.items() if workers}

    def _url(self, hit, **query):
        url = ElementTree.fromstring(self.offers[hit]["Question"]).findtext("{*}ExternalURL")
        return url + ("&" if "?" in url else "?") + urlencode({"hitId": hit, **query})

    def _submit(self, request):
        fields = dict(parse_qsl(request.body.decode()))
        assignment = self.assignments.get(fields.pop("assignmentId", None))
        if not (fields and assignment and assignment["Deadline"] > self.now()) or "Answer" in assignment:
            return 400, "There was a problem submitting your results for this HIT."
        answers = "".join(
            f"<Answer><QuestionIdentifier>{escape(name)}</QuestionIdentifier>"
            f"<FreeText>{escape(text)}</FreeText></Answer>"
            for name, text in fields.items()
        )
        assignment["Answer"] = (
            '<?xml version="1.0" encoding="ASCII"?>'
            f'<QuestionFormAnswers xmlns="{SCHEMAS}/2005-10-01/QuestionFormAnswers.xsd">{answers}'
            "</QuestionFormAnswers>"
        )
        assignment.update(AssignmentStatus="Submitted", SubmitTime=self.now())
        return 200, "The HIT has been submitted."

    # The requester's side

    def route(self, request):
        if request.method == "GET":
            return "browse", lambda: (200, self.page)
        if (request.method, request.path) == ("POST", "/mturk/externalSubmit"):
            return "hand in", lambda: self._submit(request)
        if f"Credential={KEY}/" not in request.headers.get("Authorization", ""):
            body = {"__type": "UnrecognizedClientException", "message": "The security token is invalid."}
            raise Rejection(400, body)
        operation, arguments = request.headers["X-Amz-Target"].split(".")[1], json.loads(request.body)
        shapes = _model().operation_model(operation).input_shape.members
        for name, value in arguments.items():
            rules = shapes[name].metadata
            if isinstance(value, str):
                fits = re.search(rules.get("pattern", ""), value) and len(value) <= rules.get("max", 65_535)
                _require(fits, "ParameterValidationError", f"The value of {name} is not valid.")
        return operation, lambda: (200, getattr(self, operation)(**arguments))

    def CreateHIT(self, UniqueRequestToken=None, MaxAssignments=1, **hit):
        known, when = self._tokens.get(UniqueRequestToken, (None, 0))
        _require(when < self.now() - DAY, "HitAlreadyExists", f'The HIT with ID "{known}" already exists.')
        url = ElementTree.fromstring(hit["Question"]).findtext(
            f"{{{SCHEMAS}/2006-07-14/ExternalQuestion.xsd}}ExternalURL"
        )
        _require(url.startswith("https://"), "InvalidParameterValue", "ExternalURL must use HTTPS.")
        fits = 0 < len(hit["Title"]) <= 128 and 0 < len(hit["Description"]) <= 2000
        _require(fits, "InvalidParameterValue", "The title or description is empty or too long.")
        _require(hit["AutoApprovalDelayInSeconds"] <= 30 * DAY, "InvalidParameterValue", "Over 30 days.")
        self._require_funds(MaxAssignments * self.cost(int(Decimal(hit["Reward"]) * 100)))
        id, expiration = _new_id(), self.now() + hit.pop("LifetimeInSeconds")
        self.offers[id] = {**hit, "HITId": id, "MaxAssignments": MaxAssignments, "Expiration": expiration}
        self._held[id] = []
        if UniqueRequestToken:
            self._tokens[UniqueRequestToken] = id, self.now()
        return self.GetHIT(id)

    def GetHIT(self, HITId):
        return {"HIT": self._hit(HITId)}

    def ListHITs(self, **paging):
        return _page("HITs", [self._hit(id) for id in self.offers], **paging)

    def UpdateExpirationForHIT(self, HITId, ExpireAt):
        self.offers[self._hit(HITId)["HITId"]]["Expiration"] = float(ExpireAt)
        return {}

    def GetAssignment(self, AssignmentId):
        found = self.assignments.get(AssignmentId)
        _require(found, "AssignmentDoesNotExist", f"Assignment {AssignmentId} does not exist.")
        message = "This operation can be called with a status of: Reviewable,Approved,Rejected"
        _require(self._shows(found), "InvalidAssignmentState", message)
        return {"Assignment": found, **self.GetHIT(found["HITId"])}

    def ListAssignmentsForHIT(self, HITId, **paging):
        return _page("Assignments", list(filter(self._shows, self._taken(HITId))), **paging)

    def ApproveAssignment(self, AssignmentId, RequesterFeedback=""):
        found = self.GetAssignment(AssignmentId)["Assignment"]
        message = "This operation can be called with a status of: Submitted"
        _require(found["AssignmentStatus"] == "Submitted", "InvalidAssignmentState", message)
        cents = int(Decimal(self.offers[found["HITId"]]["Reward"]) * 100)
        self._require_funds(self.cost(cents))
        found.update(AssignmentStatus="Approved", RequesterFeedback=RequesterFeedback)
        self.book(found["WorkerId"], AssignmentId, True, cents)
        return {}

    def SendBonus(self, UniqueRequestToken=None, **bonus):
        _require(UniqueRequestToken not in self._tokens, "DuplicateRequest", "The token has been used.")
        found = self.GetAssignment(bonus["AssignmentId"])["Assignment"]
        cents = int(Decimal(bonus["BonusAmount"]) * 100)
        _require(cents and found["WorkerId"] == bonus["WorkerId"], "InvalidParameterValue", "Not valid.")
        self._require_funds(self.cost(cents))
        if UniqueRequestToken:
            self._tokens[UniqueRequestToken] = None, self.now()
        self.bonuses.append(bonus)
        self.book(bonus["WorkerId"], bonus["AssignmentId"], False, cents)
        return {}

    def ListBonusPayments(self, AssignmentId, **paging):
        return _page(
            "BonusPayments", [b for b in self.bonuses if b["AssignmentId"] == AssignmentId], **paging
        )

    def CreateQualificationType(self, **kind):
        is_new = all(other["Name"] != kind["Name"] for other in self.types.values())
        _require(is_new, "QualificationTypeAlreadyExists", "You have already created this name.")
        id = _new_id()
        self.types[id], self.holders[id] = {**kind, "QualificationTypeId": id}, set()
        return {"QualificationType": self.types[id]}

    def ListQualificationTypes(self, MustBeRequestable, MustBeOwnedByCaller, Query="", **paging):
        return _page("QualificationTypes", [t for t in self.types.values() if Query in t["Name"]], **paging)

    def AssociateQualificationWithWorker(
        self, QualificationTypeId, WorkerId, IntegerValue, SendNotification=True
    ):
        self.holders[QualificationTypeId].add(WorkerId)
        self.emailed += [WorkerId] * SendNotification
        return {}

    def NotifyWorkers(self, WorkerIds, Subject, MessageText):
        (worker,) = WorkerIds
        if all(payment.worker != worker for payment in self.payments):
            why = {
                "NotifyWorkersFailureCode": "HardFailure",
                "NotifyWorkersFailureMessage": "Not your worker.",
            }
            return {"NotifyWorkersFailureStatuses": [{**why, "WorkerId": worker}]}
        self.messages.append((worker, f"{Subject}\n\n{MessageText}"))
        return {"NotifyWorkersFailureStatuses": []}

    def _require_funds(self, cents):
        _require(cents <= self.balance, "InsufficientFunds", "This Requester has insufficient funds.")

    def _shows(self, assignment):
        return "Answer" in assignment and assignment["SubmitTime"] + self.lag <= self.now()

    def _taken(self, hit):
        return [each for each in self._held[hit] if "Answer" in each or each["Deadline"] > self.now()]

    def _hit(self, id):
        _require(id in self.offers, "HITDoesNotExist", f"Hit {id} does not exist.")
        hit, taken = self.offers[id], self._taken(id)
        pending = sum("Answer" not in each for each in taken)
        is_free = len(taken) < hit["MaxAssignments"] and hit["Expiration"] > self.now()
        status = "Assignable" if is_free else "Unassignable" if pending else "Reviewable"
        return {**hit, "HITStatus": status, "NumberOfAssignmentsPending": pending}
