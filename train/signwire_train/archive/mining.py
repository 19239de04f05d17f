"""Makes labels of what `signwire align` finds under subtitles: names that are spelled, and words that are signed."""

from dataclasses import dataclass, replace
from pathlib import Path

from signwire_train.archive.alignment import align
from signwire_train.archive.labels import SENTENCE, SIGN, SPELLING, UNREAD, Label
from signwire_train.archive.store import MINED, Archive


@dataclass(frozen=True)
class Yield:
    sentences: int
    spellings: int
    misread: int
    examples: int
    signs: int

    def __str__(self) -> str:
        return (
            f"from {self.sentences} sentences, mined {self.examples} examples of {self.signs} signs, and "
            f"{self.spellings} spellings, of which the recogniser had misread {self.misread}"
        )


def mine(signwire: Path, archive: Archive, pack: Path | None, alphabet: str, language: str) -> Yield:
    """Replaces what was mined before. Only the train split is mined, and nothing where a person has put a label."""
    sentences = list(archive.labels(SENTENCE, "train"))
    videos = sorted({sentence.video for sentence in sentences})
    found: list[Label] = []
    misread = 0
    for video, aligned in zip(videos, align(signwire, archive, videos, pack), strict=True):
        for name in aligned["names"]:
            label = Label(SPELLING, video, name["letters"], name["start"], name["end"], name["text"])
            if set(label.text) <= set(alphabet) - {UNREAD} and not archive.during(label, SPELLING):
                found.append(label)
                misread += name["read"] != label.text
        signs = (Label(SIGN, video, sign["text"], sign["start"], sign["end"], language) for sign in aligned["signs"])
        found += (label for label in signs if not archive.during(label, SIGN, SPELLING))
    archive.replace(MINED, [_with_signer(archive, label) for label in found])
    with archive.db as db:
        db.execute("UPDATE labels SET fault = '' WHERE source = ?", (MINED,))
    glosses = [label.text for label in found if label.kind == SIGN]
    return Yield(len(sentences), len(found) - len(glosses), misread, len(glosses), len(set(glosses)))


def _with_signer(archive: Archive, label: Label) -> Label:
    """A label that lies between sentences is left with the signer of its video."""
    return replace(label, signer=next((sentence.signer for sentence in archive.during(label, SENTENCE)), ""))
