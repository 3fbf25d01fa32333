"""The command line: one module a command."""

import click

from . import bench, cosim, demo, kat, keys, listing, synth
from .exits import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pynqkem", message="pynqkem %(version)s")
def main() -> None:
    """Post-quantum key encapsulation on a Zynq, on a simulated one, or in software.

    Start with `pynqkem demo`.

    Exit status: 0 success, 1 a check failed, 2 bad usage or input, 3 backend unavailable or device
    fault.
    """


for _module in (bench, cosim, demo, kat, listing, synth):
    main.add_command(_module.command)
for _command in (keys.keygen, keys.encaps, keys.decaps):
    main.add_command(_command)
