"""Runs a pack's video tokens through the shipped decoder, with nothing else to go by and guesses allowed."""

import json
from collections.abc import Iterator
from pathlib import Path

from signwire_train.extract import Extractor
from signwire_train.figures.table import print_table
from signwire_train.program import SHIPPED
from signwire_train.translation import metrics
from signwire_train.translation.product import Composer, with_video_on
from signwire_train.translation.videos import Video, mismatched, read_videos

_CLIPS = 16


def report(data: Path, extractor: Extractor, pack: Path) -> None:
    manifest = json.loads((pack / "manifest.json").read_bytes())
    if "video" not in manifest:
        print(f"\n{pack} has no mapping network")
        return
    with with_video_on(pack) as switched_on:
        composer = Composer(extractor.signwire, switched_on)
        sets = ((split, read_videos(data, split, extractor, SHIPPED / "signs")[:_CLIPS]) for split in ("train", "dev"))
        rows = (row for split, videos in sets for row in _rows(composer, split, videos))
        print_table("Translation from video tokens alone", ["Clips", "Video", "BLEU-4", "ROUGE-L", "Word IoU"], rows)


def _rows(composer: Composer, split: str, videos: list[Video]) -> Iterator[list[str]]:
    references = [video.english for video in videos]
    for name, shown in (("its own", videos), ("another clip's", mismatched(videos))):
        captions = composer.compose([{"video": video.features.tolist(), "guess": True} for video in shown])
        scores = (score(captions, references) for score in (metrics.bleu4, metrics.rouge_l, metrics.word_iou))
        yield [f"{len(videos)} {split}", name, *(f"{score:.1f}" for score in scores)]
