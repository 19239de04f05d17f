"""Draws the losses of training runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from matplotlib.figure import Figure

# The step, and the mean of each loss since the point before.
Point: TypeAlias = dict[str, float]


def draw(runs: Mapping[str, Sequence[Point]], path: Path) -> None:
    figure = Figure(figsize=(7, 3 * len(runs)), layout="constrained")
    for axes, (run, points) in zip(figure.subplots(len(runs), squeeze=False)[:, 0], runs.items(), strict=True):
        for name in dict.fromkeys(name for point in points for name in point if name != "step"):
            known = [(point["step"], point[name]) for point in points if name in point]
            axes.plot(*zip(*known, strict=True), ".--" if name == "dev" else ".-", label=name)
        axes.set(title=run, xlabel="Step", ylabel="Loss", ylim=(0, None))
        axes.legend()
    figure.savefig(path, dpi=80)
