"""Who is calling. A route's signature or dependencies say which roles may call it."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from keytrack.errors import Forbidden, NotSignedIn
from keytrack.workflow.people import SHUT_OUT, Person

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _authenticated(request: Request, bearer: Bearer) -> Person:
    if bearer is None:
        raise NotSignedIn("Sign in, and send the token as `Authorization: Bearer TOKEN`.")
    person: Person | None = await request.app.state.token_lookup.do(bearer.credentials)
    if person is None:
        raise NotSignedIn("This token is unknown or has expired.")
    return person


Authenticated = Annotated[Person, Depends(_authenticated)]


async def _not_shut_out(person: Authenticated) -> Person:
    if person.shut_out:
        raise Forbidden(SHUT_OUT)
    return person


SignedIn = Annotated[Person, Depends(_not_shut_out)]


async def _operator(person: SignedIn) -> Person:
    if person.role != "operator":
        raise Forbidden("Only an operator may do this.")
    return person


async def _member(person: SignedIn) -> Person:
    if person.role not in ("operator", "reviewer"):
        raise Forbidden("Only an operator or a reviewer may do this.")
    return person


async def _is_reviewer(person: SignedIn) -> bool:
    return person.role == "reviewer"


async def _worker(person: SignedIn) -> Person:
    if person.role != "worker":
        raise Forbidden("Only a worker may do this. Operators open a segment instead.")
    return person


Operator = Annotated[Person, Depends(_operator)]
Member = Annotated[Person, Depends(_member)]
Worker = Annotated[Person, Depends(_worker)]
# A reviewer's replies leave out money, workers and settings.
ForReviewer = Annotated[bool, Depends(_is_reviewer)]
OPERATORS_ONLY = [Depends(_operator)]
TEAM_ONLY = [Depends(_member)]
