"""What an import finds in a file: labels, and the rows that it has to skip."""

import html
import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from signwire_train.refusal import Refusal

SPELLING, SIGN, SENTENCE = "spelling", "sign", "sentence"
# Letters that are spelled at some unknown time within a sentence.
TERM = "term"
# A stretch in which every spelling has a label, so that the rest of it is known to hold none.
MARKED = "marked"
# BANZ-FS's mark for a letter that could not be made out.
UNREAD = "*"
SPLITS = ("train", "dev", "test")

_LONGEST = {SPELLING: 64, TERM: 64, SIGN: 100, SENTENCE: 2000}
# [?] is signwire's own mark on a doubtful word.
_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|<[\d:.]+>|\[\?\]|\{\\[^{}]*\}|[\u200e\u200f\u2060\ufeff]")
# Thousands that are set apart where that cannot be a decimal mark.
_THOUSANDS = re.compile(r"(?<=\d)(,(?=\d{3}\.)|\.(?=\d{3},)| (?=\d{3}\b))")
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?(?:[eE][-+]?\d\d?)?|[.,]\d+)\s*s?")


@dataclass(frozen=True)
class Label:
    kind: str
    video: Path
    text: str
    start: float = 0
    end: float = math.inf
    # What a spelling stands for, or a sign's language.
    note: str = ""
    signer: str = ""
    # The split that its file gives it or, when it is read from an archive, the one that it is in.
    split: str = ""
    # Its times are those of speech, and the signing comes later.
    spoken: bool = False
    # Sentences follow one another within a story. By default that is their video.
    story: str = ""
    line: int = 0


@dataclass(frozen=True)
class Skip:
    line: int  # 0 for a whole file
    reason: str


def checked(label: Label) -> Label:
    if not 0 <= label.start < label.end:
        raise Refusal(f"it ends at {label.end:g} s, which is not after its start at {label.start:g} s")
    if label.kind != MARKED and not any(map(str.isalnum, label.text)) and UNREAD not in label.text:
        raise Refusal("it has no label")
    if len(label.text) > _LONGEST.get(label.kind, 0):
        raise Refusal(f"a {label.kind} has at most {_LONGEST[label.kind]} characters")
    return label


def tidy(text: str) -> str:
    """Gives text one form, on one line, whatever keyboard or system it came from."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def without_markup(text: str) -> str:
    return html.unescape(_MARKUP.sub("", text))


def key_of(text: str) -> str:
    """Leaves only the capital letters and digits, without accents."""
    return re.sub("[^A-Z0-9]", "", unicodedata.normalize("NFKD", text).upper())


def letters_of(text: str) -> str:
    letters = re.sub(r"[\s.,'\u2019_-]", "", text.upper())
    if stray := re.search(r"[^A-Z0-9*]", letters):
        raise Refusal(f"{text!r:.40} holds {stray[0]!r}, and a spelling is made of A to Z, 0 to 9 and {UNREAD}")
    return letters


def seconds_of(text: str) -> float:
    """Reads seconds, or hours, minutes and seconds with colons."""
    found = _TIME.fullmatch(_THOUSANDS.sub("", text))
    if not found or re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise Refusal(f"{text!r:.40} is not a time such as 83.5 or 00:01:23.500")
    hours, minutes, rest = (float((part or "0").replace(",", ".")) for part in found.groups())
    return round(3600 * hours + 60 * minutes + rest, 3)


def split_of(text: str) -> str:
    """Gives nothing for what names no split."""
    dev = dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev")
    return {"train": "train", "training": "train", "test": "test", "testing": "test", **dev}.get(
        key_of(text).lower(), ""
    )
