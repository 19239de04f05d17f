"""An archive on disk: its labels in SQLite, and a table of poses for each video. The videos stay where they are."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any

from signwire_train.archive.labels import Label, Skip
from signwire_train.pose_table import table_path
from signwire_train.refusal import Refusal

_FORMAT = 1
# The source of the labels that mining found.
MINED = "mined"
UNUSED = "unused"
# The value of the setting "splits" while the last videos are held back, and the start of each such video's key.
LATER, SPLIT_OF = "later", "split of "

_SCHEMA = f"""
CREATE TABLE videos (
    path TEXT PRIMARY KEY, region TEXT NOT NULL,
    stamp TEXT, seconds REAL, fault TEXT, -- of the file that was tracked
    lag REAL, lag_basis TEXT
);
CREATE TABLE labels (
    source TEXT, kind TEXT, video TEXT, text TEXT, start REAL, end REAL, note TEXT, signer TEXT, published TEXT,
    spoken INTEGER, story TEXT, line INTEGER,
    fault TEXT, -- NULL until it has been held against the poses
    UNIQUE (video, kind, start, end, text)
);
CREATE INDEX labels_by_source ON labels (source);
CREATE INDEX labels_with_signers ON labels (video, signer) WHERE signer != '';
CREATE TABLE skipped (source TEXT, line INTEGER, reason TEXT);
CREATE INDEX skipped_by_source ON skipped (source);
CREATE TABLE signers (name TEXT PRIMARY KEY, split TEXT NOT NULL);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = {_FORMAT};
"""

# A label without a signer has that of its video's other labels, if they agree. A row that its file holds back is
# never trained on, and one whose signer is unknown is never tested on, unless the published splits are asked for.
# When later programmes are held back, the settings name the split of each of those videos.
_PLACED = f"""
CREATE TEMP VIEW placed AS
WITH named AS (
    SELECT rowid AS id, *, coalesce(nullif(signer, ''), (
        SELECT CASE count(DISTINCT o.signer) WHEN 1 THEN min(o.signer) END
        FROM labels o WHERE o.video = labels.video AND o.signer != ''
    ), '') AS who FROM labels
)
SELECT id, source, kind, video, text, note, who, published, spoken, story, line, named.fault, seconds,
    end = 9e999 AS whole,
    max(0, start + spoken * coalesce(lag, 0)) AS start,
    min(end + spoken * coalesce(lag, 0), coalesce(seconds, 9e999)) AS end,
    CASE
        WHEN (SELECT value FROM settings WHERE key = 'splits') = 'published'
            THEN coalesce(nullif(published, ''), 'train')
        WHEN (SELECT value FROM settings WHERE key = 'splits') = '{LATER}' THEN coalesce(
            (SELECT value FROM settings WHERE key = '{SPLIT_OF}' || video),
            CASE WHEN published IN ('dev', 'test') THEN '{UNUSED}' ELSE 'train' END
        )
        WHEN signers.split IN ('dev', 'test') THEN signers.split
        WHEN published IN ('dev', 'test') THEN '{UNUSED}'
        ELSE 'train'
    END AS split
