"""A backend is a class and a line."""

import json

import pytest

from pynqkem import KEM, BackendUnavailable, InvalidInput, Kernels, _backends


class Relay(_backends.Backend):
    name = "relay"


def test_a_new_backend_serves_every_public_class_and_command(cli, monkeypatch):
    monkeypatch.setitem(_backends.BACKENDS, "relay", Relay("Software again", lambda: None))
    with KEM("ML-KEM-512", "Relay") as kem, KEM("ML-KEM-512", "cpu") as software:
        assert kem.keygen(coins=bytes(64)) == software.keygen(coins=bytes(64))
        assert (kem.backend, kem.overlay, kem.cycles) == ("relay", None, None)
    with Kernels("relay") as kernels:
        assert kernels.cbd(bytes(4), eta=2).tolist() == [0] * 8
    with pytest.raises(InvalidInput, match="the relay backend has no overlay"):
        KEM("ML-KEM-512", "relay", overlay="mlkem")
    for command in (["kat", "--count", 1], ["bench", "--batch", 1]):
        done = cli(*command, "ML-KEM-512", "--backend", "relay", "--json")
        assert (done.exit_code, json.loads(done.stdout)["backend"]) == (0, "relay")


def test_its_obstacle_is_the_users_message(monkeypatch):
    monkeypatch.setitem(_backends.BACKENDS, "relay", Relay("Software again", lambda: "plug it in"))
    with pytest.raises(BackendUnavailable, match="the relay backend is unavailable: plug it in"):
        KEM("ML-KEM-512", "relay")
