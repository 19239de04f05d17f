"""Poses are kept for as long as the tracker stays the same."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import SIGNWIRE, tool

from signwire_train import program
from signwire_train.archive.store import Archive
from signwire_train.pose_cache import PoseCache
from signwire_train.refusal import Refusal


@pytest.fixture(scope="module")
def other_tracker(tmp_path_factory):
    """The same program beside one more pose model."""
    root = tmp_path_factory.mktemp("other")
    shutil.copytree(program.assets_of(SIGNWIRE), root / "lib/signwire", copy_function=os.symlink)
    (root / "lib/signwire/models/new.onnx").write_text("weights")
    (root / "bin").mkdir()
    return Path(shutil.copy(SIGNWIRE, root / "bin"))


def test_only_another_tracker_tracks_a_video_again(bars, other_tracker, tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNWIRE_CACHE", str(tmp_path))
    [table] = PoseCache.shared(SIGNWIRE).tables([bars])
    table.write_text("kept")
    assert PoseCache.shared(SIGNWIRE).tables([bars])[0].read_text() == "kept"
    assert PoseCache.shared(other_tracker).tables([bars])[0].read_bytes().startswith(b"\x93NUMPY")
    with pytest.raises(Refusal, match=r"absent\.mp4"):
        PoseCache.shared(SIGNWIRE).tables([tmp_path / "absent.mp4"])


def test_an_archive_is_tracked_again_by_another_tracker_but_for_its_offline_videos(station, other_tracker):
    videos = station.videos("online.mp4", "offline.mp4")
    station.bring_in(station.save("signs.csv", "video,start,end,gloss\nonline,0,1,emu\noffline,0,1,emu"))

    def extract(signwire):
        tool("extract", station.path, "--signwire", signwire)
        return [Archive(station.path).table(video).stat().st_mtime_ns for video in videos]

    before = extract(SIGNWIRE)
    assert extract(SIGNWIRE) == before
    videos[1].unlink()
    after = extract(other_tracker)
    assert after[0] != before[0]
    assert after[1] == before[1]
