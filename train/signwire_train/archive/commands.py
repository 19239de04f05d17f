"""The commands that fill an archive and show it."""

import argparse
import itertools
import json
import math
import os
import re
from pathlib import Path

from signwire_train.archive import splits
from signwire_train.archive.clip_rows import KINDS
from signwire_train.archive.extraction import extract
from signwire_train.archive.importing import Importer, Options
from signwire_train.archive.labels import MARKED, SPLITS
from signwire_train.archive.mining import mine
from signwire_train.archive.reader import model_folder
from signwire_train.archive.store import MINED, UNUSED, Archive
from signwire_train.arguments import Commands, add_command, pack_folder, positive
from signwire_train.refusal import Refusal
from signwire_train.training.manifest import read_manifest

_SKIPS_SHOWN = 20


def add_commands(commands: Commands) -> None:
    def command(name: str, run: object, purpose: str) -> argparse.ArgumentParser:
        parser = add_command(commands, name, run, purpose)
        parser.add_argument("archive", type=Path, help="the folder that keeps the labels and poses")
        return parser

    add = command("import", _import, "bring labelled video into an archive").add_argument
    add("sources", nargs="+", type=Path, metavar="source", help="subtitles, ELAN files, tables, corrections or folders")
    add("--videos", type=Path, metavar="DIR", help="where the videos are, if not under the labels' folder")
    add("--kind", choices=KINDS, default="", help="what a table's labels are, if it does not say")
    add("--signer", default="", metavar="NAME", help="who signs, where the labels do not say")
    add("--signers", type=Path, metavar="TABLE", help="who signs in each video, under the headings video and signer")
    add("--tier", type=_tier, action="append", default=[], metavar="NAME=KIND", help="what an ELAN tier holds")
    add("--region", type=_region, metavar="LEFT,TOP,RIGHT,BOTTOM", help="where the signer is, or auto to find them")
    add("--lag", type=_lag, metavar="SECONDS", help="how far the signing is behind the subtitles, if you know")
    add("--partial", action="store_true", help="some spellings in these videos have no label")

    add = command("extract", _extract, "track the archive's videos, and time their subtitles").add_argument
    add("--jobs", type=positive, default=max(1, (os.cpu_count() or 1) // 2), metavar="N", help="videos at a time")
    add("--scene", action="store_true", help="also read the scene's words; not if subtitles are burnt in")

    add = command("split", _split, "choose the splits").add_argument
    for split in SPLITS:
        add(f"--{split}", nargs="+", default=[], metavar="SIGNER", help=f"put these signers in {split}")
    add("--later", action="store_true", help="hold back the last videos by name, whoever signs in them")
    add("--published", action="store_true", help="use the label files' own splits, which may share signers")

    add = command("mine", _mine, "find the subtitles' names and words in the signing").add_argument
    add("--language", choices=["auslan", "bsl"], default="auslan", help="that of the signs")
    add("--pack", type=pack_folder, metavar="DIR", help="the pack to read with, in place of the shipped one")

    add = command("show", _show, "say what an archive holds").add_argument
    add("--labels", action="store_true", help="list every label, as JSON Lines")
    add("--skipped", action="store_true", help="list every row that was skipped, and why")


def _tier(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name or kind not in KINDS:
        raise argparse.ArgumentTypeError(f"write NAME=KIND, where KIND is one of {', '.join(KINDS)}")
    return name.casefold(), kind


def _region(text: str) -> str:
    if text == "auto":
        return ""
    edges = [float(edge) for edge in text.split(",") if re.fullmatch(r"\s*\d*\.?\d+\s*", edge)]
    if len(edges) != 4 or text.count(",") != 3 or not (edges[0] < edges[2] <= 1 and edges[1] < edges[3] <= 1):
        raise argparse.ArgumentTypeError("write four fractions of the picture, such as 0.6,0,1,1")
    return ",".join(f"{edge:g}" for edge in edges)


def _lag(text: str) -> float:
    if not math.isfinite(float(text)):
        raise argparse.ArgumentTypeError("it must be a number of seconds")
    return float(text)


def _import(given: argparse.Namespace) -> None:
    for path in [*given.sources, *filter(None, [given.videos])]:
        if not path.exists():
            raise Refusal(f"{path} does not exist")
    archive = Archive(given.archive, create=True)
    tiers = dict(given.tier)
    options = Options(
        given.videos, given.kind, given.signer, given.signers, tiers, given.region, given.lag, given.partial
    )
    importer = Importer(archive, options)
    importer.bring_in(given.sources)
    summarise(archive)
    if refused := importer.refused:
        more = [f"and {len(refused) - _SKIPS_SHOWN} more files"] * (len(refused) > _SKIPS_SHOWN)
        raise Refusal("\n".join(refused[:_SKIPS_SHOWN] + more))


def _extract(given: argparse.Namespace) -> None:
    archive = Archive(given.archive)
    # A video that could not be read may only have been out of reach.
    with archive.db as db:
        db.execute("UPDATE labels SET fault = NULL WHERE video IN (SELECT path FROM videos WHERE fault IS NOT NULL)")
        db.execute("UPDATE videos SET fault = NULL")
    extract(archive, given.signwire, given.jobs, given.scene)
    summarise(archive)


def _split(given: argparse.Namespace) -> None:
    archive = Archive(given.archive)
    chosen = {split: getattr(given, split) for split in SPLITS}
    if not given.later:
        splits.choose(archive, chosen, given.published)
    elif given.published or any(chosen.values()):
        raise Refusal("--later splits by video, so it takes neither signers nor --published")
    else:
        for split, videos in splits.hold_back_later(archive).items():
            print(_printable(f"{split}: {len(videos)} videos, from {videos[0]} to {videos[-1]}"))
    summarise(archive)


def _mine(given: argparse.Namespace) -> None:
    archive = Archive(given.archive)
    extract(archive, given.signwire)
    alphabet = read_manifest(model_folder(given.pack, "fingerspelling"))["alphabet"]
    print(mine(given.signwire, archive, given.pack, alphabet, given.language))


def _show(given: argparse.Namespace) -> None:
    archive = Archive(given.archive)
    for label in archive.select("coalesce(fault, '') = ''") if given.labels else ():
        times = {"start": round(label.start, 3), "end": round(label.end, 3) if label.end < math.inf else None}
        fields = {"kind": label.kind, "video": str(label.video), **times, "text": label.text, "note": label.note}
        print(json.dumps({**fields, "signer": label.signer, "split": label.split}))
    for line in archive.skipped() if given.skipped else ():
        print(_printable(line))
    if not given.labels and not given.skipped:
        summarise(archive)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def summarise(archive: Archive) -> None:
    dealt = archive.value("SELECT count(*) FROM signers") or archive.setting("splits")
    query = f"""SELECT {"split" if dealt else "'so far'"}, CASE source WHEN ? THEN 'mined ' ELSE '' END || kind,
        count(*), count(DISTINCT nullif(who, '')), group_concat(DISTINCT nullif(who, '')), sum(who = '')
        FROM placed WHERE coalesce(fault, '') = '' AND kind != ? AND (source != ? OR split = 'train')
        GROUP BY 1, 2 ORDER BY 1, 2"""
    rows = archive.db.execute(query, (MINED, MARKED, MINED)).fetchall()
    for split, kind, count, signers, names, unnamed in rows:
        who = [f"by {names}" if signers <= 6 else f"by {signers} signers"] * bool(signers)
        who += [f"{unnamed} with no signer named"] * bool(unnamed)
        print(_printable(f"{split}: {count} {kind}{'s' * (count != 1)}, {'; '.join(who)}"))
    if any(split == UNUSED for split, *_ in rows):
        print("The unused labels are held back by their files, but their signers are unnamed or trained on.")
        print("To measure on them, as the papers do: signwire-train split ARCHIVE --published")
    skipped = archive.skipped()
    for line in itertools.islice(skipped, _SKIPS_SHOWN):
        print(f"skipped {_printable(line)}")
    if more := sum(1 for _ in skipped):
        print(f"skipped {more} more: signwire-train show ARCHIVE --skipped lists them all")
