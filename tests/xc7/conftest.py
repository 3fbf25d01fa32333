from types import SimpleNamespace

import pytest

import hlsflow
from pynqkem.build import placed
from pynqkem.cosim.subjects import KERNELS
from xc7 import bitstream


@pytest.fixture(scope="session")
def small_build():
    """The smallest kernel in the shell, from its C++ to a bitstream."""
    if obstacle := hlsflow.rtl_obstacle():
        pytest.skip(obstacle)
    target = KERNELS["cbd"]
    routed = placed.place(target.design, lambda message: None)
    bit = bitstream.assemble(routed.fasm, routed.routed_json, target.design.top)
    return SimpleNamespace(target=target, bit=bit)
