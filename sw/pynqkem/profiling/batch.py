"""The buffers of a batch of key exchanges. Profiles call C directly, with no Python in between."""

import numpy as np

from .. import inputs
from .._backends import workload
from .._core.catalogue import Scheme
from .._core.errors import DeviceError, InvalidInput

_MOST_DEFAULT_BATCHES = 4
"""The fabric's profile keeps a byte for each task and cycle."""


class Batch:
    def __init__(self, scheme: Scheme, count: int | None) -> None:
        default = workload.of(scheme).batch
        most = _MOST_DEFAULT_BATCHES * default
        self.scheme, self.count = scheme, default if count is None else inputs.count(count)
        if not 1 <= self.count <= most:
            raise InvalidInput(
                f"a profile of {scheme.name} takes a batch of 1 to {most}, got {self.count}"
            )
        self.pks = np.zeros((self.count, scheme.public_key_bytes), np.uint8)
        self.sks = np.zeros((self.count, scheme.secret_key_bytes), np.uint8)
        self.cts = np.zeros((self.count, scheme.ciphertext_bytes), np.uint8)
        self.sent = np.zeros((self.count, scheme.shared_secret_bytes), np.uint8)
        self.received = np.zeros_like(self.sent)

    def check(self) -> None:
        """A profile of wrong answers is worth nothing."""
        if not np.array_equal(self.sent, self.received):
            raise DeviceError(f"the shared secrets of {self.scheme.name} differ")
