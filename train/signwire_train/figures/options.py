"""The options that the figures and the benchmark share."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from .footage import default_cache

ROOT = Path(__file__).resolve().parents[3]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def new_parser(program: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description=description)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help="the folder with clips.tsv")
    parser.add_argument("--signwire", type=Path, default=ROOT / "bin" / "signwire", help="the program to measure")
    parser.add_argument("--cache", type=Path, default=default_cache(), help="where built videos are kept")
    parser.add_argument("--split", choices=["dev", "train"], default="dev", help="whose clips to use; tune on train")
    parser.add_argument("--seed", type=int, default=1)
    return parser


def run(main: Callable[[], None]) -> None:
    """Ends with one line, not a traceback, when data or a program is missing or fails."""
    try:
        main()
    except (OSError, LookupError, subprocess.CalledProcessError) as error:
        sys.exit(f"figures: {error}")
