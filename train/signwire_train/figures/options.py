"""The options that the figures and the benchmark share."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from ..program import CHECKOUT, cache_root
from ..refusal import Refusal


def new_parser(program: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description=description)
    parser.add_argument(
        "--data", type=Path, default=CHECKOUT.parent / "shared" / "data", help="the folder with clips.tsv"
    )
    parser.add_argument("--signwire", type=Path, default=CHECKOUT / "bin" / "signwire", help="the program to measure")
    parser.add_argument("--cache", type=Path, default=cache_root() / "figures", help="where built videos are kept")
    parser.add_argument("--split", choices=["dev", "train"], default="dev", help="whose clips to use; tune on train")
    parser.add_argument("--seed", type=int, default=1)
    return parser


def run(main: Callable[[], None]) -> None:
    """Ends with one line, not a traceback, when data or a program is missing or fails."""
    try:
        main()
    except (Refusal, OSError, LookupError, subprocess.CalledProcessError) as error:
        sys.exit(f"figures: {error}")
