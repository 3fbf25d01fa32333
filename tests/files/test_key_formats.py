"""What key files may hold: those of other software, and the wrong things."""

import base64
import datetime
from pathlib import Path

import pytest
from asn1crypto import parser
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, mlkem, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat
from kyber_py import ml_kem
from kyber_py.ml_kem import pkcs

from pynqkem import InvalidInput, read_public_key, read_secret_key

SEED = bytes(range(64))
PK, SK, CT = Path("pk"), Path("sk"), Path("ct")
ENCAPS = "encaps --public pk --ciphertext ct"
DECAPS = "decaps --secret sk --ciphertext ct"
PLAIN = serialization.NoEncryption()
PEER = ml_kem.ML_KEM_768
EK, DK = PEER.key_derive(SEED)
both_encodings = pytest.mark.parametrize("encoding", [Encoding.PEM, Encoding.DER])


def secret_bytes(key, encoding, form=PrivateFormat.PKCS8, encryption=PLAIN):
    return key.private_bytes(encoding, form, encryption)


def public_bytes(key, encoding):
    return key.public_key().public_bytes(encoding, PublicFormat.SubjectPublicKeyInfo)


def flip(data, byte):
    changed = bytearray(data)
    changed[byte] ^= 1
    return bytes(changed)


def sequence(*members):
    return parser.emit(0, 1, 16, b"".join(members))


def octets(content):
    return parser.emit(0, 0, 4, content)


def pkcs8(private, version=0, parameters=b"", more=b"", size=768):
    algorithm = sequence(bytes.fromhex(f"060960864801650304040{size // 256 - 1}"), parameters)
    return sequence(bytes([2, 1, version]), algorithm, octets(private), more)


def with_public_key(ek, private=b"\x80\x40" + SEED):
    attributes = parser.emit(2, 1, 0, b"")
    return pkcs8(private, 1, more=attributes + parser.emit(2, 0, 1, b"\0" + ek))


@pytest.mark.parametrize("size", [768, 1024])
@pytest.mark.parametrize("suffix", ["pem", "DER"])
def test_cryptography_reads_our_keys_and_would_write_the_same(run, size, suffix):
    pk, sk = Path(f"pk.{suffix}"), Path(f"sk.{suffix}")
    run(f"keygen ML-KEM-{size} --public {pk} --secret {sk}")
    key = getattr(serialization, f"load_{suffix.lower()}_private_key")(sk.read_bytes(), None)
    assert isinstance(key, getattr(mlkem, f"MLKEM{size}PrivateKey"))
    encoding = getattr(Encoding, suffix.upper())
    assert secret_bytes(key, encoding) == sk.read_bytes()
    assert public_bytes(key, encoding) == pk.read_bytes()

    shared, ciphertext = key.public_key().encapsulate()
    CT.write_bytes(ciphertext)
    assert run(f"decaps --secret {sk} --ciphertext ct") == shared.hex() + "\n"


@pytest.mark.parametrize("size", [768, 1024])
@both_encodings
def test_we_read_the_keys_of_cryptography(run, size, encoding):
    key = getattr(mlkem, f"MLKEM{size}PrivateKey").from_seed_bytes(SEED)
    PK.write_bytes(public_bytes(key, encoding))
    SK.write_bytes(secret_bytes(key, encoding))
    assert run(ENCAPS) == run(DECAPS) == key.decapsulate(CT.read_bytes()).hex() + "\n"


@pytest.mark.parametrize("size", [512, 768, 1024])
def test_kyber_py_reads_our_keys(run, size):
    run(f"keygen ML-KEM-{size} --public pk --secret sk")
    peer, ek = pkcs.ek_from_pem(PK.read_text())
    _, dk, seed, _ = pkcs.dk_from_pem(SK.read_text())
    assert peer.key_derive(seed) == (ek, dk)
    assert run(ENCAPS) == peer.decaps(dk, CT.read_bytes()).hex() + "\n"


@pytest.mark.parametrize("size", [512, 768, 1024])
@pytest.mark.parametrize("form", ["seed", "expanded", "both"])
def test_we_read_each_form_from_kyber_py(run, size, form):
    peer = getattr(ml_kem, f"ML_KEM_{size}")
    ek, dk = peer.key_derive(SEED)
    PK.write_bytes(pkcs.ek_to_pem(peer, ek))
    SK.write_bytes(pkcs.dk_to_pem(peer, dk, SEED, form))
    assert (read_public_key(PK)[1], read_secret_key(SK)[1]) == (ek, dk)
    shared, ciphertext = peer.encaps(ek)
    CT.write_bytes(ciphertext)
    assert run(DECAPS) == shared.hex() + "\n"


