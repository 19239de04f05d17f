"""Whether a taught sign airs: from its own clip, and from another take by the same signer."""

import random
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .. import program
from ..clip_list import Clip
from ..signs.spotting import gloss_of
from .clips import select
from .intervals import share
from .replay import Replayed, Replayer
from .table import print_table

_CLIPS_A_SIGNER = 25


def report(replayer: Replayer, clips: list[Clip]) -> None:
    signs = [clip for clip in select(clips, kind="sign", split="dev") if gloss_of(clip.label).isalpha()]
    own: list[Replayed] = []
    for signer in sorted({clip.signer for clip in signs}):
        theirs = list({gloss_of(clip.label): clip for clip in signs if clip.signer == signer}.values())
        chosen = random.Random(0).sample(theirs, min(len(theirs), _CLIPS_A_SIGNER))
        own += _read_after_teaching(replayer, chosen, chosen)
    rows = [["Its own clip", share(sum(_aired(each, each.clip) for each in own), len(own))]]

    # The sentences' signers also made single signs, on another day and at a teacher's pace.
    sentences = [clip for clip in select(clips, kind="sentence", split="dev") if clip.language != "asl"]
    singles = [clip for clip in select(clips, kind="sign", split="train") if any(_has(s, clip) for s in sentences)]
    for name, read in (
        ("A sentence by its signer, before teaching", replayer.read(sentences, "--cues")),
        ("A sentence by its signer", _read_after_teaching(replayer, singles, sentences)),
    ):
        words = {
            (r.clip.path, gloss_of(sign.label)): _aired(r, sign) for r in read for sign in singles if _has(r.clip, sign)
        }
        wrong = sum(len(each.scores[0]["wrong"]) for each in read)
        rows.append([name, f"{share(sum(words.values()), len(words))}, and {wrong} wrong words"])
    print_table("Taught signs that air", ["Captioned", "Result (count; 95% interval)"], rows)


def _read_after_teaching(replayer: Replayer, taught: Sequence[Clip], read: Sequence[Clip]) -> list[Replayed]:
    with tempfile.TemporaryDirectory() as clips, tempfile.TemporaryDirectory() as dictionary:
        for number, clip in enumerate(taught):
            link = Path(clips, gloss_of(clip.label), f"{number}{clip.path.suffix}")
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(clip.path.resolve())
        program.run(replayer.product.signwire, "dictionary", "add", clips, f"--dictionary={dictionary}")
        return replayer.read(read, "--cues", f"--dictionary={dictionary}")


def _says(text: str, sign: Clip) -> bool:
    return bool(re.search(rf"\b{re.escape(gloss_of(sign.label))}\b", text, re.IGNORECASE))


def _has(sentence: Clip, sign: Clip) -> bool:
    return sentence.signer == sign.signer and _says(sentence.english, sign)


def _aired(read: Replayed, sign: Clip) -> bool:
    return _says(" ".join(read.cues), sign)