FROM named JOIN videos ON path = video LEFT JOIN signers ON name = who
"""
_LABEL = "kind, video, text, start, end, note, who, split, spoken, story, line"


class Archive:
    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder.resolve()
        path = self.folder / "archive.sqlite"
        if not create and not path.exists():
            raise Refusal(f"{folder} is no archive: make it with signwire-train import")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(path, timeout=600)
        try:
            if not (found := self.value("PRAGMA user_version")):
                self.db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
        except sqlite3.DatabaseError as error:
            raise Refusal(f"{path}: {error}") from error
        if found not in (0, _FORMAT):
            raise Refusal(f"{path} has format {found}, and this release reads format {_FORMAT}")
        self.db.execute(_PLACED)

    def value(self, query: str, *values: object) -> Any:
        row = self.db.execute(query, values).fetchone()
        return row and row[0]

    def setting(self, key: str) -> str:
        return self.value("SELECT value FROM settings WHERE key = ?", key) or ""

    def set(self, key: str, value: str) -> None:
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", (key, value))

    def replace(self, source: str, found: Iterable[Label | Skip], region: str = "") -> int:
        """Stores all of a source in place of what it gave before, or on an error nothing. Returns how many labels.

        `region` is for the videos that are new."""
        count = 0
        with self.db:
            for table in ("labels", "skipped"):
                self.db.execute(f"DELETE FROM {table} WHERE source = ?", (source,))
            for item in found:
                if skip := item if isinstance(item, Skip) else self._add(source, item, region):
                    self.skip(source, skip)
                else:
                    count += 1
        return count

    def skip(self, source: str, skip: Skip) -> None:
        self.db.execute("INSERT INTO skipped VALUES (?, ?, ?)", (source, skip.line, skip.reason))

    def _add(self, source: str, label: Label, region: str) -> Skip | None:
        video = str(label.video)
        self.db.execute("INSERT OR IGNORE INTO videos (path, region) VALUES (?, ?)", (video, region))
        row = (source, label.kind, video, *astuple(label)[2:])
        if self.db.execute(f"INSERT OR IGNORE INTO labels VALUES ({'?, ' * len(row)}NULL)", row).rowcount:
            return None
        first, line = self.db.execute(
            "SELECT source, line FROM labels WHERE (video, kind, start, end, text) = (?, ?, ?, ?, ?)",
            (video, label.kind, label.start, label.end, label.text),
        ).fetchone()
        return Skip(label.line, f"it repeats line {line}" if first == source else f"it repeats a label of {first}")

    def select(self, condition: str, *values: object) -> Iterator[Label]:
        """Gives labels with the times of their signing, in the order of their stories."""
        order = "coalesce(nullif(story, ''), video), CASE story WHEN '' THEN start ELSE line END, start, kind, text"
        query = f"SELECT {_LABEL} FROM placed WHERE {condition} ORDER BY {order}"
        for kind, video, *rest in self.db.execute(query, values):
            yield Label(kind, Path(video), *rest)

    def labels(self, kind: str, split: str) -> Iterator[Label]:
        """Those that are fit to use. Mined labels are a model's guesses, so nothing is measured on them."""
        return self.select(
            "fault = '' AND kind = ? AND split = ? AND (source != ? OR split = 'train')", kind, split, MINED
        )

    def count_mined(self, kind: str) -> int:
        query = "SELECT count(*) FROM placed WHERE source = ? AND kind = ? AND split = 'train'"
        return int(self.value(query, MINED, kind))

    def during(self, stretch: Label, *kinds: str, mined: bool = False) -> list[Label]:
        """The labels of any split that overlap another."""
        condition = f"video = ? AND start < ? AND end > ? AND kind IN ({', '.join('?' * len(kinds))}) AND source != ?"
        return list(
            self.select(condition, str(stretch.video), stretch.end, stretch.start, *kinds, "" if mined else MINED)
        )

    def skipped(self) -> Iterator[str]:
        query = """SELECT * FROM skipped UNION ALL SELECT source, line, fault FROM labels
            WHERE fault != '' AND kind != 'marked' ORDER BY 1, 2"""
        for source, line, reason in self.db.execute(query):
            yield f"{source}{f':{line}' if line else ''}: {reason}"

    def table(self, video: Path) -> Path:
        """A recorded correction has no video, and is its own table."""
        return video if video.suffix == ".npy" else table_path(self.folder / "poses", video)

    def scenes(self, video: Path) -> Path:
        return table_path(self.folder / "poses", video).with_suffix(".scenes.jsonl")

    def digest(self, *kinds: str) -> str:
        """Changes whenever what a model of some kinds of label would learn from does."""
        digest = hashlib.sha256()
        query = f"""SELECT {_LABEL}, stamp FROM placed JOIN (SELECT path, stamp FROM videos) ON path = video
            WHERE fault = '' AND split IN ('train', 'dev') AND kind IN ({", ".join("?" * len(kinds))})
            ORDER BY video, kind, start, end, text"""
        for row in self.db.execute(query, kinds):
            digest.update(repr(row).encode())
        return digest.hexdigest()
