"""Writes the figures as a page, as JSON and on the terminal."""

import json
import math
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import jinja2

from signwire_train.archive.labels import Label
from signwire_train.evaluation import papers
from signwire_train.evaluation.findings import Error, Findings
from signwire_train.evaluation.measure import Estimate, Measure, difference, estimate
from signwire_train.figures.table import print_table

_FORMAT = 1
_ERRORS_SHOWN = 12
# In seconds: what a clip shows on each side of its label, and its longest.
_LEAD, _LONGEST_CLIP = 0.5, 30
_CLIPS = "worst-errors"


@dataclass(frozen=True)
class Section:
    title: str
    # For each pack.
    findings: Sequence[Findings]
    cautions: Sequence[str]


class Report:
    """The first pack is the one whose signers and errors are shown, and each is compared with the last."""

    def __init__(self, folder: Path, split: str, packs: Sequence[str], resamples: int, seed: int) -> None:
        self._folder, self._resamples, self._seed = folder, resamples, seed
        self._page: dict[str, Any] = {"format": _FORMAT, "split": split, "packs": packs, "sections": [], "ablation": []}
        self._clips = 0
        shutil.rmtree(folder / _CLIPS, ignore_errors=True)
        (folder / _CLIPS).mkdir(parents=True)

    def add(self, section: Section) -> None:
        rows = [self._row(each) for each in zip(*(found.measures for found in section.findings), strict=True)]
        measures = section.findings[0].measures
        names = sorted({label.signer for measure in measures for label in measure.labels})
        signers = {name: [_known(measure.of_signer(name)) for measure in measures] for name in names}
        worst = sorted(section.findings[0].errors, key=lambda error: -error.harm)[:_ERRORS_SHOWN]
        shown = {"title": section.title, "cautions": section.cautions, "rows": rows, "signers": signers}
        self._page["sections"].append({**shown, "errors": list(map(self._error, worst))})

        packs = self._page["packs"]
        header = ["Measure", "Of", *packs, *(f"{pack} less {packs[-1]}" for pack in packs[:-1])]
        cells = ([r["name"], r["extent"], *(interval(e, r["decimals"]) for e in r["packs"] + r["gains"])] for r in rows)
        print_table(section.title, header, cells)
        print("".join(f"\n{caution}" for caution in section.cautions))

    def add_ablation(self, rows: Mapping[str, Sequence[Measure]]) -> None:
        self._page["ablation"] = [
            {"cues": parts, "rows": [self._row([measure]) for measure in measures]} for parts, measures in rows.items()
        ]

    def add_captions(self, labels: Sequence[Label], captions: Sequence[Sequence[str]]) -> None:
        """For any other scorer."""
        with (self._folder / "captions.jsonl").open("w", encoding="utf-8") as file:
            for label, *said in zip(labels, *captions, strict=True):
                line = {"video": str(label.video), "start": label.start, "reference": label.text, "captions": said}
                file.write(json.dumps(line) + "\n")

    def write(self) -> Path:
        (self._folder / "figures.json").write_text(json.dumps(self._page, indent=1) + "\n")
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        pages.filters |= {"interval": interval, "figure": figure}
        page = pages.get_template("report.html").render(self._page, papers=papers, resamples=self._resamples)
        (self._folder / "index.html").write_text(page, encoding="utf-8")
        return self._folder / "index.html"

    def _row(self, packs: Sequence[Measure]) -> dict[str, Any]:
        gains = [difference(measure, packs[-1]) for measure in packs[:-1]]
        estimates = [_stored(estimate(measure, self._resamples, self._seed)) for measure in (*packs, *gains)]
        row = {"name": packs[0].name, "extent": packs[0].extent, "decimals": packs[0].decimals}
        return {**row, "packs": estimates[: len(packs)], "gains": estimates[len(packs) :]}

    def _error(self, error: Error) -> dict[str, Any]:
        label = error.label
        place = {"video": label.video.name, "start": round(label.start, 1), "signer": label.signer}
        return {
            **place,
            "meant": label.text,
            "read": error.read,
            "confidence": error.confidence,
            "clip": self._clip(label),
        }

    def _clip(self, label: Label) -> str:
        """Gives nothing for a video that is out of reach, and for a recorded correction, which has none."""
        self._clips += 1
        name, label = f"{_CLIPS}/{self._clips}.mp4", replace(label, start=max(0, label.start - _LEAD))
        seconds = min(_LONGEST_CLIP, label.end + _LEAD - label.start)
        source = ["-ss", str(label.start), "-t", str(seconds), "-i", f"file:{label.video}"]
        picture = ["-an", "-vf", "scale=-2:360", "-pix_fmt", "yuv420p", "-preset", "veryfast"]
        command = ["ffmpeg", "-nostdin", "-v", "quiet", *source, *picture, f"file:{self._folder / name}"]
        return name if label.video.suffix != ".npy" and not subprocess.run(command).returncode else ""


def _known(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 4)


def _stored(found: Estimate) -> dict[str, Any]:
    return {name: _known(value) if isinstance(value, float) else value for name, value in asdict(found).items()}


def figure(value: float | None, decimals: int) -> str:
    return "-" if value is None else f"{round(value, decimals) + 0.0:.{decimals}f}"


def interval(found: Mapping[str, Any], decimals: int) -> str:
    value, low, high = (figure(found[key], decimals) for key in ("value", "low", "high"))
    return value if found["low"] is None else f"{value} ({low} to {high})"
