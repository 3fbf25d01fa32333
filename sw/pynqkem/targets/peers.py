"""The instructions of other libraries, as a yardstick.

Simulated in December 2026 under QEMU 7.2, one operation at a time, with GCC 12.2 at -O3, static
linking and a trivial source of coins. Each is a mean of 32 operations, or of 2 for FrodoKEM.
"""

from dataclasses import dataclass

from .._core.catalogue import Scheme, find_scheme
from ..bench.benchmark import OPERATIONS
from .processors import Target, find


@dataclass(frozen=True)
class Peer:
    name: str
    instructions: dict[str, int]
    """For "keygen", "encaps" and "decaps"."""


_MLKEM = "pq-code-package/mlkem-native at d1b2fe78"
_NEWHOPE = "newhopecrypto/newhope at 276551a, ref"
_FRODO = "microsoft/PQCrypto-LWEKE at 7a4e721, FAST_GENERIC with its own byte-wise AES"
_NAMES = {
    "cortex-a9": {"mlkem": f"{_MLKEM}, portable C", "newhope": _NEWHOPE, "frodo": _FRODO},
    "cortex-a53": {"mlkem": f"{_MLKEM}, assembly", "newhope": _NEWHOPE, "frodo": _FRODO},
}

_THOUSANDS = {
    "cortex-a9": {
        "ML-KEM-512": (524, 541, 675),
        "ML-KEM-768": (843, 897, 1_088),
        "ML-KEM-1024": (1_325, 1_387, 1_639),
        "NewHope512-CPA": (588, 827, 122),
        "NewHope512-CCA": (702, 1_103, 1_080),
        "NewHope1024-CPA": (1_198, 1_679, 243),
        "NewHope1024-CCA": (1_425, 2_196, 2_184),
        "FrodoKEM-640-SHAKE": (86_600, 88_000, 87_100),
        "FrodoKEM-976-SHAKE": (195_800, 198_100, 196_200),
        "FrodoKEM-1344-SHAKE": (355_600, 358_700, 356_100),
        "FrodoKEM-640-AES": (155_700, 157_300, 156_300),
        "FrodoKEM-976-AES": (360_000, 362_600, 360_700),
        "FrodoKEM-1344-AES": (678_700, 682_200, 679_600),
    },
    "cortex-a53": {
        "ML-KEM-512": (84, 96, 122),
        "ML-KEM-768": (142, 153, 190),
        "ML-KEM-1024": (213, 231, 284),
        "NewHope512-CPA": (273, 401, 107),
        "NewHope512-CCA": (302, 468, 541),
        "NewHope1024-CPA": (568, 830, 220),
        "NewHope1024-CCA": (623, 957, 1_117),
        "FrodoKEM-640-SHAKE": (22_800, 23_300, 23_200),
        "FrodoKEM-976-SHAKE": (51_000, 51_600, 51_300),
        "FrodoKEM-1344-SHAKE": (92_100, 92_800, 92_300),
        "FrodoKEM-640-AES": (108_600, 109_200, 109_100),
        "FrodoKEM-976-AES": (251_600, 252_400, 252_000),
        "FrodoKEM-1344-AES": (475_500, 476_500, 476_000),
    },
}


def peer_of(scheme: str | Scheme, target: str | Target) -> Peer | None:
    """None where no peer was counted: Kyber, eFrodoKEM and the Trivium schemes."""
    found, processor = find_scheme(scheme), find(target).name
    thousands = _THOUSANDS[processor].get(found.name)
    if thousands is None:
        return None
    instructions = {step: 1000 * each for step, each in zip(OPERATIONS, thousands, strict=True)}
    return Peer(_NAMES[processor][found.family], instructions)
