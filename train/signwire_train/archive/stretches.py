"""Cuts a split into the stretches in which its fingerspelling is measured."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from signwire_train.archive.labels import MARKED, SPELLING, Label
from signwire_train.archive.store import Archive
from signwire_train.figures.metrics import Span

# In seconds: the signing that is read on each side of a lone word, and the usual length of a marked piece.
_CONTEXT, _PIECE = 1.0, 60


@dataclass(frozen=True)
class Stretch:
    label: Label
    words: list[Label]

    @property
    def marked(self) -> bool:
        """Whether any other spelling that is read in it is false."""
        return self.label.kind == MARKED

    @property
    def truth(self) -> list[Span]:
        return [Span(word.start, word.end, word.text) for word in self.words]

    def judges(self, read: Span) -> bool:
        """Around a lone word only a spelling that is mostly its own counts, since the next word may have no label."""
        return self.marked or any(2 * word.overlap(read) >= _shorter(word, read) for word in self.truth)


def _shorter(a: Span, b: Span) -> float:
    return min(a.end - a.start, b.end - b.start)


def spelled_stretches(archive: Archive, split: str) -> Iterator[Stretch]:
    covered: set[Label] = set()
    for marked in archive.labels(MARKED, split):
        words = sorted(archive.during(marked, SPELLING), key=lambda word: word.start)
        if any(word.split != split for word in words):
            continue
        covered.update(words)
        start = marked.start
        while start < marked.end:
            end = start + _PIECE if start + 1.5 * _PIECE < marked.end else marked.end
            for word in words:
                if word.start - _CONTEXT < end < word.end + _CONTEXT:
                    end = min(marked.end, word.end + _CONTEXT)
            yield Stretch(replace(marked, start=start, end=end), [word for word in words if start <= word.start < end])
            start = end
    for word in archive.labels(SPELLING, split):
        if word not in covered:
            yield Stretch(replace(word, start=max(0, word.start - _CONTEXT), end=word.end + _CONTEXT), [word])
