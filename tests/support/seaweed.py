"""A SeaweedFS or a MinIO of the test's own, on loopback."""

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
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH; see docs/development.md")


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

    with serving(command, folder, keys, f"{endpoint}/healthz"):
        yield endpoint


@contextmanager
def minio(folder):
    address = f"127.0.0.1:{free_port()}"
    keys = {
        "MINIO_ROOT_USER": KEYS["AWS_ACCESS_KEY_ID"],
        "MINIO_ROOT_PASSWORD": KEYS["AWS_SECRET_ACCESS_KEY"],
    }
    command = [program("minio"), "server", folder / "data", "--address", address, "--certs-dir", folder]
    settings = keys | {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
    with serving(command, folder, settings, f"http://{address}/minio/health/cluster"):
        yield f"http://{address}"


@contextmanager
def serving(command, folder, env, health_url):
    def answers():
        assert server.poll() is None, (folder / "log").read_text()
        try:
            return httpx.get(health_url, **PLAIN_HTTP).is_success
        except httpx.TransportError:
            return False

    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, env=os.environ | env, stdout=log, stderr=log)
    try:
        eventually(answers)
        yield
    finally:
        server.kill()
        server.wait()
