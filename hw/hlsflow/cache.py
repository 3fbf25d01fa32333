"""A cache of build products, keyed by content and safe between threads and processes."""

import fcntl
import hashlib
import json
import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

from . import tools
from .errors import FlowError

_lock_files: dict[FileIO, int] = {}
"""Those that are open, each with its thread."""


def root() -> Path:
    """``$HLSFLOW_CACHE``, else ``hlsflow`` in the user's cache folder."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.path.realpath(os.environ.get("HLSFLOW_CACHE") or Path(user_cache, "hlsflow")))


def contents(*files: Path) -> Iterator[bytes]:
    return (file.read_bytes() for file in sorted(files))


def entry(kind: str, key: Iterable[bytes | str], build: Callable[[Path], None]) -> Path:
    """The folder for this key. If it is missing or damaged, ``build`` fills a new one."""
    digest = hashlib.sha256()
    for part in key:
        digest.update(hashlib.sha256(os.fsencode(part)).digest())
    folder = root() / kind / digest.hexdigest()[:32]
    if _is_whole(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _locked(folder.with_suffix(".lock")):
            if not _is_whole(folder):
                _fill(folder, build)
    except OSError as error:
        raise FlowError(
            f"cannot build in {root()}: {error}. HLSFLOW_CACHE chooses another folder."
        ) from error
    return folder


def _checksums(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in names}


def _is_whole(folder: Path) -> bool:
    """A library that was cut short would end the process that loads it."""
    try:
        listed = json.loads(folder.with_suffix(".sums").read_bytes())
        return folder.is_dir() and _checksums(folder, listed) == dict(listed)
    except (OSError, ValueError, TypeError, RecursionError):
        return False


def _fill(folder: Path, build: Callable[[Path], None]) -> None:
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        build(partial)
        files = (file for file in partial.rglob("*") if file.is_file() and not file.is_symlink())
        checksums = _checksums(partial, (str(file.relative_to(partial)) for file in files))
        shutil.rmtree(folder, ignore_errors=True)
        folder.with_suffix(".sums").write_text(json.dumps(checksums))
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    thread = threading.get_ident()
    with tools.NO_FORK:
        if any(file.name == path and owner == thread for file, owner in _lock_files.items()):
            raise FlowError("a signal handler needs the very build that it has interrupted")
        lock = FileIO(path, "w")
        _lock_files[lock] = thread
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        with tools.NO_FORK:
            _lock_files.pop(lock, None)
            lock.close()


def _close_inherited() -> None:
    """A lock lasts until every copy of its file is closed, and a child's would never be."""
    while _lock_files:
        _lock_files.popitem()[0].close()


os.register_at_fork(after_in_child=_close_inherited)
