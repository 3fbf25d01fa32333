"""What the tuner minimises. A user's formula is taken apart, and never run as Python."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from .._core.errors import InvalidInput

DEFAULT_OBJECTIVE = "latency / throughput"

Function = Callable[[float, float], float]
"""Of the latency in microseconds and the throughput in operations a second."""

_MAX_CHARACTERS = 200
_NAMES: dict[str, Function] = {
    "latency": lambda latency, throughput: latency,
    "throughput": lambda latency, throughput: throughput,
    "inf": lambda latency, throughput: math.inf,
}
_ALIASES = {"l": "latency", "c": "throughput"}  # the paper's
_OF_ONE: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "exp": math.exp,
    "log": math.log,
    "sqrt": math.sqrt,
}
_OF_SEVERAL: dict[str, Callable[..., Any]] = {"min": min, "max": max}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_GRAMMAR = (
    "an objective has latency, throughput, numbers and inf; + - * / ^; min, max, abs, exp, log and"
    " sqrt; and `A if B < C else D`"
)


class Objective:
    """From a formula or a function. Lower is better, and infinity rules a point out."""

    def __init__(self, given: str | Function) -> None:
        if isinstance(given, str):
            self.text = " ".join(given.split())
            self._function = _parse(self.text)
        elif callable(given):
            self.text = f"the Python function {getattr(given, '__name__', type(given).__name__)}"
            self._function = given
        else:
            raise InvalidInput(f"an objective is a formula or a function, got {given!r:.40}")

    def __call__(self, latency: float, throughput: float) -> float:
        try:
            score = float(self._function(latency, throughput))
            if not score > -math.inf:
                raise ValueError(f"it is {score}")
        except (ArithmeticError, ValueError, TypeError) as error:
            raise InvalidInput(
                f"the objective, {self.text}, has no value at a latency of {latency:g} microseconds"
                f" and a throughput of {throughput:g} a second: {error}"
            ) from error
        return score


def _parse(text: str) -> Function:
    if len(text) > _MAX_CHARACTERS:
        raise InvalidInput(f"an objective has at most {_MAX_CHARACTERS} characters")
    try:
        tree = ast.parse(text.lower().replace("^", "**"), mode="eval")
    except (SyntaxError, ValueError, MemoryError):
        raise InvalidInput(f"cannot read the objective {text!r}; {_GRAMMAR}") from None
    function = _build(tree.body)
    used = {_ALIASES.get(node.id, node.id) for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if not used & {"latency", "throughput"}:
        raise InvalidInput(f"the objective {text!r} depends on neither latency nor throughput")
    return function


def _build(node: ast.expr) -> Function:
    match node:
        case ast.Constant(int() | float() as value):
            return lambda latency, throughput: float(value)
        case ast.Name(name) if _ALIASES.get(name, name) in _NAMES:
            return _NAMES[_ALIASES.get(name, name)]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _combine(_OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            if type(op) in _OPERATORS:
                return _combine(_OPERATORS[type(op)], left, right)
        case ast.Call(ast.Name(name), [argument], []) if name in _OF_ONE:
            return _combine(_OF_ONE[name], argument)
        case ast.Call(ast.Name(name), [_, _, *_] as arguments, []) if name in _OF_SEVERAL:
            return _combine(_OF_SEVERAL[name], *arguments)
        case ast.IfExp(test, body, orelse):
            is_met, then, otherwise = _build(test), _build(body), _build(orelse)
            return lambda *point: then(*point) if is_met(*point) else otherwise(*point)
    raise InvalidInput(f"cannot use `{ast.unparse(node)}` in the objective; {_GRAMMAR}")


def _combine(function: Callable[..., Any], *nodes: ast.expr) -> Function:
    operands = [_build(node) for node in nodes]
    return lambda *point: float(function(*(operand(*point) for operand in operands)))
