"""Vectors of the 2023 draft of FIPS 203 fail, and kat says why."""

import hashlib
import json
from pathlib import Path

import pytest
from kyber_py.ml_kem.default_parameters import DEFAULT_PARAMETERS
from kyber_py.ml_kem.ml_kem import ML_KEM

from pynqkem.known_answers import standard_seeds
from pynqkem.known_answers.drbg import Drbg

FILE = Path("vectors")
# Of the first two records that pq-crystals/kyber writes at commit ce492cd, its last of the draft.
AUTHORS_SHA256 = "7d8e55a853a9bf5648da9a019390d47c702ddf1e2a03f0695f8fae959455fbf6"


class Draft(ML_KEM):
    def _G(self, data):  # noqa: N802
        return super()._G(data[:32] if len(data) == 33 else data)


def answers(d, z, m, size=512):
    peer = Draft(DEFAULT_PARAMETERS[f"ML{size}"])
    pk, sk = peer.key_derive(d + z)
    ss, ct = peer._encaps_internal(pk, m)
    return {"pk": pk, "sk": sk, "ct": ct, "ss": ss}


def rsp_text(draws, size=512):
    text = f"# Kyber{size}\n\n"
    for count, seed in enumerate(standard_seeds(2)):
        generator = Drbg(seed)
        coins = {}
        for draw in draws.replace("stated", "z d m").split():
            drawn = generator.randombytes(32 * len(draw))
            coins |= {name: drawn[32 * i : 32 * i + 32] for i, name in enumerate(draw)}
        inputs = {"d": coins["d"], "z": coins["z"], "msg": coins["m"]}
        fields = (inputs if draws == "stated" else {"seed": seed}) | answers(**coins, size=size)
        lines = (f"{name} = {value.hex().upper()}\n" for name, value in fields.items())
        text += f"count = {count}\n{''.join(lines)}\n"
    return text


def verdict(cli, *more):
    result = cli("kat", FILE, "--json", *more)
    assert result.exit_code == 1
    (found,) = json.loads(result.stdout)["results"]
    return found["scheme"], found.get("matches_draft", False)


def test_the_authors_file_is_of_the_draft(cli):
    FILE.write_text(rsp_text("dz m"))
    assert hashlib.sha256(FILE.read_bytes()).hexdigest() == AUTHORS_SHA256
    assert "matches the 2023 draft of FIPS 203" in cli("kat", FILE).stdout
    assert verdict(cli, "--scheme", "Kyber512") == ("Kyber512", True)


@pytest.mark.parametrize(
    ("draws", "size"), [("dz m", 768), ("d z m", 512), ("z d m", 512), ("stated", 1024)]
)
def test_each_way_to_draw_the_coins(cli, draws, size):
    FILE.write_text(rsp_text(draws, size))
    assert verdict(cli) == (f"ML-KEM-{size}", True)


def test_a_file_that_the_draft_fails_too_is_not_said_to_match(cli):
    FILE.write_text(rsp_text("dz m").strip()[:-8] + "00000000")
    assert verdict(cli) == ("ML-KEM-512", False)


def test_acvp_keys_of_the_draft(cli):
    d, z = b"d" * 32, b"z" * 32
    keys = answers(d, z, d)
    test = {"tcId": 1, "d": d.hex(), "z": z.hex(), "ek": keys["pk"].hex(), "dk": keys["sk"].hex()}
    group = {"parameterSet": "ML-KEM-512", "tests": [test]}
    FILE.write_text(json.dumps({"mode": "keyGen", "testGroups": [group]}))
    assert verdict(cli) == ("ML-KEM-512", True)
    FILE.write_text(FILE.read_text().replace(z.hex(), d.hex(), 1))
    assert verdict(cli) == ("ML-KEM-512", False)
