"""Makes an archive ready to learn from: tracks its videos, times its subtitles, and holds its labels to the poses."""

import statistics
from pathlib import Path

from signwire_train.archive.alignment import align
from signwire_train.archive.labels import MARKED, Label
from signwire_train.archive.splits import assign_new_signers
from signwire_train.archive.store import Archive
from signwire_train.pose_cache import PoseCache, tracker_version
from signwire_train.pose_table import read_table
from signwire_train.refusal import Refusal

# The signer must be found in this share of a label's frames.
_MIN_SEEN = 0.3
_BORROWED = "the other videos"
_UNKNOWN = "nothing: give --lag"


def extract(archive: Archive, signwire: Path, jobs: int = 1, scene: bool = False) -> None:
    """Does only what is still to do. Once scene words have been asked for, later videos get them too."""
    with archive.db as db:
        if scene:
            archive.set("scene", "on")
        db.execute("DELETE FROM videos WHERE path NOT IN (SELECT video FROM labels)")
    scene = bool(archive.setting("scene"))
    _forget_changed(archive, f"{scene} {tracker_version(signwire)}")
    for (region,) in archive.db.execute("SELECT DISTINCT region FROM videos WHERE seconds IS NULL").fetchall():
        query = "SELECT path FROM videos WHERE seconds IS NULL AND fault IS NULL AND region = ? ORDER BY path"
        videos = [Path(path) for (path,) in archive.db.execute(query, (region,))]
        poses = PoseCache(signwire, archive.folder / "poses", region, scene, jobs)
        faults = poses.track([video for video in videos if archive.table(video) != video])
        with archive.db:
            for video in videos:
                _note_tracked(archive, video, faults.get(video))
    _time_subtitles(archive, signwire)
    _check_labels(archive)
    assign_new_signers(archive)


def _forget_changed(archive: Archive, tracking: str) -> None:
    """`tracking` says how videos are now tracked. One that is offline keeps the poses that it has."""
    with archive.db as db:
        for path, region, stamp, seconds in db.execute("SELECT path, region, stamp, seconds FROM videos").fetchall():
            video, table = Path(path), archive.table(Path(path))
            now = f"{video.stat().st_size} {video.stat().st_mtime_ns} {region} {tracking}" if video.exists() else stamp
            if now == stamp and (seconds is None or table.exists()):
                continue
            if table != video:
                table.unlink(missing_ok=True)
            db.execute("UPDATE videos SET stamp = ?, seconds = NULL, fault = NULL WHERE path = ?", (now, path))
            db.execute("UPDATE videos SET lag_basis = NULL WHERE path = ? AND lag_basis != 'given'", (path,))
            db.execute("UPDATE labels SET fault = NULL WHERE video = ?", (path,))


def _note_tracked(archive: Archive, video: Path, fault: str | None) -> None:
    seconds = None
    try:
        if not fault and len(times := read_table(archive.table(video)).seconds) > 1:
            seconds = round(float(2 * times[-1] - times[-2]), 3)
    except Refusal as refusal:
        fault = str(refusal)
    fault = None if seconds else f"{video} cannot be tracked: {fault or 'it has under two frames'}"
    archive.db.execute("UPDATE videos SET seconds = ?, fault = ? WHERE path = ?", (seconds, fault, str(video)))


def _time_subtitles(archive: Archive, signwire: Path) -> None:
    query = """SELECT path FROM videos WHERE seconds AND lag_basis IS NULL
        AND path IN (SELECT video FROM labels WHERE spoken) ORDER BY path"""
    if not (untimed := [path for (path,) in archive.db.execute(query)]):
        return
    for path in untimed:
        _set_lag(archive, path, None, None)
    for path, aligned in zip(untimed, align(signwire, archive, list(map(Path, untimed))), strict=True):
        _set_lag(archive, path, aligned["lag"], aligned["basis"] or _UNKNOWN)
        print(f"{path}: {aligned['says']}", flush=True)

    known = archive.db.execute("SELECT lag FROM videos WHERE lag_basis NOT IN (?, ?)", (_UNKNOWN, _BORROWED)).fetchall()
    unknown = archive.db.execute("SELECT path FROM videos WHERE lag_basis IN (?, ?)", (_UNKNOWN, _BORROWED)).fetchall()
    if known and unknown:
        usual = statistics.median(seconds for (seconds,) in known)
        for (path,) in unknown:
            _set_lag(archive, path, usual, _BORROWED)
        print(f"{len(unknown)} videos whose lag is not known get that of the others, {usual:g} s")
    elif unknown:
        print(f"{len(unknown)} videos keep their subtitles' times: import them with --lag if you know it")


def _set_lag(archive: Archive, path: str, seconds: float | None, basis: str | None) -> None:
    with archive.db as db:
        db.execute("UPDATE videos SET lag = ?, lag_basis = ? WHERE path = ?", (seconds, basis, path))
        db.execute("UPDATE labels SET fault = NULL WHERE video = ? AND spoken", (path,))


def _check_labels(archive: Archive) -> None:
    query = "SELECT id, kind, video, start, end FROM placed WHERE fault IS NULL LIMIT 1000"
    while unchecked := archive.db.execute(query).fetchall():
        with archive.db as db:
            for number, kind, video, start, end in unchecked:
                fault = archive.value("SELECT fault FROM videos WHERE path = ?", video)
                fault = fault or _fault_of(archive, Label(kind, Path(video), "", start, end))
                db.execute("UPDATE labels SET fault = ? WHERE rowid = ?", (fault, number))


def _fault_of(archive: Archive, label: Label) -> str:
    signer = read_table(archive.table(label.video), label.start, label.end).signer
    if len(signer) < 2:
        return f"under two frames of {label.video.name} lie within its times"
    if label.kind != MARKED and (signer > 0).mean() < _MIN_SEEN:
        return f"no signer was found during it, at {label.start:.1f} s of {label.video.name}"
    return ""
