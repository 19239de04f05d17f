import json
import subprocess

import pytest

from signwire_train import program
from signwire_train.__main__ import run
from signwire_train.archive.store import Archive
from signwire_train.translation.english import English

SIGNWIRE = program.CHECKOUT / "bin/signwire"


@pytest.fixture(scope="session")
def english():
    return English(program.assets_of(SIGNWIRE))


@pytest.fixture(scope="session")
def data():
    folder = (program.CHECKOUT.parent / "shared/data").resolve()
    if not (folder / "clips.tsv").exists():
        pytest.skip("this test needs the public data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def bars(tmp_path_factory):
    """Two seconds without a signer, at 50 frames a second."""
    path = tmp_path_factory.mktemp("bars") / "bars.mp4"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=s=160x120:r=50:d=2", path], check=True)
    return path


def tool(*arguments):
    run(list(map(str, arguments)))


class Station:
    """A folder of videos and label files, and its archive."""

    def __init__(self, folder, bars, capsys):
        self.folder, self.path, self._bars, self._capsys = folder / "station", folder / "archive", bars, capsys

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def videos(self, *names):
        return [self.save(name, self._bars.read_bytes()) for name in names]

    def bring_in(self, *arguments):
        tool("import", self.path, *arguments)

    def labels(self, *fields):
        self._capsys.readouterr()
        tool("show", self.path, "--labels")
        found = map(json.loads, self._capsys.readouterr().out.splitlines())
        short = ({**each, "video": each["video"].rpartition("/")[2]} for each in found)
        return [tuple(each[field] for field in fields) for each in short]

    def skipped(self):
        return [line.replace(f"{self.folder}/", "") for line in Archive(self.path).skipped()]


@pytest.fixture
def station(tmp_path, bars, capsys):
    return Station(tmp_path, bars, capsys)
