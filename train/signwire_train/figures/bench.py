"""Runs the whole product, and then its tracker, beside Python MediaPipe Holistic on the same real clips at 720p."""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import program
from ..arguments import positive
from ..clip_list import Clip
from ..pose_table import table_path
from .clips import read_clips, select
from .footage import FFMPEG, FPS, Cache, decode, digest, encode
from .options import new_parser, run
from .table import print_table
from .track import read_track

# Two hands whose points lie closer than this on average, in palm lengths, are one hand found twice.
SAME_HAND = 0.3

# For each kind of footage: the kind of clip, its signer in each split, and the width that it fills at 720p.
FOOTAGE = {
    "Letters": ("letter", {"dev": "asphyxia", "train": "english2bsl"}, 960),
    "Sentences": ("sentence", {"dev": "how2sign-1", "train": "how2sign-5"}, 720),
    "Single signs": ("sign", {"dev": "english2bsl", "train": "signstation"}, 960),
}


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds, of the program and its children
    wall: float
    memory: int  # bytes


@dataclass(frozen=True)
class Run:
    cost: Cost
    # For each frame: whether two distinct hands were found, and whether two were given in any way.
    distinct: list[bool]
    given: list[bool]


def peak_memory(pid: int) -> int:
    """Adds up the peak resident memory of a process and its children, so that a decoder counts too."""
    try:
        status = Path(f"/proc/{pid}/status").read_text().splitlines()
        children = [
            int(child) for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()
        ]
    except (FileNotFoundError, ProcessLookupError):
        return 0
    own = sum(1024 * int(line.split()[1]) for line in status if line.startswith("VmHWM:"))
    return own + sum(map(peak_memory, children))


def measure(command: Sequence[str | Path]) -> tuple[Cost, bytes]:
    """Runs a command, and returns what it cost and what it printed."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as log:
        before, start, memory = os.times(), time.monotonic(), 0
        with subprocess.Popen(command, stdout=output, stderr=log) as process:
            while process.poll() is None:
                memory = max(memory, peak_memory(process.pid))
                time.sleep(0.05)
        wall, after = time.monotonic() - start, os.times()
        if process.returncode != 0:
            log.seek(0)
            sys.stderr.buffer.write(log.read())
            raise subprocess.CalledProcessError(process.returncode, command)
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        output.seek(0)
        return Cost(cpu, wall, memory), output.read()


def run_tracker(signwire: Path, video: Path) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        cost, _ = measure(program.command(signwire, "poses", video.resolve(), "--out", folder, "--device=cpu"))
        track = read_track(table_path(Path(folder), video.resolve()))
        return Run(cost, (track.hands == 2).tolist(), (track.kept_hands == 2).tolist())


def run_holistic(video: Path) -> Run:
    cost, output = measure([sys.executable, "-I", Path(__file__).with_name("holistic.py"), video])
    gaps = json.loads(output)
    return Run(cost, [gap is not None and gap >= SAME_HAND for gap in gaps], [gap is not None for gap in gaps])


def build(cache: Cache, clips: list[Clip], width: int, frames: int) -> Path:
    def make(path: Path) -> None:
        joined = (frame for clip in clips for frame in decode(clip.path, (width, 720)))
        encode(path, itertools.islice(joined, frames), filters="pad=1280:720:-1:-1:gray")

    return cache.file(f"bench-{digest([clip.path for clip in clips], width, frames)}.mp4", make)


def cells(runs: Sequence[Run], start_up: Cost) -> tuple[float, list[str]]:
    """Returns the CPU seconds a frame and a row's figures, without the cost of starting the program."""
    frames = sum(len(each.given) for each in runs)
    cpu = sum(each.cost.cpu - start_up.cpu for each in runs) / frames
    wall = sum(each.cost.wall - start_up.wall for each in runs) / frames
    return cpu, [
        f"{1000 * cpu:.1f} ms",
        f"{1 / wall:.0f}",
        f"{max(each.cost.memory for each in runs) / 2**20:.0f} MiB",
        f"{sum(sum(each.distinct) for each in runs) / frames:.1%}",
        f"{sum(sum(each.given) for each in runs) / frames:.1%}",
    ]


