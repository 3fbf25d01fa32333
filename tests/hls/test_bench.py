"""Every top level under AMD's own headers, and the C++ bench of hls/tb."""

import importlib.metadata
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import hlsflow
from hlsflow import tools
from hlsflow.design import HARNESS, INCLUDE
from pynqkem import overlays
from pynqkem.cosim import runner, subjects
from pynqkem.cosim.case import Case, PacketPair, bench_text
from pynqkem.cosim.cases import frodo
from pynqkem.cosim.cases.requests import Requests
from pynqkem.cosim.models.engine import Engine
from pynqkem.cosim.models.frodo import Frodo
from pynqkem.cosim.packets import Kind

BENCH = overlays.HLS / "tb/replay.cpp"
OUR_HEADERS = [f"-I{INCLUDE}", HARNESS / "scheduler.cpp"]
AP_TYPES = "hls4ml/templates/vivado/ap_types"
VITIS = os.environ.get("XILINX_HLS")
# These start the streams' own deadlock detector, which must not stop a good run.
AS_IN_VITIS = ["-D__HLS_COSIM__", "-D__HLS_CSIM__", "-D__VITIS_HLS__"]

every_subject = pytest.mark.parametrize("subject", subjects.find([]), ids=lambda each: each.name)


def affordable_cases(subject):
    """AMD's types are too slow for more than two of FrodoKEM's matrices."""
    if subject.name != "frodo":
        return subject.cases(0)
    requests = Requests(Engine.frodo(), np.random.default_rng(0))
    jobs = [
        requests.alone(Kind.KEYGEN, Frodo(640, "trivium").params),
        requests.alone(Kind.ENCAPS, Frodo(640, "trivium").params),
        requests.alone(Kind.DECAPS, Frodo(640, "aes").params),
        requests.alone(Kind.DECAPS, Frodo(1344, "aes").params),
    ]
    return list(requests.cases(jobs, patience=frodo.MATRIX_PATIENCE))


def build(design, headers, folder):
    """Unoptimised, since AMD's templates take far longer to optimise than the cases take to run."""
    program = folder / "replay"
    flags = ["-std=c++14", "-w", "-pthread", f"-DPQK_TOP={design.top}", *headers]
    command = [*tools.compiler(), *flags, *design.preprocessor_flags(), design.source, BENCH]
    tools.run([*command, "-o", program])
    return program


def replay(program, text):
    file = program.with_name("packets.txt")
    file.write_bytes(text.encode())
    return subprocess.run([program, file], capture_output=True, text=True, timeout=900, check=False)


@every_subject
def test_it_passes_with_the_ap_int_of_amd(subject):
    theirs = importlib.metadata.distribution("hls4ml").locate_file(AP_TYPES)
    simulator = hlsflow.build_csim(subject.design, ap_types=Path(theirs))
    assert runner.check(simulator, affordable_cases(subject), 0, 0) == []


@pytest.mark.skipif(
    not (VITIS and Path(VITIS, "include").is_dir()),
    reason="XILINX_HLS does not name a folder with an include/",
)
@every_subject
def test_it_passes_with_all_the_headers_of_amd(subject, tmp_path):
    cases = affordable_cases(subject)
    program = build(subject.design, [f"-I{Path(VITIS, 'include')}", *AS_IN_VITIS], tmp_path)
    done = replay(program, bench_text(cases))
    assert done.returncode == 0, done.stderr
    assert f"{sum(len(case.exchanges) for case in cases)} packets as expected" in done.stdout


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return build(subjects.KERNELS["cbd"].design, OUR_HEADERS, tmp_path_factory.mktemp("bench"))


@pytest.fixture
def good():
    return subjects.KERNELS["cbd"].cases(0)[0].exchanges[0]


@pytest.mark.parametrize(
    "resave",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")],
    ids=["plain", "windows"],
)
def test_the_bench_passes_with_our_headers(bench, good, resave):
    done = replay(bench, resave(bench_text([Case("good", [good, good])])))
    assert (done.returncode, done.stdout) == (0, "2 packets as expected\n")


def test_the_bench_fails_on_any_difference(bench, good):
    request, response = good.request, good.response
    wrong = {
        "case bad, packet 1 of the file, beat 3": (request, [*response[:3], 1 << 63, 0]),
        "beat 14: expected [0-9a-f]+ with TLAST, got [0-9a-f]+\n": (request, response[:-1]),
        "beat 15: expected [0-9a-f]+, got [0-9a-f]+ with TLAST": (request, [*response, 0]),
        "deadlock": (request[:-1], response),
    }
    for message, packets in wrong.items():
        done = replay(
            bench, bench_text([Case("good", [good]), Case("bad", [PacketPair(*packets)])])
        )
        assert done.returncode == 1
        assert re.search(message, done.stderr), done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "pynqkem-packets 1"),
        ("pynqkem-packets 2", "pynqkem-packets 1"),
        ("pynqkem-packets 1", "no packets"),
        ("pynqkem-packets 1 a 0 1 0", "length"),
        ("pynqkem-packets 1 a 1 1 0", "in hex"),
        ("pynqkem-packets 1 a 1 1 0 xyz", "in hex"),
        ("pynqkem-packets 1 a 99999999999 1", "at most"),
    ],
)
def test_the_bench_refuses_a_bad_file(bench, text, message):
    done = replay(bench, text)
    assert done.returncode == 2
    assert message in done.stderr
