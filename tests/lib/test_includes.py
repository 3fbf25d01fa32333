"""The folders of the C library include one another in one direction."""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

SOURCES = Path(__file__).parents[2] / "sw/lib/src"
_INCLUDE = re.compile(r'^#include "(\w+)/', re.MULTILINE)


def included_folders(root):
    """For each folder, the others from which its files include."""
    graph = {}
    for file in root.glob("*/**/*.*"):
        folder = file.relative_to(root).parts[0]
        graph.setdefault(folder, set()).update(set(_INCLUDE.findall(file.read_text())) - {folder})
    return graph


def test_there_is_no_cycle():
    order = list(TopologicalSorter(included_folders(SOURCES)).static_order())
    assert (order[0], order[-1]) == ("common", "open")


def test_only_the_opening_code_knows_the_kem_and_its_backends():
    graph = included_folders(SOURCES)
    assert graph["kem"] == {"common"}
    assert [folder for folder in graph if "kem" in graph[folder]] == ["open"]


def test_a_planted_cycle_is_found(tmp_path):
    for file, header in [("a/inner/one.c", "b/two.h"), ("b/two.cuh", "a/one.h")]:
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).write_text(f'#include "{header}"\n')
    with pytest.raises(CycleError):
        TopologicalSorter(included_folders(tmp_path)).prepare()
