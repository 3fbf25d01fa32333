"""The manual's tables of the GPU, whose results are stored as gpu*.json."""

from pynqkem._core.catalogue import schemes
from pynqkem.bench import steps
from pynqkem.bench.benchmark import OPERATIONS

from .layout import PUBLISHED, Field, Layout, Line

_TRIPLE = ("operation", OPERATIONS)
_ENERGY = {
    "NewHope512-CPA": "gpu-energy-newhope",
    "FrodoKEM-640-AES": "gpu-energy-frodo",
    "ML-KEM-768": "gpu-energy-mlkem",
}


def rate(heading: str, memory: str, result: str = "gpu") -> Field:
    return Field(heading, result, "ops_per_second", {"memory": memory}, each=_TRIPLE)


def _step(case: steps.Experiment) -> Line:
    sizes = [f"{name} = {value:,}" for name, value in case.labels.items() if name != "kind"]
    texts = [case.step, case.labels.get("kind", ""), ", ".join(sizes)]
    return Line(texts, {"step": case.step, **case.labels})


def layouts() -> dict[str, Layout]:
    every_scheme = [Line([each.name], {"scheme": each.name}) for each in schemes()]
    some_steps = [
        case
        for case in steps.cases(steps.STEPS, (), (), (100, 65536))
        if case.labels.get("kind") != "newhope512"
    ]
    return {
        "gpu": Layout(
            "Operations on a GPU",
            ["scheme"],
            every_scheme,
            [
                rate("Each second, data on the card", "card"),
                rate("Each second, pinned memory", "pinned"),
                rate("Each second, ordinary memory", "ordinary"),
                Field(
                    "Microseconds for one alone",
                    "gpu",
                    "microseconds_alone",
                    {"memory": "ordinary"},
                    each=_TRIPLE,
                ),
            ],
        ),
        "gpu-peers": Layout(
            "Operations a second on a GPU, beside its peers",
            ["scheme"],
            [line for line in every_scheme if str(line.texts[0]).startswith("ML-KEM")],
            [
                rate("Ours, on the card", "card"),
                rate("ICICLE, on the card", "card", "gpu-icicle"),
                rate("Ours, pinned", "pinned"),
                rate("ICICLE, pinned", "pinned", "gpu-icicle"),
                Field("cuPQC", PUBLISHED, "ops_per_second", {"work": "cupqc"}, each=_TRIPLE),
            ],
            has_one_unit=True,
        ),
        "gpu-steps": Layout(
            "Microseconds for single steps",
            ["step", "kind", "size"],
            [*map(_step, some_steps)],
            [
                Field("Software", "gpu-steps", "software_microseconds"),
                Field("On the card", "gpu-steps", "card_microseconds"),
                Field("With copies", "gpu-steps", "with_copies_microseconds"),
            ],
            has_one_unit=True,
        ),
        "gpu-energy": Layout(
            "The energy of a GPU",
            ["scheme"],
            [Line([name], {"scheme": name}, result=result) for name, result in _ENERGY.items()],
            [
                Field("Watts", figure="watts", each=_TRIPLE),
                Field("nJ/bit", figure="nj_per_bit", each=_TRIPLE),
                Field("nJ/bit above idle", figure="nj_per_bit_above_idle", each=_TRIPLE),
                Field("nJ a bit of shared secret", figure="nj_per_secret_bit", each=_TRIPLE),
            ],
        ),
    }
