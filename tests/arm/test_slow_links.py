"""The schemes for which "auto" avoids a link are just those that the estimate puts behind."""

import pytest

from pynqkem import schemes, targets
from pynqkem._backends.pynq import slow_links

# The published time of one short method of PYNQ on a Cortex-A9.
PYTHON_STEP_US = 36
# Each has a target, a kind of link, and whether Python syncs, and begins and ends each turn.
LINKS = {
    "coherent": ("cortex-a9", "coherent", False, frozenset()),
    "synced in C": ("cortex-a53", "synced", False, slow_links.SYNCED_IN_C),
    "synced in Python": ("cortex-a9", "synced", True, slow_links.SYNCED_IN_PYTHON),
}


def cases():
    for scheme in schemes():
        # FrodoKEM's larger sets gain more than its smallest, and eFrodoKEM as much.
        if scheme.family != "frodo" or scheme.name.startswith("FrodoKEM-640"):
            marks = [] if scheme.name == "NewHope512-CPA" else [pytest.mark.full]
            yield pytest.param(scheme, scheme.family, id=scheme.name, marks=marks)
        if scheme.family == "mlkem":
            marks = [pytest.mark.full]
            yield pytest.param(scheme, "mlkem-compact", id=f"{scheme.name}-compact", marks=marks)


@pytest.mark.parametrize(("scheme", "overlay"), list(cases()))
def test_the_lists_follow_the_estimate(scheme, overlay, rtl):
    for kind, (name, link, in_python, behind) in LINKS.items():
        if overlay == "mlkem-compact" and name != "cortex-a9":
            continue  # It stands in for mlkem only where it ships.
        target = targets.find(name)
        costs = {"sync_call_us": PYTHON_STEP_US} if in_python else {}
        assumed = targets.Assumptions(target.clock_mhz, **costs)
        times = targets.board_times(targets.count(scheme, target, overlay, batch=1), assumed, link)
        fabric = sum(t.alone["total"] + 2 * PYTHON_STEP_US * in_python for t in times.values())
        alone = targets.count(scheme, target, batch=1).costs.values()
        software = assumed.microseconds(sum(cost.instructions_alone for cost in alone))
        assert (fabric > software) == (scheme.name in behind), (kind, fabric, software)
