"""Writing a file whole, or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InvalidInput


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write, which takes the place of ``path`` if the block ends well.

    A place that cannot be written is refused on entry, before any slow work.
    """
    try:
        target = path.resolve()
        if target.exists() and not target.is_file():
            raise InvalidInput(f"cannot write {path}: it is not a plain file")
        folder = tempfile.TemporaryDirectory(prefix=".pynqkem-", dir=target.parent)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from error
    except RuntimeError as error:  # a loop of links
        raise InvalidInput(f"cannot write {path}: {error}") from error
    with folder:
        draft = Path(folder.name, target.name)
        yield draft
        draft.replace(target)