@pytest.mark.parametrize("size", [512, 768, 1024])
@pytest.mark.parametrize("form", ["bare-seed", "bare-priv", "oqskeypair"])
@both_encodings
def test_we_read_the_older_forms_that_openssl_reads(run, size, form, encoding):
    peer = getattr(ml_kem, f"ML_KEM_{size}")
    ek, dk = peer.key_derive(SEED)
    private = {"bare-seed": SEED, "bare-priv": dk, "oqskeypair": octets(dk + ek)}[form]
    der = pkcs8(private, size=size)
    pem = b"-----BEGIN PRIVATE KEY-----\n%b-----END PRIVATE KEY-----\n" % base64.encodebytes(der)
    SK.write_bytes(der if encoding == Encoding.DER else pem)
    shared, ciphertext = peer.encaps(ek)
    CT.write_bytes(ciphertext)
    assert run(DECAPS) == shared.hex() + "\n"


@pytest.mark.parametrize("start", [b"\x80\x3e", b"\x04\x3e", b"\x30\x3e"])
def test_a_bare_seed_that_starts_like_der_is_a_seed(start):
    SK.write_bytes(pkcs8(start + SEED[2:]))
    assert read_secret_key(SK)[1] == PEER.key_derive(start + SEED[2:])[1]


@pytest.mark.parametrize(
    "content",
    [DK, SEED, with_public_key(EK), with_public_key(EK, octets(DK + EK))],
    ids=["raw", "seed", "v2", "v2 of a pair"],
)
def test_other_forms_of_a_secret_key(content):
    SK.write_bytes(content)
    scheme, key = read_secret_key(SK, "mlkem768")
    assert (scheme.name, key) == ("ML-KEM-768", DK)


