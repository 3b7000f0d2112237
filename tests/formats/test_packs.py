import random
from io import BytesIO
from zipfile import ZipFile

import pytest

from keytrack.formats import packs

PARTS = [random.Random(size).randbytes(size) for size in (10, 30_000, 5, 0, 70_000, 999, 1)]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(packs, "COMPRESSED_AT_ONCE", 1000)


def test_what_is_compressed_on_the_side_keeps_its_order():
    with packs.zipped(out := BytesIO()) as into:
        with into.open("a.txt") as member:
            member.writelines(PARTS)
        into.put("b.txt", "after")
    assert [ZipFile(out).read(name) for name in ("a.txt", "b.txt")] == [b"".join(PARTS), b"after"]


def test_a_write_that_fails_on_the_side_is_not_lost():
    class FullOnce(BytesIO):
        def write(self, data):
            if len(data) > 50_000:
                raise OSError("the disk is full")
            return super().write(data)

    with pytest.raises(OSError, match="full"), packs.zipped(FullOnce()) as into:
        into.put("a.txt", PARTS[4])
