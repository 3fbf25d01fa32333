"""ML-KEM keys in DER: SubjectPublicKeyInfo and PKCS#8, as in RFC 9935 and before it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from asn1crypto import core, parser

from .._core.catalogue import find_scheme
from .._core.errors import InvalidInput
from . import pem

_KEM_ARC = "2.16.840.1.101.3.4.4"
_KEM_ARC_DER = bytes.fromhex("06096086480165030404")
OIDS = {
    "ML-KEM-512": f"{_KEM_ARC}.1",
    "ML-KEM-768": f"{_KEM_ARC}.2",
    "ML-KEM-1024": f"{_KEM_ARC}.3",
}
_OTHER_ALGORITHMS = {
    "1.2.840.113549.1.1.1": "RSA",
    "1.2.840.113549.1.1.10": "RSA-PSS",
    "1.2.840.113549.1.3.1": "Diffie-Hellman",
    "1.2.840.10040.4.1": "DSA",
    "1.2.840.10045.2.1": "EC",
    "1.3.101.110": "X25519",
    "1.3.101.111": "X448",
    "1.3.101.112": "Ed25519",
    "1.3.101.113": "Ed448",
    "2.16.840.1.101.3.4.3.17": "ML-DSA-44",
    "2.16.840.1.101.3.4.3.18": "ML-DSA-65",
    "2.16.840.1.101.3.4.3.19": "ML-DSA-87",
} | {f"2.16.840.1.101.3.4.3.{number}": "SLH-DSA" for number in range(20, 32)}
_LONGEST_OID = 32  # bytes; decoding one takes quadratic time

_INTEGER, _BITS, _OCTETS, _SEQUENCE = 0x02, 0x03, 0x04, 0x30
# By the tags of the outer sequence's first members. The first that fits counts.
_LABELS = {
    (_SEQUENCE, _BITS): pem.PUBLIC,
    (_INTEGER, _SEQUENCE, _OCTETS): pem.SECRET,
    (_SEQUENCE, _OCTETS): "ENCRYPTED PRIVATE KEY",
    (_SEQUENCE, _SEQUENCE, _BITS): "CERTIFICATE",
    (_INTEGER, _INTEGER, _INTEGER): "RSA PRIVATE KEY",
    (_INTEGER, _INTEGER): "RSA PUBLIC KEY",
    (_INTEGER, _OCTETS): "EC PRIVATE KEY",
    (_INTEGER, _SEQUENCE): "PKCS12",
}


def _structure(name: str, *fields: tuple[Any, ...]) -> Any:
    return type(name, (core.Sequence,), {"_fields": list(fields)})


_Algorithm = _structure(
    "AlgorithmIdentifier",
    ("oid", core.ObjectIdentifier),
    ("parameters", core.Any, {"optional": True}),
)
_PublicKeyInfo = _structure(
    "SubjectPublicKeyInfo", ("algorithm", _Algorithm), ("public", core.OctetBitString)
)
_PrivateKeyInfo = _structure(
    "OneAsymmetricKey",
    ("version", core.Integer),
    ("algorithm", _Algorithm),
    ("private", core.OctetString),
    ("attributes", core.SetOf, {"implicit": 0, "optional": True}),
    ("public", core.OctetBitString, {"implicit": 1, "optional": True}),
)
_Both = _structure("Both", ("seed", core.OctetString), ("expanded", core.OctetString))
_FORMS = [("seed", core.OctetString, {"implicit": 0}), ("expanded", core.OctetString)]
_PrivateKey: Any = type("PrivateKey", (core.Choice,), {"_alternatives": [*_FORMS, ("both", _Both)]})


@dataclass(frozen=True, repr=False)
class Parts:
    """What a key file holds. Sizes and agreement are not yet checked."""

    scheme: str
    public: bytes | None
    seed: bytes | None = None
    expanded: bytes | None = None


def encode_public(scheme: str, key: bytes) -> bytes:
    return bytes(_PublicKeyInfo({"algorithm": {"oid": OIDS[scheme]}, "public": key}).dump())


def encode_secret(scheme: str, seed: bytes) -> bytes:
    private = _PrivateKey({"seed": seed}).dump()
    fields = {"version": 0, "algorithm": {"oid": OIDS[scheme]}, "private": private}
    return bytes(_PrivateKeyInfo(fields).dump())


def label_of(data: bytes) -> str | None:
    """The PEM label that suits this DER, or None if it is not DER of a known shape."""
    if not data.startswith(bytes([_SEQUENCE])):
        return None
    # An ML-KEM key is told by its OID, so that a damaged one never passes for raw bytes.
    if (place := data.find(_KEM_ARC_DER, 0, 32)) > 0:
        return pem.SECRET if bytes([_INTEGER, 1]) in data[2:place] else pem.PUBLIC
    tags: list[int] = []
    try:
        members = parser.parse(data, strict=True)[4]
        while members and len(tags) < 3:
            tags.append(members[0])
            members = members[parser.peek(members) :]
    except ValueError:
        return None
    return _LABELS.get(tuple(tags)) or _LABELS.get(tuple(tags[:2]))


def decode_public(der: bytes) -> Parts:
    with _parsing("a public key (SubjectPublicKeyInfo)"):
        info = _load(_PublicKeyInfo, der)
        return Parts(_scheme_of(info["algorithm"]), _whole_bytes(info["public"]))


def decode_secret(der: bytes) -> Parts:
    with _parsing("a secret key (PKCS#8)"):
        info = _load(_PrivateKeyInfo, der)
        scheme = _scheme_of(info["algorithm"])
        if info["version"].native not in (0, 1):
            raise InvalidInput("the key has an unknown version of PKCS#8")
        public = None if isinstance(info["public"], core.Void) else _whole_bytes(info["public"])
        private = info["private"].native
    with _parsing(f"an {scheme} secret key in the seed, expanded or both form of RFC 9935"):
        parts = _private_parts(scheme, private)
    if public is not None and parts.setdefault("public", public) != public:
        raise InvalidInput("the parts of the secret key disagree: it has two public keys")
    return Parts(scheme, parts.get("public"), parts.get("seed"), parts.get("expanded"))


def _private_parts(scheme: str, private: bytes) -> dict[str, bytes]:
    """RFC 9935's forms, and OpenSSL's bare-seed, bare-priv and oqskeypair.

    Sizes alone tell those three, since a bare key may start like DER.
    """
    sizes = find_scheme(scheme)
    end = sizes.secret_key_bytes
    if len(private) in (sizes.keygen_coin_bytes, end):
        return {"expanded" if len(private) == end else "seed": private}
    form = _PrivateKey.load(private, strict=True)
    if form.name == "expanded" and len(form.native) == end + sizes.public_key_bytes:
        return {"expanded": form.native[:end], "public": form.native[end:]}
    parts = dict(form.native) if form.name == "both" else {form.name: form.native}
    if len(parts) > len(_FORMS):
        raise ValueError
    return parts


@contextmanager
def _parsing(what: str) -> Iterator[None]:
    """The library's own messages are dropped, since they may quote the key."""
    try:
        yield
    except InvalidInput:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InvalidInput(f"the content is damaged, or is not {what}") from None


def _load(structure: Any, der: bytes) -> Any:
    if der[0] != _SEQUENCE:
        raise ValueError
    try:
        size = parser.peek(der)
    except ValueError:
        raise InvalidInput(f"the key is truncated: its DER stops after {len(der)} bytes") from None
    if der[size:].strip(b"\r\n"):
        raise InvalidInput(f"the key's DER ends at byte {size}, but more follows")
    return structure.load(der[:size])


def _whole_bytes(bits: Any) -> bytes:
    if bits.unused_bits:
        raise ValueError
    return bytes(bits.native)


def _scheme_of(algorithm: Any) -> str:
    if len(algorithm["oid"].contents) > _LONGEST_OID:
        raise ValueError
    oid = algorithm["oid"].dotted
    name = next((name for name in OIDS if OIDS[name] == oid), None)
    if name is None:
        other = _OTHER_ALGORITHMS.get(oid, f"the algorithm with OID {oid}")
        raise InvalidInput(f"this is a key for {other}, not for ML-KEM")
    if not isinstance(algorithm["parameters"], core.Void):
        raise InvalidInput(f"the {name} key has algorithm parameters, which RFC 9935 forbids")
    return name
