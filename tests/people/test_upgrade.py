import json
from zipfile import ZipFile

from keytrack.infra.backup.restoring import restore
from keytrack_api.access.tokens import digest
from tests.storage.test_stored_versions import STORED
from tests.support.gateway import Gateway, ok


def with_namesakes(backup, copy):
    """Copies the backup, with more workers of the same name, and secrets that the test knows."""
    with ZipFile(backup) as old, ZipFile(copy, "w") as new:
        files = {name: old.read(name) for name in old.namelist()}

        def change(table, rows):
            name = f"tables/{table}.jsonl"
            changed = rows([json.loads(line) for line in files[name].splitlines()])
            files[name] = "".join(f"{json.dumps(row)}\n" for row in changed).encode()

        worker = next(
            row
            for row in map(json.loads, files["tables/accounts.jsonl"].splitlines())
            if row["invitation_id"]
        )
        later = worker | {"created_at": "2099-01-01T00:00:00+00:00"}
        more = [later | {"id": "b"}, later | {"id": "c", "name": f"{worker['name']} (2)"}]
        change("accounts", lambda rows: rows + more)
        change("invitations", lambda rows: [rows[0] | {"digest": digest("link")}])
        change(
            "tokens",
            lambda rows: [r | {"digest": digest("token")} for r in rows if r["account_id"] == worker["id"]],
        )
        for name, content in files.items():
            new.writestr(name, content)


async def test_workers_links_and_ledgers_survive(context, tmp_path):
    with_namesakes(STORED / "0003.zip", tmp_path / "old.zip")
    await restore(context, tmp_path / "old.zip")
    gateway = Gateway(context)
    again = {"invitation": "link", "name": "Simulated worker", "previous_token": "token"}
    session = await ok(gateway.client().post("/api/workers", json=again))
    link = await ok(gateway.client(session["token"]).post("/api/work/link"))
    session = await ok(gateway.client().post("/api/sessions/personal", json={"secret": link["secret"]}))
    assert (await ok(gateway.client(session["token"]).get("/api/earnings")))["owed_cents"] == 13

    operator = await gateway.operator()
    url = f"/api/projects/{(await ok(operator.get('/api/projects')))[0]['id']}"
    names = [person["name"] for person in await ok(operator.get(f"{url}/people"))]
    assert names[1:] == ["Simulated worker", "Simulated worker (2)", "Simulated worker (3)"]
    assert [one["total"]["boxes"] for one in await ok(operator.get(f"{url}/figures"))] == [100]
