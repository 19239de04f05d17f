"""Gathers the training data: takes of single letters, spelled words, and signing that holds no letters."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from signwire_train.clip_list import Clip, training_clips
from signwire_train.extract import PHOTO_SECONDS, Extractor
from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.segment import Segment
from signwire_train.pose_table import Floats

# Her letters and spelled words are the dev set, so her signs stay out as well.
_DEV_SIGNER = "asphyxia"
# The collection of signs that LETTER_SIGNS was drawn from.
_SCREENED_SOURCE = "signstation"
# BSL signs that are spelled, or built on a letter. They are neither letters nor negatives.
LETTER_SIGNS = frozenset(
    """about administration agency answer be billion boy but central century city colour condition
    congress country culture daughter degree evidence example executive fact family father few firm for general
    government history i if in job kitchen language legal million minute month mother nation
    national natural nature of off officer official oil okey on or organisation page parent
    policy project question quick quite recent rule sex so son sport staff standard station
    student subject system tax test theory to toilet try unit value various year""".split()  # noqa: SIM905
)
# ASL signs that an Auslan signer would take for a letter, such as "name" for F and "school" for H.
_ASL_LOOKALIKES = frozenset(
    """america chair cheese clean coffee egg engine excuse first football forgive knife machine make name nice
    paper salt school second short sit third train weight work wrestling year""".split()  # noqa: SIM905
)
# The tracker's errors differ on a mirrored, smaller or tilted picture.
_VIDEO_VIEWS = {"small": "hflip,scale=-2:270"}
_PHOTO_VIEWS = {"plain": "scale=640:480", "turned": "scale=480:360,hflip,rotate=0.15"}
# Every sixth sign and sentence is tracked: more of the same few signers adds little.
_NEGATIVE_STRIDE = 6
# A dictionary seldom spells a longer word than this, so the search for spelled signs does not track those.
_LONGEST_SPELLED = 5
# The landmark sets do not record their picture's shape. These are a webcam's and web video's.
_WEBCAM_ASPECT, _WEB_ASPECT = 4 / 3, 1.55
# Two hands closer than this, in palms, are one hand that MediaPipe found twice.
_SAME_HAND = 0.3


@dataclass(frozen=True)
class Take:
    """A clip's hands at 25 frames a second, in palms."""

    hands: Floats
    label: str
    signer: str

    def mirrored(self) -> "Take":
        return Take(geometry.mirrored(self.hands), self.label, self.signer)


@dataclass(frozen=True)
class RealWord:
    """A word that somebody spelled, with the letter of each frame."""

    signer: str
    letters: str
    segment: Segment


@dataclass(frozen=True)
class Corpus:
    letters: list[Take]
    negatives: list[Take]
    words: list[RealWord] = field(default_factory=list)


def load_spelling(data: Path, extractor: Extractor) -> tuple[list[Take], list[Take]]:
    """Gives the clips of spelled words, and the signs that may be spelled or built on letters."""
    clips = [clip for clip in training_clips(data) if clip.signer != _DEV_SIGNER]
    words = [clip for clip in clips if clip.kind == "spelling"]
    signs = [clip for clip in clips if clip.kind == "sign" and _may_be_spelled(clip)]
    return _tracked(words, _paths(words), extractor), _tracked(signs, _paths(signs), extractor)


def _may_be_spelled(clip: Clip) -> bool:
    return clip.label in LETTER_SIGNS or (not _is_negative(clip) and len(clip.label) <= _LONGEST_SPELLED)


def _paths(clips: list[Clip]) -> list[Path]:
    return [clip.path for clip in clips]


def load_corpus(data: Path, extractor: Extractor) -> Corpus:
    clips = [clip for clip in training_clips(data) if clip.signer != _DEV_SIGNER]
    letters = [clip for clip in clips if clip.kind == "letter"]
    videos = [clip for clip in letters if clip.path.suffix == ".mp4"]
    photos = [clip for clip in letters if clip.path.suffix != ".mp4"]
    signs = [clip for clip in clips if _is_negative(clip)][::-_NEGATIVE_STRIDE]
    landmarks = data / "landmarks"
    takes = _video_letters(videos, extractor) + _photo_letters(photos, extractor)
    for path in sorted(landmarks.glob("letters-*.npz")):
        takes += _holistic_takes(path)
    negatives = _tracked(signs, _paths(signs), extractor)
    negatives += _holistic_takes(landmarks / "signs-bsl50.npz")
    negatives = [take for take in negatives if take.label not in LETTER_SIGNS]
    asl = _unordered_takes(landmarks / "signs-wlasl-hands.npz")
    return Corpus(takes, negatives + [take for take in asl if take.label not in _ASL_LOOKALIKES])


