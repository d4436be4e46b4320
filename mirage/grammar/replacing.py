"""Putting other sub-grammars in place of those that a grammar holds, wherever it holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from mirage.errors import GrammarError
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.reading import Caller
from mirage.grammar.rewrites import LetterPass, WordPass
from mirage.grammar.ruleset import RuleSet
from mirage.values.expressions import Subgrammar

T = TypeVar("T")


def with_replaced(grammar: RuleSet, others: Sequence[Subgrammar], caller: Caller) -> RuleSet:
    """The grammar with each of the `others` in place of the sub-grammar of its name."""
    for name in (one.name for one in others if one.name not in grammar.all_grammars):
        held = ", ".join(f"`{one}`" for one in grammar.all_grammars)
        advice = f"it holds {held}, so name the file after one of those" if held else "it holds none"
        raise GrammarError(f"the grammar has no sub-grammar called `{name}` to replace: {advice}")
    return _Replacer(others, caller).grammar(grammar)


class _Replacer:
    """Copies only what leads to a replaced sub-grammar, and each such thing once."""

    def __init__(self, others: Sequence[Subgrammar], caller: Caller) -> None:
        self.caller, self.names = caller, {one.name for one in others}
        self._held = {one.name: one for one in others}
        self._copies: dict[int, Any] = {}

    def grammar(self, old: RuleSet) -> RuleSet:
        """The grammar with its sub-grammars replaced. If that changes it, it loses its `source` in the library."""
        if self.names.isdisjoint(old.all_grammars):
            return old
        grammars = {name: cast(RuleSet, self._subgrammar(name, inner).rules) for name, inner in old.grammars}
        own = self._copy_fields(old, but="grammars")
        if book := own.get("phrases", old.phrases):
            own["phrases"] = replace(book, inner={name: _book(name, one) for name, one in grammars.items()})
        if rewrites := own.get("rewrites", old.rewrites):
            own["rewrites"] = replace(
                rewrites, passes=tuple(_asking(one, grammars) for one in rewrites.passes)
            )
        return replace(old, **own, grammars=tuple(grammars.items()), source="")

    def _subgrammar(self, name: str, rules: RuleSet) -> Subgrammar:
        if name not in self._held:
            self._held[name] = self.caller(name, self.grammar(rules))
        return self._held[name]

    def _copy(self, value: T) -> T:
        """Any part of a grammar with its sub-grammars replaced; the very same object if nothing in it changes."""
        if id(value) not in self._copies:
            copy: Any = value
            if isinstance(value, Subgrammar):
                copy = self._subgrammar(value.name, cast(RuleSet, value.rules))
            elif isinstance(value, tuple):
                items = list(map(self._copy, value))
                if any(new is not old for new, old in zip(items, value, strict=True)):
                    copy = getattr(value, "_make", tuple)(items)
            elif is_dataclass(value) and (changed := self._copy_fields(value)):
                copy = replace(cast(Any, value), **changed)
            self._copies[id(value)] = copy
        return cast(T, self._copies[id(value)])

    def _copy_fields(self, value: Any, but: str = "") -> dict[str, Any]:
        """The new value of each field of a dataclass that the replacement changes, by the field's name."""
        old = {field.name: getattr(value, field.name) for field in fields(value) if field.name != but}
        return {name: new for name, part in old.items() if (new := self._copy(part)) is not part}


def _asking(one: LetterPass | WordPass, grammars: Mapping[str, RuleSet]) -> LetterPass | WordPass:
    """The pass with these grammars in place of those of the same names that its slots ask for."""
    if isinstance(one, LetterPass):
        return one
    return replace(one, inner={name: _book(name, new) for name, new in grammars.items() if name in one.inner})


def _book(name: str, grammar: RuleSet) -> Phrasebook:
    if grammar.phrases is None:
        raise GrammarError(
            f"a slot of a phrase asks for `{name}`, so that must be a list or a grammar of phrases"
        )
    return grammar.phrases
