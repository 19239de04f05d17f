"""Has the product read signers whom a model has not seen: one of the data folder's, or an archive's dev split."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from signwire_train import program
from signwire_train.archive.labels import UNREAD
from signwire_train.archive.reader import as_span
from signwire_train.archive.store import Archive
from signwire_train.archive.stretches import Stretch, spelled_stretches
from signwire_train.figures.metrics import Span
from signwire_train.fingerspelling.confidence import Trial
from signwire_train.fingerspelling.corpus import Corpus, Take
from signwire_train.fingerspelling.hands import FRAME_RATE
from signwire_train.fingerspelling.streams import Streams
from signwire_train.pose_table import Floats, rows_between, write_hands
from signwire_train.refusal import Refusal

_STREAMS, _FRAMES = 120, 200
_SHORTEST_VIDEO = 10  # frames
# Every fifth clip of signs is kept back along with the signer.
_KEPT_BACK = 5
# An hour of an archive's dev split is plenty for five weights.
_DEV_SECONDS = 3600


def split(corpus: Corpus, signer: str) -> tuple[Corpus, Corpus]:
    """Returns what to train on, and what to measure on."""
    seen = [take for take in corpus.letters if take.signer != signer]
    unseen = [take for take in corpus.letters if take.signer == signer]
    if not unseen:
        raise Refusal(f"no training letters are by {signer}")
    negatives = [take for number, take in enumerate(corpus.negatives) if number % _KEPT_BACK]
    return Corpus(seen, negatives), Corpus(unseen, corpus.negatives[::_KEPT_BACK])


def deal_signers(words: Sequence[Take], networks: int) -> list[set[str]]:
    """Shares the signers of some words among the networks, to be left out. A lone network leaves out nobody."""
    left_out: list[set[str]] = [set() for _ in range(networks)]
    counts = Counter(word.signer for word in words)
    for signer, _ in counts.most_common() if networks > 1 else ():
        min(left_out, key=lambda dealt: sum(counts[each] for each in dealt)).add(signer)
    return left_out


def has_video(unseen: Corpus) -> bool:
    """Photos alone say little of how video is read: the tracker gets no second look at a hand that it misreads."""
    return any(len(take.hands) >= _SHORTEST_VIDEO for take in unseen.letters)


def try_takes(trial: Trial, signwire: Path, model: Path, unseen: Corpus, alphabet: str) -> None:
    """Adds one signer's real takes, and synthetic streams made of them. The real words alone are too few to fit on."""
    if not has_video(unseen):
        return
    source = Streams(unseen, alphabet, np.random.default_rng(0))
    streams = [source.stream(_FRAMES, spelling=0.3) for _ in range(_STREAMS)]
    truths = [
        [
            Span(w.start / FRAME_RATE, w.stop / FRAME_RATE, "".join(alphabet[i - 1] for i in w.letters))
            for w in stream.words
        ]
        for stream in streams
    ]
    truths += [[_whole(take)] for take in unseen.letters]
    _try(trial, signwire, model, [stream.hands for stream in streams] + [take.hands for take in unseen.letters], truths)


def _whole(take: Take) -> Span:
    return Span(0, len(take.hands) / FRAME_RATE, take.label)


def try_words(trial: Trial, signwire: Path, model: Path, words: Sequence[Take]) -> None:
    """Adds really spelled clips, and prints how well each signer's were read."""
    for signer in sorted({word.signer for word in words}):
        own = [word for word in words if word.signer == signer]
        truths = [[_whole(word)] for word in own]
        alone = Trial()
        _try(alone, signwire, model, [word.hands for word in own], truths)
        print(f"{signer}, left out: {alone.letter_accuracy():.1%} of the letters of {len(own)} real words")
        trial.videos.extend(alone.videos)
        trial.evidence.extend(alone.evidence)


def _try(trial: Trial, signwire: Path, model: Path, hands: Sequence[Floats], truths: Sequence[Sequence[Span]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tables = [Path(folder, f"{number}.npy") for number in range(len(hands))]
        for table, each in zip(tables, hands, strict=True):
            write_hands(table, each, FRAME_RATE)
        for truth, spellings in zip(truths, _spell(signwire, model, tables), strict=True):
            trial.add(truth, spellings)


def try_archive(trial: Trial, signwire: Path, model: Path, archive: Archive) -> None:
    stretches: list[Stretch] = []
    seconds = 0.0
    with tempfile.TemporaryDirectory() as folder:
        tables = []
        for stretch in spelled_stretches(archive, "dev"):
            label = stretch.label
            tables.append(Path(folder, f"{len(stretches)}.npy"))
            stretches.append(stretch)
            np.save(tables[-1], rows_between(archive.table(label.video), label.start, label.end))
            seconds += label.end - label.start
            if seconds > _DEV_SECONDS:
                break
        for stretch, spellings in zip(stretches, _spell(signwire, model, tables), strict=True):
            unread = [word for word in stretch.truth if UNREAD in word.letters]
            judged = [s for s in spellings if stretch.judges(as_span(s)) and not any(map(as_span(s).overlap, unread))]
            trial.add([word for word in stretch.truth if word not in unread], judged)


def _spell(signwire: Path, model: Path, tables: Sequence[Path]) -> Iterator[list[dict[str, Any]]]:
    """Gives each table's final Spelling messages."""
    for reading in program.answers(signwire, "spell", f"--pack={model}", *tables) if tables else ():
        yield reading["spellings"]
