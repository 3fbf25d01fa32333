"""Where tunings are kept between runs."""

import fcntl
import functools
import itertools
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from .._core import disk, documents, progress
from .._core.documents import INTEGER, TEXT
from .._core.errors import InvalidInput
from . import host, tunings

VARIABLE = "PYNQKEM_TUNING"
# Knobs are checked where they are used, so that another backend's do no harm.
_ENTRY = documents.record(
    dict.fromkeys(("machine", "backend", "scheme", "objective", "date"), TEXT)
    | {"tuning": documents.map_of(documents.map_of(INTEGER))},
    {"overlay": documents.or_null(TEXT)},
)
_FORMAT = documents.Format(
    "tuning file",
    documents.record({"entries": documents.list_of(_ENTRY)}),
    "`pynqkem tune --clear` sets it aside",
    kind="pynqkem tuning",
    limit_mib=4,
)
_PATIENCE_SECONDS = 10


class Unusable(InvalidInput):
    """The file is damaged, or a later release wrote it."""


@dataclass(frozen=True)
class StoredTuning:
    machine: str
    backend: str
    scheme: str
    overlay: str | None
    objective: str
    date: str
    tuning: tunings.Tuning

    @property
    def key(self) -> tuple[str, str, str, str | None]:
        return self.machine, self.backend, self.scheme, self.overlay


def this_machine() -> str:
    """Machines that share a home folder share a tuning only if they are alike."""
    return host.in_words(host.describe())


def location() -> Path | None:
    """None where the variable turns tuning off."""
    chosen = os.environ.get(VARIABLE, "")
    if chosen.lower() == "off":
        return None
    default = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "pynqkem", "tuning.json")
    return Path(os.path.expanduser(chosen or default))  # noqa: PTH111 - it never raises


def entries() -> list[StoredTuning]:
    path = location()
    if path is None or not os.path.exists(path):  # noqa: PTH110 - False where we may not look
        return []
    if not path.is_file():
        raise InvalidInput(f"{path} is not a plain file; {VARIABLE} must name one, or be `off`")
    try:
        # A first writer leaves the file empty for a moment.
        found = _FORMAT.load(path)["entries"] if path.stat().st_size else []
    except InvalidInput as error:
        raise Unusable(str(error)) from None
    return [
        StoredTuning(*(entry.get(field.name) for field in fields(StoredTuning))) for entry in found
    ]


def lookup(scheme: str, backend: str, overlay: str | None) -> tunings.Tuning:
    """For a KEM that is opening, which no trouble with the file may stop."""
    try:
        for entry in entries():
            if entry.key[1:] == (backend, scheme, overlay) and entry.machine == this_machine():
                with disk.blaming(location() or Path()):
                    return tunings.checked(entry.tuning, backend)
    except (InvalidInput, OSError) as error:
        _warn_once(f"Warning: batches run untuned: {error}")
    return {}


@functools.cache
def _warn_once(message: str) -> None:
    progress.report(message)  # A filter could turn one of Python's warnings into an error.


def require_writable() -> None:
    """Refuses now what ``store`` would refuse after the sweep."""
    entries()
    with _locked() as path, disk.Outputs(force=True) as outputs:
        outputs.add(path)


def store(entry: StoredTuning) -> Path:
    with _locked() as path:
        _write(path, [*(other for other in entries() if other.key != entry.key), entry])
    return path


def clear(is_meant: Callable[[StoredTuning], bool]) -> list[StoredTuning]:
    """Returns the entries that it removed."""
    if not any(map(is_meant, entries())):
        return []
    with _locked() as path:
        before = entries()
        _write(path, [entry for entry in before if not is_meant(entry)])
    return [entry for entry in before if is_meant(entry)]


def set_aside() -> Path:
    """Renames the file, and returns its new name."""
    with _locked() as path:
        names = (path.with_name(f"{path.name}.unusable-{number}") for number in itertools.count(1))
        return path.rename(next(name for name in names if not os.path.lexists(name)))


@contextmanager
def _locked() -> Iterator[Path]:
    """Readers need no lock, since the file is replaced whole."""
    path = location()
    if path is None:
        raise InvalidInput(f"{VARIABLE} is off, so no tuning can be stored")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = os.open(f"{path}.lock", os.O_RDONLY | os.O_CREAT, 0o666)
    except OSError as error:
        raise InvalidInput(
            f"cannot write {path}: {error.strerror}; {VARIABLE} chooses another file"
        ) from error
    try:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not _try_lock(lock):
            if time.monotonic() > deadline:
                raise InvalidInput(f"another program holds {path}.lock; `lslocks` names it")
            time.sleep(0.01)
        yield path
    finally:
        fcntl.flock(lock, fcntl.LOCK_UN)  # A forked child's copy would keep it.
        os.close(lock)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _write(path: Path, kept: list[StoredTuning]) -> None:
    document = {
        "kind": _FORMAT.kind,
        "format": _FORMAT.version,
        "entries": [asdict(entry) for entry in kept],
    }
    with disk.Outputs(force=True) as outputs:
        outputs.add(path)
        outputs.write(f"{json.dumps(document, indent=2)}\n".encode())
