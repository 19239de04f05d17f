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

# Models that only calibrate the confidence train for a share of the steps.
_TRIAL_SHARE = 0.17


def train(data: Path, extractor: Extractor, recipe: Recipe, signers: Sequence[str], out: Path) -> None:
    """Trains without each of some signers in turn, to fit the confidence on them, and then on everyone."""
    corpus = load_corpus(data, extractor)
    alphabet = "".join(sorted({take.label for take in corpus.letters}))
    run = extractor.cache / f"steps{recipe.steps}-seed{recipe.seed}"
    run.mkdir(parents=True, exist_ok=True)

    trials = []
    for signer in signers:
        seen, unseen = held_out.split(corpus, signer)
        shorter = replace(recipe, steps=round(recipe.steps * _TRIAL_SHARE))
        pack = run / f"without-{signer}"
        write_pack(fit(seen, alphabet, shorter, pack.with_suffix(".pt")), alphabet, Calibration(), pack)
        trials.append(held_out.run_trial(extractor.signwire, pack, unseen, alphabet))
        print(
            f"{signer}, unseen: {trials[-1].letter_accuracy():.1%} of letters, in takes and synthetic words", flush=True
        )
    calibration = held_out.calibrate(trials)

    write_pack(fit(corpus, alphabet, recipe, run / "everyone.pt"), alphabet, calibration, out)
    (out / "confusion.json").write_text(json.dumps(held_out.confusion(trials, alphabet)) + "\n")
    print(f"wrote {out}")