def at_720p25(cache: Cache, clip: Clip) -> Path:
    def make(path: Path) -> None:
        encoding = "-an -vf scale=1280:720,fps=25 -c:v libx264 -preset veryfast -pix_fmt yuv420p -f mp4"
        subprocess.run([*FFMPEG, "-i", f"file:{clip.path}", *encoding.split(), f"file:{path}"], check=True)

    return cache.file(f"720p25-{digest(clip.path)}.mp4", make)


def compare_product(options: argparse.Namespace, clips: list[Clip], cache: Cache) -> None:
    """Each program is started once for each clip, and its start counts."""
    ours: list[Cost] = []
    theirs: list[Cost] = []
    frames: list[int] = []

    def row(name: str, first: int) -> list[str]:
        count = sum(frames[first:])
        cpu, their_cpu = (sum(cost.cpu for cost in costs[first:]) for costs in (ours, theirs))
        wall = sum(cost.wall for cost in ours[first:])
        times = [f"{1000 * seconds / count:.1f} ms" for seconds in (cpu, their_cpu)]
        return [name, str(count), *times, f"{cpu / their_cpu:.2f}", f"{cpu / wall:.1f}", f"{count / FPS / wall:.1f}"]

    def rows() -> Iterator[list[str]]:
        for clip in select(clips, kind="unlabelled"):
            video = at_720p25(cache, clip)
            ours.append(measure(program.command(options.signwire.resolve(), "caption", video, "--device=cpu"))[0])
            holistic = run_holistic(video)
            theirs.append(holistic.cost)
            frames.append(len(holistic.given))
            yield row(clip.path.stem, -1)
        yield row("All", 0)

    header = ["Clip", "Frames", "signwire's CPU a frame", "Holistic's", "Share", "Cores used", "Times real time"]
    print_table("Captioning fluent signing at 720p25 with every model, beside Holistic's poses alone", header, rows())


def compare_tracker(options: argparse.Namespace, clips: list[Clip], cache: Cache) -> None:
    chosen = {
        name: (select(clips, kind=kind, signer=signers[options.split], split=options.split), width)
        for name, (kind, signers, width) in FOOTAGE.items()
    }
    videos = {name: build(cache, *footage, options.frames) for name, footage in chosen.items()}
    one_frame = build(cache, *chosen["Letters"], 1)
    programs: dict[str, Callable[[Path], Run]] = {
        "signwire": lambda video: run_tracker(options.signwire.resolve(), video),
        "Holistic": run_holistic,
    }
    # The first start also fills the disk cache.
    start_up = {name: [tracker(one_frame) for _ in range(2)][-1].cost for name, tracker in programs.items()}
    runs: dict[str, list[Run]] = {name: [] for name in programs}

    def rows() -> Iterator[list[str]]:
        for footage, video in videos.items():
            for name, tracker in programs.items():
                runs[name].append(tracker(video))
                yield [footage, name, *cells(runs[name][-1:], start_up[name])[1]]
        for name in programs:
            yield ["All", name, *cells(runs[name], start_up[name])[1]]

    header = [
        "Footage",
        "Program",
        "CPU time a frame",
        "Frames a second",
        "Peak memory",
        "Both hands found",
        "Two hands given",
    ]
    print_table(f"Tracking {options.split} clips at 720p, decoding included", header, rows())
    ours, theirs = (cells(runs[name], start_up[name])[0] for name in programs)
    frames = sum(len(each.given) for each in runs["Holistic"])
    print(f"\nThe tracker takes {ours / theirs:.0%} of Holistic's CPU time, over {frames} frames.")


def main() -> None:
    parts = {"product": compare_product, "tracker": compare_tracker}
    parser = new_parser("python -m signwire_train.figures.bench", __doc__)
    parser.add_argument("--only", choices=list(parts), help="run one of the two comparisons")
    parser.add_argument(
        "--frames", type=positive, default=850, metavar="N", help="the most frames of each kind of footage to track"
    )
    options = parser.parse_args()
    clips, cache = read_clips(options.data), Cache(options.cache)
    for name, compare in parts.items():
        if options.only in (None, name):
            compare(options, clips, cache)
    print(f"Cores: {len(os.sched_getaffinity(0))}. Load average: {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    run(main)
