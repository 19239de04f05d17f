"""Runs the product's spotter on pose tables, and scores what it gives."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from signwire_train import program
from signwire_train.showable import SHOWABLE

CANDIDATES = 5
_TABLES_A_CALL = 500
# Labels that were made from file names have hyphens for spaces. These words have hyphens of their own.
_HYPHENATED = re.compile(r"ty-|^(t|e|so|non|self|make|high)-")
_MISSPELLED = {
    "embarrased": "embarrassed",
    "feel feeling": "feel",
    "grandaughter": "granddaughter",
    "neice": "niece",
    "okey": "okay",
    "s u r r e y": "surrey",
}


@dataclass(frozen=True)
class Sign:
    start: float
    end: float
    candidates: list[str]
    scores: list[float]
    evidence: dict[str, Any]

    @property
    def confidence(self) -> float:
        return self.scores[0]


@dataclass(frozen=True)
class Truth:
    """What was signed at some time. A letter or a foreign sign has no words."""

    words: tuple[str, ...] = ()  # its gloss, and then its other keywords
    start: float = 0
    end: float = float("inf")


@dataclass(frozen=True)
class Outcome:
    sign: Sign
    truth: Truth

    @property
    def rank(self) -> int:
        """The truth's place among the candidates from 0, or CANDIDATES if it is none of them."""
        return next((rank for rank, gloss in enumerate(self.sign.candidates) if gloss in self.truth.words), CANDIDATES)


@dataclass(frozen=True)
class Attempt:
    """One true sign, and all that was given for it."""

    truth: Truth
    outcomes: list[Outcome]

    @property
    def rank(self) -> int:
        """The rank in the most confident sign."""
        return max(self.outcomes, key=lambda o: o.sign.confidence).rank if self.outcomes else CANDIDATES

    @property
    def shown(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.sign.confidence >= SHOWABLE]


def gloss_of(label: str) -> str:
    """Makes a caption's word of a label: without a note, as in "sew (by hand)", and spelled as English is."""
    gloss = re.sub(r"\s*\(.*\)", "", label).strip().lower()
    if not _HYPHENATED.search(gloss):
        gloss = gloss.replace("-", " ")
    gloss = gloss.replace("o clock", "o'clock").replace("dont", "don't")
    return _MISSPELLED.get(gloss, gloss)


def spot(signwire: Path, tables: Sequence[Path], *options: str) -> list[list[Sign]]:
    calls = (tables[done : done + _TABLES_A_CALL] for done in range(0, len(tables), _TABLES_A_CALL))
    spotted = (each for some in calls for each in program.answers(signwire, "spot", *options, *some))
    return [[Sign(**sign) for sign in each["signs"]] for each in spotted]


def attempts(signs: Sequence[Sign], truths: Sequence[Truth]) -> list[Attempt]:
    """Gives each sign to the truth that it overlaps most."""
    found = [Attempt(truth, []) for truth in truths]
    for sign in signs:
        attempt = max(found, key=lambda a: min(a.truth.end, sign.end) - max(a.truth.start, sign.start))
        attempt.outcomes.append(Outcome(sign, attempt.truth))
    return found


COLUMNS = ["In the dictionary", "Top-1", "Top-5", "Shown", "Not in it", "Shown", "Right, of all shown"]


def scores(tried: Sequence[Attempt], glosses: Collection[str]) -> list[str]:
    """Gives the COLUMNS."""
    known: list[Attempt] = []
    unknown: list[Attempt] = []
    for attempt in tried:
        (known if attempt.truth.words and attempt.truth.words[0] in glosses else unknown).append(attempt)
    shown = [outcome for attempt in tried for outcome in attempt.shown]
    return [
        str(len(known)),
        share([attempt.rank == 0 for attempt in known]),
        share([attempt.rank < CANDIDATES for attempt in known]),
        share([bool(attempt.shown) for attempt in known]),
        str(len(unknown)),
        share([bool(attempt.shown) for attempt in unknown]),
        f"{share([outcome.rank == 0 for outcome in shown])} of {len(shown)}",
    ]


def share(cases: Sequence[bool]) -> str:
    return f"{sum(cases) / len(cases):.1%}" if cases else "-"


def glosses_in(pack: Path, language: str | None = None) -> set[str]:
    """Gives the keywords of a model's signs, their glosses among them."""
    entries = json.loads((pack / "dictionary.json").read_text(encoding="utf-8"))
    signs = (entry for entry in entries if entry["gloss"] and language in (None, entry["language"]))
    return {word for entry in signs for word in (entry["gloss"], *entry.get("keywords", []))}
