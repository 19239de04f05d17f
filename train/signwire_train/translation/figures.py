"""Measures the translator through the product's own decoder, and prints the figures."""

from pathlib import Path

from signwire_train.arguments import positive
from signwire_train.extract import Extractor
from signwire_train.figures.options import new_parser, run
from signwire_train.program import CHECKOUT, assets_of
from signwire_train.translation import ablation, video_figures
from signwire_train.translation.english import English
from signwire_train.translation.examples import Corpus
from signwire_train.translation.product import Composer


def main() -> None:
    parser = new_parser("python -m signwire_train.translation.figures", __doc__)
    parser.add_argument("--pack", type=Path, default=CHECKOUT / "models/translation")
    parser.add_argument("--sentences", type=positive, default=200, metavar="N")
    parser.add_argument("--only", action="append", choices=[*ablation.SPOTTERS, "video"], help="can be repeated")
    options = parser.parse_args()
    only = options.only or [*ablation.SPOTTERS, "video"]

    if spotters := [name for name in only if name in ablation.SPOTTERS]:
        corpus = Corpus.of(options.data, English(assets_of(options.signwire)))
        split = "test" if options.split == "dev" else "tune"
        composer = Composer(options.signwire, options.pack)
        ablation.report(corpus, composer, split, options.sentences, options.seed, spotters)
    if "video" in only:
        extractor = Extractor(options.signwire, options.cache / "sentences")
        video_figures.report(options.data, extractor, options.pack)


if __name__ == "__main__":
    run(main)
