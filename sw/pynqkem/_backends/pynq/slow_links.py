"""Where a link costs more than the engine gains, so that "auto" stays in software.

The measure is the estimate of one whole exchange, a call at a time. No scheme is behind on a
coherent link. tests/arm/test_slow_links.py holds these lists to the estimate.
"""

SYNCED_IN_C = frozenset({"NewHope512-CPA-Trivium"})
"""On a ZynqMP."""

SYNCED_IN_PYTHON = SYNCED_IN_C | {"NewHope512-CPA", "NewHope1024-CPA", "ML-KEM-512", "Kyber512"}
"""On a Zynq-7000 whose design does not use the coherent port."""
