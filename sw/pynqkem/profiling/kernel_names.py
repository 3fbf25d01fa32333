"""Which kernel each task belongs to. The names are the ``// @kernel`` marks in the C++."""

from collections.abc import Sequence

from hlsflow.probes import ProbedTask

PACKING, CONTROL = "Packing", "Control"


def function_of(task: str) -> str:
    return task.rpartition("_")[0]


def is_buffer(task: str) -> bool:
    """It steps to fill and to drain, so its steps overstate its work."""
    return function_of(task) == "reorder"


def kernels_of(tasks: Sequence[ProbedTask]) -> list[str]:
    """A task with no mark is a kernel of its own."""
    return [task.kernel or task.name for task in tasks]
