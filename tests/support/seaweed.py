"""A SeaweedFS of the test's own, on loopback."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from tests.support.ports import free_port
from tests.support.server import PLAIN_HTTP, eventually
from tests.support.tiers import needs_another_process

KEYS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "not a secret",
    "AWS_DEFAULT_REGION": "us-east-1",
}


def program(name):
    needs_another_process()
    return shutil.which(name) or pytest.skip(
        f"{name} is not on PATH; conda-forge has seaweedfs and docker-compose"
    )


@contextmanager
def seaweedfs(folder, arguments=("server", "-s3", "-s3.port.iceberg=0"), keys=KEYS):
    """Yields its S3 endpoint. The added flags replace the image's entry point and the container's network."""
    folder.mkdir(parents=True, exist_ok=True)
    names = [f"{part}.port{grpc}" for part in ("s3", "master", "volume", "filer") for grpc in ("", ".grpc")]
    ports = {name: free_port() for name in names}
    local = [
        f"-dir={folder}",
        "-volume.max=100",
        "-master.volumeSizeLimitMB=100",
        "-ip=127.0.0.1",
        "-s3.ip.bind=127.0.0.1",
    ]
    command = [program("weed"), *arguments, *local, *(f"-{name}={port}" for name, port in ports.items())]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"

    def answers():
        assert server.poll() is None, (folder / "log").read_text()
        try:
            return httpx.get(f"{endpoint}/healthz", **PLAIN_HTTP).is_success
        except httpx.TransportError:
            return False

    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, env=os.environ | keys, stdout=log, stderr=log)
    try:
        eventually(answers)
        yield endpoint
    finally:
        server.kill()
        server.wait()
