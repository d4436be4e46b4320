"""Reading a template of format 2: text as it is to come out, with slots in it."""

import re
import unicodedata
from collections.abc import Sequence

from mirage.errors import GrammarError
from mirage.grammar.expression_syntax import NamedFunctions, parse_expression, parse_ref, parse_string
from mirage.values.slices import SUBSCRIPT
from mirage.values.templates import Part, Template
from mirage.values.text import GLUE

_PIECE = re.compile(
    rf"""(?P<space>\s+)
    | \$\{{(?P<token>"(?:\\.|[^"\\])*")\}}
    | \$\{{(?P<braced>(?:"(?:\\.|[^"\\])*"|[^{{}}"])*+)\}}
    | \$(?P<slot>\w+(?:{SUBSCRIPT})?)
    | (?P<text>(?:[^\s$]|\$\$)+)
    | (?P<stray>\$)""",
    re.VERBOSE,
)
_DOLLAR = "write a dollar sign as `$$`"
COMMENT = "a comment after a template starts with `#` and a space"
BACKTICKS = "if it is part of the output, put the whole template between backticks"


def parse_template(text: str, names: Sequence[str], tables: NamedFunctions) -> Template:
    """The template that `text` spells. Between backticks every space counts; elsewhere a run of them is one.

    A `GrammarError` has the column of the fault within `text`.

    >>> parse_template("f($x) ok", ["x"], {})
    ('f(', GLUE, Ref(slot=0, start=None, stop=None, step=1), GLUE, ')', 'ok')
    """
    exact = len(text) > 1 and text[0] == text[-1] == "`"
    text = text[1:-1] if exact else text
    parts: list[Part] = []
    spaced = False
    for piece in _PIECE.finditer(text):
        inside = piece.start() > 0 and piece.end() < len(text)
        if piece["space"] and (not exact or (piece[0] == " " and inside)):
            spaced = True
            continue
        try:
            if not exact and piece[0].startswith("#") and (spaced or not parts):
                raise GrammarError(f"found `{text[piece.start() :].split()[0]}`: {COMMENT}; {BACKTICKS}")
            parts += [GLUE] * bool(parts and not spaced) + [_part(piece, names, tables)]
        except GrammarError as error:
            raise GrammarError(error.cause, column=1 + exact + piece.start()) from None
        spaced = False
    return tuple(parts)


def _part(piece: re.Match[str], names: Sequence[str], tables: NamedFunctions) -> Part:
    if piece["space"] or piece["text"]:
        return unicodedata.normalize("NFC", piece[0].replace("$$", "$"))  # as corpora are read
    if piece["token"]:
        return parse_string(piece["token"])
    if piece["slot"] and not names:
        raise GrammarError(f"this rule has no slots, so `{piece[0]}` means nothing; {_DOLLAR}")
    if piece["slot"] and piece["slot"][0].isdigit() and piece["slot"].partition("[")[0] not in names:
        raise GrammarError(f"the pattern has no slot {piece[0]}; {_DOLLAR}")
    if ref := parse_ref(piece["slot"] or piece["braced"] or "", names):
        return ref
    if re.search(r'[$(]|[0-9">] \S+ ', piece["braced"] or ""):  # a slot, a call, or `1 + 2`
        return parse_expression(piece["braced"], names, tables)
    raise GrammarError(f"found `{piece[0]}`, expected a slot such as `$x`, `${{x}}` or `$x[1:]`; {_DOLLAR}")
