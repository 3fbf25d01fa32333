"""What is done to one design point: build, verify, simulate, synthesise."""

import re
from dataclasses import asdict
from pathlib import Path

import hlsflow
from hlsflow.toggles import build_toggle_counter

from .._core.catalogue import Scheme, find_scheme
from .._core.errors import EngineRefusal, Error
from ..cosim.runner import DEFAULT_STALLS
from ..energy.model import simulation
from ..energy.model.estimation import checked_batch
from ..overlays import Overlay, reports
from . import jobs, verification
from .jobs import Job, Outcome

_ASSERTION = re.compile(r"static assertion failed(?: due to requirement '.*')?: (.+)")


def evaluate(job: Job, folder: Path, report: hlsflow.Progress) -> Outcome:
    """The cheap stages come first, so that a wrong design costs no synthesis."""
    stage = "build"
    try:
        if job["fingerprint"] != jobs.fingerprint():
            return jobs.failure(stage, "the worker has another version of pynqkem")
        overlay = jobs.unpack(job, folder)
        hlsflow.build_verilog(overlay.design, progress=report)
        schemes, refused = _served(overlay, job["schemes"])
        if refused and not schemes:
            return jobs.failure(stage, "; ".join(refused.values()), "skipped")
        cpp = hlsflow.build_csim(overlay.design, progress=report)

        stage = "verify"
        report("Checking the C++ against the model")
        cases = verification.cases(overlay)
        verification.cosimulate(cpp, cases, 0, "the C++")
        verilog = build_toggle_counter(overlay.design, progress=report).simulator
        report("Checking the Verilog against the model and the known answers")
        verification.cosimulate(verilog, cases, DEFAULT_STALLS, "the Verilog")
        for scheme in schemes:
            verification.check_known_answers(verilog, overlay, scheme)

        stage = "simulate"
        runs = _simulate(overlay, schemes, job["batch"], report)

        stage = "synthesise"
        area = asdict(reports.synthesise(overlay, report))
    except (Error, hlsflow.FlowError, OSError) as error:
        if stage == "build" and (ruled_out := _ASSERTION.search(str(error))):
            return jobs.failure(stage, ruled_out[1], "skipped")
        return jobs.failure(stage, str(error).replace(f"{folder}/", ""))
    return {"status": "done", "area": area, "runs": runs, "refused": refused}


def _served(overlay: Overlay, names: list[str]) -> tuple[list[Scheme], dict[str, str]]:
    """The schemes that it runs, and why it does not run the others."""
    refused = {}
    for name in names:
        try:
            simulation.check_serves(find_scheme(name), overlay)
        except EngineRefusal as error:
            refused[name] = str(error).removeprefix(f"the overlay {overlay.name} ")
    return [find_scheme(name) for name in names if name not in refused], refused


def _simulate(
    overlay: Overlay, schemes: list[Scheme], batch: int | None, report: hlsflow.Progress
) -> list[dict[str, object]]:
    if not schemes:
        return [{"work": vars(simulation.simulate_generator(overlay, report))}]
    return [
        {"scheme": scheme.name, "batch": size, "operation": operation, "work": vars(work)}
        for scheme, size in ((scheme, checked_batch(scheme, batch)) for scheme in schemes)
        for operation, work in simulation.simulate(scheme, overlay, size, report).items()
    ]
