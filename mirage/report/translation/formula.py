"""A program as a spreadsheet formula. Of its functions, only `REGEX` is LibreOffice's own."""

import re

from openpyxl.utils import get_column_letter

from mirage.grammar.ruleset import RuleSet
from mirage.report.translation.lowering import Translation, lowered
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import TIMES, EngineTerm, walk

_LARGEST = 2 * 10**14  # past it, INT and MOD may be wrong, since they first round to 15 digits
_LONGEST, _DEEPEST, _LONGEST_TEXT = 8192, 64, 255  # Excel's limits on a formula, its calls and its literals
_SPELLINGS = {
    "fail": "NA()",
    "if": "IF({0},{1},{2})",
    "needing": "IF(ISERROR({0}),NA(),{1})",
    "same": "EXACT({0},{1})",
    "=": "({0}={1})",
    "<": "({0}<{1})",
    "not": "NOT({0})",
    "and": "AND({0},{1})",
    "concat": "{0}&{1}",
    "spaced": 'TEXTJOIN(" ",1,{0},{1})',
    "substitute": "SUBSTITUTE({0},{1},{2})",
    "rewrite": 'REGEX({0},{1},{2},"g")',
    "rewrite_times": 'REGEX({0},SUBSTITUTE({1},"' + TIMES + '",{3}),{2},"g")',
    "first": "REGEX({0},{1})",
    "before": "LEFT({0},IFERROR(FIND({1},{0})-1,2^20))",
    "after": "MID({0},IFERROR(FIND({1},{0})+LEN({1}),1),2^20)",
    "left": "LEFT({0},{1})",
    "right": "RIGHT({0},{1})",
    "rest": "MID({0},{1}+1,2^20)",
    "upper": "UPPER({0})",
    "lower": "LOWER({0})",
    "length": "LEN({0})",
    "whole": 'NUMBERVALUE({0},".")',
    "digits": 'TEXT({0},"0")',
    "+": "({0}+{1})",
    "-": "({0}-{1})",
    "*": "({0}*{1})",
    "abs": "ABS({0})",
    "div": "INT({0}/{1})",
    "truncated": "TRUNC({0}/{1})",
    "nearest": "ROUND({0}/{1},0)",
    "mod": "MOD({0},{1})",
    "at_least_0": "MAX({0},0)",
    "least": "MIN({0},{1})",
    "between": "IF(ABS({0}*2-({1}+{2}))>{2}-{1},NA(),{0})",
    "in_base": "BASE({0},{1})",
    "from_base": 'DECIMAL("00"&{0}&"0",{1})/{1}',  # the zeros keep a letter from being read as `0x` or `b`
    "day": "DATEVALUE({0})",
    "year": "YEAR({0})",
    "month": "MONTH({0})",
    "week": "ISOWEEKNUM({0})",
    "day_of_month": "DAY({0})",
    "month_start": "DATE(INT({0}/12),MOD({0},12)+1,1)",
}


def translated(rules: RuleSet) -> Translation:
    root, notes = lowered(rules, _LARGEST)
    written, depths = dict[EngineTerm, str](), dict[EngineTerm, int]()
    for one in walk(root):
        arguments = list(one.arguments)
        if one.name in ("rewrite", "rewrite_times", "first"):
            arguments[1:3] = _in_icu(*map(str, arguments[1:3]))
        parts = [written.get(argument) or _literal(argument) for argument in arguments]
        if one.name == "column":
            written[one] = f'{get_column_letter(int(parts[0]) + 1)}2&""'
        elif one.name == "switch":
            written[one] = f"SWITCH({','.join(parts)})"
        elif one.name not in _SPELLINGS:
            raise Inexpressible("`title` and `unaccented` have no translation")
        else:
            written[one] = _SPELLINGS[one.name].format(*parts)
        depths[one] = (one.name != "concat") + max((depths.get(part, 0) for part in arguments), default=0)
        if len(written[one]) >= _LONGEST or depths[one] > _DEEPEST:
            raise Inexpressible(
                f"it would pass {_LONGEST:,} characters, or {_DEEPEST} calls within one another"
            )
    cells = ", ".join(f"{get_column_letter(at)}2 is {name!r}" for at, name in enumerate(rules.columns, 1))
    notes = [cells] * bool(cells) + notes
    return Translation(f"={written.get(root) or _literal(root)}", notes)


def _in_icu(pattern: str, *replacements: str) -> list[str]:
    r"""There `$` would also match before a last line break, and a group is written `$1`."""
    strict = re.sub(r"\\.|\$", lambda found: r"\z" if found[0] == "$" else found[0], pattern)
    return [strict, *(re.sub(r"\\([0-9])", r"$\1", one.replace("$", r"\$")) for one in replacements)]


def _literal(value: EngineTerm) -> str:
    """
    >>> print(_literal('say "a"\\n'))
    "say ""a""\"&UNICHAR(10)
    """
    if not isinstance(value, str):
        return str(value)
    pieces = re.findall(rf"([^\x00-\x1f]{{1,{_LONGEST_TEXT}}})|(.)", value, re.DOTALL)
    quoted = ('"' + text.replace('"', '""') + '"' if text else f"UNICHAR({ord(odd)})" for text, odd in pieces)
    return "&".join(quoted) or '""'
