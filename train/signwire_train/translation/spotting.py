"""Imitates the sign spotter's misses and false hits."""

from dataclasses import dataclass
from random import Random

from signwire_train.showable import SHOWABLE
from signwire_train.translation.english import English
from signwire_train.translation.glossing import Unit

# This is the decoder's: translator/english/evidence.go.
RIVAL = 0.1


@dataclass(frozen=True)
class Errors:
    missed: float  # of the signs made, the share that is not shown
    wrong: float  # of the signs shown, the share whose best reading is wrong
    rescued: float  # of those, the share whose right candidate is a rival
    unspelled: float  # of the spelled words, the share that is not shown


NO_ERRORS = Errors(0, 0, 0, 0)
# The default dictionary's, on held-out training signers.
MEASURED = Errors(missed=0.94, wrong=0.3, rescued=0.14, unspelled=0.3)


@dataclass(frozen=True)
class Item:
    """A sign or spelled word as it was read."""

    readings: list[tuple[str, float]]
    spelled: bool
    unit: int  # which word of the sentence it was made for

    @property
    def confidence(self) -> float:
        return self.readings[0][1]


def spot(
    units: list[Unit], order: list[int], errors: Errors, glosses: list[str], english: English, random: Random
) -> list[Item]:
    """Reads the signed units. A miss comes out as a doubtful item; wrong readings are drawn from `glosses`."""
    items = []
    for at in order:
        unit = units[at]
        other, another = random.sample(glosses, 2)
        if unit.spelled:
            readings = [(unit.gloss, 0.3 if random.random() < errors.unspelled else 0.9)]
        elif random.random() < errors.missed:
            readings = [(unit.gloss if random.random() < 0.2 else other, 0.2)]
        else:
            wrong = random.random() < errors.wrong
            # A calibrated spotter is less sure of its false hits.
            confidence = random.triangular(SHOWABLE, 1, SHOWABLE if wrong else 1) if errors.wrong else 0.95
            readings = [(other if wrong else unit.gloss, confidence)]
            if wrong and random.random() < errors.rescued:
                readings.append((unit.gloss, max(RIVAL, 0.8 * (1 - confidence))))
            elif (rest := random.uniform(0, 0.8) * (1 - confidence)) >= RIVAL:
                readings.append((another, rest))
            if any(english.is_fixed(text) for text, _ in readings):
                del readings[1:]
        items.append(Item(readings, unit.spelled, at))
    return items
