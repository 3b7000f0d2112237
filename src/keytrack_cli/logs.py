"""Logs: warnings in plain text at a terminal, or every request and event as a line of JSON."""

import logging

from pythonjsonlogger.json import JsonFormatter

from keytrack.infra.tracing import trace


def start_logging(as_json: bool, service: str) -> None:
    if not as_json:
        logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
        return
    handler = logging.StreamHandler()
    handler.setFormatter(
        JsonFormatter(["levelname", "name", "message"], timestamp=True, static_fields={"service": service})
    )
    handler.addFilter(_add_trace)
    logging.basicConfig(handlers=[handler])
    # Ours alone: libraries log addresses, and those can hold secrets.
    for name in ("keytrack", "keytrack_api", "keytrack_cli"):
        logging.getLogger(name).setLevel(logging.INFO)


def _add_trace(record: logging.LogRecord) -> bool:
    record.trace = trace.get()
    return True
