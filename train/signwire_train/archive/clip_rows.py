"""Makes labels of a table's rows: a plain list of clips, Auslan-Daily's files and BANZ-FS's."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from signwire_train.archive.files import Videos, frame_rate
from signwire_train.archive.labels import (
    MARKED,
    SENTENCE,
    SIGN,
    SPELLING,
    TERM,
    Label,
    Skip,
    checked,
    key_of,
    letters_of,
    seconds_of,
    split_of,
    tidy,
    without_markup,
)
from signwire_train.archive.table import Row, read_table
from signwire_train.refusal import Refusal

KINDS = (SPELLING, SIGN, SENTENCE)
_KIND_NAMES = {"letter": SPELLING, "fingerspelling": SPELLING, "gloss": SIGN} | {kind: kind for kind in KINDS}
_NOT_ALIGNED = ("NOALIGNEDWORD", "NOTALIGNED")


def task_folder(path: Path) -> Path:
    """BANZ-FS keeps each task's tables in Annotation, and its clips beside that in Data."""
    return path.parent.parent if key_of(path.parent.name).startswith("ANNOTATION") else path.parent


def read_clip_rows(path: Path, videos: Videos, kind: str) -> Iterator[Label | Skip]:
    """`kind` is that of a label whose row does not say, or empty."""
    if not kind and task_folder(path) != path.parent and "FINGERSPELLING" in key_of(task_folder(path).name):
        kind = SPELLING
    sentences: set[tuple[Path, str]] = set()
    marked: dict[Path, Label | None] = {}
    for row in read_table(path):
        if isinstance(row, Skip):
            yield row
            continue
        kinds = _kinds_in(row, kind)
        try:
            labels = [checked(label) for label in _labels(row, kinds, path, videos)]
        except Refusal as refusal:
            yield Skip(row.line, str(refusal))
            if (video := _named(row, path, videos)) and SPELLING in kinds:
                marked[video] = None
            continue
        for label in labels:
            if label.kind == SPELLING and label.end < math.inf:
                whole = Label(MARKED, label.video, "", signer=label.signer, split=label.split)
                # A video that two signers or splits share is no one's to learn from, outside their own words.
                marked[label.video] = whole if marked.get(label.video, whole) == whole else None
            # A sentence comes again with each word that is spelled in it.
            if label.kind != SENTENCE or len(labels) == 1 or (label.video, label.text) not in sentences:
                yield label
        sentences.update((label.video, label.text) for label in labels if label.kind == SENTENCE)
    yield from filter(None, marked.values())


def _named(row: Row, path: Path, videos: Videos) -> Path | None:
    try:
        return videos.find(row["video"], path.parent)
    except Refusal:
        return None


def _kinds_in(row: Row, asked: str) -> list[str]:
    """What a row labels. It refuses the whole file if no row of it could say."""
    if row["kind"]:
        return [_KIND_NAMES.get(key_of(row["kind"]).lower(), "")]
    columns = [kind for kind in KINDS if kind in row.cells]
    if not columns and "label" not in row.cells:
        raise Refusal("no column holds labels: call one letters, gloss or sentence")
    if not columns and not asked and "kind" not in row.cells:
        raise Refusal("its labels could be letters, glosses or sentences: add a column called kind, or give --kind")
    return [asked] if asked else [kind for kind in columns if row[kind]] or columns[:1] or [""]


def _labels(row: Row, kinds: list[str], path: Path, videos: Videos) -> Iterator[Label]:
    if kinds == [""]:
        raise Refusal(f"its kind is {row['kind']!r:.40}, not letter, spelling, sign or sentence")
    split = split_of(row["split"] or path.stem)
    if row["split"] and not split:
        raise Refusal(f"its split is {row['split']!r:.40}, not train, dev or test")
    video = videos.find(row["video"], path.parent)
    story = row["story"] and f"{path}:{row['story']}"
    whole = Label("", video, "", signer=row["signer"], split=split, story=story, line=row.line)
    timed = _timed(whole, row)
    for kind in kinds:
        text = tidy(without_markup(row[kind] or row["label"]))
        if kind == SPELLING:
            word = "" if key_of(row["word"]) in _NOT_ALIGNED else row["word"]
            untimed = SENTENCE in kinds and timed == whole
            yield replace(timed, kind=TERM if untimed else SPELLING, text=letters_of(text), note=word)
        elif kind == SIGN:
            language = key_of(row["language"]).lower() or "auslan"
            if language not in ("auslan", "bsl"):
                raise Refusal(f"its language is {language!r:.40}, and signs are read in auslan and bsl")
            yield replace(timed, kind=SIGN, text=text.lower(), note=language)
        else:
            # Auslan-Daily sets punctuation apart. Beside a word's times, the sentence is the whole clip.
            yield replace(
                whole if len(kinds) > 1 else timed, kind=SENTENCE, text=re.sub(r" (?=[.,?!](\s|$))", "", text)
            )


def _timed(label: Label, row: Row) -> Label:
    start, end = row["start"] or row["start frame"], row["end"] or row["end frame"]
    if not start and not end:
        return label
    if not start or not end:
        raise Refusal(f"it has no {'end' if start else 'start'}")
    # Frames count from 0, and the last belongs to the label.
    return replace(
        label,
        start=seconds_of(start) if row["start"] else round(_frame(start) / frame_rate(label.video), 3),
        end=seconds_of(end) if row["end"] else round((_frame(end) + 1) / frame_rate(label.video), 3),
    )


def _frame(text: str) -> int:
    if not (found := re.fullmatch(r"(\d{1,9}|\d{1,3}(?:[,. ](?!000$)\d{3}){1,2})(?:[.,]00?)?", text)):
        raise Refusal(f"{text!r:.40} is not a frame's number")
    return int(re.sub(r"\D", "", found[1]))