@pytest.mark.parametrize(
    "change",
    [
        lambda pem: b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n"),
        lambda pem: pem.replace(b"\n", b" \n\n  "),
        lambda pem: pem.replace(b"\n", b"\n# a remark\n"),
        lambda pem: pem.replace(b"\n", b""),
        lambda pem: pem.replace(b"BEGIN PRIVATE KEY", b"begin private key"),
        lambda pem: b"Made by Andr\xe9\n" + pem + b"ML-KEM-768 Private-Key:\nseed:\n 00:01\n",
        lambda pem: pkcs.ek_to_pem(PEER, EK) + pem,
    ],
)
def test_untidy_pem_reads_like_clean(change):
    Path("sk.der").write_bytes(change(pkcs.dk_to_pem(PEER, seed=SEED, form="seed")))
    assert read_secret_key("sk.der")[1] == DK


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pkcs.dk_to_der(PEER, DK, flip(SEED, 0), "both"), "disagree: its seed does not give"),
        (pkcs.dk_to_der(PEER, flip(DK, -1), SEED, "both"), "disagree: its seed does not give"),
        (pkcs.dk_to_der(PEER, flip(DK, -40)), "disagree: the hash of its public key"),
        (pkcs.dk_to_der(PEER, bytes(384) + DK[384:]), "disagree: it cannot decapsulate"),
        (with_public_key(flip(EK, 0)), "disagree: the public key beside it"),
        (pkcs8(b"\x80\x20" + SEED[:32]), "expected 64 bytes of ML-KEM-768 seed inside, got 32"),
        (pkcs8(octets(DK + flip(EK, -1))), "disagree: the public key beside it"),
        (with_public_key(flip(EK, 0), SEED), "disagree: the public key beside it"),
        (with_public_key(EK, octets(DK + flip(EK, 0))), "disagree: it has two public keys"),
        (pkcs8(flip(DK, -40)), "disagree: the hash of its public key"),
        (pkcs8(SEED[:63]), "seed, expanded or both form"),
        (pkcs8(sequence(b"\x04\x40" + SEED)), "seed, expanded or both form"),
        (pkcs8(b"\x80\x40" + SEED, version=2), "unknown version"),
        (pkcs8(b"\x80\x40" + SEED, parameters=b"\x05\x00"), "has algorithm parameters"),
        (pkcs8(b"\x80\x40" + SEED) + b"more", "more follows"),
        (pkcs8(b"\x80\x40" + SEED)[:64], "truncated"),
        (pkcs.dk_to_pem(PEER, DK)[:900], "truncated"),
        (pkcs.dk_to_pem(PEER, DK).replace(b"A", b"!", 9).replace(b"V!", b"VA"), "damaged"),
        (pkcs.dk_to_pem(PEER, DK) * 2, "2 blocks"),
        (pkcs.dk_to_pem(PEER, DK).decode().encode("utf-16"), "UTF-16"),
        (b"-----BEGIN PRIVATE KEY-----\n-----END PRIVATE KEY-----\n", "damaged"),
        (pkcs.ek_to_pem(PEER, EK), "expected a secret key, got a public key"),
        (pkcs.ek_to_der(PEER, EK), "expected a secret key, got a public key"),
        (pkcs.ek_to_pem(PEER, EK).replace(b"PUBLIC", b"PRIVATE"), "got a public key"),
        (pkcs.dk_to_pem(ml_kem.ML_KEM_512, seed=SEED), "but --scheme says ML-KEM-768"),
        (EK, "1,184 bytes, the size of a public key of "),
        (DK[:-1], "2,399 bytes; is it truncated?"),
        (DK + b"\n", "a line end was added"),
        (flip(DK, -40), "hash"),
        (DK.hex().encode() + b"\n", "got hex text"),
        (SEED[:32].hex().encode(), "got hex text"),
        (base64.encodebytes(DK), "got base64 text"),
        (b"", "got an empty file"),
        (bytes((1 << 20) + 1), "the limit is 1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_secret_key_is_named(refusal, content, message):
    SK.write_bytes(content)
    CT.write_bytes(bytes(1088))
    error = refusal(f"{DECAPS} --scheme ML-KEM-768")
    assert error.startswith("Error: sk: ")
    assert message in error


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pkcs.dk_to_pem(PEER, DK), "expected a public key, got a secret key"),
        (pkcs.dk_to_der(PEER, DK), "expected a public key, got a secret key"),
        (pkcs.ek_to_der(PEER, EK)[:1184], "truncated"),
        (pkcs.ek_to_der(PEER, b"\xff\xff" + EK[2:]), "coefficient"),
        (bytes(928), "NewHope512-CPA, NewHope512-CCA, NewHope512-CPA-Trivium"),
        (EK, "give --scheme; 1,184 bytes is the size of a public key of "),
        (bytes(5), "not PEM, DER or the raw key of any scheme"),
        (b"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 me@home\n", "an SSH public key"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_public_key_is_named(refusal, content, message):
    PK.write_bytes(content)
    error = refusal(ENCAPS)
    assert error.startswith("Error: pk: ")
    assert message in error


@both_encodings
@pytest.mark.parametrize(
    ("generate", "name"),
    [
        (lambda: rsa.generate_private_key(65537, 1024), "RSA"),
        (lambda: ec.generate_private_key(ec.SECP256R1()), "EC"),
        (ed25519.Ed25519PrivateKey.generate, "Ed25519"),
        (mldsa.MLDSA65PrivateKey.generate, "ML-DSA-65"),
    ],
)
def test_a_key_of_another_algorithm_is_named(refusal, generate, name, encoding):
    key = generate()
    PK.write_bytes(public_bytes(key, encoding))
    SK.write_bytes(secret_bytes(key, encoding))
    assert f"a key for {name}, not for ML-KEM" in refusal(ENCAPS)
    assert f"a key for {name}, not for ML-KEM" in refusal(DECAPS)
    if name in ("RSA", "EC"):
        SK.write_bytes(secret_bytes(key, encoding, PrivateFormat.TraditionalOpenSSL))
        assert f"got an {name} secret key" in refusal(DECAPS)


@both_encodings
def test_certificates_and_encrypted_keys_are_named(refusal, encoding):
    key = ed25519.Ed25519PrivateKey.generate()
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.datetime(2025, 1, 1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, day, day).sign(key, None)
    PK.write_bytes(certificate.public_bytes(encoding))
    assert "got a certificate" in refusal(ENCAPS)
    SK.write_bytes(
        secret_bytes(key, encoding, encryption=serialization.BestAvailableEncryption(b"word"))
    )
    assert "got an encrypted secret key" in refusal(DECAPS)


def test_a_raw_key_that_starts_like_der_is_raw():
    key = b"\x30\x82" + (924).to_bytes(2, "big") + bytes(924)
    PK.write_bytes(key)
    assert read_public_key(PK, "NewHope512-CPA")[1] == key


@pytest.mark.parametrize("form", ["seed", "expanded", "both"])
def test_damage_to_the_structure_is_refused_or_harmless(form):
    der = pkcs.dk_to_der(PEER, DK, SEED, form)
    header = der.index((DK if form == "expanded" else SEED)[:8])
    accepted = set()
    for place in range(header):
        for byte in (0x00, 0x04, 0x24, 0x30, 0x80, 0xA0, 0xFF):
            SK.write_bytes(der[:place] + bytes([byte]) + der[place + 1 :])
            try:
                accepted.add(read_secret_key(SK)[1])
            except InvalidInput:
                continue
    assert accepted == {DK}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "an empty file"),
        (bytes(1087), "is it truncated?"),
        (bytes(768), "the size of a ciphertext of "),
        (bytes(1088).hex().encode(), "hex text"),
        (pkcs.ek_to_pem(PEER, EK), "a public key in PEM"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_ciphertext_is_named(refusal, content, message):
    SK.write_bytes(pkcs.dk_to_pem(PEER, DK))
    CT.write_bytes(content)
    error = refusal(DECAPS)
    assert "ct: expected 1,088 raw bytes of ML-KEM-768 ciphertext, got " in error
    assert message in error


def test_any_ciphertext_of_the_right_length_gives_a_secret(run):
    SK.write_bytes(pkcs.dk_to_pem(PEER, DK))
    CT.write_bytes(b"A" * 1088)
    assert run(DECAPS) == PEER.decaps(DK, b"A" * 1088).hex() + "\n"
