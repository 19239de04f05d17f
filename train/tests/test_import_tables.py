"""Plain lists of clips, Auslan-Daily's files and BANZ-FS's."""

from collections import Counter

import openpyxl
import pytest
from conftest import tool

from signwire_train.archive import clip_rows
from signwire_train.refusal import Refusal

PLAIN = """video,kind,label,start,end,signer
a.mp4,spelling,R2-D2,0.2,0.9,Ann
a.mp4,sign,Rain,1,00:00:01.5,Ann
b.mp4,sentence,"Rain, then sun.",,,Bo
"""
FIELDS = ("video", "kind", "text", "start", "end", "signer")
LABELS = [
    ("a.mp4", "marked", "", 0, None, "ann"),
    ("a.mp4", "spelling", "R2D2", 0.2, 0.9, "ann"),
    ("a.mp4", "sign", "rain", 1, 1.5, "ann"),
    ("b.mp4", "sentence", "Rain, then sun.", 0, None, "bo"),
]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace(",", "\t").replace("Rain\t", "Rain,").replace("Rain,1", "Rain\t1").encode("utf-16"),
        "Our clips\n\nFile; Type ;LABEL;Start time;End time;Signer ID\nA.MP4;Spelling;r2 d2;0,2;0,9;ANN\n;;;;;\n"
        "a;sign;rain;1;1,5;ann\nC:\\station\\b.mp4;sentence;Rain, then sun.;;;Bo",
        PLAIN.replace("sign,", "Sign.,").replace("0.2,", "2E-01,").replace("0.9,", "\uff10.\uff19,"),
        PLAIN.replace("Rain, then sun.", "<b>Rain, then sun .</b>&nbsp;"),
        '"video","kind","label","start","end","signer"\r\n' + PLAIN.partition("\n")[2],
    ],
)
def test_a_table_is_read_however_it_was_saved(station, content):
    station.videos("a.mp4", "b.mp4")
    station.bring_in(station.save("clips.csv", content))
    assert station.labels(*FIELDS) == LABELS
    assert station.skipped() == []


def test_every_row_that_is_skipped_is_reported(station):
    station.videos("a.mp4", "b.mp4", "one/c.mp4", "two/c.mp4")
    rows = {
        "z.mp4,sign,rain,,,": "there is no video 'z.mp4'",
        "c.mp4,sign,rain,,,": "could be",
        "three/c.mp4,sign,rain,,,": "there is no video",
        "b.mp4,sign,,,,": "it has no label",
        "b.mp4,dance,rain,,,": "its kind is 'dance'",
        "b.mp4,spelling,A+B,0,1,": "holds '+'",
        "b.mp4,spelling,AB,2,1,": "not after its start",
        "b.mp4,spelling,AB,1,,": "it has no end",
        'b.mp4,sign,rain,"1,500",2000,': "is not a time",
        "b.mp4,sentence,Rain, then sun.,,,Bo": "more cells than the header",
        "a.mp4,sign,rain,1,1.5,Ann": "it repeats line 3",
    }
    station.bring_in(station.save("clips.csv", PLAIN + "b.mp4,spelling,OK,0,1,Bo\n" + "\n".join(rows)))
    for line, (skipped, reason) in enumerate(zip(station.skipped(), rows.values(), strict=True), 6):
        assert skipped.startswith(f"clips.csv:{line}: ")
        assert reason in skipped
    assert ("b.mp4", "marked") not in station.labels("video", "kind"), "a lost word would be taught as no spelling"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("video,label\na.mp4,rain\n", "could be letters, glosses or sentences"),
        ("a.mp4,rain\n", "needs a column called video"),
        ("video,gloss,Gloss\na.mp4,rain,sun\n", "two columns are called"),
        ("video,gloss,start_ms,end_ms\na.mp4,rain,100,900\n", "the unit of 'start_ms'"),
        ('video,sentence\na.mp4,"Rain\nb.mp4,Sun\nc.mp4,Snow\n', "line 2: a quotation mark is not closed"),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(station, content, cause):
    station.videos("a.mp4")
    with pytest.raises(Refusal, match=cause):
        station.bring_in(station.save("clips.csv", content))
    assert station.labels() == []


def test_banz_fs_is_read_from_its_folders(station):
    tables = {
        "Fingerspelling Recognition/Annotation/Train.xlsx": [
            ["Clip", "Sentence", "Fingerspelled Sequence", "Aligned Text"],
            [1, "We need more equipment.", "E Q", "equipment", "a note under no heading"],
        ],
        "Fingerspelling Detection/Annotation/Val.xlsx": [
            ["Clip", "Begin_Frame", "End_Frame", "Fingerspelled Sequence", "Aligned Text"],
            [1, 10.0, 34.0, "B * B", "No aligned word"],
        ],
        "Sign Language Translation/Annotation/Test.xlsx": [
            ["Clip", "Sentence", "Fingerspelled Sequence", "Aligned Text"],
            [1, "Maguire beat Miles .", "M A Q U I R E", "Maguire"],
            [1, "Maguire beat Miles .", "M I I M I L E S", "Miles"],
        ],
    }
    for name, rows in tables.items():
        station.videos(name.split("/")[0] + "/Data/clips/1.mp4")
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(station.save(name, ""))
    station.bring_in(station.folder)
    tool("split", station.path, "--published")
    assert station.labels("split", "kind", "text", "note", "start", "end") == [
        ("dev", "marked", "", "", 0, None),
        ("dev", "spelling", "B*B", "", 0.2, 0.7),
        ("train", "spelling", "EQ", "equipment", 0, None),
        ("test", "sentence", "Maguire beat Miles.", "", 0, None),
        ("test", "term", "MAQUIRE", "Maguire", 0, None),
        ("test", "term", "MIIMILES", "Miles", 0, None),
    ]
    assert station.skipped() == []


def test_auslan_daily_is_read_exactly_as_published(station, data, monkeypatch):
    """Its videos are not at hand, so each is an empty file of the right name, at 25 frames a second."""
    monkeypatch.setattr(clip_rows, "frame_rate", lambda _: 25)
    names = "AuslanDaily_Communication.csv", "Fingerspelling_Detection.xlsx", "Isolated_Sign_Language_Recognition.xlsx"
    talk, spelled, signs = (data / "text" / name for name in names)
    clips = {line.split(";")[2] + "_signer.mp4" for line in talk.read_text(encoding="utf-8").splitlines()[1:]}
    clips |= {row[1] for row in list(openpyxl.load_workbook(spelled, read_only=True).active.values)[1:]}
    for name in [*clips, *(f"{number}.mp4" for number in range(1, 3210))]:
        station.save(name, "")
    station.bring_in(talk, spelled, signs, "--videos", station.folder)

    labels = station.labels("video", "kind", "text", "start", "end", "signer")
    counts = Counter(kind for _, kind, *_ in labels)
    assert (counts["sentence"], counts["spelling"], counts["sign"]) == (14041, 2003, 3209)
    assert station.skipped() == [f"{spelled}:1712: it has no end"]
    assert labels[labels.index(("video_1_0_signer.mp4", "sentence", "hello.", 0, None, "1")) + 1][2] == "look."
    [egg] = [label for label in labels if label[:2] == ("video_80_130_signer.mp4", "spelling")]
    assert egg[2:5] == ("EGG", 2.24, 2.64)
    assert egg[5], "a spelling has the signer of its clip's sentence"
