"""Reads SRT and WebVTT cues. The subtitle libraries pass a damaged cue off as the text of the one before it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from signwire_train.archive.labels import Skip, seconds_of, tidy, without_markup
from signwire_train.refusal import Refusal

# Anything that was meant as a cue's times, however damaged.
_MEANT_AS_TIMES = re.compile(r"-->|^\s*\d+:\d+(:\d+)?[.,]\d+\D+\d+:\d+")
_TIMES = re.compile(r"\s*(\d[\d:.,]*)\s*-->\s*(\d[\d:.,]*)(\s.*)?")
_NO_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)\b")


@dataclass(frozen=True)
class Cue:
    line: int
    start: float
    end: float
    rows: list[str]


def read_cues(text: str) -> Iterator[Cue | Skip]:
    lines = [line.strip() for line in text.split("\n")]
    starts = [at for at, line in enumerate(lines) if _MEANT_AS_TIMES.search(line)]
    if not starts:
        raise Refusal("it has no cue with times such as 00:00:07,480 --> 00:00:10,160")
    webvtt = text.lstrip().upper().startswith("WEBVTT")
    for at, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        rows = lines[at + 1 : stop]
        if stop < len(lines):
            _drop_name_of_next(rows, webvtt)
        try:
            start, end = _times(lines[at])
            yield Cue(at + 1, start, end, _plain(rows, webvtt))
        except Refusal as refusal:
            yield Skip(at + 1, str(refusal))


def _drop_name_of_next(rows: list[str], webvtt: bool) -> None:
    if webvtt and len(rows) > 1 and rows[-1] and not rows[-2]:
        rows.pop()
        return
    while rows and not rows[-1]:
        rows.pop()
    if not webvtt and rows and rows[-1].lstrip("\ufeff").isdigit():
        rows.pop()


def _times(line: str) -> tuple[float, float]:
    found = _TIMES.fullmatch(line)
    if not found or not all(":" in time for time in found.groups()[:2]):
        raise Refusal(f"{line!r:.60} is not two times with --> between them")
    start, end = seconds_of(found[1]), seconds_of(found[2])
    if end <= start:
        raise Refusal("it does not end after it starts")
    return start, end


def _plain(rows: list[str], webvtt: bool) -> list[str]:
    blocks = re.split(r"\n{2,}", "\n".join(rows))
    text = "\n".join(block for at, block in enumerate(blocks) if not (webvtt and at and _NO_CUE.match(block)))
    return list(filter(None, map(tidy, without_markup(text).split("\n"))))
