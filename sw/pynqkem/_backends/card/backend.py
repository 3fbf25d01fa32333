"""The cuda backend."""

from types import MappingProxyType

from ..._core.errors import BackendUnavailable
from ..._core.handle import Handle
from ..backend import Backend, Knob, Opening, OverlayChoice
from . import library


class CardBackend(Backend):
    name, is_card = "cuda", True
    knobs = MappingProxyType(
        {"block_size": Knob(library.BLOCK_SIZES, library.DEFAULT_BLOCK, library.set_block_size)}
    )

    def open(self, opening: Opening, overlay: OverlayChoice | None) -> tuple[Handle, str | None]:
        if opening.scheme is None:
            raise BackendUnavailable(
                "the cuda backend has no Kernels; `pynqkem steps` times its steps"
            )
        return super().open(opening, overlay)

    def handle(self, opening: Opening) -> Handle:
        assert opening.scheme is not None
        return library.CudaHandle(opening.scheme)


CUDA = CardBackend("An NVIDIA GPU", library.obstacle, chunk_units=1 << 20, tuned_units=1 << 17)
