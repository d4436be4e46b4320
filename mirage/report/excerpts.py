"""Copying functions out of their source files, with all that they need, into a module that stands alone."""

import ast
import builtins
import inspect
import symtable
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from importlib import import_module
from importlib.util import resolve_name
from typing import Any

from mirage.errors import MirageError
from mirage.values.operators import operator

Namespace = dict[str, Any]  # the globals of a module
StandIns = Iterable[tuple[object, Callable[..., object] | str]]

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


class Excerpts:
    """The `imports` and the `definitions` that some functions need, each definition after those that it uses.

    `taken` are the names that the new module has already; a copy with such a name gets another. `stand_ins` are
    things that are not copied, each with what is copied in its place, or with the code for its new value.

    >>> from mirage.values.strings import upper
    >>> excerpts = Excerpts(taken={"upper"})
    >>> excerpts.add(upper), excerpts.definitions
    ('upper_', ['def upper_(text: str) -> str:\\n    return text.upper()'])
    """

    def __init__(self, taken: Iterable[str], stand_ins: StandIns = ()) -> None:
        self.imports: set[str] = set()
        self.definitions: list[str] = []
        self.stand_ins = {id(original): other for original, other in stand_ins}
        self._taken = {*taken, *dir(builtins)}
        self._added: dict[object, str] = {}
        self._names: dict[tuple[int, int, str], str] = {}  # of each copy, by its module, line and old name

    def add(self, function: Callable[..., object]) -> str:
        """Copy a function or a class, and give the name of the copy."""
        if function not in self._added:
            self._added[function] = self._add(function)
        return self._added[function]

    def _add(self, function: Callable[..., object]) -> str:
        if inspect.isclass(function):
            module = sys.modules[function.__module__]
            return self._resolve(function.__name__, _text_of_file(module), vars(module))
        function = inspect.unwrap(function)
        text = _text_of_file(function)
        for node in ast.walk(_parsed(text)):
            if isinstance(node, ast.FunctionDef) and _first_line(node) == function.__code__.co_firstlineno:
                if function.__closure__:
                    break
                return self._copy(node.name, node, text, function.__globals__)
        raise _refusal(function.__name__, "it is not a plain function, written with `def`")

    def _copy(self, name: str, node: ast.stmt, text: str, namespace: Namespace) -> str:
        module = id(namespace), node.lineno
        if (*module, name) not in self._names:
            renamed = {bound: self.reserve(bound) for bound in _bound(node)}
            self._names |= {(*module, old): new for old, new in renamed.items()}
            late = _late_imports(node)
            source = _source(node, text, namespace, late.values())
            for used in _globals(source):
                if used in late:
                    renamed[used] = self._import(used, late[used], namespace)
                elif used not in renamed:
                    renamed[used] = self._resolve(used, text, namespace)
            self.definitions.append(_renamed(source, frozenset(renamed.items())))
        return self._names[*module, name]

    def reserve(self, name: str) -> str:
        """That name or one like it, which nothing else in the new module has or will get."""
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _resolve(self, name: str, text: str, namespace: Namespace) -> str:
        """Make a global of that module available, and give the name that it then has."""
        if name not in namespace:
            return name
        if stand_in := self.stand_ins.get(id(namespace[name])):
            if not isinstance(stand_in, str):
                return self.add(stand_in)
            if (key := (id(namespace[name]), 0, "")) not in self._names:
                self._names[key] = self.reserve(name)
                self.definitions.append(f"{self._names[key]} = {stand_in}")
            return self._names[key]
        if name in _changed_in(text) or namespace[name] is operator.__globals__["OPERATORS"]:
            raise _refusal(name, "it is changed after its definition")
        if (node := _definitions_in(text).get(name)) is None:
            raise _refusal(name, "it is not defined at the top level of its file")
        if isinstance(node, ast.Import | ast.ImportFrom):
            return self._import(name, node, namespace)
        return self._copy(name, node, text, namespace)

    def _import(self, name: str, node: ast.Import | ast.ImportFrom, namespace: Namespace) -> str:
        alias = node.names[_bound(node).index(name)]
        origin = alias.name
        if isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), namespace.get("__package__"))
        if origin.partition(".")[0] in sys.stdlib_module_names:
            line = (
                f"import {alias.name}"
                if isinstance(node, ast.Import)
                else f"from {origin} import {alias.name}"
            )
            return self._standard(line, name, aliased=bool(alias.asname))
        if isinstance(node, ast.Import) or inspect.ismodule(namespace.get(name)):
            raise _refusal(name, "it is a module outside the standard library")
        module = import_module(origin)
        return self._resolve(alias.name, _text_of_file(module), vars(module))

    def _standard(self, line: str, name: str, aliased: bool) -> str:
        """Import something of the standard library, under another name if `name` means something else."""
        if (key := (0, 0, f"{line} as {name}")) not in self._names:
            self._names[key] = name if line in self.imports and not aliased else self.reserve(name)
            self.imports.add(line + f" as {self._names[key]}" * (aliased or self._names[key] != name))
        return self._names[key]


