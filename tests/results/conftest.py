import pytest

from pynqkem import results
from pynqkem._core.figures import Figure


@pytest.fixture
def saved(tmp_path):
    """Saves a result of (labels, {figure: value}) rows, and gives its path."""

    def save(name, *rows, source="simulated", route="open", notes=()):
        made = [
            results.Row(
                labels,
                {key: Figure(value, source, route) for key, value in figures.items()},
                "ab" * 32,
                100.0,
                route,
            )
            for labels, figures in rows
        ]
        path = tmp_path / f"{name}.json"
        results.save(results.Result.now("pynqkem bench", made, notes=notes), path)
        return path

    return save
