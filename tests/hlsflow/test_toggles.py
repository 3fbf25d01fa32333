"""The toggle counter, on a design whose toggles can be worked out by hand."""

from itertools import pairwise

import numpy as np
import pytest

import hlsflow
from hlsflow.toggles import Part, build_toggle_counter

pytestmark = pytest.mark.usefixtures("needs_verilator")

# A counter of 8 bits, a word passed through a register and a block RAM, and a RAM of 64 bytes.
SOURCE = """
using Word = ap_uint<64>;
void count(Port& in, hls::stream<Word>& out) {
  static hls_thread_local ap_uint<8> steps = 0;
  out.write(in.read().data ^ Word(steps));
  steps++;
}
void pass(hls::stream<Word>& in, hls::stream<Word>& out) { out.write(in.read()); }
void recall(hls::stream<Word>& in, Port& out) {
  static hls_thread_local ap_uint<8> bytes[64];
  static hls_thread_local ap_uint<6> at = 0;
  Beat beat;
  beat.data = bytes[ap_uint<6>(at + 32)];
  bytes[at] = in.read();
  beat.keep = beat.strb = 0xFF;
  beat.last = at == 63;
  at++;
  out.write(beat);
}
void top(Port& in, Port& out) {
  hls_thread_local hls::stream<Word, 1> held("held");
  hls_thread_local hls::stream<Word, 512> deep("deep");
  hls_thread_local hls::task a(count, in, held), b(pass, held, deep), c(recall, deep, out);
}
"""


@pytest.fixture(scope="module")
def counter(design_of):
    return build_toggle_counter(design_of(SOURCE))


def flips(values):
    return sum((a ^ b).bit_count() for a, b in pairwise(values))


def run(counter, words):
    counter.take()
    result = hlsflow.replay(counter.simulator, [words], expect=len(words) // 64)
    return result, counter.take()


def test_each_register_bit_counts_once_and_no_word_of_a_ram(counter):
    words = np.random.default_rng(1).integers(0, 1 << 63, 512).tolist()
    # Registers with no reset start as noise, so a second half is set against a first.
    (_, half), (result, whole) = run(counter, words[:256]), run(counter, words)
    more = {
        name: Part(part.bits, part.changes - half.parts[name].changes)
        for name, part in whole.parts.items()
    }
    passed = [word ^ step % 256 for step, word in enumerate(words)]
    recalled = [beat for packet in result.packets for beat in packet]
    assert recalled[32:] == [word % 256 for word in passed[:-32]]

    assert more["count_0_task"] == Part(8, 2 * 256 - 2)
    # Each item also raises and lowers `valid`.
    assert more["held_0_fifo"] == Part(64 + 1, flips(passed[255:]) + 2 * 256)
    assert more["recall_0_bytes_ram0"] == Part(8, flips(recalled[255:]))
    # Two words, two addresses, four flags, and the spare places, which go from 511 to 510 and back.
    addresses = flips([step % 512 for step in range(256, 513)])
    deep = 2 * flips(passed[255:]) + 2 * addresses + 4 * 2 * 256
    assert more["deep_0_fifo"] == Part(2 * 64 + 2 * 9 + 4 + 10, deep)
    assert whole.cycles - half.cycles == 2 * 256


def test_taking_the_totals_clears_them(counter):
    _, toggles = run(counter, [0] * 64)
    assert toggles.changes > 0
    assert (counter.take().cycles, counter.take().bits) == (0, 0)
