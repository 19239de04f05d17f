"""Gathers the training clips, all in one form."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from signwire_train.archive.labels import SIGN, SPELLING, UNREAD, Label
from signwire_train.archive.store import Archive
from signwire_train.clip_list import Clip
from signwire_train.extract import Extractor
from signwire_train.fingerspelling.hands import MIDDLE_KNUCKLE, length, present
from signwire_train.pose_table import LEFT_HAND, RIGHT_HAND, Floats, PoseTable, read_table
from signwire_train.signs.spotting import gloss_of

NOSE_AND_SHOULDERS = [0, 11, 12]
# The language of fingerspelled letters. They are learnt so that they can be told from signs.
LETTERS = "letters"
# American and Indian signs teach the encoder what differs between signers. None is captioned.
ASL, ISL = "asl", "isl"

# Medians of signs-bsl50, in shoulder widths: the nose above the neck, and a palm's edges.
_NOSE_HEIGHT = 0.59
_PALM_EDGES = {(0, 5): 0.275, (0, 9): 0.26, (0, 17): 0.24, (5, 17): 0.2}
# How web video frames a signer: the neck's height in the picture from the shoulders' width, fitted on signs-bsl50.
_FRAMING = (0.79, 0.17)
_ASPECTS = (1, 4 / 3, 1.5, 16 / 9)
# MediaPipe loses a hand that is blurred or covered. The tracker carries it on, and so does training.
_LONGEST_LOSS = 0.35
# Of each gloss in an archive. Training holds them in memory.
_MAX_TAKES = 40


@dataclass(frozen=True)
class Take:
    """One clip in shoulder widths, with its usual neck at the origin."""

    hands: Floats  # [frames, 2, 21, 3], NaN when missing
    body: Floats  # [frames, 3, 2]
    rate: float
    gloss: str
    language: str
    signer: str
    # Other English words for the sign, as its source lists them.
    keywords: tuple[str, ...] = ()
    # Tells apart the signs of one gloss, where the source does.
    variation: int = 0


def tracked_takes(clips: list[Clip], extractor: Extractor) -> list[Take]:
    tables = extractor.poses([clip.path for clip in clips])
    return [
        replace(
            take, keywords=tuple(gloss_of(word) for word in clip.english.split(";") if word and clip.kind == "sign")
        )
        for clip, table in zip(clips, tables, strict=True)
        for take in _from_table(table, clip.label, LETTERS if clip.kind == "letter" else clip.language, clip.signer)
    ]


def archive_takes(archive: Archive, split: str) -> list[Take]:
    """Takes the signs and the single letters. Signers take turns to fill the few that are kept of each."""
    letters = (label for label in archive.labels(SPELLING, split) if len(label.text) == 1 and label.text != UNREAD)
    by_gloss: dict[tuple[str, str], list[tuple[int, Label]]] = defaultdict(list)
    turns: Counter[tuple[str, str]] = Counter()
    for label in itertools.chain(archive.labels(SIGN, split), letters):
        turns[label.text, label.signer] += 1
        by_gloss[label.text, label.note if label.kind == SIGN else LETTERS].append(
            (turns[label.text, label.signer], label)
        )
    takes: list[Take] = []
    for (gloss, language), labels in by_gloss.items():
        for _, label in sorted(labels, key=lambda pair: pair[0])[:_MAX_TAKES]:
            table = read_table(archive.table(label.video), label.start, label.end)
            takes += _from_table(table, gloss, language, label.signer)
    return takes


def _from_table(table: PoseTable, label: str, language: str, signer: str) -> Iterator[Take]:
    seen = table.points[:, 0, 3] > 0
    if seen.sum() > 1:
        points = table.points[seen, :, :3] * table.size[seen][:, None, [0, 1, 0]]
        points[table.points[seen, :, 3] == 0] = np.nan
        hands = np.stack([points[:, LEFT_HAND], points[:, RIGHT_HAND]], axis=1)
        rate = 1 / float(np.median(np.diff(table.seconds)))
        yield from _take(hands, points[:, NOSE_AND_SHOULDERS, :2], rate, label, language, signer)


def holistic_takes(path: Path, language: str) -> list[Take]:
    """Reads MediaPipe Holistic's points. A set that does not say otherwise is one signer on a webcam."""
    with np.load(path) as archive:
        clips, labels = _split(archive["frames"], archive["offsets"]), archive["labels"].tolist()
        sizes = archive.get("size", np.tile([4, 3], (len(clips), 1))).astype(np.float32)
        rates = archive.get("fps", np.full(len(clips), 25)).tolist()
        signers = archive.get("source", np.full(len(clips), path.stem)).tolist()
    takes: list[Take] = []
    for frames, label, size, rate, signer in zip(clips, labels, sizes, rates, signers, strict=True):
        points = frames[~np.isnan(frames[:, 0, 0])] * size[[0, 1, 0]]
        # A few files give their clock's rate for their frame rate.
        rate = rate if rate <= 60 else 25
        hands = _bridged(points[:, 33:].reshape(-1, 2, 21, 3), rate)
        takes += _take(hands, points[:, NOSE_AND_SHOULDERS, :2], rate, label, language, signer)
    return takes


