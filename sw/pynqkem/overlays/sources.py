"""Where the hardware's sources lie, and the hashes of them that manifests and results hold.

Stored files depend on these hashes, so unlike the keys of hlsflow's cache they must never change.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has hls/, hw/ and overlays/ inside the package; a checkout has them at its root.
_IS_WHEEL = (_PACKAGE / "data").is_dir()
_DATA = _PACKAGE / "data" if _IS_WHEEL else _PACKAGE.parents[1]
HLS = _DATA / "hls"
HW = _DATA / "hw"
OVERLAYS = _DATA / "overlays"
_HLSFLOW = _PACKAGE.with_name("hlsflow") if _IS_WHEEL else HW / "hlsflow"
_SHELL = (_HLSFLOW if _IS_WHEEL else HW) / "rtl" / "shell"

_INCLUDE = re.compile(rb'#\s*include\s*["<]([^">\n]+)[">]')


class Sources(Protocol):
    """The fields of an ``hlsflow.Design``."""

    @property
    def source(self) -> Path: ...
    @property
    def top(self) -> str: ...
    @property
    def include_dirs(self) -> tuple[Path, ...]: ...
    @property
    def defines(self) -> Mapping[str, int]: ...


def shell_files() -> list[Path]:
    return sorted(_SHELL.glob("*.v"))


def shell_hash() -> str:
    return _hash_of(file.read_bytes() for file in shell_files())


def source_hash(design: Sources) -> str:
    """Of the top level's name, the parameters, the source and its headers, with any line ends."""
    return _hash_of([repr((design.top, sorted(design.defines.items()))).encode(), *_texts(design)])


def _texts(design: Sources) -> Iterator[bytes]:
    files = [design.source.resolve()]
    for file in files:
        yield (text := file.read_bytes())
        folders = (file.parent, *design.include_dirs, _HLSFLOW / "include")
        for name in map(os.fsdecode, _INCLUDE.findall(text)):
            headers = dict.fromkeys((folder / name).resolve() for folder in folders)
            files += [header for header in headers if header.is_file() and header not in files]


def _hash_of(texts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for content in texts:
        digest.update(hashlib.sha256(content.replace(b"\r\n", b"\n")).digest())
    return digest.hexdigest()
