"""Whether FCLKCLK[0] reaches a pin: through every buffer on its way, each of them switched on."""

import re

from .device import Tile, Wire
from .wiring import Output, Site, Wiring

# The database's names for the two ends of a stretch of the clock's spine are the wrong way up.
_SPINE = re.compile(r"CLK_BUFG_REBUF_R_CK_(GCLK\d+)_(TOP|BOT)")
_SPINE_ENABLE = {"TOP": "BELOW", "BOT": "ABOVE"}


class Clock:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._arrives: set[Wire] = set()

    def obstacle(self, wire: Wire) -> str | None:
        """Why the clock does not arrive at the wire, or None if it does."""
        passed: list[Wire] = []
        buffers: set[Site] = set()
        while True:
            for index, step in enumerate(self._wiring.path(wire)):
                if step in self._arrives:
                    self._arrives.update(passed)
                    return None
                passed.append(step)
                for tile, enable in self._enables(step, is_switched_on=index > 0):
                    if not self._wiring.has(tile, enable):
                        return f"{tile.name}.{enable} is not set"
            driver = self._wiring.driver(wire)
            if driver is None or driver.site in buffers:
                return f"nothing drives {passed[-1][1]} of {passed[-1][0].name}"
            if driver.pin == "FCLKCLK0" and buffers:
                self._arrives.update(passed)
                return None
            if obstacle := self._buffer_obstacle(driver):
                return obstacle
            buffers.add(driver.site)
            wire = driver.site.wire("I" if driver.site.type.kind == "BUFHCE" else "I0")

    def _enables(self, wire: Wire, is_switched_on: bool) -> list[tuple[Tile, str]]:
        """The features that Vivado sets for a wire that carries a clock."""
        here, source = wire
        local = (f"ENABLE_BUFFER.{source}", f"{source}_ACTIVE") if is_switched_on else ()
        enables = [(here, name) for name in local if name in here.type.patterns()]
        for tile, name in self._wiring.device.node(wire):
            if spine := _SPINE.fullmatch(name):
                enables.append((tile, f"{spine[1]}_ENABLE_{_SPINE_ENABLE[spine[2]]}"))
            elif name.startswith("HCLK_CMT_CK_BUFHCLK"):
                enables.append((tile, f"{name}_USED"))
        return enables

    def _buffer_obstacle(self, driver: Output) -> str | None:
        site = driver.site
        if site.type.kind == "BUFHCE":
            levels = {"CE": True}
        elif site.type.kind == "BUFGCTRL":
            levels = {"CE0": True, "S0": True, "S1": False}
        else:
            return f"the pin is driven by {driver.pin} of {site}, not by a clock buffer"
        features = self._wiring.features(site)
        if "IN_USE" not in features:
            return f"{site} is not in use"
        if features & {"PRESELECT_I1", "ZPRESELECT_I0"}:
            return f"{site} does not start on its input I0"
        for pin, level in levels.items():
            if self._level(site, pin) != (level == (f"ZINV_{pin}" in features)):
                return f"{pin} of {site} is not held at {level:d}"
        return None

    def _level(self, site: Site, pin: str) -> bool | None:
        driver = self._wiring.driver(site.wire(pin))
        return {"HARD0": False, "HARD1": True}.get(driver.pin) if driver else None
