"""Scores the tracker's choice of signer on the layouts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .footage import FPS, encode
from .layouts import Layout, Place
from .product import Product
from .table import print_table
from .track import Track, read_track

# The first sign is kept when this share of a turn's first second has the right person and a hand.
FIRST_SIGN_SHARE = 0.8
LOCK_FRAMES = 2 * FPS
# The first frames can be released on a guess, before the others in the picture have moved.
TRIAL_FRAMES = FPS


@dataclass(frozen=True)
class Score:
    signing: int  # frames in which somebody signs
    right: int  # those of them with the right person
    wrong: int  # any frames with a wrong person
    lock_on: list[float]  # seconds for each turn; infinite if never
    first_signs: int


def score(layout: Layout, track: Track) -> Score:
    frames = np.round(track.time * FPS).astype(int)
    centres = track.signer * layout.size

    def chosen_in(place: Place) -> np.ndarray:
        return np.array([place.holds(x, y) for x, y in centres], bool)

    # Between turns an interpreter at rest may stay chosen, or not.
    excused = np.zeros(len(frames), bool)
    for turn in layout.turns:
        excused |= chosen_in(turn.place)
    right, first_signs, lock_on = 0, 0, []
    for turn in layout.turns:
        during = (turn.frames.start <= frames) & (frames < turn.frames.stop)
        hits = during & chosen_in(turn.place)
        excused[during] = hits[during]
        right += int(hits.sum())
        # A choice that is soon given up again is no lock.
        holding = np.convolve(hits, np.ones(LOCK_FRAMES))[LOCK_FRAMES - 1 :] == LOCK_FRAMES
        decided = np.flatnonzero(holding)[:1] + TRIAL_FRAMES
        lock_on.append(float(track.released[decided].min(initial=np.inf)) - turn.frames.start / FPS)
        kept = hits & (frames < turn.frames.start + FPS) & (track.hands > 0)
        first_signs += bool(kept.sum() >= FIRST_SIGN_SHARE * FPS)
    wrong = ~np.isnan(centres[:, 0]) & ~excused
    return Score(sum(len(turn.frames) for turn in layout.turns), right, int(wrong.sum()), lock_on, first_signs)


def cells(name: str, scores: Sequence[Score], frames: int) -> list[str]:
    signing = sum(s.signing for s in scores)
    lock_on = [seconds for s in scores for seconds in s.lock_on]
    wrong = f"{sum(s.wrong for s in scores) / frames:.1%}"
    if not signing:
        return [name, "-", wrong, "-", "-"]
    return [
        name,
        f"{sum(s.right for s in scores) / signing:.1%}",
        wrong,
        f"{max(lock_on):.2f} s" if np.isfinite(max(lock_on)) else "never",
        f"{sum(s.first_signs for s in scores)} of {len(lock_on)}",
    ]


def report(product: Product, layouts: Sequence[Layout], tag: str) -> None:
    def video(layout: Layout) -> Path:
        name = f"layout-{layout.name}-{tag}.mp4"
        return product.cache.file(name, lambda path: encode(path, layout.compose(), filters=layout.filters))

    tables = product.poses.tables(list(product.each(video, layouts)))

    def rows() -> Iterator[list[str]]:
        scores = []
        for layout, table in zip(layouts, tables, strict=True):
            scores.append(score(layout, read_track(table)))
            yield cells(layout.name, scores[-1:], layout.length)
        yield cells("all", scores, sum(layout.length for layout in layouts))

    header = ["Layout", "Right person while signing", "Wrong person", "Slowest lock-on", "First signs kept"]
    print_table(f"Choosing the signer, on layouts composed from real clips ({tag})", header, rows())
    for layout in layouts:
        if not layout.turns:
            print(f"\nCaptions when nobody signs: {product.cues(video(layout))} in {layout.length / FPS:.0f} s")
