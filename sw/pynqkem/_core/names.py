"""Matching the names that users type: of schemes, backends and overlays."""

import difflib
import re
import reprlib
from collections.abc import Iterable

from .errors import InvalidInput

_LONGEST_NAME = 64


def _key(name: str) -> str:
    return re.sub(r"[-_\s]", "", name).casefold()


def match(name: object, known: Iterable[str], what: str) -> str:
    """The known name that is meant, whatever its letter case, hyphens and underscores."""
    by_key = {_key(choice): choice for choice in known}
    everything = ", ".join(by_key.values())
    if not isinstance(name, str):
        raise InvalidInput(f"the {what} must be a name ({everything}), got {type(name).__name__}")
    key = _key(name)
    if key in by_key:
        return by_key[key]

    nearest = [by_key[near] for near in difflib.get_close_matches(key[:_LONGEST_NAME], by_key)]
    advice = f"did you mean {' or '.join(nearest)}?" if nearest else f"expected one of {everything}"
    shown = repr(name) if len(name) <= _LONGEST_NAME else reprlib.repr(name)
    raise InvalidInput(f"unknown {what} {shown}; {advice}")
