"""Sorting a folder of annotation files by the videos whose names they have."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from keytrack.domain.annotations import safe_stem
from keytrack.files.annotation_names import SIDE_FILES, is_annotation_file, split_picture_name, video_stem
from keytrack.files.suffixes import PICTURE_SUFFIXES


def sort_by_video(paths: Sequence[str], videos: Mapping[str, str]) -> tuple[dict[str, list[int]], list[int]]:
    """For each video id, the indices of its files; and those of annotation files that name no single video.

    `videos` has the names by id. A file goes to the video whose name it has or, failing that, its nearest
    folder has, or it has before a frame number. Pictures and the lists above a file go with it.
    """
    by_stem = defaultdict(list)
    for video, name in videos.items():
        by_stem[safe_stem(name)].append(video)

    @lru_cache(1024)
    def named(word: str, folders: tuple[str, ...]) -> list[str]:
        """Of videos with one name, those that were added from the folders that the file is in."""
        found = by_stem.get(video_stem(word), [])
        return [key for key in found if len(found) == 1 or {*videos[key].split("/")[:-1]} <= {*folders}]

    def owner(path: PurePosixPath, words: Sequence[str]) -> str | None:
        found = next(filter(None, (named(word, path.parts[:-1]) for word in words)), [])
        return found[0] if len(found) == 1 else None

    files, pictures, side_files, unmatched = defaultdict(list), defaultdict(list), defaultdict(list), []
    folders = defaultdict[str, set[PurePosixPath]](set)
    for index, path in enumerate(map(PurePosixPath, paths)):
        is_zip, is_picture = path.suffix.lower() == ".zip", path.suffix.lower() in PICTURE_SUFFIXES
        if path.name in SIDE_FILES:
            side_files[path.parent].append(index)
        elif is_picture:
            pictures[owner(path, split_picture_name(paths[index])[0][::-1])].append(index)
        elif not is_annotation_file(path.with_suffix(".txt") if is_zip else path):
            continue
        elif key := owner(path, [path.name, *split_picture_name(paths[index])[0][::-1], *path.parts[-2::-1]]):
            files[key].append(index)
            folders[key] |= set() if is_zip else {path.parent}
        else:
            unmatched.append(index)
    for key, own in files.items():
        above = {each for folder in folders[key] for each in (folder, *folder.parents)}
        own += [index for folder in above for index in side_files[folder]] + pictures[key] * (len(own) > 1)
    return {key: sorted(files[key]) for key in videos if key in files}, unmatched
