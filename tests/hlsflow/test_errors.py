"""C++ that has no hardware form is refused, with its file and line. `// here` marks the line."""

import re

import pytest

import hlsflow

pytestmark = pytest.mark.usefixtures("needs_verilator")

RAM = "static hls_thread_local int ram[64];"
PASS = "void pass(Port& a, Port& b) { b.write(a.read()); }"
LINK = "hls_thread_local Port link;"
TASK = "hls_thread_local hls::task"


def step(*lines, before=""):
    """A task with these lines between its read of `x` and its write."""
    head = "void step(Port& in, Port& out) {\nBeat b = in.read(); unsigned x = b.data;"
    return "\n".join([before, head, *lines, "b.data = x; out.write(b);\n}"])


def bad(line, *, first="", before=""):
    return step(first, f"{line} // here", before=before)


def top(*lines, before=PASS):
    return "\n".join([before, "void top(Port& in, Port& out) {", *lines, "}"])


REFUSED = {
    "syntax": (bad("x = = 1;"), "expected expression"),
    "missing header": (step(before='#include "absent.h" // here'), "not found"),
    "computed include": (step(before="#define H <stdint.h>\n#include H // here"), "not a macro"),
    "no return": (step("x = f(x);", before="int f(int x) { if (x) return 1; } // here"), "return"),
    "heap": (bad("x = *new unsigned(x);"), "no heap"),
    "recursion": (
        step(
            "x = f(x);", before="int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); } // here"
        ),
        "recursion",
    ),
    "loop bound": (bad("for (unsigned i = 0; i < b.data; i++) x += i;"), "depends on data"),
    "endless loop": (bad("for (;;) {}"), "does not end"),
    "doubling loop": (
        bad("for (int i = 0; i < 30; i++) if ((x >> i & 1) && (x >> i & 2)) break;"),
        "one bool",
    ),
    "float": (bad("float f = x; x = f;"), "floating"),
    "float in a struct": (
        bad("S s{}; x = s.n;", before="struct S { int n; double d; };"),
        "floating",
    ),
    "vector": (bad("int __attribute__((vector_size(16))) v = {}; x = v[0];"), "vector"),
    "division": (bad("x /= 3;"), "division at run time"),
    "signed division": (bad("x = ap_int<9>(x) / 4;"), "division at run time"),
    "division by zero": (bad("x = 1 / zero;", first="int zero = 0;"), "by zero"),
    "long shift": (bad("x <<= n;", first="int n = 32;"), "shifted by 32"),
    "missing bit": (bad("x = b.keep[8];"), "no bit 8"),
    "reversed range": (bad("x = b.data.range(0, 7);"), "high bit first"),
    "compound range": (bad("b.keep.range(3, 0) ^= 1;"), "deleted"),
    "undefined function": (bad("x = f(x);", before="int f(int);"), "no definition"),
    "variadic call": (
        bad('printf("%d", x);', before='extern "C" int printf(const char*, ...);'),
        "printf",
    ),
    "extern variable": (bad("x = e;", before="extern int e;"), "extern"),
    "built-in": (bad("x = __builtin_popcount(x);"), "built-in"),
    "overflow built-in": (bad("__builtin_add_overflow(x, x, &x);"), "built-in"),
    "unreachable": (bad("__builtin_unreachable();"), "unreachable"),
    "assembly": (bad('asm volatile("" ::: "memory");'), "assembly"),
    "atomic": (bad("__atomic_fetch_add(&x, 1, 0);"), "atomic"),
    "variable-length array": (bad("int a[x]; a[0] = 1;"), "variable length"),
    "virtual call": (
        step("S s; x = (&s)->f();", before="struct S { virtual int f() { return 1; } }; // here"),
        "virtual",
    ),
    "function chosen by data": (
        bad("x = (x & 1 ? f : g)();", before="int f() { return 1; } int g() { return 2; }"),
        "must not depend on data",
    ),
    "union": (bad("U u; u.a = x; x = u.b;", before="union U { int a; short b; };"), "union"),
    "reinterpret_cast": (bad("x = reinterpret_cast<uint8_t*>(&x)[1];"), "another type"),
    "part of a number": (bad("unsigned y = 0; __builtin_memcpy(&x, &y, 2);"), "another type"),
    "pointer as number": (bad("x = reinterpret_cast<uintptr_t>(&x);"), "pointer"),
    "null pointer": (bad("int* p = nullptr; x = *p;"), "does not point"),
    "pointer as state": (bad("p = &x;", first="static hls_thread_local unsigned* p;"), "pointer"),
    "uninitialised": (bad("x += y;", first="unsigned y;"), "before it is set"),
    "index past the end": (bad("x = a[n];", first="int a[4] = {}, n = 4;"), "out of bounds"),
    "index into the next row": (
        bad("x = a[0][n];", first="int a[2][4] = {}, n = 5;"),
        "out of bounds",
    ),
    "dynamic initialiser": (bad("static hls_thread_local unsigned s = x;"), "constant initial"),
    "dynamic global": (step("x = g;", before="int f();\nint g = f(); // here"), "constant initial"),
    "state that is not static": (bad("hls_thread_local int s = 0; x = ++s;"), "static hls_thread"),
    "state that is not thread-local": (bad("x = ++s;", first="static int s;"), "static hls_thread"),
    "read twice": (bad("if (x) in.read();"), "already read"),
    "written twice": (bad("out.write(b);", first="if (x) out.write(b);"), "already written"),
    "read after write": (
        "void step(Port& in, Port& out) {\nout.write({});\nin.read(); // here\n}",
        "after a write",
    ),
    "tested only": (
        "void step(Port& in, Port& out) { // here\nif (in.empty()) out.write({});\n}",
        "never read",
    ),
    "stream in a task": (bad("Port own;"), "declared in a network"),
    "RAM read twice": (bad("x = ram[x & 63] + ram[x >> 26];", first=RAM), "two addresses"),
    "RAM written twice": (bad("ram[x & 63] = ram[x >> 26] = 1;", first=RAM), "two addresses"),
    "RAM read after write": (bad("x = ram[x & 63];", first=f"{RAM} ram[x & 63] = 1;"), "after it"),
    "RAM at a constant": (bad("ram[3] = x;", first=f"{RAM} x = ram[x & 63];"), "by a constant"),
    "RAM with values": (bad("ram[x & 63]++;", first=RAM.replace(";", " = {1};")), "initial values"),
    "RAM as two arrays": (
        bad("(ram + 1)[x & 31] = 1;", first=f"{RAM} x = ram[x & 63];"),
        "two different arrays",
    ),
    "pointer into a RAM": (
        bad("x = p[x >> 30];", first=f"{RAM} int* p = &ram[x & 31];"),
        "index the RAM itself",
    ),
    "step back from a chosen element": (
        bad("x = (&s.a[(x & 3) + 1])[-1];", first="struct { int n, a[4]; } s = {};"),
        "cannot move back",
    ),
    "RAM never written": (
        step(f"{RAM} x = ram[x & 63];").replace("out) {", "out) { // here"),
        "never written",
    ),
    "shared static": (
        top(
            f"{LINK} {TASK} t(step, in, link), u(step, link, out);",
            before=bad("x += ++s;", first="static hls_thread_local int s;"),
        ),
        "two tasks share",
    ),
    "network's variable as state": (
        top(
            "int n = 0;",
            f"{TASK} t([&](Port& a, Port& b) {{ n++; pass(a, b); }}, in, out); // here",
        ),
        "variable of its network",
    ),
    "two readers": (
        top(f"{LINK} {TASK} t(pass, in, link), u(pass, in, out);", before=f"{PASS} // here"),
        "two tasks read",
    ),
    "two writers": (
        top(f"{LINK} {TASK} t(pass, in, out), u(pass, link, out);", before=f"{PASS} // here"),
        "two tasks write",
    ),
    "stream chosen by data": (
        top(
            f"hls_thread_local Port s[2]; {TASK} t(f, in, s);",
            before="void f(Port& a, Port* s) { Beat b = a.read(); s[b.last].write(b); } // here",
        ),
        "chosen by data",
    ),
    "stream never read": (
        top(
            f"{LINK} // here",
            f"{TASK} t(pass, in, link), u([](Port& o) {{ o.write({{}}); }}, out);",
        ),
        "never read",
    ),
    "stream never written": (
        top(f"{LINK} // here", f"{TASK} t(pass, link, out), u([](Port& i) {{ i.read(); }}, in);"),
        "never written",
    ),
    "stream to itself": (
        top(f"{LINK} // here", f"{TASK} t(pass, in, out), u(pass, link, link);"),
        "one task",
    ),
    "stream that is not thread-local": (
        top("Port link; // here", f"{TASK} t(pass, in, link), u(pass, link, out);"),
        "must be hls_thread_local",
    ),
    "network used twice": (
        top(
            f"{LINK} net(in, link); net(link, out);",
            before=f"{PASS}\nvoid net(Port& a, Port& b) {{ {TASK} t(pass, a, b); }} // here",
        ),
        "declared twice",
    ),
    "read in a network": (top("out.write(in.read()); // here"), "only a task"),
    "top with one port": ("void top(Port& in) {} // here", "an input and an output"),
    "top with numbers": ("void top(int in, int out) {} // here", "another type|never read"),
    "ports the wrong way round": (
        f"{PASS}\nvoid top(Port& in, Port& out) {{ {TASK} t(pass, out, in); }} // here",
        "is the input",
    ),
    "port of the wrong type": (
        "using S = hls::stream<int>; void f(S& a, S& b) { b.write(a.read()); }\n"
        f"void top(S& in, S& out) {{ {TASK} t(f, in, out); }} // here",
        "ap_axiu",
    ),
    "read that waits on a RAM": (
        top(
            f"{LINK} {TASK} t(f, in, link, out), u([](Port& o) {{ o.write({{}}); }}, link);",
            before=f"void f(Port& a, Port& b, Port& c) {{ {RAM} // here\n"
            "Beat x = a.read(); int i = x.data & 63;\n"
            "if (ram[i]) x = b.read(); ram[i] = x.last; c.write(x); }",
        ),
        "every cycle",
    ),
    "state that waits on a RAM": (
        step(
            f"{RAM} static hls_thread_local int s;",
            "int old = s; s = ram[s & 63]; ram[x & 63] = x; x = old;",
        ).replace("out) {", "out) { // here"),
        "every cycle",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_with_file_and_line(design_of, case):
    text, words = REFUSED[case]
    design = design_of(text)
    lines = design.source.read_text(encoding="utf-8").splitlines()
    (line,) = (number for number, text in enumerate(lines, start=1) if "// here" in text)
    with pytest.raises(hlsflow.CompileError) as raised:
        hlsflow.build_verilog(design)
    assert re.match(rf"{re.escape(str(design.source))}:{line}:.*({words})", str(raised.value))


@pytest.mark.parametrize("build", [hlsflow.build_verilog, hlsflow.build_csim])
def test_wrong_top(design_of, build):
    with pytest.raises(hlsflow.CompileError, match="absent"):
        build(hlsflow.Design(design_of(step()).source, "absent"))


@pytest.mark.parametrize("build", [hlsflow.build_verilog, hlsflow.build_csim])
def test_missing_file(tmp_path, build):
    with pytest.raises(hlsflow.CompileError, match=r"absent\.cpp: no such file"):
        build(hlsflow.Design(tmp_path / "absent.cpp", "top"))


@pytest.mark.parametrize("name", ["ram", "fabric", "top; exec"])
def test_unusable_top_name(design_of, name):
    with pytest.raises(hlsflow.CompileError, match=r"our modules|not a C\+\+ identifier"):
        hlsflow.build_verilog(design_of(step(), name))


def test_csim_names_the_line(design_of):
    with pytest.raises(hlsflow.CompileError, match=r"kernel\.cpp:9:"):
        hlsflow.build_csim(design_of(REFUSED["syntax"][0]))
