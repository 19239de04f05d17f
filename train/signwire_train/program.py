"""Runs the signwire program, so that training sees what the product does."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from signwire_train.refusal import Refusal

CHECKOUT = Path(__file__).resolve().parents[2]
SHIPPED = CHECKOUT / "models"


def assets_of(signwire: Path) -> Path:
    return signwire.resolve().parent.parent / "lib/signwire"


def cache_root() -> Path:
    """The folder that set-up also uses."""
    users = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SIGNWIRE_CACHE") or users / "signwire").resolve()


def command(signwire: Path, *arguments: str | Path) -> list[str]:
    return [str(signwire), "--log-level=warn", *map(str, arguments)]


def run(signwire: Path, *arguments: str | Path) -> str:
    done = subprocess.run(command(signwire, *arguments), capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise Refusal(
            done.stderr.strip().removeprefix("signwire: ") or f"{signwire} ended with status {done.returncode}"
        )
    return done.stdout


def answers(signwire: Path, *arguments: str | Path) -> list[Any]:
    """Runs a command that writes JSON Lines."""
    return [json.loads(line) for line in run(signwire, *arguments).split("\n") if line]


def ask(signwire: Path, requests: Iterable[object], *arguments: str | Path) -> list[Any]:
    """Runs a command whose last argument is a file of JSON Lines."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(request) + "\n" for request in requests)
        file.flush()
        return answers(signwire, *arguments, file.name)


def seconds(duration: str) -> float:
    """Reads a protobuf duration in its JSON form."""
    return float(duration.removesuffix("s"))
