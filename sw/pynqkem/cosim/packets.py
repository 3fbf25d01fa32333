"""Request and response packets, as hls/common/job_format.h defines them."""

import struct
from collections.abc import Container, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

VERSION = 1
"""The version of a ``Transfer`` that names none."""
CHECKED_VERSION = 2
PAUSE = 1 << 48
"""In a tag: TLAST follows this job, though the request goes on."""
MAX_MESSAGE_BYTES = 0xFFFF * 8


class Family(IntEnum):
    NEWHOPE = 1
    FRODO = 2
    MLKEM = 3
    KERNELS = 4


class Mark(IntEnum):
    HEAD = 0x4851
    TAG = 0x4A51
    RECEIPT = 0x5251
    TRAILER = 0x5451


class Kind(IntEnum):
    HASH = 1
    KEYGEN = 2
    ENCRYPT = 3
    DECRYPT = 4
    ENCAPS = 5
    DECAPS = 6
    REENCRYPT = 7


class KernelKind(IntEnum):
    """Of hls/common/kernel_jobs.h."""

    HASH = 1
    MATRIX = 2
    MATMUL = 3
    PRODUCT = 4
    TRANSFORM = 5
    BINOMIAL = 6
    SAMPLE = 7


class Status(IntEnum):
    OK = 0
    BAD_HEAD = 1
    UNSUPPORTED = 2
    BAD_TAG = 3
    TOO_SHORT = 4
    TOO_LONG = 5
    BAD_CHECKSUM = 6


def to_beats(data: bytes) -> list[int]:
    """The last beat is filled up with zeros."""
    beats: list[int] = np.frombuffer(data + bytes(-len(data) % 8), "<u8").tolist()
    return beats


def to_bytes(beats: Sequence[int]) -> bytes:
    return np.array(beats, "<u8").tobytes()


def checksum(beats: Sequence[int]) -> int:
    total = 0
    for beat in beats:
        overflow, total = divmod((total ^ beat) << 7, 1 << 64)
        total ^= overflow << 4 ^ overflow << 3 ^ overflow << 1 ^ overflow
    return total


@dataclass(frozen=True)
class Transfer:
    kind: int
    params: int
    sequence: int = 0
    message_bytes: int = 0
    digest_beats: int = 0
    family: int = Family.NEWHOPE
    version: int = VERSION

    @classmethod
    def read(cls, request: Sequence[int]) -> tuple["Transfer", int]:
        """What a request says of itself, and its number of jobs. A missing shape counts as 0."""
        opening = to_bytes(request[:2]).ljust(16, b"\0")
        version, family, kind, params, jobs, *shape = struct.unpack("<2x4B3HI", opening)
        sequence, digest, message = shape
        return cls(kind, params, sequence, message, digest, family, version), jobs

    @property
    def has_checksums(self) -> bool:
        return self.version == CHECKED_VERSION

    def tag(self, index: int) -> int:
        return self._marked(Mark.TAG, index)

    def _marked(self, mark: Mark, index: int) -> int:
        return mark | self.sequence << 16 | index << 32

    def request(self, inputs: Sequence[bytes]) -> list[int]:
        return self.pieces(inputs, ())[0]

    def pieces(self, inputs: Sequence[bytes], pauses: Container[int]) -> list[list[int]]:
        """The packets of a request that pauses after the jobs with these indices."""
        head = Mark.HEAD | self.version << 16 | self.family << 24 | self.kind << 32
        shape = self.sequence | self.digest_beats << 16 | self.message_bytes << 32
        pieces, unchecked = [[head | self.params << 40 | len(inputs) << 48, shape]], 0
        for index, data in enumerate(inputs):
            beats = pieces[-1]
            beats += [self.tag(index) | PAUSE * (index in pauses), *to_beats(data)]
            if self.has_checksums:
                beats.append(checksum(beats[unchecked:]))
            if index in pauses and index + 1 < len(inputs):
                pieces.append([])
            unchecked = len(pieces[-1])
        return pieces

    def response(self, outputs: Sequence[bytes], status: Status = Status.OK) -> list[int]:
        beats = []
        for index, data in enumerate(outputs):
            output, receipt = to_beats(data), self._marked(Mark.RECEIPT, index)
            beats += [*output, *[checksum(output) ^ receipt] * self.has_checksums, receipt]
        trailer = self._marked(Mark.TRAILER, len(outputs)) | status << 48 | self.family << 56
        return [*beats, trailer]
