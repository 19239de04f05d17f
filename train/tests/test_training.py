"""The loop, the alignment of real words, and weights that come back out of the shipped models."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import SIGNWIRE

from signwire_train.fingerspelling.alignment import frame_letters
from signwire_train.fingerspelling.network import HAND_VALUES, Step
from signwire_train.fingerspelling.pack import read_members
from signwire_train.program import SHIPPED
from signwire_train.refusal import Refusal
from signwire_train.training import graphs, loop
from signwire_train.training.team import Team

ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def fit_line(checkpoint, team, fail_at=None):
    """Fits y = 3x to noisy batches, in rounds of five steps. Each process has a slope of its own, and 3 is the mean."""
    torch.manual_seed(0)
    model = torch.nn.Linear(1, 1, bias=False)
    slope = 3 + team.rank - (team.size - 1) / 2

    def one_round(_, done):
        for step in range(done, done + 5):
            if step == fail_at:
                raise KeyboardInterrupt
            x = torch.randn(64, 1)
            yield [{"error": (model(x) - slope * x).square().mean()}]

    schedule = torch.optim.lr_scheduler.ExponentialLR(torch.optim.SGD(model.parameters(), 0.2, momentum=0.3), 0.95)
    loop.fit(loop.Plan(model, [schedule], 38, seed=7), one_round, checkpoint, team)
    return model.weight.item()


def test_a_run_that_resumes_ends_as_an_unbroken_one(tmp_path):
    team = Team(torch.device("cpu"))
    whole = fit_line(tmp_path / "whole.pt", team)
    with pytest.raises(KeyboardInterrupt):
        fit_line(tmp_path / "broken.pt", team, fail_at=7)
    assert fit_line(tmp_path / "broken.pt", team, fail_at=4) == whole == pytest.approx(3, abs=0.01)
    assert loop.curves_in(tmp_path / "broken.pt") == loop.curves_in(tmp_path / "whole.pt")
    assert (tmp_path / "broken.png").read_bytes().startswith(b"\x89PNG")


def test_processes_under_torchrun_learn_one_model(tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*launcher, "--nproc-per-node=2", __file__, tmp_path], check=True)
    first, second = (float((tmp_path / str(rank)).read_text()) for rank in range(2))
    assert first == second == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("seed", range(20))
def test_an_alignment_always_spells_its_word(seed):
    rng = np.random.default_rng(seed)
    letters = rng.integers(1, 4, rng.integers(1, 7)).tolist()
    frames = len(letters) + sum(np.diff(letters) == 0) + rng.integers(0, 12)
    path = frame_letters(np.log(rng.dirichlet(np.full(4, 0.3), frames) + 1e-9), letters)
    assert [letter for letter, _ in itertools.groupby(path) if letter] == letters


def test_an_alignment_follows_the_network_and_otherwise_an_even_pace():
    seen = [1, 1, 1, 1, 1, 0, 0, 2, 3]
    assert frame_letters(np.log(np.eye(4)[seen] + 1e-3), [1, 2, 3]).tolist() == seen
    assert frame_letters(np.log(np.eye(5)[seen] + 1e-3), [4, 2, 3]).tolist() == [*[4] * 5, 0, 0, 2, 3], "misread"
    # Without the blanks, the product would read the whole word as one held letter.
    assert frame_letters(np.zeros((18, 4)), [1, 2, 3]).tolist() == [*[1] * 5, 0, 0, *[2] * 4, 0, 0, *[3] * 5]


def test_the_shipped_weights_come_back_whole_and_a_changed_one_is_noticed():
    networks = [member.network for member in read_members(SHIPPED / "fingerspelling", ALPHABET)]
    step = Step(networks, [True] * len(networks), [True] * len(networks))
    generator = torch.Generator().manual_seed(1)
    inputs = {"hands": torch.rand(2, HAND_VALUES, generator=generator), "state": torch.zeros(2, sum(step.state_sizes))}
    check = (SIGNWIRE, step, inputs, ["letters", "tags", "next_state"], SHIPPED / "fingerspelling/model.onnx", 1e-3)
    assert "is within" in graphs.check(*check)
    with torch.no_grad():
        networks[0].tags.bias[0] -= 9
    with pytest.raises(Refusal, match="differs from PyTorch"):
        graphs.check(*check)


def test_digits_join_the_alphabet_and_change_no_letter():
    before, after = (read_members(SHIPPED / "fingerspelling", each)[0].network for each in (ALPHABET, ALPHABET + "07"))
    hands = torch.rand(1, 20, 2, 21, 4, generator=torch.Generator().manual_seed(1))
    old, new = (network.from_rest(hands)[0] for network in (before, after))
    torch.testing.assert_close(new[..., :27], old)
    assert new.shape[-1] == 29


if __name__ == "__main__":
    joined = Team.join("cpu", 1)
    Path(sys.argv[1], str(joined.rank)).write_text(str(fit_line(Path(sys.argv[1], "line.pt"), joined)))
    joined.part()
