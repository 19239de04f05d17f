"""Measures the shipped decoder on held-back text, with each cue added in turn. The signs are synthetic."""

from collections.abc import Iterator, Sequence
from random import Random

from signwire_train.figures.table import print_table
from signwire_train.translation import metrics
from signwire_train.translation.examples import Corpus, Example, Place
from signwire_train.translation.product import Composer, read_cue
from signwire_train.translation.prompt import telling
from signwire_train.translation.spotting import MEASURED, NO_ERRORS, Errors

SPOTTERS = {
    "every sign read": NO_ERRORS,
    "a fifth missed": Errors(missed=0.2, wrong=0.2, rescued=0.4, unspelled=0.2),
    "as measured": MEASURED,
}
# In LiTFiC the background holds 9.3% of a sentence's words.
_PICTURED = 0.093
_HEADER = ["Caption", "BLEU-4", "ROUGE-L", "Word IoU", "Invented words", "Whole sentences"]


def report(corpus: Corpus, composer: Composer, split: str, count: int, seed: int, spotters: Sequence[str]) -> None:
    random = Random(seed)
    pools = (corpus.places(split, source) for source in ("news", "daily"))
    places = [place for pool in pools for place in random.sample(pool, min(len(pool), count // 2))]
    for name in spotters:
        title = f"Translation of {len(places)} synthetic sentences ({split}), {name}"
        print_table(title, _HEADER, _rows(corpus, composer, places, SPOTTERS[name], Random(seed)))


def _glosses(example: Example) -> str:
    return " ".join(item.readings[0][0] for item in example.shown)


def _rows(
    corpus: Corpus, composer: Composer, places: list[Place], errors: Errors, random: Random
) -> Iterator[list[str]]:
    examples = [corpus.example(place, errors, _PICTURED, random) for place in places]
    references = [" ".join(place.words) for place in places]
    readings = [[text for item in example.shown for text, _ in item.readings] for example in examples]

    def row(name: str, sentences: list[str]) -> list[str]:
        """Where there is no sentence, the viewer sees the glosses."""
        captions = [sentence or _glosses(example) for sentence, example in zip(sentences, examples, strict=True)]
        scores = (score(captions, references) for score in (metrics.bleu4, metrics.rouge_l, metrics.word_iou))
        invented, whole = metrics.invented(captions, readings, corpus.english), sum(map(bool, sentences))
        return [name, *(f"{score:.1f}" for score in scores), f"{invented:.1f}%", f"{whole / len(places):.0%}"]

    yield row("The glosses, printed", [""] * len(places))
    cues = [{"read": read_cue(example.read)} for example in examples]
    yield row("Model: glosses alone", composer.compose(cues))

    earlier = {at: corpus.example(before, errors, 0, random) for at, p in enumerate(places) if (before := p.before())}
    aired = composer.compose([{"read": read_cue(example.read)} for example in earlier.values()])
    previous = {at: sentence or _glosses(earlier[at]) for at, sentence in zip(earlier, aired, strict=True)}
    recalled = [{**cue, "previous": previous.get(at, "")} for at, cue in enumerate(cues)]
    sentences = composer.compose(recalled)
    yield row("+ its own previous caption", sentences)

    # A background that names no reading never reaches the model, so those sentences stay as they are.
    told = [at for at, e in enumerate(examples) if telling(e.background, e.shown, corpus.english)]
    again = composer.compose([{**recalled[at], "background": examples[at].background} for at in told])
    for at, sentence in zip(told, again, strict=True):
        sentences[at] = sentence
    yield row(f"+ background (it bears on {len(told)})", sentences)
