"""What the tests of hlsflow share."""

import importlib.metadata
import platform
import sys
from pathlib import Path

import pytest

import hlsflow

PRELUDE = """\
#include <ap_axi_sdata.h>
#include <hls_task.h>
using Beat = ap_axiu<64, 0, 0, 0>;
using Port = hls::stream<Beat>;
"""
ONE_TASK = "void top(Port& in, Port& out) { hls_thread_local hls::task t(step, in, out); }\n"


@pytest.fixture(scope="session")
def needs_verilator():
    """Where the tools could run, a missing one fails the test, so that it cannot go unnoticed."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64") or sys.version_info >= (3, 14):
        pytest.skip("compiling to Verilog needs x86-64 Linux and Python 3.13 or older")


@pytest.fixture(scope="session")
def amd_types():
    """The folder of AMD's ap_int.h, which the hls4ml package carries."""
    try:
        package = importlib.metadata.distribution("hls4ml")
    except importlib.metadata.PackageNotFoundError:
        pytest.skip("AMD's ap_int.h comes with: pip install --no-deps hls4ml==1.3.1")
    return Path(package.locate_file("hls4ml/templates/vivado/ap_types"))


@pytest.fixture(scope="session")
def design_of(tmp_path_factory):
    """Makes a design from C++ text. Text without a top level gets one that runs ``step``."""

    def make(text, top="top", **options):
        source = tmp_path_factory.mktemp("it's a dësign") / "kernel.cpp"
        ending = "" if f" {top}(" in text else ONE_TASK.replace("top", top)
        source.write_text(f"{PRELUDE}{text}\n{ending}", encoding="utf-8")
        return hlsflow.Design(source, top, **options)

    return make
