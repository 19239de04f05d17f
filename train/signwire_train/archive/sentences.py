"""Makes sentences of subtitles by BANZ-FS's three rules: join the unfinished, part the several, and drop fillers.

The paper gives sentences that share a cue its whole time, and people then align them. Here they share it by length.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from signwire_train.archive.labels import SENTENCE, Label, Skip
from signwire_train.archive.subtitles import Cue

# In seconds. Subtitles without full stops are cut at these.
_LONGEST_GAP, _LONGEST_SENTENCE = 4, 30
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^()a-z]*\)|^\([^()]*\)$|[♪♫][^♪♫]*[♪♫]?")
_SPEAKER = re.compile(r"^(?:>>+\s*|[-\u2013\u2014]\s*(?!\d))?(?:[A-Z][A-Z .'-]{1,30}:\s+(?=.*[a-z]))?")
_END = re.compile(r"""[.?!]["'\u2019\u201d)]*$""")
_NO_END = re.compile(r"(?:Mr|Mrs|Ms|Dr|St|Mt|Prof|Sen|Sgt|Jr|vs|(?:\w\.)+\w|[A-HJ-Z])\.|.*\.\.")
_FILLER = re.compile(
    r"(?:ha|he)+h?(?<!^he)|a+h+a?|o+h+|o{2,}h?|u+[hm]+|e+r+m*|h+m+|m+h*m+|huh|eh|wow|whoa|oops|ugh|hey"
)


@dataclass(frozen=True)
class _Word:
    text: str
    start: float
    end: float
    line: int
    last: bool


def sentences_of(cues: Iterable[Cue], video: Path) -> Iterator[Label | Skip]:
    words: list[_Word] = []
    shown: list[str] = []
    for cue in sorted(cues, key=lambda cue: cue.start):
        new = _words(cue, _fresh(cue.rows, shown))
        shown = cue.rows
        if not new:
            yield Skip(cue.line, "it holds no new speech")
        elif words and (new[0].start - words[-1].end > _LONGEST_GAP or cue.end - words[0].start > _LONGEST_SENTENCE):
            yield _sentence(words, video)
            words = []
        for word in new:
            words.append(word)
            if word.last:
                yield _sentence(words, video)
                words = []
    if words:
        yield _sentence(words, video)


def _fresh(rows: list[str], shown: list[str]) -> list[str]:
    """Live subtitles roll up, and so show their last rows again."""
    again = (count for count in range(min(len(rows) - 1, len(shown)), 0, -1) if rows[:count] == shown[-count:])
    return rows[next(again, 0) :]


def _words(cue: Cue, rows: list[str]) -> list[_Word]:
    texts = _SOUND.sub(" ", " ".join(_SPEAKER.sub("", row) for row in rows)).split()
    if not any(character.isalnum() for text in texts for character in text):
        return []
    pace, at = (cue.end - cue.start) / sum(len(text) + 1 for text in texts), cue.start
    words = []
    for text, following in zip(texts, [*texts[1:], ""], strict=True):
        # "Run!" she said.
        goes_on = following[:1].islower() and text[-1] not in ".?!"
        last = bool(_END.search(text)) and not _NO_END.fullmatch(text) and not goes_on
        words.append(_Word(text, at, at + pace * (len(text) + 1), cue.line, last))
        at = words[-1].end
    return words


def _sentence(words: list[_Word], video: Path) -> Label | Skip:
    text = " ".join(word.text for word in words)
    if all(_FILLER.fullmatch(word) for word in re.findall(r"\w+", text.lower())):
        return Skip(words[0].line, f"{text!r:.40} is only a filler")
    start, end = round(words[0].start, 3), round(max(word.end for word in words), 3)
    return Label(SENTENCE, video, text, start, end, spoken=True, line=words[0].line)
