"""A module of LLVM IR. Functions, globals and types are parsed when they are first needed."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .llvm_syntax import Instruction, Line, Operand, unescape
from .llvm_types import Type
from .unsupported import UnsupportedError

_NAME = r'(?:"[^"]*"|[-\w.$]+)'
_TYPE = re.compile(rf"^(%{_NAME}) = type (.*)$", re.MULTILINE)
_GLOBAL = re.compile(rf"^(@{_NAME}) = ([^\n]*?)\b(global|constant) (.*)$", re.MULTILINE)
_FUNCTION = re.compile(rf"^define [^@\n]*(@{_NAME})(\([^\n]*)\n(.*?)^\}}", re.MULTILINE | re.DOTALL)
_METADATA = re.compile(r"^(!\d+) = (.*)$", re.MULTILINE)
_PARAMETER = re.compile(rf"(?<= )%{_NAME}(?=[,)])")
_DEBUG = re.compile(r"!dbg (!\d+)")
_DEBUG_RECORD = re.compile(r"^ +#dbg_.*\n", re.MULTILINE)
_EXIT = ""


@dataclass(frozen=True)
class Location:
    file: Path
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass
class Function:
    parameters: list[str]
    blocks: dict[str, list[Instruction]]
    location: str | None

    @cached_property
    def joins(self) -> dict[str, str | None]:
        """For each block, the first that all paths from it reach; None if that is the exit."""
        successors = {
            label: [_EXIT] if block[-1].op == "ret" else block[-1].labels
            for label, block in self.blocks.items()
        }
        everything = frozenset(successors) | {_EXIT}
        after = dict.fromkeys(successors, everything) | {_EXIT: frozenset([_EXIT])}
        changed = True
        while changed:
            changed = False
            for label in reversed(successors):
                common = everything.intersection(*(after[s] for s in successors[label])) | {label}
                changed |= common != after[label]
                after[label] = common
        return {
            label: max(after[label] - {label}, key=lambda other: len(after[other])) or None
            for label in successors
        }


class Module:
    def __init__(self, text: str) -> None:
        self._type_texts = dict(_TYPE.findall(text))
        self._global_texts = {name: rest for name, *rest in _GLOBAL.findall(text)}
        self._function_texts = {name: rest for name, *rest in _FUNCTION.findall(text)}
        self._metadata: dict[str, str] = dict(_METADATA.findall(text))
        self._types: dict[str, Type] = {}
        self._functions: dict[str, Function] = {}
        self.thread_locals = set(self._listed_in("@llvm.global.annotations"))

    def _listed_in(self, table: str) -> list[str]:
        return re.findall(f"@{_NAME}", self._global_texts.get(table, [""])[-1])

    def _named_type(self, name: str) -> Type:
        if name.lstrip('%"').startswith("union."):
            raise UnsupportedError("unions are not supported")
        if name not in self._types:
            self._types[name] = Line(self._type_texts[name], self._named_type).type()
        return self._types[name]

    def is_variable(self, name: str) -> bool:
        return name in self._global_texts

    def variable(self, name: str) -> tuple[Operand, bool]:
        """A global's initial value, and whether it is constant."""
        linkage, kind, text = self._global_texts[name]
        if "external" in linkage:
            raise UnsupportedError("an extern variable has no value here")
        return Line(text, self._named_type).operand(), kind == "constant"

    def start_up_code(self) -> list[Function]:
        """The functions that would run before main, to initialise globals."""
        listed = self._listed_in("@llvm.global_ctors")
        initialisers = [s for s in self._function_texts if s.startswith("@__cxx_global_var_init")]
        return [found for name in initialisers + listed if (found := self.function(name))]

    def find_function(self, source_name: str) -> str | None:
        """The symbol of the function outside any namespace that has this name in C++."""
        mangled = f"@_Z{len(source_name)}{source_name}"
        names = (s for s in self._function_texts if s.startswith(mangled) or s[1:] == source_name)
        return next(names, None)

    def function(self, name: str) -> Function | None:
        if name not in self._functions and name in self._function_texts:
            self._functions[name] = self._parse_function(*self._function_texts[name])
        return self._functions.get(name)

    def _parse_function(self, head: str, body: str) -> Function:
        blocks: dict[str, list[Instruction]] = {}
        # A switch is the one instruction that spans lines.
        for text in re.sub(r"\n(?=    |  \])", " ", _DEBUG_RECORD.sub("", body)).splitlines():
            if text.startswith(" "):
                blocks[next(reversed(blocks))].append(self._parse_instruction(text, body))
            elif text:
                blocks["%" + text.split(":")[0]] = []
        return Function(_PARAMETER.findall(head), blocks, _debug_reference(head))

    def _parse_instruction(self, text: str, body: str) -> Instruction:
        location = _debug_reference(text)
        try:
            instruction = Line(text, self._named_type).instruction()
        except UnsupportedError as error:
            # It is an error only if it is reached. A declaration takes the line of its first use.
            instruction = Instruction("unsupported", detail=str(error))
            if " = alloca " in text:
                use = re.search(rf"{re.escape(text.split()[0])}[,)].*!dbg.*", body)
                location = use and _debug_reference(use[0])
        instruction.location = location
        return instruction

    def _field(self, node: str, name: str) -> str:
        found = re.search(rf'\b{name}: (?:"([^"]*)"|([^,)]*))', self._metadata[node])
        return os.fsdecode(unescape(found[1] or found[2] or "")) if found else ""

    def source_name(self, function: Function) -> str:
        return self._field(function.location, "name") if function.location else ""

    def full_name(self, function: Function) -> str:
        """With its namespaces, classes and template arguments, as C++ would spell it."""
        names, scope = [], function.location
        while scope:
            names.append(self._field(scope, "name"))
            scope = self._field(scope, "scope").replace("null", "")
        return "::".join(filter(None, reversed(names))).replace("(anonymous namespace)::", "")

    def locate(self, node: str) -> Location:
        scope = node
        while not self._field(scope, "file"):
            scope = self._field(scope, "scope")
        file = self._field(scope, "file")
        path = Path(self._field(file, "directory")) / self._field(file, "filename")
        return Location(path, int(self._field(node, "line") or 0))


def _debug_reference(text: str) -> str | None:
    found = _DEBUG.search(text)
    return found[1] if found else None
