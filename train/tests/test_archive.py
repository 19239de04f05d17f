"""Splits, extraction, the lag and the matching of names."""

import contextlib
import json
import os
import random
import signal
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import tool

from signwire_train import program
from signwire_train.archive import lag
from signwire_train.archive.labels import SENTENCE, Label
from signwire_train.archive.names import matches, names_in
from signwire_train.archive.store import Archive
from signwire_train.figures.metrics import Span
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


def bulletin(seed, late, pauses):
    """Sentences, their signing at 25 frames a second, and a spelled name in the middle of each."""
    draw, at, sentences, read = random.Random(seed), 12.0, [], []
    seconds = np.arange(0, 200, 0.04)
    active = np.full(len(seconds), not pauses)
    while at < 170:
        length, name = draw.uniform(2, 7), "".join(draw.sample("BCDFGHKLMNPQ", 6))
        sentences.append(Label(SENTENCE, Path(), f"It is in {name.title()} we hear", at, at + length))
        start = at + late + draw.gauss(0, 0.2)
        active |= (start < seconds) & (seconds < start + length)
        read.append(Span(start + length / 2 - 0.6, start + length / 2 + 0.6, name[:2] + name[3:]))
        at += length + draw.uniform(0.5, 2)
    return sentences, seconds, active, read


@pytest.mark.parametrize("late", [-4, 0, 2.7, 9])
@pytest.mark.parametrize(("pauses", "names"), [(True, False), (False, True), (True, True)])
def test_the_lag_is_found_from_pauses_or_names(english, late, pauses, names):
    sentences, seconds, active, read = bulletin(1, late, pauses)
    assert lag.estimate(sentences, seconds, active, read * names, english).seconds == pytest.approx(late, abs=0.3)


def test_no_lag_is_made_up(english):
    sentences, seconds, *_ = bulletin(1, 3, True)
    *_, others, their_names = bulletin(2, 3, True)
    assert lag.estimate(sentences, seconds, others, their_names, english) is None
    assert lag.estimate(sentences, seconds, others * 0, [], english) is None


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        ("Today Zo\u00eb O'Neil's team won in Bath.", ["ZOE", "ONEIL", "ZOEONEIL", "BATH"]),
        ("WE DIDN'T REACH WAGGA ON MONDAY.", ["WAGGA"]),
        ("The NRL met Greater Western Sydney.", ["NRL", "GREATER", "WESTERN", "SYDNEY", "GREATERWESTERNSYDNEY", "GWS"]),
    ],
)
def test_names_are_told_from_ordinary_words(english, sentence, names):
    assert [name.letters for name in names_in(sentence, english)] == names


@pytest.mark.parametrize(
    ("read", "found"),
    [
        (["MELBORNE"], ["MELBOURNE"]),
        (["MEL", "BOUNE"], ["MELBOURNE"]),
        (["PERT", "NELBOURNE"], ["MELBOURNE", "PERTH"]),
        (["MELB"], []),
        (["MELBOU"], []),
        (["PE"], []),
        (["SYDNEY"], []),
    ],
)
def test_a_reading_is_labelled_only_by_a_name_that_it_wholly_spells(english, read, found):
    spans = [Span(2 * at, 2 * at + 1.8, letters) for at, letters in enumerate(read)]
    assert (
        sorted(match.name.letters for match in matches(names_in("From Perth to Melbourne.", english), spans)) == found
    )
