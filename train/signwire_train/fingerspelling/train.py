"""From the data folder to a finished pack."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from signwire_train.extract import Extractor
from signwire_train.fingerspelling import held_out
from signwire_train.fingerspelling.corpus import load_corpus
from signwire_train.fingerspelling.fit import Recipe, fit
from signwire_train.fingerspelling.pack import Calibration, write_pack


def train(data: Path, extractor: Extractor, recipe: Recipe, signers: Sequence[str], out: Path) -> None:
    """Trains a network without each of some signers, and packs them together.

    What each reads of the signer it lacks fits the confidence, so no training run serves that purpose alone.
    """
    corpus = load_corpus(data, extractor)
    alphabet = "".join(sorted({take.label for take in corpus.letters}))
    run = extractor.cache / f"steps{recipe.steps}-seed{recipe.seed}"
    run.mkdir(parents=True, exist_ok=True)

    networks, trials = [], []
    for number, signer in enumerate(signers):
        seen, unseen = held_out.split(corpus, signer)
        pack = run / f"without-{signer}"
        networks.append(fit(seen, alphabet, replace(recipe, seed=recipe.seed + number), pack.with_suffix(".pt")))
        if not held_out.has_video(unseen):
            continue
        write_pack(networks[-1:], alphabet, Calibration(), pack)
        trials.append(held_out.run_trial(extractor.signwire, pack, unseen, alphabet))
        print(
            f"{signer}, unseen: {trials[-1].letter_accuracy():.1%} of letters, in takes and synthetic words", flush=True
        )
    if not trials:
        raise SystemExit("--hold-out must name a signer whose letters are on video, to fit the confidence on")
    write_pack(networks, alphabet, held_out.calibrate(trials), out)
    (out / "confusion.json").write_text(json.dumps(held_out.confusion(trials, alphabet)) + "\n")
    print(f"wrote {out}")
