"""Results of a command, kept in a file with all that is needed to compare them later.

    from pynqkem import results
    from pynqkem.figures import Figure

    row = results.Row(
        {"scheme": "ML-KEM-768", "operation": "encaps", "backend": "rtl", "batch": 64},
        {"cycles_per_op": Figure(2500.0, "simulated", "open")},
        source_sha256=results.overlay_hash("mlkem"),
        clock_mhz=100.0,
        route="open",
    )
    results.save(results.Result.now("pynqkem bench ML-KEM-768", [row]), "run.json")
    results.load("run.json").select(operation="encaps")[0].figures["cycles_per_op"]

``kem_row`` fills in what an open KEM knows. Commands save through ``cli/saving.py``. ``stored``
gives the results that come with the package.
"""

from .files import encode, load, save
from .migrations import load_any
from .model import Label, Result, Row
from .origin import kem_row, overlay_hash
from .store import stored, stored_names

__all__ = [
    "Label",
    "Result",
    "Row",
    "encode",
    "kem_row",
    "load",
    "load_any",
    "overlay_hash",
    "save",
    "stored",
    "stored_names",
]
