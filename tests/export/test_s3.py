"""Import and export through a real server whose media are in S3."""

from io import BytesIO
from zipfile import ZipFile

import boto3
import cv2
import numpy as np
import pytest

from keytrack.client import Client, models
from keytrack.errors import BadInput
from keytrack_tracker.video.reader import open_source
from tests.support.seaweed import KEYS, seaweedfs
from tests.support.server import eventually, running, upload
from tests.videos import coded_video, read_code

FRAMES = 54
MOT = "".join(f"{frame + 1},1,{10 + frame}.00,40.00,30.00,40.00,1,1,1\n" for frame in range(FRAMES)).encode()


class S3Server:
    def __init__(self, server, endpoint, folder):
        coded_video(folder / "clip.mp4", FRAMES)
        cutting = {"segment_seconds": 1, "overlap_seconds": 0.2}
        video, _ = upload(server.operator(), folder / "clip.mp4", publish=False, **cutting)
        self.video_id, self.project_id = video["id"], video["project_id"]
        self.server, self.client = server, Client(server.url, server.token)
        login = {name.lower(): value for name, value in KEYS.items() if "KEY" in name}
        self._s3 = boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1", **login)

    def stored(self, kind):
        listed = self._s3.list_objects_v2(Bucket="media").get("Contents", ())
        return [entry["Key"] for entry in listed if f"/{kind}/" in entry["Key"]]

    def import_file(self, content):
        return self.client.wait_for_import(self.client.create_import(self.video_id, content, use="finished"))

    def export(self, whole_project=False, **wanted):
        create = self.client.create_project_export if whole_project else self.client.create_export
        begun = create(self.project_id if whole_project else self.video_id, models.NewExport(**wanted))
        return self.client.wait_for_export(begun)


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    with seaweedfs(folder / "seaweed") as endpoint:
        env = {**KEYS, "KEYTRACK_S3_BUCKET": "media", "KEYTRACK_S3_ENDPOINT": endpoint}
        with running(folder, env=env) as server:
            made = S3Server(server, endpoint, folder)
            with made.client:
                with ZipFile(packed := BytesIO(), "w") as archive:
                    archive.writestr("gt/gt.txt", MOT)
                assert made.import_file(packed.getvalue()).segments == 2
                yield made
    assert "Traceback" not in server.processes["api"].log.read_text()
    assert not [file for file in (folder / "data").glob("*/**/*") if file.is_file() and "tracks" in file.name]


def test_an_import_leaves_nothing_in_the_bucket_whether_it_is_taken_or_refused(s3_server):
    with pytest.raises(BadInput, match="line 2"):
        s3_server.import_file(b"1,1,0,0,5,5\n2,1,x,0,5,5\n")
    eventually(lambda: not s3_server.stored("imports"), 20)


def test_what_went_in_comes_out_and_is_gone_once_deleted(s3_server):
    export = s3_server.export(format="mot")
    link = s3_server.client.create_download_link(export.id).url
    assert (
        s3_server.client.download_export(export.id).read()
        == s3_server.server.client().get(link).content
        == MOT
    )
    assert (export.size, sum(export.id in key for key in s3_server.stored("exports"))) == (len(MOT), 1)
    s3_server.client.delete_export(export.id)
    eventually(lambda: not any(export.id in key for key in s3_server.stored("exports")), 20)


def test_a_projects_pictures_come_from_the_source_in_the_bucket(s3_server):
    export = s3_server.export(whole_project=True, format="yolo", every=20, pictures=True)
    archive = ZipFile(BytesIO(s3_server.client.download_export(export.id).read()))
    pictures = {name[-10:-4]: archive.read(name) for name in archive.namelist() if name.endswith(".jpg")}
    codes = {n: read_code(cv2.imdecode(np.frombuffer(jpeg, np.uint8), 0)) for n, jpeg in pictures.items()}
    assert codes == {"000000": 0, "000020": 20, "000040": 40}


def test_an_mp4_export_is_drawn_on_the_source_in_the_bucket(s3_server, tmp_path):
    film = s3_server.client.download_export(s3_server.export(format="mp4").id).save(tmp_path)
    assert [read_code(picture.bgr()) for picture in open_source(film).frames()] == list(range(FRAMES))
