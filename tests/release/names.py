"""Lists the public names of the packages on the path. Run on a release, it writes names.txt.

A line is a module, a name, and for a callable the names of its parameters; `=` marks a default,
and `:` one that must be named.
"""

import ast
import importlib
import inspect
import pkgutil

# A program, and the compiler's passes, which hand each other graphs that no caller sees.
LEFT_OUT = ("pynqkem.__main__", "hlsflow.lowering", "hlsflow.xls_")


def parameters(value):
    if not (inspect.isfunction(value) or inspect.ismethod(value) or inspect.isclass(value)):
        return []
    try:
        found = inspect.signature(value).parameters.values()
    except ValueError:  # a subclass of a built-in
        return []
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [
        stars.get(each.kind, ":" if each.kind is each.KEYWORD_ONLY else "")
        + each.name
        + ("" if each.default is each.empty else "=")
        for each in found
    ]


def defined(body):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Assign) or getattr(node, "value", None) is not None:
            targets = getattr(node, "targets", [getattr(node, "target", None)])
            for name in (each for target in filter(None, targets) for each in ast.walk(target)):
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                    yield name.id, node


def lines(module):
    own = dict(defined(ast.parse(inspect.getsource(module)).body))
    yield module.__name__
    for name in sorted({*own, *getattr(module, "__all__", ())}):
        if not name.startswith("_"):
            value, node = getattr(module, name), own.get(name)
            yield " ".join([module.__name__, name, *parameters(value)])
            for member, _ in defined(node.body if isinstance(node, ast.ClassDef) else ()):
                if not member.startswith("_") and hasattr(value, member):
                    words = parameters(getattr(value, member))
                    yield " ".join([module.__name__, f"{name}.{member}", *words])


if __name__ == "__main__":
    for package in map(importlib.import_module, ("pynqkem", "hlsflow")):
        below = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for name in [package.__name__, *(each.name for each in below)]:
            if not name.startswith(LEFT_OUT):
                print(*lines(importlib.import_module(name)), sep="\n")
