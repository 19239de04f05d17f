"""Splits and extraction."""

import contextlib
import json
import os
import random
import signal
import sqlite3
import subprocess

import numpy as np
import pytest
from conftest import tool

from signwire_train import program
from signwire_train.archive.store import Archive
from signwire_train.pose_table import write_points
from signwire_train.refusal import Refusal


def rows(station, counts, name="clips.csv"):
    station.videos(*(f"{signer}.mp4" for signer in counts))
    lines = (f"{signer},word {number},{signer}" for signer, count in counts.items() for number in range(count))
    station.bring_in(station.save(name, "video,gloss,signer\n" + "\n".join(lines)))
    tool("split", station.path)
    return set(station.labels("signer", "split"))


@pytest.mark.parametrize("seed", range(5))
def test_no_signer_is_in_two_splits_or_ever_moves(station, seed):
    draw = random.Random(seed)
    first = rows(station, {f"p{number}": draw.randint(1, 30) for number in range(draw.randint(3, 9))})
    assert len(first) == len(dict(first))
    assert set(dict(first).values()) == {"train", "dev", "test"}
    assert first < rows(station, {"new": 100, "newer": 3}, "more.csv")


def test_a_row_that_its_file_holds_back_is_never_trained_on(station):
    station.videos("a.mp4", "b.mp4", "c.mp4")
    table = (
        "video,gloss,signer,split\na,one,ann,train\na,two,ann,train\na,three,ann,Test\nb,four,bo,train\nc,five,,val\n"
    )
    station.bring_in(station.save("clips.csv", table))
    tool("split", station.path, "--train", "Ann", "--test", "bo")
    by_signer = {"one": "train", "two": "train", "three": "unused", "four": "test", "five": "unused"}
    assert dict(station.labels("text", "split")) == by_signer
    tool("split", station.path, "--published")
    assert dict(station.labels("text", "split")) == by_signer | {"three": "test", "four": "train", "five": "dev"}
    with pytest.raises(Refusal, match="no signer 'cy': it has ann, bo"):
        tool("split", station.path, "--dev", "cy")


def test_a_later_format_is_refused(station):
    rows(station, {"ann": 1})
    sqlite3.connect(station.path / "archive.sqlite").execute("PRAGMA user_version = 2")
    with pytest.raises(Refusal, match="has format 2, and this release reads format 1"):
        tool("show", station.path)


def test_extraction_resumes_after_a_kill_and_reports_what_it_cannot_use(station):
    videos = station.videos("a.mp4", "b.mp4", "c.mp4")
    station.save("d.mp4", "no video")
    station.bring_in(station.save("clips.csv", "video,gloss,start,end\na,one,,\nb,two,5,6\nc,three,,\nd,four,,\n"))
    first, second, third = map(Archive(station.path).table, videos)
    command = [program.CHECKOUT / "train/signwire-train", "extract", station.path, "--jobs", "1"]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not first.exists():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.01)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    made = first.stat().st_mtime_ns

    tool("extract", station.path)
    assert first.stat().st_mtime_ns == made
    assert len(np.load(second)) == len(np.load(third)) == 50
    causes = ["no signer was found", "under two frames of b.mp4", "no signer was found", "d.mp4 cannot be tracked"]
    assert all(cause in line for cause, line in zip(causes, station.skipped(), strict=True))

    os.utime(videos[0], (1, 1))
    tool("extract", station.path)
    assert first.stat().st_mtime_ns != made, "a video that has changed is tracked again"


def test_a_recorded_correction_is_a_sentence_with_its_poses(station):
    text = station.save("news/2026-03-01/080211.204Z.json", json.dumps({"format": 1, "text": "Rain in Perth."}))
    write_points(text.with_suffix(".npy"), np.ones((50, 101, 3), np.float32), 25)
    station.bring_in(station.folder, "--signer", "Ann")
    tool("extract", station.path)
    assert station.labels("kind", "text", "start", "end", "split") == [("sentence", "Rain in Perth.", 0, 2, "train")]
    text.write_text(json.dumps({"format": 2, "text": ""}))
    with pytest.raises(Refusal, match="has format 2"):
        station.bring_in(text)


def test_later_programmes_are_held_back_whoever_signs(station):
    names = [f"news-{day}" for day in range(1, 12)]
    station.videos(*(f"{name}.mp4" for name in names))
    station.bring_in(station.save("clips.csv", "video,gloss,signer\n" + "".join(f"{n},{n},ann\n" for n in names)))
    tool("split", station.path, "--later")
    held = {video: split for video, split in station.labels("video", "split") if split != "train"}
    assert held == {"news-8.mp4": "dev", "news-9.mp4": "dev", "news-10.mp4": "test", "news-11.mp4": "test"}
    with pytest.raises(Refusal, match="takes neither signers"):
        tool("split", station.path, "--later", "--test", "ann")
    tool("split", station.path)
    assert set(station.labels("split")) == {("train",)}


def test_a_short_clip_is_given_no_lag(station, capsys):
    """Its one pause lines up with that of the subtitles at 2.7 s, as it would at some lag whatever the truth."""
    [video] = station.videos("short.mp4")
    station.bring_in(station.save("short.vtt", "WEBVTT\n\n00:00.5 --> 00:04.0\nRain.\n\n00:06.0 --> 00:12.0\nWind.\n"))
    tool("extract", station.path)
    archive = Archive(station.path)
    write_points(archive.table(video), np.ones((375, 101, 3), np.float32), 25)
    table = np.load(archive.table(video))
    table[:, 4] = np.digitize(table[:, 0], [3.2, 6.7, 8.7, 14.7]) % 2
    np.save(archive.table(video), table)
    with archive.db as db:
        db.execute("UPDATE videos SET seconds = 15, lag_basis = NULL")
    capsys.readouterr()
    tool("extract", station.path)
    assert "too little evidence" in capsys.readouterr().out
    assert station.labels("start", "end") == [(0.5, 4), (6, 12)]
