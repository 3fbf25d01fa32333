"""No call takes more than 64 KB of stack, on this machine or on a board's processor."""

import pytest

import hlsflow
from hlsflow import tools
from pynqkem import overlays, schemes
from pynqkem._core.catalogue import find_scheme
from pynqkem.bench.benchmark import OPERATIONS, Exchange
from pynqkem.targets import builds
from pynqkem.targets.remote import RemoteBoard

LIMIT = 64_000
# Arrays are sized for a family's largest set, so a small one shows as much as any.
QUICK = ["NewHope1024-CCA", "ML-KEM-1024", "FrodoKEM-640-AES", "FrodoKEM-640-SHAKE"]
SCHEMES = [
    pytest.param(each, id=each.name, marks=[] if each.name in QUICK else [pytest.mark.full])
    for each in schemes()
]


def stack_bytes(runner):
    """The most that opening it takes, or an operation in a batch or alone."""
    with runner:
        for count in (2,) if runner.scheme.family == "frodo" else (9, 1):
            exchange = Exchange(runner, count)
            for operation in OPERATIONS:
                exchange.run(operation)
            assert exchange.secrets_agree()
    return max(report.stack_bytes for report in runner.reports)


@pytest.mark.parametrize("code", ["", pytest.param("portable", marks=pytest.mark.full)])
@pytest.mark.parametrize("chosen", SCHEMES)
def test_software(run_on, processor, chosen, code, monkeypatch, record_property):
    if code:
        monkeypatch.setenv("PYNQKEM_CPU", code)
    used = stack_bytes(run_on(processor, chosen))
    record_property("stack_bytes", used)
    assert 0 < used <= LIMIT


@pytest.mark.parametrize("split", [False, True], ids=["engine", "kernels"])
@pytest.mark.parametrize(
    "name", [*QUICK[:2], pytest.param("FrodoKEM-640-AES", marks=pytest.mark.full)]
)
def test_the_driver(run_on, processor, name, split, record_property):
    """On a remote board, since a simulator would put its own frames on the stack."""
    scheme = find_scheme(name)
    simulator = hlsflow.build_csim(overlays.load("kernels" if split else scheme.family).design)
    used = stack_bytes(run_on(processor, scheme, RemoteBoard(simulator)))
    record_property("stack_bytes", used)
    assert 0 < used <= LIMIT


def test_single_kernels_and_self_tests(processor, tmp_path, request, record_property):
    library = builds.build(processor)
    sources = [request.path.with_name("other_calls.c"), builds.SOURCES / "meter.c"]
    flags = [
        f"-I{builds.ROOT}/sw/lib/include",
        f"-L{library}",
        f"-Wl,-rpath,{library}",
        "-lpynqkem",
    ]
    program = tmp_path / "other_calls"
    tools.run([processor.compiler if processor else "cc", *sources, *flags, "-o", program])
    used = int(tools.run([*(builds.emulator(processor) if processor else ()), program]))
    record_property("stack_bytes", used)
    assert 0 < used <= LIMIT
