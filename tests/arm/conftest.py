"""The library as it is cross-built for the boards' processors, under QEMU."""

import sys

import pytest

from pynqkem import targets
from pynqkem.targets import builds
from pynqkem.targets.runner import Runner


@pytest.fixture(autouse=True)
def _linux_and_default_code(monkeypatch):
    """Where QEMU could run, a missing tool fails the test, so that it cannot go unnoticed."""
    if sys.platform != "linux":
        pytest.skip("QEMU runs ARM programs only on Linux")
    monkeypatch.delenv("PYNQKEM_CPU", raising=False)


@pytest.fixture(params=targets.TARGETS.values(), ids=lambda target: target.name)
def target(request):
    return request.param


@pytest.fixture(params=[None, *targets.TARGETS.values()], ids=["host", *targets.TARGETS])
def processor(request):
    """A target, or None for this machine."""
    return request.param


@pytest.fixture
def run_on():
    """Opens a scheme on a processor. `device` is as the runner takes it."""

    def open_runner(processor, scheme, device=("cpu",)):
        emulator = builds.emulator(processor) if processor else ()
        return Runner([*emulator, builds.build(processor) / "runner"], scheme, device)

    return open_runner
