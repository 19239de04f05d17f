"""The prompt's wording, which goes into the pack, and its layout, which internal/compose/prompt.go repeats.

internal/compose/testdata/prompts.json holds the two layouts together.
"""

from collections.abc import Sequence
from dataclasses import replace

from signwire_train.translation.english import English
from signwire_train.translation.spotting import FIRM, RIVAL, SHOWN, Item

# These are the decoder's.
MOST_CONTEXT_WORDS, MOST_VIDEO_ROWS = 20, 750
_MOST_READINGS, _CLOSE_RIVAL = 3, 0.5

WORDING = {
    "instruction": "Write the Auslan signs in English.",
    "previous": "\nBefore:",
    "signs": "\nSigns:",
    "background": "\nScene:",
    "video": "\nVideo:",
    "answer": "\nEnglish:",
}
# A base model that the LoRA does not fit has only these examples to go by.
UNTUNED_INSTRUCTION = (
    WORDING["instruction"]
    + "\nSigns: yesterday storm damage house three\nEnglish: a storm damaged three houses yesterday."
    + "\nSigns: you live where\nEnglish: where do you live?"
    + "\nSigns: farmer want not sell lamp? | land\nScene: land\nEnglish: the farmers do not want to sell the land."
    + "\nSigns: Perth school open\nEnglish: the Perth school is open."
)


def as_shown(read: Sequence[Item]) -> list[Item]:
    """The items and rival readings that the decoder puts in its prompt, where context names none."""
    shown = []
    for item in read:
        if item.confidence >= SHOWN:
            least = max(RIVAL, _CLOSE_RIVAL * item.confidence)
            shown.append(replace(item, readings=[each for each in item.readings[:_MOST_READINGS] if each[1] >= least]))
    return shown


def text_cues(previous: str, shown: Sequence[Item], background: Sequence[str]) -> str:
    """What comes between the instruction and the video. A cue that is absent loses its lead-in too."""
    signs = []
    for item in shown:
        best, *rivals = (text for text, _ in item.readings)
        signs.append(" | ".join([best + "?" * (item.confidence < FIRM and bool(rivals)), *rivals]))
    cues = {"previous": previous, "signs": " ".join(signs), "background": " ".join(background)}
    return "".join(f"{WORDING[name]} {text}" for name, text in cues.items() if text)


def telling(background: Sequence[str], shown: Sequence[Item], english: English) -> list[str]:
    """The background words that name a reading of a sign in doubt. No other can reach the model."""
    readings = (text for item in shown if len(item.readings) > 1 for text, _ in item.readings)
    named = {form for text in readings for form in english.forms(text)}
    return [word for word in background if word in named]
