"""Deals an archive's signers into train, dev and test, so that no one is in two. Or it deals the videos, by age."""

import re
import zlib
from collections.abc import Mapping, Sequence

from signwire_train.archive.labels import tidy
from signwire_train.archive.store import LATER, SPLIT_OF, Archive
from signwire_train.refusal import Refusal

# The share of the labels that each of dev and test should have, and the most that one signer may bring to either.
_HELD_BACK, _LARGEST_HELD = 0.1, 0.5


def assign_new_signers(archive: Archive) -> None:
    """A signer who has a split keeps it, so that a growing archive never tests on someone who was trained on."""
    query = """SELECT who, count(*), group_concat(DISTINCT published) FROM placed
        WHERE who != '' AND kind != 'marked' AND source != 'mined' GROUP BY who"""
    found = {name: (count, published) for name, count, published in archive.db.execute(query)}
    splits = dict(archive.db.execute("SELECT name, split FROM signers").fetchall())
    splits = {
        name: published for name, (_, published) in found.items() if published in ("train", "dev", "test")
    } | splits
    total = sum(count for count, _ in found.values())

    def share(split: str) -> float:
        return sum(count for name, (count, _) in found.items() if splits.get(name) == split) / total

    new = [name for name in found if name not in splits]
    if new and not share("train"):
        splits[max(new, key=lambda name: found[name][0])] = "train"
    # Those with little come first, so that several people are tested on and the most is left to learn from.
    for name in sorted(new, key=lambda name: (found[name][0] > _HELD_BACK * total, zlib.crc32(name.encode()))):
        short = [split for split in ("test", "dev") if share(split) < _HELD_BACK]
        fits = short and found[name][0] <= _LARGEST_HELD * total
        splits.setdefault(name, min(short, key=share) if fits else "train")
    with archive.db as db:
        db.executemany("REPLACE INTO signers VALUES (?, ?)", splits.items())


def choose(archive: Archive, chosen: Mapping[str, Sequence[str]], published: bool) -> None:
    """Puts some signers in the splits that are named for them. The others stay where they are."""
    known = {name for (name,) in archive.db.execute("SELECT DISTINCT signer FROM labels")} - {""}
    pairs = [(tidy(name).casefold(), split) for split, names in chosen.items() for name in names]
    for name, split in pairs:
        if name not in known:
            raise Refusal(f"the archive has no signer {name!r}: it has {', '.join(sorted(known)) or 'none'}")
        if dict(pairs)[name] != split:
            raise Refusal(f"{name} cannot be in two splits")
    with archive.db as db:
        db.executemany("REPLACE INTO signers VALUES (?, ?)", pairs)
        archive.set("splits", "published" if published else "signers")
    assign_new_signers(archive)


def hold_back_later(archive: Archive) -> dict[str, list[str]]:
    """Tests on the last videos and fits on those before, which says how a station's own signers will fare tomorrow.

    Videos that are imported afterwards are trained on, until this is called again. Returns each split's videos."""
    query = "SELECT video, count(*) FROM labels WHERE kind != 'marked' AND source != 'mined' GROUP BY video"
    counts = dict(archive.db.execute(query).fetchall())
    if len(counts) < 2:
        raise Refusal("holding back later programmes takes at least two videos")
    dealt = {"train": sorted(counts, key=_in_order_of_numbers), "dev": [], "test": []}
    for split in ("test", "dev"):
        while len(dealt["train"]) > 1 and sum(map(counts.__getitem__, dealt[split])) < _HELD_BACK * sum(
            counts.values()
        ):
            dealt[split].insert(0, dealt["train"].pop())
    with archive.db as db:
        db.execute("DELETE FROM settings WHERE key LIKE ?", (f"{SPLIT_OF}%",))
        archive.set("splits", LATER)
        for split in ("test", "dev"):
            for video in dealt[split]:
                archive.set(SPLIT_OF + video, split)
    return {split: videos for split, videos in dealt.items() if videos}


def _in_order_of_numbers(video: str) -> str:
    """Puts news-9 before news-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), video)
