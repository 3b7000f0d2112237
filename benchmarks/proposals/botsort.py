"""`botsort.py VIDEO DETECTIONS OUT` links MOT detections with BoT-SORT, in the environment of `trackers`.

Its settings suit the scenes' detector: tracks start at a score of 0.95, short ones are dropped, and gaps
are filled with straight lines.
"""

import sys
from collections import defaultdict
from itertools import count

import cv2
import numpy as np
import supervision
from trackers import BoTSORTTracker

START_SCORE = 0.95
SHORTEST = 0.5  # seconds

video, detections, out = sys.argv[1:]
rows, capture = np.loadtxt(detections, delimiter=",", ndmin=2), cv2.VideoCapture(video)
rate = capture.get(cv2.CAP_PROP_FPS)
step = int(np.gcd.reduce(np.diff(np.unique(rows[:, 0]).astype(int)))) or 1
tracker = BoTSORTTracker(frame_rate=rate / step, track_activation_threshold=START_SCORE)
tracks = defaultdict(list)
for frame in count(1):
    if not capture.grab():
        break
    if (frame - rows[0, 0]) % step == 0:
        here = rows[rows[:, 0] == frame]
        found = supervision.Detections(
            np.hstack([here[:, 2:4], here[:, 2:4] + here[:, 4:6]]), confidence=here[:, 6]
        )
        tracked = tracker.update(found, capture.retrieve()[1])
        for number, box in zip(tracked.tracker_id, tracked.xyxy, strict=True):
            if number >= 0:
                tracks[number].append((frame, *box[:2], *(box[2:] - box[:2])))

written = [np.zeros((0, 7))]
for number, track in tracks.items():
    if len(track) * step >= SHORTEST * rate:
        seen, *sides = np.transpose(track)
        frames = np.arange(seen[0], seen[-1] + 1)
        boxes = [np.interp(frames, seen, side) for side in sides]
        written.append(
            np.column_stack([frames, np.full(len(frames), number + 1), *boxes, np.ones(len(frames))])
        )
np.savetxt(out, np.vstack(written), "%d,%d,%.2f,%.2f,%.2f,%.2f,%d")
