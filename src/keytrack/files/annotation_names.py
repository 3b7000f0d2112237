"""What the names of files say: which are annotations, and of which video and frame."""

import re
from collections.abc import Collection
from functools import lru_cache
from pathlib import PurePosixPath

from keytrack.domain.annotations import GAPS_STEM, safe_stem
from keytrack.files.suffixes import PICTURE_SUFFIXES, VIDEO_SUFFIXES

ANNOTATION_SUFFIXES = (".txt", ".csv", ".tsv", ".xml", ".json")
CLASS_LISTS = ("data.yaml", "dataset.yaml", "classes.txt", "obj.names", "labels.txt")
SIDE_FILES = (
    *CLASS_LISTS,
    "seqinfo.ini",
    f"{GAPS_STEM}.json",
)  # They apply to the files beside and below them.

# Lists of classes, pictures or gaps, and VIRAT's events.
_NOT_ANNOTATIONS = re.compile(
    r"(labels|classes|labelmap|train|val|trainval|test|readme.*)\.txt|(unannotated|notes)\.json"
    r"|\..*|.*\.viratdata\.(events|mapping)\.txt",
    re.IGNORECASE,
)
_SPLIT_FOLDER = re.compile(r"train|val|valid|test|labels|images|annotations|jpegimages|obj_\w+_data")
_ENDINGS = "|".join(suffix[1:] for suffix in sorted(PICTURE_SUFFIXES | VIDEO_SUFFIXES))
# Roboflow writes frame 7 of clip.mp4 as clip_mp4-7_jpg.rf.HASH.jpg; Label Studio puts a hash in front.
_ADDED = re.compile(
    rf"^[0-9a-f]{{8}}-(?=.*\d)|(_({_ENDINGS}))?\.rf\.[0-9a-z]+$|\.({_ENDINGS})$", re.IGNORECASE
)
_SUFFIXES = re.compile(
    rf"(\.({_ENDINGS}|viratdata\.objects))?(\.(txt|csv|tsv|xml|json|zip))?$", re.IGNORECASE
)
_LAST_NUMBER = re.compile(r"(.*\D|)0*(\d{1,9})\D*", re.ASCII | re.DOTALL)
_BEFORE_NUMBER = re.compile(rf"([._]({_ENDINGS}))?[-_. ]?(frame|img|image)?[-_. ]?$", re.IGNORECASE)


def is_annotation_file(path: PurePosixPath) -> bool:
    return (
        path.suffix.lower() in ANNOTATION_SUFFIXES
        and not _NOT_ANNOTATIONS.fullmatch(path.name)
        and "ImageSets" not in path.parts
    )


def split_picture_name(name: str) -> tuple[tuple[str, ...], int | None]:
    """The words of a picture's path that tell its video, and the last number in its name, if it has one.

    The words are its folders, less those of a data set's layout, and what stands before the number.
    """
    folder, _, file = name.replace("\\", "/").rpartition("/")
    stem = _ADDED.sub("", (file.rpartition(".")[0] or file)[-255:])
    if not (found := _LAST_NUMBER.fullmatch(stem)):
        return (), None
    return _video_words(folder, found[1]), int(found[2])


@lru_cache(1024)
def _video_words(folder: str, prefix: str) -> tuple[str, ...]:
    folders = [part for part in folder.split("/") if not _SPLIT_FOLDER.fullmatch(part.lower())]
    return tuple(filter(None, [*folders, _BEFORE_NUMBER.sub("", prefix), prefix.rstrip("-_. ")]))


def names_video(words: Collection[str], stem: str) -> bool:
    """Whether a word is the name of the video with this stem, as in `clip`, `clip.mp4` or `clip.mp4.txt`."""
    return any(stem == video_stem(word) for word in words)


@lru_cache(4096)
def video_stem(word: str) -> str:
    """The stem of the video that a file, a folder or a field is named after."""
    return safe_stem(_SUFFIXES.sub("", word[-1000:]) + ".mp4")
