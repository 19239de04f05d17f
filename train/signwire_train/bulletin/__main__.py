"""Writes the test bulletin's signs, each the average of three signers of signs-bsl50."""

import argparse
import cmath
from pathlib import Path

from ..figures.options import run
from ..program import CHECKOUT
from .average import agreeing, average
from .takes import read_takes

# Each sign's length in frames. Love barely moves, and a hold of a second would end its sentence.
FRAMES = {"baby": 30, "like": 24, "love": 18, "school": 26}
# The average of takes loses a small repeated movement, without which LIKE is MY. These signs get Auslan's two circles
# back, of this radius in palms.
CIRCLES = {"like": 0.7}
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
    parser.add_argument("--out", type=Path, default=CHECKOUT / "services" / "bulletin" / "signs.txt")
    options = parser.parse_args()

    takes = read_takes(options.data / "landmarks" / "signs-bsl50.npz")
    lines = []
    for gloss in sorted(options.glosses):
        try:
            spread, chosen = agreeing(takes.get(gloss, []))
        except LookupError as error:
            raise LookupError(f"{gloss}: {error}") from error
        print(f"{gloss}: {', '.join(take.source for take in chosen)}, {spread:.2f} apart")
        frames = average(chosen, FRAMES.get(gloss, USUAL_FRAMES))
        for number, frame in enumerate(frames):
            turn = cmath.rect(CIRCLES.get(gloss, 0), 4 * cmath.pi * number / len(frames))
            hands = (
                f"{x + turn.real:.2f} {y + turn.imag:.2f} " + " ".join(str(round(a)) for a in angles)
                for x, y, *angles in frame
            )
            lines.append(f"{gloss} {' '.join(hands)}\n")
    options.out.write_text(HEADER + "".join(lines))


if __name__ == "__main__":
    run(main)
