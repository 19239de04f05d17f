"""The builders and scorers, on small drawn clips whose answer is known."""

from pathlib import Path

import numpy as np
import openpyxl
import pytest

from signwire_train.clip_list import Clip
from signwire_train.figures.footage import Cache, Frame, encode
from signwire_train.figures.joined import MARGIN, Speller, draw_words, words_alone
from signwire_train.figures.layout_scores import score
from signwire_train.figures.layouts import Layout, Place, Turn
from signwire_train.figures.motion import approach_and_hold, before_fade
from signwire_train.figures.track import Track

RISE, HOLD = [0, 0, 0, 0, 8, 16, 24, 32], [40] * 10


def clip_of(heights: list[int], channel: int = 0) -> list[Frame]:
    """A bar that stands in for the hands."""
    frames = np.full((len(heights), 48, 64, 3), 100, np.uint8)
    for frame, height in zip(frames, heights, strict=True):
        frame[48 - height :, 24:40, channel] = 250
    return list(frames)


@pytest.mark.parametrize("ending", [[], RISE[::-1]])
def test_the_hold_is_found_whether_or_not_the_hands_fall_again(ending: list[int]) -> None:
    heights = RISE + HOLD + ending
    frames = before_fade([*clip_of(heights), np.zeros((48, 64, 3), np.uint8)])
    approach, hold = approach_and_hold(frames)
    assert len(frames) == len(heights)
    assert {heights[i] for i in hold} <= {32, 40} and len(hold) >= len(HOLD)
    assert approach.stop == hold.start and min(heights[i] for i in approach) > 0


@pytest.mark.parametrize("fps", [15, 25, 60])
def test_joined_letters_follow_each_other_without_rest(tmp_path: Path, fps: int) -> None:
    clips = [Clip(tmp_path / f"{letter}.mp4", "letter", letter, "bar", "train") for letter in "AB"]
    for channel, clip in enumerate(clips):
        encode(clip.path, clip_of(RISE + HOLD + RISE[::-1], channel))
    timeline = words_alone(Speller(clips, "bar"), ["AB", "BA"], speed=2.5)

    def shown(frame: Frame) -> str:
        foot = frame[-20, 320]
        return "AB"[foot.argmax()] if foot.max() > 180 else "-"

    margin, letter = round(MARGIN * fps), round(fps / 2.5)
    wanted = "".join("-" * margin + a * letter + b * letter + "-" * margin for a, b in ("AB", "BA"))
    assert "".join(map(shown, timeline.frames(fps))) == wanted
    assert [time for word in timeline.words for time in (word.start, word.end)] == pytest.approx([0.4, 1.2, 2, 2.8])


def test_the_draw_leaves_out_what_the_signer_cannot_spell(tmp_path: Path) -> None:
    book = openpyxl.Workbook()
    for cell in ["Finger_Spelling", "A B", "a b", "B A B", "A Q", "A 1", "A", None, "B B"]:
        book.active.append([0, cell])
    book.save(tmp_path / "words.xlsx")
    words = draw_words(tmp_path / "words.xlsx", {"A", "B"}, 200, seed=1)
    assert sorted(words) == ["AB", "BAB", "BB"]
    assert draw_words(tmp_path / "words.xlsx", {"A", "B"}, 2, seed=1) == words[:2]


def test_a_layout_is_scored_by_place_and_by_when_poses_were_released() -> None:
    left, right = Place(0, 0, 640, 720), Place(640, 0, 640, 720)
    layout = Layout("", [Turn(left, range(25, 75)), Turn(right, range(75, 125))], list, length=125)
    time = np.arange(125) / 25
    # The tracker back-fills the first turn 1.2 s into it, and stays on that person 10 frames too long.
    x = np.array([np.nan] * 20 + [0.25] * 65 + [0.75] * 40)
    track = Track(time, np.maximum(time, 2.2), np.stack([x, x], axis=1), np.full(125, 2), np.full(125, 2))
    result = score(layout, track)
    assert (result.signing, result.right, result.wrong, result.first_signs) == (100, 90, 10, 1)
    # The second turn ends before its person has been held for 2 s.
    assert result.lock_on == pytest.approx([1.2, np.inf])
    prompt = Track(time, time, np.full((125, 2), 0.25), np.full(125, 2), np.full(125, 2))
    assert score(layout, prompt).lock_on[0] == pytest.approx(1.0)
    assert score(Layout("", [], list, length=125), track).wrong == 105


def test_a_failed_build_leaves_nothing_in_the_cache(tmp_path: Path) -> None:
    def fail(path: Path) -> None:
        path.write_text("half")
        raise OSError

    cache = Cache(tmp_path)
    with pytest.raises(OSError):
        cache.file("video", fail)
    assert not list(cache.folder.iterdir())
    assert cache.file("video", lambda path: path.write_text("whole")) == cache.file("video", fail)
