"""Times OpenCV's trackers on one gap of each track. It runs in an environment with opencv-contrib."""

import json
import sys
import time

import cv2

cv2.setNumThreads(1)
video, gaps = json.load(sys.stdin)
seconds = {"CSRT": [], "KCF": []}
for first, count, (left, top, right, bottom) in gaps:
    capture = cv2.VideoCapture(video, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    capture.set(cv2.CAP_PROP_POS_FRAMES, first)
    pictures = [capture.read()[1] for _ in range(count)]
    height, width, _ = pictures[0].shape
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    for name, times in seconds.items():
        tracker = getattr(cv2, f"Tracker{name}").create()
        began = time.process_time()
        tracker.init(pictures[0], [round(side) for side in (left, top, right - left, bottom - top)])
        for picture in pictures[1:]:
            tracker.update(picture)
        times.append((time.process_time() - began) / count)
json.dump(seconds, sys.stdout)
