"""Checking a project's rates and crowd settings."""

from collections.abc import Sequence
from ipaddress import ip_address

from sqlmodel.ext.asyncio.session import AsyncSession

from keytrack.domain.currencies import check_payable, format_amount
from keytrack.domain.labels import Label
from keytrack.errors import BadInput, Conflict
from keytrack.infra.addresses import is_public
from keytrack.infra.db.tables.projects import Project
from keytrack.infra.settings import Settings
from keytrack.workflow.budget import read_budget


def drop_terms_of_removed(project: Project, labels: Sequence[Label]) -> None:
    """Drops the rate, IoU threshold and classes of each label that is not among `labels`."""
    kept, grading = {label.id for label in labels}, project.crowd.grading
    cents = {label: value for label, value in project.rates.label_cents.items() if label in kept}
    ious = {label: value for label, value in grading.label_iou.items() if label in kept}
    classes = {label: value for label, value in project.proposing.label_classes.items() if label in kept}
    project.proposing = project.proposing.model_copy(update={"label_classes": classes})
    project.rates = project.rates.model_copy(update={"label_cents": cents})
    project.crowd = project.crowd.model_copy(
        update={"grading": grading.model_copy(update={"label_iou": ious})}
    )


def check_terms(settings: Settings, project: Project) -> None:
    crowd, labels = project.crowd, {label.id for label in project.labels}
    for what, keys in (
        ("a rate", project.rates.label_cents),
        ("an IoU", crowd.grading.label_iou),
        ("a list of classes", project.proposing.label_classes),
    ):
        if unknown := keys.keys() - labels:
            raise BadInput(f"There is {what} for {min(unknown)!r}, which is not the id of a label.")
    check_payable(project.rates.currency, *project.rates.amounts)
    if not crowd.live:
        return
    if crowd.market is None:
        raise BadInput("Only a project with a market can be live. Invited workers are paid by hand.")
    if not _is_public_https(settings):
        raise BadInput("A market needs a public HTTPS address. Set KEYTRACK_PUBLIC_URL to it.")
    if crowd.budget_cents is None or not project.rates.base_cents:
        raise BadInput("A live project needs a budget, and a base rate of at least a cent.")


def _is_public_https(settings: Settings) -> bool:
    if settings.public_url is None or settings.public_url.scheme != "https":
        return False
    host = str(settings.public_url.host)
    try:
        return is_public(ip_address(host.strip("[]")))
    except ValueError:
        return "." in host and not host.endswith((".localhost", ".local", ".internal"))


async def check_committed_pay(session: AsyncSession, project: Project, currency_before: str) -> None:
    """Raises `Conflict` if the currency or the budget no longer fits what is owed, paid or reserved."""
    budget = await read_budget(session, project)
    if project.rates.currency != currency_before and (budget.promised or budget.held):
        raise Conflict(f"Pay has been promised in {currency_before}, so the currency cannot change.")
    if budget.unpromised < 0:
        raise Conflict(
            f"{format_amount(budget.promised, currency_before)} {currency_before} is owed, paid or reserved, "
            "so the budget cannot be less. Withdraw the project to free what is reserved."
        )
