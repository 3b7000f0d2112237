"""The formats by name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO

from keytrack.domain.annotations import IGNORED, Annotations, Header
from keytrack.domain.boxes import Window
from keytrack.domain.export_options import ExportOptions
from keytrack.domain.splits import DEFAULT_VALIDATION
from keytrack.errors import BadInput
from keytrack.formats import detrac, kitti, labelme, native, virat
from keytrack.formats.coco import reading as coco_reading
from keytrack.formats.coco import writing as coco_writing
from keytrack.formats.common.bundles import Bundle, Clip
from keytrack.formats.common.input_files import VIDEO_OPTION_HINT, InputFile
from keytrack.formats.common.rows import Parsed
from keytrack.formats.cvat import reading as cvat_reading
from keytrack.formats.cvat import writing as cvat_writing
from keytrack.formats.label_studio import reading as label_studio_reading
from keytrack.formats.label_studio import writing as label_studio_writing
from keytrack.formats.mot import reading as mot_reading
from keytrack.formats.mot import writing as mot_writing
from keytrack.formats.vatic import json_dump, text_dump, xml_dump
from keytrack.formats.voc import reading as voc_reading
from keytrack.formats.voc import writing as voc_writing
from keytrack.formats.yolo import reading as yolo_reading
from keytrack.formats.yolo import writing as yolo_writing

_FOR_TABLES, _FOR_NUMBERS = ("columns", "frame_base"), ("frame_base",)
_LEFT_OUT, _UNMARKED = "left out", "written like any others"


@dataclass(frozen=True)
class Format:
    """A file format: its reader and writers, and what it needs and can store."""

    name: str
    title: str
    suffix: str
    read: Callable[[InputFile], Annotations | Parsed] | None = None
    write: Callable[[Header, Iterable[Window], IO[bytes]], None] | None = None  # one video, as one file
    # Writes a zip or folder, for a layout that `file` and `picture` cannot describe.
    write_bundle: Callable[[Sequence[Clip], Bundle, ExportOptions], None] | None = None
    file: str = "{name}{suffix}"  # the path of a video's annotations in a bundle
    picture: str = "{name}/{:06d}.jpg"  # the path of a frame's JPEG in a bundle
    needs_size: bool = False  # It cannot be written without the picture's size.
    stores_size: bool = False  # It has a field for the picture's size, which is 0 if unknown.
    stores_timestamps: bool = False
    extra_notes: Callable[[Header], list[str]] = lambda _: []  # for the user, after writing
    ignored_boxes: str = ""  # what becomes of boxes that are marked as ignored, if it has no such mark
    lists_frames: bool = False  # It has an entry for each picture, so that it can be split or leave any out.
    read_options: tuple[str, ...] = ()  # those of `ReadOptions` that apply to it

    @property
    def written_as(self) -> "Format":
        """The format to write a file of this one in, if the user names none."""
        return self if self.name in WRITTEN else FORMATS["mot"]

    @property
    def is_data_set(self) -> bool:
        """Whether it has a file for each picture, as YOLO and VOC do."""
        return bool(self.write_bundle and not self.write)

    def is_bundle(self, with_pictures: bool, validation: float | None = None) -> bool:
        """Whether even one video is written as several files."""
        return self.is_data_set or with_pictures or validation is not None

    def settle(self, options: ExportOptions) -> ExportOptions:
        """The options with this format's default share for validation. One that does not apply is refused."""
        for name in () if self.lists_frames else ("validation", "differ"):
            if getattr(options, name) is not None:
                offered = ", ".join(each.name for each in FORMATS.values() if each.lists_frames)
                raise BadInput(f"{name} does not apply to {self.name}, only to {offered}.")
        if self is MP4 and options.pictures:
            raise BadInput("pictures does not apply to mp4, which is made of them.")
        is_default = self.is_data_set and options.validation is None
        return options.model_copy(update={"validation": DEFAULT_VALIDATION}) if is_default else options

    def conflicts_with_suffix(self, file: PurePath) -> bool:
        """Whether the file's suffix belongs to another format."""
        return file.suffix.lower() in {other.suffix for other in FORMATS.values()} - {self.suffix, ".zip"}

    def notes(self, header: Header) -> list[str]:
        """What to tell the user about a file that was written with this header."""
        sampled = f"only one frame in {header.every} is written; the others are left out, not empty"
        no_size = f"the picture's size is not known, and is written as 0; {VIDEO_OPTION_HINT}"
        is_unsized = self.stores_size and not header.size
        is_sampled = (
            header.every > 1 and not self.is_data_set and header.picked is None
        )  # It has no files for other frames.
        has_ignored = bool(self.ignored_boxes) and any(IGNORED in label.attributes for label in header.labels)
        ignored = [f"boxes that are marked as ignored are {self.ignored_boxes}"] * has_ignored
        return [sampled] * is_sampled + [no_size] * is_unsized + ignored + self.extra_notes(header)


