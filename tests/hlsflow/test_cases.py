"""The Verilog against the C++ compiler, and both against Python, on the tasks in cases/."""

import itertools
import random
import re
from pathlib import Path

import pytest

import hlsflow

FOLDER = Path(__file__).parent / "cases"
HEADERS = ("language.h", "state.h", "networks.h")
TEXT = "".join((FOLDER / name).read_text(encoding="utf-8") for name in HEADERS)
FUNCTIONS = re.findall(r"^inline uint64_t (\w+)\(uint64_t x\)", TEXT, re.MULTILINE)
NETWORKS = re.findall(r"^inline void (\w+)\(Items& in, Items& out\)", TEXT, re.MULTILINE)
CASES = FUNCTIONS + NETWORKS

MASK = 2**64 - 1
_random = random.Random(1)
BEATS = [0, MASK, 2**63, 2**31, 2**63 + 2**31, *(_random.getrandbits(64) for _ in range(595))]


def each(function):
    return lambda beats: [function(x) for x in beats]


def delayed(beats, steps):
    return ([0] * steps + beats)[: len(beats)]


def recurrence(beats, distance, factor, mask):
    results = [0] * distance
    for x in beats:
        results.append((results[-distance] * factor + x) & mask)
    return results[distance:]


def square(i):
    return i * i if i < 70 else 0


def large_tables(x):
    negative = -(((x >> 6 & 255) + (x >> 14 & 31)) % 101)
    return MASK // (1 + (x & 63)) + 2 * negative + ((x >> 20 & 255) % 3 == 0)


MODELS = {
    "powers_of_two": each(lambda x: x // 1024 + x % 8 + x % 256 // 4 + x % 32),
    "constant_division": each(lambda x: x - 3 - 16 + 256 - 4 * 4096),
    "early_return": each(lambda x: (x & -x).bit_length() - 1 if x else 64),
    "long_search": each(lambda x: next((i for i in range(40) if x >> i & 3 == 3), 40)),
    "jumps": each(lambda x: (75, 70, 5, 70)[x & 3]),
    "recursion_at_compile_time": each(lambda x: (x & 0x1FFF).bit_count() + 120),
    "rom": each(lambda x: square((x & 63) + (x >> 6 & 31)) + 65536 * square(x >> 11 & 3)),
    "rom_modules": each(large_tables),
    "rom_of_structs": each(lambda x: (61 + (5 << 59), 0, 22)[(x & 3).bit_count()]),
    "running_sum": lambda beats: [1000 + total for total in itertools.accumulate(beats)],
    "long_shift_register": lambda beats: [x & 7 for x in delayed(beats, 40)],
    "ram_delay": lambda beats: delayed(beats, 37),
    "ram_at_distance_two": lambda beats: recurrence(beats, 2, 5, 2**32 - 1),
    "ram_banks": lambda beats: [x & 0xFFFF for x in delayed(beats, 66)],
    "conditional_streams": each(lambda x: x * 3 if x & 1 else x >> 1),
    "feedback": lambda beats: recurrence(beats, 8, 1, MASK),
    "source_and_sink": lambda beats: [x - i for i, x in enumerate(beats)],
    "task_array": each(lambda x: 16 * x + 26),
    "recursive_network": lambda beats: [
        a + 3 * b + 3 * c + d
        for a, b, c, d in zip(*(delayed(beats, n) for n in range(4)), strict=True)
    ],
    **{name: list for name in CASES if name.startswith(("fifo", "brim", "polling", "dead"))},
}


@pytest.fixture(scope="module")
def simulators(needs_verilator, tmp_path_factory):
    source = tmp_path_factory.mktemp("cases") / "cases.cpp"
    cases = ", ".join([*(f"mapping<{name}>" for name in FUNCTIONS), *NETWORKS])
    source.write_text(
        "".join(f"#include <{name}>\n" for name in HEADERS)
        + f"void top(Port& in, Port& out) {{ switchboard<{cases}>(in, out); }}\n"
    )
    design = hlsflow.Design(source, "top", (FOLDER,))
    return hlsflow.build_csim(design), hlsflow.build_rtl(design)


def run(simulator, case, beats, **options):
    return hlsflow.replay(simulator, [[CASES.index(case), *beats]], **options)


@pytest.mark.parametrize("case", CASES)
def test_verilog_equals_cpp(simulators, case):
    csim, rtl = simulators
    expected = run(csim, case, BEATS).packets
    assert len(set(expected[0])) > 2
    for seed, stalls in enumerate((0, 0.3, 0.7)):
        assert run(rtl, case, BEATS, stalls=stalls, seed=seed).packets == expected, stalls
    assert run(rtl, case, BEATS[-1:]).packets == run(csim, case, BEATS[-1:]).packets


@pytest.mark.parametrize("case", MODELS)
def test_cpp_equals_python(simulators, case):
    expected = [x & MASK for x in MODELS[case](BEATS)]
    assert run(simulators[0], case, BEATS, stalls=0.3).packets == [expected]


@pytest.mark.parametrize(
    ("case", "interval"),
    [
        *((name, 1) for name in FUNCTIONS),
        *((name, 1) for name in ("fifo_shallow", "fifo_deep", "conditional_streams", "feedback")),
        ("fifo_register", 2),
    ],
)
def test_cycles_between_outputs(simulators, case, interval):
    (cycles,) = run(simulators[1], case, BEATS[:200]).cycles
    assert {b - a for a, b in itertools.pairwise(cycles)} == {interval}


def test_block_ram_fifo_is_two_cycles_slower_than_a_shallow_one(simulators):
    deep, shallow = (run(simulators[1], case, [1]).cycles for case in ("fifo_deep", "fifo_shallow"))
    assert deep[0][0] - shallow[0][0] == 2
