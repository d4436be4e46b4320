"""A grammar file's version and syntax, which `format.lark` holds, and how a fault in a file is shown."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files

import lark

from mirage.errors import GrammarError
from mirage.grammar.file_tokens import SyntaxTree
from mirage.grammar.older_formats import FORMATS_WITH, upgrade
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.spelling import VERSION
from mirage.grammar.template_syntax import BACKTICKS

Grammars = Mapping[str, RuleSet]

_GRAMMAR = re.compile(
    r"^[^\S\n]*grammar[^\S\n]+([^\W\d][\w.-]*)(?:[^\S\n]+@from[^\S\n]+([^\s#]+))?[^\S\n]*(?:#.*)?$",
    re.MULTILINE,
)
_HEADING = re.compile(r"\s*(records|list|implied|phrases|rewrite|guards|grammar)(?!\S)")
_HEADER = re.compile(r"(?:\s|#[^\n]*\n)*+mirage-grammar[^\S\n]+([0-9]{1,9})(?!\S)")
# In format 2 a template is one token: between backticks, or up to the rule's categories, notes or comment.
# It takes in a word such as `#fff`, which could be output or comment, so that `parse_template` can refuse it.
_ESCAPE = r'\$\$|\$\{("(\\.|[^"\\\n])*"|[^{}"\n])*+\}'
_BARE_WORD = rf"(?![:#](?!\S)|@)({_ESCAPE}|\S)++"
_TEXT = rf"`({_ESCAPE}|[^`\n])*+`(?!\S)|(?!`){_BARE_WORD}([^\S\n]+{_BARE_WORD})*"
_TEMPLATES = {1: "template: (word | SLOT)*"} | dict.fromkeys((2, 3), f"template: TEXT?\nTEXT.1: /{_TEXT}/")
_ARROW = re.compile(r"\s->\s")
_ENDED = re.compile(rf"\s*(?!`)(?:{_BARE_WORD}\s+)*+([:@])")
_TERMINALS = {
    "_ARROW": "`->` between spaces",
    "_COLON": "`:`",
    "_NEWLINE": "the end of the line",
    "CASE": "a case such as `$x if $x < 10`",
    "TABLE": "`table` and its name",
    "WEIGHTED": "`weighted`",
    "RECORDS": "`records`",
    "IMPLIED": "`implied`",
    "PHRASES": "`phrases`",
    "REWRITE": "`rewrite words` or `rewrite letters`",
    "CONDITION": "a condition such as `@after`",
    "LIST": "`list` and its name",
    "_BAR": "`|` and a member",
    "SKIP": "`skip`",
    "GUARDS": "`guards`",
    "CUES": "`cues`",
    "EXPERIENCE": "`from examples`",
    "PAIRS": "words with their weights",
    "WEIGHT": "a weight",
    "COUNT": "a count",
    "QUOTED": "a word",
    "SLOT": "a slot",
    "TEXT": "a template",
    "WORD": "a word",
}


def parse_file(text: str, source: str | None, read: Callable[[SyntaxTree, Grammars], RuleSet]) -> RuleSet:
    """What `read` makes of a file's tree, in today's format, and its sub-grammars.

    A fault is shown with its line and a caret.
    """
    text, version = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), VERSION
    try:
        version, rest = _header(text)
        return _with_grammars(rest, version, read)
    except lark.UnexpectedInput as error:
        cause, line, column = _expected(error, version), error.line, error.column
        advice = ' (any word can be written in "quotes")'
    except GrammarError as error:
        cause, line, column, advice = error.cause, error.line or 1, error.column or 1, ""
    shown = (text + "\n").split("\n")[line - 1].replace("\t", " ")
    if advice and (better := _records_advice(shown, version, _TERMINALS["_BAR"] in cause)):
        cause, advice = cause.partition(", expected")[0], better
    elif version > 1 and len(sides := _ARROW.split(shown[:column], 1)) == 2:
        advice = _template_advice(sides[1], unreadable=bool(advice))
    caret = f"{'^':>{min(column, 201)}}"
    raise GrammarError(f"{cause}{advice}\n    {shown[:200]}\n    {caret}", source, line, column)


def _with_grammars(text: str, version: int, read: Callable[[SyntaxTree, Grammars], RuleSet]) -> RuleSet:
    """What `read` makes of the text up to the first line `grammar NAME`. Each part may use the grammars below it."""
    own, *others = _GRAMMAR.split(text) if version >= 3 else [text]
    tree = _tree(own, version)
    grammars, lines, line = dict[str, RuleSet](), dict[str, int](), text.count("\n") + 1
    for name, source, part in reversed(list(zip(others[::3], others[1::3], others[2::3], strict=True))):
        line -= part.count("\n")
        if name in grammars:
            raise GrammarError(f"two grammars are called `{name}`", line=lines[name])
        lines[name] = line
        try:
            inner = read(_tree("\n" * (line - 1) + part, version), grammars)
        except GrammarError as error:
            raise error if error.line else GrammarError(error.cause, line=line) from None
        grammars = {name: replace(inner, source=source or ""), **grammars}
    rules = read(tree, grammars)
    unused = [(name, inner) for name, inner in grammars.items() if name not in rules.all_grammars]
    return replace(rules, grammars=(*rules.grammars, *unused))


def _tree(text: str, version: int) -> SyntaxTree:
    tree = _parser(version).parse(text + "\n")
    upgrade(tree, version)
    return tree


def _records_advice(line: str, version: int, in_list: bool) -> str:
    """What may be wrong with a line that cannot be read, if it looks like a heading of format 3 or is in a list."""
    if (heading := _HEADING.match(line)) is None or _ARROW.search(f"{line} "):
        return "; a member of a list starts with `|` and a space" * (
            in_list and "$" in line and "->" not in line
        )
    if version < 3:
        return f"; `{heading[1]}` starts a section only from `mirage-grammar 3` on"
    return {
        "list": '; a list starts as `list NAME  @opens "(" @between ", " @as-said`, where each note is optional',
        "phrases": "; `phrases` stands alone on its line, or with `@compounds` or `@listed`",
        "rewrite": "; a pass starts as `rewrite words` or `rewrite letters`",
        "grammar": "; a sub-grammar starts as `grammar NAME`, with a name of one word",
    }.get(heading[1], f"; `{heading[1]}` stands alone on its line")


def _template_advice(before: str, unreadable: bool) -> str:
    """What may have caused a fault in a rule of format 2, given the text from its arrow to the fault."""
    if (ended := _ENDED.match(before)) and not re.search(r"\s@(fixed|support|weight)(?!\S)", f" {before}"):
        return f"; a template ends at `{ended[0][-1]}`: {BACKTICKS}"
    if unreadable and before.lstrip().startswith("`"):
        return '; backticks go around a whole template, and one that is part of the output is `${"`"}`'
    return ""


@cache
def _parser(version: int) -> lark.Lark:
    syntax = files("mirage.grammar").joinpath("format.lark").read_text(encoding="utf-8")
    if version < 3:  # its headings are ordinary words there
        syntax = re.sub(r"(?m)^ +\| (RECORDS|LIST|IMPLIED|PHRASES|REWRITE|GUARDS) .*\n", "", syntax)
    return lark.Lark(f"{syntax}\n{_TEMPLATES[version]}\n", parser="lalr")


def _header(text: str) -> tuple[int, str]:
    """The version, which decides the syntax, and the text with blanks in place of its first line."""
    header = _HEADER.match(text)
    if header is None:
        raise GrammarError(f"this is not a grammar: the first line must be `mirage-grammar {VERSION}`")
    if int(header[1]) not in _TEMPLATES:
        advice = "; upgrade mirage-schema" if int(header[1]) > VERSION else ""
        cause = f"this grammar has format version {header[1]}, and this MIRAGE reads 1 to {VERSION}{advice}"
        raise GrammarError(cause, line=header[0].count("\n") + 1)
    return int(header[1]), re.sub(r"[^\n]", " ", header[0]) + text[header.end() :]


def _expected(error: lark.UnexpectedInput, version: int) -> str:
    names = getattr(error, "accepts", None) or getattr(error, "allowed", None) or ()
    known = (name for name in names if name != "$END")
    wanted = {
        _TERMINALS.get(name) or f"`{_parser(version).get_terminal(name).pattern.value}`" for name in known
    }
    wanted -= {f"`{name.replace('_', '-')}`" for name, only in FORMATS_WITH.items() if version not in only}
    found = str(getattr(error, "token", None) or getattr(error, "char", ""))
    described = repr(found.split()[0]) if found.strip() else "the end of the line"
    return f"found {described}, expected {' or '.join(sorted(wanted))}"
