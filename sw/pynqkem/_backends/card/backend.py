"""The cuda backend."""

from types import MappingProxyType

from ..._core.errors import BackendUnavailable
from ..._core.handle import Handle
from ..backend import Backend, Knob, OverlayChoice, Work
from . import library


class CardBackend(Backend):
    name, is_card = "cuda", True
    knobs = MappingProxyType(
        {"block_size": Knob(library.BLOCK_SIZES, library.DEFAULT_BLOCK, library.set_block_size)}
    )

    def open(self, work: Work, overlay: OverlayChoice | None) -> tuple[Handle, str | None]:
        if work.scheme is None:
            raise BackendUnavailable(
                "the cuda backend has no Kernels; `pynqkem steps` times its steps"
            )
        return super().open(work, overlay)

    def handle(self, work: Work) -> Handle:
        assert work.scheme is not None
        return library.CudaHandle(work.scheme)


CUDA = CardBackend("An NVIDIA GPU", library.obstacle, chunk_units=1 << 20, tuned_units=1 << 17)
