"""Reading the section `phrases`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from lark import Token

from mirage.grammar.file_tokens import SyntaxTree, fault, placed_at, word_of
from mirage.grammar.phrase_rules import FREE, WHOLE, OneOf, PhraseRule
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.rules import DIGITS, NUMBER, Pattern, Slot
from mirage.grammar.weights_syntax import choices_in
from mirage.values.templates import Template


def read_phrasebook(
    parts: Sequence[SyntaxTree],
    inner: Mapping[str, Phrasebook],
    read_pattern: Callable[[Sequence[Token]], Pattern],
    read_template: Callable[[Sequence[Token], list[str]], Template],
) -> Phrasebook:
    """The phrasebook that the headings and the lines of a file's sections `phrases` describe."""
    headings = [part for part in parts if isinstance(part, Token)]
    lines = [[side.children for side in part.children] for part in parts if not isinstance(part, Token)]
    known, rules = {word_of(name) for _, _, yields, _ in lines for name in yields}.union(inner), []
    for left, right, yields, notes in lines:
        if notes or len(yields) > 1:
            raise fault((notes or yields)[-1], "a rule for phrases has at most one category, and no notes")
        rule = read_phrase_rule(known, read_pattern, read_template, left, right)
        rules.append(replace(rule, category=word_of(yields[0]) if yields else WHOLE))
    notes = " ".join(headings).split()
    book = Phrasebook(tuple(rules), "@compounds" in notes, "@listed" in notes, inner)
    with placed_at(headings[0]):
        book.check()
    return book


def read_phrase_rule(
    known: set[str],
    read_pattern: Callable[[Sequence[Token]], Pattern],
    read_template: Callable[[Sequence[Token], list[str]], Template],
    left: Sequence[Token],
    right: Sequence[Token],
    shapes: Sequence[str] = (NUMBER, DIGITS),
) -> PhraseRule:
    """The rule with these two sides. Its slots may ask for the `known` names, and for some `shapes`."""
    with placed_at(left[0]):
        pattern = read_pattern(left)
    template = read_template(right, [item.name for item in pattern if isinstance(item, Slot)])
    items = tuple(_items(pattern, left, known, shapes))
    if all(isinstance(item, OneOf) and item.optional for item in items):
        raise fault(left[0], "a pattern needs an item that is not optional")
    if (rule := PhraseRule(items, template)).frame and not _is_frame(items):
        raise fault(
            left[0],
            'free text stands between single words, with no choices and no other slots: `"{{ " $x<text> " }}"`',
        )
    return rule


def _is_frame(items: Sequence[OneOf | Slot]) -> bool:
    is_plain = all(
        i == OneOf(i.words[:1]) if isinstance(i, OneOf) else i.shape in FREE and not i.accepts for i in items
    )
    return is_plain and all(isinstance(a, Slot) != isinstance(b, Slot) for a, b in pairwise(items))


def _items(
    pattern: Pattern, tokens: Sequence[Token], known: set[str], shapes: Sequence[str]
) -> Iterator[OneOf | Slot]:
    for item, token in zip(pattern, tokens, strict=True):
        if isinstance(item, str):
            if not item:
                raise fault(token, "a word cannot be empty")
            words = (item,) if token.type == "QUOTED" else choices_in(item)
            yield OneOf(tuple(filter(None, words)), None in words)
        elif unknown := item.accepts - known:
            raise fault(
                token, f"`{min(unknown)}` is no category here, and no grammar of phrases that this one uses"
            )
        elif item.shape not in (*shapes, *[""] * bool(item.accepts)):
            raise fault(token, f"a slot of a phrase asks for a category, or for `{'` or `'.join(shapes)}`")
        else:
            yield item
