import pytest

from signwire_train.refusal import Refusal


def eaf(*tiers):
    times = {"t1": 1000, "t2": 1500, "t3": 1600, "t4": 2400, "t5": 3000, "t6": 3500}
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="{name}" TIME_VALUE="{value}"/>' for name, value in times.items())
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT FORMAT="3.0" VERSION="3.0"><HEADER TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL="file:///D:/corpus/talk.wav" MIME_TYPE="audio/x-wav"/>
<MEDIA_DESCRIPTOR MEDIA_URL="file:///D:/corpus/camera%201.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="500"/></HEADER>
<TIME_ORDER>{slots}<TIME_SLOT TIME_SLOT_ID="loose"/></TIME_ORDER>{"".join(tiers)}</ANNOTATION_DOCUMENT>"""


def tier(name, person, *annotations):
    parts = []
    for number, *place, text in annotations:
        kind = "ALIGNABLE_ANNOTATION" if len(place) == 2 else "REF_ANNOTATION"
        keys = ["TIME_SLOT_REF1", "TIME_SLOT_REF2"] if len(place) == 2 else ["ANNOTATION_REF"]
        links = " ".join(f'{key}="{value}"' for key, value in zip(keys, place, strict=True))
        value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
        parts.append(f'<ANNOTATION><{kind} ANNOTATION_ID="{number}" {links}>{value}</{kind}></ANNOTATION>')
    return f'<TIER TIER_ID="{name}" PARTICIPANT="{person}">{"".join(parts)}</TIER>'


RIGHT = tier(
    "RH-IDgloss",
    "Ann",
    ("a1", "t1", "t2", "RAIN2"),
    ("a2", "t3", "t4", "FS:MAGUIRE(MAQUIRE)"),
    ("a3", "t5", "t6", "PT:PRO1SG"),
    ("a4", "t6", "loose", "SUN"),
)


def test_tiers_become_labels_on_the_videos_clock(station):
    station.videos("camera 1.mp4")
    left = tier("LH-IDgloss", "Ann", ("a5", "t1", "t3", "RAIN2"))
    clause = tier("Clause", "Ann", ("a6", "t1", "t6", "1"))
    meaning = tier("Meaning", "", ("a7", "a6", "Rain &amp; Maguire."))
    station.bring_in(station.save("talk.eaf", eaf(RIGHT, left, meaning, clause)), "--tier", "meaning=sentence")
    assert station.labels("kind", "text", "note", "start", "end", "signer") == [
        ("marked", "", "", 1.5, 2.9, "ann"),
        ("sentence", "Rain & Maguire.", "", 1.5, 4, "ann"),
        ("sign", "rain", "auslan", 1.5, 2.1, "ann"),
        ("spelling", "MAQUIRE", "MAGUIRE", 2.1, 2.9, "ann"),
    ]
    prefixed, loose, unknown = station.skipped()
    assert "a3" in prefixed and "has a prefix" in prefixed
    assert "a4" in loose and "not aligned" in loose
    assert "'Clause' is of no known kind" in unknown


def test_one_of_two_participants_must_be_named(station):
    station.videos("talk.mov")
    path = station.save("talk.eaf", eaf(RIGHT, tier("Gloss B", "Bo", ("b1", "t1", "t2", "WHY"))))
    with pytest.raises(Refusal, match="participants Ann, Bo"):
        station.bring_in(path)
    station.bring_in(path, "--signer", "bo")
    assert station.labels("text", "signer") == [("why", "bo")]


@pytest.mark.parametrize(("content", "cause"), [(eaf(RIGHT)[:-9], "not XML"), ("<tt/>", "not an ELAN file")])
def test_what_is_no_elan_file_is_refused(station, content, cause):
    with pytest.raises(Refusal, match=cause):
        station.bring_in(station.save("talk.eaf", content))
