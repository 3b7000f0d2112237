"""Every route takes a body of a stated size, and a faulty one costs no more than a sound one."""

import re

import pytest
from pydantic import ValidationError

from keytrack_api.jobs.schemas import Save
from tests.support.gateway import Gateway, refused, track

LARGER = {
    "create_project": 1_000_000,
    "change_project": 1_000_000,
    "save": 4_000_000,
    "add_example": 8_000_000,
    "match_files": 30_000_000,
    "create_import": 500_000_000,
    "upload_video": 100_000_000_000,
}


async def test_every_route_names_its_limit_before_it_reads_a_larger_body(sqlite_context):
    gateway = Gateway(sqlite_context)
    limits = {}
    for path, operations in gateway.app.openapi()["paths"].items():
        for method, operation in operations.items():
            if "requestBody" in operation:
                asked = gateway.client().request(
                    method, re.sub("{.*?}", "a", path), headers={"Content-Length": str(10**12)}
                )
                limits[operation["operationId"]] = int(re.sub(r"\D", "", await refused(asked, 413)))
    assert {name: limit for name, limit in limits.items() if limit != 100_000} == LARGER


async def test_a_body_of_unstated_length_is_refused_on_reaching_the_limit(sqlite_context):
    async def endless():
        while True:
            yield b" " * 10_000

    asked = Gateway(sqlite_context).client().post("/api/sessions", content=endless())
    assert "100,000 bytes" in await refused(asked, 413)


@pytest.mark.parametrize(
    "body",
    [
        {"put": [{}] * 400},
        {"delete": [1] * 400},
        {"put": [track() | {"keys": [{}] * 400}]},
        {"put": [track(outside=[{}] * 400)]},
        {"put": [track(attributes={f"a{n}": [{}] * 400 for n in range(50)})]},
        {"put": [track() | {"keys": [dict.fromkeys(map(str, range(400)))]}]},
    ],
)
def test_a_save_full_of_faults_makes_few_errors(body):
    with pytest.raises(ValidationError) as raised:
        Save.model_validate({"revision": 0, **body})
    assert raised.value.error_count() < 5
