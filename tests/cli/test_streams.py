"""The program itself, under Ctrl-C and with streams that are closed, broken or full."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import pynqkem
from pynqkem import results

SCRIPT = str(Path(sys.executable).with_name("pynqkem"))
ENCAPS = "encaps --public pk --ciphertext ct"
# For each: the shell's words, the status, and the message. The shell's own output has no reader.
OUTPUTS = {
    "closed": (">&-", 2, "Error: cannot write standard output: Bad file descriptor"),
    "full": (">/dev/full", 2, "Error: cannot write standard output: No space left on device"),
    "broken": ("", 1, None),
}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def shell(line, **streams):
    command = ["sh", "-c", f'exec "$0" {line}', SCRIPT]
    streams = streams or {"stdout": subprocess.PIPE}
    return subprocess.run(
        command, stderr=subprocess.PIPE, text=True, timeout=300, check=False, **streams
    )


@pytest.fixture(params=OUTPUTS)
def unheard(request):
    """Runs a command whose output is lost, which must fail with no more than a message."""
    redirection, status, message = OUTPUTS[request.param]

    def run(line):
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer) as pipe:
            done = shell(f"{line} {redirection}", stdout=pipe)
        faults = [each for each in done.stderr.splitlines() if "Error" in each]
        assert (done.returncode, faults) == (status, [message] if message else [])
        return done.stderr

    return run


@pytest.mark.parametrize("line", ["--help", "--version", "list"])
def test_lost_output_is_a_failure(unheard, line):
    unheard(line)


def test_a_command_with_no_file_to_write_stops_early(unheard):
    assert "[2/2]" not in unheard("kat ML-KEM-512 Kyber512 --count 1")


@pytest.mark.parametrize(
    "line", ["bench ML-KEM-512 --batch 1", "bench ML-KEM-512 --batch 1 --json", "energy --log log"]
)
def test_figures_are_saved_all_the_same(unheard, line):
    Path("log").write_text("time (s),power (W)\n0,1\n1,2\n2,1\n")
    unheard(f"{line} --save r.json")
    assert results.load("r.json").rows


def test_a_tuning_is_stored_all_the_same(unheard, tuning_path):
    unheard("tune ML-KEM-512 --sizes 1,2 --baseline 2")
    assert "ML-KEM-512" in tuning_path.read_text()


def test_a_waveform_is_written_all_the_same(unheard, rtl):
    unheard("cosim cbd --backend rtl --case eta2 --stalls 0 --waveform w.vcd")
    assert "out_valid" in Path("w.vcd").read_text()


def test_a_ciphertext_stays_only_if_its_secret_was_printed(unheard):
    pynqkem.keygen_files("ML-KEM-512", public="pk", secret="sk")
    unheard(ENCAPS)
    assert sorted(map(str, Path().iterdir())) == ["pk", "sk"]
    Path("ct").write_text("earlier")
    unheard(f"{ENCAPS} --force")
    assert Path("ct").read_bytes() == b"earlier"


def test_a_ciphertext_does_not_replace_its_secret():
    pynqkem.keygen_files("ML-KEM-512", public="pk", secret="sk")
    done = shell(f"{ENCAPS} --force >ct")
    assert (done.returncode, Path("ct").read_bytes()) == (2, b"")
    assert "also standard output" in done.stderr


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_lost_progress_changes_nothing(redirection):
    done = shell(f"bench ML-KEM-512 --batch 1 --json {redirection}")
    assert (done.returncode, done.stdout[:1]) == (0, "{")
    done = shell(f"kat --count 0 {redirection}")
    assert (done.returncode, done.stdout) == (2, "")


def interrupted(command, moment):
    """The signal comes as that module is imported, or at that event of Python's audit hooks."""
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(f"""
import atexit, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without.
moments = [{moment!r}]
def hook(event, details):
    if (details[0] if event == "import" else event) in moments:
        moments.clear()
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(hook)
atexit.register(hook, "exit", ())
""")
    path = os.pathsep.join(filter(None, ["site", os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": path}
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=60, check=False
    )


@pytest.mark.parametrize(
    "program", [[SCRIPT], [sys.executable, "-m", "pynqkem"]], ids=["script", "module"]
)
@pytest.mark.parametrize("moment", ["importlib.metadata", "numpy", "click", "os.rename", "exit"])
def test_ctrl_c_at_any_time(program, moment):
    done = interrupted(
        [*program, *["keygen", "ML-KEM-512", "--public", "pk", "--secret", "sk"]], moment
    )
    assert (done.returncode, done.stderr.strip()) == (130, "Interrupted.")
    left = ["pk", "site", "sk"] if moment == "exit" else ["site"]
    assert sorted(map(str, Path().iterdir())) == left


def test_another_program_keeps_its_own_ctrl_c():
    program = "try: import pynqkem\nexcept KeyboardInterrupt: print('mine')"
    assert interrupted([sys.executable, "-c", program, "pynqkem"], "numpy").stdout == "mine\n"
