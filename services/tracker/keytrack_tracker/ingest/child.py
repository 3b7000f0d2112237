"""The ingest child process's entry point. The handler imports it without loading any codec."""

from collections.abc import Iterator

from keytrack_tracker.ingest.messages import IngestMessage, IngestTask


def run_task(task: IngestTask) -> Iterator[IngestMessage]:
    from keytrack_tracker.ingest.segmenter import segment_video

    return segment_video(task)
