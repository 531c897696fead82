"""Tensors, a module and a trained model. It runs only where PyTorch is installed."""

from importlib.util import find_spec

import pytest

from tests.answers.homework import grader, question, write_course
from tests.support import lost

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("torch"), reason="no PyTorch")]

WORK = """
import torch
from torch.utils.data import DataLoader

def swish(x):
    return x * x.sigmoid()

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = torch.nn.Linear(2, 8), torch.nn.Linear(8, 2)

    def forward(self, x):
        return self.second(swish(self.first(x)))

model = Net()
optimiser = torch.optim.Adam(model.parameters(), 0.05)
for rows in DataLoader(torch.randn(3000, 2), 50, num_workers=2):
    optimiser.zero_grad()
    torch.nn.functional.cross_entropy(model(rows), rows.argmax(1)).backward()
    optimiser.step()
"""
CHECKS = """
import torch

@check("swish", points=1)
def values(rng):
    "Is right."
    return dict(x=torch.tensor(rng.normal(size=3)))

@test("Net", points=1)
def is_a_module(Net):
    "Is a module."
    assert isinstance(Net(), torch.nn.Module)
    assert Net()(torch.zeros(4, 2)).shape == (4, 2)

@test("model", points=4)
def finds_the_larger(model):
    "Finds the larger."
    rows = torch.tensor(np.random.default_rng(0).normal(size=(500, 2))).float()
    credit((model(rows).argmax(1) == rows.argmax(1)).float().mean(), none_at=0.1, full_at=0.97)
"""


def test_a_small_network(tmp_path):
    settings = '[limits]\nmemory_mb = 1024\n[rules]\nallowed = ["torch"]'
    with grader(write_course(tmp_path, WORK, CHECKS, settings=settings, course_toml="")) as grade:
        assert lost(grade(WORK)) == set()
        assert lost(grade(WORK.replace("x * x.sigmoid()", "x.relu()"))) == {"swish"}
        brief = [question(grade(WORK.replace("3000", "150")), "model").score for _ in range(2)]
        assert 0 < brief[0] == brief[1] < 4
        hog = question(grade(WORK.replace("Net()", "[torch.ones(10**9), Net()][1]")), "model")
        assert "more memory" in hog.failures[0].reason
