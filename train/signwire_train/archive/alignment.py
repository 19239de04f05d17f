"""Has the product find the words of an archive's sentences in their signing, as `signwire learn` does."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from signwire_train import program
from signwire_train.archive.labels import SENTENCE, TERM
from signwire_train.archive.reader import pack_flags
from signwire_train.archive.store import Archive


def align(signwire: Path, archive: Archive, videos: Sequence[Path], pack: Path | None = None) -> list[dict[str, Any]]:
    """Gives the answer of `signwire align` for each video. Nothing is found in a sentence outside the train split."""
    requests = [_request(archive, video) for video in videos]
    with tempfile.TemporaryDirectory() as scratch:
        return program.ask(signwire, requests, "align", *pack_flags(pack, Path(scratch)))


def _request(archive: Archive, video: Path) -> dict[str, Any]:
    """Labels come with the times of their signing, so a lag is asked for only while the video has none."""
    sentences = [
        {
            "start": sentence.start,
            "end": sentence.end,
            "text": sentence.text,
            "spelled": [{"text": term.note, "letters": term.text} for term in archive.during(sentence, TERM)],
            "held_back": sentence.split != "train",
        }
        for sentence in sorted(archive.select("kind = ? AND video = ?", SENTENCE, str(video)), key=lambda s: s.start)
    ]
    untimed = archive.value("SELECT lag IS NULL FROM videos WHERE path = ?", str(video))
    spoken = archive.value("SELECT count(*) FROM labels WHERE video = ? AND spoken", str(video))
    return {"table": str(archive.table(video)), "sentences": sentences, "lag": None if untimed and spoken else 0}
