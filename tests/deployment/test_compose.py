"""docker-compose.yml without a container engine: its own commands and settings, run as processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests import videos
from tests.support.backends import RABBITMQ, postgres_database, rabbit_prefix
from tests.support.gateway import track
from tests.support.ports import free_port
from tests.support.seaweed import program, seaweedfs
from tests.support.server import Process, Server, annotate, eventually

ROOT = Path(__file__).parents[2]
OURS = ("api", "tracker", "turk", "stitcher")


def compose(env_file, *options):
    command = [program("docker-compose"), "--env-file", env_file, *options, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture(scope="module")
def env_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("compose") / "env"
    subprocess.run([ROOT / "deploy/secrets", file], check=True)
    return file


def kept_files():
    return re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)


def install_as_the_dockerfile_does(folder):
    source = folder / "source"
    source.mkdir()
    for kept in kept_files():
        if (ROOT / kept).is_dir():
            shutil.copytree(ROOT / kept, source / kept, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            (source / kept).parent.mkdir(exist_ok=True)
            shutil.copy(ROOT / kept, source / kept)
    (step,) = re.findall(r"^RUN python (.*pip install.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    step = step.replace("/opt/keytrack", str(folder / "env")).replace(" /source", f" {source}")
    subprocess.run(f"{sys.executable} {step} --quiet --no-compile", shell=True, check=True)
    return folder / "env/bin"


def test_every_file_that_the_dockerfile_reads_is_sent_to_the_build():
    read = set(re.findall(r"/source/(\S+)", (ROOT / "Dockerfile").read_text()))
    assert read and read <= set(kept_files())


def test_secrets_are_generated_and_required_and_only_the_gateway_is_published(env_file):
    assert "run deploy/secrets" in compose(os.devnull).stderr
    written = env_file.read_text()
    assert len(set(re.findall("=([0-9a-f]{48})$", written, re.MULTILINE))) == 3
    assert subprocess.run([ROOT / "deploy/secrets", env_file], capture_output=True).returncode
    assert (env_file.read_text(), env_file.stat().st_mode & 0o077) == (written, 0)

    everything = json.loads(compose(env_file, "--profile", "*").stdout)["services"].values()
    built = [service["image"] for service in everything if "build" in service]
    assert sorted(built) == ["keytrack", "keytrack-models"]

    for options, expected in (((), {"api"}), (("--profile", "https"), {"api", "https"})):
        services = json.loads(compose(env_file, *options).stdout)["services"]
        assert {name for name, service in services.items() if "ports" in service} == expected
        assert [port["host_ip"] for port in services["api"]["ports"]] == ["127.0.0.1"]


def test_the_services_carry_a_video_through_on_postgresql_rabbitmq_and_s3(env_file, tmp_path):
    services = json.loads(compose(env_file).stdout)["services"]
    with ExitStack() as stack:
        weed = services["seaweedfs"]
        local = {
            "KEYTRACK_S3_ENDPOINT": stack.enter_context(
                seaweedfs(tmp_path / "s3", weed["command"], weed["environment"])
            ),
            "KEYTRACK_DATABASE_URL": stack.enter_context(postgres_database()),
            "KEYTRACK_QUEUE_PREFIX": stack.enter_context(rabbit_prefix()),
            "KEYTRACK_BROKER_URL": RABBITMQ,
            "KEYTRACK_HOST": "127.0.0.1",
            "KEYTRACK_PUBLIC_URL": "",
            "KEYTRACK_PORT": "0",
        }
        assert httpx.get(local["KEYTRACK_S3_ENDPOINT"], trust_env=False).status_code == 403
        installed = install_as_the_dockerfile_does(tmp_path)

        def start(name, service):
            """Each has a folder of its own, as in a container, so all media must go through S3."""
            probes[name] = str(free_port())
            own = {"KEYTRACK_DATA": str(tmp_path / name), "KEYTRACK_PROBE_PORT": probes[name]}
            process = Process(
                tmp_path / f"{name}.log",
                service["command"],
                service["environment"] | local | own,
                installed / "keytrack",
            )
            stack.callback(process.stop)
            return process

        def healthy(name):
            _, _, *check = services["api"]["healthcheck"]["test"]
            command = [installed / "python", *(word.replace("9000", probes[name]) for word in check)]
            return subprocess.run(command, capture_output=True, env={}).returncode == 0

        probes = {}
        assert start("migrate", services["migrate"]).popen.wait(300) == 0
        processes = {name: start(name, services[name]) for name in OURS}
        server = Server(processes)
        eventually(lambda: healthy("tracker"))  # So that the second finds the kernels compiled.
        processes["tracker-2"] = start("tracker-2", services["tracker"])
        for name in processes:
            eventually(lambda name=name: healthy(name))

        operator = server.operator()
        project = operator.post("/api/projects", json={"name": "P", "labels": [{"name": "Person"}]}).json()
        clip = videos.make("base.mp4", tmp_path).read_bytes()
        upload = operator.post(f"/api/projects/{project['id']}/videos?name=clip.mp4", content=clip)
        url = upload.headers["location"]
        (segment,) = eventually(lambda: operator.get(f"{url}/segments").json())
        job = operator.post(f"/api/segments/{segment['id']}/job").json()
        assert operator.get(job["media_url"]).content[4:8] == b"ftyp"
        annotate(operator, job, [track(keys=[(0, (8, 40, 28, 60))])])
        export = operator.post(f"{url}/exports", json={"format": "mot"}).headers["location"]
        assert operator.get(f"{export}?wait=60").json()["state"] == "ready"
        link = operator.post(f"{export}/link").json()["url"]
        assert len(server.client().get(link).text.splitlines()) == 90

        metrics = httpx.get(f"http://127.0.0.1:{probes['turk']}/metrics", trust_env=False).text
        assert 'keytrack_event_seconds_count{outcome="done",queue="checks"} 1.0' in metrics
        assert 'keytrack_queue_depth{queue="paths"} 0.0' in operator.get("/metrics").text
        assert [process.stop() for process in processes.values()] == [0] * len(processes)

    logs = "".join(process.log.read_text() for process in processes.values())
    lines = [json.loads(line) for line in logs.splitlines()]
    followed = {line["service"] for line in lines if line["trace"] == upload.headers["x-trace-id"]}
    assert followed >= {"api", "tracker", "turk"}
    secrets = ["kt_", *re.findall("=(.+)", env_file.read_text())]
    assert [secret for secret in secrets if secret in logs] == []
