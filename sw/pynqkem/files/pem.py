"""PEM, RFC 7468. Text around the blocks, and white space within them, do not matter."""

import base64
import re
import textwrap

from .._core.errors import InvalidInput

PUBLIC = "PUBLIC KEY"
SECRET = "PRIVATE KEY"

_DESCRIPTIONS = {
    PUBLIC: "a public key",
    SECRET: "a secret key",
    "ENCRYPTED PRIVATE KEY": "an encrypted secret key (`openssl pkey` decrypts it)",
    "CERTIFICATE": "a certificate (`openssl x509 -pubkey -noout` extracts its key)",
    "CERTIFICATE REQUEST": "a certificate request",
    "RSA PUBLIC KEY": "an RSA public key",
    "RSA PRIVATE KEY": "an RSA secret key",
    "EC PRIVATE KEY": "an EC secret key",
    "OPENSSH PRIVATE KEY": "an OpenSSH secret key",
    "PKCS12": "a PKCS#12 bundle",
}
_MARKER = re.compile(r"-----(BEGIN|END) ([A-Z0-9][A-Z0-9 -]{0,40}?)-----", re.IGNORECASE)


def describe(label: str) -> str:
    return _DESCRIPTIONS.get(label, f"a block labelled {label}")


def labels(text: str) -> list[str]:
    """The label of each block that begins."""
    return [label.upper() for word, label in _MARKER.findall(text) if word.upper() == "BEGIN"]


def encode(label: str, der: bytes) -> bytes:
    lines = textwrap.wrap(base64.b64encode(der).decode(), 64)
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"]).encode()


def decode(text: str, label: str) -> bytes:
    """The one block with this label, which ``labels`` has found."""
    if (count := labels(text).count(label)) > 1:
        raise InvalidInput(f"it holds {count} blocks labelled {label}; keep only one")
    markers = _MARKER.finditer(text)
    begin = next(marker for marker in markers if marker[0].upper() == f"-----BEGIN {label}-----")
    end = next(markers, None)
    if end is None or end[0].upper() != f"-----END {label}-----":
        raise InvalidInput(f"the PEM block is truncated: it has no line -----END {label}-----")
    body = re.sub(r"#[^\r\n]*|\s+", "", text[begin.end() : end.start()])
    try:
        return base64.b64decode(body, validate=True)
    except ValueError:
        raise InvalidInput("the PEM block is damaged: its body is not whole base64") from None
