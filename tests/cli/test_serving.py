import re
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest

from keytrack.errors import BadInput
from keytrack.infra.settings import Settings
from keytrack_cli.label_syntax import parse_labels
from tests import videos
from tests.support.gateway import track
from tests.support.server import KEYTRACK, NAME, PASSWORD, eventually, running, upload


def keytrack(*arguments):
    return subprocess.run([KEYTRACK, *map(str, arguments)], capture_output=True, text=True, timeout=300)


def test_a_saved_edit_outlives_a_kill_and_still_gets_its_path(tmp_path):
    with running(tmp_path) as server:
        assert server.url.startswith("http://127.0.0.1:")
        operator = server.operator()
        _, (segment,) = upload(operator, videos.make("base.mp4", tmp_path))
        job = operator.post(f"/api/segments/{segment['id']}/job").json()
        url = f"/api/jobs/{job['id']}"
        operator.patch(f"{url}/tracks", json={"revision": 0, "put": [track()]}).raise_for_status()
        server.kill()
        server.restart()
        assert "setup" not in server.processes["api"].log.read_text()
        assert server.operator().get(url).json()["tracks"] == [track()]
        eventually(lambda: not server.operator().get(f"{url}/paths?wait=30").json()["pending"])

        rival = keytrack("serve", "--data", tmp_path / "data", "--port", 0)
        assert (rival.returncode, "Another keytrack is running" in rival.stderr) == (2, True)
        taken = keytrack("serve", "--data", tmp_path / "other", "--port", urlsplit(server.url).port)
        assert (taken.returncode, "Pass another --host or --port" in taken.stderr) == (2, True)

        secret = keytrack("link", "--data", tmp_path / "data").stdout.strip().split("setup=")[1]
        reset = server.client().post(
            "/api/setup", json={"secret": secret, "name": NAME, "password": PASSWORD[::-1]}
        )
        assert reset.status_code == 201


def test_annotate_opens_the_clip_and_a_second_run_goes_on(tmp_path):
    clip = videos.make("base.mp4", tmp_path)
    jobs = []
    for labels in (["Person", "~Walking"], ["Car"]):
        with running(tmp_path, command=("annotate", clip, "--no-browser", "--labels", *labels)) as server:
            link = {name: value for name, (value,) in parse_qs(urlsplit(server.link).fragment).items()}
            me = server.client(
                server.client().post("/api/sessions/link", json={"secret": link["link"]}).json()["token"]
            )
            jobs.append(me.post(f"/api/segments/{link['segment']}/job").json())
            me.patch(
                f"/api/jobs/{jobs[-1]['id']}/tracks", json={"revision": 0, "put": [track()]}
            ).raise_for_status()
    assert [job["tracks"] for job in jobs] == [[], [track()]]
    assert [(label["name"], len(label["attributes"])) for label in jobs[1]["labels"]] == [
        ("Person", 1),
        ("Car", 0),
    ]


def test_annotate_says_in_one_line_what_is_wrong_with_the_file(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    result = keytrack(
        "annotate", tmp_path / "notes.mp4", "--labels", "A", "--data", tmp_path / "data", "--port", 0
    )
    assert result.returncode == 2
    assert re.fullmatch(r"keytrack: notes.mp4 is not a video.*\n", result.stderr)


@pytest.mark.parametrize(
    "arguments",
    [
        ["Person", "~Walking", "Car"],
        ["Person ~Walking Car"],
        ["Person,~Walking, Car"],
        ["Person", "~Walking", "Car,"],
    ],
)
def test_labels_can_be_written_in_several_ways(arguments):
    assert parse_labels([*arguments, "Traffic light"]) == {
        "Person": ["Walking"],
        "Car": [],
        "Traffic light": [],
    }


def test_a_flag_needs_a_label():
    with pytest.raises(BadInput, match="after its label"):
        parse_labels(["~Walking"])


def test_links_are_built_from_the_public_address():
    assert Settings(public_url="https://label.example/").link("/work") == "https://label.example/work"
    assert Settings(host="::", port=81).link("/") == "http://[::1]:81/"
