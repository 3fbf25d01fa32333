"""Timing, against figures from Vivado's reports on this part, and on a design with every cell."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

import hlsflow
from xc7 import routed, tools
from xc7.errors import DesignError
from xc7.timing import analyse, blocks, clock, graph, slices
from xc7.timing.sdf import FAST_MAX, FAST_MIN, SLOW_MAX, SLOW_MIN
from xc7.timing.wires import Wires

pytestmark = pytest.mark.usefixtures("rtl")

SYNTHESIS = """
import sys
from pyosys import libyosys
design = libyosys.Design()
for step in (f'read_verilog "{sys.argv[1]}"',
             "synth_xilinx -flatten -noiopad -noclkbuf -top every_cell",
             "delete t:$scopeinfo", "blackbox =A:whitebox", "write_json cells.json"):
    libyosys.run_pass(step, design)
"""


@pytest.fixture(scope="module")
def every_cell():
    """Placed and routed by nextpnr alone."""
    source = Path(__file__).with_name("every_cell.v")

    def build(folder):
        route = [tools.nextpnr(), f"--device={tools.PART}", f"--chipdb={tools.chipdb()}"]
        route += ["--json=cells.json", "--timing-allow-fail", "--write=routed.json"]
        for command in ([sys.executable, "-c", SYNTHESIS, source], route):
            subprocess.run(command, cwd=folder, check=True, capture_output=True)

    key = [SYNTHESIS, *hlsflow.cache.contents(source, tools.chipdb())]
    return hlsflow.cache.entry("every-cell", key, build) / "routed.json"


@pytest.fixture
def changed(every_cell, tmp_path):
    """Times the design after a change to the first cell of some kind, or to the module."""

    def time(kind, change):
        document = json.loads(every_cell.read_bytes())
        (module,) = document["modules"].values()
        cells = module["cells"].values()
        change(next(c for c in cells if c["attributes"].get("X_ORIG_TYPE") == kind), module)
        (tmp_path / "changed.json").write_text(json.dumps(document))
        return analyse(tmp_path / "changed.json")

    return time


def cell(kind, bel="", inputs=(), **parameters):
    used = {f"X_ORIG_PORT_{pin}": "I0" for pin in inputs}
    return routed.Cell("it", kind, "", "", bel, parameters, used, dict.fromkeys(inputs, "net"), {})


# Routes out of bitstreams that Vivado made, each with the delay that its report gives the net.
VIVADO_NETS = [
    (
        SLOW_MAX,
        1.604,
        "X97Y58/CLBLM_L_A/SLICE_X1Y0.A X97Y58/CLBLM_LOGIC_OUTS8/CLBLM_L_A "
        "X96Y58/NE6BEG0/LOGIC_OUTS8 X101Y54/NN6BEG0/NE6END0 X101Y47/EL1BEG_N3/NN6END0 "
        "X104Y48/NE2BEG3/EL1END3 X105Y47/NN6BEG3/NE2END3 X105Y41/NR1BEG3/NN6END3 "
        "X105Y40/EL1BEG2/NR1END3 X108Y40/IMUX_L27/EL1END2 X107Y40/CLBLL_LL_B4/CLBLL_IMUX27 "
        "X107Y40/SLICE_X0Y0.B4/CLBLL_LL_B4",
    ),
    (
        SLOW_MAX,
        1.491,
        "X83Y96/CLBLL_L_D/SLICE_X1Y0.D X83Y96/CLBLL_LOGIC_OUTS11/CLBLL_L_D "
        "X84Y96/EE4BEG3/LOGIC_OUTS_L11 X95Y96/SE6BEG3/EE4END3 X100Y100/SS6BEG3/SE6END3 "
        "X100Y107/SE2BEG3/SS6END3 X101Y108/IMUX7/SE2END3 X102Y108/CLBLM_M_A1/CLBLM_IMUX7 "
        "X102Y108/SLICE_X0Y0.A1/CLBLM_M_A1",
    ),
    (
        FAST_MIN,
        0.243,
        "X89Y83/CLBLM_M_BQ/SLICE_X0Y0.BQ X89Y83/CLBLM_LOGIC_OUTS5/CLBLM_M_BQ "
        "X90Y83/SS2BEG1/LOGIC_OUTS_L5 X90Y85/WW2BEG1/SS2END1 X84Y85/WR1BEG3/WW2END1 "
        "X80Y85/BYP_ALT3/WR1END3 X80Y85/BYP3/BYP_ALT3 X81Y85/CLBLM_M_CX/CLBLM_BYP3 "
        "X81Y85/SLICE_X0Y0.CX/CLBLM_M_CX",
    ),
]


def net_delay(route):
    wires = Wires()
    hops = wires.add_net("net", [tuple(pip.split("/")) for pip in route.split()])
    (end,) = (wire for wire, hop in hops.items() if hop != Wires.AT_DRIVER)
    return end[1], wires.delays()[hops[end]]


@pytest.mark.parametrize(("corner", "reported", "route"), VIVADO_NETS, ids=["B4", "A1", "CX"])
def test_a_net_has_the_delay_that_vivado_reports(corner, reported, route):
    assert net_delay(route)[1][corner] == pytest.approx(reported, abs=0.003)


def test_a_swapped_lut_input_has_the_delay_of_the_pin_in_the_silicon():
    _, reported, route = VIVADO_NETS[1]
    pin, delay = net_delay(route.replace("SLICE_X0Y0.A1", "SLICE_X0Y0.A5"))
    assert (pin, delay[SLOW_MAX]) == ("SLICE_X0Y0.A1", pytest.approx(reported, abs=0.003))


def test_a_route_with_a_gap_or_an_unknown_pip_is_refused():
    route = VIVADO_NETS[1][2]
    with pytest.raises(DesignError, match="nothing drives X100Y100/SE6END3"):
        net_delay(route.replace("X95Y96/SE6BEG3/EE4END3", ""))
    with pytest.raises(DesignError, match="no delay from EE4END3 to IMUX_L0"):
        net_delay(route.replace("SE6BEG3/EE4END3", "IMUX_L0/EE4END3"))


@pytest.mark.parametrize(
    ("site", "bel", "to_output", "enable", "reset"),
    [("SLICEL", "AFF", 0.456, 0.205, 0.429), ("SLICEM", "AFF", 0.518, 0.169, 0.524)],
)
def test_flip_flops_are_as_vivado_reports(site, bel, to_output, enable, reset):
    model = slices.model(cell("FDRE", bel), site)
    edge = slices.site_pip(site, "CLK", "CLKINV_OUT")
    assert edge[SLOW_MAX] + model.launches["Q"][1][SLOW_MAX] == pytest.approx(to_output)
    for pin, reported in (("CE", enable), ("SR", reset)):
        way = slices.site_pip(site, pin, slices.pin_wire(bel, pin))[SLOW_MAX]
        assert way + model.checks[pin].setup - edge[SLOW_MIN] == pytest.approx(reported)


@pytest.mark.parametrize(
    ("kind", "bel", "pin", "reported"),
    [("RAMD32", "A5LUT", "WA1", 0.310), ("RAMD32", "A5LUT", "DI1", 0.147),
     ("SRLC32E", "D6LUT", "DI1", 0.183)],
)  # fmt: skip
def test_fast_hold_times_of_lut_memory_just_cover_vivados(kind, bel, pin, reported):
    edge = slices.site_pip("SLICEM", "CLK", "CLKINV_OUT")[FAST_MAX]
    ours = edge + slices.model(cell(kind, bel), "SLICEM").checks[pin].fast_hold
    assert reported <= ours < reported + 0.01


@pytest.mark.parametrize(("mode", "reported"), [("READ_FIRST", 0.155), ("NO_CHANGE", 0.296)])
def test_a_block_rams_hold_time_goes_by_its_write_mode(mode, reported):
    model = blocks.model(cell("RAMB36E1", WRITE_MODE_A=mode, WRITE_MODE_B=mode), "clk")
    assert reported <= model.checks["DIADI"].fast_hold < reported + 0.01


def test_dsps_are_as_vivado_reports():
    def dsp(**registers):
        return blocks.model(cell("DSP48E1", AREG="0", BREG="0", MREG="0", **registers), "clk")

    assert dsp(PREG="1").checks["A"].setup == 3.722
    assert dsp(PREG="1").checks["CEP"].setup == 0.524
    assert dict(dsp(PREG="0").through["B"])["PCOUT"][SLOW_MAX] == 3.851
    assert dict(dsp(PREG="0").through["PCIN"])["P"][SLOW_MAX] == 1.518


@pytest.mark.parametrize("use_d", ["FALSE", "TRUE"])
def test_a_dsp_is_timed_whichever_registers_it_has(use_d):
    names = ("AREG", "BREG", "CREG", "DREG", "ADREG", "MREG", "PREG")
    for chosen in range(1 << len(names)):
        registers = {name: str(chosen >> at & 1) for at, name in enumerate(names)}
        model = blocks.model(cell("DSP48E1", USE_DPORT=use_d, **registers), "clk")
        for port in "ABCD" if use_d == "TRUE" else "ABC":
            later = {"A": ["MREG"], "B": ["MREG"], "C": [], "D": ["MREG"]}[port]
            later += ["ADREG"] if use_d == "TRUE" and port in "AD" else []
            registered = any(registers[name] == "1" for name in (f"{port}REG", "PREG", *later))
            assert (port in model.checks) == registered, (port, registers)
            assert ("P" in dict(model.through.get(port, []))) != registered, (port, registers)


def test_every_kind_of_cell_is_on_a_timed_path(every_cell):
    timing = analyse(every_cell, paths=10_000)
    design = graph.build(routed.read(every_cell))
    clocked = {"FDRE", "RAMD32", "SRLC32E", "RAMB18E1", "RAMB36E1", "DSP48E1", "PS7"}
    assert {design.nodes[node].kind for node, _, _ in design.launches} == clocked
    assert {path.end_kind for path in timing.paths} == clocked
    passed = {link.cell.kind for link, _, _ in design.edges}
    assert {"LUT6", "MUXF7", "CARRY4", "RAMD32", "SRLC32E"} <= passed
    assert timing.period_ns == timing.paths[0].period_ns == pytest.approx(1000 / timing.fmax_mhz)
    for path in timing.paths:  # The rest is setup, skew and jitter; the most setup is a DSP's.
        assert -0.2 < path.period_ns - sum(s.cell_ns + s.wire_ns for s in path.steps) < 4.6


def test_the_worst_paths_are_those_that_a_search_of_all_paths_finds(every_cell, monkeypatch):
    monkeypatch.setattr(clock, "FAST_SKEW_MARGIN", 0.3)  # So that some hold times are not met.
    design = graph.build(routed.read(every_cell))
    wires = design.wires.delays()

    @cache
    def edge(hop):
        return clock.arrival(design.wires, wires, hop)

    @cache
    def ways(node, corner):
        found = {(edge(hop).region, edge(hop).time[corner] + delay[corner])
                 for start, hop, delay in design.launches if start == node}  # fmt: skip
        for link, end, delay in design.edges:
            if end == node:
                more = wires[link.hop, corner] + delay[corner]
                found |= {(region, time + more) for region, time in ways(link.driver, corner)}
        return found

    needs, slacks = [], {}
    for link, hop, check in design.checks:
        capture = edge(hop)
        for region, time in ways(link.driver, SLOW_MAX):
            shared = capture.shared[SLOW_MAX] - capture.shared[SLOW_MIN]
            time += wires[link.hop, SLOW_MAX] - shared * (region == capture.region)
            needs.append(time + check.setup - capture.time[SLOW_MIN] + clock.SLOW_SKEW_MARGIN)
        for early, late, hold in (
            (FAST_MIN, FAST_MAX, check.fast_hold + clock.FAST_SKEW_MARGIN),
            (SLOW_MIN, SLOW_MAX, check.slow_hold + clock.SLOW_SKEW_MARGIN),
        ):
            for region, time in ways(link.driver, early):
                shared = capture.shared[late] - capture.shared[early]
                time += wires[link.hop, early] + shared * (region == capture.region)
                pin = link.cell.name, link.pin
                slacks[pin] = min(slacks.get(pin, 0), time - hold - capture.time[late])

    timing = analyse(every_cell)
    assert timing.period_ns == pytest.approx(clock.with_jitter(max(needs)))
    violations = {(found.end, found.pin): found.slack_ns for found in timing.hold_violations}
    assert violations == pytest.approx({pin: slack for pin, slack in slacks.items() if slack < 0})
    assert timing.hold_slack_ns == timing.hold_violations[0].slack_ns == min(violations.values())


def test_the_clock_reaches_the_processor_when_vivado_says_it_does(every_cell):
    design = graph.build(routed.read(every_cell))
    hop = next(hop for link, hop, _ in design.checks if link.cell.kind == "PS7")
    edge = clock.arrival(design.wires, design.wires.delays(), hop)
    assert edge.time[FAST_MAX] == pytest.approx(0.885, abs=clock.FAST_SKEW_MARGIN)
    assert clock.REGIONS[edge.region] == "X0Y1"  # That of its pin, and not of its tile.


def unroute(cell, module):
    (bit,) = cell["connections"]["D"]
    next(net for net in module["netnames"].values() if net["bits"] == [bit])["attributes"].clear()


def use_pin_without_delay(cell, module):
    cell["connections"]["EVENTEVENTI"] = cell["connections"]["MAXIGP0RDATA0"]


REFUSALS = {
    "no delays for .*FDCE": ("FDRE", lambda c, _: c["attributes"].update(X_ORIG_TYPE="FDCE")),
    "falling edge": ("FDRE", lambda c, _: c["parameters"].update(IS_C_INVERTED="1")),
    "only one clock": ("FDRE", lambda c, _: c["connections"].update(D=c["connections"]["CK"])),
    "has no clock": ("DSP48E1", lambda c, _: c["connections"].update(CLK=[])),
    "is not routed to the pin": ("FDRE", unroute),
    "no delay for the pin EVENTEVENTI": ("PS7", use_pin_without_delay),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_cannot_be_timed_is_refused(changed, message):
    with pytest.raises(DesignError, match=message):
        changed(*REFUSALS[message])


def test_a_loop_through_logic_is_refused(every_cell, monkeypatch):
    design = graph.build(routed.read(every_cell))
    link, node, delay = design.edges[0]
    design.edges.append((link._replace(driver=node), node, delay))
    monkeypatch.setattr("xc7.timing.analysis.build", lambda _: design)
    with pytest.raises(DesignError, match="feeds back") as refusal:
        analyse(every_cell)
    assert design.nodes[node].name in str(refusal.value)
