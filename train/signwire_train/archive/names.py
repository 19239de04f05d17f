"""Finds the names in a sentence, and the spellings that were read for them."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from signwire_train.archive.labels import key_of
from signwire_train.figures.metrics import GAP, Span, align
from signwire_train.translation.english import English

_WORD = re.compile(r"[^\W_]+(?:['\u2019.-][^\W_]+)*")
_SHORTEST_NAME = 3
# A reading matches a name from this letter accuracy up, with at least so many letters right.
_MIN_ACCURACY, _MIN_RIGHT = 0.5, 3
# Spellings this close, in seconds, may be pieces of one word. Nobody spells faster than so many letters a second.
_LONGEST_BREAK, _FASTEST = 0.7, 10


@dataclass(frozen=True)
class Name:
    text: str
    letters: str
    # How far through its sentence it comes, from 0 to 1.
    place: float
    # Initials are too short and too many to match loosely.
    exact: bool = False


@dataclass(frozen=True)
class Match:
    name: Name
    read: Span
    right: int
    accuracy: float


def names_in(sentence: str, english: English) -> list[Name]:
    """Words that have a capital where English needs none or are no ordinary word, runs of those, and their initials."""
    cased = not sentence.isupper()
    words = []
    for number, found in enumerate(_WORD.finditer(sentence)):
        text = re.sub(r"(?i)['\u2019]s$", "", found[0])
        lower = text.lower()
        grammar = lower in english.links or any(lower in listed for listed in english.classes.values())
        ordinary = grammar or english.is_common(lower) or re.search(r"n['\u2019]t$|['\u2019](m|d|re|ve|ll)$", lower)
        capital = cased and (text[1:] != text[1:].lower() or (number > 0 and text[0].isupper() and not grammar))
        named = capital or not ordinary
        words.append(Name(text, key_of(text), (found.start() + found.end()) / 2 / len(sentence)) if named else None)

    names = []
    for _, group in itertools.groupby(words, bool):
        names += (run := list(filter(None, group)))
        if len(run) > 1:
            text, place = " ".join(name.text for name in run), run[len(run) // 2].place
            initials = "".join(name.letters[:1] for name in run)
            names += [Name(text, key_of(text), place), Name(text, initials, place, exact=True)]
    return [name for name in names if len(name.letters) >= _SHORTEST_NAME]


def matches(names: Sequence[Name], read: Sequence[Span]) -> list[Match]:
    """Gives each spelling to at most one name, the best matches first."""
    found = filter(None, (_match(name, span) for span in _runs(read) for name in names))
    kept: list[Match] = []
    for match in sorted(found, key=lambda match: (-match.accuracy, -match.right)):
        if not any(match.read.overlap(other.read) for other in kept):
            kept.append(match)
    return kept


def _runs(read: Sequence[Span]) -> Iterator[Span]:
    """Each spelling, alone and joined to those that closely follow it."""
    ordered = sorted(read, key=lambda span: span.start)
    for at, run in enumerate(ordered):
        yield run
        for span in ordered[at + 1 : at + 6]:
            if span.start - run.end > _LONGEST_BREAK:
                break
            yield (run := Span(run.start, span.end, run.letters + span.letters))


def _match(name: Name, read: Span) -> Match | None:
    letters = name.letters
    if not len(letters) <= 2 * len(read.letters) <= 3 * len(letters) or len(letters) > _FASTEST * (
        read.end - read.start
    ):
        return None
    pairs = align(letters, read.letters)
    right = sum(meant == seen for meant, seen in pairs)
    accuracy = 1 - (len(pairs) - right) / len(letters)
    # With two letters missing at an end, the name was shortened or its span cut. Either way its letters would be wrong.
    cut = any(all(seen == GAP for _, seen in edge) for edge in (pairs[:2], pairs[-2:]))
    cut |= len(letters) - len(read.letters) > 1 and (letters.startswith(read.letters) or letters.endswith(read.letters))
    if cut or right < _MIN_RIGHT or accuracy < (1 if name.exact else _MIN_ACCURACY):
        return None
    return Match(name, read, right, accuracy)
