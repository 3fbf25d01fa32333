"""Energy for each operation and each bit: measured by a sensor or a meter, or estimated.

docs/energy.md has the method, and examples of these calls.
"""

from .hwmon import rails
from .logs import LogLayout, read_log
from .measuring import Measurement, from_log, measure, record
from .pattern import Pattern
from .runs import Run, read_run
from .sensors import EnergyCounter, NoSensor, PowerSensor
from .trace import Trace

__all__ = [
    "EnergyCounter",
    "LogLayout",
    "Measurement",
    "NoSensor",
    "Pattern",
    "PowerSensor",
    "Run",
    "Trace",
    "from_log",
    "measure",
    "rails",
    "read_log",
    "read_run",
    "record",
]
