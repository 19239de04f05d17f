"""Runs Python MediaPipe Holistic on a video, with its default settings.

It prints how far apart the two hands are in each frame, or null where one is missing.
"""

import json
import math
import sys
from typing import Any

import cv2
import mediapipe

WRIST, MIDDLE_KNUCKLE = 0, 9


def gap(hands: list[Any], width: int, height: int) -> float:
    """Returns the mean distance between the two hands' points, in lengths of the longer palm."""
    left, right = ([(point.x * width, point.y * height) for point in hand.landmark] for hand in hands)
    palm = max(math.dist(points[WRIST], points[MIDDLE_KNUCKLE]) for points in (left, right))
    return sum(map(math.dist, left, right)) / len(left) / palm


def gaps(path: str) -> list[float | None]:
    video = cv2.VideoCapture(path)
    found = []
    with mediapipe.solutions.holistic.Holistic() as holistic:
        while (frame := video.read()[1]) is not None:
            result = holistic.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
            hands = [result.left_hand_landmarks, result.right_hand_landmarks]
            found.append(None if None in hands else gap(hands, frame.shape[1], frame.shape[0]))
    return found


if __name__ == "__main__":
    print(json.dumps(gaps(sys.argv[1])))
