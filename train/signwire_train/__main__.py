"""Trains signwire's models on your own video, measures them, and packs them. docs/training.md is the guide."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Sequence

from signwire_train.archive import commands as archives
from signwire_train.evaluation import options as evaluation
from signwire_train.refusal import Refusal
from signwire_train.training import options as training


def run(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="signwire-train", description=__doc__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for part in (archives, training, evaluation):
        part.add_commands(commands)
    options = parser.parse_args(arguments)
    (pkgutil.resolve_name(options.run) if isinstance(options.run, str) else options.run)(options)


def main() -> None:
    try:
        run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(1)
    except (Refusal, OSError) as cause:
        sys.exit("\n".join(f"signwire-train: {line}" for line in str(cause).splitlines()))
    except KeyboardInterrupt:
        sys.exit("signwire-train: stopped. The same command goes on from here.")


if __name__ == "__main__":
    main()
