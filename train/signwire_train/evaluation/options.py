"""The options of the evaluation."""

from pathlib import Path

from signwire_train.archive.labels import SPLITS
from signwire_train.arguments import Commands, add_command, natural, pack_folder, positive

DEFAULT = "default"


def _pack(text: str) -> Path | None:
    return None if text == DEFAULT else pack_folder(text)


def add_commands(commands: Commands) -> None:
    purpose = "measure packs on an archive, and write a report"
    add = add_command(commands, "evaluate", "signwire_train.evaluation.evaluate:evaluate", purpose).add_argument
    add("archive", type=Path)
    add("packs", nargs="*", type=_pack, metavar="pack", help=f"folders, or {DEFAULT}; each is compared with the last")
    add("--report", type=Path, default=Path("report"), metavar="DIR", help="where index.html goes (report)")
    add("--split", choices=SPLITS, default="test")
    add("--sentences", type=natural, metavar="N", help="measure at most so many, in whole runs from each story")
    add("--glossary", type=Path, metavar="FILE", help="the channel's names and terms")
    add("--bleurt", metavar="MODEL", help="a BLEURT checkpoint for Transformers: a folder, or its name on the hub")
    add("--judge", metavar="MODEL", help="a chat model that scores from 0 to 5: a folder or a name")
    add("--judge-url", metavar="URL", help="an OpenAI-style API that serves the judge; its key is SIGNWIRE_JUDGE_KEY")
    add("--resamples", type=positive, default=1000, metavar="N", help="for the confidence intervals (1000)")
    add("--seed", type=natural, default=1)
