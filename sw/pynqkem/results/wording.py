"""A figure in words: its number, and where it comes from."""

from collections.abc import Iterable

from .._core.figures import Figure


def number(figure: Figure, digits: int | None = None) -> str:
    """Counts and published figures in full; the rest to three significant digits, or ``digits``."""
    value = figure.value
    if digits is None and (isinstance(value, int) or figure.source == "published"):
        return f"{value:,.15g}"
    if digits is None and figure.source == "simulated" and abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{float(f'{value:.{digits or 3}g}'):,.15g}"


def provenance(figures: Iterable[Figure]) -> str:
    """Such as "simulated, open route"; several are set apart by semicolons."""
    words = (
        f"{each.source}, {each.route} route" if each.route else each.source for each in figures
    )
    return "; ".join(dict.fromkeys(words))


def is_uniform(figures: Iterable[Figure]) -> bool:
    """Whether one heading can speak for them all."""
    return len({(each.source, each.route) for each in figures}) <= 1


def one_line(text: str) -> str:
    """Line ends and control characters become spaces."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
