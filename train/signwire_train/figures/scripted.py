"""What a script changes: the dev sentences' English hidden among other sentences, and a script that lacks them."""

import csv
import random
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..clip_list import Clip
from .clips import select
from .real import summed
from .replay import Replayed, Replayer
from .table import print_table

_OTHERS = 150
_DRAWS = 5


def report(replayer: Replayer, clips: list[Clip], data: Path) -> None:
    """Pools some draws of the other sentences, so the counts are that many times the clips' words."""
    sentences = select(clips, kind="sentence", split="dev")
    readable = [clip for clip in sentences if clip.language != "asl"]
    asl = [clip for clip in sentences if clip.language == "asl"]
    own = [clip.english for clip in readable]
    rows = list(_rows("None", replayer.read(readable, "--cues")))
    for name, pool in (("news", _news(data)), ("conversation", _conversation(data))):
        others = [random.Random(300 + draw).sample(pool, _OTHERS) for draw in range(_DRAWS)]
        rows += _rows(f"Theirs among {name}", [r for o in others for r in _read(replayer, readable, o + own)])
        rows += _rows(f"Only {name}", [r for o in others for r in _read(replayer, readable, o)])
    print_table("Real dev sentences with a script", ["Script", "Language", "Recall", "Precision"], rows)
    script = _conversation(data)[:_OTHERS] + [clip.english for clip in sentences]
    cues = sum(len(each.cues) for each in _read(replayer, asl, script))
    print(f"\nWith their own English in the script, {len(asl)} ASL sentences gave {cues} cues.")


def _read(replayer: Replayer, clips: Sequence[Clip], script: list[str]) -> list[Replayed]:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt") as file:
        print(*random.Random(0).sample(script, len(script)), sep="\n", file=file, flush=True)
        return replayer.read(clips, "--cues", f"--script={file.name}")


def _rows(script: str, read: Sequence[Replayed]) -> Iterator[list[str]]:
    for language in ("auslan", "bsl"):
        scores = [each.scores[0] for each in read if each.clip.language == language]
        yield [script, language, summed(scores, "recall"), summed(scores, "precision")]


def _news(data: Path) -> list[str]:
    text = (data / "text" / "abc-rural.txt").read_text(encoding="utf-8", errors="ignore")
    return [sentence for sentence in re.split(r"(?<=[.?])\s+", text) if 4 < len(sentence.split()) < 30]


def _conversation(data: Path) -> list[str]:
    with (data / "text" / "AuslanDaily_Communication.csv").open(encoding="utf-8", newline="") as file:
        lines = [row["Subtitle"] for row in csv.DictReader(file, delimiter=";")]
    return [re.sub(r" ([.?,!])", r"\1", line).capitalize() for line in lines if len(line.split()) > 3]
