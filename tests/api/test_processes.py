"""Forks and signal handlers. Each runs in a program of its own, which may hang or abort."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from pynqkem import KEM

SCHEME = "NewHope512-CPA"
PRELUDE = f"""
import gc, multiprocessing, os, signal, sys, threading
import pynqkem
from pynqkem._core import native

backend = sys.argv[1]
def open_kem(): return pynqkem.KEM("{SCHEME}", backend)
def exchange(kem):
    pk, sk = kem.keygen()
    ct, ss = kem.encaps(pk)
    return kem.decaps(sk, ct) == ss
def attempt(call):
    try: print(call(), flush=True)
    except pynqkem.InvalidInput as error: print(error, flush=True)
def in_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    assert child.exitcode == 0, child.exitcode
def in_next_call(work):
    check = native.check
    def once(status):
        native.check = check
        work()
        check(status)
    native.check = once
"""
INHERITED = "this KEM belongs to the parent process; make a new one"


def lines_of(program, backend):
    KEM(SCHEME, backend).close()  # The deadline below is not for a build.
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(program), backend]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        try:
            printed = run.communicate(timeout=30)[0]
        except subprocess.TimeoutExpired:
            os.killpg(run.pid, signal.SIGKILL)
            raise
    assert run.returncode == 0
    return printed.splitlines()


@pytest.mark.parametrize("ending", ["pass", "kem.close()"])
def test_a_child_replaces_what_it_inherited(backend, ending):
    program = f"""
        kem = open_kem()
        exchange(kem)
        def replace():
            global kem
            {ending}
            kem = open_kem()
            gc.collect()
            attempt(lambda: exchange(kem))
        in_child(replace)
        print(exchange(kem))
    """
    assert lines_of(program, backend) == ["True", "True"]


def test_a_pool_gets_an_error_from_an_inherited_board(simulated_backend):
    program = """
        kem = open_kem()
        def work(_): return exchange(kem)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            attempt(lambda: pool.map(work, range(4)))
        print(exchange(kem))
    """
    assert lines_of(program, simulated_backend) == [INHERITED, "True"]


def test_inherited_software_works_and_draws_its_own_keys():
    program = """
        kem = open_kem()
        kem.keygen()
        for _ in range(2):
            in_child(lambda: attempt(lambda: (exchange(kem), kem.keygen()[0].hex())))
    """
    first, second = lines_of(program, "cpu")
    assert first != second
    assert first.startswith("(True, ")


def test_a_fork_while_another_thread_is_in_a_call(backend):
    """Python drops that thread's own KEM in the child, before any hook has run."""
    program = """
        kem, local = open_kem(), threading.local()
        inside, forked = threading.Event(), threading.Event()
        def work():
            local.kem = open_kem()
            in_next_call(lambda: (inside.set(), forked.wait()))
            kem.keygen()
        threading.Thread(target=work, daemon=True).start()
        inside.wait()
        in_child(lambda: (attempt(kem.keygen), kem.close()))
        forked.set()
        print(exchange(kem))
    """
    assert lines_of(program, backend) == [INHERITED, "True"]


def test_a_child_does_not_keep_the_lock_of_the_tuning_file():
    program = """
        from pynqkem._backends import tuning_file
        tuning_file._PATIENCE_SECONDS = 0
        with tuning_file._locked():
            multiprocessing.get_context("fork").Process(target=signal.pause, daemon=True).start()
        attempt(tuning_file.require_writable)
    """
    assert lines_of(program, "cpu") == ["None"]


def test_a_handler_closes_a_kem_in_the_middle_of_a_batch(backend):
    program = """
        import numpy as np
        kem = open_kem()
        kem.tuning = {"keygen": {"in_flight": 1}}
        out = [np.zeros((3, len(key)), np.uint8) for key in kem.keygen()]
        library = native.library()
        close = library.pqk_close
        library.pqk_close = lambda handle: (print("released"), close(handle))
        signal.signal(signal.SIGTERM, lambda *_: (kem.close(), print("handled")))
        in_next_call(lambda: signal.raise_signal(signal.SIGTERM))
        attempt(lambda: kem.keygen_batch(3, out=out))
        print(out[1].any())
    """
    closed = "this KEM is closed; make a new one"
    assert lines_of(program, backend) == ["handled", "released", closed, "False"]


@pytest.mark.parametrize(
    ("subject", "call"),
    [("open_kem()", "keygen()"), ("pynqkem.Kernels(backend)", "cbd(bytes(1024))")],
)
def test_a_handler_calls_what_it_has_interrupted(subject, call):
    program = f"""
        subject = {subject}
        signal.signal(signal.SIGTERM, lambda *_: attempt(lambda: subject.{call}))
        in_next_call(lambda: signal.raise_signal(signal.SIGTERM))
        print(len(subject.{call}) > 0)
    """
    refusal, finished = lines_of(program, "cpu")
    assert "in the middle of a call" in refusal
    assert finished == "True"
