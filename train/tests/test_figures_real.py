"""How the scores of real clips are added up."""

from pathlib import Path

from signwire_train.clip_list import Clip
from signwire_train.figures.intervals import rate, share
from signwire_train.figures.real import sign_rows
from signwire_train.figures.replay import Replayed, references


def sign(label, english=""):
    return Clip(Path("a.mp4"), "sign", label, "ann", "dev", "auslan", english)


def scored(right, wrong, missed):
    return {"precision": {"count": right, "of": right + wrong}, "wrong": ["x"] * wrong, "missed": ["y"] * missed}


def test_a_sign_has_its_label_and_keywords_and_asl_has_nothing():
    assert references(sign("today", "now; today; present (now)")) == ["today", "now", "present"]
    assert references(sign("Rain")) == ["rain"]
    assert references(Clip(Path("a.mp4"), "sentence", "", "bo", "dev", "asl", "Hello.")) == [""]


def test_a_keyword_is_right_and_an_unknown_sign_can_only_add_to_what_aired():
    read = [
        Replayed(sign("today", "now"), 1, [], ["now…"], [scored(0, 1, 1), scored(1, 0, 0)]),
        Replayed(sign("rain"), 1, [], ["rain… f…"], [scored(1, 1, 0)]),
        Replayed(sign("wind"), 1, [], [], [scored(0, 0, 1)]),
        Replayed(sign("emu"), 1, [], ["rain…"], [scored(0, 1, 1)]),
    ]
    results = [row[2] for row in sign_rows("clips", read, {"today", "rain", "wind"})]
    assert results == [share(2, 3), share(2, 4), share(1, 3), share(1, 4)]


def test_the_intervals_are_wilsons_and_poissons():
    assert share(81, 263) == "30.8% (81 of 263; 25.5% to 36.6%)"
    # No event in a span has the upper limit -ln(0.025).
    assert rate(0, 1) == "0.0 (0 in 1.0 minutes; 0.0 to 3.7)"
