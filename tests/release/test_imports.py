"""Old paths lead to the present code, and a program loads only what it uses.

Most of these run in a new interpreter, since what is already imported would hide a fault.
"""

import importlib
import pickle
import subprocess
import sys

import pytest

import pynqkem
from pynqkem._moves import MOVES
from pynqkem.cli import main

LABORATORY = (
    "results published plots report cosim bench profiling targets tuning energy build sweep studies"
    " cli notebooks"
)


def modules_after(program):
    """The program must succeed."""
    report = "import sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", f"{program}\n{report}"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return set(done.stderr.splitlines()[-1].split())


@pytest.mark.parametrize(
    "statement",
    [
        "from pynqkem.errors import InvalidInput",
        "from pynqkem.errors import *",
        "from pynqkem import errors; InvalidInput = errors.InvalidInput",
        "import pynqkem.errors; InvalidInput = pynqkem.errors.InvalidInput",
        "import pynqkem; InvalidInput = pynqkem.errors.InvalidInput",
    ],
)
def test_each_way_to_import_from_an_old_module(statement):
    modules_after(f"{statement}\nimport pynqkem\nassert InvalidInput is pynqkem.InvalidInput")


@pytest.mark.parametrize(
    "statement",
    [
        "from pynqkem.synth import Report",
        "from pynqkem.synth import *",
        "import pynqkem; Report = pynqkem.synth.Report",
    ],
)
def test_each_way_to_import_a_renamed_class(statement):
    present = "from pynqkem.overlays.reports import AreaReport"
    modules_after(f"{statement}\n{present}\nassert Report is AreaReport")


def test_an_old_package_leads_to_its_old_modules():
    modules_after(
        "import pynqkem\n"
        "from pynqkem._core import disk\n"
        "assert pynqkem.formats.disk.Outputs is disk.Outputs"
    )


def test_each_entry_of_the_table_leads_to_the_present_thing():
    for old, new in MOVES.items():
        (old_module, _, old_name), (module, _, name) = old.partition(":"), new.partition(":")
        present = importlib.import_module(f"pynqkem.{module}")
        found = importlib.import_module(f"pynqkem.{old_module}")
        assert new not in MOVES, f"{old} leads to another move"
        if name:
            assert getattr(found, old_name) == getattr(present, name), old


def test_an_assignment_through_an_old_path_reaches_the_present_module():
    modules_after(
        "import pynqkem\n"
        "pynqkem.errors.DeviceError = KeyError\n"
        "assert pynqkem._core.errors.DeviceError is pynqkem.errors.DeviceError is KeyError"
    )


def test_a_mock_through_an_old_path_is_undone():
    modules_after(
        "import pynqkem, unittest.mock\n"
        "with unittest.mock.patch('pynqkem.errors.DeviceError', KeyError):\n"
        "    assert pynqkem._core.errors.DeviceError is KeyError\n"
        "assert pynqkem._core.errors.DeviceError is pynqkem.DeviceError"
    )


@pytest.mark.parametrize(
    "path", ["pynqkem.catalogue Scheme", "pynqkem.synth Report", "pynqkem.known_answers Result"]
)
def test_a_pickle_finds_a_class_by_its_old_path(path):
    module, name = path.split()
    found = pickle.loads(f"c{module}\n{name}\n.".encode())
    assert found is getattr(importlib.import_module(module), name)
    assert pickle.loads(pickle.dumps(found)) is found


def test_a_pickled_object_of_the_release_opens():
    written = (
        b"ccopy_reg\n_reconstructor\n(cpynqkem.figures\nFigure\nc__builtin__\nobject\nNtR"
        b"(dVvalue\nF1.5\nsVsource\nVsimulated\nsVroute\nVopen\nsb."
    )
    assert pickle.loads(written) == pynqkem.figures.Figure(1.5, "simulated", "open")


@pytest.mark.parametrize("module", ["pynqkem", "pynqkem.formats", "pynqkem.known_answers"])
def test_an_unknown_name_is_the_usual_error(module):
    with pytest.raises(AttributeError, match="has no attribute 'nothing'"):
        _ = importlib.import_module(module).nothing
    with pytest.raises(ModuleNotFoundError, match=f"'{module}.nothing'"):
        importlib.import_module(f"{module}.nothing")


def test_a_kem_in_software_loads_only_the_runtime():
    loaded = modules_after(
        "import pynqkem\n"
        "with pynqkem.KEM('ML-KEM-768', 'cpu') as kem:\n"
        "    pks, sks = kem.keygen_batch(2)\n"
        "    kem.decaps_batch(sks, kem.encaps_batch(pks)[0])"
    )
    unwanted = {"click", "rich", "hlsflow", "xc7", *(f"pynqkem.{n}" for n in LABORATORY.split())}
    assert "pynqkem.kem" in loaded
    assert loaded & unwanted == set()


@pytest.mark.parametrize("line", ["list", "kat Kyber512 --count 1", "bench Kyber512 --batch 1"])
def test_the_command_line_loads_only_the_command_that_is_run(line):
    modules = {name: command.callback.__module__ for name, command in main.commands.items()}
    loaded = modules_after(
        f"from pynqkem.cli import main\nmain({line.split()}, standalone_mode=False)"
    )
    assert loaded & set(modules.values()) == {modules[line.split()[0]]}
    assert loaded & {"matplotlib", "distributed", "xc7"} == set()
