"""The model's estimates beside what sensors measured, and beside the thesis."""

from .. import energy, published
from .._core.figures import Figure
from ..bench.benchmark import OPERATIONS
from ..energy import model
from ..results import Label, Result
from . import here
from .display import Chart

_FIGURE = "nj_per_secret_bit"
_PLACES = {"software": "The model, ARM alone", "co-design": "The model, with the overlay"}
_BACKENDS = {"cpu": "This board, ARM alone", "fpga": "This board with the overlay"}
_GENERATORS: dict[Label, str] = {"shake": "SHAKE", "trivium": "Trivium"}
_SHORT = energy.Pattern(seconds=0.5)


def energies(estimate: model.Estimate, pattern: energy.Pattern = _SHORT) -> Chart:
    """Of ``model.estimate``. A board with a sensor measures the same scheme now."""
    scheme = str(estimate.rows[0].labels["scheme"])
    estimated = Result("", estimate.rows)
    series: dict[str, list[Figure | None]] = {
        title: [here.pick(estimated, _FIGURE, operation=each, runs_on=place) for each in OPERATIONS]
        for place, title in _PLACES.items()
    }
    measured = _measure(scheme, pattern)
    for backend, title in _BACKENDS.items():
        series[title] = [
            here.pick(measured, _FIGURE, operation=each, backend=backend) for each in OPERATIONS
        ]
    cards = here.gpu_figures(_FIGURE, [(scheme, each) for each in OPERATIONS])
    return Chart(
        f"nJ for a bit of shared secret, {scheme}",
        OPERATIONS,
        {**series, **cards.series},
        [*measured.notes, *cards.notes, *estimate.notes],
        digits=2,
    )


def _measure(scheme: str, pattern: energy.Pattern) -> Result:
    if not here.on_board():
        return Result("", (), notes=("This machine is no board, so it measured nothing.",))
    try:
        found = energy.measure(scheme, pattern=pattern)
    except energy.NoSensor as error:
        return Result("", (), notes=(f"This board measured nothing: {error}",))
    return Result("", found.rows, notes=(f"This board's sensor is {found.trace.name}.",))


def thesis_table(study: model.Estimate) -> Chart:
    """Of ``model.four_ways`` or ``model.generators``: each design's rate and energy, by part."""
    rows = [*study.select(work=model.OURS), *study.select(work=model.THESIS)]
    makers = {model.OURS: "Ours", model.THESIS: published.works()[model.THESIS].name}
    groups = []
    for labels in (row.labels for row in rows):
        design = f", {labels['design']}" if "design" in labels else ""
        groups.append(f"{makers[str(labels['work'])]}: {_GENERATORS[labels['generator']]}{design}")
    if "bits_per_cycle" in rows[0].figures:
        series = {"Bits a cycle": [row.figures["bits_per_cycle"] for row in rows]}
    else:
        series = {"Cycles a ciphertext": [row.figures["cycles_per_op"] for row in rows]}
    for part in ("dynamic", "static"):
        series[f"nJ/bit, {part}"] = [rough(row.figures[f"nj_per_bit_{part}"]) for row in rows]
    return Chart("Design", groups, series, study.notes, has_one_unit=False)


def rough(figure: Figure) -> Figure:
    """The model is good for two digits at most."""
    return Figure(float(f"{figure.value:.2g}"), figure.source)
