"""CEL expressions, as far as their common forms can be worked out. The value of anything else is None."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

_LONGEST = 500
# With `~` for `!`, which binds as tightly, Python parses the usual expression alike.
_AS_PYTHON = {"&&": " and ", "||": " or ", "!": "~"}
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|&&|\|\||!=?|\s+""")
# Nested comprehensions multiply, so an expression with more is not worked out.
_MOST_LOOPS = 4
_LOOP = re.compile(r"\b(?:all|exists)\b")
_OF_TEXT: dict[str, Callable[[str, str], bool]] = {
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "contains": operator.contains,
}
_ORDER = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}


def is_always_false(expression: str) -> bool:
    """False too for an expression that cannot be judged."""
    return evaluate(expression, {}) is False


def evaluate(expression: str, names: Mapping[str, Any]) -> Any:
    """None where it depends on a name or a field that is not given, as well."""
    if len(expression) > _LONGEST or "\\" in expression or len(_LOOP.findall(expression)) > _MOST_LOOPS:
        return None
    python = _TOKEN.sub(lambda token: " " if token[0].isspace() else _AS_PYTHON.get(token[0], token[0]), expression)
    try:
        return _value(ast.parse(python.strip(), mode="eval").body, names)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None


def _value(node: ast.expr, names: Mapping[str, Any]) -> Any:
    match node:
        case ast.Name(id=name):
            return {"true": True, "false": False}.get(name, names.get(name))
        case ast.Constant(value=value):
            return value
        case ast.List(elts=items):
            values = [_value(item, names) for item in items]
            return None if None in values else values
        case ast.Attribute(value=owner, attr=field):
            return mapping.get(field) if isinstance(mapping := _value(owner, names), dict) else None
        case ast.Subscript(value=owner, slice=key):
            return mapping.get(_value(key, names)) if isinstance(mapping := _value(owner, names), dict) else None
        case ast.UnaryOp(op=ast.Invert(), operand=operand):
            return not inner if isinstance(inner := _value(operand, names), bool) else None
        case ast.BoolOp(op=joint, values=operands):
            return _joined([_value(operand, names) for operand in operands], decisive=isinstance(joint, ast.Or))
        case ast.Compare(left=left, ops=[comparison], comparators=[right]):
            return _compared(_value(left, names), comparison, _value(right, names))
        case ast.Call():
            return _called(node, names)
    return None


def _joined(values: list[Any], decisive: bool) -> bool | None:
    return decisive if decisive in values else None if None in values else not decisive


def _compared(left: Any, comparison: ast.cmpop, right: Any) -> bool | None:
    if left is None or right is None:
        return None
    if isinstance(comparison, ast.Eq | ast.NotEq):
        return bool(left == right) == isinstance(comparison, ast.Eq)
    if isinstance(comparison, ast.In):
        return left in right if isinstance(right, list | dict) else None
    return bool(_ORDER[type(comparison)](left, right)) if type(comparison) in _ORDER else None


def _called(call: ast.Call, names: Mapping[str, Any]) -> Any:
    match call.func, call.args:
        case ast.Name(id="has"), [ast.Attribute(value=owner, attr=field)]:
            # Only the object is given whole.
            is_partial = ast.unparse(owner).partition(".")[0] == "request"
            mapping = _value(owner, names)
            return (
                (mapping.get(field) is not None or (None if is_partial else False))
                if isinstance(mapping, dict)
                else None
            )
        case (ast.Name(id="size"), [owner]) | (ast.Attribute(value=owner, attr="size"), []):
            return len(sized) if isinstance(sized := _value(owner, names), str | list | dict) else None
        case ast.Attribute(value=owner, attr="all" | "exists" as macro), [ast.Name(id=name), body]:
            if isinstance(items := _value(owner, names), list | dict):
                return _joined([_value(body, {**names, name: item}) for item in items], decisive=macro == "exists")
        case ast.Attribute(value=owner, attr=method), [argument] if method in _OF_TEXT:
            text, part = _value(owner, names), _value(argument, names)
            return _OF_TEXT[method](text, part) if isinstance(text, str) and isinstance(part, str) else None
    return None
