"""Times the cpu backend beside liboqs, and checks that the two give the same bytes."""

import ctypes
import json
import os
import shutil
from collections.abc import Callable
from ctypes import c_char_p, c_size_t, c_void_p
from pathlib import Path

import click
from batches import Batch, library_calls, race, save_option, save_rows, seconds_option

from hlsflow import FlowError, cache, tools
from pynqkem import BackendUnavailable, InvalidInput
from pynqkem._backends import workload
from pynqkem._core import progress
from pynqkem._core.catalogue import Scheme
from pynqkem._core.figures import Figure
from pynqkem.cli import options, output
from pynqkem.cli.exits import CheckFailed
from pynqkem.inputs import Bytes
from pynqkem.results import Row
from pynqkem.targets.builds import cmake

CRATE, LIBOQS = "0.11.0", "0.13.0"
# What this liboqs calls FrodoKEM has no salt: it is today's eFrodoKEM.
PEER_NAMES = {f"ML-KEM-{size}": f"ML-KEM-{size}" for size in (512, 768, 1024)} | {
    f"eFrodoKEM-{n}-{generator}": f"FrodoKEM-{n}-{generator}"
    for n in (640, 976, 1344)
    for generator in ("AES", "SHAKE")
}
ALGORITHMS = ["KEM_" + name.lower().replace("-", "_") for name in PEER_NAMES.values()]
SETTINGS = [
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_POSITION_INDEPENDENT_CODE=ON",
    "-DOQS_BUILD_ONLY_LIB=ON",
    "-DOQS_DIST_BUILD=OFF",  # which compiles it for this very processor
    "-DOQS_USE_OPENSSL=OFF",  # which it passes over anyway where there are AES instructions
    f"-DOQS_MINIMAL_BUILD={';'.join(ALGORITHMS)}",
]
MANIFEST = f"""
[package]
name = "peer"
version = "0.0.0"
[lib]
path = "unused.rs"
[dependencies]
oqs-sys = {{ version = "={CRATE}", default-features = false }}
"""
BATCHES = Path(__file__).resolve().with_name("liboqs_batches.c")


def fetch_source(folder: Path) -> Path:
    """The crate oqs-sys carries a whole liboqs. Cargo downloads it, and compiles nothing."""
    (folder / "Cargo.toml").write_text(MANIFEST)
    packages = json.loads(tools.run(["cargo", "metadata", "--format-version=1"], cwd=folder))
    (crate,) = [package for package in packages["packages"] if package["name"] == "oqs-sys"]
    return Path(crate["manifest_path"]).with_name("liboqs")


def build_liboqs() -> ctypes.CDLL:
    def build(folder: Path) -> None:
        if not shutil.which("cargo"):
            raise BackendUnavailable("cargo fetches liboqs: on Debian, run apt install cargo")
        progress.report(f"Building liboqs {LIBOQS}")
        tools.run([cmake(), "-S", fetch_source(folder), "-B", folder / "build", *SETTINGS])
        tools.run(["nice", cmake(), "--build", folder / "build", f"--parallel={os.cpu_count()}"])
        archive = ["-Wl,--undefined=OQS_KEM_new", "build/lib/liboqs.a"]
        tools.run(["cc", "-O2", "-shared", "-fPIC", "-opeer.so", BATCHES, *archive], cwd=folder)
        shutil.rmtree(folder / "build")

    processor = tools.run(["cc", "-march=native", "-dM", "-E", "-xc", os.devnull])
    folder = cache.entry("liboqs", [MANIFEST, *SETTINGS, BATCHES.read_bytes(), processor], build)
    return ctypes.CDLL(str(folder / "peer.so"))


def peer_calls(liboqs: ctypes.CDLL, batch: Batch) -> dict[str, Callable[[], object]]:
    b = batch
    liboqs.OQS_KEM_new.restype = c_void_p
    kem = liboqs.OQS_KEM_new(c_char_p(PEER_NAMES[b.scheme.name].encode()))
    if not kem:
        raise FlowError(f"liboqs was built without {PEER_NAMES[b.scheme.name]}")
    peer = (c_size_t * 5)(kem, *(rows.shape[1] for rows in (b.pks, b.sks, b.cts, b.sent)))

    def call(function: str, *buffers: Bytes) -> None:
        if liboqs[function](peer, c_size_t(b.count), *(rows.ctypes for rows in buffers)):
            raise CheckFailed(f"liboqs failed on {b.scheme.name}")

    return {
        "keygen": lambda: call("peer_keygen_batch", b.pks, b.sks, b.keygen_coins),
        "encaps": lambda: call("peer_encaps_batch", b.cts, b.sent, b.pks, b.encaps_coins),
        "decaps": lambda: call("peer_decaps_batch", b.received, b.sks, b.cts),
    }


def compare(liboqs: ctypes.CDLL, scheme: Scheme, seconds: float) -> list[Row]:
    count = workload.of(scheme).batch
    our_batch, their_batch = Batch(scheme, count), Batch(scheme, count)
    their_calls = peer_calls(liboqs, their_batch)
    rows = []
    for operation, our_call in library_calls(our_batch).items():
        ours, theirs = race([our_call, their_calls[operation]], seconds)
        figures = {
            "microseconds_per_op": Figure(ours * 1e6 / count, "measured"),
            "liboqs_microseconds_per_op": Figure(theirs * 1e6 / count, "measured"),
            "percent_of_liboqs_speed": Figure(100 * theirs / ours, "measured"),
        }
        rows.append(Row({"scheme": scheme.name, "operation": operation, "batch": count}, figures))
    if not our_batch.same_bytes_as(their_batch):
        raise CheckFailed(f"liboqs gives other bytes for {scheme.name}")
    return rows


@click.command("liboqs", help=__doc__)
@options.scheme_arguments(*PEER_NAMES)
@seconds_option
@save_option
@options.as_json
def command(schemes: list[Scheme], seconds: float, save: Path | None, as_json: bool) -> None:
    if unknown := [scheme.name for scheme in schemes if scheme.name not in PEER_NAMES]:
        raise InvalidInput(f"liboqs has no {unknown[0]}; it has {', '.join(PEER_NAMES)}")
    liboqs = build_liboqs()
    rows = []
    for scheme in schemes:
        progress.report(f"Timing {scheme.name}")
        rows += compare(liboqs, scheme, seconds)
    save_rows(
        save, rows, f"The peer is liboqs {LIBOQS}.", json={"liboqs": LIBOQS} if as_json else None
    )
    if as_json:
        return
    output.print_text(
        f"Least processor time on one core of this machine, beside liboqs {LIBOQS} compiled for"
        " it; batches with distinct keys. The two gave the same keys, ciphertexts and secrets."
    )
    output.print_text()
    titles = {
        "microseconds_per_op": "Microseconds\npynqkem",
        "liboqs_microseconds_per_op": "Microseconds\nliboqs",
        "percent_of_liboqs_speed": "Our speed,\n% of liboqs",
    }
    output.print_figures(titles, rows)
