"""The tuning file, and how batch calls use it."""

import json
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from pynqkem import KEM, InvalidInput, schemes
from pynqkem._backends import tuning_file, workload

SCHEME = "ML-KEM-512"
TUNING = {"keygen": {"in_flight": 2}, "encaps": {"in_flight": 3}, "decaps": {"in_flight": 4}}


def store(**changes):
    entry = tuning_file.StoredTuning(
        tuning_file.this_machine(), "cpu", SCHEME, None, "l/c", "2026-01-01", TUNING
    )
    tuning_file.store(replace(entry, **changes))


def opened_with(scheme=SCHEME, **options):
    with KEM(scheme, "cpu", **options) as kem:
        return kem.tuning


@pytest.fixture
def quick_tune(cli, monkeypatch):
    monkeypatch.setattr(workload.Workload, "chunk_rows", lambda *_: 4)
    return lambda *more: cli("tune", SCHEME, "--backend=cpu", "--sizes=3", "--baseline=4", *more)


def test_batches_are_cut_as_stored_and_give_the_same_bytes(random_rows):
    store(backend="csim", overlay="mlkem")
    seeds, coins = random_rows(7, 64), random_rows(7, 32)
    with KEM(SCHEME, "csim") as kem, KEM(SCHEME, "cpu") as software:
        start = kem.traffic.round_trips
        pks, sks = kem.keygen_batch(coins=seeds)
        assert kem.traffic.round_trips - start == 4
        cts, sss = kem.encaps_batch(pks, coins=coins)
        assert kem.traffic.round_trips - start == 4 + 3
        assert np.array_equal(kem.decaps_batch(sks, cts), sss)
        assert np.array_equal(sks, software.keygen_batch(coins=seeds)[1])
        assert np.array_equal(cts, software.encaps_batch(pks, coins=coins)[0])


@pytest.mark.parametrize(
    "other",
    [{"machine": "Cortex-A9"}, {"backend": "rtl"}, {"scheme": "Kyber512"}, {"overlay": "x"}],
)
def test_a_tuning_serves_only_what_it_was_found_on(other):
    store(**other)
    assert opened_with() == {}
    store()
    assert opened_with() == TUNING
    assert opened_with(threads=2) == {}
    assert len(tuning_file.entries()) == 2


@pytest.mark.parametrize(
    "tuning",
    [3, {"encaps": 3}, {"sign": {}}, {"encaps": {"blocks": 1}}]
    + [{"encaps": {"in_flight": value}} for value in (0, -1, 1.5, True, "2", 1 << 30)],
)
def test_a_kem_refuses_a_bad_tuning(tuning):
    with KEM(SCHEME, "cpu") as kem, pytest.raises(InvalidInput):
        kem.tuning = tuning


def test_tune_show_and_clear(cli, quick_tune, tuning_path):
    assert "Nothing was stored" in quick_tune("--no-store").stdout
    assert not tuning_path.parent.exists()
    store(scheme="Kyber512")
    store(machine="another")
    assert str(tuning_path) in quick_tune().stdout
    assert opened_with()["decaps"] == {"in_flight": 3}

    assert "decaps: 3 in flight" in cli("tune", "--show").stdout
    assert json.loads(cli("tune", "--show", "--backend", "rtl", "--json").stdout)["entries"] == []
    assert f"Removed {SCHEME} on cpu" in cli("tune", SCHEME, "--clear").stdout
    assert (opened_with(), opened_with("Kyber512")) == ({}, TUNING)
    cli("tune", "--clear")
    assert [entry.machine for entry in tuning_file.entries()] == ["another"]


def test_the_environment_chooses_the_file(quick_tune, monkeypatch, tmp_path):
    store()
    monkeypatch.setenv(tuning_file.VARIABLE, "off")
    assert opened_with() == {}
    assert "Nothing was stored" in quick_tune().stdout
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.delenv(tuning_file.VARIABLE)
    assert tuning_file.location() == tmp_path / ".config/pynqkem/tuning.json"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "x"))
    assert tuning_file.location() == tmp_path / "x/pynqkem/tuning.json"


def test_writers_at_the_same_time_lose_nothing():
    names = [scheme.name for scheme in schemes()]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: store(scheme=name), names))
    assert sorted(entry.scheme for entry in tuning_file.entries()) == sorted(names)


def test_a_lock_that_is_never_released_ends_in_a_message(monkeypatch):
    monkeypatch.setattr(tuning_file, "_PATIENCE_SECONDS", 0)
    with tuning_file._locked(), pytest.raises(InvalidInput, match="another program"):
        store()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("]", ""),
        ('"format": 1', '"format": 2'),
        ("pynqkem tuning", "something else"),
        ('"in_flight": 2', '"in_flight": "2"'),
        ('"tuning": {', '"tuning": 1, "x": {'),
        ("{", "[" * 10_000),
    ],
    ids=lambda text: text[:16],
)
def test_a_damaged_file_breaks_no_kem_and_is_kept(cli, quick_tune, tuning_path, capsys, old, new):
    store()
    damaged = tuning_path.read_text().replace(old, new)
    tuning_path.write_text(damaged)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert opened_with() == opened_with() == {}
    assert capsys.readouterr().err.count("batches run untuned") == 1

    refused = quick_tune()
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "--clear" in refused.stderr
    assert "unusable-1" in cli("tune", "--clear").stderr
    assert tuning_path.with_name("tuning.json.unusable-1").read_text() == damaged
    assert quick_tune().exit_code == 0


def test_a_setting_out_of_range_is_ignored(capsys):
    store(tuning={"keygen": {"in_flight": 0}})
    assert opened_with() == {}
    assert "in_flight must be" in capsys.readouterr().err


@pytest.mark.parametrize("name", [".", "file/tuning.json"])
def test_a_bad_place_is_refused_before_the_sweep(quick_tune, monkeypatch, tmp_path, name):
    (tmp_path / "file").touch()
    monkeypatch.setenv(tuning_file.VARIABLE, str(tmp_path / name))
    assert opened_with() == {}
    done = quick_tune()
    assert (done.exit_code, done.stdout) == (2, "")
    assert tuning_file.VARIABLE in done.stderr


def test_bench_ignores_a_stored_tuning(cli):
    arguments = ["bench", SCHEME, "--backend", "csim", "--batch", 5, "--json"]
    untuned = cli(*arguments).stdout
    store(backend="csim", overlay="mlkem")
    assert cli(*arguments).stdout == untuned
