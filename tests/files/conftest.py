"""Fixtures for the tests of files."""

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(cli):
    """Runs a command line that must succeed, and gives its output."""

    def succeed(line, *more):
        result = cli(*line.split(), *more)
        assert result.exit_code == 0, result.output
        return result.stdout

    return succeed


@pytest.fixture
def refusal(cli, folder):
    """Runs a command line that must end with status 2 and change no file; gives its message."""

    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    def refuse(line, *more):
        before = snapshot()
        result = cli(*line.split(), *more)
        assert (result.exit_code, result.stdout) == (2, ""), result.output
        assert snapshot() == before
        return result.stderr

    return refuse
