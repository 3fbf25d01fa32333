"""ap_int and ap_uint: values and result types in Verilog, in our header and in AMD's.

Each expression is both C++ and Python. The class Ap is the Python side's model of the types.
"""

import operator
import random
from dataclasses import dataclass

import pytest

import hlsflow

VALUE_BITS = 176  # a result is sent as three beats: this much of its value, then its type


@dataclass(frozen=True)
class Ap:
    width: int
    signed: bool
    value: int
    built_in: bool = False

    def holding(self, value):
        return make(self.width, self.signed, value)

    def __bool__(self):
        return self.value != 0

    def __neg__(self):
        return make(1, False, 0) - self

    def __invert__(self):
        return self.holding(~self.value)

    def __lshift__(self, amount):
        n = amount.value
        return self.holding(self.value << n if n >= 0 else self.value >> -n)

    def __rshift__(self, amount):
        return self << -amount

    def __mul__(self, other):
        signed = self.signed or other.signed
        return make(self.width + other.width, signed, self.value * other.value)

    def __truediv__(self, other):
        sign = -1 if self.value * other.value < 0 else 1
        quotient = abs(self.value) // abs(other.value) * sign
        return make(self.width + other.signed, self.signed or other.signed, quotient)

    def __mod__(self, other):
        width = min(self.width, other.width + (self.signed and not other.signed))
        remainder = abs(self.value) % abs(other.value)
        return make(width, self.signed, -remainder if self.value < 0 else remainder)


def make(width, signed, value, built_in=False):
    value %= 1 << width
    return Ap(width, signed, value - (signed and value >> (width - 1) << width), built_in)


def boolean(value):
    return make(1, False, int(value), built_in=True)


def arithmetic(function, growth):
    def method(a, b):
        width = max(a.width + (b.signed > a.signed), b.width + (a.signed > b.signed)) + growth
        signed = a.signed or b.signed or function is operator.sub
        return make(width, signed, function(a.value, b.value))

    return method


def comparison(function):
    def method(a, b):
        unsigned, signed = (b, a) if a.signed else (a, b)
        x, y = a.value, b.value
        if a.signed != b.signed and unsigned.width >= max(32, signed.width):
            # C's rule, except that AMD's header orders with one bit more.
            modulus = 1 << unsigned.width + (function not in (operator.eq, operator.ne))
            x, y = x % modulus, y % modulus
        return boolean(function(x, y))

    return method


for _name, _growth in {"add": 1, "sub": 1, "and": 0, "or": 0, "xor": 0}.items():
    setattr(Ap, f"__{_name}__", arithmetic(getattr(operator, f"__{_name}__"), _growth))
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(Ap, f"__{_name}__", comparison(getattr(operator, _name)))


def with_range(x, high, low, value):
    mask = (1 << high + 1) - (1 << low)
    return x.holding(x.value & ~mask | value.value << low & mask)


def number(x):
    return x.value if isinstance(x, Ap) else x


