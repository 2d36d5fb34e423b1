"""Plants one-token faults in a Python program.

Everything is changed but imports, annotations, docstrings, the class `Adapter` and the call that serves it.
"""

from __future__ import annotations

import ast
import copy
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FrameType

Kinds = dict[str, dict[str, type]]
"""For each function, the types that its local variables were seen to have."""

OPERATORS: dict[type[ast.AST], list[type[ast.operator]]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.BitOr: [ast.BitAnd, ast.Sub, ast.BitXor],
    ast.BitAnd: [ast.BitOr, ast.Sub],
}
COMPARISONS: dict[type[ast.AST], list[type[ast.cmpop]]] = {
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
NUMBER_COMPARISONS: dict[type[ast.AST], list[type[ast.cmpop]]] = {
    ast.Eq: [ast.LtE, ast.GtE],
    ast.NotEq: [ast.Lt, ast.Gt],
}
BUILTINS = {"min": "max", "max": "min", "any": "all", "all": "any"}

# Loops draw on a budget for each call, so that a fault that hangs crashes instead, and at the same point every time.
FUEL = """
_fuel = 0
def _tick():
    global _fuel
    _fuel += 1
    if _fuel > 20000:
        raise TimeoutError
def _answer(self, row, hidden):
    global _fuel
    _fuel = 0
    return BaseAdapter.answer(self, row, hidden)
Adapter.answer = _answer
"""


@dataclass(frozen=True)
class Fault:
    """A program with one change, which is kept as text, to be compiled or run."""

    description: str
    source: str


def local_kinds(file: str, exercise: Callable[[], object]) -> Kinds:
    """Watches the functions of a file while they are exercised."""
    kinds: Kinds = defaultdict(dict)

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_code.co_filename == file:
            seen = {name: type(value) for name, value in frame.f_locals.items() if value is not None}
            kinds[frame.f_code.co_name].update(seen)

    sys.setprofile(watch)
    try:
        exercise()
    finally:
        sys.setprofile(None)
    return kinds


def faults(source: str, kinds: Kinds) -> Iterator[Fault]:
    """Each program that differs from this one by one token, condition or statement."""
    tree = ast.parse(source)
    *program, adapter, main = tree.body
    planter = Planter(tree, kinds)
    sites = [(site, holder) for holder in program for site in sites_in(holder, None)]
    for loop in [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]:
        loop.body.insert(0, ast.parse("_tick()").body[0])
    ending = "\n".join([ast.unparse(adapter), FUEL, ast.unparse(main)])
    texts = {holder: ast.unparse(holder) for holder in program}
    for (node, function), holder in sites:
        for new in planter.replacements(node, function):
            changed = texts | {holder: ast.unparse(replaced(holder, node, new))}
            description = f"line {node.lineno}:{node.col_offset + 1}: {brief(node)}  ->  {brief(new)}"
            yield Fault(description, "\n".join([*changed.values(), ending]))


def sites_in(
    node: ast.AST, function: ast.FunctionDef | None
) -> Iterator[tuple[ast.expr | ast.stmt, ast.FunctionDef | None]]:
    """The expressions and statements that may change, each with the function around it."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node, function
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns", "decorator_list"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from sites_in(child, node if isinstance(node, ast.FunctionDef) else function)


class Planter:
    """Knows what may stand in for each part of one program."""

    def __init__(self, tree: ast.Module, kinds: Kinds) -> None:
        self.kinds = kinds
        self.conditions = {
            node.test for node in ast.walk(tree) if isinstance(node, ast.If | ast.IfExp | ast.While)
        }
        self.siblings: dict[str, list[str]] = {}
        for record in [node for node in tree.body if isinstance(node, ast.ClassDef)]:
            declared = [node for node in record.body if isinstance(node, ast.AnnAssign)]
            fields = {ast.unparse(node.target): ast.unparse(node.annotation) for node in declared}
            self.siblings |= {name: alike(name, fields) for name in fields}

    def replacements(self, node: ast.expr | ast.stmt, function: ast.FunctionDef | None) -> Iterator[ast.AST]:
        kinds = self.kinds.get(function.name, {}) if function else {}
        if node in self.conditions and isinstance(node, ast.expr) and not isinstance(node, ast.UnaryOp):
            yield ast.UnaryOp(ast.Not(), node)
        match node:
            case ast.BinOp(op=op) | ast.AugAssign(op=op):
                yield from (edited(node, op=other()) for other in OPERATORS.get(type(op), []))
            case ast.Compare():
                yield from comparisons(node, kinds)
            case ast.BoolOp(op=op, values=values):
                yield edited(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
                yield from (
                    edited(node, values=[v for v in values if v is not left_out]) for left_out in values
                )
            case ast.UnaryOp(operand=operand):
                yield operand
            case ast.Constant(value=bool(value)):
                yield ast.Constant(not value)
            case ast.Constant(value=int(value)):
                yield from (ast.Constant(value + step) for step in (1, -1))
            case ast.Name(id=name, ctx=ast.Load()):
                others = [BUILTINS[name]] if name in BUILTINS else alike(name, kinds)
                yield from (edited(node, id=other) for other in others)
            case ast.Attribute(attr=name):
                yield from (edited(node, attr=other) for other in self.siblings.get(name, []))
            case ast.Break():
                yield ast.Continue()
            case ast.Continue():
                yield ast.Break()
        if isinstance(node, ast.AugAssign):
            yield ast.Assign([node.target], node.value, lineno=0)
        if function and isinstance(
            node, ast.Assign | ast.AugAssign | ast.Expr | ast.Delete | ast.Return | ast.If
        ):
            yield ast.Pass()


def comparisons(node: ast.Compare, kinds: dict[str, type]) -> Iterator[ast.AST]:
    def is_number(side: ast.expr) -> bool:
        match side:
            case ast.Name(id=name):
                return kinds.get(name) is int or name.isupper()
            case ast.Constant(value=int()) | ast.Call(func=ast.Name(id="len")):
                return True
        return False

    of_numbers = any(map(is_number, [node.left, *node.comparators]))
    for index, op in enumerate(node.ops):
        for other in COMPARISONS[type(op)] + NUMBER_COMPARISONS.get(type(op), []) * of_numbers:
            yield edited(node, ops=[*node.ops[:index], other(), *node.ops[index + 1 :]])


def alike(name: str, kinds: dict[str, str] | dict[str, type]) -> list[str]:
    """The other names of the same kind."""
    return [other for other, kind in kinds.items() if other != name and kind == kinds.get(name)]


def edited(node: ast.AST, **fields: object) -> ast.AST:
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def brief(node: ast.AST) -> str:
    return ast.unparse(node).splitlines()[0]


def replaced(tree: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    """A copy of the tree with one node replaced."""
    return copy.deepcopy(tree, {id(old): new})
