"""Measures the shipped decoder on held-back text, against printing the glosses. The signs are synthetic."""

from collections.abc import Iterator, Sequence
from random import Random

from signwire_train.figures.table import print_table
from signwire_train.translation import metrics
from signwire_train.translation.examples import Corpus, Place
from signwire_train.translation.product import Composer, caption_of, read_cue
from signwire_train.translation.prompt import as_shown
from signwire_train.translation.spotting import NO_ERRORS, Errors

SPOTTERS = {
    "every sign read": NO_ERRORS,
    "a fifth missed": Errors(missed=0.2, wrong=0.2, rescued=0.4, unspelled=0.2),
}
_HEADER = ["Caption", "BLEU-4", "ROUGE-L", "Word IoU", "Whole sentences"]


def report(corpus: Corpus, composer: Composer, split: str, count: int, seed: int, spotters: Sequence[str]) -> None:
    for source in ("daily", "news"):
        pool = corpus.places(split, source)
        places = Random(seed).sample(pool, min(len(pool), count // 2))
        for name in spotters:
            title = f"Translation of {len(places)} synthetic sentences ({source}, {split}), {name}"
            print_table(title, _HEADER, _rows(corpus, composer, places, SPOTTERS[name], Random(seed)))


def _rows(
    corpus: Corpus, composer: Composer, places: list[Place], errors: Errors, random: Random
) -> Iterator[list[str]]:
    examples = [corpus.example(place, errors, 0, random) for place in places]
    references = [" ".join(place.words) for place in places]

    def row(name: str, captions: list[str], whole: int) -> list[str]:
        scores = (score(captions, references) for score in (metrics.bleu4, metrics.rouge_l, metrics.word_iou))
        return [name, *(f"{score:.1f}" for score in scores), f"{whole} of {len(places)}"]

    glosses = [" ".join(item.readings[0][0] for item in as_shown(example.read)) for example in examples]
    yield row("The glosses, printed", glosses, 0)
    drafts = composer.drafts({"read": read_cue(example.read)} for example in examples)
    yield row("Composed", list(map(caption_of, drafts)), sum(not draft["fragment"] for draft in drafts))
