"""The settings under which a KEM runs each operation's batches. `pynqkem tune` chooses them."""

from collections.abc import Mapping

import numpy as np

from .._core import names
from .._core.errors import InvalidInput
from .._core.handle import Handle
from . import BACKENDS

IN_FLIGHT = "in_flight"
"""The rows of a batch that go to the backend at once."""
MAX_SETTING = 1 << 20
OPERATIONS = ("keygen", "encaps", "decaps")

Settings = Mapping[str, int]
Tuning = Mapping[str, Settings]
"""By operation. What is left out has its default."""


KNOBS = {name: dict(backend.knobs) for name, backend in BACKENDS.items() if backend.knobs}
"""By backend and name. The tuner tries every combination of their values."""


def checked(tuning: object, backend: str) -> dict[str, dict[str, int]]:
    """A copy, with proper names."""
    example = "such as {'encaps': {'in_flight': 16}}"
    if not isinstance(tuning, Mapping) or not all(isinstance(v, Mapping) for v in tuning.values()):
        raise InvalidInput(f"a tuning has settings for each operation, {example}")
    return {
        names.match(operation, OPERATIONS, "operation"): dict(
            _setting(name, value, backend) for name, value in settings.items()
        )
        for operation, settings in tuning.items()
    }


def _setting(name: object, value: object, backend: str) -> tuple[str, int]:
    knobs = KNOBS.get(backend, {})
    found = names.match(name, [IN_FLIGHT, *knobs], "setting")
    allowed = knobs[found].values if found in knobs else range(1, MAX_SETTING + 1)
    if isinstance(value, int | np.integer) and value is not True and int(value) in allowed:
        return found, int(value)
    words = f"one of {allowed}" if found in knobs else f"from 1 to {MAX_SETTING:,}"
    raise InvalidInput(f"{found} must be {words}, got {value!r:.40}")


def apply(handle: Handle, backend: str, settings: Settings) -> int | None:
    """Turns the backend's knobs, and returns the rows in flight if they are chosen."""
    for name, knob in KNOBS.get(backend, {}).items():
        knob.apply(handle, settings.get(name, knob.default))
    return settings.get(IN_FLIGHT)


def in_words(settings: Settings) -> str:
    """Such as "16 in flight, block_size 128"."""
    return ", ".join(
        f"{value:,} in flight" if name == IN_FLIGHT else f"{name} {value}"
        for name, value in settings.items()
    )
