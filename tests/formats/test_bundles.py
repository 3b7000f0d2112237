import random
from io import BytesIO
from zipfile import ZipFile

import pytest

from keytrack.formats.common import bundles

PARTS = [random.Random(size).randbytes(size) for size in (10, 30_000, 5, 0, 70_000, 999, 1)]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(bundles, "COMPRESSION_CHUNK_BYTES", 1000)


def test_what_is_compressed_on_the_side_keeps_its_order():
    with bundles.open_zip_bundle(out := BytesIO()) as bundle:
        with bundle.open("a.txt") as member:
            member.writelines(PARTS)
        bundle.write("b.txt", "after")
    assert [ZipFile(out).read(name) for name in ("a.txt", "b.txt")] == [b"".join(PARTS), b"after"]


def test_a_write_that_fails_on_the_side_is_not_lost():
    class FullOnce(BytesIO):
        def write(self, data):
            if len(data) > 50_000:
                raise OSError("the disk is full")
            return super().write(data)

    with pytest.raises(OSError, match="full"), bundles.open_zip_bundle(FullOnce()) as bundle:
        bundle.write("a.txt", PARTS[4])