@lru_cache(maxsize=128)
def _parsed(source: str) -> ast.Module:
    return ast.parse(source)


@lru_cache(maxsize=128)
def _definitions_in(source: str) -> dict[str, ast.stmt]:
    """For each name of a module, the last statement at its top level that defines it."""
    return {name: node for node in _parsed(source).body for name in _bound(node)}


@lru_cache(maxsize=2048)
def _late_imports(node: ast.stmt) -> dict[str, ast.ImportFrom]:
    """The names that functions import from MIRAGE when they are called, each with its statement."""
    imports = (part for part in ast.walk(node) if isinstance(part, ast.ImportFrom))
    return {name: one for one in imports if (one.module or "").startswith("mirage.") for name in _bound(one)}


@lru_cache(maxsize=256)
def _text_of_file(thing: Any) -> str:
    """The source of a module, or of the one that defines a function."""
    try:
        return "".join(inspect.findsource(thing)[0])
    except (OSError, TypeError):
        raise _refusal(getattr(thing, "__name__", repr(thing)), "its source cannot be found") from None


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


@lru_cache(maxsize=1 << 13)
def _bound(node: ast.stmt) -> list[str]:
    """The names that a statement defines."""
    if isinstance(node, _DEFINITIONS):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.Assign):
        return [name for target in node.targets for name in _names(target, ast.Store)]
    return list(_names(node.target, ast.Store)) if isinstance(node, ast.AnnAssign) else []


@lru_cache(maxsize=128)
def _changed_in(source: str) -> set[str]:
    return {name for node in _parsed(source).body for name in _changed(node)}


def _changed(node: ast.stmt) -> set[str]:
    """The names whose values a statement may alter, as `A[0] = 1`, `A += B` and `A.update(B)` do."""
    if isinstance(node, _DEFINITIONS):
        return set()
    changed = set()
    for part in ast.walk(node):
        if isinstance(part, ast.AugAssign):
            changed.add(ast.unparse(part.target))
        elif isinstance(part, ast.Subscript | ast.Attribute) and isinstance(part.ctx, ast.Store):
            changed.add(ast.unparse(part.value))
        elif isinstance(part, ast.Expr) and isinstance(part.value, ast.Call):
            changed.add(ast.unparse(part.value.func).rpartition(".")[0])
    return changed


def _names(node: ast.AST, context: type[ast.expr_context]) -> Iterator[str]:
    return (
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, context)
    )


def _source(node: ast.stmt, text: str, namespace: Namespace, dropped: Iterable[ast.stmt]) -> str:
    """A statement as it was written, less the `dropped` ones in it, and the decorator that makes it an operator."""
    skipped = {number for one in dropped for number in range(one.lineno, (one.end_lineno or 0) + 1)}
    for decorator in getattr(node, "decorator_list", ()):
        if isinstance(decorator, ast.Call) and _value(decorator.func, namespace) is operator:
            skipped.update(range(decorator.lineno, (decorator.end_lineno or 0) + 1))
    return _lines(text, _first_line(node), node.end_lineno or 0, frozenset(skipped))


@lru_cache(maxsize=2048)
def _lines(text: str, first: int, last: int, skipped: frozenset[int]) -> str:
    """Those lines of a text, counted from 1, without their common indent."""
    lines = enumerate(text.split("\n")[first - 1 : last], first)
    return textwrap.dedent("\n".join(line for number, line in lines if number not in skipped)).rstrip()


def _value(node: ast.expr, namespace: Namespace) -> object:
    if isinstance(node, ast.Attribute):
        return getattr(_value(node.value, namespace), node.attr, None)
    return namespace.get(node.id) if isinstance(node, ast.Name) else None


@lru_cache(maxsize=2048)
def _globals(source: str) -> list[str]:
    """The globals that some code reads when it runs, which those in its annotations are not."""
    tables, names = [symtable.symtable(f"from __future__ import annotations\n{source}", "", "exec")], []
    for table in tables:
        names += [s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()]
        tables += table.get_children()
    return list(dict.fromkeys(names))


@lru_cache(maxsize=2048)
def _renamed(source: str, pairs: frozenset[tuple[str, str]]) -> str:
    """The code as it is, unless a name changes: then it is printed anew, without its comments."""
    if all(old == new for old, new in pairs):
        return source
    tree, names = ast.parse(source), dict(pairs)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
    if isinstance(definition := tree.body[0], _DEFINITIONS):
        definition.name = names[definition.name]
    return ast.unparse(tree)


def _refusal(name: str, reason: str) -> MirageError:
    return MirageError(f"an operator needs `{name}`, which cannot be copied into a Python export: {reason}")
