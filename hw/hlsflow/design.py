"""What to build, and the files that it is made from."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .errors import CompileError, FlowError

Progress = Callable[[str], None]
"""Told the name of each slow step as it starts. A cached step says nothing."""

PACKAGE = Path(__file__).resolve().parent
INCLUDE = PACKAGE / "include"
HARNESS = PACKAGE / "harness"
# A wheel has the hand-written Verilog inside the package; a checkout has it alongside.
RTL = PACKAGE / "rtl" if (PACKAGE / "rtl").is_dir() else PACKAGE.parent / "rtl"

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_INCLUDE = re.compile(rb'#\s*include\s*["<]([^">\n]+)[">]')
_COMPUTED_INCLUDE = re.compile(rb"^[ \t]*#[ \t]*include[ \t]+\w", re.MULTILINE)


@dataclass(frozen=True)
class Design:
    """A C++ file, the name of its top-level function, and how to preprocess it."""

    source: Path
    top: str
    include_dirs: tuple[Path, ...] = ()
    defines: Mapping[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in (self.top, *self.defines):
            if not _IDENTIFIER.fullmatch(name):
                raise CompileError(f"{name!r} is not a C++ identifier")

    def preprocessor_flags(self) -> list[str]:
        """The ``-I`` and ``-D`` flags, without the folder that has the HLS headers."""
        return [f"-I{folder.resolve()}" for folder in self.include_dirs] + [
            f"-D{name}={int(value)}" for name, value in sorted(self.defines.items())
        ]

    def contents(self) -> Iterator[bytes]:
        """Everything that decides what the design is, and nothing that says where it lies."""
        if not self.source.is_file():
            raise CompileError(f"{self.source}: no such file")
        yield repr((self.top, sorted(self.defines.items()))).encode()
        files = [self.source.resolve()]
        for file in files:
            text = file.read_bytes()
            yield text
            if computed := _COMPUTED_INCLUDE.search(text):
                line = text.count(b"\n", 0, computed.start()) + 1
                raise CompileError(f"{file}:{line}: error: #include needs a name, not a macro")
            for name in _INCLUDE.findall(text):
                for folder in (file.parent, *self.include_dirs, INCLUDE):
                    header = (folder / os.fsdecode(name)).resolve()
                    if header.is_file() and header not in files:
                        files.append(header)

    def check_unchanged(self, contents: list[bytes]) -> None:
        """A file saved during a build would leave a product under the key of its old text."""
        if list(self.contents()) != contents:
            raise FlowError(f"{self.source} or a header changed while it was compiled; try again")
