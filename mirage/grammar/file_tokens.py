"""What single tokens of a grammar file mean, and errors that are placed at one."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from lark import Token

from mirage.errors import GrammarError
from mirage.grammar.expression_syntax import parse_ref
from mirage.grammar.rules import DIGITS, NUMBER, TEXT, WORD, WORDS
from mirage.grammar.weights_syntax import read_weight
from mirage.values.slices import Ref

SyntaxTree = Any  # lark's trees mix tokens and subtrees by position

CATEGORY_NAME = r"[^\W\d][\w.-]*"
SLOT_SYNTAX = re.compile(  # its groups are the slot's name, its shape, and the categories that it accepts
    rf"\$(\w+)({NUMBER}|{TEXT}|{WORD}|{WORDS}|{DIGITS})?(?::({CATEGORY_NAME}(?:\|{CATEGORY_NAME})*))?"
)


def fault(token: Token, cause: str) -> GrammarError:
    return GrammarError(cause, None, token.line, token.column)


@contextmanager
def placed_at(token: Token) -> Iterator[None]:
    """Give a token's place to any error in the block that has none."""
    try:
        yield
    except GrammarError as error:
        if error.line:
            raise
        column = (token.column or 1) + (error.column or 1) - 1  # an error's own column is within the token
        raise GrammarError(error.cause, None, token.line, column) from None


def word_of(token: Token) -> str:
    """The word that a token spells, without its quotes."""
    try:
        return str(json.loads(token, strict=False) if token.type == "QUOTED" else token)
    except ValueError:
        raise fault(token, "a quoted word is a JSON string: write a backslash as \\\\") from None


def ref_of(token: Token, names: Sequence[str]) -> Ref:
    """The reference that a token such as `$x[1:]` spells, given the names of the pattern's slots."""
    with placed_at(token):
        ref = parse_ref(token[1:], names)
    if ref is None:
        raise fault(token, "expected a slot such as `$x`, `$x[0]` or `$x[1:-1]`; or quote the word")
    return ref


def one_of(token: Token, *choices: str) -> Any:
    """The token's word, or a `GrammarError` at the token if that is not among the choices."""
    if word_of(token) not in choices:
        raise fault(token, f"found {str(token)!r}, expected {' or '.join(choices)}")
    return word_of(token)


def notes_of(tokens: Sequence[Token]) -> tuple[bool, int | None]:
    """Whether a rule's notes say `@fixed`, and their `@support`."""
    return "@fixed" in tokens, next((int(token) for token in tokens if token.type == "COUNT"), None)


def weight_of(tokens: Sequence[Token], weighted: bool) -> float | None:
    """The `@weight` among a rule's notes: 0 by default, and None for a rule that is not `weighted`."""
    token = next((token for token in tokens if token.type == "WEIGHT"), None)
    if token is None:
        return 0.0 if weighted else None
    if not weighted:
        raise fault(token, "only a rule of the section `weighted` has a weight")
    with placed_at(token):
        return read_weight(str(token))
