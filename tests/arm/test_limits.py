"""Instruction counts are exact, so the library is held to its targets."""

import pytest

from pynqkem import schemes, targets


def _cases(chosen, quick):
    return [
        pytest.param(each, id=each.name, marks=[] if each.name in quick else [pytest.mark.full])
        for each in chosen
    ]


def batch_of(scheme):
    """FrodoKEM costs much the same in any batch."""
    return 2 if scheme.family == "frodo" else None


def share_of_peer(scheme, target):
    """The most that we may spend for each of the peer's instructions."""
    aes = scheme.name.endswith("AES")
    if target.name == "cortex-a9":
        return 0.25 if aes else 0.7
    if scheme.family == "mlkem":
        return 1.3
    return 0.06 if aes else 0.7


WITH_A_PEER = [each for each in schemes() if targets.peer_of(each, "cortex-a9")]


@pytest.mark.parametrize("chosen", _cases(WITH_A_PEER, {"NewHope512-CPA", "ML-KEM-512"}))
def test_software_beside_its_peer(target, chosen):
    costs = targets.count(chosen, target, batch=batch_of(chosen)).costs
    peer = targets.peer_of(chosen, target).instructions
    for step, cost in costs.items():
        limit = share_of_peer(chosen, target) * peer[step]
        assert 0 < cost.instructions <= limit, step
        assert 0 < cost.instructions_alone <= limit, step


# These have the fewest cycles for their bytes.
@pytest.mark.parametrize("chosen", _cases(schemes(), {"NewHope512-CPA", "ML-KEM-512"}))
def test_the_arm_keeps_up_with_the_engine(target, chosen, rtl):
    costs = targets.count(chosen, target, chosen.family, batch=batch_of(chosen)).costs
    size = chosen.secret_key_bytes + chosen.public_key_bytes + 2 * chosen.ciphertext_bytes
    checksums = 0.6 * size  # for the bytes of the largest job
    for step, cost in costs.items():
        assert 0 < cost.instructions <= 4 * cost.cycles + checksums, step
        assert 0 < cost.instructions_alone <= 4 * cost.cycles_alone + checksums, step


@pytest.mark.parametrize(("name", "share"), [("NewHope512-CCA", 0.8), ("ML-KEM-768", 1.1)])
def test_the_arm_s_share_on_single_kernels_beside_software(target, name, share):
    """Both run the same vector code. ML-KEM's steps cost as much to send as to take."""
    software = targets.count(name, target, batch=1).costs
    split = targets.count(name, target, "kernels", batch=1, backend="csim").costs
    for step, cost in split.items():
        assert 0 < cost.instructions <= share * software[step].instructions, step
