import pytest

from tests.support.gateway import Gateway, ok, refused, save, steps, track


async def test_labels_get_plain_ids_where_they_can_and_keep_them(context):
    operator = await Gateway(context).operator()
    labels = [
        {"name": "Traffic light", "attributes": [{"name": "Colour", "choices": ["red", "green"]}]},
        {"name": "自転車"},
    ]
    project = await ok(operator.post("/api/projects", json={"name": "<b>'; --", "labels": labels}))
    light, bicycle = project["labels"]
    assert (light["id"], light["attributes"][0]["id"], bicycle["name"]) == (
        "traffic-light",
        "colour",
        "自転車",
    )

    changed = [{"name": "自転車"}, {**light, "name": "Signal"}, {"name": "Traffic light"}]
    after = await ok(operator.patch(f"/api/projects/{project['id']}", json={"labels": changed}))
    assert after["labels"][:2] == [bicycle, {**light, "name": "Signal"}]
    assert after["labels"][2]["id"] not in (light["id"], bicycle["id"])
    assert await ok(operator.get("/api/projects")) == [after]
    assert after["name"] == "<b>'; --"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"labels": []}, "at least 1 item"),
        ({"labels": [{"name": "Car"}, {"name": "car "}]}, "'car' is given twice"),
        ({"name": "a\0b"}, "name: "),
        ({"rates": {"label_cents": {"dog": 5}}}, "a rate for 'dog'"),
        ({"rates": {"base_cents": 0.5}}, "rates.base_cents"),
    ],
)
async def test_a_bad_project_is_refused_with_its_cause(sqlite_context, fields, cause):
    operator = await Gateway(sqlite_context).operator()
    body = {"name": "P", "labels": [{"name": "Car"}], **fields}
    assert cause in await refused(operator.post("/api/projects", json=body), 422)
    assert await ok(operator.get("/api/projects")) == []


async def test_what_tracks_use_cannot_be_removed(campaign):
    worker, job = await campaign.worker()
    await ok(save(worker, job, track(attributes={"pose": steps((0, "sitting"))})))
    url = f"/api/projects/{campaign.video.project_id}"

    def person(*choices):
        return [{"name": "Person", "attributes": [{"name": "Pose", "choices": choices}]}]

    for labels in ([{"name": "Car"}], [{"name": "Person"}], person("standing"), person()):
        assert "'Person'" in await refused(campaign.operator.patch(url, json={"labels": labels}), 409)
    assert len((await campaign.change_project(labels=person("sitting", "lying")))["labels"]) == 1


async def test_workers_see_the_instructions_and_pictures(campaign):
    url = f"/api/projects/{campaign.video.project_id}/examples"
    await refused(
        campaign.operator.post(url, content=b"<svg/>", headers={"content-type": "image/svg+xml"}), 422
    )
    added = await ok(
        campaign.operator.post(
            url, params={"caption": "Feet too"}, content=b"png", headers={"content-type": "image/png"}
        )
    )
    await campaign.change_project(instructions="Box\npeople")
    await ok(campaign.operator.patch(f"/api/videos/{campaign.video.id}", json={"schedule": {"mode": "free"}}))
    worker, job = await campaign.worker()
    (example,) = job["examples"]
    assert (job["instructions"], example["caption"], job["schedule"]["mode"]) == (
        "Box\npeople",
        "Feet too",
        "free",
    )
    assert (await worker.get(example["url"])).content == b"png"
    await ok(campaign.operator.delete(added["url"]))
    await refused(worker.get(example["url"]), 404)


async def test_every_operation_is_described_and_every_json_body_has_an_example(sqlite_context):
    schema = Gateway(sqlite_context).app.openapi()
    operations = [operation for methods in schema["paths"].values() for operation in methods.values()]
    assert all(operation.get("description") for operation in operations)
    bodies = [body for op in operations for body in (op.get("requestBody", {}), *op["responses"].values())]
    shapes = [
        body["content"]["application/json"]["schema"]
        for body in bodies
        if "application/json" in body.get("content", {})
    ]
    names = {
        shape.get("items", shape)["$ref"].split("/")[-1]
        for shape in shapes
        if shape.get("format") != "binary"
    }
    assert len(names) > 20
    assert [name for name in names if "examples" not in schema["components"]["schemas"][name]] == []


async def test_a_change_leaves_what_it_does_not_name(campaign):
    rates = {"currency": "EUR", "base_cents": 5, "object_cents": 3, "label_cents": {"car": 9}}
    crowd = {"budget_cents": 900, "grading": {"least_iou": 0.7}}
    await campaign.change_project(rates=rates, crowd=crowd, schedule={"mode": "fixed"})

    project = await campaign.change_project(
        rates={"base_cents": 6}, crowd={"grading": {"grace_frames": 1}}, schedule={"interval": 7}
    )
    assert (rates | {"base_cents": 6}).items() <= project["rates"].items()
    assert {"least_iou": 0.7, "grace_frames": 1}.items() <= project["crowd"]["grading"].items()
    assert project["crowd"]["budget_cents"] == 900
    assert (await campaign.change_project(rates={"label_cents": {}}))["rates"]["label_cents"] == {}

    url = f"/api/videos/{campaign.video.id}"
    video = await ok(campaign.operator.patch(url, json={"schedule": {"mode": "free"}}))
    assert video["schedule"] == {"mode": "free", "interval": 7}
    assert (await ok(campaign.operator.patch(url, json={"schedule": None})))["schedule"] is None
