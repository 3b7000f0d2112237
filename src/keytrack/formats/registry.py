"""The formats by name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO

from keytrack.domain.annotations import Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.domain.export_options import ExportOptions
from keytrack.errors import BadInput
from keytrack.formats import kitti, label_studio, labelme, mot, native, voc, yolo
from keytrack.formats.coco import reading as coco_reading
from keytrack.formats.coco import writing as coco_writing
from keytrack.formats.cvat import reading as cvat_reading
from keytrack.formats.cvat import writing as cvat_writing
from keytrack.formats.opening import GIVE_VIDEO, Opened
from keytrack.formats.packs import Clip, Pack
from keytrack.formats.vatic import as_json, as_xml, text


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffix: str
    read: Callable[[Opened], Annotations] | None = None
    write: Callable[[Header, Iterable[Window], IO[bytes]], None] | None = None  # one video, as one file
    # Where `file` and `picture` won't do.
    pack: Callable[[Sequence[Clip], Pack, ExportOptions], None] | None = None
    file: str = "{name}{suffix}"  # in a pack
    picture: str = "{name}/{:06d}.jpg"
    needs_size: bool = False  # of the picture
    states_size: bool = False  # as 0, if it is not known
    holds_times: bool = False  # of each frame
    unsaid: Callable[[Header], list[str]] = lambda _: []  # what its user must know and the file cannot say

    @property
    def is_data_set(self) -> bool:
        """It has a file for each picture."""
        return bool(self.pack and not self.write)

    def is_pack(self, with_pictures: bool) -> bool:
        """Whether even one video comes to several files."""
        return self.is_data_set or (with_pictures and self is not FILM)

    def is_belied_by(self, file: PurePath) -> bool:
        """Whether the name ends like another format's."""
        return file.suffix.lower() in {other.suffix for other in FORMATS.values()} - {self.suffix, ".zip"}

    def notes(self, header: Header) -> list[str]:
        sampled = f"only one frame in {header.every} is written; the others are left out, not empty"
        no_size = f"the picture's size is not known, and is written as 0; {GIVE_VIDEO}"
        is_unsized = self.states_size and not header.size
        is_sampled = header.every > 1 and not self.is_data_set  # Each of its files speaks for itself.
        return [sampled] * is_sampled + [no_size] * is_unsized + self.unsaid(header)


# The only one that is not written from tracks alone: see `Footage.film`.
FILM = Format("mp4", "MP4 with the boxes drawn", ".mp4", needs_size=True)

FORMATS = {
    format.name: format
    for format in (
        Format("mot", "MOTChallenge", ".txt", mot.read, mot.write, mot.pack, unsaid=mot.unsaid),
        Format("json", "keytrack JSON (lossless)", ".json", native.read, native.write, holds_times=True),
        Format(
            "coco",
            "COCO",
            ".json",
            coco_reading.read,
            coco_writing.write,
            coco_writing.pack,
            states_size=True,
        ),
        Format("yolo", "YOLO data set", ".zip", pack=yolo.pack, needs_size=True),
        Format("voc", "Pascal VOC data set", ".zip", pack=voc.pack, needs_size=True),
        Format(
            "cvat",
            "CVAT for video",
            ".xml",
            cvat_reading.read,
            cvat_writing.write,
            file="{name}/annotations.xml",
            picture="{name}/images/frame_{:06d}.jpg",
            states_size=True,
        ),
        Format(
            "kitti",
            "KITTI tracking",
            ".txt",
            kitti.read,
            kitti.write,
            file="label_02/{name}.txt",
            picture="image_02/{name}/{:06d}.jpg",
        ),
        Format(
            "label-studio", "Label Studio", ".json", label_studio.read, label_studio.write, needs_size=True
        ),
        Format("vatic", "VATIC text", ".txt", text.read, text.write),
        Format("vatic-xml", "VATIC XML", ".xml", as_xml.read, as_xml.write),
        Format("vatic-json", "VATIC JSON", ".json", as_json.read, as_json.write),
        Format("labelme", "LabelMe video", ".xml", labelme.read, labelme.write),
        FILM,
    )
}


def format_named(name: str, *, to_read: bool = False) -> Format:
    offered = [format.name for format in FORMATS.values() if format.read or not to_read]
    if name.lower() not in offered:
        fault = f"{name} is only written" if name.lower() in FORMATS else f"unknown format {name!r}"
        raise BadInput(f"{fault}; choose from {', '.join(offered)}")
    return FORMATS[name.lower()]
