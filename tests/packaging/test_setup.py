"""scripts/setup.sh, with stand-ins for the system's programs."""

import os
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


def test_it_installs_again_when_a_module_has_moved(tmp_path):
    old, new = tmp_path / "sw/pynqkem/old.py", tmp_path / "sw/pynqkem/new.py"
    programs = tmp_path / ".venv/bin"
    for folder in ("scripts", "sw/pynqkem", "hw/hlsflow", "hw/xc7", programs):
        (tmp_path / folder).mkdir(parents=True)
    old.touch()
    script = shutil.copy(SCRIPT, tmp_path / "scripts")
    for name in ("python", "cc", "c++", "verilator"):
        (programs / name).write_text('#!/bin/sh\necho "$*"\n')
        (programs / name).chmod(0o755)

    def installs():
        environment = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        return b"--editable" in subprocess.check_output([script, "demo"], env=environment)

    (tmp_path / ".venv/set-up-for-demo").touch()  # It lists no modules, so it vouches for none.
    assert [installs(), installs()] == [True, False]
    old.rename(new)
    assert [installs(), installs()] == [True, False]
