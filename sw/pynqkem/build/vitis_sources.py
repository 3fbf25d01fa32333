"""A design's C++ as one tree, which compiles anywhere with a single include folder."""

import os
import posixpath
import re
from pathlib import Path, PurePosixPath

import hlsflow

from .._core.errors import InvalidInput

ENTRY = "design.cpp"
_OWN = "own"
_INCLUDE = re.compile(rb'#\s*include\s*["<]([^">\n]+)[">]')


def gather(design: hlsflow.Design) -> dict[str, bytes]:
    """Each file by its place in the tree. ENTRY sets the parameters and includes the rest.

    A file from an include folder keeps its path there, and the others go under own/.
    """
    list(design.contents())  # refuses a missing source, and an #include of a macro
    roots = [folder.resolve() for folder in design.include_dirs]
    source = design.source.resolve()
    includes = _follow(source, roots)
    places = _place(list(includes), roots)
    for file, headers in includes.items():
        for name, header in headers.items():
            beside = posixpath.join(posixpath.dirname(places[file]), name)
            if places[header] not in map(posixpath.normpath, (beside, name)):
                raise InvalidInput(
                    f'{file}: "{name}" would not be found in a copy of the sources;'
                    f' include it as "{places[header]}"'
                )
    lines = [f"#define {name} {int(value)}" for name, value in sorted(design.defines.items())]
    entry = "\n".join([*lines, f'#include "{places[source]}"', ""])
    return {ENTRY: os.fsencode(entry)} | {places[file]: file.read_bytes() for file in places}


def _follow(source: Path, roots: list[Path]) -> dict[Path, dict[str, Path]]:
    """What each file includes. A header that is nowhere here is the tool's own."""
    files = [source]
    includes: dict[Path, dict[str, Path]] = {}
    for file in files:
        includes[file] = {}
        for name in map(os.fsdecode, _INCLUDE.findall(file.read_bytes())):
            candidates = ((folder / name).resolve() for folder in (file.parent, *roots))
            if header := next(filter(Path.is_file, candidates), None):
                includes[file][name] = header
                if header not in files:
                    files.append(header)
    return includes


def _place(files: list[Path], roots: list[Path]) -> dict[Path, str]:
    places = {
        file: file.relative_to(root).as_posix()
        for root in reversed(roots)
        for file in files
        if file.is_relative_to(root)
    }
    if own := [file for file in files if file not in places]:
        base = os.path.commonpath([file.parent for file in own])
        places |= {file: str(PurePosixPath(_OWN, *file.relative_to(base).parts)) for file in own}
    return places
