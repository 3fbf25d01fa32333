"""A cache of build products, keyed by content and safe between threads and processes."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from .errors import FlowError


def root() -> Path:
    """``$HLSFLOW_CACHE``, else ``hlsflow`` in the user's cache folder."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HLSFLOW_CACHE") or user_cache / "hlsflow").resolve()


def contents(*files: Path) -> Iterator[bytes]:
    return (file.read_bytes() for file in sorted(files))


def entry(kind: str, key: Iterable[bytes | str], build: Callable[[Path], None]) -> Path:
    """The folder for this key. If there is none yet, ``build`` fills one, whole or not at all."""
    digest = hashlib.sha256()
    for part in key:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    folder = root() / kind / digest.hexdigest()[:32]
    try:
        if folder.is_dir():
            return folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.is_dir():
                _fill(folder, build)
    except OSError as error:
        raise FlowError(
            f"cannot build in {root()}: {error}. HLSFLOW_CACHE chooses another folder."
        ) from error
    return folder


def _fill(folder: Path, build: Callable[[Path], None]) -> None:
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        build(partial)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
