"""Every flag, JSON key and C declaration of the first release is still there."""

import ctypes
import json
import os
import re
import runpy
import shlex
from collections import defaultdict
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from pynqkem._backends import FPGA
from pynqkem._core import native
from pynqkem.cli import main

HERE = Path(__file__).parent
HEADERS = HERE.parents[1] / "sw" / "lib" / "include"
outlines = runpy.run_path(str(HERE / "outlines.py"))
cuda_fixtures = runpy.run_path(str(HERE.parent / "cuda" / "conftest.py"))
emulated_build, use_library = cuda_fixtures["emulated_build"], cuda_fixtures["use_library"]
emulator = cuda_fixtures["emulator"]


def lines(name):
    return (HERE / name).read_text().splitlines()


@pytest.mark.parametrize("line", lines("flags.txt"), ids=lambda line: line.split()[0])
def test_a_released_command_takes_its_flags_and_needs_no_more(line):
    name, *words = line.split()
    released = dict(word.split("=") for word in words)
    found = outlines["flags"](main if name == "pynqkem" else main.commands[name])
    for flag, takes in released.items():
        assert found.get(flag) in (takes, takes.removeprefix("required-")), flag
    assert [flag for flag in found.keys() - released.keys() if "required" in found[flag]] == []


@pytest.mark.parametrize("header", sorted({line.split()[0] for line in lines("declarations.txt")}))
def test_a_released_header_has_its_declarations_and_the_library_their_symbols(header):
    pairs = (line.split(" ", 1) for line in lines("declarations.txt"))
    released = [declaration for name, declaration in pairs if name == header]
    found = outlines["declarations"]((HEADERS / header).read_text())
    assert [each for each in released if each not in found] == []

    library = ctypes.CDLL(str(native.installed("pynqkem")))
    functions = re.findall(r"^PQK_API .*?(\w+)\(", "\n".join(released), re.MULTILINE)
    assert functions
    assert [name for name in functions if not hasattr(library, name)] == []


@pytest.fixture
def amd_tools(tmp_path, monkeypatch):
    stand_in = shlex.quote(str(HERE.parent / "vendor" / "vivado" / "stand_in.tcl"))
    for name in ("vivado", "vitis-run"):
        (tmp_path / name).write_text(f'#!/bin/sh\nexec tclsh {stand_in} "$@"\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)


@pytest.fixture
def mock_board(monkeypatch):
    """tests/on_pynq runs `load` with the real pynq package. Here only its keys matter."""
    monkeypatch.setattr(type(FPGA), "require", lambda backend: None)
    monkeypatch.setattr("pynqkem.cli.load.PynqBoard", lambda bit: MagicMock(clock_mhz=100.0))


def released_documents():
    """A paragraph of keys.txt is a command line, with any fixtures after `#`, and its keys.

    Each further line is a path, a type, and the keys below that path which have that type.
    """
    for paragraph in (HERE / "keys.txt").read_text().strip().split("\n\n"):
        head, *rows = paragraph.splitlines()
        line, _, needs = head.partition(" # ")
        types = defaultdict(set)
        for parent, kind, *names in map(shlex.split, rows):
            for name in names:
                types[f"{parent.rstrip('.')}.{name}"].add(kind)
        marks = [pytest.mark.full] if "full" in needs.split() else []
        fixtures = [name for name in needs.split() if name != "full"]
        yield pytest.param(line, fixtures, dict(types), id=line, marks=marks)


@pytest.mark.parametrize(("line", "fixtures", "released"), list(released_documents()))
def test_a_released_document_has_its_keys(samples, cli, request, line, fixtures, released):
    for name in fixtures:
        request.getfixturevalue(name)
    result = cli(*line.split(), "--json")
    assert result.stdout, result.stderr
    document, found = json.loads(result.stdout), defaultdict(set)
    assert (document["format"], document["command"]) == (1, line.split()[0])
    for path, kind in outlines["keys"](document):
        found[path].add(kind)
    assert [path for path in released if path not in found] == []
    assert {path: found[path] for path in released if not found[path] <= released[path]} == {}
