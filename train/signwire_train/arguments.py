"""What the commands' parsers share."""

import argparse
from pathlib import Path
from typing import TypeAlias

from signwire_train.program import CHECKOUT

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
MODELS = ("fingerspelling", "signs", "translation")


def add_command(commands: Commands, name: str, run: object, purpose: str) -> argparse.ArgumentParser:
    """`run` takes the options. It is a function, or its name as MODULE:FUNCTION if that module is slow to load."""
    parser = commands.add_parser(name, help=purpose, description=purpose)
    parser.set_defaults(run=run)
    parser.add_argument("--signwire", type=Path, default=CHECKOUT / "bin/signwire", help="the product's program")
    return parser


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def natural(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError("it must be 0 or more")
    return int(text)


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError("it must be from 0 to 1")
    return float(text)


def pack_folder(text: str) -> Path:
    if not any(Path(text, model, "manifest.json").is_file() for model in MODELS):
        raise argparse.ArgumentTypeError(f"{text} is no pack: it has no folder called {', '.join(MODELS)}")
    return Path(text)
