"""A program as one SQL expression, built as a sqlglot tree so that names and literals stay text."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import count

import sqlglot
from sqlglot import exp

from mirage.grammar.ruleset import RuleSet
from mirage.report.translation.lowering import Translation, lowered
from mirage.report.translation.moments import ORIGIN
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import FAIL, TIMES, Applied, EngineTerm, can_fail, walk

_LARGEST = 10**37  # a HUGEINT of DuckDB holds a few times as much
_ORIGIN, _DIGITS = f"DATE '{ORIGIN}'", "'0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ'"
_PART = "CAST(SPLIT_PART(_0, '-', {}) AS INT)"
_DAY = f"(MAKE_DATE({_PART.format(1)}, {_PART.format(2)}, 1) + ({_PART.format(3)} - 1))"
_FIELD = f"CAST(EXTRACT({{}} FROM {_ORIGIN} + CAST(_0 AS INT)) AS _WHOLE)"

# `_0` is the first argument. No spelling raises an error, since a step may be worked out where it is not needed.
_SPELLINGS = {
    "fail": "NULL",
    "if": "CASE _0 WHEN TRUE THEN _1 WHEN FALSE THEN _2 END",
    "sure if": "CASE WHEN _0 THEN _1 ELSE _2 END",
    "only if": "CASE WHEN _0 THEN _1 END",
    "needing": "CASE WHEN _0 IS NOT NULL THEN _1 END",
    "same": "_0 = _1",
    "=": "_0 = _1",
    "<": "_0 < _1",
    "not": "NOT _0",
    "and": "CAST(_0 AS INT) + CAST(_1 AS INT) = 2",  # AND would pass over a NULL
    "concat": "_0 || _1",
    "spaced": "_0 || CASE WHEN '' IN (_0, _1) THEN '' ELSE ' ' END || _1",
    "substitute": "REPLACE(_0, _1, _2)",
    "rewrite": "REGEXP_REPLACE(_0, _1, _2, 'g')",
    "rewrite_times": f"REGEXP_REPLACE(_0, REPLACE(_1, '{TIMES}', CAST(_3 AS TEXT)), _2, 'g')",
    "before": "SPLIT_PART(_0, _1, 1)",
    "after": "CASE STRPOS(_0, _1) WHEN 0 THEN _0 ELSE SUBSTRING(_0, STRPOS(_0, _1) + LENGTH(_1)) END",
    "left": "LEFT(_0, CAST(_1 AS INT))",
    "right": "RIGHT(_0, CAST(_1 AS INT))",
    "rest": "SUBSTRING(_0, CAST(_1 AS INT) + 1)",
    "upper": "UPPER(_0)",
    "lower": "LOWER(_0)",
    "translate": "TRANSLATE(_0, _1, _2)",
    "length": "CAST(LENGTH(_0) AS _WHOLE)",
    "whole": "CAST(CAST(_0 AS DECIMAL(38, 0)) AS _WHOLE)",
    "digits": "CAST(_0 AS TEXT)",
    "+": "_0 + _1",
    "-": "_0 - _1",
    "*": "CAST(_0 AS _WHOLE) * _1",
    "abs": "ABS(_0)",
    "mod": "(_0 % _1 + _1) % _1",
    "at_least_0": "CASE WHEN _0 < 0 THEN 0 ELSE _0 END",
    "least": "CASE _0 < _1 WHEN TRUE THEN _0 WHEN FALSE THEN _1 END",
    "between": "CASE WHEN _0 BETWEEN _1 AND _2 THEN _0 END",
    "day": f"CASE WHEN EXTRACT(DAY FROM {_DAY}) = {_PART.format(3)} THEN {_DAY} - {_ORIGIN} END",
    "year": _FIELD.format("YEAR"),
    "month": _FIELD.format("MONTH"),
    "week": _FIELD.format("WEEK"),
    "day_of_month": _FIELD.format("DAY"),
    "month_start": f"MAKE_DATE(CAST((_0 - _0 % 12) / 12 AS INT), CAST(_0 % 12 AS INT) + 1, 1) - {_ORIGIN}",
}
_OWN_SPELLINGS = {
    "duckdb": {
        "column": "NFC_NORMALIZE(COALESCE(CAST(_0 AS TEXT), ''))",
        "first": "NULLIF(REGEXP_EXTRACT(_0, _1), '')",
        "capitals": "ARRAY_TO_STRING(LIST_TRANSFORM(STR_SPLIT(_0, _1), "
        "LAMBDA word, k: CASE k WHEN 1 THEN word ELSE UPPER(LEFT(word, 1)) || SUBSTRING(word, 2) END), '')",
        "truncated": "_0 // _1",
        "div": "(_0 - (_0 % _1 + _1) % _1) // _1",
        "nearest": "SIGN(_0) * ((2 * ABS(_0) + _1) // _1 // 2)",
        "in_base": "TO_BASE(TRY_CAST(_0 AS BIGINT), _1)",
        "from_base": f"LIST_REDUCE([CAST(STRPOS({_DIGITS}, UPPER(d)) - 1 AS _WHOLE) FOR d IN STR_SPLIT(_0, '')], "
        "LAMBDA total, digit: total * _1 + digit)",
    },
    "postgres": {
        "column": """NORMALIZE(COALESCE(CAST(_0 AS TEXT), '')) COLLATE "und-x-icu" """,
        "first": "REGEXP_SUBSTR(_0, _1)",
        "capitals": "(SELECT STRING_AGG(CASE k WHEN 1 THEN word ELSE UPPER(LEFT(word, 1)) || SUBSTRING(word, 2) END, "
        "'' ORDER BY k) FROM UNNEST(STRING_TO_ARRAY(_0 || _1, _1)) WITH ORDINALITY AS words(word, k))",
        "truncated": "DIV(_0, _1)",
        "div": "DIV(_0 - (_0 % _1 + _1) % _1, _1)",
        "nearest": "SIGN(CAST(_0 AS _WHOLE)) * DIV(DIV(2 * ABS(_0) + _1, _1), 2)",
        "in_base": f"(SELECT STRING_AGG(SUBSTRING({_DIGITS}, CAST(DIV(_0, TRUNC(POWER(CAST(_1 AS _WHOLE), k))) % _1 "
        "AS INT) + 1, 1), '' ORDER BY k DESC) FROM GENERATE_SERIES(0, 127) AS k "
        "WHERE k = 0 OR POWER(CAST(_1 AS _WHOLE), k) <= _0)",
        "from_base": f"(SELECT SUM((STRPOS({_DIGITS}, UPPER(SUBSTRING(_0, k, 1))) - 1) "
        "* TRUNC(POWER(CAST(_1 AS _WHOLE), LENGTH(_0) - k))) FROM GENERATE_SERIES(1, LENGTH(_0)) AS k)",
    },
}
_WHOLE = {"duckdb": "HUGEINT", "postgres": "NUMERIC"}
_POSIX = {r"\p{L}": "[:alpha:]", r"\p{Lu}": "[:upper:]", r"\p{Ll}": "[:lower:]", "(?s)": ""}


def translated(rules: RuleSet, dialect: str, columns: Sequence[str]) -> Translation:
    root, notes = lowered(rules, _LARGEST)
    return Translation(_SqlWriter(dialect, columns).expression(root).sql(dialect, copy=False), notes)


def _spelling(dialect: str, name: str) -> str:
    return (_SPELLINGS | _OWN_SPELLINGS[dialect])[name].replace("_WHOLE", _WHOLE[dialect])


def _pattern(dialect: str, pattern: str) -> str:
    if dialect == "postgres":
        return re.sub(r"\\p\{L[ul]?\}|\\.|\(\?s\)", lambda one: _POSIX.get(one[0], one[0]), pattern)
    return re.sub(r"\\u(....)|\\.", lambda one: rf"\x{{{one[1]}}}" if one[1] else one[0], pattern)


@cache
def _parsed(dialect: str, name: str) -> exp.Expr:
    return sqlglot.parse_one(_spelling(dialect, name), dialect)


class _SqlWriter:
    """A term that is used several times becomes a column of a step, `v1` and so on, and is worked out once."""

    def __init__(self, dialect: str, columns: Sequence[str]) -> None:
        self.dialect, self.columns = dialect, columns
        taken = set(map(str.lower, columns))
        self.free_names = (name for number in count(1) if (name := f"v{number}") not in taken)
        self.names: dict[Applied, str] = {}

    def expression(self, root: EngineTerm) -> exp.Expr:
        terms, uses = list(walk(root)), Counter[EngineTerm]()
        for one in terms:
            spelling = "" if one.name == "switch" else _spelling(self.dialect, one.name)
            for at, argument in enumerate(one.arguments):
                uses[argument] += max(len(re.findall(rf"\b_{at}\b", spelling)), 1)
        shared = [one for one in terms if uses[one] > 1 and one is not FAIL]
        if all(one.name == "column" and uses[one] <= 2 for one in shared) and not self._has_scope(terms):
            return self.written(root)
        depths = dict[EngineTerm, int]()  # of the last step that a term needs, or makes
        steps = dict[int, list[exp.Expr]]()
        for one in terms:
            depths[one] = max((depths.get(argument, 0) for argument in one.arguments), default=0)
            if one in shared or one.name == "column":
                depths[one] += 1
                name = next(self.free_names)
                steps.setdefault(depths[one], []).append(exp.alias_(self.written(one), name, copy=False))
                self.names[one] = name
        return self._in_steps([steps[depth] for depth in sorted(steps)], self.written(root))

    @staticmethod
    def _has_scope(terms: Sequence[Applied]) -> bool:
        """Whether some spelling has names of its own, which could hide a column."""
        return any(one.name in ("in_base", "from_base", "capitals") for one in terms)

    def _in_steps(self, steps: Sequence[list[exp.Expr]], result: exp.Expr) -> exp.Expr:
        query = exp.select(result, copy=False).from_(f"step{len(steps)}", copy=False)
        for number, columns in enumerate(steps, 1):
            step = exp.select(*[exp.Star()] * (number > 1), *columns, copy=False)
            step = step.from_(f"step{number - 1}", copy=False) if number > 1 else step
            is_kept = True if self.dialect == "postgres" else None  # or it would copy each step into the next
            query = query.with_(f"step{number}", step, materialized=is_kept, copy=False)
        return query.subquery(copy=False)

    def written(self, one: EngineTerm) -> exp.Expr:
        if isinstance(one, int):
            return exp.Literal.number(one)
        if isinstance(one, str):
            if "\0" in one:
                raise Inexpressible("text in SQL cannot hold the character U+0000")
            return exp.Literal.string(one)
        if one in self.names:
            return exp.column(self.names[one])
        if one.name == "column":
            return self._filled("column", [exp.column(self.columns[int(str(one.arguments[0]))], quoted=True)])
        name, arguments = one.name, list(one.arguments)
        if name in ("rewrite", "rewrite_times", "first"):
            arguments[1] = _pattern(self.dialect, str(arguments[1]))
        if name == "if":
            name = "only if" if arguments[2] is FAIL else "if" if can_fail(arguments[0]) else "sure if"
        parts = list(map(self.written, arguments))
        if name == "switch":
            ifs = [exp.If(this=key, true=value) for key, value in zip(parts[1::2], parts[2::2], strict=True)]
            return exp.Case(this=parts[0], ifs=ifs)
        return self._filled(name, parts)

    def _filled(self, name: str, parts: Sequence[exp.Expr]) -> exp.Expr:
        tree = _parsed(self.dialect, name).copy()
        for place in [one for one in tree.find_all(exp.Column) if one.name.startswith("_")]:
            part, outer = parts[int(place.name[1:])].copy(), place.parent
            is_operand = isinstance(outer, exp.Binary | exp.Not | exp.Predicate)
            is_loose = isinstance(part, exp.Binary | exp.Not | exp.Neg | exp.Predicate)
            is_chain = isinstance(outer, exp.DPipe) and isinstance(part, exp.DPipe)
            place.replace(exp.Paren(this=part) if is_operand and is_loose and not is_chain else part)
        return tree
