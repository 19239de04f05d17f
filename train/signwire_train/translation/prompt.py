"""The prompt's wording, which goes into the pack, and its layout, which translator/english/prompt.go repeats.

translator/english/testdata/prompts.json holds the two layouts together.
"""

from collections.abc import Sequence

from signwire_train.showable import SHOWABLE
from signwire_train.translation.spotting import Item

# These are the decoder's.
MAX_CONTEXT_WORDS, MAX_VIDEO_ROWS = 20, 750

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
    + "\nSigns: storm damage 3 house yesterday\nEnglish: a storm damaged 3 houses yesterday."
    + "\nSigns: where you live\nEnglish: where do you live?"
    + "\nSigns: farmer not want sell land\nEnglish: the farmers do not want to sell the land."
    + "\nSigns: Perth school open\nEnglish: the Perth school is open."
)


def as_shown(read: Sequence[Item]) -> list[Item]:
    """The items that the decoder puts in its prompt."""
    return [item for item in read if item.confidence >= SHOWABLE]


def text_parts(previous: str, shown: Sequence[Item], background: Sequence[str]) -> str:
    """What comes between the instruction and the video. A part that is absent loses its lead-in too."""
    signs = " ".join(item.readings[0][0] for item in shown)
    parts = {"previous": previous, "signs": signs, "background": " ".join(background)}
    return "".join(f"{WORDING[name]} {text}" for name, text in parts.items() if text)
