"""Has the product read clips from their kept poses, with scene words off, and score what would air."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import program
from ..clip_list import Clip
from ..pose_table import rows_between
from ..signs.spotting import gloss_of, glosses_in
from .product import Product


@dataclass(frozen=True)
class Replayed:
    clip: Clip
    seconds: float
    # The Word messages of its signs and spellings, doubtful ones too.
    words: list[dict[str, Any]]
    cues: list[str]
    # The results of `signwire score` against each of the clip's references, if cues were asked for.
    scores: list[dict[str, Any]]


def references(clip: Clip) -> list[str]:
    """The texts that are right for a clip. A sign has its label first, and then its keywords."""
    if clip.kind != "sign":
        # signwire reads no ASL, so whatever airs from it is wrong.
        return ["" if clip.language == "asl" else clip.english]
    names = (gloss_of(name.strip()) for name in (clip.label, *clip.english.split(";")))
    return list(dict.fromkeys(filter(None, names)))


@dataclass(frozen=True)
class Replayer:
    product: Product
    # The folder of each kind of model that is to take the place of the built-in one.
    models: dict[str, Path]

    def glosses(self, language: str | None = None) -> set[str]:
        return glosses_in(self.models.get("signs", program.SHIPPED / "signs"), language)

    def read(self, clips: Sequence[Clip], *flags: str) -> list[Replayed]:
        """Tracks the clips that have no poses yet. The flags are those of `signwire replay`."""
        tables = self.product.poses.tables([clip.path for clip in clips])
        passages = [{"table": str(t), "references": references(c)} for c, t in zip(clips, tables, strict=True)]
        with tempfile.TemporaryDirectory() as pack:
            for kind, folder in self.models.items():
                Path(pack, kind).symlink_to(folder.resolve())
            chosen = [f"--pack={pack}"] if self.models else []
            answers = program.ask(self.product.signwire, passages, "replay", *chosen, *flags)
        return [
            Replayed(clip, _seconds(table), answer["words"], answer["cues"], answer["scores"])
            for clip, table, answer in zip(clips, tables, answers, strict=True)
        ]


def _seconds(table: Path) -> float:
    """A video lasts one frame longer than the time of its last pose."""
    times = rows_between(table)[:, 0]
    return float(times[-1] - times[0]) * len(times) / (len(times) - 1) if len(times) > 1 else 0
