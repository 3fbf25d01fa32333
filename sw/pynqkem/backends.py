"""Where a KEM can run, and what each place needs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import hlsflow

from . import decoded, names, overlays, progress
from .board import SimulatedBoard
from .catalogue import Scheme
from .cuda import library as cuda
from .errors import BackendUnavailable, EngineRefusal, InvalidInput
from .fpga import designs, machine
from .fpga.attached import Attached
from .fpga.board import PynqBoard
from .handle import Board, KemHandle
from .vendor.bitstreams import Bitstream

OverlayChoice = overlays.OverlayArgument | Attached
"""What a user gives as ``overlay=``. On fpga and rtl a path may also be that of a .bit."""
Design = overlays.Overlay | Bitstream | decoded.BitFile | Attached


@dataclass(frozen=True)
class Backend:
    description: str
    obstacle: Callable[[], str | None]
    """Why it cannot run on this machine, and what to do about that."""
    chunk_units: int = 1024
    """The work that goes to C at once, in the units of workload.py."""
    cycles_per_second: int | None = None
    """Roughly how much of the fabric's work a simulator gets through."""
    route: str | None = None
    """The compiler that scheduled the design, on which its cycles depend."""
    tuned_units: int | None = None
    """The most work that the tuner tries unasked, where that is less than ``chunk_units``."""


BACKENDS = {
    "cpu": Backend("This processor, with AVX2 or NEON where it has them", lambda: None),
    "csim": Backend(
        "The simulated board around the C++ kernels",
        hlsflow.csim_obstacle,
        chunk_units=256,
        cycles_per_second=1_000_000,
    ),
    "rtl": Backend(
        "The simulated board around the Verilog; counts cycles",
        hlsflow.rtl_obstacle,
        chunk_units=256,
        cycles_per_second=150_000,
        route="open",
    ),
    "fpga": Backend("A real board, through PYNQ", machine.obstacle),
    "cuda": Backend("An NVIDIA GPU", cuda.obstacle, chunk_units=1 << 20, tuned_units=1 << 17),
}


def find(name: object) -> str:
    """The backend's proper name, which may be "auto"."""
    return names.match(name, ["auto", *BACKENDS], "backend")


def resolve(name: object, overlay: object = None, needed: Iterable[str] = ("kernels",)) -> str:
    """The backend to use. "auto" is fpga on a board that has all the built-in overlays needed.

    An overlay that is named leads there too, since software cannot stand in for it.
    """
    found = find(name)
    if found != "auto":
        return found
    if overlay is not None:
        on_board = _needs_board(overlay) or machine.has_fpga() or machine.has_chosen_device()
    else:
        on_board = all(map(designs.is_built, set(needed)))
    return "fpga" if on_board else "cpu"


def _needs_board(overlay: object) -> bool:
    return isinstance(overlay, Attached) or designs.is_bitstream(overlay)


def is_decoded(backend: str, overlay: object) -> bool:
    """Whether a bitstream is to be simulated."""
    return backend == "rtl" and designs.is_bitstream(overlay)


def require(backend: str, overlay: object = None) -> None:
    if is_decoded(backend, overlay):
        return  # It needs no Verilator, and the decoder says what it lacks.
    if obstacle := BACKENDS[backend].obstacle():
        raise BackendUnavailable(f"the {backend} backend is unavailable: {obstacle}")


def default_overlay(backend: str, family: str) -> str:
    return designs.default(family) if backend == "fpga" else family


def find_design(backend: str, overlay: OverlayChoice) -> Design:
    """What ``overlay=`` stands for on a backend that has a fabric."""
    if backend != "fpga" and _needs_board(overlay) and not is_decoded(backend, overlay):
        raise InvalidInput(
            f"{overlay} is for the fpga backend; {backend} needs an overlay's name or description"
        )
    if isinstance(overlay, Attached):
        return overlay
    if designs.is_bitstream(overlay):
        return designs.read(overlay) if backend == "fpga" else decoded.read(overlay)
    return overlays.load(overlay)


def find_sources(backend: str, overlay: OverlayChoice) -> overlays.Overlay:
    """For work on a simulator that is built from the overlay's sources."""
    design = None if is_decoded(backend, overlay) else find_design(backend, overlay)
    if not isinstance(design, overlays.Overlay):
        raise InvalidInput(
            f"{overlay} is for the fpga backend, or a KEM on rtl; this needs an overlay's name or"
            " description"
        )
    return design


def name_of(design: Design) -> str:
    if isinstance(design, Attached):
        return f"attached at {design.dma:#x}"
    return design.name if isinstance(design, overlays.Overlay) else design.overlay


def open_board(backend: str, overlay: Design, transfer_bytes: int = 0) -> Board:
    """The real board, or a new simulated one. A design's first builds its simulator."""
    if isinstance(overlay, decoded.BitFile):
        return decoded.open_board(overlay, transfer_bytes)
    if not isinstance(overlay, overlays.Overlay):
        return PynqBoard(overlay, transfer_bytes)
    if backend == "fpga":
        return PynqBoard(designs.find(overlay), transfer_bytes)
    build = hlsflow.build_rtl if backend == "rtl" else hlsflow.build_csim
    try:
        simulator = build(overlay.design, progress=progress.report)
    except (hlsflow.FlowError, OSError) as error:
        message = f"cannot build the overlay {overlay.name} for {backend}: {error}"
        raise BackendUnavailable(message) from error
    return SimulatedBoard(simulator, transfer_bytes)


def open_handle(
    scheme: Scheme, backend: str, overlay: OverlayChoice | None
) -> tuple[KemHandle, str | None]:
    """The scheme on a resolved backend, and the name of the overlay that it runs on."""
    require(backend, overlay)
    if backend in ("cpu", "cuda"):
        # Software must not pass silently for an overlay that was asked for.
        if overlay is not None:
            raise InvalidInput(f"the {backend} backend has no overlay; choose fpga, rtl or csim")
        try:
            return (KemHandle(scheme, None) if backend == "cpu" else cuda.CudaHandle(scheme)), None
        except EngineRefusal as error:
            raise BackendUnavailable(str(error)) from None

    chosen = default_overlay(backend, scheme.family) if overlay is None else overlay
    design = find_design(backend, chosen)
    refusal = f"the overlay {name_of(design)} cannot run {scheme.name}"
    advice = f"the overlay {scheme.family} can"
    if not isinstance(design, Attached) and not serves(design.family, scheme):
        raise BackendUnavailable(f"{refusal}: it is for the family {design.family}; {advice}")
    board = open_board(backend, design)
    try:
        return KemHandle(scheme, board), name_of(design)
    except EngineRefusal as error:
        if backend == "fpga" and name_of(design) == scheme.family:
            advice = "its bitstream holds another design, so build it again"
        raise BackendUnavailable(f"{refusal}: {error}; {advice}") from None


def serves(family: str, scheme: Scheme) -> bool:
    """Whether an overlay of this family is worth asking."""
    return family.casefold() in (scheme.family, "kernels")