FUNCTIONS = {
    "U": lambda width, x: make(width, False, number(x)),
    "S": lambda width, x: make(width, True, number(x)),
    "UINT": lambda width, x: make(width, False, number(x), built_in=True),
    "INT": lambda width, x: make(width, True, number(x), built_in=True),
    "NOT": lambda x: boolean(not x),
    "PARITY": lambda x: boolean(x.value.bit_count() & 1),
    "BIT": lambda x, i: make(1, False, x.value >> number(i)),
    "RANGE": lambda x, high, low: make(
        x.width, False, make(high - low + 1, False, x.value >> low).value
    ),
    "WITH_RANGE": with_range,
    "WITH_BIT": lambda x, i, value: with_range(x, number(i), number(i), boolean(bool(value))),
    "IF": lambda condition, x, y: x if condition else x.holding(y.value),
    "AFTER": lambda x, op, y: x.holding(eval(f"x {op} y").value),
    "UP": lambda x: x.holding(x.value + 1),
    "DOWN": lambda x: x.holding(x.value - 1),
}
SOURCE = """
#define U(width, x) ap_uint<width>(x)
#define S(width, x) ap_int<width>(x)
#define UINT(width, x) static_cast<uint##width##_t>(x)
#define INT(width, x) static_cast<int##width##_t>(x)
#define NOT(x) (!(x))
#define PARITY(x) (x).xor_reduce()
#define CHANGED(x, change) [&] { auto v = plain(x); change; return v; }()
#define BIT(x, i) [&] { auto v = plain(x); return ap_uint<1>(v[i]); }()
#define RANGE(x, hi, lo) [&] { auto v = plain(x); return ap_uint<v.width>(v.range(hi, lo)); }()
#define WITH_RANGE(x, high, low, y) CHANGED(x, v.range(high, low) = (y))
#define WITH_BIT(x, i, y) CHANGED(x, v[i] = (y))
#define IF(condition, x, y) CHANGED(x, if ((condition) == 0) v = (y))
#define AFTER(x, op, y) CHANGED(x, v op (y))
#define UP(x) CHANGED(x, v++)
#define DOWN(x) CHANGED(x, --v)
template <int W> ap_uint<W> plain(const ap_int_base<W, false>& x) { return x; }
template <int W> ap_int<W> plain(const ap_int_base<W, true>& x) { return x; }

struct Result { ap_uint<176> value; ap_uint<16> type; };
template <int W, bool S> Result result(const ap_int_base<W, S>& x) { return {x, 4 * W + 2 * S}; }
Result result(bool x) { return {x, 5}; }

struct Operands { ap_uint<128> a, b; };
void collect(Port& in, hls::stream<Operands>& out) {
  static hls_thread_local Operands o;
  const Beat beat = in.read();
  o.a >>= 64;
  o.a.range(127, 64) = o.b.to_uint64();
  o.b >>= 64;
  o.b.range(127, 64) = beat.data;
  if (beat.last) out.write(o);
}

Result evaluate(const Operands& o, unsigned index) {
  const ap_uint<128> a = o.a, b = o.b;
  Result r[COUNT];
  STATEMENTS
  return r[index];
}

void answer(hls::stream<Operands>& in, Port& out) {
  static hls_thread_local Operands o;
  static hls_thread_local unsigned index = 0, part = 0;
  if (index == 0 && part == 0) o = in.read();
  const Result r = evaluate(o, index);
  ap_uint<192> all = r.value;
  all.range(191, 176) = r.type;
  const bool last = part == 2 && index == COUNT - 1;
  out.write({all >> 64 * part, 0xFF, 0xFF, last});
  if (++part == 3) part = 0, index = last ? 0 : index + 1;
}

void top(Port& in, Port& out) {
  hls_thread_local hls::stream<Operands> operands;
  hls_thread_local hls::task t(collect, in, operands), u(answer, operands, out);
}
"""

BINARY = ["+", "-", "*", "&", "|", "^", "==", "!=", "<", "<=", ">", ">="]
PAIRS = [
    ("U(1, a)", "S(1, b)"),
    ("S(7, a)", "U(14, b)"),
    ("U(64, a)", "S(64, b)"),
    ("S(100, a)", "S(65, b)"),
    ("U(3, a)", "U(129, b)"),
    ("U(33, a)", "INT(8, b)"),
    ("UINT(64, a)", "S(5, b)"),
]
ALONE = ["U(1, a)", "S(1, a)", "S(13, a)", "U(64, a)", "S(130, a - b)"]
UNARY = ["-{}", "~{}", "NOT({})", "UP({})", "DOWN({})", "S(70, {})"]
SHIFTS = ["{} << U(8, b)", "{} >> U(8, b)", "{} << S(5, b)", "{} >> INT(8, S(4, b))"]
CHOSEN = [
    *(f"{x} {op} {y}" for x, y in PAIRS for op in BINARY),
    *(form.format(x) for x in ALONE for form in UNARY + SHIFTS),
    *(f"AFTER(S(9, a), '{op}', U(3, b))" for op in ("+", "-", "*", "&", "|", "^", "<<", ">>")),
    *(
        f"{x} {op} {y}"
        for op in "/%"
        for x, y in [("U(20, a)", "INT(32, 8)"), ("U(64, a)", "U(6, 32)")]
    ),
    *(f"S(9, -200) {op} {y}" for op in "/%" for y in ("U(3, 7)", "S(4, -3)")),
    *(f"{x} {op} S(31, b)" for op in ("<", "==") for x in ("U(31, a)", "U(32, a)", "U(70, a)")),
    *(f"U(32, a) {op} S(33, b)" for op in ("<", "==")),
    "PARITY(U(1, a))",
    "PARITY(U(70, a))",
    "BIT(S(100, a), U(6, b))",
    "RANGE(S(100, a), 99, 30)",
    "RANGE(S(8, a), 7, 0)",
    "WITH_BIT(U(70, a), U(6, b), U(2, a))",
    "WITH_RANGE(S(100, a), 99, 20, S(6, b))",
    "WITH_RANGE(U(16, a), 9, 3, b)",
    "IF(U(2, a), S(66, a), U(9, b))",
]


