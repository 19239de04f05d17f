"""What airs from real signing: the dev sentences, phrases and sign clips, by the scorer of `signwire score`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ..clip_list import Clip
from ..signs.spotting import gloss_of
from .clips import select
from .intervals import rate, share
from .replay import Replayed, Replayer
from .table import print_table

Score = dict[str, Any]


def report(replayer: Replayer, clips: list[Clip]) -> None:
    chosen = select(clips, kind="sentence", split="dev") + select(clips, kind="sign", split="dev")
    read = replayer.read(chosen, "--cues")
    signs = [each for each in read if each.clip.kind == "sign"]
    auslan, bsl, asl = (
        [each for each in read if (each.clip.kind, each.clip.language) == ("sentence", language)]
        for language in ("auslan", "bsl", "asl")
    )
    signbank = [each for each in signs if each.clip.signer == "signbank"]
    glosses = replayer.glosses()

    print_table("Real dev sentences", ["Language", "Signed", "Aired", "Right", "Wrong"], map(_sentence, auslan + bsl))
    wrongly = [each for each in signs if best_score(each.scores)["wrong"]] + [each for each in asl if each.cues]
    rows = ([each.clip.signer, each.clip.label or "(ASL)", " / ".join(each.cues)] for each in wrongly)
    print_table("Dev sign clips and ASL sentences with a wrong word", ["Signer", "Signed", "Aired"], rows)
    cues, minutes = sum(len(each.cues) for each in asl), sum(each.seconds for each in asl) / 60
    figures = [
        *sentence_rows(f"{len(auslan)} Auslan sentences", auslan),
        *sentence_rows(f"{len(bsl)} BSL phrases", bsl),
        *sign_rows(f"{len(signs)} sign clips", signs, glosses),
        *sign_rows(f"{len(signbank)} Signbank clips", signbank, glosses),
        [f"{len(asl)} ASL sentences", "Cues a minute", rate(cues, minutes)],
    ]
    print_table("Real dev signing, with scene words off", ["Clips", "Measure", "Result (count; 95% interval)"], figures)


def sentence_rows(name: str, read: Sequence[Replayed]) -> Iterator[list[str]]:
    scores = [each.scores[0] for each in read]
    yield [name, "Recall", summed(scores, "recall")]
    yield ["", "Precision", summed(scores, "precision")]
    yield ["", "Whole sentences with exactly the content words, of all that aired", summed(scores, "exact_sentences")]


def sign_rows(name: str, read: Sequence[Replayed], glosses: Collection[str]) -> Iterator[list[str]]:
    """Gives the figures twice: with a clip's keywords as right as its label, and with its label alone."""
    known = [gloss_of(each.clip.label) in glosses for each in read]
    for title, scores in (
        (name, [best_score(each.scores) for each in read]),
        (f"{name}, by the label alone", [each.scores[0] for each in read]),
    ):
        rightly = sum(not score["missed"] for score, has in zip(scores, known, strict=True) if has)
        yield [title, "Aired rightly, of those whose label the dictionary has", share(rightly, sum(known))]
        yield ["", "Right, of all the words that aired", summed(scores, "precision")]


def best_score(scores: Iterable[Score]) -> Score:
    """Prefers a reference that aired whole, and then the one that leaves the fewest words wrong."""
    return min(scores, key=lambda score: (bool(score["missed"]), len(score["wrong"])))


def summed(scores: Sequence[Score], key: str) -> str:
    return share(sum(score[key]["count"] for score in scores), sum(score[key]["of"] for score in scores))


def _sentence(read: Replayed) -> list[str]:
    [score] = read.scores
    right = f"{score['recall']['count']} of {score['recall']['of']}"
    wrong = ", ".join(word["text"] for word in score["wrong"])
    return [read.clip.language, read.clip.english, " / ".join(read.cues), right, wrong]
