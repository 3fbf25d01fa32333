"""NIST's known-answer files for KEMs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .._core.catalogue import Scheme, schemes
from .._core.errors import InvalidInput
from .drbg import SEED_BYTES

FIELDS = ("seed", "pk", "sk", "ct", "ss")
_COINS = ("d", "z", "msg")
"""Some files of ML-KEM state these, and then need no seed."""
_FORGERY = ("ct_n", "ss_n")
"""A ciphertext that must be rejected, and the secret that it gives."""
_KNOWN = (*FIELDS, *_COINS, *_FORGERY)

_LINE = re.compile(r"([^\r\n]*)(\r?\n?)")
_ASSIGNMENT = re.compile(r"(\w{1,32})\s*=(.*)", re.ASCII)
_SIGNATURE_FIELDS = ("mlen", "smlen", "sm")


@dataclass
class Record:
    count: int
    values: dict[str, bytes] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    """Where each field stands in its file."""

    @property
    def coins(self) -> tuple[bytes, bytes] | None:
        """Those of keygen and of encaps, if the record states them."""
        d, z, message = (self.values.get(name, b"") for name in _COINS)
        return (d + z, message) if d else None


def sizes(scheme: Scheme) -> dict[str, int]:
    return {
        "seed": SEED_BYTES,
        "pk": scheme.public_key_bytes,
        "sk": scheme.secret_key_bytes,
        "ct": scheme.ciphertext_bytes,
        "ss": scheme.shared_secret_bytes,
    }


def encode(scheme: Scheme, rows: Iterable[Sequence[bytes]]) -> bytes:
    """The file of the scheme's authors. A row holds the values of ``FIELDS``."""
    lines = [f"# {_title(scheme.name)}", ""]
    for count, row in enumerate(rows):
        fields = [f"{name} = {data.hex().upper()}" for name, data in zip(FIELDS, row, strict=True)]
        lines += [f"count = {count}", *fields, ""]
    return "\n".join([*lines, ""]).encode()


def _title(name: str) -> str:
    """What the authors' generators call the scheme."""
    if name.startswith("NewHope") and name.endswith(("CPA", "CCA")):
        return f"{name}KEM"
    return name.replace("eFrodo", "Frodo").replace("ML-KEM-", "Kyber")


def may_be_rsp(text: str) -> bool:
    """Whether any line assigns to one of the format's names."""
    pattern = rf"(?<![^\r\n])[ \t]*(count|{'|'.join(FIELDS)})[ \t]*="
    return re.search(pattern, text, re.IGNORECASE) is not None


def decode(text: str) -> list[Record]:
    """The records, each with every field. Their sizes are not yet checked."""
    records: list[Record] = []
    for number, match in enumerate(_LINE.finditer(text), start=1):
        line, line_end = match.groups()
        # Joining files leaves byte-order marks in the middle.
        if content := line.partition("#")[0].strip().lstrip("\ufeff"):
            try:
                _add_line(records, content, number)
            except InvalidInput as error:
                cut = "the file is truncated: " if records and not line_end else ""
                raise InvalidInput(f"{cut}line {number}: {error}") from None
    for record in records:
        _require_every_field(record, is_last=record is records[-1])
    return records


def _add_line(records: list[Record], line: str, number: int) -> None:
    assignment = _ASSIGNMENT.fullmatch(line)
    if not assignment:
        raise InvalidInput("expected `name = value`, as in an .rsp file")
    name, value = assignment[1].lower(), assignment[2].strip()
    if name == "count":
        if not re.fullmatch(r"[0-9]{1,9}", value):
            raise InvalidInput("count is not a record's number")
        records.append(Record(int(value)))
    elif name in _SIGNATURE_FIELDS:
        raise InvalidInput(f"the field {name} belongs to a signature scheme, not to a KEM")
    elif name not in _KNOWN:
        raise InvalidInput(f"unknown field {name}; a KEM's are count, {', '.join(_KNOWN)}")
    elif not records:
        raise InvalidInput(f"{name} comes before the first count")
    elif name in records[-1].values:
        raise InvalidInput(f"record {records[-1].count} has a second {name}; is a count missing?")
    else:
        records[-1].values[name] = from_hex(value, f"{name} of record {records[-1].count}")
        records[-1].lines[name] = number


def from_hex(value: str, what: str) -> bytes:
    try:
        return bytes.fromhex(value)
    except ValueError:
        if stray := re.search(r"[^0-9a-fA-F ]", value):
            problem = f"is not hex: character {stray.start() + 1} is {stray[0]!a}"
        else:
            problem = "has an odd number of hex digits"
        raise InvalidInput(f"{what} {problem}") from None


def _require_every_field(record: Record, is_last: bool) -> None:
    coins, forgery = (each if record.values.keys() & each else () for each in (_COINS, _FORGERY))
    needed = [*(coins or FIELDS[:1]), *FIELDS[1:], *forgery]
    missing = [name for name in needed if not record.values.get(name)]
    if missing == list(FIELDS[1:]) and record.values.keys() >= set(missing):
        raise InvalidInput(
            f"record {record.count} has no answers: this is a request (.req), not an .rsp file"
        )
    if missing:
        cut = "the file is truncated: " if is_last and FIELDS[-1] in missing else ""
        raise InvalidInput(f"{cut}record {record.count} has no {', '.join(missing)}")


def fitting_schemes(records: Sequence[Record], named: Scheme | None) -> list[Scheme]:
    """The schemes whose sizes every record has: the named one, or else all such."""
    shapes = {tuple(len(record.values[name]) for name in FIELDS[1:]) for record in records}

    def misfits(scheme: Scheme) -> int:
        """How many fields have the wrong size, in the record that fits best."""
        wanted = [sizes(scheme)[name] for name in FIELDS[1:]]
        return min(sum(a != b for a, b in zip(shape, wanted, strict=True)) for shape in shapes)

    # With one field of the wrong size, the others still tell which one it is.
    nearest = named or min(schemes(), key=misfits)
    if misfits(nearest) > 1 or (named and misfits(named)):
        found = ", ".join(f"{name} {len(records[0].values[name]):,}" for name in FIELDS[1:])
        if others := [scheme.name for scheme in schemes() if not misfits(scheme)]:
            raise InvalidInput(
                f"the sizes in bytes ({found}) are not those of {nearest.name},"
                f" but of {', '.join(others)}"
            )
        if misfits(nearest) > 1:
            raise InvalidInput(f"no scheme of this release has these sizes in bytes: {found}")
    fitting = [named] if named else [each for each in schemes() if sizes(each) == sizes(nearest)]
    _require_sizes(records, fitting)
    return fitting


def _require_sizes(records: Sequence[Record], fitting: Sequence[Scheme]) -> None:
    scheme = fitting[0]
    wanted = sizes(scheme) | dict.fromkeys(_COINS, 32)
    wanted |= {"ct_n": wanted["ct"], "ss_n": wanted["ss"]}
    for record in records:
        if record.coins and (scheme.keygen_coin_bytes, scheme.encaps_coin_bytes) != (64, 32):
            raise InvalidInput(f"line {record.lines['d']}: {scheme.name} takes no d, z and msg")
        for name, value in record.values.items():
            if (found := len(value)) != (size := wanted[name]):
                is_last = record.lines[name] == max(records[-1].lines.values())
                raise InvalidInput(
                    f"{'the file is truncated: ' if is_last and found < size else ''}"
                    f"line {record.lines[name]}: {name} of record {record.count} has {found:,}"
                    f" bytes, not the {size:,} of {' or '.join(each.name for each in fitting)}"
                )