def _is_negative(clip: Clip) -> bool:
    """Says that a clip holds no two-handed letters. Auslan and BSL sentences can, and so can unscreened signs."""
    if clip.kind == "sentence":
        return clip.language == "asl"
    return clip.kind == "sign" and clip.source == _SCREENED_SOURCE


def _take(hands: Floats, label: str, signer: str) -> list[Take]:
    return [Take(geometry.in_palms(hands), label, signer)] if geometry.present(hands).any() else []


def _tracked(clips: list[Clip], videos: list[Path], extractor: Extractor) -> list[Take]:
    return [
        take
        for clip, table in zip(clips, extractor.poses(videos), strict=True)
        for take in _take(geometry.from_table(table), clip.label, clip.signer)
    ]


def _as_filmed(takes: list[Take], filters: str) -> list[Take]:
    """Undoes a mirror, so that each signer's dominant hand can still be told."""
    return [take.mirrored() for take in takes] if "hflip" in filters else takes


def _video_letters(clips: list[Clip], extractor: Extractor) -> list[Take]:
    takes = _tracked(clips, _paths(clips), extractor)
    for view, filters in _VIDEO_VIEWS.items():
        videos = [extractor.altered(f"{clip.signer}-{clip.path.stem}-{view}", clip.path, filters) for clip in clips]
        takes += _as_filmed(_tracked(clips, videos, extractor), filters)
    return takes


def _photo_letters(clips: list[Clip], extractor: Extractor) -> list[Take]:
    takes = []
    for view, filters in _PHOTO_VIEWS.items():
        reel = extractor.reel(f"photos-{view}", _paths(clips), filters)
        table = extractor.poses([reel])[0]
        hands = geometry.from_table(table)
        for number, clip in enumerate(clips):
            frames = hands[table.seconds // PHOTO_SECONDS == number]
            takes += _as_filmed(_take(frames, clip.label, clip.signer), filters)
    return takes


def _clips_in(path: Path) -> list[tuple[Floats, str]]:
    with np.load(path) as archive:
        clips = np.split(archive["frames"].astype(np.float32), archive["offsets"][1:-1])
        return list(zip(clips, archive["labels"].tolist(), strict=True))


def _holistic_takes(path: Path) -> list[Take]:
    clips = _clips_in(path)
    with np.load(path) as archive:
        sizes = archive.get("size", np.tile([_WEBCAM_ASPECT, 1], (len(clips), 1)))
        rates = archive.get("fps", np.full(len(clips), geometry.FRAME_RATE))
    takes = []
    for (frames, label), size, rate in zip(clips, sizes.astype(np.float32), rates, strict=True):
        hands = frames[:, 33:].reshape(-1, 2, 21, 3) * size[[0, 1, 0]]
        apart = geometry.length(hands[:, 0, :, :2] - hands[:, 1, :, :2]).mean(axis=1)
        hands[apart < _SAME_HAND * geometry.palm(hands[:, 0]), geometry.LEFT] = np.nan
        hands = geometry.resampled(hands, round(len(hands) * geometry.FRAME_RATE / rate))
        takes += _take(hands, label, path.stem.partition("-")[2])
    return takes


def _unordered_takes(path: Path) -> list[Take]:
    """Reads hands that are in the order of detection, from every second frame."""
    takes = []
    for frames, label in _clips_in(path):
        hands = frames.reshape(-1, 2, 21, 3) * np.array([_WEB_ASPECT, 1, _WEB_ASPECT], np.float32)
        # The signer's left hand is on the right of the picture. A lone hand becomes the right one.
        x = np.nan_to_num(hands[:, :, geometry.WRIST, 0], nan=np.inf)
        swapped = x[:, 0] < x[:, 1]
        hands[swapped] = hands[swapped, ::-1]
        takes += _take(geometry.resampled(hands, 2 * len(hands)), label, "wlasl")
    return takes
