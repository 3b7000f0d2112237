"""The formats by name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import IO

from keytrack.errors import BadInput
from keytrack.formats import kitti, label_studio, labelme, mot, native, voc, yolo
from keytrack.formats.coco import reading as coco_reading
from keytrack.formats.coco import writing as coco_writing
from keytrack.formats.cvat import reading as cvat_reading
from keytrack.formats.cvat import writing as cvat_writing
from keytrack.formats.model import Annotations, Header, Window
from keytrack.formats.opening import Opened
from keytrack.formats.options import ExportOptions
from keytrack.formats.packs import Clip, Pack
from keytrack.formats.vatic import as_json, as_xml, text


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffix: str
    read: Callable[[Opened], Annotations] | None = None
    write: Callable[[Header, Iterable[Window], IO[bytes]], None] | None = None  # one video, as one file
    pack: Callable[[Sequence[Clip], Pack, ExportOptions], None] | None = (
        None  # if `file` and `picture` won't do
    )
    file: str = "{name}{suffix}"  # in a pack
    picture: str = "{name}/{:06d}.jpg"
    needs_size: bool = False
    unsaid: Callable[[Header], list[str]] = lambda _: []  # what its user must know and the file cannot say

    def notes(self, header: Header) -> list[str]:
        sampled = f"it has one frame in {header.every}; the others are left out, not empty"
        return [sampled] * (header.every > 1) + self.unsaid(header)


def _without_size(header: Header) -> list[str]:
    return [] if header.size else ["the picture's size is not known, and is written as 0; give --video"]


# The only one that is not written from tracks alone: see `Footage.film`.
FILM = Format("mp4", "MP4 with the boxes drawn", ".mp4", needs_size=True)

FORMATS = {
    format.name: format
    for format in (
        Format("mot", "MOTChallenge", ".txt", mot.read, mot.write, mot.pack, unsaid=mot.unsaid),
        Format("json", "keytrack JSON (lossless)", ".json", native.read, native.write),
        Format(
            "coco",
            "COCO",
            ".json",
            coco_reading.read,
            coco_writing.write,
            coco_writing.pack,
            unsaid=_without_size,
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
            unsaid=_without_size,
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
