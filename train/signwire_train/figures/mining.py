"""Shows what a round of mining does for a weakened recogniser, on bulletins that are built from train clips."""

import argparse
import random
import subprocess
import sys
from pathlib import Path

from ..arguments import positive
from ..clip_list import Clip
from .clips import read_clips, select
from .footage import Cache, encode
from .joined import LETTER_SIGNS, Speller, Timeline
from .options import new_parser, run

# One speller's bulletins are mined, with their subtitles alone. The other's are the test, with their true letters.
MINED, TESTED = "english2bsl", "marwan"
_SENTENCES_A_VIDEO = 20
_SPEEDS = (2.0, 4.0)  # letters a second
_LAG = 2.0  # seconds
_SENTENCES = ("The rain has reached {}.", "A new school opens in {} today.", "Farmers near {} want more water.")
# The weakened model has seen neither speller, and has a tenth of the usual steps.
_WEAKENED = ("--leave-out", MINED, TESTED, "--hold-out", "khobragade", "--steps", "280")


def main() -> None:
    parser = new_parser("python -m signwire_train.figures.mining", __doc__)
    parser.add_argument("--mined", type=positive, default=6, metavar="N", help="bulletins of 20 names to mine")
    parser.add_argument("--tested", type=positive, default=3, metavar="N", help="bulletins to test on")
    options = parser.parse_args()
    folder = Cache(options.cache).folder / f"mining-{options.seed}-{options.mined}-{options.tested}"
    subtitled, labels = _build(options, folder)
    archive, weak, control, mined = (folder / name for name in ("archive", "weakened", "control", "mined"))

    def tool(*arguments: str | Path) -> None:
        subprocess.run([sys.executable, "-m", "signwire_train", *arguments, "--signwire", options.signwire], check=True)

    def train(pack: Path, *arguments: str | Path) -> None:
        if not pack.exists():
            tool("fingerspelling", "--data", options.data, "--seed", str(options.seed), "--pack", pack, *arguments)

    tool("import", archive, subtitled, "--signer", MINED, "--region", "0,0,1,1")
    tool("import", archive, labels)
    tool("extract", archive)
    train(weak, *_WEAKENED)
    tool("mine", archive, "--pack", weak)
    # The control has as many more steps, without the mined words.
    further = ("--leave-out", MINED, TESTED, "--from", weak, "--steps", "300")
    train(control, *further)
    train(mined, *further, "--archive", archive)
    tool("evaluate", archive, mined, weak, control, "--report", folder / "report")


def _build(options: argparse.Namespace, folder: Path) -> tuple[Path, Path]:
    """Returns the folder of subtitled bulletins, and the table of the test's labels."""
    clips, draw = read_clips(options.data), random.Random(options.seed)
    listed = (options.data / "text" / "names-female.txt").read_text(encoding="utf-8").split()
    names = sorted({name for name in listed if name.isalpha() and 4 <= len(name) <= 7})
    draw.shuffle(names)
    signs = [clip for clip in select(clips, source="signstation", split="train") if clip.label not in LETTER_SIGNS]
    rows = ["video,start,end,letters,signer,split"]
    for signer, count in ((MINED, options.mined), (TESTED, options.tested)):
        speller = Speller([clip for clip in clips if clip.split == "train"], signer)
        (folder / signer).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            video = folder / signer / f"{signer}-{number}.mp4"
            timeline, subtitles = _bulletin(speller, [names.pop() for _ in range(_SENTENCES_A_VIDEO)], signs, draw)
            if not video.exists():
                encode(video.with_suffix(".part"), timeline.frames(25))
                video.with_suffix(".part").replace(video)
            if signer == MINED:
                video.with_suffix(".srt").write_text(subtitles)
            else:
                rows += [f"{video.name},{w.start:.3f},{w.end:.3f},{w.letters},{signer},test" for w in timeline.words]
    (folder / TESTED / "labels.csv").write_text("\n".join(rows) + "\n")
    return folder / MINED, folder / TESTED / "labels.csv"


def _bulletin(speller: Speller, names: list[str], signs: list[Clip], draw: random.Random) -> tuple[Timeline, str]:
    """Each sentence is a spelled name and another person's sign. Its subtitle comes early, as speech does."""
    timeline, cues = Timeline(), []
    timeline.idle(speller, 0, _LAG - 0.1)
    timeline.idle(speller, 0, 0.1)
    for number, name in enumerate(names):
        start = timeline.seconds
        timeline.spell(speller, name.upper(), draw.uniform(*_SPEEDS))
        end = timeline.seconds
        timeline.play(draw.choice(signs), 0.8)
        times = " --> ".join(
            f"00:{at // 60:02.0f}:{at % 60:06.3f}".replace(".", ",") for at in (start - _LAG, end - _LAG)
        )
        cues.append(f"{number + 1}\n{times}\n{draw.choice(_SENTENCES).format(name)}\n")
    return timeline, "\n".join(cues)


if __name__ == "__main__":
    run(main)
