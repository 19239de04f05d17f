"""Reads the news and Auslan-Daily's subtitles as stories of short sentences."""

import csv
import itertools
import re
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_WORD = re.compile(r"[A-Za-z]+(?:'[a-z]+)?|\d+(?:[.,]\d+)*|[,.?]")
# Signers pause more often than news writers end a sentence, so the news is cut into clauses.
_CLAUSE_END = re.compile(r"""(?<=[a-z]{3}[.?!])\s+(?=["A-Z])|,"\s.*|, (?=(?:but|and|so|because|while) )|[;:] | - """)
# Auslan-Daily's subtitles end every sentence with a full stop.
_QUESTION = re.compile(r"(?i)(wh(o|at|en|ere|y|ich)|how)( \w+)? (is|are|am|was|were|do|does|did|can|will|should)\b")
_CONTRACTIONS = (
    (r"\b([Cc])an ?not\b", r"\1an't"),
    (r"\b(?![Cc]an't|[Ww]on't)(\w+)n't", r"\1 not"),
    (r"\b([Ii]t|[Tt]hat|[Tt]here|[Hh]e|[Ss]he|[Ww]hat)'s", r"\1 is"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
    (r"'m\b", " am"),
)


@dataclass(frozen=True)
class Story:
    source: str  # news or daily
    split: str  # train, tune or test
    headline: list[str]
    sentences: list[list[str]]  # words and punctuation


def words_of(sentence: str) -> list[str]:
    """Splits a sentence into words and punctuation, with contractions undone and one mark at its end."""
    sentence = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", sentence.replace("\u2019", "'")))
    for pattern, replacement in _CONTRACTIONS:
        sentence = re.sub(pattern, replacement, sentence)
    words = _WORD.findall(sentence)
    end = "?" if "?" in words or _QUESTION.match(sentence) else "."
    return [*" ".join(word for word in words if word not in ".?").strip(", ").split(), end]


def target_of(words: list[str]) -> str:
    """Joins words as the decoder writes them."""
    text = " ".join(words[:-1]).replace(" ,", ",") + words[-1]
    return text if words[0] == "I" else text[0].lower() + text[1:]


def read_stories(data: Path) -> list[Story]:
    return [*_news(data / "text"), *_daily(data / "text")]


def _split(name: str) -> str:
    """Whole stories are held back, so that no name or phrase of theirs is learnt."""
    return {0: "test", 1: "tune"}.get(zlib.crc32(name.encode()) % 20, "train")


def _news(folder: Path) -> Iterator[Story]:
    for name in ("abc-rural.txt", "abc-science.txt"):
        for story in re.split(r"\n\s*\n", (folder / name).read_text(encoding="utf-8")):
            headline, _, body = story.strip().partition("\n")
            clauses = (words_of(clause) for line in body.splitlines() for clause in _CLAUSE_END.split(line))
            yield Story("news", _split(headline), words_of(headline)[:-1], [c for c in clauses if len(c) > 1])


def _daily(folder: Path) -> Iterator[Story]:
    """Auslan-Daily's own splits mix sentences of one episode. Its `dev` and `test` rows are never trained on."""
    lists = (folder / f"names-{sex}.txt" for sex in ("female", "male"))
    names = {name.lower() for path in lists for name in path.read_text(encoding="utf-8").split()}
    with (folder / "AuslanDaily_Communication.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    # The subtitles are in lower case. A first name is one that the news never writes so.
    news = (folder / "abc-rural.txt").read_text(encoding="utf-8") + (folder / "abc-science.txt").read_text("utf-8")
    names -= set(_WORD.findall(news))
    for episode, group in itertools.groupby(rows, lambda row: row["Video_Name"]):
        split = _split(f"episode {episode}")
        texts = (row["Subtitle"] for row in group if split == "test" or row["Split"] == "train")
        sentences = ([word.title() if word in names else word for word in words_of(text)] for text in texts)
        yield Story("daily", split, [], [sentence for sentence in sentences if len(sentence) > 1])
