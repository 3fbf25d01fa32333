"""Arguments and options that several commands take."""

import click

from ..catalogue import Scheme, find_scheme, schemes


def _chosen_schemes(
    context: click.Context, parameter: click.Parameter, names: tuple[str, ...]
) -> list[Scheme]:
    return list(dict.fromkeys(map(find_scheme, names)) or schemes())


scheme_arguments = click.argument(
    "schemes", metavar="[SCHEME]...", nargs=-1, callback=_chosen_schemes
)
backend = click.option(
    "--backend",
    metavar="NAME",
    default="auto",
    show_default=True,
    help="cpu, csim or rtl; `pynqkem list` shows which can run here.",
)
overlay = click.option(
    "--overlay",
    metavar="NAME|PATH",
    help="The design in the fabric.  [default: the scheme's own]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
