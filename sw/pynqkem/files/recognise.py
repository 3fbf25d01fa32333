"""Says what a file is, for the message when it is not what was wanted."""

import re

from .._core import disk
from . import pem, pkix

_MAGIC = {
    b"\xff\xfe": "UTF-16 text; save it as UTF-8",
    b"\xfe\xff": "UTF-16 text; save it as UTF-8",
    b"\x1f\x8b\x08": "a gzip archive; unpack it first",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"%PDF": "a PDF document",
}
_TEXT_STARTS = {
    r"\Z": "a blank file",
    r"version https://git-lfs": "a Git LFS pointer; `git lfs pull` fetches the real file",
    r"<(!doctype|html)": "a web page; download the raw file",
    r"```": "Markdown; remove the lines of ```",
    r"(\[\s*)?\{": "JSON",
    r"(ssh|ecdsa)-\S+ AAAA": "an SSH public key",
    r"(#.*\n\s*)?count *=": "a known-answer file",
}
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SAMPLE_BYTES = 1 << 16


def encoding_of(data: bytes) -> str | None:
    """Whether the data looks like bytes spelt out in "hex" or in "base64"."""
    text = "".join(disk.as_text(data[:_SAMPLE_BYTES]).split())
    if re.fullmatch(r"(0x)?[0-9a-f:]{32,}", text, re.IGNORECASE):
        return "hex"
    return "base64" if re.fullmatch(r"[\w+/-]{64,}={0,2}", text, re.ASCII) else None


def describe(data: bytes) -> str | None:
    """Such as "a certificate in PEM". None for bytes with no known structure."""
    if not data:
        return "an empty file"
    sample = data[:_SAMPLE_BYTES]
    text = disk.as_text(sample).lstrip()
    if labels := pem.labels(text):
        return f"{pem.describe(labels[0])} in PEM"
    if label := pkix.label_of(data):
        return f"{pem.describe(label)} in DER"
    for magic, description in _MAGIC.items():
        if data.startswith(magic):
            return description
    if _CONTROL_BYTES.search(sample):
        return None
    for start, description in _TEXT_STARTS.items():
        if re.match(start, text, re.IGNORECASE):
            return description
    encoding = encoding_of(sample)
    return f"{encoding} text" if encoding else "text"
