import secrets

import pytest

from tests.support.seaweed import KEYS, seaweedfs


@pytest.fixture(scope="package")
def s3_endpoint(tmp_path_factory):
    with seaweedfs(tmp_path_factory.mktemp("seaweed")) as endpoint:
        yield endpoint


@pytest.fixture
def s3(s3_endpoint, monkeypatch):
    """Settings for a bucket of its own."""
    for name, value in KEYS.items():
        monkeypatch.setenv(name, value)
    return {"s3_bucket": f"test-{secrets.token_hex(4)}", "s3_endpoint": s3_endpoint}
