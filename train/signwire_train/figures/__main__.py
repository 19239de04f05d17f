"""Runs signwire on real clips, and on seeded videos built from them, and prints the figures."""

import argparse
from pathlib import Path

from ..arguments import positive
from ..clip_list import Clip
from ..pose_cache import PoseCache
from ..program import CHECKOUT
from . import fingerspelling, layout_scores, learning, plots, real, scripted, signs, spelled, taught
from .cast import choose_cast
from .clips import read_clips
from .footage import Cache
from .layouts import all_layouts
from .metrics import outcomes
from .options import new_parser, run
from .product import Product
from .replay import Replayer

SPELLERS = {"dev": "asphyxia", "train": "english2bsl"}
PARTS = ["real", "signs", "spelled", "script", "taught", "learning", "layouts", "fingerspelling"]


def main() -> None:
    parser = new_parser("python -m signwire_train.figures", __doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="all, if none is named")
    parser.add_argument("--only", action="append", default=[], metavar="ROW", help="one layout or row; can be repeated")
    parser.add_argument("--words", type=positive, default=200, metavar="N", help="how many joined words")
    parser.add_argument("--signer", metavar="NAME", help="whose letters to join, instead of the split's usual speller")
    parser.add_argument("--jobs", type=positive, default=1, metavar="N", help="videos to run at a time")
    parser.add_argument("--plots", type=Path, metavar="DIR", help="where to put the plots, instead of the cache")
    parser.add_argument("--pack", type=Path, metavar="DIR", help="another fingerspelling model to read with")
    parser.add_argument("--signs", type=Path, metavar="DIR", help="another sign model to read with")
    parser.add_argument("--poses", type=Path, metavar="DIR", help="where poses are kept, instead of the cache")
    parser.add_argument("--tracker", type=Path, metavar="PROGRAM", help="another signwire, whose kept poses are used")
    options = parser.parse_args()
    whole_dev = options.split == "dev" and not options.only
    if options.part in ("real", "signs", "script", "taught") and not whole_dev:
        parser.error(f"{options.part} is measured only on the dev clips, and has no rows to choose from")

    clips = read_clips(options.data)
    signwire, tracker = options.signwire.resolve(), (options.tracker or options.signwire).resolve()
    speller = options.pack or CHECKOUT / "models" / "fingerspelling"
    if options.poses:
        poses = PoseCache(tracker, options.poses, jobs=options.jobs)
    else:
        poses = PoseCache.shared(tracker, jobs=options.jobs)
    product = Product(signwire, poses, speller.resolve(), Cache(options.cache))
    models = {"fingerspelling": options.pack, "signs": options.signs}
    replayer = Replayer(product, {kind: folder for kind, folder in models.items() if folder})
    parts = [options.part] if options.part else PARTS
    if "real" in parts and whole_dev:
        real.report(replayer, clips)
    if "signs" in parts and whole_dev:
        signs.report(replayer, clips)
    if "script" in parts and whole_dev:
        scripted.report(replayer, clips, options.data)
    if "taught" in parts and whole_dev:
        taught.report(replayer, clips)
    if "spelled" in parts and not options.only:
        spelled.report(replayer, clips, options.data, options.split, options.signer)
    if "learning" in parts and not options.only:
        learning.report(product, clips, options.split, options.seed)
    if "layouts" in parts or "fingerspelling" in parts:
        report_built_videos(parser, options, parts, product, clips)


def report_built_videos(
    parser: argparse.ArgumentParser, options: argparse.Namespace, parts: list[str], product: Product, clips: list[Clip]
) -> None:
    layouts = all_layouts(choose_cast(clips, options.split, options.seed), options.data)
    signer = options.signer or SPELLERS[options.split]
    measurement = fingerspelling.Measurement.of(product, options.data, clips, signer, options.words, options.seed)
    layout_names = [layout.name for layout in layouts] if "layouts" in parts else []
    row_names = list(measurement.rows()) if "fingerspelling" in parts else []
    only = set(options.only or layout_names + row_names)
    if not only <= {*layout_names, *row_names}:
        parser.error(f"--only takes one of: {', '.join(layout_names + row_names)}")

    if chosen := [layout for layout in layouts if layout.name in only]:
        layout_scores.report(product, chosen, f"{options.split}-{options.seed}")
    if only & set(row_names):
        fingerspelling.report(measurement, only)
        draw_plots(measurement, options.plots or product.cache.folder)
    print(f"\nThe videos are in {product.cache.folder}")


def draw_plots(measurement: fingerspelling.Measurement, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if measurement.readings:
        plots.draw_confusion(measurement.readings, folder / "confusion.png")
        print(f"\nDrew {folder / 'confusion.png'}")
    if results := outcomes(measurement.videos):
        plots.draw_reliability(results, folder / "reliability.png")
        print(f"\nDrew {folder / 'reliability.png'}")


if __name__ == "__main__":
    run(main)
