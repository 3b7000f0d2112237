"""The compose file's Caddy, with its own command and Caddyfile, in front of a real server."""

import json
import ssl
import time

import httpx

from tests import videos
from tests.deployment.test_compose import ROOT, compose, env_file  # noqa: F401
from tests.support.gateway import track
from tests.support.ports import free_port
from tests.support.seaweed import program, serving
from tests.support.server import eventually, running, upload

UPLOAD_BYTES = 200 * 2**20
HELD_SECONDS = 12  # Longer than the proxy goes on trying a gateway.


def test_caddy_serves_https_with_a_large_upload_and_a_long_poll(env_file, tmp_path):  # noqa: F811
    https, plain = free_port(), free_port()
    site = f"https://localhost:{https}/"
    *shell, command = json.loads(compose(env_file, "--profile", "https").stdout)["services"]["https"][
        "command"
    ]
    with running(tmp_path, "services", env={"KEYTRACK_PUBLIC_URL": site}) as server:
        local = (
            f"admin off\nskip_install_trust\ndefault_bind 127.0.0.1\nhttp_port {plain}\nhttps_port {https}"
        )
        ours = (ROOT / "deploy/Caddyfile").read_text()
        ours = ours.replace("dynamic a api 8000", f"dynamic a 127.0.0.1 {httpx.URL(server.url).port}")
        (tmp_path / "Caddyfile").write_text(
            f"{{\n{local}\n}}\n{ours}\nhttp://127.0.0.1:{plain} {{\nrespond ok\n}}\n"
        )
        command = (
            command.replace("$$", "$")
            .replace("/etc/caddy", str(tmp_path))
            .replace("exec caddy", f"exec {program('caddy')}")
        )
        env = {"KEYTRACK_PUBLIC_URL": site, "XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
        with serving([*shell, command], tmp_path, env, f"http://127.0.0.1:{plain}"):
            eventually(lambda: list(tmp_path.glob("caddy/certificates/*/localhost/*.json")))
            trusted = ssl.create_default_context(cafile=tmp_path / "caddy/pki/authorities/local/root.crt")
            headers = server.operator().headers
            client = httpx.Client(
                base_url=site, headers=headers, verify=trusted, trust_env=False, timeout=120
            )
            page = client.get("/work")
            assert "<script" in page.text and "max-age" in page.headers["strict-transport-security"]

            clip = videos.make("base.mp4", tmp_path)
            with clip.open("ab") as file:  # An MP4 may end in a box that players skip.
                file.write(UPLOAD_BYTES.to_bytes(4) + b"free")
                file.truncate(file.tell() + UPLOAD_BYTES - 8)
            video, (segment,) = upload(client, clip)
            assert video["size"] > UPLOAD_BYTES

            job = client.post(f"/api/segments/{segment['id']}/job").json()
            url = f"/api/jobs/{job['id']}"
            server.kill("tracker")
            client.patch(f"{url}/tracks", json={"revision": 0, "put": [track()]}).raise_for_status()
            began = time.monotonic()
            assert client.get(f"{url}/paths", params={"wait": HELD_SECONDS}).json()["pending"] == ["a"]
            assert time.monotonic() - began >= HELD_SECONDS
