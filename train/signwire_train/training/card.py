"""Writes a model's card."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from signwire_train.program import SHIPPED

NAME = "MODEL_CARD.md"
_RESEARCH_ONLY = "for evaluation and research only**"
_DATA = "\n## Data\n"
_PURPOSES = {
    "fingerspelling": "It finds and reads two-handed fingerspelling, from the points of two hands.",
    "signs": "It turns poses into embeddings of signs, and holds a dictionary of them.",
    "translation": "It teaches a language model to make an English sentence of what was read.",
}


@dataclass
class Facts:
    """What a trainer knows of its model. Each value is Markdown."""

    rows: dict[str, str] = field(default_factory=dict)
    limits: list[str] = field(default_factory=list)
    signers: set[str] = field(default_factory=set)
    # A model from which a part was taken unchanged.
    kept: Path | None = None


@dataclass(frozen=True)
class Origin:
    start: Path | None
    public_data: bool
    archive: bool
    settings: dict[str, Any]
    notes: str


def text(model: str, facts: Facts, origin: Origin) -> str:
    # Whatever a model starts from passes its terms and credits on.
    sources = dict.fromkeys(filter(None, [SHIPPED / model if origin.public_data else None, origin.start, facts.kept]))
    cards = [(folder / NAME).read_text(encoding="utf-8") for folder in sources if (folder / NAME).exists()]
    opening = [_PURPOSES[model]]
    if any(_RESEARCH_ONLY in card for card in cards):
        opening.append(
            f"**It is {_RESEARCH_ONLY}: some of what it learnt from states no licence or a non-commercial one."
        )
    start = "The shipped weights" if origin.start == SHIPPED / model else "An earlier pack's weights"
    settings = ", ".join(f"{name} {value}" for name, value in origin.settings.items() if value not in (None, []))
    rows = {"Started from": start if origin.start else "Scratch", **facts.rows, "Settings": plain(settings)}
    rows["Signers"] = plain(", ".join(sorted(facts.signers))) or "Not named"
    limits = [*facts.limits, "Its accuracy is not stated here. `signwire-train evaluate` measures it on other signers."]
    credits_ = [origin.notes.strip() or "The archive's credits and terms were not given. `--notes` adds them."]
    credits_ = credits_ * (origin.archive or bool(origin.notes)) + [card.partition(_DATA)[2].strip() for card in cards]
    parts = [
        f"# {model.capitalize()} model",
        "\n".join(opening),
        "\n".join(["| | |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows.items())]),
        "![The losses during training](curves.png)",
        "## Limits",
        "\n".join(f"- {limit}" for limit in limits),
        _DATA.strip(),
        *dict.fromkeys(filter(None, credits_)),
    ]
    return "\n\n".join(parts) + "\n"


def plain(words: str) -> str:
    """Keeps a user's text from being read as Markdown or HTML."""
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", words)
