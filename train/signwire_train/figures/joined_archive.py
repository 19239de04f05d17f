"""Joins the poses of one signer's sign clips into subtitled programmes, in which the time of every sign is known.

The result is synthetic. Each take of a sign is one clip, varied in speed, place, size and angle. Real ones differ more.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..pose_table import LEFT_HAND, RIGHT_HAND, Floats, rows_between

FPS = 25
# In seconds: how far the signing is behind the subtitles, and how much that varies between sentences.
LAG, _LAG_SPREAD = 2.5, 0.4
# An interpreter rewords, so a share of the signs has no word in the subtitle, and each subtitle has words with no sign.
_UNSUBTITLED, _UNSIGNED_WORDS = 0.2, 2
_FILLERS = "council report minister season farmer local plan price record crowd court storm company study team island"
# The frames on the way from one sign to the next.
_TRANSITION = 3
_ACTIVE, _POINTS = 4, slice(5, -1)


@dataclass(frozen=True)
class Timed:
    start: float
    end: float
    text: str


@dataclass
class Programme:
    rows: list[Floats] = field(default_factory=list)
    subtitles: list[Timed] = field(default_factory=list)
    signs: list[Timed] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return len(self.rows) / FPS

    def save(self, path: Path) -> Path:
        """Writes the poses, and the subtitles beside them."""
        rows = np.array(self.rows, np.float32)
        rows[:, 0] = rows[:, -1] = np.arange(len(rows)) / FPS
        rows[:, 3] = 1
        np.save(path, rows)
        write_subtitles(path, self.subtitles)
        return path

    def holds(self, example: Timed) -> bool:
        """Whether over half of an example lies in a sign of its gloss."""
        same = (sign for sign in self.signs if sign.text == example.text)
        return any(
            2 * (min(s.end, example.end) - max(s.start, example.start)) > example.end - example.start for s in same
        )


def write_subtitles(video: Path, subtitles: list[Timed]) -> None:
    def clock(seconds: float) -> str:
        return f"{int(seconds // 60):02d}:{seconds % 60:06.3f}"

    cues = (f"{clock(round(each.start, 2))} --> {clock(round(each.end, 2))}\n{each.text}\n" for each in subtitles)
    video.with_suffix(".vtt").write_text("\n".join(["WEBVTT\n", *cues]), encoding="utf-8")


def joined(tables: Mapping[str, Path], words: int, sentences: int, seed: int) -> Programme:
    """Draws some of the glosses, a few of them common and most rare, and signs sentences of three to six."""
    draw = np.random.default_rng(seed)
    clips = {gloss: rows for gloss, table in sorted(tables.items()) if len(rows := _stroke(rows_between(table))) > 8}
    glosses = [str(gloss) for gloss in draw.permutation(list(clips))[:words]]
    weights = 1 / (np.arange(len(glosses)) + 5)
    rest = clips[glosses[0]][0].copy()
    rest[_ACTIVE] = 0
    _points(rest)[LEFT_HAND.start : RIGHT_HAND.stop] = 0

    made = Programme([rest] * round(2 * LAG * FPS))
    for _ in range(sentences):
        signed = [str(each) for each in draw.choice(glosses, draw.integers(3, 7), False, weights / weights.sum())]
        start = made.seconds
        for gloss in signed:
            take = _varied(clips[gloss], draw)
            if made.seconds > start:
                made.rows += _between(made.rows[-1], take[0])
            made.signs.append(Timed(made.seconds, made.seconds + len(take) / FPS, gloss))
            made.rows += list(take)
        said = [gloss for gloss in signed if draw.random() > _UNSUBTITLED]
        text = " the ".join(draw.permutation([*said, *draw.choice(_FILLERS.split(), _UNSIGNED_WORDS, False)]))
        late = LAG + draw.normal(0, _LAG_SPREAD)
        made.subtitles.append(Timed(start - late, made.seconds - late, text.capitalize() + "."))
        made.rows += [rest] * int(draw.uniform(0.2, 1.4) * FPS)
    return made


def _points(rows: Floats) -> Floats:
    """A view, through which the rows can be changed."""
    return rows[..., _POINTS].reshape(*rows.shape[:-1], -1, 4)


def _stroke(rows: Floats) -> Floats:
    """Leaves out the rest, a held end, and most of the hands' way up and down."""
    moving = np.flatnonzero((rows[:, _ACTIVE] > 0) & (rows[:, _ACTIVE] < 1.3))
    if not len(moving):
        return rows[:0]
    edge = (moving[-1] - moving[0]) // 6
    return np.array(rows[moving[0] + edge : moving[-1] - edge + 1])


def _varied(rows: Floats, draw: np.random.Generator) -> Floats:
    frames = round(min(len(rows), draw.uniform(0.5, 1.0) * FPS))
    phases = np.linspace(draw.uniform(0, 0.1), draw.uniform(0.9, 1), frames) ** draw.uniform(0.8, 1.25)
    take = rows[np.round(phases * (len(rows) - 1)).astype(int)]
    take[:, _ACTIVE] = 1
    points, size = _points(take), take[0, 1:3]
    shoulders = np.linalg.norm((points[0, 11, :2] - points[0, 12, :2]) * size)
    shift, reach = draw.normal(0, 0.08 * shoulders, 2), draw.uniform(0.7, 1.2)
    for side in (LEFT_HAND, RIGHT_HAND):
        seen = points[:, side.start, 3] > 0
        if not seen.any():
            continue
        hand = points[seen, side, :2] * size
        wrist, angle = hand[:, :1], draw.normal(0, 0.2)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        shape = (hand - wrist) @ turn + draw.normal(0, 0.015 * shoulders, (21, 2))
        points[seen, side, :2] = (wrist.mean(0) + reach * (wrist - wrist.mean(0)) + shift + shape) / size
    return take


def _between(last: Floats, first: Floats) -> list[Floats]:
    """A point that only one of the frames has jumps half way."""
    both = (_points(last)[:, 3] > 0) & (_points(first)[:, 3] > 0)
    rows = []
    for share in np.arange(1, _TRANSITION + 1) / (_TRANSITION + 1):
        row = (last if share < 0.5 else first).copy()
        _points(row)[both] = ((1 - share) * _points(last) + share * _points(first))[both]
        rows.append(row)
    return rows
