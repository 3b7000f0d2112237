"""Prolific. An offer is what Prolific calls a study, and an assignment what it calls a submission."""

import asyncio
import hashlib
import html
import re
from contextlib import suppress
from typing import Any

import httpx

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
    UnknownId,
)
from keytrack_turk.providers.prolific_api import ProlificApi
from keytrack_turk.providers.settings import ProlificSettings

URL_PARAMETERS = "&workerId={{%PROLIFIC_PID%}}&hitId={{%STUDY_ID%}}&assignmentId={{%SESSION_ID%}}"
UNLIMITED = -1
RECRUITING = ("SCHEDULED", "PUBLISHING", "ACTIVE", "PAUSED")
STATUSES: dict[str, AssignmentStatus] = {
    "RESERVED": "working",
    "ACTIVE": "working",
    "UNKNOWN": "working",  # It is asked about again, until its time is up.
    "AWAITING REVIEW": "handed_in",
    "APPROVED": "handed_in",
    "PARTIALLY APPROVED": "gone",
    "REJECTED": "gone",
    "RETURNED": "gone",
    "SCREENED OUT": "gone",
    "TIMED-OUT": "gone",
}


class Prolific:
    max_slots = 100

    def __init__(self, api: ProlificApi, settings: ProlificSettings) -> None:
        self._api, self._settings = api, settings
        self._groups: dict[str, str] = {}
        self._making_group = asyncio.Lock()  # Prolific has no guard against making one twice.

    async def post(self, offer: Offer) -> Posted:
        study = await self._draft(offer)
        try:
            await self._api.post(f"studies/{study['id']}/transition/", action="PUBLISH")
        except Refused:
            with suppress(Refused, httpx.HTTPError):  # Or every try would leave a draft behind.
                await self._api.delete(f"studies/{study['id']}/")
            raise
        return self._posted(study)

    async def find(self, offer_id: str) -> Posted | None:
        for study in await self._api.all(f"projects/{self._settings.project}/studies/"):
            if study["internal_name"] == offer_id and study["status"] != "UNPUBLISHED":
                return self._posted(study)
        return None

    def _posted(self, study: Any) -> Posted:
        site = str(self._settings.worker_site).rstrip("/")
        return Posted(study["id"], f"{site}/submissions/complete?cc={_code(study['internal_name'])}", "GET")

    async def _draft(self, offer: Offer) -> Any:
        wallet = await self._api.get(f"workspaces/{self._settings.workspace}/balance/")
        if (currency := wallet["currency_code"]) != offer.currency:
            raise Refused(f"The Prolific workspace pays in {currency}, and the project in {offer.currency}.")
        if wallet["available_balance"] < offer.slots * (offer.reward_cents + offer.fee_cents):
            raise Refused("The Prolific workspace has insufficient funds.")
        blocked = await self._group(offer.project_id, "blocked")
        reply = await self._api.post(
            "studies/",
            project=self._settings.project,
            name=offer.title,
            internal_name=offer.id,
            description=html.escape(offer.description),
            external_study_url=offer.url + URL_PARAMETERS,
            prolific_id_option="url_parameters",
            completion_codes=[
                {
                    "code": _code(offer.id),
                    "code_type": "COMPLETED",
                    "actions": [{"action": "MANUALLY_REVIEW"}],
                }
            ],
            total_available_places=offer.slots,
            reward=offer.reward_cents,
            estimated_completion_time=offer.expected_minutes,
            maximum_allowed_time=max(HOURS_ALLOWED * 60, 3 * offer.expected_minutes),
            device_compatibility=["desktop"],
            submissions_config={"max_submissions_per_participant": UNLIMITED},
            filters=[{"filter_id": "participant_group_blocklist", "selected_values": [blocked]}],
        )
        return reply.json()

    async def is_open(self, market_id: str) -> bool:
        if (await self._api.get(f"studies/{market_id}/"))["status"] in RECRUITING:
            return True
        counts = await self._api.get(f"studies/{market_id}/submissions/counts/")
        return bool(counts["ACTIVE"] or counts["RESERVED"])

    async def withdraw(self, market_id: str) -> None:
        if (await self._api.get(f"studies/{market_id}/"))["status"] in RECRUITING:
            await self._api.post(f"studies/{market_id}/transition/", action="STOP")

    async def admit(self, assignment: RemoteAssignment) -> None:
        if await self.status(assignment) == "gone":
            raise Refused("Prolific does not know this submission as yours, or it has ended.")

    async def status(self, assignment: RemoteAssignment) -> AssignmentStatus:
        submission = await self._submission(assignment)
        return STATUSES[submission["status"]] if submission else "gone"

    def may_repeat(self, transfer: Transfer) -> bool:
        return transfer.is_reward

    async def pay(self, transfer: Transfer) -> bool:
        assignment = transfer.assignment
        if transfer.is_reward:
            await self._api.post(f"submissions/{assignment.id}/transition/", action="APPROVE")
            return True
        row = f"{assignment.id},{format_amount(transfer.cents)}"  # Everywhere else Prolific counts cents.
        try:
            reply = await self._api.post(
                "submissions/bonus-payments/", study_id=assignment.market_id, csv_bonuses=row
            )
        except httpx.HTTPError as error:  # Setting a bonus up pays nothing.
            raise Refused(f"Prolific did not set the bonus up: {error!r}") from error
        bonus = reply.json()
        if bonus["amount"] != transfer.cents:
            raise Refused(f"Prolific would pay {bonus['amount']} cents in place of {transfer.cents}.")
        await self._api.post(f"bulk-bonus-payments/{bonus['id']}/pay/")
        return False

    async def was_paid(self, transfer: Transfer) -> bool:
        """Bonuses have no ids there, and are listed minutes late: False is no proof that none was paid."""
        submission = await self._submission(transfer.assignment)
        if submission is None:
            return False
        if transfer.is_reward:
            return bool(submission["status"] == "APPROVED")
        listed: list[int] = submission.get("bonus_payments") or []
        return listed.count(transfer.cents) > transfer.earlier_bonuses.count(transfer.cents)

    async def grant(self, project_id: str, worker: str, group: Group) -> None:
        group_id = await self._group(project_id, group)
        await self._api.post(f"participant-groups/{group_id}/participants/", participant_ids=[worker])

    async def notify(self, assignment: RemoteAssignment, subject: str, text: str) -> None:
        body = f"{subject}\n\n{text}"
        await self._api.post(
            "messages/", recipient_id=assignment.worker, study_id=assignment.market_id, body=body
        )

    async def _group(self, project_id: str, group: Group) -> str:
        name, workspace = f"keytrack {project_id} {group}", self._settings.workspace
        async with self._making_group:
            if name not in self._groups:
                groups = await self._api.all("participant-groups/", workspace_id=workspace, active="true")
                found = next((each for each in groups if each["name"] == name), None)
                if found is None:
                    found = (
                        await self._api.post("participant-groups/", name=name, workspace_id=workspace)
                    ).json()
                self._groups[name] = found["id"]
        return self._groups[name]

    async def _submission(self, assignment: RemoteAssignment) -> Any:
        """Prolific's record of the assignment. None unless it is this worker's, in this study."""
        # It comes from a browser, and goes in a path.
        if not re.fullmatch("[0-9a-f]{24}", assignment.id):
            return None
        try:
            found = await self._api.get(f"submissions/{assignment.id}/")
        except UnknownId:
            return None
        return (
            found
            if (found["study_id"], found["participant"]) == (assignment.market_id, assignment.worker)
            else None
        )


def _code(offer_id: str) -> str:
    """The study's completion code. All its participants get the same, so it proves nothing."""
    return hashlib.sha256(offer_id.encode()).hexdigest()[:8].upper()
