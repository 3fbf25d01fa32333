"""Reads one line of LLVM IR: the types, operands and instructions that clang emits at -O0."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from .llvm_types import POINTER, VOID, Array, Integer, Struct, Type
from .unsupported import UnsupportedError

_TOKEN = re.compile(r'[%@c]?"[^"]*"|<\{|\}>|[%@!#]?[-+\w.$]+|\S')
_TYPE_START = re.compile(r"i\d+$|ptr$|void$|[%\[{<]")
_ATTRIBUTE_WITH_NUMBER = "align"
_CONSTANT_WORDS = {"true": 1, "false": 0, "null": 0}
_UNSPECIFIED = {"zeroinitializer", "undef", "poison"}
_BINARY = {"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"}
_DIVISION = {"udiv", "sdiv", "urem", "srem"}
_CASTS = {"trunc", "zext", "sext"}
_FLOATING = "floating-point and vector types are not supported"
_POINTER_AS_NUMBER = "pointers cannot be subtracted, or converted to or from a number"
# Words that give away an unsupported feature, wherever they are in a line.
_REFUSALS = {
    **dict.fromkeys(("float", "double", "half", "bfloat", "fp128", "<"), _FLOATING),
    **dict.fromkeys(("ptrtoint", "inttoptr"), _POINTER_AS_NUMBER),
    **dict.fromkeys(("atomic", "atomicrmw", "cmpxchg", "fence"), "atomics are not supported"),
    **dict.fromkeys(("blockaddress", "indirectbr"), "a computed goto is not supported"),
    "asm": "inline assembly is not supported",
    "inrange": "virtual functions and virtual bases are not supported",
    "opaque": "this type has no definition",
}


@dataclass(frozen=True)
class Address:
    """A getelementptr, as an instruction or as a constant."""

    element: Type
    base: "Operand"
    indices: tuple["Operand", ...]


@dataclass(frozen=True)
class Operand:
    """A ``%local`` or ``@global`` name, a number, an address, or an aggregate's members."""

    type: Type
    value: "str | int | Address | tuple[Operand, ...]"


@dataclass(eq=False)
class Instruction:
    op: str
    result: str | None = None
    type: Type = VOID
    operands: list[Operand] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    detail: str = ""  # the comparison of an icmp, or why an instruction is unsupported
    location: str | None = None


class Line:
    def __init__(self, text: str, named_type: Callable[[str], Type]) -> None:
        self._tokens = _TOKEN.findall(text)[::-1]
        self._named_type = named_type
        for token in self._tokens:
            if token in _REFUSALS:
                raise UnsupportedError(_REFUSALS[token])

    def peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def take(self) -> str:
        if not self._tokens:
            raise UnsupportedError("this construct is not supported")
        return str(self._tokens.pop())

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        if found:
            self.take()
        return found

    def _items(self, closer: str) -> Iterator[None]:
        while not self.accept(closer):
            yield
            self.accept(",")

    def _skip_word(self) -> None:
        if self.take() == _ATTRIBUTE_WITH_NUMBER:
            self.take()
        depth = int(self.accept("("))
        while depth:
            token = self.take()
            depth += (token == "(") - (token == ")")

    def type(self) -> Type:
        """The next type, after any keywords."""
        while not _TYPE_START.match(self.peek()):
            self._skip_word()
        token = self.take()
        if self.peek() == "addrspace":
            self._skip_word()
        if token in ("ptr", "void"):
            return POINTER if token == "ptr" else VOID
        if token == "[":
            count, _ = int(self.take()), self.take()
            array = Array(count, self.type())
            self.take()
            return array
        if token in ("{", "<{"):
            fields = [self.type() for _ in self._items("}" if token == "{" else "}>")]
            return Struct(fields, packed=token == "<{")
        return self._named_type(token) if token[0] == "%" else Integer(int(token[1:]))

    def operand(self, of: Type | None = None) -> Operand:
        """The next value, with its type in front unless ``of`` gives it."""
        of = of or self.type()
        while True:
            token = self.peek()
            if token == "getelementptr":
                self.take()
                return Operand(of, self._address())
            if token in ("[", "{", "<{"):
                closer = {"[": "]", "{": "}", "<{": "}>"}[self.take()]
                return Operand(of, tuple(self.operand() for _ in self._items(closer)))
            if token.startswith('c"'):
                return Operand(
                    of, tuple(Operand(Integer(8), b) for b in unescape(self.take()[2:-1]))
                )
            if token.startswith(("%", "@")):
                return Operand(of, self.take())
            if token in _UNSPECIFIED or token in _CONSTANT_WORDS:
                return Operand(of, _CONSTANT_WORDS.get(self.take(), 0))
            if re.fullmatch(r"-?\d+", token):
                return Operand(of, int(self.take()))
            self._skip_word()

    def _address(self) -> Address:
        while self.peek() in ("inbounds", "nuw", "nusw"):
            self.take()
        bracketed = self.accept("(")
        element = self.type()
        operands = []
        while self.accept(",") and not self.peek().startswith("!"):
            operands.append(self.operand())
        if bracketed:
            self.take()
        return Address(element, operands[0], tuple(operands[1:]))

    def instruction(self) -> Instruction:
        result = self.take() if self.peek().startswith("%") else None
        self.accept("=")
        instruction = Instruction(self.take(), result)
        self._read_operands(instruction)
        return instruction

    def _read_operands(self, to: Instruction) -> None:
        if to.op in _BINARY or to.op in _DIVISION or to.op == "icmp":
            if to.op == "icmp":
                self.accept("samesign")
                to.op, to.detail = "compare", self.take()
            else:
                to.op, to.detail = "binary", to.op
            first = self.operand()
            to.operands = [first, self.operand(first.type)]
        elif to.op in _CASTS:
            to.op, to.detail, to.operands, to.type = "cast", to.op, [self.operand()], self.type()
        elif to.op == "alloca":
            to.type = self.type()
            if self.accept(",") and self.peek() != "align":
                raise UnsupportedError("an array needs a constant size")
        elif to.op == "load":
            to.type, to.operands = self.type(), [self.operand()]
        elif to.op in ("store", "select"):
            to.operands = [self.operand() for _ in range(2 if to.op == "store" else 3)]
        elif to.op == "getelementptr":
            to.op, to.operands = "address", [Operand(POINTER, self._address())]
        elif to.op == "call":
            to.operands = [self.operand(self.type())]
            self.take()
            to.operands += [self.operand() for _ in self._items(")")]
        elif to.op == "phi":
            of = self.type()
            while self.accept("["):
                to.operands.append(self.operand(of))
                _, label, _, _ = self.take(), self.take(), self.take(), self.accept(",")
                to.labels.append(label)
        elif to.op in ("br", "switch", "ret"):
            self._read_terminator(to)
        elif to.op != "unreachable":
            raise UnsupportedError(f"this needs LLVM's {to.op}, which is not supported")

    def _read_terminator(self, to: Instruction) -> None:
        while self.peek() not in ("", "void", "]") and not self.peek().startswith("!"):
            if self.accept("label"):
                to.labels.append(self.take())
            elif not (self.accept(",") or self.accept("[")):
                to.operands.append(self.operand())


def unescape(text: str) -> bytes:
    """The bytes that the inside of an LLVM string stands for."""
    escape = rb"\\(\\|[0-9A-F]{2})"
    return re.sub(
        escape,
        lambda found: b"\\" if found[1] == b"\\" else bytes([int(found[1], 16)]),
        text.encode(),
    )
