"""Every engine's parser against its model, on seeded random damage to good requests."""

import numpy as np
import pytest

from pynqkem import overlays
from pynqkem.cosim import runner
from pynqkem.cosim.cases.requests import Requests
from pynqkem.cosim.models.engine import Engine
from pynqkem.cosim.models.kernels import KernelEngine
from pynqkem.cosim.packets import MAX_MESSAGE_BYTES, KernelKind, Kind, Status, Transfer

# Each engine, with its quick kinds of job and a shape for each: message bytes and digest beats, or
# columns and rows.
ENGINES = {
    "newhope": (Engine.newhope({}), {Kind.HASH: (21, 2), Kind.KEYGEN: (0, 0), Kind.DECAPS: (0, 0)}),
    "mlkem": (Engine.mlkem(), {Kind.HASH: (21, 2), Kind.KEYGEN: (0, 0), Kind.DECRYPT: (0, 0)}),
    "frodo": (Engine.frodo(), {Kind.HASH: (21, 2), Kind.DECRYPT: (0, 0)}),
    "kernels": (
        KernelEngine(),
        {
            KernelKind.HASH: (21, 2),
            KernelKind.MATRIX: (16, 0),
            KernelKind.MATMUL: (8, 2),
            KernelKind.BINOMIAL: (32, 0),
        },
    ),
}
ENGINES["mlkem-compact"] = ENGINES["mlkem"]
LARGEST_SIZE = 128


def good_request(requests, shapes):
    random, engine = requests.random, requests.engine
    kind = int(random.choice(list(shapes))) if random.random() < 0.4 else Kind.HASH
    params = int(random.choice([each for each in range(9) if engine.has(kind, each)]))
    sequence, version = int(random.integers(1 << 16)), int(random.choice([1, 2, 2]))
    transfer = Transfer(kind, params, sequence, *shapes[kind], engine.family, version)
    return requests.filled(transfer, int(random.integers(4 if kind == Kind.HASH else 3)))


def damaged(request, random):
    """Half of the faults strike the head, the shape or the first tag."""
    at = int(random.integers(min(len(request), 3) if random.random() < 0.5 else len(request)))
    before, beat, after = request[:at], request[at], request[at + 1 :]
    noise = int.from_bytes(random.bytes(8), "little")
    faults = [
        [*before, beat ^ 1 << int(random.integers(64)), *after],
        [*before, beat ^ int(random.integers(256)) << 8 * int(random.integers(8)), *after],
        [*before, noise, *after],
        [*before, beat, beat, *after],
        [*before, *after] or [noise],
        [*before, beat],
        [*request, noise],
    ]
    return faults[random.integers(len(faults))]


def is_quick(request, engine, shapes):
    """A flipped bit can ask for a million cycles, even of a job that is cut short."""
    transfer, jobs = Transfer.read(request)
    if jobs == 0 or not engine.has(transfer.kind, transfer.params):
        return True
    is_large = max(transfer.message_bytes, transfer.digest_beats) > LARGEST_SIZE
    return transfer.message_bytes > MAX_MESSAGE_BYTES or (transfer.kind in shapes and not is_large)


def is_defined(request):
    """Asked for more than a SHA-3 digest has, an engine squeezes on. No standard says what."""
    transfer, _ = Transfer.read(request)
    most_beats = {2: 4, 3: 8}.get(transfer.params, transfer.digest_beats)
    return transfer.kind != Kind.HASH or transfer.digest_beats <= most_beats


def is_whole(request, engine):
    """Damage that sets a pause can leave the engine waiting for another piece."""
    try:
        engine.respond(request)
    except StopIteration:
        return False
    return True


@pytest.mark.parametrize("count", [100, pytest.param(1000, marks=pytest.mark.full)])
@pytest.mark.parametrize("overlay", ENGINES)
def test_any_request_gets_the_models_response(overlay, count, simulated_backend):
    engine, shapes = ENGINES[overlay]
    requests, packets = Requests(engine, np.random.default_rng(count)), []
    while len(packets) < count:
        request = good_request(requests, shapes)
        for _ in range(requests.random.integers(3)):
            request = damaged(request, requests.random)
        if is_defined(request) and is_quick(request, engine, shapes) and is_whole(request, engine):
            packets.append(request)

    [case] = requests.cases([("random", packets)])
    assert {each.response[-1] >> 48 & 0xFF for each in case.exchanges} == set(Status)
    simulator = runner.BACKENDS[simulated_backend](overlays.load(overlay).design)
    assert runner.check(simulator, [case], 20, count) == []
