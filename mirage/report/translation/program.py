"""Which grammars are programs on a line, and what their templates write."""

from collections.abc import Sequence
from itertools import groupby
from typing import cast

from mirage.errors import MirageError
from mirage.grammar.ruleset import RuleSet
from mirage.values.expressions import Call, Expression, Table
from mirage.values.slices import Ref
from mirage.values.text import GLUE, Glue


class Inexpressible(MirageError):
    """Some part of a grammar has no faithful translation."""


def program_of(rules: RuleSet) -> Table:
    """The table `output` of a grammar that has no other rules."""
    tokenizer = rules.tokenizer
    has_rules = rules.rules or rules.weights or rules.phrases or rules.rewrites or rules.brackets
    if has_rules or not (tokenizer.tokens == "line" and rules.copy_through and rules.output):
        raise Inexpressible("it is no program on a line, with only `tokens line`, `copy-through` and tables")
    settings = {
        "reads": tokenizer.reads,
        "parts": tokenizer.parts,
        "unicode": tokenizer.unicode_form != "NFC",
        "only-json": rules.only_json,
        "copies escape": rules.quoting and (rules.quoting.escapes or rules.quoting.json),
        "opposites": rules.guards and rules.guards.opposites,
        "typos": rules.guards and rules.guards.typos and rules.held_vocabulary,
    }
    if found := [name for name, is_set in settings.items() if is_set]:
        raise Inexpressible(f"the setting `{found[0]}` has no translation")
    return rules.output


def runs_of(template: Sequence[str | Glue | Ref | Call]) -> list[list[Expression]]:
    """The parts between glue. Runs are written in a row, each with spaces between the parts that are not empty.

    >>> runs_of(("Dear", "Dr", Ref(0), GLUE, "!"))
    [['Dear Dr', Ref(slot=0, start=None, stop=None, step=1)], ['!']]
    """
    if "" in template:
        raise Inexpressible("an empty token has no translation")
    runs = list[list[Expression]]()
    for is_glue, run in groupby(template, lambda part: part is GLUE):
        if not is_glue:
            runs.append([])
            for is_literal, parts in groupby(cast(Sequence[Expression], run), lambda p: isinstance(p, str)):
                some = list(parts)
                runs[-1] += [" ".join(map(str, some))] if is_literal else some
    return runs


def check_whole(reference: Ref) -> None:
    if not reference.whole:
        raise Inexpressible(f"the slice `${reference.format('x')}` has no translation")
