"""One id that follows a request through every event that it causes, in whichever service."""

from contextvars import ContextVar

trace: ContextVar[str] = ContextVar("trace", default="")
