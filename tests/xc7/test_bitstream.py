"""The assembler, against Project X-Ray's programs and what Vivado writes for this part."""

import re
import subprocess

import numpy as np
import pytest

from xc7 import tools
from xc7.bitstream import corrections, frames
from xc7.bitstream.fasm import features, to_frames
from xc7.bitstream.packets import bit_file
from xc7.errors import DesignError
from xc7.routed import GROUND, POWER, Cell, Routed, tiles

pytestmark = pytest.mark.usefixtures("rtl")

BODY_BYTES = 0x3DBAFC  # Of every uncompressed bitstream that Vivado makes for the xc7z020.
DSP_TILE, RAM_TILE = "X68Y41", "X59Y51"
SLICE = "CLBLM_R_X21Y127.SLICEM_X0"


def frames_in(bit):
    words = np.frombuffer(bit[bit.index(bytes.fromhex("aa995566")) :], ">u4")
    start = np.flatnonzero(words == 0x5000_0000 + frames.blank().size)[0] + 1
    return words[start : start + frames.blank().size].reshape(-1, frames.WORDS)


def set_bits(memory, tile):
    """As the database writes them: the frame and the bit, both counted within the tile."""
    at = tiles()[tile]["bits"]["CLB_IO_CLK"]
    first = frames.position(int(at["baseaddr"], 16))
    own = memory[first : first + at["frames"], at["offset"] : at["offset"] + at["words"]]
    bits = np.unpackbits(own.astype("<u4").view(np.uint8), axis=1, bitorder="little")
    return {f"{frame}_{bit}" for frame, bit in np.argwhere(bits)}


def corrected(cell, written=()):
    prefix = tiles()[cell.tile]["name"] + "."
    wanted = corrections.corrected([prefix + name for name in written], Routed([cell], {}))
    to_frames(wanted)
    return {name.removeprefix(prefix) for name in wanted if name.startswith(prefix)}


def dsp(inputs=None, **parameters):
    site = "DSP48_X0Y0"
    return Cell("product", "DSP48E1", DSP_TILE, site, "DSP48E1", parameters, {}, inputs or {}, {})


def ram(kind="RAMB36E1", inputs=None, **parameters):
    site = "RAMB36_X0Y0" if kind == "RAMB36E1" else "RAMB18_X0Y1"
    return Cell("words", kind, RAM_TILE, site, kind, parameters, {}, inputs or {}, {})


@pytest.fixture(scope="module")
def addresses():
    """Of the first frame of every tile, on both buses."""
    places = (at for tile in tiles().values() for at in tile["bits"].values())
    return sorted({int(at["baseaddr"], 16) for at in places})


@pytest.fixture(scope="module")
def memory(addresses):
    filled, rows = frames.blank(), [frames.position(address) for address in addresses]
    filled[rows] = np.random.default_rng(7).integers(0, 2**32, (len(rows), frames.WORDS))
    filled[:, 50] &= 0xFFFF_E000  # Where the frame's code goes.
    return filled


@pytest.fixture(scope="module")
def bit(memory):
    return bit_file(memory, "some-design")


def run(program, *options):
    part = tools.database() / tools.PART / "part.yaml"
    command = [tools.program(program), f"--part_file={part}", *options]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_frames_and_their_codes_are_those_of_xc7frames2bit(addresses, memory, bit, tmp_path):
    lines = (
        f"{address:#010x} {','.join(f'{word:#010x}' for word in memory[frames.position(address)])}"
        for address in addresses
    )
    (tmp_path / "frames").write_text("\n".join(lines) + "\n")
    files = f"--frm_file={tmp_path / 'frames'}", f"--output_file={tmp_path / 'theirs.bit'}"
    run("xc7frames2bit", f"--part_name={tools.PART}", *files)
    assert np.array_equal(frames_in(bit), frames_in((tmp_path / "theirs.bit").read_bytes()))
    assert not np.array_equal(frames_in(bit), memory)


def test_bitread_finds_the_bits_of_a_feature_where_the_database_has_them(tmp_path):
    text = f"# A comment\n{SLICE}.ALUT.INIT[63:0] = 64'b{1 << 9:064b}\n\n{SLICE}.FFSYNC\n"
    (tmp_path / "ours.bit").write_bytes(bit_file(to_frames(features(text)), "two-bits"))
    listed = re.findall(r"bit_(\w+)_(\d+)_(\d+)", run("bitread", "-y", "-z", tmp_path / "ours.bit"))

    (tile,) = (t for t in tiles().values() if t["name"] == SLICE.partition(".")[0])
    at, database = tile["bits"]["CLB_IO_CLK"], tools.database() / "segbits_clblm_r.db"
    found = {
        (int(frame, 16) - int(at["baseaddr"], 16), 32 * (int(word) - at["offset"]) + int(bit))
        for frame, word, bit in listed
    }
    entries = re.findall(r"SLICEM_X0\.(?:ALUT.INIT\[09\]|FFSYNC) (\d+)_(\d+)", database.read_text())
    assert found == {(int(frame), int(bit)) for frame, bit in entries}
    assert len(found) == 2


