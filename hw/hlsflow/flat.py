"""A design's network written again as one function: every stream, and then every task.

Vitis HLS wants a task declared after the regions that feed it and before those that it feeds, which
no feedback through a nested network allows. Tasks in a single region may stand in any order.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from . import cache, tools
from .design import PACKAGE, Design, Progress
from .errors import CompileError
from .lowering.clang import emit_llvm
from .lowering.declarations import Argument, Declaration, declarations
from .lowering.network import Network, Stream, Task

_PORTS = ("requests", "responses")


def flat_top(design: Design) -> str:
    return f"{design.top}_flat"


def flat_source(design: Design, *, progress: Progress | None = None) -> str:
    """C++ that defines ``flat_top(design)``, to be compiled after the design's own source."""
    tools.require(tools.lowering_obstacle())
    contents = list(design.contents())

    def build(folder: Path) -> None:
        if progress:
            progress(f"Writing {design.top} as one region of tasks")
        text = _Region(flat_top(design), *declarations(design)).text()
        _check_it_compiles(design, text, folder)
        design.check_unchanged(contents)
        (folder / "flat.hpp").write_text(text, encoding="utf-8")

    code = cache.contents(Path(__file__), *PACKAGE.glob("lowering/*.py"))
    key: list[bytes | str] = [*contents, *code, str(tools.package_versions("ziglang"))]
    return (cache.entry("flat", key, build) / "flat.hpp").read_text(encoding="utf-8")


def _check_it_compiles(design: Design, text: str, folder: Path) -> None:
    """A lambda, a private function and a local class have no name that holds outside."""
    whole = folder / "whole.cpp"
    whole.write_text(f"#include <{design.source.name}>\n{text}", encoding="utf-8")
    folders = (*design.include_dirs, design.source.parent)
    try:
        emit_llvm(replace(design, source=whole, include_dirs=folders))
    except CompileError as error:
        reason = str(error).partition("error: ")[2].partition("\n")[0]
        problem = "a task or a type cannot be named outside its network"
        raise CompileError(f"{design.source}: error: {problem}: {reason}") from None
    whole.unlink()


class _Region:
    def __init__(self, top: str, network: Network, tasks: Mapping[Task, Declaration]) -> None:
        self._top, self._tasks = top, tasks
        self._taken: Counter[str] = Counter(_PORTS)
        self._names = dict(zip((network.input, network.output), _PORTS, strict=True))
        self._variables: dict[Stream, str] = {}  # by the first stream of each
        arguments = [each for task in tasks for each in self._used(task)]
        # Arrays go first, since other tasks take their elements one by one.
        for argument in sorted(arguments, key=lambda each: not each.bounds):
            if argument.streams[0] not in self._names:
                self._declare(argument)
        self._order = [stream for stream in network.streams if stream in self._variables]

    def _used(self, task: Task) -> list[Argument]:
        """Without the streams that this design leaves idle, which Vitis refuses as channels."""
        used = []
        for argument in self._tasks[task].arguments:
            busy = [task in (stream.reader, stream.writer) for stream in argument.streams]
            if any(busy) and not all(busy):
                raise CompileError(
                    f"{task.location}: error: a task uses only a part of an array of streams"
                )
            used += [argument] if all(busy) else []
        return used

    def _fresh(self, name: str) -> str:
        name = re.split(r"\W", name)[0] or "unnamed"
        self._taken[name] += 1
        return name if self._taken[name] == 1 else self._fresh(f"{name}_{self._taken[name]}")

    def _declare(self, argument: Argument) -> None:
        first = argument.streams[0]
        if argument.bounds.count("[") > 1:
            raise CompileError(f"{first.location}: error: a task takes a grid of streams")
        name = self._fresh(first.name.removesuffix("_0") if argument.bounds else first.name)
        for index, stream in enumerate(argument.streams):
            self._names[stream] = f"{name}[{index}]" if argument.bounds else name
        self._variables[first] = f"{_stream_type(argument)} {name}" + (
            argument.bounds or f'("{name}")'
        )

    def _name(self, argument: Argument) -> str:
        name = self._names[argument.streams[0]]
        return name.removesuffix("[0]") if argument.bounds else name

    def text(self) -> str:
        adapters: list[str] = []
        launches = []
        for task, declaration in self._tasks.items():
            function, used = f"::{declaration.function}", self._used(task)
            if len(used) < len(declaration.arguments):
                function = self._fresh(f"{_stem(task)}_in_use")
                adapters += _adapter(function, declaration, used)
            words = [function, *map(self._name, used)]
            launches.append(
                _call(f"  hls_thread_local hls::task {self._fresh(_stem(task) + '_task')}", words)
            )
        ports = [f"hls::stream<ap_axiu<64, 0, 0, 0> >& {port}" for port in _PORTS]
        lines = [
            "// The design's streams and tasks as one region. hlsflow wrote this file.",
            "",
            *adapters,
            _call(f"void {self._top}", ports, " {"),
            *(f"#pragma HLS interface mode=axis port={port}" for port in _PORTS),
            "#pragma HLS interface mode=ap_ctrl_none port=return",
            "#pragma HLS dataflow",
            *(f"  hls_thread_local {self._variables[stream]};" for stream in self._order),
            "",
            *launches,
            "}",
        ]
        return "\n".join(lines) + "\n"


def _stem(task: Task) -> str:
    return re.split(r"\W", task.name)[0]


def _stream_type(argument: Argument) -> str:
    return f"hls::stream<{argument.item_type}, {argument.streams[0].depth}>"


def _adapter(name: str, declaration: Declaration, used: list[Argument]) -> Iterator[str]:
    """A task that takes only the streams in use, and keeps the idle ones to itself."""
    parameters, idle, names = [], [], []
    for number, argument in enumerate(declaration.arguments):
        names.append(f"{_stream_stem(argument)}_{number}")
        if argument not in used:
            idle.append(
                f"  hls_thread_local {_stream_type(argument)} {names[-1]}{argument.bounds};"
            )
        elif argument.bounds:
            parameters.append(f"{_stream_type(argument)} {names[-1]}{argument.bounds}")
        else:
            parameters.append(f"hls::stream<{argument.item_type} >& {names[-1]}")
    yield _call(f"void {name}", parameters, " {")
    yield "#pragma HLS pipeline II=1 style=flp"
    yield from idle
    yield _call(f"  ::{declaration.function}", names)
    yield "}\n"


def _stream_stem(argument: Argument) -> str:
    return re.split(r"\W", argument.streams[0].name)[0]


def _call(head: str, words: Iterable[str], end: str = ";") -> str:
    """Lines break only between arguments."""
    arguments = ", ".join(word.replace(" ", "\0") for word in words)
    lines = textwrap.wrap(arguments, 94, break_long_words=False, break_on_hyphens=False)
    return f"{head}(" + "".join(f"\n      {line}" for line in lines).replace("\0", " ") + f"){end}"
