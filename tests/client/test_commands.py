import re
import subprocess
import sys

import httpx
import pytest
from pydantic import ValidationError

from keytrack.client import Download, models, pages
from keytrack.client import client as client_module
from keytrack.errors import NotFound, Unavailable
from keytrack_cli.output import escape_controls, format_table
from tests.support.receiver import receiver
from tests.support.server import NAME

TRICKY = "[red]x :smile: \x9b2J \u202e"


def test_help_loads_no_machinery_and_every_command_has_some(keytrack):
    code = "import sys, keytrack_cli.main as m; m.app(['-h'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1].split()
    assert {"typer", "httpx", "numpy", "pydantic", "rich", "sqlalchemy"} & set(loaded) == {"typer"}

    listed = re.findall(r"^  ([a-z]+)  ", keytrack("").out, re.MULTILINE)
    assert {"add", "status", "publish", "pay", "track"} <= set(listed)
    for name in listed:
        assert f" {name} " in keytrack(f"{name} --help").out.splitlines()[0]


def test_mistakes_in_a_command_get_one_line(keytrack):
    assert "Did you mean publish?" in keytrack("pubish", code=2).err
    assert "--json" in keytrack("status --jsn", code=2).err
    assert "SOURCE" in keytrack("add", code=2).err


def test_users_text_stays_text(keytrack, project, clip):
    clip(f"{TRICKY}.mp4")
    shown = r"[red]x :smile: \x9b2J \u202e"
    assert shown in keytrack(f"add '{TRICKY}.mp4' --no-wait").out
    assert keytrack("videos --json").json[0]["name"] == f"{TRICKY}.mp4"
    assert keytrack("videos --json").out.isascii()
    assert shown in keytrack(f"delete '{TRICKY}'", code=2).err
    assert escape_controls("Fußgänger 歩行者\x1b[0m\r\n") == r"Fußgänger 歩行者\x1b[0m\r\n"


def test_tables_line_up_in_any_script():
    columns = {"name": lambda row: row[0], "never": lambda _: None, "jobs": lambda row: row[1]}
    assert format_table([("歩行者", 0), ("a", 12)], columns) == ["NAME    JOBS", "歩行者  0", "a       12"]


def test_settings_are_changed_by_name_and_the_rest_stay(keytrack, client, project, tmp_path):
    (tmp_path / "rules.txt").write_text("Box them.\nAll of them.", encoding="utf-8-sig")
    keytrack("projects set base_cents=5 budget_cents=900 charity=Trees schedule.mode=fixed least_iou=0.6")
    changed = keytrack(
        """projects set 'label_cents={"person": 7}' charity=none --instructions rules.txt"""
    ).out
    assert changed.splitlines() == [
        r"instructions=Box them.\nAll of them.",
        'rates.label_cents={"person": 7}',
        "crowd.charity=null",
    ]
    now = client.show_project(project.id)
    assert (now.rates.base_cents, now.crowd.budget_cents, now.crowd.grading.least_iou) == (5, 900, 0.6)
    assert "schedule.mode=fixed" in keytrack("projects show").out
    assert keytrack("projects label person ~Sitting Car").out == "Person ~Sitting, Car\n"

    for setting, said in {
        "budget=5": "Did you mean budget_cents",
        "base_cents=0.5": "rates.base_cents",
        "base_cents=-1": "rates.base_cents",
        "base_cents": "NAME=VALUE",
        "labels=[": "not valid JSON",
    }.items():
        assert said in keytrack(f"projects set {setting}", code=2).err
    assert "already" in keytrack(f"projects create {project.name} Car", code=2).err


def test_a_video_has_settings_of_its_own(keytrack, project, clip):
    clip()
    keytrack("add clip.mp4 --no-wait")
    video = keytrack("videos set clip.mp4 name=none interval=7 ignore_regions=[[0,0,9,9]] --json").json
    assert (video["name"], video["schedule"]["interval"], video["ignore_regions"]) == (
        "none",
        7,
        [[0, 0, 9, 9]],
    )
    assert keytrack("videos set none schedule=none --json").json["schedule"] is None


def test_examples_and_the_team(keytrack, project, tmp_path):
    (tmp_path / "feet.png").write_bytes(b"picture")
    example = keytrack("examples add feet.png --caption Feet --json").json
    assert "Feet" in keytrack("examples").out
    keytrack(f"examples delete {example['id']}")
    assert keytrack("examples --json").json == []

    invitation = keytrack("team invite reviewer --json").json
    assert invitation["id"] in keytrack("team invitations").out
    keytrack(f"team revoke {invitation['id']}")
    assert keytrack("team invitations --json").json == []


def test_a_member_who_is_removed_is_shut_out(keytrack, server, project):
    invited = keytrack("team invite reviewer")
    assert "opens only on the computer" in invited.err
    person = {"secret": invited.out.strip().split("join=")[1], "name": "Rita", "password": "long enough"}
    member = server.client(server.client().post("/api/team", json=person).json()["token"])
    assert "--yes" in keytrack("team remove rita", code=2).err
    assert member.get("/api/projects").is_success
    keytrack("team remove rita --yes")
    assert member.get("/api/projects").status_code == 401
    assert "yourself" in keytrack(f"team remove '{NAME}' --yes", code=2).err


def test_an_id_cannot_lead_to_another_route(client, project):
    for video_id in ("..", f"../projects/{project.id}", "a?discard_work=true"):
        with pytest.raises(Exception, match="Not Found|video_id|Not Allowed"):  # noqa: RUF043
            client.delete_video(video_id)
    assert client.show_project(project.id) == project
    with pytest.raises(NotFound):
        client.show_video("none")
    with pytest.raises(ValidationError, match="nmae"):
        models.ProjectChange(nmae="x")


def test_pages_follow_each_other(monkeypatch):
    monkeypatch.setattr(client_module, "PAGE_SIZE", 2)
    for count in range(6):
        items = list(range(count))
        assert list(pages(lambda skip, limit, items=items: items[skip : skip + limit])) == items

    def growing(skip, limit):
        items.insert(0, -len(items))
        return items[skip : skip + limit]

    assert list(pages(growing)) == [-5, 0, 1, 2, 3, 4]


@pytest.mark.parametrize("offered", ["..%2F..%2F.bashrc", "%2Fetc%2Fbashrc", "a%5Cbashrc"])
def test_a_download_stays_in_its_folder_and_replaces_nothing_there(tmp_path, offered):
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{offered}"}
    with receiver(lambda _: (200, headers, b"rows")) as server:
        saved = [Download(httpx.get(server.url, trust_env=False)).save(tmp_path) for _ in range(2)]
    assert saved == [tmp_path / "bashrc", tmp_path / "bashrc.2"]


def test_a_download_that_breaks_off_leaves_the_old_file(tmp_path):
    (tmp_path / "out.txt").write_text("old")
    with (
        receiver(lambda _: (200, {"Content-Length": 99}, b"half")) as server,
        httpx.stream("GET", server.url, trust_env=False) as response,
        pytest.raises(Unavailable),
    ):
        Download(response).save("out.txt")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.txt", "old")]
