"""Keeps every module path and name of an earlier release importable.

moves.json is the table. A key is an old ``module`` or ``module:name`` below ``pynqkem``, and its
value is the present one. A name with no entry of its own went with its module.

What went to the repository's scripts/ is found below ``_scripts``. A wheel carries it as data.
"""

import importlib
import json
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

MOVES: dict[str, str] = json.loads(Path(__file__).with_name("moves.json").read_bytes())
_ROOT = "pynqkem."
_SCRIPTS = "pynqkem._scripts"
_PACKAGE = Path(__file__).resolve().parent
# The modules that lost a name or a submodule.
_LOSERS = {old.partition(":")[0] if ":" in old else old.rpartition(".")[0] for old in MOVES}


def _present(module: str, name: str) -> tuple[ModuleType, str]:
    """Where an old module's name is now."""
    old = module.removeprefix(_ROOT)
    home, _, new = (MOVES.get(f"{old}:{name}") or f"{MOVES.get(old, old)}:{name}").partition(":")
    return importlib.import_module(_ROOT + home), new


def script(name: str) -> ModuleType:
    """A module of scripts/, for the released flags and calls that it serves."""
    return importlib.import_module(f"{_SCRIPTS}.{name}")


def lookup(module: str, name: str) -> Any:
    """For a name that the module does not have."""
    if f"{module}.{name}".removeprefix(_ROOT) in MOVES:
        return importlib.import_module(f"{module}.{name}")
    old = module.removeprefix(_ROOT)
    if old in MOVES or f"{old}:{name}" in MOVES:
        return getattr(*_present(module, name))
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _Reduced(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return lookup(self.__name__, name)

    @property
    def __all__(self) -> list[str]:
        """So that ``import *`` brings the old names too."""
        home, prefix = vars(_present(self.__name__, "")[0]), f"{self.__name__[len(_ROOT) :]}:"
        names = [name for name in home if not name.startswith("_")]
        return [*names, *(old.removeprefix(prefix) for old in MOVES if old.startswith(prefix))]

    def __dir__(self) -> list[str]:
        return list({*vars(_present(self.__name__, "")[0]), *self.__all__})


class _StandIn(_Reduced):
    """For a module that is gone. What is assigned to it reaches the present one."""

    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("__") or isinstance(value, _StandIn):
            super().__setattr__(name, value)
        else:
            setattr(*_present(self.__name__, name), value)

    def __delattr__(self, name: str) -> None:
        delattr(*_present(self.__name__, name))


class _ReducedLoader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Reduced(spec.name)


class Finder:
    """It goes first in ``sys.meta_path``, and is also the loader of the stand-ins."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == _SCRIPTS:
            folders = ModuleSpec(name, None, is_package=True)
            roots = _PACKAGE / "data", _PACKAGE.parent.parent  # of a wheel, and of a checkout
            folders.submodule_search_locations = [str(root / "scripts") for root in roots]
            return folders
        old = name.removeprefix(_ROOT)
        if old == name or (old not in MOVES and old not in _LOSERS):
            return None
        if old in MOVES:
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        others = (finder for finder in sys.meta_path if not isinstance(finder, Finder))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)))
        spec.loader = _ReducedLoader(name, str(spec.origin))
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        _present(module.__name__, "")


sys.meta_path.insert(0, Finder())
