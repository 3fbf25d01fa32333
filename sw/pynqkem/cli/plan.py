"""A run of key exchanges over several schemes: how many each gets, and how long that takes."""

from collections.abc import Iterable, Iterator, Mapping

from .. import backends, progress, workload
from ..benchmark import OPERATIONS
from ..catalogue import Scheme

_LONG_SECONDS = 90


def announce(exchanges: Mapping[Scheme, int], backend: str, option: str | None = None) -> None:
    """Say beforehand that a simulation will take minutes. ``option`` would shorten it."""
    backends.require(backend)
    seconds = sum(
        workload.of(scheme).simulation_seconds(backend, count * len(OPERATIONS))
        for scheme, count in exchanges.items()
    )
    if seconds >= _LONG_SECONDS:
        advice = f" or lower {option}" if option else ""
        progress.report(
            f"This will take roughly {seconds / 60:.0f} minutes on {backend}."
            f" To shorten it, name fewer schemes{advice}."
        )


def numbered(schemes: list[Scheme]) -> Iterator[tuple[str, Scheme]]:
    """Each scheme after its place in the run, such as "[2/5]"."""
    for number, scheme in enumerate(schemes, start=1):
        yield f"[{number}/{len(schemes)}]", scheme


def shared(sizes: Iterable[int]) -> int | None:
    """The size that all schemes have, if there is one."""
    distinct = set(sizes)
    return distinct.pop() if len(distinct) == 1 else None
