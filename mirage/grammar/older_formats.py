"""The tree of a grammar file of an older format, turned into that of today's as it loads.

The readers of the tree know only today's format. Tokens keep their places, so a fault is still shown where it is.
"""

import json
import re

from lark import Token

from mirage.grammar.file_tokens import SLOT_SYNTAX, SyntaxTree, fault, ref_of, word_of
from mirage.grammar.tokens import NAMED_SINCE

FORMATS_WITH = {  # for each setting that some formats lack, those that have it
    **dict.fromkeys(("join", "glue_before", "glue_after"), (1,)),
    **dict.fromkeys(("marks", "outer_marks", "parts", "facts"), (2, 3)),
    **dict.fromkeys(("copies", "apart", "use", "reads", "tags", "encoder", "columns"), (3,)),
}
_ADDED_IN_2 = {
    "table": "tables need `mirage-grammar 2`",
    **dict.fromkeys(("weighted", "skip", "cues"), "weights need `mirage-grammar 2`"),
}


def upgrade(tree: SyntaxTree, version: int) -> None:
    """Change the tree, in place, to one of today's format that means the same. Refuse what its own format lacks."""
    for part in tree.children:
        _check_setting(part, version)
        if part.data == "tokens" and version < NAMED_SINCE.get(name := word_of(part.children[0]), 1):
            part.children[0] = Token.new_borrow_pos("WORD", f"(?:{name})", part.children[0])  # it was a regex
    if version == 1:
        _upgrade_format_1(tree)


def _check_setting(part: SyntaxTree, version: int) -> None:
    if version not in (versions := FORMATS_WITH.get(part.data, (version,))):
        which = "1 only; in later ones, write the spacing into the templates"
        which = which if versions == (1,) else f"{versions[0]} and later"
        raise fault(part.children[0], f"`{part.data.replace('_', '-')}` is a setting of format {which}")


def _upgrade_format_1(tree: SyntaxTree) -> None:
    values = "tokens"
    for part in tree.children:
        if part.data in _ADDED_IN_2:
            raise fault(part.children[0], _ADDED_IN_2[part.data])
        if part.data == "values":
            values = word_of(part.children[0])
    for pattern in tree.find_data("pattern"):
        for token in pattern.children:
            if token.type == "SLOT" and (slot := SLOT_SYNTAX.fullmatch(token)) and slot[2]:
                raise fault(token, f"a slot with a shape such as `{slot[2]}` needs `mirage-grammar 2`")
    if values != "integer":  # a sum of products is written alike in every format
        for section in tree.children:
            for rule in section.find_data("rule"):
                pattern, template, *_ = rule.children
                _upgrade_template(pattern, template, is_primitive=section.data == "primitives")


def _upgrade_template(pattern: SyntaxTree, template: SyntaxTree, is_primitive: bool) -> None:
    """Replace a template of words and slots, as `f "a b" $x`, by one token: `${"f"} ${"a b"} ${x}`."""
    slots = [SLOT_SYNTAX.fullmatch(token) for token in pattern.children if token.type == "SLOT"]
    has_slots = bool(slots) or any(token.type == "SLOT" for token in template.children)
    if not template.children or not all(slots) or (is_primitive and has_slots):
        return  # there is nothing to change, or the reader refuses the rule before it looks at the template
    names = [slot[1] for slot in slots if slot]
    parts = (_slot(one, names) if one.type == "SLOT" else _literal(one, names) for one in template.children)
    text = " ".join(f"${{{part}}}" for part in parts)
    template.children = [Token.new_borrow_pos("TEXT", text, template.children[0])]


def _slot(token: Token, names: list[str]) -> str:
    ref_of(token, names)  # refuses a bad one at its own place
    return token[1:]


def _literal(token: Token, names: list[str]) -> str:
    if token.type == "WORD" and (slots := set(re.findall(r"\$(\w+)", token)).intersection(names)):
        raise fault(
            token,
            f"put spaces around the slot ${min(slots)}, or quote the word if it is text; "
            "`mirage-grammar 2` lets text touch a slot",
        )
    return json.dumps(word_of(token))
