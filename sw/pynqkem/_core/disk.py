"""Reading a file of bounded size, and writing files all together or not at all."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .errors import InvalidInput

PathArgument = str | os.PathLike[str]
_MARK_BYTES = 8 << 20


def as_path(name: object) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise InvalidInput(f"expected the path of a file, got {type(name).__name__}")
    text = os.fsdecode(name)
    if text in ("", "-") or "\0" in text or text.endswith(os.sep):
        what = ", which names a folder" if text.endswith(os.sep) else ""
        raise InvalidInput(f"expected the path of a file, got {text!r}{what}")
    # Unlike Path's, this function leaves a name alone if it has no such user.
    return Path(os.path.expanduser(text))  # noqa: PTH111


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Puts the file's name before a complaint about its content."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None


@contextmanager
def _trying(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"cannot {action} {path}: {error.strerror}") from error
    except RuntimeError as error:  # a loop of links
        raise InvalidInput(f"cannot {action} {path}: {error}") from error


def read(path: Path, what: str, limit_mib: float) -> bytes:
    """The whole file, which may be a pipe."""
    limit = int(limit_mib * 2**20)
    with _trying("read", path), path.open("rb") as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        most = f"{limit_mib} MiB" if limit_mib >= 1 else f"{limit:,} bytes"
        raise InvalidInput(f"{path}: too large for {what}; the limit is {most}")
    return data


def as_text(data: bytes) -> str:
    """A stray byte is harmless in a comment, and is refused by the parser elsewhere."""
    return data.decode("utf-8-sig", errors="replace")


@dataclass(frozen=True)
class Kind:
    """What an option writes, and so may replace unasked."""

    noun: str
    mark: bytes
    """A regular expression that is found in the first few megabytes of such a file."""

    def has(self, path: Path) -> bool:
        """An empty file counts, since a script may have reserved the name."""
        with path.open("rb") as stream:
            start = stream.read(_MARK_BYTES)
        return not start or re.search(self.mark, start) is not None


@dataclass(frozen=True)
class _Output:
    path: Path
    """As the user gave it."""
    target: Path
    existed: bool
    mode: int
    scratch: Path
    """A private folder beside the target."""


class Outputs(ExitStack):
    """Files that appear together. ``add`` refuses a bad place before any slow work."""

    def __init__(self, force: bool, inputs: Iterable[Path] = ()) -> None:
        super().__init__()
        self._force = force
        self._inputs = list(inputs)
        self._outputs: list[_Output] = []

    def add(self, path: Path, *, secret: bool = False, replaces: Kind | None = None) -> Path:
        """Returns the draft's path, for content that another program writes."""
        with _trying("write", path):
            target = path.resolve()
            if any(_same_file(target, other) for other in self._inputs):
                raise InvalidInput(f"cannot write {path}: it is also the input")
            if any(_same_file(target, other.target) for other in self._outputs):
                raise InvalidInput(f"cannot write {path}: both outputs are the same file")
            if path.exists() and not target.is_file():
                what = "a folder" if target.is_dir() else "not a plain file"
                raise InvalidInput(f"cannot write {path}: it is {what}")
            if os.path.lexists(path) and not self._force:
                if replaces is None:
                    raise InvalidInput(f"{path} already exists; --force overwrites it")
                if target.exists() and not replaces.has(target):
                    raise InvalidInput(
                        f"{path} already exists, and is not {replaces.noun}; --force overwrites it"
                    )
            folder = tempfile.TemporaryDirectory(prefix=".pynqkem-", dir=target.parent)
            scratch = Path(self.enter_context(folder))
            mode = 0o600 if secret else 0o666
            self._outputs.append(_Output(path, target, target.exists(), mode, scratch))
        return scratch / "new"

    def write(self, *contents: bytes, then: Callable[[], object] | None = None) -> None:
        """Give each file its content, in the order of ``add``. If ``then`` fails, all is undone."""
        for output, content in zip(self._outputs, contents, strict=True):
            with _trying("write", output.path):
                _create(output.scratch / "new", content, output.mode)
        _publish(self._outputs, then)

    def publish(self) -> None:
        _publish(self._outputs)


def _same_file(a: Path, b: Path) -> bool:
    return a == b or (a.exists() and b.exists() and a.samefile(b))


def _create(path: Path, content: bytes, mode: int) -> None:
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _publish(outputs: Sequence[_Output], then: Callable[[], object] | None = None) -> None:
    with ExitStack() as undo:
        for output in outputs:
            with _trying("write", output.path):
                if not output.existed:
                    # This fails if another program has taken the name meanwhile.
                    output.target.touch(output.mode, exist_ok=False)
                    undo.callback(output.target.unlink)
                elif then or output is not outputs[-1]:
                    old = output.target.replace(output.scratch / "old")
                    undo.callback(old.replace, output.target)
                (output.scratch / "new").replace(output.target)
        if then:
            then()
        undo.pop_all()
