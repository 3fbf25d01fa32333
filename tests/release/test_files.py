"""A file of each format, as the first release wrote it, opens whole."""

import json
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
from pynqkem.fpga import turns
from pynqkem.vendor import bitstreams

import hlsflow
import pynqkem
from pynqkem import energy, host, overlays, results, sweep, synth, tuning_file
from pynqkem.energy.model import Coefficients

pytestmark = pytest.mark.usefixtures("samples")

AREA = ("logic_cells", "ff", "dsp", "bram36", "delay_ns")


def raw(name, *left_out):
    """What the file says, by no code of ours."""
    return {k: v for k, v in json.loads(Path(name).read_text()).items() if k not in left_out}


def plain(value):
    return json.loads(json.dumps(value, default=asdict))


def holds(found, written):
    """Whether all that was written is there. What was read may have more keys."""
    if isinstance(written, dict):
        return all(key in found and holds(found[key], each) for key, each in written.items())
    if isinstance(written, list):
        return len(found) == len(written) and all(map(holds, found, written))
    return found == written


def figures_of(item):
    return {name: each for name, each in item.items() if isinstance(each, dict) and "value" in each}


@pytest.mark.parametrize(
    ("public", "secret", "ciphertext", "scheme", "shared"),
    [
        ("public.pem", "secret.der", "mlkem.ct", None, "001c01fe541a0edde085525e4623970d"),
        ("public.der", "secret.pem", "mlkem-2.ct", None, "6cbb3f2203c3b4fed393d9359c1259a3"),
        ("newhope.pk", "newhope.sk", "newhope.ct", "NewHope512-CPA", "500f13245982cc763f9ec1b83ce"),
    ],
)
def test_keys_and_ciphertexts(public, secret, ciphertext, scheme, shared):
    found = pynqkem.decaps_files(secret=secret, ciphertext=ciphertext, scheme=scheme)
    assert found.hex().startswith(shared)
    sent = pynqkem.encaps_files(public=public, ciphertext="new.ct", scheme=scheme)
    assert pynqkem.decaps_files(secret=secret, ciphertext="new.ct", scheme=scheme) == sent


def test_known_answers(cli):
    assert cli("kat", "answers.rsp").stdout.startswith("ok    NewHope512-CPA: 1 record")


def test_job_packets_get_the_same_responses():
    _, *lines = Path("packets.txt").read_text().splitlines()
    requests, responses = (
        [[int(beat, 16) for beat in line.split()] for line in lines[first::3]] for first in (1, 2)
    )
    simulator = hlsflow.build_csim(overlays.load("mlkem").design)
    assert len(requests) >= 3
    assert hlsflow.replay(simulator, requests).packets == responses


def test_an_overlay_and_its_report():
    overlay = overlays.load(Path("trivium"))
    design = overlay.design
    assert (overlay.name, overlay.family, design.top) == ("trivium", "generator", "generator")
    assert overlay.description.startswith("The Trivium pair alone")
    assert (design.source.name, dict(design.defines)) == ("generator.cpp", {"GENERATOR_TRIVIUM": 1})
    written = raw("trivium/report.json", "format", "provenance")
    assert holds(plain(synth.load_report(overlay)), written)


def test_a_manifest():
    found = bitstreams.read("mlkem.bit")
    written = raw("mlkem.json", "format", "part", "bit_bytes", "bit_header", "figures_source")
    for name, value in written.pop("figures").items():
        assert plain(found.figures[name]) == {
            "value": value,
            "source": "estimated",
            "route": "vitis",
        }
    assert {name: getattr(found, name) for name in written} == written


@pytest.mark.skipif(sys.platform != "linux", reason="a record names a boot of Linux")
def test_a_lock_file(monkeypatch):
    lock = Path("fabric.lock").absolute()
    this_boot = Path("/proc/sys/kernel/random/boot_id").read_bytes().strip()
    lock.write_bytes(lock.read_bytes().replace(b"00000000-0000-0000-0000-000000000000", this_boot))
    monkeypatch.setenv("PYNQKEM_LOCK", str(lock))
    with closing(turns.User()) as user:
        loaded, _ = user.begin()
    site = loaded.site
    assert (loaded.overlay, loaded.bitstream_sha256) == (b"mlkem", b"f00d" * 16)
    assert (site.dma_base, site.reset_base, site.clock_hz) == (0x40400000, 0x41200000, 100_000_000)


def test_a_result():
    assert holds(plain(results.load("result.json")), raw("result.json", "kind", "format"))


def test_the_json_of_bench_is_a_result():
    rows = plain(results.load_any("bench.json").rows)
    for row, item in zip(rows, raw("bench.json")["results"], strict=True):
        labels = {name: item[name] for name in ("scheme", "overlay", "operation", "batch")}
        assert holds(row["labels"], labels | {"backend": "rtl"})
        assert (row["figures"], row["clock_mhz"], row["route"]) == (figures_of(item), 100, "open")


@pytest.mark.parametrize("file", ["synth.json", "trivium/report.json"])
def test_the_json_of_synth_and_a_report_are_results(file):
    (row,) = results.load_any(file).rows
    assert row.labels["overlay"] == "trivium"
    assert plain(row.figures) == figures_of(raw("synth.json"))


def test_report_sets_them_side_by_side(cli):
    shown = cli("report", "bench.json", "result.json", "synth.json", "--format", "csv").stdout
    assert shown.count("952.5") == 2  # the cycles of keygen
    assert "921" in shown  # the logic cells


def test_a_tuning_reaches_a_kem(tuned_machine):
    written = raw("tuning.json")["entries"]
    assert holds(plain(tuning_file.entries()), written)
    with pynqkem.KEM("ML-KEM-512", "cpu") as kem:
        assert kem.tuning == written[0]["tuning"]


def test_a_machine_is_described_as_in_its_tunings():
    assert list(host.describe()) == list(raw("result.json")["machine"])


def test_a_run():
    assert holds(plain(energy.read_run("run.json")), raw("run.json", "kind", "format"))


def test_coefficients():
    lines = Path("coefficients.toml").read_text().splitlines()[1:]
    pairs = (line.split(" = ") for line in lines if line and not line.startswith("#"))
    written = {name: float(value) for name, value in pairs}
    assert (len(written), written["pj_per_dsp"]) == (12, 7.5)
    assert holds(plain(Coefficients.load("coefficients.toml")), written)


def test_a_finished_point_of_a_sweep(finished_point):
    written = raw("point.json")
    found = sweep.run("mlkem", {}, state=".", minutes=1e-6)
    assert found.resumed == 1
    assert [each.reason for each in found.problems] == list(written["refused"].values())
    for row, run in zip(found.rows, written["runs"], strict=True):
        values = {name: figure.value for name, figure in row.figures.items()}
        assert holds(values, run.pop("work") | {name: written["area"][name] for name in AREA})
        assert holds(row.labels, run)
