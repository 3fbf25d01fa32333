import numpy as np
import pytest

from pynqkem import Kernels
from pynqkem._backends.simulated.backend import Simulated


@pytest.fixture
def kernels(backend):
    with Kernels(backend) as opened:
        yield opened


@pytest.fixture
def software():
    with Kernels("cpu") as opened:
        yield opened


@pytest.fixture
def rng():
    return np.random.default_rng(2021)


@pytest.fixture
def boards(monkeypatch):
    """The boards that the test opens, in order."""
    opened, open_board = [], Simulated.open_board

    def record(*arguments, **options):
        opened.append(open_board(*arguments, **options))
        return opened[-1]

    monkeypatch.setattr(Simulated, "open_board", record)
    return opened
