"""keygen, encaps and decaps: round trips, and the care taken of users' files."""

import errno
import os
import re
import stat
from pathlib import Path

import pytest

import pynqkem
from pynqkem import InvalidInput

KEYGEN = "keygen ML-KEM-512 --public pk --secret sk"
ENCAPS = "encaps --public pk --ciphertext ct"
DECAPS = "decaps --secret sk --ciphertext ct"


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


@pytest.mark.parametrize("each", pynqkem.schemes(), ids=lambda scheme: scheme.name)
def test_every_scheme_makes_a_round_trip(run, folder, each):
    assert run(f"keygen {each.name} --public pk --secret sk") == ""
    shared = run(f"{ENCAPS} --scheme {each.name}")
    assert re.fullmatch(f"[0-9a-f]{{{2 * each.shared_secret_bytes}}}\n", shared)
    assert run(f"{DECAPS} --scheme {each.name}") == shared
    sizes = {path.name: path.stat().st_size for path in folder.iterdir()}
    raw = {"pk": each.public_key_bytes, "sk": each.secret_key_bytes, "ct": each.ciphertext_bytes}
    assert sizes.keys() == raw.keys()
    assert (sizes == raw) != each.name.startswith("ML-KEM")


def test_a_simulated_board_agrees_with_software(run, simulated_backend):
    run(f"{KEYGEN} --backend {simulated_backend}")
    shared = run(f"{ENCAPS} --backend {simulated_backend}")
    assert run(DECAPS) == run(f"{DECAPS} --backend {simulated_backend}") == shared


def test_the_python_interface(folder):
    pk, sk, ct = folder / "pk.der", folder / "sk.pem", "ct"
    pynqkem.keygen_files("ML-KEM-768", public=pk, secret=sk)
    shared = pynqkem.encaps_files(public=pk, ciphertext=ct)
    assert pynqkem.decaps_files(secret=sk, ciphertext=ct) == shared
    scheme, key = pynqkem.read_secret_key(sk)
    with pynqkem.KEM(scheme) as kem:
        assert kem.decaps(key, Path(ct).read_bytes()) == shared
    for bad in (None, 3, "", "a\0b"):
        with pytest.raises(InvalidInput, match="expected the path of a file"):
            pynqkem.read_public_key(bad)


def test_the_secret_file_is_private_even_over_a_readable_one(run):
    umask = os.umask(0)
    try:
        run(KEYGEN)
        first = Path("sk").read_bytes()
        assert (mode("pk"), mode("sk")) == (0o666, 0o600)
        Path("sk").chmod(0o644)
        run(f"{KEYGEN} --force")
    finally:
        os.umask(umask)
    assert mode("sk") == 0o600
    assert Path("sk").read_bytes() != first


@pytest.mark.parametrize("name", ["pk", "sk"])
def test_keygen_overwrites_nothing(refusal, name):
    Path(name).write_text("precious")
    assert f"{name} already exists; --force" in refusal(KEYGEN)
    Path(name).unlink()
    Path(name).symlink_to("nowhere")
    assert "already exists" in refusal(KEYGEN)


def test_encaps_overwrites_only_by_force_and_never_its_input(run, refusal):
    run(KEYGEN)
    first = run(ENCAPS)
    assert "--force" in refusal(ENCAPS)
    assert first != run(f"{ENCAPS} --force") == run(DECAPS)
    Path("soft").symlink_to("pk")
    os.link("pk", "hard")
    for name in ("pk", "./pk", "soft", "hard"):
        assert "also the input" in refusal(f"encaps --public pk --ciphertext {name} --force")


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("./pk", "the same file"),
        ("missing/sk", "No such file"),
        ("folder", "it is a folder"),
        ("new/", "names a folder"),
        ("pipe", "not a plain file"),
        ("loop", "cannot write loop"),
        ("-", "expected the path of a file"),
        ("x" * 300, "too long"),
    ],
)
def test_a_bad_place_for_one_key_leaves_neither(refusal, place, message):
    Path("folder").mkdir()
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    assert message in refusal(f"keygen Kyber512 --force --public pk --secret {place}")


def test_what_cannot_be_read(refusal):
    assert "cannot read pk: No such file" in refusal(ENCAPS)
    Path("sk").mkdir()
    assert "cannot read sk: Is a directory" in refusal(DECAPS)


def test_a_missing_backend_writes_nothing(cli, folder):
    assert cli(*KEYGEN.split(), "--backend", "fpga").exit_code == 3
    assert list(folder.iterdir()) == []


def full_disk(*arguments):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_encaps_prints_no_secret_when_the_disk_is_full(run, refusal, monkeypatch):
    run(KEYGEN)
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "cannot write ct: No space" in refusal(ENCAPS)


@pytest.mark.parametrize("existing", [False, True])
def test_a_failure_on_the_second_key_undoes_the_first(run, refusal, monkeypatch, existing):
    if existing:
        run(KEYGEN)
    real = Path.replace
    monkeypatch.setattr(
        Path, "replace", lambda path, to: full_disk() if to.name == "sk" else real(path, to)
    )
    assert "cannot write sk" in refusal(f"{KEYGEN} --force")


def test_a_file_that_appears_meanwhile_is_kept(cli, folder, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: Path("sk").write_text("precious"))
    assert cli(*KEYGEN.split()).exit_code == 2
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"sk": "precious"}
