"""The archive for a board with no network. No ARM Python runs: pip is told that it is on one."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import pynqkem
from pynqkem import overlays
from pynqkem._core import documents
from pynqkem.overlays import bitstreams, boards, sources

CHECKOUT = Path(__file__).resolve().parents[2]
# By machine: zig's target, the emulator, and the processor as the emulator and zig name it.
ARM = {
    "armv7l": ("arm-linux-gnueabihf", "qemu-arm", "cortex-a9", "cortex_a9+neon"),
    "aarch64": ("aarch64-linux-gnu", "qemu-aarch64", "cortex-a53", "cortex_a53"),
}
# What PYNQ 3 pins, and what its Ubuntu 22.04 brings.
PYNQ_3 = {
    "click": "8.0.3",
    "jsonschema": "4.9.0",
    "numpy": "1.21.5",
    "pydantic": "1.9.1",
    "Pygments": "2.11.2",
    "pynq": "3.0.1",
    "python_dateutil": "2.8.2",
    "typing_extensions": "4.3.0",
}
PRETEND = """\
import platform, sysconfig
platform.machine = lambda: "{machine}"
platform.python_version = lambda: "3.10.4"
platform.python_version_tuple = lambda: ("3", "10", "4")
sysconfig.get_platform = lambda: "linux-{machine}"
"""
each_machine = pytest.mark.parametrize("machine", ARM)


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def make_archive(folder, *arguments, status=0):
    script = CHECKOUT / "scripts" / "offline-archive.py"
    return run(sys.executable, script, *arguments, cwd=folder, status=status)


def stand_in_bitstream(folder, **changes):
    board, overlay = boards.find("PYNQ-Z2"), overlays.load("mlkem")
    manifest = {
        "format": bitstreams.FORMAT,
        "overlay": overlay.name,
        "family": overlay.family,
        "board": board.name,
        "route": "open",
        "clock_mhz": 100,
        "source_sha256": sources.source_hash(overlay.design),
        "dma_base": board.dma_base,
        "reset_base": board.reset_base,
    }
    bit = folder / "bitstreams" / board.name / "mlkem.bit"
    bit.parent.mkdir(parents=True)
    bit.write_text("a stand-in")
    bit.with_suffix(".hwh").touch()
    bit.with_suffix(".json").write_text(json.dumps(manifest | changes))


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({"source_sha256": "0"}, (), "run `pynqkem build mlkem --board PYNQ-Z2`"),
        ({"board": "KV260"}, (), "was built for the KV260"),
        ({}, ("--board", "PYNQ-Z3"), "PYNQ-Z2"),
    ],
    ids=["stale", "misplaced", "unknown_board"],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, changes, arguments, message):
    stand_in_bitstream(tmp_path, **changes)
    assert message in make_archive(tmp_path, *arguments, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bitstreams"]


def test_the_image_has_what_the_archive_leaves_out_and_nothing_too_old():
    left_out = runpy.run_path(str(CHECKOUT / "scripts" / "offline-archive.py"))["ON_THE_IMAGE"]
    image = {canonicalize_name(name): version for name, version in PYNQ_3.items()}
    project = documents.toml((CHECKOUT / "pyproject.toml").read_text())["project"]
    there = [each for each in map(Requirement, project["dependencies"]) if each.name in image]
    assert left_out <= {each.name for each in there}
    assert [each.name for each in there if image[each.name] not in each.specifier] == []


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    pytest.importorskip("ziglang")
    folder = tmp_path_factory.mktemp("off line")
    stand_in_bitstream(folder)
    said = make_archive(folder).stderr
    assert "No bitstream for the KV260" in said
    assert "No bitstream for the PYNQ-Z2" not in said
    run("tar", "xf", "pynqkem-offline.tar.gz", cwd=folder)
    return folder / "pynqkem-offline"


class Image:
    """An environment that has only the records of an image's packages."""

    def __init__(self, prefix, machine, packages):
        run(sys.executable, "-m", "venv", prefix)
        self.prefix, self.python = prefix, prefix / "bin" / "python"
        (self.site,) = prefix.glob("lib/python*/site-packages")
        (self.site / "pretend.py").write_text(PRETEND.format(machine=machine))
        (self.site / "pretend.pth").write_text("import pretend\n")
        for name, version in packages.items():
            info = self.site / f"{name}-{version}.dist-info"
            info.mkdir()
            (info / "METADATA").write_text(
                f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
            )
            (info / "RECORD").write_text(f"{info.name}/METADATA,,\n{info.name}/RECORD,,\n")

    def packages(self):
        return {tuple(info.stem.split("-")) for info in self.site.glob("*.dist-info")}

    def install(self, unpacked, status=0):
        environment = os.environ | {"PYTHON": str(self.python)}
        return run(unpacked / "install.sh", env=environment, status=status)


@pytest.mark.full
@each_machine
def test_it_installs_offline_and_replaces_nothing(unpacked, machine, tmp_path):
    image = Image(tmp_path, machine, PYNQ_3)
    before = image.packages()
    image.install(unpacked)
    assert image.packages() > before
    added = {name for name, _ in image.packages() - before}
    assert added == {"pynqkem", "asn1crypto", "rich", "commonmark", "tomli"}
    assert f"linux_{machine}" in next(image.site.glob("pynqkem-*/WHEEL")).read_text()

    found = bitstreams.read(tmp_path / "share/pynqkem/bitstreams/PYNQ-Z2/mlkem.bit")
    assert found.bit.read_text() == "a stand-in"
    notebooks = {file.name for file in CHECKOUT.glob("notebooks/*.ipynb")}
    for folder in (unpacked / "notebooks", image.site / "pynqkem/data/notebooks"):
        assert {file.name for file in folder.glob("*.ipynb")} == notebooks


@pytest.mark.full
def test_it_stops_rather_than_upgrade(unpacked, tmp_path):
    image = Image(tmp_path, "armv7l", PYNQ_3 | {"click": "7.1.2"})
    before = image.packages()
    assert "click==7.1.2" in image.install(unpacked, status=3).stdout
    assert image.packages() == before


@pytest.mark.full
@each_machine
def test_the_library_gives_known_answers_on_the_boards_processor(unpacked, machine, tmp_path):
    target, emulator, processor, cpu = ARM[machine]
    system = Path("/usr", target)
    if not (shutil.which(emulator) and (system / "lib" / "libc.so.6").exists()):
        pytest.skip("needs: apt-get install qemu-user libc6-armhf-cross libc6-arm64-cross")
    with zipfile.ZipFile(next(unpacked.glob(f"wheels/pynqkem-*{machine}.whl"))) as wheel:
        wheel.extractall(tmp_path)
    package = tmp_path / "pynqkem"
    for library in package.glob("lib/*.so"):
        assert max(map(int, re.findall(rb"GLIBC_2\.(\d+)", library.read_bytes()))) <= 35

    compiler = [sys.executable, "-m", "ziglang", "cc", "-O3", "-target", f"{target}.2.35"]
    source, program = Path(__file__).with_name("self_test.c"), tmp_path / "self_test"
    flags = [f"-mcpu={cpu}", f"-I{package}/include", f"-L{package}/lib", "-lpynqkem"]
    run(*compiler, source, *flags, "-o", program)
    # Every family and generator. The larger sizes of FrodoKEM only take longer.
    names = [s.name for s in pynqkem.schemes() if not re.search("976|1344|eFrodo", s.name)]
    qemu = [emulator, "-cpu", processor, "-L", system, "-E", f"LD_LIBRARY_PATH={package}/lib"]
    assert run(*qemu, program, *names).stdout.splitlines() == [f"{name} ok" for name in names]
