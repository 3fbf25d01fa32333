"""The commands that a board runs need nothing of the laboratory."""

import subprocess
import sys

LABORATORY = """results published plots report cosim bench profiling targets tuning energy build
sweep studies"""


def test_they_import_only_the_runtime():
    modules = ", ".join(f"pynqkem.cli.{name}" for name in ("kat", "keys", "listing", "load"))
    program = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    unwanted = {"hlsflow", "xc7", *(f"pynqkem.{name}" for name in LABORATORY.split())}
    assert unwanted.intersection(loaded) == set()