def test_the_file_is_laid_out_as_vivados_are(memory, bit):
    header, body = bit[:-BODY_BYTES], np.frombuffer(bit[-BODY_BYTES:], ">u4")
    assert header.startswith(bytes.fromhex("00090ff00ff00ff00ff0000001") + b"a")
    assert b"some-design;" in header
    assert b"b\x00\x0c7z020clg400\x00" in header
    assert header.endswith(b"e" + BODY_BYTES.to_bytes(4, "big"))
    # Linux refuses a bitstream without the sync word on a word's boundary.
    assert body[12] == 0xAA99_5566
    written = list(zip(body[13:60].tolist(), body[14:61].tolist(), strict=True))
    assert {(0x3001_8001, 0x0372_7093), (0x3001_2001, 0x0200_3FE5)} <= set(written)
    # The last CRC covers only the commands after the frames, so it is the same in all of Vivado's.
    assert body[-406:-400].tolist() == [
        0x3000_0001,
        0xE3AD_7EA5,
        *[0x2000_0000] * 2,
        0x3000_8001,
        13,
    ]
    assert bit_file(memory, "some-design") == bit


@pytest.mark.parametrize("name", ["", "a;b", "a b", "größe", "x" * 201, "a\n"])
def test_a_name_that_the_header_cannot_hold_is_refused(name):
    with pytest.raises(DesignError, match="cannot name a bitstream"):
        bit_file(frames.blank(), name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{SLICE}.FFASYNC", "does not know the feature .*FFASYNC"),
        ("CLBLM_R_X999Y0.SLICEM_X0.FFSYNC", "does not know the feature"),
        (f"{SLICE}.ALUT.INIT[64]", "does not know the feature"),
        (f"{SLICE}.ALUT.INIT[3:0] = 3'b101", "width"),
        ("two words", "not a line of FASM"),
        (f"{SLICE}.AFFMUX.AX\n{SLICE}.AFFMUX.O6", "contradict .*AFFMUX.AX, .*AFFMUX.O6"),
    ],
)
def test_bad_features_are_refused(text, message):
    with pytest.raises(DesignError, match=message):
        to_frames(features(text))


def test_the_features_that_the_part_requires_are_added():
    assert sum("ALWAYS_ON" in name for name in corrections.corrected([], Routed([], {}))) == 3


def test_a_dsps_constant_pins_are_tied_to_their_true_values_with_the_inverters_off():
    """nextpnr gives a 0 as a 1 through the inverter, and writes no tie-off."""
    inputs = {"INMODE1": POWER, "INMODE2": POWER, "OPMODE6": GROUND, "ALUMODE2": "a signal"}
    names = corrected(
        dsp(inputs, **{"IS_INMODE[1]_INVERTED": "1", "IS_OPMODE_INVERTED": "1000000"})
    )
    ties = {name.split("_", 2)[2][:-2] for name in names if name.startswith("DSP_0_")}
    low, high = ["INMODE0", "INMODE1", "INMODE3", "INMODE4", "ALUMODE3"], ["INMODE2", "OPMODE6"]
    assert ties == {f"{pin}.DSP_GND" for pin in low} | {f"{pin}.DSP_VCC" for pin in high}
    assert sum("ZIS_" in name for name in names) == len(ties)


@pytest.mark.parametrize(
    ("stages", "cascade", "vivados"),
    [
        ("0", "0", {"26_113", "26_137", "27_111", "26_139"}),
        ("1", "1", {"27_111", "26_139"}),
        ("10", "10", {"27_136", "26_139"}),
    ],
)
def test_a_dsps_input_registers_have_vivados_bits(stages, cascade, vivados):
    names = corrected(dsp(AREG=stages, ACASCREG=cascade), ["DSP48.DSP_0.AREG_0"])
    chosen = (f"{tiles()[DSP_TILE]['name']}.{name}" for name in names if "AREG" in name)
    assert set_bits(to_frames(chosen), DSP_TILE) == vivados


def test_a_dsp_has_the_registers_that_its_parameters_do_not_turn_off():
    names = corrected(dsp(PREG="0"), ["DSP48.DSP_0.ZMREG[0]"])
    assert {name for name in names if name.endswith("REG[0]")} == {"DSP48.DSP_0.ZPREG[0]"}


def test_a_whole_block_ram_of_odd_width_gets_its_bit():
    widths = {"READ_WIDTH_A": "1001", "WRITE_WIDTH_B": "1", "READ_WIDTH_B": "10010"}
    assert {name for name in corrected(ram(**widths)) if "WIDTH" in name} == {
        "RAMB36.BRAM36_READ_WIDTH_A_1",
        "RAMB36.BRAM36_WRITE_WIDTH_B_1",
    }
    assert not any("WIDTH" in name for name in corrected(ram("RAMB18E1", **widths)))


def test_a_block_rams_output_register_takes_the_rising_edge():
    names = corrected(ram("RAMB18E1", {"REGCLKB": "clk"}, DOB_REG="1"))
    assert {name for name in names if "REGCLK" in name} == {"RAMB18_Y1.ZINV_REGCLKB"}


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        (dsp(USE_SIMD="FOUR12"), "USE_SIMD"),
        (dsp({"INMODE0": "a signal"}), r"INMODE\[0\]"),
        (ram(SRVAL_A="101"), "SRVAL_A"),
        (ram(RAM_EXTENSION_A="LOWER"), "RAM_EXTENSION_A"),
        (ram(DOA_REG="1"), "no clock routed to REGCLKARDRCLK"),
        (Cell("taps", "SRL16E", "X53Y55", "", "", {"INIT": "1"}, {}, {}, {}), "initial contents"),
        (ram("RAMB18E1", {"WEBWE0": "low", "WEBWE1": "high"}, WRITE_WIDTH_B="10010"), "each byte"),
    ],
)
def test_a_cell_whose_bits_would_be_wrong_is_refused(cell, reason):
    with pytest.raises(DesignError, match=f"{cell.name}.*{reason}"):
        corrected(cell)