def random_expression(generator, depth):
    def operand():
        return random_expression(generator, depth - 1)

    width = generator.choice([1, 2, 3, 7, 8, 14, 31, 32, 33, 63, 64, 65, 80])
    cast = f"{generator.choice('US')}({width}, {{}})"
    if depth == 0:
        return cast.format(generator.choice(["a", "b", "a >> U(6, 40)", "0", "1", "-1", "90"]))
    low, high = sorted(generator.randrange(width) for _ in range(2))
    forms = [
        *[lambda: f"{operand()} {generator.choice(BINARY)} {operand()}"] * 4,
        lambda: generator.choice(UNARY + SHIFTS).format(operand()),
        lambda: f"IF({operand()}, {operand()}, {operand()})",
        lambda: f"RANGE({cast.format(operand())}, {high}, {low})",
        lambda: f"WITH_RANGE({cast.format(operand())}, {high}, {low}, {operand()})",
    ]
    return cast.format(generator.choice(forms)())


def random_expressions(seed, count):
    generator = random.Random(seed)
    return [random_expression(generator, 3) for _ in range(count)]


def design_for(design_of, expressions):
    statements = "\n  ".join(
        f"r[{i}] = result({text});".replace("', ", "=, ").replace("'", "")
        for i, text in enumerate(expressions)
    )
    return design_of(SOURCE.replace("STATEMENTS", statements), defines={"COUNT": len(expressions)})


def operand_pairs():
    generator = random.Random(2)
    edges = [0, 1, 2**128 - 1, 2**63, 2**64 - 1, 2**99 + 2**12 + 2**6]
    pairs = [(a, b) for a in edges for b in edges]
    return pairs + [(generator.getrandbits(128), generator.getrandbits(128)) for _ in range(40)]


def mismatches(simulator, expressions):
    """The expressions whose value or type differs from the model's, each with one example."""
    pairs = operand_pairs()
    packets = [[x >> shift & 2**64 - 1 for x in pair for shift in (0, 64)] for pair in pairs]
    codes = [compile(text, text, "eval") for text in expressions]
    wrong = {}
    for (a, b), beats in zip(pairs, hlsflow.replay(simulator, packets).packets, strict=True):
        names = FUNCTIONS | {"a": make(128, False, a), "b": make(128, False, b)}
        for i, (text, code) in enumerate(zip(expressions, codes, strict=True)):
            model = eval(code, names)
            expected = (
                model.value % 2**VALUE_BITS,
                4 * model.width + 2 * model.signed + model.built_in,
            )
            word = sum(beat << 64 * part for part, beat in enumerate(beats[3 * i : 3 * i + 3]))
            found = word % 2**VALUE_BITS, word >> VALUE_BITS
            if found != expected:
                wrong[text] = f"{a=:#x} {b=:#x}: (value, type) is {found}, not {expected}"
    return wrong


EXPRESSIONS = CHOSEN + random_expressions(seed=0, count=10)


def test_our_header(design_of):
    assert mismatches(hlsflow.build_csim(design_for(design_of, EXPRESSIONS)), EXPRESSIONS) == {}


def test_amds_header(design_of, amd_types):
    simulator = hlsflow.build_csim(design_for(design_of, EXPRESSIONS), ap_types=amd_types)
    assert mismatches(simulator, EXPRESSIONS) == {}


def test_verilog(design_of, needs_verilator):
    assert mismatches(hlsflow.build_rtl(design_for(design_of, EXPRESSIONS)), EXPRESSIONS) == {}


@pytest.mark.full
@pytest.mark.parametrize("seed", range(1, 5))
def test_random_expressions(design_of, needs_verilator, seed):
    expressions = random_expressions(seed, 60)
    design = design_for(design_of, expressions)
    assert mismatches(hlsflow.build_csim(design), expressions) == {}
    assert mismatches(hlsflow.build_rtl(design), expressions) == {}
