"""A model of an engine at its streams: the response to any request, well formed or not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .. import packets
from ..packets import Kind, Mark, Status, Transfer
from . import primitives
from .newhope import NewHope


def scheme_of(params: int) -> NewHope:
    return NewHope(
        1024 if params & packets.NEWHOPE_1024 else 512,
        trivium=bool(params & packets.NEWHOPE_TRIVIUM),
        cca=bool(params & packets.NEWHOPE_CCA),
    )


def input_bytes(transfer: Transfer) -> int:
    """The length of each job's input, in whole beats."""
    if transfer.kind == Kind.HASH:
        return -(-transfer.message_bytes // 8) * 8
    return scheme_of(transfer.params).input_bytes(Kind(transfer.kind).name.lower())


def _run_job(transfer: Transfer, data: bytes) -> bytes:
    if transfer.kind == Kind.HASH:
        message = data[: transfer.message_bytes]
        return primitives.digest(transfer.params, message, 8 * transfer.digest_beats)
    output: bytes = getattr(scheme_of(transfer.params), Kind(transfer.kind).name.lower())(data)
    return output


@dataclass(frozen=True)
class Engine:
    """A design point of hls/tops/newhope.cpp."""

    max_n: int = 1024
    trivium: bool = True
    encrypt_only: bool = False

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, int]) -> "Engine":
        return cls(
            parameters.get("NEWHOPE_MAX_N", cls.max_n),
            bool(parameters.get("NEWHOPE_TRIVIUM", cls.trivium)),
            bool(parameters.get("NEWHOPE_ENCRYPT_ONLY", cls.encrypt_only)),
        )

    def has(self, kind: int, params: int) -> bool:
        if kind not in ([Kind.ENCRYPT] if self.encrypt_only else list(Kind)):
            return False
        if kind == Kind.HASH:
            return params < len(primitives.HASH_FUNCTIONS)
        scheme = scheme_of(params)
        return params < 8 and scheme.n <= self.max_n and (self.trivium or not scheme.trivium)

    def respond(self, request: Sequence[int]) -> list[int]:
        transfer, jobs = Transfer.read(request)
        status = self._judge_opening(request, transfer, jobs)
        if status != Status.OK:
            return transfer.response([], status)

        outputs: list[bytes] = []
        size, at = input_bytes(transfer), 2
        while len(outputs) < jobs and at < len(request):
            if request[at] != transfer.tag(len(outputs)):
                return transfer.response(outputs, Status.BAD_TAG)
            end = at + 1 + size // 8
            # A job that is cut short runs all the same, filled up with zeros.
            data = packets.to_bytes(request[at + 1 : end]).ljust(size, b"\0")
            outputs.append(_run_job(transfer, data))
            at = end
        if len(outputs) < jobs or at > len(request):
            return transfer.response(outputs, Status.TOO_SHORT)
        return transfer.response(outputs, Status.TOO_LONG if at < len(request) else Status.OK)

    def _judge_opening(self, request: Sequence[int], transfer: Transfer, jobs: int) -> Status:
        if request[0] & 0xFFFFFF != Mark.HEAD | packets.VERSION << 16:
            return Status.BAD_HEAD
        if transfer.family != packets.FAMILY_NEWHOPE or not self.has(
            transfer.kind, transfer.params
        ):
            return Status.UNSUPPORTED
        if len(request) == 1:
            return Status.TOO_SHORT
        if transfer.kind == Kind.HASH:
            fits = transfer.message_bytes <= packets.MAX_MESSAGE_BYTES
            shape_is_good = fits and (transfer.digest_beats > 0 or jobs == 0)
        else:
            shape_is_good = transfer.message_bytes == transfer.digest_beats == 0
        return Status.OK if shape_is_good else Status.UNSUPPORTED
