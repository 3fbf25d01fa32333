"""The points that are finished, a file each, so that a sweep goes on where it stopped."""

import json
from pathlib import Path

from hlsflow import cache

from .._core import disk, native
from .._core.errors import InvalidInput
from ..energy.model.formula import Activity
from ..overlays import reports
from . import jobs
from .jobs import Job, Outcome

_FORMAT = 1


class Journal:
    def __init__(self, folder: disk.PathArgument | None) -> None:
        self._folder = cache.root() / "sweep" if folder is None else Path(folder).expanduser()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidInput(f"cannot keep points in {self._folder}: {error.strerror}") from None
        with disk.Outputs(force=True) as outputs:
            outputs.add(self._folder / "trial")
        # The driver and the simulated board set the cycles too.
        self._libraries = list(cache.contents(*map(native.installed, ("pynqkem", "pynqkem_sim"))))

    def recall(self, job: Job) -> Outcome | None:
        """A file that is damaged only costs its point."""
        try:
            outcome: Outcome = json.loads(self._path(job).read_bytes())
            if outcome["format"] != _FORMAT:
                return None
            if outcome["status"] == "skipped":
                return jobs.failure(outcome["stage"], outcome["reason"], "skipped")
            reports.AreaReport(**outcome["area"])
            for run in outcome["runs"]:
                Activity(**run["work"])
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return None
        return outcome

    def keep(self, job: Job, outcome: Outcome) -> None:
        """A failure may be the machine's, so it is tried again next time."""
        if outcome["status"] != "failed":
            with disk.Outputs(force=True) as outputs:
                outputs.add(self._path(job))
                outputs.write(json.dumps({"format": _FORMAT, **outcome}, indent=1).encode())

    def _path(self, job: Job) -> Path:
        return self._folder / f"{jobs.key(job, *self._libraries)}.json"
