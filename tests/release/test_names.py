"""Every module, name and parameter of the first release is still there."""

import importlib
import runpy
from functools import reduce
from pathlib import Path

import pytest

HERE = Path(__file__).parent
parameters = runpy.run_path(str(HERE / "names.py"))["parameters"]
RELEASED = {}
for module, *rest in map(str.split, (HERE / "names.txt").read_text().splitlines()):
    RELEASED.setdefault(module, []).extend([rest] if rest else [])


def takes_the_calls_of(old, new):
    def bare(words):
        return [word.strip(":=") for word in words]

    positional = [word for word in old if word[0] not in ":*"]
    needed = [word for word in new if word[0] != "*" and word[-1] != "="]
    return (
        bare(positional) == [word.rstrip("=") for word in new[: len(positional)]]
        and set(bare(old)) <= set(bare(new))
        and set(bare(needed)) <= {word.lstrip(":") for word in old}
    )


def test_the_comparison_of_parameters():
    assert takes_the_calls_of(["a", "b=", ":c"], ["a", "b=", "c=", ":d="])
    for new in (["b", "a"], ["a", "b"], ["a"], ["a", "b=", ":c"], ["a", ":b="]):
        assert not takes_the_calls_of(["a", "b="], new)


@pytest.mark.parametrize("module", RELEASED)
def test_a_released_module_has_its_names(module):
    found, faults = importlib.import_module(module), []
    for name, *old in RELEASED[module]:
        try:
            new = parameters(reduce(getattr, name.split("."), found))
        except AttributeError:
            faults.append(f"{name} is gone")
        else:
            if not takes_the_calls_of(old, new):
                faults.append(f"{name} took {old}, and takes {new}")
    assert faults == []


def test_a_star_import_brings_the_released_names():
    lost = []
    for module, entries in RELEASED.items():
        brought = {}
        exec(f"from {module} import *", brought)
        lost += [f"{module}.{name}" for name, *_ in entries if name.split(".")[0] not in brought]
    assert lost == []
