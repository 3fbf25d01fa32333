"""scripts/setup.sh on a machine that has no compiler, with stand-ins for the system's programs."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "setup.sh"
# It fails, so that the script ends before it reaches this checkout's environment.
APT_GET = 'echo "apt-get $*" >> "$LOG"; exit 100'
SUDO = 'echo sudo >> "$LOG"; exec "$@"'


@pytest.fixture
def set_up(tmp_path):
    def run(user_id, **programs):
        for name in ("dirname", "env"):
            (tmp_path / name).symlink_to(shutil.which(name))
        for name, body in {"id": f"echo {user_id}", **programs}.items():
            program = tmp_path / name.replace("_", "-")
            program.write_text(f"#!/bin/sh\n{body}\n")
            program.chmod(0o755)
        log = tmp_path / "log"
        log.touch()
        done = subprocess.run(
            [shutil.which("bash"), SCRIPT, "demo"],
            env={"PATH": str(tmp_path), "LOG": str(log)},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 3
        return done.stderr, log.read_text()

    return run


@pytest.mark.parametrize("user_id", [0, 1000])
def test_it_uses_sudo_only_when_not_root(set_up, user_id):
    message, log = set_up(user_id, apt_get=APT_GET, sudo=SUDO)
    assert log.endswith("--no-install-recommends g++\n")
    assert ("sudo" in log) == (user_id != 0)
    assert "As root, run: apt-get install g++" in message


def test_without_sudo_it_says_what_to_run(set_up):
    assert set_up(1000, apt_get=APT_GET) == (
        "setup: there is no sudo here. As root, run: apt-get install g++\n",
        "",
    )


def test_without_apt_it_says_what_to_install(set_up):
    message, _ = set_up(0)
    assert "no apt-get. Install its equivalents of: g++" in message
