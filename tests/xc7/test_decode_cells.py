"""Cells in many modes, taken to bits and back, against simulation models of the same cells."""

import ctypes
import importlib.metadata
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hlsflow
from pynqkem._core import native
from pynqkem.build import placed
from xc7 import bitstream, decode, flow
from xc7.decode import features, packets
from xc7.decode.wiring import Wiring
from xc7.errors import BitstreamError

ZOO = Path(__file__).with_name("zoo.v")
SPECIMENS = 32
CYCLES = 1000
SYNTHESIS = f"""
read_verilog -sv {ZOO.name}
synth_xilinx -family xc7 -noiopad -noclkbuf -nosrl -flatten -top chip
hierarchy -purge_lib -top chip
delete t:$scopeinfo
blackbox =A:whitebox
write_json cells.json
"""
RUN_YOSYS = """
import sys
from pyosys import libyosys
design = libyosys.Design()
for line in sys.argv[1].strip().splitlines():
    libyosys.run_pass(line, design)
"""


class Simulator(ctypes.Structure):
    """struct circuit_ops"""

    _fields_ = (
        ("open", ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)),
        ("close", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
        ("port", ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)),
        ("settle", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
        ("clock", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
    )


@pytest.fixture(scope="module")
def simulator():
    library = native.load(native.installed("xc7_circuit"), {"xc7_circuit": (ctypes.c_void_p, [])})
    return Simulator.from_address(library.xc7_circuit())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("zoo")


@pytest.fixture(scope="module")
def zoo_bits():
    if hlsflow.rtl_obstacle():
        pytest.skip(hlsflow.rtl_obstacle())

    def build(folder):
        (folder / ZOO.name).write_bytes(ZOO.read_bytes())
        yosys = [sys.executable, "-c", RUN_YOSYS, SYNTHESIS]
        subprocess.run(yosys, cwd=folder, check=True, capture_output=True)
        flow.implement(folder / "cells.json", folder, clock_mhz=1, effort=0.1)

    key = [ZOO.read_bytes(), SYNTHESIS, *placed._flow_contents()]
    routed = hlsflow.cache.entry("zoo", key, build)
    return bitstream.assemble(routed / "design.fasm", routed / "routed.json", "zoo")


@pytest.fixture(scope="module")
def configured(zoo_bits):
    return features.read(packets.frames(packets.payload(zoo_bits), decode.chip()), decode.chip())


@pytest.fixture(scope="module")
def expected(folder):
    """For each cycle, the inputs and each specimen's output in hex, with x where it is unknown.

    The models are Yosys's, but for the block RAMs, which are those of the netlist simulator.
    """
    generator = random.Random(7)
    inputs = [generator.getrandbits(64) for _ in range(CYCLES)]
    (folder / "inputs.txt").write_text("".join(f"{value:x}\n" for value in inputs))
    library = importlib.metadata.distribution("pyosys").locate_file("pyosys/share/xilinx")
    # Icarus would never run an `always @*` whose inputs are constants.
    models = re.sub(r"always @\(?\*\)?", "always_comb", (library / "cells_sim.v").read_text())
    (folder / "models.v").write_text(re.sub(r"\bmodule RAMB", "module EMPTY_RAMB", models))
    for file in Path(hlsflow.__file__).with_name("cells").glob("block_ram*"):
        (folder / file.name).write_text(file.read_text().replace("$error", "initial $fatal"))
    compiler = ["iverilog", "-g2012", "-s", "bench", "-o", "bench", ZOO, "models.v", "block_ram.v"]
    subprocess.run(compiler, cwd=folder, check=True, capture_output=True)
    subprocess.run(["vvp", "-n", "bench"], cwd=folder, check=True, capture_output=True)
    lines = (folder / "outputs.txt").read_text().lower().split()
    return list(zip(inputs, (re.findall(".{16}", line)[::-1] for line in lines), strict=True))


@pytest.fixture
def wrong_specimens(simulator, expected, tmp_path):
    """Runs a circuit, and gives the specimens that ever differ from their models."""

    def run(contents):
        (tmp_path / "circuit").write_bytes(contents)
        circuit = simulator.open(bytes(tmp_path / "circuit"))
        given, choice, shown = (
            ctypes.c_uint64.from_address(simulator.port(circuit, name))
            for name in (b"EMIOGPIOO", b"EMIOGPIOTN", b"EMIOGPIOI")
        )
        wrong = set()
        for given.value, outputs in expected:
            for choice.value, output in enumerate(outputs):
                simulator.settle(circuit)
                digits = zip(output, f"{shown.value:016x}", strict=True)
                if any(wanted not in ("x", found) for wanted, found in digits):
                    wrong.add(choice.value)
            simulator.clock(circuit)
        simulator.close(circuit)
        return wrong

    return run


def without(configured, pattern):
    """A copy that lacks the features whose whole names, with the tile's, match."""
    return {
        tile: {name for name in names if not re.fullmatch(pattern, f"{tile.name}.{name}")}
        for tile, names in configured.items()
    }


def with_also(configured, tile, *names):
    return configured | {tile: configured.get(tile, set()) | set(names)}


def first_tile_with(configured, pattern):
    tiles = (tile for tile, names in configured.items() if any(re.match(pattern, n) for n in names))
    return min(tiles, key=lambda tile: tile.name)


def lut_behind(configured, pin):
    """The site and letter of the LUT nearest to one of the processor's inputs."""
    wiring = Wiring(decode.chip(), configured)
    site, output = wiring.driver(decode.processor_site().wire(pin))
    assert site.type.kind.startswith("SLICE")
    return site, output[0]


def test_the_models_know_nearly_every_output_and_it_varies(expected):
    for specimen in range(SPECIMENS):
        outputs = [outputs[specimen] for _, outputs in expected]
        known = [output for output in outputs if "x" not in output]
        assert len(known) > CYCLES / 2, specimen
        assert len(set(known)) > 1, specimen


def test_every_specimen_does_what_its_model_does(zoo_bits, wrong_specimens):
    assert wrong_specimens(decode.decode(zoo_bits)) == set()


def test_a_lut_table_made_for_other_pins_gives_wrong_answers(configured, wrong_specimens):
    site, lut = lut_behind(configured, "EMIOGPIOI0")
    table = f"{site.type.prefix}{lut}LUT.INIT"
    ones = [row for row in range(64) if f"{table}[{row:02}]" in configured[site.tile]]
    rotated = [f"{table}[{(row << 1 | row >> 5) % 64:02}]" for row in ones]
    emptied = without(configured, re.escape(f"{site.tile.name}.{table}") + ".*")
    assert wrong_specimens(decode.circuit(with_also(emptied, site.tile, *rotated)))


@pytest.mark.parametrize("pin", ["INMODE1", "ALUMODE2", "ALUMODE3", "OPMODE6"])
def test_a_dsp_without_a_tie_off_is_caught(configured, wrong_specimens, pin):
    """The pin then reads a wire of the interconnect, which another net may be passing through."""
    try:
        circuit = decode.circuit(without(configured, rf".*_{pin}\.DSP_(GND|VCC)_."))
    except BitstreamError as error:
        assert re.match(r"DSP_._X\d+Y\d+\.DSP48.*(no tie-off|not modelled)", str(error))  # noqa: PT017
    else:
        assert wrong_specimens(circuit) & set(range(8))


@pytest.mark.parametrize(
    ("lost", "complaint"),
    [
        (r".*ZIS_OPMODE_INVERTED\[6\]", "DSP48.*(OPMODE6 is both tied off and|this OPMODE)"),
        (r".*AREG_1", "AREG without exactly one value"),
        (r".*BUFGCTRL_X.*IN_USE", r"BUFGCTRL_X0Y\d+ is not in use"),
        (r".*BUFGCTRL_X.*ZINV_S0", "S0 of CLK_BUFG.* is not held at 1"),
        (r".*BUFHCE_X.*ZINV_CE", "CE of CLK_HROW.* is not held at 1"),
        (r".*_CK_IN_L\d_ACTIVE", "CLK_HROW.*_ACTIVE is not set"),
        (r".*GCLK\d+_ACTIVE", "CLK_HROW.*_ACTIVE is not set"),
        (r".*_ENABLE_ABOVE", "CLK_BUFG_REBUF.*_ENABLE_ABOVE is not set"),
        (r".*ENABLE_BUFFER.*", r"HCLK_._X\d+Y\d+.ENABLE_BUFFER.* is not set"),
        (r".*HCLK_LEAF_CLK.*", "the clock does not arrive .* nothing drives"),
        (r".*ZINV_CLKARDCLK", "BRAM_.* an inverted clock"),
        (r"INT_.*\.CTRL(_L)?\d\..*", r"X\d+Y\d+.*: (nothing drives the input|a reset of)"),
        (
            r"INT_L_X18Y\d+\.IMUX_L\d+\.GFAN.",
            r"PS7.* is stuck at 1|clock does not arrive at .*ACLK",
        ),
    ],
)
def test_a_lost_feature_is_an_error_that_names_its_place(configured, lost, complaint):
    with pytest.raises(BitstreamError, match=complaint):
        decode.circuit(without(configured, lost))


def test_a_mode_without_a_model_is_refused(configured):
    tile = first_tile_with(configured, "RAMB18_Y..IN_USE")
    with pytest.raises(BitstreamError, match=f"{tile.name}.*EN_ECC_READ is not modelled"):
        decode.circuit(with_also(configured, tile, "RAMB36.EN_ECC_READ"))


def test_a_wire_with_two_drivers_is_refused(configured):
    tile = decode.chip().tiles["INT_L_X40Y10"]
    far_end = decode.chip().tiles["INT_L_X40Y28"]
    one = with_also(configured, tile, "LV_L0.NN6END0")
    decode.circuit(one)
    with pytest.raises(BitstreamError, match=r"INT_L_X40Y(10|28).* has two drivers"):
        decode.circuit(with_also(one, far_end, "LV_L18.NW6END0"))


def test_a_loop_is_refused(configured):
    site, lut = lut_behind(configured, "EMIOGPIOI0")
    wiring = Wiring(decode.chip(), configured)
    own = wiring.driver(site.wire(lut))
    # Every switch that would lead the LUT's output straight back to one of its inputs.
    loops = []
    for number in range(1, 7):
        tile, wire = next(w for w in wiring.path(site.wire(f"{lut}{number}")) if "IMUX" in w[1])
        tile, wire = next(w for w in wiring.device.node((tile, wire)) if w[0].name[:4] == "INT_")
        pips = tile.type.pips.items()
        loops += [
            (tile, p) for p, (to, by) in pips if to == wire and wiring.driver((tile, by)) == own
        ]
    tile, pip = loops[0]
    rewired = with_also(without(configured, rf"{tile.name}\.{pip.split('.')[0]}\..*"), tile, pip)
    table = f"{site.type.prefix}{lut}LUT.INIT"
    emptied = without(rewired, re.escape(f"{site.tile.name}.{table}") + ".*")
    with pytest.raises(BitstreamError, match=f"{site.tile.name}.* in a loop"):
        decode.circuit(with_also(emptied, site.tile, f"{table}[63]"))


def test_the_simulator_refuses_a_file_that_is_not_a_whole_circuit(simulator, configured, tmp_path):
    whole = decode.circuit(configured)
    for contents in (b"", whole[:-1], whole + b"\0", b"xc7circ2" + whole[8:]):
        (tmp_path / "circuit").write_bytes(contents)
        assert simulator.open(bytes(tmp_path / "circuit")) is None
    assert simulator.open(bytes(tmp_path / "missing")) is None