# The only one that is not written from tracks alone: see `Footage.write_mp4`.
MP4 = Format("mp4", "MP4 with the boxes drawn", ".mp4", needs_size=True)

FORMATS = {
    format.name: format
    for format in (
        Format(
            "mot",
            "MOTChallenge",
            ".txt",
            mot_reading.read,
            mot_writing.write,
            mot_writing.write_bundle,
            extra_notes=mot_writing.class_notes,
            read_options=_FOR_TABLES,
        ),
        Format(
            "json", "keytrack JSON (lossless)", ".json", native.read, native.write, stores_timestamps=True
        ),
        Format(
            "coco",
            "COCO",
            ".json",
            coco_reading.read,
            coco_writing.write,
            coco_writing.write_bundle,
            lists_frames=True,
            ignored_boxes="crowd regions",
            read_options=_FOR_NUMBERS,
            stores_size=True,
        ),
        Format(
            "yolo",
            "YOLO data set",
            ".zip",
            yolo_reading.read,
            write_bundle=yolo_writing.write_bundle,
            lists_frames=True,
            ignored_boxes=_LEFT_OUT,
            read_options=_FOR_NUMBERS,
            needs_size=True,
        ),
        Format(
            "voc",
            "Pascal VOC data set",
            ".zip",
            voc_reading.read,
            write_bundle=voc_writing.write_bundle,
            lists_frames=True,
            ignored_boxes=_LEFT_OUT,
            read_options=_FOR_NUMBERS,
            needs_size=True,
        ),
        Format(
            "cvat",
            "CVAT for video",
            ".xml",
            cvat_reading.read,
            cvat_writing.write,
            file="{name}/annotations.xml",
            picture="{name}/images/frame_{:06d}.jpg",
            stores_size=True,
        ),
        Format(
            "kitti",
            "KITTI tracking",
            ".txt",
            kitti.read,
            kitti.write,
            ignored_boxes=f"{kitti.IGNORE_REGION} regions",
            file="label_02/{name}.txt",
            picture="image_02/{name}/{:06d}.jpg",
            read_options=_FOR_TABLES,
        ),
        Format(
            "label-studio",
            "Label Studio",
            ".json",
            label_studio_reading.read,
            label_studio_writing.write,
            ignored_boxes=_UNMARKED,
            needs_size=True,
        ),
        Format("vatic", "VATIC text", ".txt", text_dump.read, text_dump.write, read_options=_FOR_TABLES),
        Format("vatic-xml", "VATIC XML", ".xml", xml_dump.read, xml_dump.write),
        Format("vatic-json", "VATIC JSON", ".json", json_dump.read, json_dump.write),
        Format("labelme", "LabelMe video", ".xml", labelme.read, labelme.write, ignored_boxes=_UNMARKED),
        Format("visdrone", "VisDrone video", ".txt", mot_reading.read, read_options=_FOR_TABLES),
        Format("detrac", "UA-DETRAC", ".xml", detrac.read),
        Format("virat", "VIRAT objects", ".txt", virat.read, read_options=_FOR_NUMBERS),
        MP4,
    )
}
WRITTEN = {name: each for name, each in FORMATS.items() if each.write or each.write_bundle or each is MP4}


def format_named(name: str, *, to_read: bool = False) -> Format:
    """Look up a format by name, in any case, among those that are written or, with `to_read`, read."""
    offered = [name for name, each in FORMATS.items() if each.read] if to_read else list(WRITTEN)
    if name.lower() not in offered:
        only = f"{name} is only {'written' if to_read else 'read'}"
        problem = only if name.lower() in FORMATS else f"unknown format {name!r}"
        raise BadInput(f"{problem}; choose from {', '.join(offered)}")
    return FORMATS[name.lower()]
