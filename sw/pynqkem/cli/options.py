"""Arguments and options that several commands take."""

from collections.abc import Callable

import click

from ..catalogue import Scheme, find_scheme, schemes

_Command = Callable[..., None]


def scheme_arguments(*defaults: str) -> Callable[[_Command], _Command]:
    """The schemes that are named; else the defaults; else all."""

    def choose(
        context: click.Context, parameter: click.Parameter, names: tuple[str, ...]
    ) -> list[Scheme]:
        return list(dict.fromkeys(map(find_scheme, names or defaults)) or schemes())

    return click.argument("schemes", metavar="[SCHEME]...", nargs=-1, callback=choose)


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
