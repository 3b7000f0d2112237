import struct
import zlib
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import cv2
import numpy as np
import pytest

from keytrack.errors import BadInput
from keytrack_tracker.video import limits
from keytrack_tracker.video.colour import yuv_to_rgb
from keytrack_tracker.video.reader import open_source
from tests import videos


def image(code, suffix=".jpg", **size):
    return cv2.imencode(suffix, videos.draw(code, **size))[1].tobytes()


def zipped(path, files, method=ZIP_DEFLATED):
    with ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.fixture(params=["folder", "zip"])
def save(request, tmp_path):
    def in_folder(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return tmp_path

    return in_folder if request.param == "folder" else lambda files: zipped(tmp_path / "upload", files)


def codes(path):
    return [videos.read_code(picture.bgr()) for picture in open_source(path).frames()]


def test_images_are_read_in_natural_order_without_what_systems_leave_behind(save):
    files = {
        "day10/IMG_1.JPG": image(5),
        "day2/img_10.jpeg": image(4),
        "day2/IMG_9.jpg": image(3),
        "day1/frame 100.png": image(2, ".png"),
        "day1/frame 11.jpg": image(1, ".png"),
        "day1/frame 002.jpg": image(0),
        "__MACOSX/day1/._frame 11.jpg": b"\0\5\x16\7",
        "day1/._frame 11.jpg": b"\0\5\x16\7",
        "day1/.ipynb_checkpoints/frame 11.jpg": image(9),
        "day1/Thumbs.db": b"\xd0\xcf",
        ".DS_Store": b"\0",
        "gt/gt.txt": b"1,1,1,1,1,1",
    }
    assert codes(save(files)) == [0, 1, 2, 3, 4, 5]


def test_every_kind_of_image_gives_the_same_picture(save):
    kinds = (".jpg", ".png", ".bmp", ".webp", ".tif", ".ppm")
    files = {f"{number}{suffix}": image(77, suffix) for number, suffix in enumerate(kinds)}
    picture = videos.draw(77)
    files["alpha.png"] = cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA))[1].tobytes()
    files["deep.png"] = cv2.imencode(".png", picture.astype(np.uint16) * 257)[1].tobytes()
    files["progressive.jpg"] = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_PROGRESSIVE, 1))[1].tobytes()
    source = open_source(save(files))
    found = list(source.frames())
    assert len(found) == len(files)
    left, top, _, _ = videos.square(77)
    for read in found:
        assert np.abs(read.bgr() - picture.astype(int)).mean() < 3
        y, u, v = read.planes()
        inside = np.s_[top // 2 + 2 : top // 2 + 8, left // 2 + 2 : left // 2 + 8]
        yuv = (y[::2, ::2][inside].mean(), u[inside].mean(), v[inside].mean(), 1)
        assert yuv_to_rgb(source.info.matrix) @ yuv == pytest.approx([240, 200, 90], abs=4)


def test_grey_images_keep_black_and_white(save):
    grey = videos.draw(15)[..., 0]
    files = {f"0{suffix}": cv2.imencode(suffix, grey)[1].tobytes() for suffix in (".jpg", ".png", ".pgm")}
    for picture in open_source(save(files)).frames():
        assert picture.planes().y[4, [4, 150]] == pytest.approx([235, 16], abs=2)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_followed_as_opencv_follows_it(orientation, save):
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, orientation, 0, 0)
    jpeg = b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + image(37)[2:]
    shown = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    source = open_source(save({"1.jpg": jpeg}))
    assert (source.info.width, source.info.height) == ((160, 96) if orientation < 5 else (96, 160))
    assert np.abs(next(source.frames()).bgr() - shown.astype(int)).mean() < 2


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 0, 0, 0, 0)
    return image(0, ".png")[:12] + header + struct.pack(">I", zlib.crc32(header)) + image(0, ".png")[33:]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (image(1, width=80), "is 80x96, but 1.jpg is 160x96"),
        (b"", "is not an image"),
        (image(1)[:-300], "is damaged, cut short"),
        (image(1, ".png")[:-100], "is damaged, cut short"),
        (huge_png(), "64 megapixels"),
    ],
    ids=["size", "empty", "short jpeg", "short png", "huge"],
)
def test_a_bad_image_is_named_and_never_skipped(second, cause, save):
    with pytest.raises(BadInput, match=rf"^2\.jpg in .*{cause}"):
        codes(save({"1.jpg": image(0), "2.jpg": second, "3.jpg": image(2)}))


def test_no_images(save):
    with pytest.raises(BadInput, match="has no JPEG, PNG"):
        open_source(save({"clip.mp4": b"x"}))


def test_paths_in_a_zip_are_only_names(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "1.jpg").write_bytes(image(9))
    path = zipped(tmp_path / "inner/a.zip", {"../1.jpg": image(1), f"{tmp_path}/2.jpg": image(2)})
    assert sorted(codes(path)) == [1, 2]
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["1.jpg", "a.zip", "inner"]


def test_a_zip_that_is_cut_short_damaged_or_oddly_packed_is_refused(tmp_path):
    path = zipped(tmp_path / "a.zip", {"1.jpg": image(1)})
    whole = path.read_bytes()
    path.write_bytes(whole[:-40])
    with pytest.raises(BadInput, match="cut short"):
        open_source(path)
    path.write_bytes(whole[:200] + bytes(50) + whole[250:])
    with pytest.raises(BadInput, match=r"1\.jpg in .* is damaged"):
        open_source(path)
    path.write_bytes(whole[:200] + whole[250:])
    with pytest.raises(BadInput, match="cut short or damaged"):
        open_source(path)
    with pytest.raises(BadInput, match="unusual method"):
        open_source(zipped(path, {"1.jpg": image(1)}, ZIP_BZIP2))


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("FREE_UNPACKED_BYTES", "100 times its own size"), ("LARGEST_IMAGE_BYTES", "MiB an image")],
)
def test_a_zip_that_unpacks_to_too_much_is_refused(limit, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 2**20)
    with pytest.raises(BadInput, match=cause):
        open_source(zipped(tmp_path / "a.zip", {"1.bmp": b"BM" + bytes(2**21)}))


def test_a_zip_of_too_many_files_is_refused_before_its_index_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("zipfile.ZIP_FILECOUNT_LIMIT", 1)  # Written as one of over 65,535 would be.
    monkeypatch.setattr("keytrack.files.zips.MAX_MEMBERS", 2)
    assert (
        open_source(zipped(tmp_path / "a.zip", {"1.jpg": image(1), "2.jpg": image(2)})).info.frames_hint == 2
    )
    path = zipped(tmp_path / "b.zip", {f"{n}.jpg": image(n) for n in range(3)})
    path.write_bytes(path.read_bytes().replace(b"PK\x01\x02", b"none"))
    with pytest.raises(BadInput, match="holds 3 files; the limit is 2"):
        open_source(path)
