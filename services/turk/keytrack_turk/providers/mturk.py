"""Amazon Mechanical Turk. An offer is a HIT whose question is keytrack's page, in a frame."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from keytrack.domain.currencies import format_amount
from keytrack_turk.providers.interface import (
    HOURS_ALLOWED,
    AssignmentStatus,
    Group,
    Offer,
    Posted,
    Refused,
    RemoteAssignment,
    Transfer,
)
from keytrack_turk.providers.mturk_api import MTurkApi

LIFETIME = timedelta(days=14)
AUTO_APPROVAL = timedelta(days=30)  # The longest that MTurk allows.
LAG = timedelta(hours=1)  # An assignment can be hidden for minutes after it is handed in.
QUESTION = (
    '<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/'
    '2006-07-14/ExternalQuestion.xsd"><ExternalURL>{}</ExternalURL><FrameHeight>0</FrameHeight>'
    "</ExternalQuestion>"  # A height of 0 fills the window.
)


class MTurk:
    max_slots = 1  # A worker may take only one assignment of a HIT, and good workers should take many.

    def __init__(self, api: MTurkApi, submit_url: str) -> None:
        self._api, self._submit_url = api, submit_url
        self._qualifications: dict[str, str] = {}

    async def post(self, offer: Offer) -> Posted:
        if offer.currency != "USD":
            raise Refused(f"Mechanical Turk pays in USD, and the project in {offer.currency}.")
        not_blocked = {
            "QualificationTypeId": await self._qualification(offer.project_id, "blocked"),
            "Comparator": "DoesNotExist",
            "ActionsGuarded": "DiscoverPreviewAndAccept",
        }
        reply = await self._api.call(
            "create_hit",
            Title=offer.title[:128],
            Description=offer.description[:2000],
            Keywords="video, annotation, boxes, tracking",
            Question=QUESTION.format(escape(offer.url)),
            Reward=format_amount(offer.reward_cents),
            MaxAssignments=offer.slots,
            LifetimeInSeconds=int(LIFETIME.total_seconds()),
            AssignmentDurationInSeconds=HOURS_ALLOWED * 3600,
            AutoApprovalDelayInSeconds=int(AUTO_APPROVAL.total_seconds()),
            QualificationRequirements=[not_blocked],
            RequesterAnnotation=offer.id,
            UniqueRequestToken=offer.id,
        )
        return Posted(reply["HIT"]["HITId"], self._submit_url, "POST")

    async def find(self, offer_id: str) -> Posted | None:
        for hit in await self._api.list("list_hits", "HITs"):
            if hit.get("RequesterAnnotation") == offer_id:
                return Posted(hit["HITId"], self._submit_url, "POST")
        return None

    async def is_open(self, market_id: str) -> bool:
        hit = await self._hit(market_id)
        return hit is not None and hit["HITStatus"] in ("Assignable", "Unassignable")

    async def withdraw(self, market_id: str) -> None:
        hit, past = await self._hit(market_id), datetime.now(UTC) - timedelta(minutes=5)
        if hit and hit["Expiration"] > past:
            await self._api.call("update_expiration_for_hit", HITId=market_id, ExpireAt=past)

    async def admit(self, assignment: RemoteAssignment) -> None:
        """MTurk does not say who holds an assignment until it is handed in, only that somebody does."""
        if not re.fullmatch("A[A-Z0-9]{1,63} [A-Z0-9]{1,64}", f"{assignment.worker} {assignment.id}"):
            raise Refused("These are not Mechanical Turk ids.")
        if found := await self._assignment(assignment):
            if not _matches_claim(found, assignment):
                raise Refused("This assignment has been handed in already.")
        elif not (hit := await self._hit(assignment.market_id)) or not hit["NumberOfAssignmentsPending"]:
            raise Refused("Nobody has accepted this HIT. If you just did, reload the page.")

    async def status(self, assignment: RemoteAssignment) -> AssignmentStatus:
        if found := await self._assignment(assignment):
            is_good = _matches_claim(found, assignment) and found["AssignmentStatus"] != "Rejected"
            return "handed_in" if is_good else "gone"
        hit = await self._hit(assignment.market_id)
        if not hit or datetime.now(UTC) > hit["Expiration"] + timedelta(hours=HOURS_ALLOWED) + LAG:
            return "gone"
        if hit["HITStatus"] == "Assignable" and hit["MaxAssignments"] == 1:
            return "gone"  # It was given back.
        handed_in = await self._api.list(
            "list_assignments_for_hit", "Assignments", HITId=assignment.market_id
        )
        others = [each for each in handed_in if each["AssignmentId"] != assignment.id]
        return "gone" if len(others) >= hit["MaxAssignments"] else "working"

    def may_repeat(self, transfer: Transfer) -> bool:
        return True  # A second approval is an error, and so is a second bonus with the same token.

    async def pay(self, transfer: Transfer) -> bool:
        assignment = transfer.assignment
        try:
            if transfer.is_reward:
                await self._api.call(
                    "approve_assignment", AssignmentId=assignment.id, RequesterFeedback=transfer.note
                )
            else:
                await self._api.call(
                    "send_bonus",
                    WorkerId=assignment.worker,
                    AssignmentId=assignment.id,
                    BonusAmount=format_amount(transfer.cents),
                    Reason=f"{transfer.note} [{transfer.id}]",
                    UniqueRequestToken=transfer.id,
                )
        except Refused:
            with suppress(Refused):  # The first refusal says more.
                if await self.was_paid(transfer):
                    return True
            raise
        return True

    async def was_paid(self, transfer: Transfer) -> bool:
        if transfer.is_reward:
            found = await self._assignment(transfer.assignment)
            return found is not None and found["AssignmentStatus"] == "Approved"
        paid = await self._api.list(
            "list_bonus_payments", "BonusPayments", AssignmentId=transfer.assignment.id
        )
        return any(bonus["Reason"].endswith(f"[{transfer.id}]") for bonus in paid)

    async def grant(self, project_id: str, worker: str, group: Group) -> None:
        await self._api.call(
            "associate_qualification_with_worker",
            QualificationTypeId=await self._qualification(project_id, group),
            WorkerId=worker,
            IntegerValue=1,
            SendNotification=False,
        )

    async def notify(self, assignment: RemoteAssignment, subject: str, text: str) -> None:
        reply = await self._api.call(
            "notify_workers", WorkerIds=[assignment.worker], Subject=subject, MessageText=text
        )
        for failure in reply.get("NotifyWorkersFailureStatuses", ()):
            raise Refused(f"Mechanical Turk refused: {failure['NotifyWorkersFailureMessage']}")

    async def _qualification(self, project_id: str, group: Group) -> str:
        # Workers can read these names, so they tell of neither a test nor a block.
        name = f"keytrack {project_id} {'member' if group == 'qualified' else 'finished'}"
        if name not in self._qualifications:
            kind = await self._find_qualification(project_id, name)
            if kind is None:
                about = {"Description": "Video annotation.", "QualificationTypeStatus": "Active"}
                try:
                    created = await self._api.call("create_qualification_type", Name=name, **about)
                    kind = created["QualificationType"]
                except Refused:  # MTurk refuses a name that another call has created since the search.
                    if (kind := await self._find_qualification(project_id, name)) is None:
                        raise
            self._qualifications[name] = kind["QualificationTypeId"]
        return self._qualifications[name]

    async def _find_qualification(self, project_id: str, name: str) -> Any:
        search = {"Query": project_id, "MustBeRequestable": False, "MustBeOwnedByCaller": True}
        kinds = await self._api.list("list_qualification_types", "QualificationTypes", **search)
        return next((kind for kind in kinds if kind["Name"] == name), None)

    async def _hit(self, market_id: str) -> Any:
        return await self._api.get("get_hit", "HIT", HITId=market_id)

    async def _assignment(self, assignment: RemoteAssignment) -> Any:
        return await self._api.get("get_assignment", "Assignment", AssignmentId=assignment.id)


def _matches_claim(found: Any, assignment: RemoteAssignment) -> bool:
    """Whether the assignment that MTurk reports has the claimed HIT, worker and nonce."""
    answers = ElementTree.fromstring(found["Answer"])
    fields = {each.findtext("{*}QuestionIdentifier"): each.findtext("{*}FreeText") for each in answers}
    claimed = assignment.market_id, assignment.worker, assignment.nonce
    return (found["HITId"], found["WorkerId"], fields.get("nonce")) == claimed
