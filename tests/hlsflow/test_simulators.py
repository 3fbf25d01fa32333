"""The built simulators: what they report, and that their instances keep apart."""

import ctypes
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import hlsflow
from hlsflow.bench import _Ops, _Pins

# Gives a running sum. Bit 63 makes a beat use the RAM; bit 62 fills a stream that is not read.
SOURCE = """
void add(Port& in, hls::stream<bool>& side, Port& out) {
  static hls_thread_local uint32_t sum = 0, ram[64];
  Beat beat = in.read();
  const uint64_t x = beat.data;
  beat.data = sum += x;
  if (x >> 63) beat.data = ram[x & 63]++;
  if (x >> 62 & 1) side.write(true);
  out.write(beat);
}
void finish(Port& in, hls::stream<bool>& side, Port& out) {
  const Beat beat = in.read();
  if (beat.data == 12345) side.read();
  out.write(beat);
}
void module(Port& input, Port& output) {
  hls_thread_local Port wire;
  hls_thread_local hls::stream<bool, 4> side("forgotten");
  hls_thread_local hls::task t(add, input, side, wire), u(finish, wire, side, output);
}
"""


@pytest.fixture(scope="module")
def design(design_of):
    """Its names are keywords of Verilog."""
    return design_of(SOURCE, "module")


@pytest.fixture(scope="module")
def csim(design):
    return hlsflow.build_csim(design)


@pytest.fixture(scope="module")
def rtl(design, needs_verilator):
    return hlsflow.build_rtl(design, waveform=True)


@pytest.fixture(params=["csim", "rtl"])
def simulator(request):
    return request.getfixturevalue(request.param)


class Instance:
    """Uses fabric.h as a C program would."""

    def __init__(self, simulator):
        library = ctypes.CDLL(str(simulator))
        library.hlsflow_fabric.restype = ctypes.POINTER(_Ops)
        self.ops = library.hlsflow_fabric().contents
        self.handle = self.ops.open(None)

    def offer(self, x):
        pins = _Pins(in_data=x, in_valid=1)
        self.ops.tick(self.handle, pins)
        assert pins.in_ready

    def exchange(self, x):
        self.offer(x)
        pins = _Pins(out_ready=1)
        for _ in range(50):
            self.ops.tick(self.handle, pins)
            if pins.out_valid:
                return pins.out_data
        return None

    def close(self):
        self.ops.close(self.handle)


def test_instances_keep_apart(simulator):
    first, second, third = (Instance(simulator) for _ in range(3))
    assert [first.exchange(1), second.exchange(10), third.exchange(7)] == [1, 10, 7]
    third.close()
    assert [first.exchange(1), second.exchange(10)] == [2, 20]
    second.close()
    assert first.exchange(1) == 3
    first.close()


def test_instances_in_threads(simulator):
    def run(step):
        return hlsflow.replay(simulator, [[step] * 300], stalls=0.2, seed=step).packets

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(run, range(1, 17)))
    assert results == [[list(range(step, 301 * step, step))] for step in range(1, 17)]


def test_reset_clears_state_and_streams(simulator):
    instance = Instance(simulator)
    assert instance.exchange(5) == 5
    instance.offer(100)
    instance.ops.reset(instance.handle)
    assert instance.exchange(2) == 2
    instance.close()


def test_extra_output_is_an_error(simulator):
    with pytest.raises(hlsflow.ReplayError, match="beat 2 came out"):
        hlsflow.replay(simulator, [[1], [2]], expect=1)


def test_csim_names_the_full_stream(csim):
    with pytest.raises(hlsflow.ReplayError, match=r"Full streams: forgotten \(depth 4\)"):
        hlsflow.replay(csim, [[1 << 62] * 20], patience=500)


def test_rtl_deadlock(rtl):
    with pytest.raises(hlsflow.ReplayError, match="stopped after"):
        hlsflow.replay(rtl, [[1 << 62] * 20], patience=500)


def test_ram_dependence_is_checked(rtl):
    hlsflow.replay(rtl, [[1 << 63 | address for address in (1, 2, 1)]], patience=100)
    with pytest.raises(hlsflow.ReplayError, match="in the step after it wrote"):
        hlsflow.replay(rtl, [[1 << 63 | address for address in (1, 2, 2)]], patience=100)


def test_waveform(rtl, csim, tmp_path):
    file = tmp_path / "a wave.vcd"
    hlsflow.replay(rtl, [[0b1011001110001]], waveform=file)
    assert "input_TDATA" in file.read_text()
    assert "1011001110001 " in file.read_text()
    with pytest.raises(hlsflow.FlowError, match="cannot write"):
        hlsflow.replay(rtl, [[1]], waveform=tmp_path / "absent" / "wave.vcd")
    with pytest.raises(hlsflow.FlowError, match="no waveform"):
        hlsflow.replay(csim, [[1]], waveform=file)


@pytest.mark.parametrize("beats", [1, 2000])
def test_waveform_on_a_full_disk(rtl, beats):
    """A short one fails only as it is closed. In another process, which can be ended."""
    replay = f"hlsflow.replay({str(rtl)!r}, [[1] * {beats}], waveform='/dev/full')"
    command = [sys.executable, "-c", f"import hlsflow; {replay}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    assert "FlowError: cannot write /dev/full: No space left" in done.stderr


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("out.write(in.read());", "Only a task"),
        ("Port link; hls::task t(pass, in, link), u(pass, link, out);", "not hls_thread_local"),
    ],
)
def test_csim_survives_a_malformed_network(design_of, body, words):
    text = "void pass(Port& a, Port& b) { b.write(a.read()); }\n"
    design = design_of(f"{text}void top(Port& in, Port& out) {{ {body} }}")
    with pytest.raises(hlsflow.ReplayError, match=words):
        hlsflow.replay(hlsflow.build_csim(design), [[1]], patience=100)
