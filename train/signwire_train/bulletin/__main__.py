"""Writes the test bulletin's signs, each the average of three signers of signs-bsl50."""

import argparse
from pathlib import Path

from ..figures.options import run
from ..program import CHECKOUT
from .average import agreeing, average
from .takes import read_takes

# Each sign's length in frames. Of the 33 that were tried on the figure, the spotter reads like and love most surely,
# then school, and baby only once it is taught. The first two barely move, and a longer hold ends a sentence.
FRAMES = {"baby": 30, "like": 24, "love": 26, "school": 26}
USUAL_FRAMES = 26
HEADER = """\
# Written by python -m signwire_train.bulletin. Each sign is the average of three signers of signs-bsl50.
# That set is by S M Shamrat Tarek Hassan (GitHub froggy238/bsl-word-transformer, MIT), from clips taken for
# non-commercial research.
# A line is one frame: the gloss, then the dominant hand and, in a two-handed sign, the other one as a mirror shows it.
# A hand is the x and y of its centre in palms, then in degrees its twist, pitch and lean, and each bone's out and bend.
"""


def main() -> None:
    parser = argparse.ArgumentParser("python -m signwire_train.bulletin", description=__doc__)
    parser.add_argument(
        "glosses", nargs="*", default=list(FRAMES), metavar="GLOSS", help="instead of the bulletin's own"
    )
    parser.add_argument(
        "--data", type=Path, default=CHECKOUT.parent / "shared" / "data", help="the folder with clips.tsv"
    )
    parser.add_argument("--out", type=Path, default=CHECKOUT / "internal" / "bulletin" / "signs.txt")
    options = parser.parse_args()

    takes = read_takes(options.data / "landmarks" / "signs-bsl50.npz")
    lines = []
    for gloss in sorted(options.glosses):
        try:
            spread, chosen = agreeing(takes.get(gloss, []))
        except LookupError as error:
            raise LookupError(f"{gloss}: {error}") from error
        print(f"{gloss}: {', '.join(take.source for take in chosen)}, {spread:.2f} apart")
        for frame in average(chosen, FRAMES.get(gloss, USUAL_FRAMES)):
            hands = (f"{x:.2f} {y:.2f} " + " ".join(str(round(a)) for a in angles) for x, y, *angles in frame)
            lines.append(f"{gloss} {' '.join(hands)}\n")
    options.out.write_text(HEADER + "".join(lines))


if __name__ == "__main__":
    run(main)
