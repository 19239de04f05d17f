"""News layouts, composed from real clips. Each says who should be the signer, and when."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .cast import GESTURE_EVERY, Cast
from .footage import FPS, Frame, Size, decode

HD = (1280, 720)
LENGTH = 12 * FPS


@dataclass(frozen=True)
class Place:
    """A rectangle of the picture, in pixels."""

    left: int
    top: int
    width: int
    height: int

    @property
    def size(self) -> Size:
        return self.width, self.height

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.left + self.width and self.top <= y < self.top + self.height


@dataclass(frozen=True)
class Turn:
    """The frames in which the person in one place signs."""

    place: Place
    frames: range


@dataclass(frozen=True)
class Tile:
    """Frames shown in a place from a given frame on. Later tiles cover earlier ones."""

    place: Place
    frames: list[Frame]
    start: int = 0


@dataclass(frozen=True)
class Layout:
    name: str
    turns: list[Turn]
    tiles: Callable[[], list[Tile]]  # called only when the video is not in the cache
    length: int = LENGTH
    size: Size = HD
    filters: str = "null"

    def compose(self) -> Iterator[Frame]:
        tiles = self.tiles()
        for i in range(self.length):
            picture = np.full((self.size[1], self.size[0], 3), 48, np.uint8)
            for tile in tiles:
                if 0 <= i - tile.start < len(tile.frames):
                    at = tile.place
                    shown = picture[at.top : at.top + at.height, at.left : at.left + at.width]
                    shown[:] = tile.frames[i - tile.start][: shown.shape[0], : shown.shape[1]]
            yield picture


LECTERN = Place(0, 0, 800, 720)
BESIDE = Place(820, 220, 440, 440)


def beside_presenter(name: str, cast: Cast, take: int, place: Place, presenter: Place, top: float = 1.0) -> Layout:
    return Layout(
        name,
        [Turn(place, range(LENGTH))],
        lambda: [
            Tile(presenter, cast.presenter(presenter.size, LENGTH, take)),
            Tile(place, cast.fluent(place.size, LENGTH, take, top)),
        ],
        size=(max(p.left + p.width for p in (place, presenter)), max(p.top + p.height for p in (place, presenter))),
    )


def press_conference(cast: Cast) -> Layout:
    """The presenter has already made a gesture when the interpreter starts."""
    wait = 3 * FPS
    return Layout(
        "press-conference",
        [Turn(BESIDE, range(wait, wait + LENGTH))],
        lambda: [
            Tile(LECTERN, cast.presenter(LECTERN.size, wait + LENGTH, 1)),
            Tile(BESIDE, cast.resting(BESIDE.size, wait, 1) + cast.signing(BESIDE.size, LENGTH, 1)),
        ],
        length=wait + LENGTH,
    )


def news(cast: Cast, still: Path) -> Layout:
    """A real broadcast frame, with its interpreter covered by one who moves."""
    place = Place(820, 80, 460, 470)
    return Layout(
        "news",
        [Turn(place, range(LENGTH))],
        lambda: [Tile(Place(0, 0, *HD), decode(still, HD) * LENGTH), Tile(place, cast.fluent(place.size, LENGTH, 2))],
    )


def crowd(cast: Cast) -> Layout:
    places = [Place(320 * (i % 4), 360 * (i // 4), 320, 360) for i in range(8)]
    signer = places.pop(4)
    return Layout(
        "crowd",
        [Turn(signer, range(LENGTH))],
        lambda: [
            *(Tile(place, cast.bystander(place.size, LENGTH, i)) for i, place in enumerate(places)),
            Tile(signer, cast.fluent(signer.size, LENGTH, 3)),
        ],
    )


def cut(cast: Cast) -> Layout:
    """After the cut another interpreter stands on the other side, and the presenter where the first one stood."""
    half = LENGTH // 2
    left, right = Place(20, 220, 440, 440), Place(480, 0, 800, 720)
    return Layout(
        "cut",
        [Turn(BESIDE, range(half)), Turn(left, range(half, LENGTH))],
        lambda: [
            Tile(LECTERN, cast.presenter(LECTERN.size, half, 4)),
            Tile(BESIDE, cast.signing(BESIDE.size, half, 4)),
            Tile(right, cast.presenter(right.size, half, 5), half),
            Tile(left, cast.fluent(left.size, half, 5), half),
        ],
    )


def hand_over(cast: Cast) -> Layout:
    """The second interpreter slides in from the edge while the first signs. The first then stays, at rest."""
    change, length = 7 * FPS, 14 * FPS
    lectern, first, second = Place(0, 0, 520, 720), Place(520, 240, 380, 440), Place(900, 240, 380, 440)

    def tiles() -> list[Tile]:
        relief = cast.fluent(second.size, length - change, 6)
        entrance = [
            Tile(Place(second.left + second.width * (FPS - i) // (FPS + 1), second.top, *second.size), relief[:1], at)
            for i, at in enumerate(range(change - FPS, change))
        ]
        return [
            Tile(lectern, cast.presenter(lectern.size, length, 6)),
            Tile(first, cast.signing(first.size, change, 6) + cast.resting(first.size, length - change, 6)),
            *entrance,
            Tile(second, relief, change),
        ]

    return Layout("hand-over", [Turn(first, range(change)), Turn(second, range(change, length))], tiles, length)


def rest(cast: Cast) -> Layout:
    turn, pause = 5 * FPS, 60 * FPS
    length = turn + pause + turn

    def tiles() -> list[Tile]:
        signs = cast.signing(BESIDE.size, 2 * turn, 7)
        return [
            Tile(LECTERN, cast.presenter(LECTERN.size, 3 * GESTURE_EVERY, 7) * 4),
            Tile(BESIDE, signs[:turn] + cast.resting(BESIDE.size, pause, 7) + signs[turn:]),
        ]

    return Layout("rest", [Turn(BESIDE, range(turn)), Turn(BESIDE, range(turn + pause, length))], tiles, length)


def mirrored(cast: Cast) -> Layout:
    plain = beside_presenter("", cast, 8, BESIDE, LECTERN)
    place = Place(HD[0] - BESIDE.left - BESIDE.width, BESIDE.top, *BESIDE.size)
    return Layout("mirrored", [Turn(place, range(LENGTH))], plain.tiles, filters="hflip")


def nobody(cast: Cast) -> Layout:
    length = 16 * FPS
    places = [Place(820, 0, 440, 360), Place(820, 360, 440, 360)]
    return Layout(
        "nobody",
        [],
        lambda: [
            Tile(LECTERN, cast.presenter(LECTERN.size, length, 9)),
            *(Tile(place, cast.bystander(place.size, length, 9 + i)) for i, place in enumerate(places)),
        ],
        length,
    )


def all_layouts(cast: Cast, data: Path) -> list[Layout]:
    return [
        press_conference(cast),
        news(cast, data / "stills" / "abc-r3c2.jpg"),
        beside_presenter("inset", cast, 10, Place(1070, 510, 180, 180), Place(0, 0, *HD)),
        crowd(cast),
        cut(cast),
        hand_over(cast),
        rest(cast),
        mirrored(cast),
        beside_presenter("chest-up", cast, 11, Place(720, 360, 560, 360), Place(0, 0, 720, 720), top=0.7),
        beside_presenter("portrait", cast, 12, Place(120, 800, 480, 480), Place(0, 0, 720, 780)),
        nobody(cast),
    ]
