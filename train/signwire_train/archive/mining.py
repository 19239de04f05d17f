"""Finds real fingerspelling under subtitles: where the letters read are near a name, the name is the label."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tqdm import tqdm

from signwire_train.archive.labels import SENTENCE, SPELLING, TERM, UNREAD, Label
from signwire_train.archive.names import Name, matches, names_in
from signwire_train.archive.reading import Reader, Reading
from signwire_train.archive.store import MINED
from signwire_train.figures.metrics import Span
from signwire_train.translation.english import English

# In seconds: how far a name can be from its sentence's times, since the lag varies within a video.
_SLACK = 2.5
# Each reading is also tried against the names of a sentence this far back, which it can match only by chance.
_DECOY_DISTANCE = 7


@dataclass
class Yield:
    sentences: int = 0
    words: int = 0
    misread: int = 0
    decoys: int = 0
    by_chance: int = 0

    def __str__(self) -> str:
        return (
            f"mined {self.words} spellings from {self.sentences} sentences with names; the recogniser had misread "
            f"{self.misread}. {self.decoys} tries with the names of another sentence matched {self.by_chance} times."
        )


def mine(reader: Reader, english: English, alphabet: str) -> Yield:
    """Replaces what was mined before. Only the train split is mined."""
    archive, total = reader.archive, Yield()

    def spelled(sentence: Label) -> list[Name]:
        known = archive.during(sentence, TERM)
        names = [Name(term.note, term.text, 0.5) for term in known] or names_in(sentence.text, english)
        return [name for name in names if set(name.letters) <= set(alphabet) - {UNREAD}]

    named = [(sentence, names) for sentence in archive.labels(SENTENCE, "train") if (names := spelled(sentence))]
    stretches = (replace(s, start=s.start - _SLACK, end=s.end + _SLACK) for s, _ in named)
    earlier: deque[list[Name]] = deque(maxlen=_DECOY_DISTANCE)
    found: list[Label] = []
    readings = tqdm(reader.read(stretches), "mining", len(named), unit=" sentences", mininterval=5)
    for reading, (_, names) in zip(readings, named, strict=True):
        total.sentences += 1
        found += _labels(reader, reading, names, found[-20:], total)
        if len(earlier) == _DECOY_DISTANCE:
            decoys = [name for name in earlier[0] if all(name.letters != own.letters for own in names)]
            total.decoys += bool(decoys)
            total.by_chance += len(matches(decoys, reading.spans))
        earlier.append(names)
    archive.replace(MINED, found)
    with archive.db as db:
        db.execute("UPDATE labels SET fault = '' WHERE source = ?", (MINED,))
    return total


def _labels(reader: Reader, reading: Reading, names: list[Name], recent: list[Label], total: Yield) -> Iterator[Label]:
    stretch = reading.stretch
    taken = [*reader.archive.during(stretch, SPELLING), *(label for label in recent if label.video == stretch.video)]
    # The slack can reach into a sentence that is held back.
    taken += [other for other in reader.archive.during(stretch, SENTENCE) if other.split != "train"]
    for match in matches(names, reading.spans):
        if not any(match.read.overlap(Span(label.start, label.end, "")) for label in taken):
            total.words += 1
            total.misread += match.accuracy < 1
            start, end, name = match.read.start, match.read.end, match.name
            yield Label(SPELLING, stretch.video, name.letters, start, end, name.text, stretch.signer)
