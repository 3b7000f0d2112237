"""Running the services."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from keytrack.errors import BadInput

Data = Annotated[
    Path | None, typer.Option(help="Folder for the database and media.  [default: keytrack-data]")
]
Host = Annotated[str | None, typer.Option(help="Address to listen on.  [default: 127.0.0.1]")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="0 takes any free one.  [default: 8000]")]


def serve(data: Data = None, host: Host = None, port: Port = None) -> None:
    """Run all of keytrack in this process."""
    from keytrack_cli.server import read_settings, run_services

    run_services(read_settings(data=data, host=host, port=port))


def run(
    service: Annotated[Literal["api", "tracker", "turk", "stitcher"], typer.Argument()],
    data: Data = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Run one service, on PostgreSQL and RabbitMQ."""
    from keytrack_cli.server import log_start, read_settings, run_services

    settings = read_settings(data=data, host=host, port=port, json_logs=True)
    if settings.database_url is None or settings.broker_url is None:
        raise BadInput(
            "Separate services need KEYTRACK_DATABASE_URL and KEYTRACK_BROKER_URL. Or use `keytrack serve`."
        )
    run_services(settings, log_start, service)


def openapi() -> None:
    """Print the REST API's OpenAPI schema."""
    from keytrack_api.app import create_app

    print(json.dumps(create_app(None).openapi(), indent=1))
