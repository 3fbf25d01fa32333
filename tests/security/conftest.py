"""Builds of the C library by each compiler, for this machine and for the boards' processors."""

import fcntl
import itertools
import platform
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
CMAKE = Path(sys.executable).with_name("cmake")
BUILDS = HERE.parents[1] / "build" / "security"

HOST = "host"
TRIPLES = {"cortex-a9": "arm-linux-gnueabihf", "cortex-a53": "aarch64-linux-gnu"}
EMULATORS = {"cortex-a9": "qemu-arm", "cortex-a53": "qemu-aarch64"}


def _succeed(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _clang_of_zig():
    """Far newer than a distribution's, and it builds the boards' wheels.

    `zig clang` is the plain compiler, so it links with the system's libraries as the others do.
    """
    package = Path(pytest.importorskip("ziglang").__file__).parent
    return {
        "C_COMPILER": f"{package / 'zig'};clang",
        "C_COMPILER_TARGET": f"{platform.machine()}-linux-gnu",
        "C_FLAGS": shlex.join(["-resource-dir", str(package / "lib")]),
    }


@dataclass(frozen=True)
class Build:
    processor: str
    compiler: str
    level: str

    def __str__(self):
        return f"{self.processor}-{self.compiler}-{self.level}"

    @property
    def folder(self):
        return BUILDS / str(self)

    def _settings(self):
        # Line tables change no code. Valgrind 3.19 cannot read Clang's DWARF 5.
        flags = f"-{self.level} -DNDEBUG -gdwarf-4 -g1"
        settings = {"BUILD_TYPE": "Release", "C_COMPILER": self.compiler, "C_FLAGS": ""}
        if self.compiler == "zig":
            settings |= _clang_of_zig()
        if triple := TRIPLES.get(self.processor):
            flags += f" -mcpu={self.processor}"
            if self.compiler == "zig":  # Or CMake's trials would be for its default, ARMv4.
                settings["C_FLAGS"] += f" -mcpu={self.processor}"
            settings |= {"SYSTEM_NAME": "Linux", "C_COMPILER_TARGET": triple}
            if self.compiler == "gcc":
                settings["C_COMPILER"] = f"{triple}-gcc"
                # As on the board, where only the code that first looks for NEON may use it.
                flags += " -mfpu=vfpv3-d16" if self.processor == "cortex-a9" else ""
        settings["C_FLAGS_RELEASE"] = flags
        return [f"-DCMAKE_{name}={value}" for name, value in settings.items()]

    def make(self, target):
        if sys.platform != "linux":
            pytest.skip("valgrind, QEMU and the linker's --wrap need Linux")
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (self.folder / "Makefile").exists():
                _succeed(
                    CMAKE, "-GUnix Makefiles", "-S", HERE, "-B", self.folder, *self._settings()
                )
            _succeed(CMAKE, "--build", self.folder, "--target", target)

    def command(self, program):
        self.make(program)
        if self.processor == HOST:
            return [self.folder / program]
        emulator, system = EMULATORS[self.processor], f"/usr/{TRIPLES[self.processor]}"
        return [emulator, "-cpu", self.processor, "-L", system, self.folder / program]

    def disassembly(self, target):
        """Of a library's objects, with relocations and the source of each instruction."""
        self.make(target)
        objects = sorted(self.folder.glob(f"**/{target}.dir/**/*.o"))
        return _succeed(
            f"{TRIPLES[self.processor]}-objdump", "-dlr", "--no-show-raw-insn", *objects
        )


# The library ships with the first. At -Os compilers are the readiest to divide and to branch.
QUICK = {Build(HOST, "gcc", "O3"), Build("cortex-a9", "gcc", "Os")}


def _each_build(*processors):
    builds = itertools.product(processors, ["gcc", "clang", "zig"], ["O2", "O3", "Os"])
    return pytest.fixture(
        params=[
            pytest.param(build, id=str(build), marks=[] if build in QUICK else pytest.mark.full)
            for build in itertools.starmap(Build, builds)
        ]
    )


@_each_build(HOST)
def host_build(request):
    return request.param


@_each_build(*TRIPLES)
def arm_build(request):
    return request.param


@_each_build(HOST, *TRIPLES)
def any_build(request):
    return request.param


@pytest.fixture
def default_build():
    return Build(HOST, "gcc", "O3")