def wlasl_takes(path: Path) -> list[Take]:
    """Reads hands that come with no body, side or picture size, and estimates all three."""
    rate = 14
    with np.load(path) as archive:
        clips, labels = _split(archive["frames"], archive["offsets"]), archive["labels"].tolist()
        signers, variations = archive["signer"].tolist(), archive["variation"].tolist()
    takes: list[Take] = []
    for frames, label, signer, variation in zip(clips, labels, signers, variations, strict=True):
        hands = frames.reshape(-1, 2, 21, 3)
        if not present(hands).any():
            continue
        aspect, width = _proportions(hands[present(hands)])
        hands = _sided(hands * np.array([aspect, 1, aspect], np.float32), aspect / 2, width)
        body = np.array([[0, -_NOSE_HEIGHT], [0.5, 0], [-0.5, 0]]) * width + [aspect / 2, np.polyval(_FRAMING, width)]
        made = _take(_bridged(hands, rate), np.tile(body, (len(hands), 1, 1)), rate, label, ASL, f"wlasl-{signer}")
        takes += [replace(take, variation=variation) for take in made]
    return _levelled(takes)


def _levelled(takes: list[Take]) -> list[Take]:
    """Moves each take most of the way to the height of its sign's other takes, whose framing erred in other ways."""
    heights = [np.nanpercentile(take.hands[:, :, MIDDLE_KNUCKLE, 1], 20) for take in takes]
    by_gloss = defaultdict(list)
    for take, height in zip(takes, heights, strict=True):
        by_gloss[take.gloss].append(height)
    usual = {gloss: np.median(all_heights) for gloss, all_heights in by_gloss.items()}
    return [
        replace(take, hands=take.hands + np.array([0, 0.75 * (usual[take.gloss] - height), 0], np.float32))
        for take, height in zip(takes, heights, strict=True)
    ]


def _split(frames: Floats, offsets: Floats) -> list[Floats]:
    return np.split(frames.astype(np.float32), offsets[1:-1])


def _take(hands: Floats, body: Floats, rate: float, label: str, language: str, signer: str) -> Iterator[Take]:
    if present(hands).any():
        neck, width = np.median(body[:, 1:].mean(axis=1), axis=0), np.median(length(body[:, 1] - body[:, 2]))
        hands, body = (hands - [*neck, 0]) / width, (body - neck) / width
        yield Take(hands.astype(np.float32), body.astype(np.float32), rate, gloss_of(label), language, signer)


def _proportions(hands: Floats) -> tuple[float, float]:
    """Finds the picture's shape at which palms keep their usual proportions, and the shoulders' width there."""
    starts, ends = map(list, zip(*_PALM_EDGES, strict=True))
    stretches = np.array([[aspect, 1, aspect] for aspect in _ASPECTS], np.float32)[:, None, None]
    widths = np.log(length((hands[:, starts] - hands[:, ends]) * stretches) / list(_PALM_EDGES.values()) + 1e-6)
    best = int(widths.var(axis=2).mean(axis=1).argmin())
    return _ASPECTS[best], float(np.exp(np.median(widths[best].mean(axis=1))))


def _sided(hands: Floats, middle: float, width: float) -> Floats:
    """Puts the left hand first in every frame, by the way its fingers curl, its side of the body, and continuity."""
    normal = np.cross(hands[:, :, 5] - hands[:, :, 0], hands[:, :, 17] - hands[:, :, 0])
    tips = hands[:, :, [2, 4, 8, 12, 16, 20]].mean(axis=2) - hands[:, :, 0]
    curl = (tips * normal).sum(axis=2) / (length(normal) + 1e-9) / width
    centres = hands[:, :, MIDDLE_KNUCKLE, :2] / width
    leftness = np.nan_to_num(np.tanh(-curl / 0.04) + np.tanh((centres[..., 0] - middle / width) / 0.4))
    to_swap = leftness[:, 0] - leftness[:, 1]
    # moves[t, 0] is how far the hands went if both frames have the same order, and moves[t, 1] if not.
    steps = np.stack([centres[1:] - centres[:-1], centres[1:, ::-1] - centres[:-1]], axis=1)
    moves = (4 * np.nan_to_num(length(steps), nan=0.7)).sum(axis=2).tolist()
    kept, swapped = (-to_swap[0], [False]), (to_swap[0], [True])
    for (same, other), cost in zip(moves, to_swap[1:].tolist(), strict=True):
        keep = min((kept[0] + same, kept[1]), (swapped[0] + other, swapped[1]))
        swap = min((kept[0] + other, kept[1]), (swapped[0] + same, swapped[1]))
        kept, swapped = (keep[0] - cost, [*keep[1], False]), (swap[0] + cost, [*swap[1], True])
    return np.where(np.array(min(kept, swapped)[1])[:, None, None, None], hands[:, ::-1], hands)


def _bridged(hands: Floats, rate: float) -> Floats:
    hands = hands.copy()
    for side in range(2):
        seen = np.flatnonzero(present(hands[:, side]))
        for at in np.flatnonzero((np.diff(seen) > 1) & (np.diff(seen) <= _LONGEST_LOSS * rate + 1)):
            before, after = seen[at], seen[at + 1]
            hands[before : after + 1, side] = np.linspace(hands[before, side], hands[after, side], after - before + 1)
    return hands
