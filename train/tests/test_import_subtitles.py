"""Subtitles, from the file to sentences."""

import re

import pytest

from signwire_train.refusal import Refusal

SRT = """1
00:00:01,000 --> 00:00:03,000
Rain is on its way to

2
00:00:03,000 --> 00:00:05,000
<i>Mt. Isa,</i> says Dr Ngo.

3
00:00:06,000 --> 00:00:08,000
Good night. Keep warm!

4
00:00:09,000 --> 00:00:10,000
Ha-ha.

5
00:00:11,000 --> 00:00:12,000
[MUSIC]
"""
VTT = """WEBVTT - the late news

STYLE
::cue { color: white }

first
00:01.000 --> 00:03.000 line:80%
<v Anne>Rain is on its way to

NOTE checked on Monday

00:03.000 --> 00:05.000
Mt.&nbsp;Isa, <00:04.000>says Dr Ngo.

third
00:06.000 --> 00:08.000
ANNE: Good night.
- Keep warm!
"""
SENTENCES = [("Rain is on its way to Mt. Isa, says Dr Ngo.", 1, 5), ("Good night.", 6, 7.043), ("Keep warm!", 7.043, 8)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("news.srt", SRT),
        ("news.en.SRT", SRT.replace("\n", "\r\n").encode("utf-16")),
        ("news.srt", "\ufeff" + SRT.replace("\n\n", "\n").replace(",000", ".0")),
        ("news.srt", SRT.replace("\n", "\n\n")),
        ("NEWS.vtt", VTT),
        ("news.srt", SRT.replace("Rain", "[automatic captions]\nRain[?]").replace("Ngo.", "Ngo[?].")),
        ("news.srt", SRT.replace("[MUSIC]", "[signing not captioned]")),
    ],
)
def test_cues_are_joined_parted_and_cleaned(station, name, content):
    station.videos("news.mp4")
    station.bring_in(station.save(name, content))
    assert station.labels("text", "start", "end") == SENTENCES


def test_every_cue_that_is_skipped_is_reported_by_its_line(station):
    station.videos("news.mp4", "sport.mp4")
    damaged = "\n6\n00:00:1x,000 --> 00:00:14,000\nLost.\n\n7\n00:00:16,000 --> 00:00:15,000\nBackwards.\n"
    station.save("news.srt", SRT + damaged)
    station.bring_in(station.folder)
    assert station.labels("text", "start", "end") == SENTENCES
    assert station.skipped() == [
        f"{station.folder}: sport.mp4 has no subtitles",
        "news.srt:14: 'Ha-ha.' is only a filler",
        "news.srt:18: it holds no new speech",
        "news.srt:22: '00:00:1x,000 --> 00:00:14,000' is not two times with --> between them",
        "news.srt:26: it does not end after it starts",
    ]


def test_rows_that_roll_up_are_said_once(station):
    rows = ["The Prime Minister", "The Prime Minister\nhas arrived", "has arrived\nin Perth.", "No.", "No."]
    cues = (f"00:00:0{at},000 --> 00:00:0{at + 1},000\n{text}\n" for at, text in enumerate(rows))
    station.save("news.srt", "\n".join(cues))
    station.bring_in(*station.videos("news.mkv"))
    assert station.labels("text") == [("The Prime Minister has arrived in Perth.",), ("No.",), ("No.",)]


def test_a_bad_file_costs_no_other_and_keeps_what_it_gave_before(station):
    station.videos("news.mp4", "sport.mp4")
    station.bring_in(station.save("news.srt", SRT))
    station.save("news.srt", SRT.replace("Ngo", "Ng\u00f4").encode("cp1252"))
    station.save("sport.srt", "1\n00:00:01,000 --> 00:00:02,000\nA draw.\n")
    station.save("weather.srt", SRT)
    with pytest.raises(Refusal) as refusal:
        station.bring_in(station.folder)
    assert re.fullmatch(
        r".*news.srt: line 7 is not UTF-8.*\n.*weather.srt: there is no video 'weather'.*", str(refusal.value)
    )
    assert station.labels("text", "start", "end") == [*SENTENCES, ("A draw.", 1, 2)]
