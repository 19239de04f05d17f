"""How well single signs are read. Neither paper's figures are for this, but the translator depends on it."""

from collections.abc import Collection, Sequence
from typing import Any

from signwire_train.archive.labels import Label
from signwire_train.archive.reader import Reader
from signwire_train.evaluation.findings import Error, Findings
from signwire_train.evaluation.measure import mean, ratio
from signwire_train.showable import SHOWABLE
from signwire_train.signs.spotting import gloss_of


def measure(reader: Reader, labels: Sequence[Label], glosses: Collection[str]) -> Findings:
    findings = Findings()
    first, listed, shown, right = [], [], [], []
    for label, reading in zip(labels, reader.read(labels), strict=True):
        gloss = gloss_of(label.text)
        signs: list[dict[str, Any]] = [word["sign"] for word in reading.words if "sign" in word]
        surest: dict[str, Any] = max(signs, key=lambda sign: sign["confidence"], default={"candidates": []})
        candidates = [candidate["gloss"] for candidate in surest["candidates"]]
        first.append(100 * (gloss in candidates[:1]))
        listed.append(100 * (gloss in candidates))
        sure = [sign for sign in signs if sign["confidence"] >= SHOWABLE]
        shown.append(len(sure))
        right.append(100 * sum(sign["gloss"] == gloss for sign in sure))
        for sign in sure:
            if sign["gloss"] != gloss:
                findings.errors.append(Error(label, sign["gloss"], f"{sign['confidence']:.2f}", sign["confidence"]))
    findings.measures = [
        mean("In the dictionary", labels, [100 * (gloss_of(label.text) in glosses) for label in labels], "signs"),
        mean("First choice", labels, first, "signs"),
        mean("Among five choices", labels, listed, "signs"),
        mean("Sure enough to show", labels, [100 * bool(count) for count in shown], "signs"),
        ratio("Right, of those shown", labels, right, shown, f"{sum(shown):,} shown"),
    ]
    return findings
