"""Edits that say which category things belong to, where the examples would allow them to go unsaid."""

from collections import Counter, defaultdict
from dataclasses import replace

from mirage.grammar.rules import OPEN, Primitive, Rule, Schema, untyped, with_slots
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.words import mend_words
from mirage.induction.levels.hypothesis import with_category

_ALIKE = 0.7  # of the words that share a word's slots must be in one class, for it to join them
_ONE_BY_ONE = 40  # changes that are tried singly, if together they do harm


def join_classes(editor: Editor) -> None:
    """Put each word in the class of the words that fill the same slots, even if it was seen in only one."""
    grammar, votes = editor.grammar, defaultdict[Rule, Counter[str]](Counter)
    asked = {name for schema in grammar.schemas for slot in schema.slots for name in slot.accepts}
    for counts in editor.fillers().values() if asked else ():
        words = [
            rule
            for rule in counts
            if isinstance(rule, Primitive) and grammar.lexicon.get(rule.phrase) is rule
        ]
        classes = Counter(min(word.categories, default="") for word in words)
        for word in words:
            others = classes - Counter([min(word.categories, default="")])
            votes[word].update({name: counts[word] * size for name, size in others.items()})
    likeliest = {word: names.most_common(1)[0] for word, names in votes.items() if names}
    _assign(
        editor,
        {
            word: name
            for word, (name, n) in likeliest.items()
            if name in asked and n >= _ALIKE * votes[word].total()
        },
    )


def name_fillers(editor: Editor) -> None:
    """Give a category to each word or result that lacks one, if it fills a slot for that category.

    A schema that joins phrases of a single category also makes one, as `and` does.
    """
    grammar, fillers, votes = editor.grammar, editor.fillers(), defaultdict[Rule, set[str]](set)
    for schema in grammar.schemas:
        seen = [fillers.get((id(schema), index), Counter()) for index in range(len(schema.slots))]
        for slot, rules in zip(schema.slots, seen, strict=True):
            for rule in rules:
                votes[rule] |= slot.accepts
        kinds = [{name for rule in rules for name in rule.categories} for rules in seen]
        if len(seen) > 1 and all(kind == kinds[0] for kind in kinds):
            votes[schema] |= kinds[0]
    _assign(editor, {s: min(votes[s]) for s in grammar.rules if len(votes[s]) == 1 and not s.categories})


def name_defaults(editor: Editor) -> None:
    """Of the schemas with one pattern, let each say which categories choose it, and put the most open one first.

    A word with no category gets the first, and the one that has taken most words is likeliest to take another.
    """
    for pattern in dict.fromkeys(untyped(schema.pattern) for schema in editor.grammar.schemas):
        grammar = editor.grammar
        group = [schema for schema in grammar.schemas if untyped(schema.pattern) == pattern]
        deciding = [n for n in range(pattern.count(OPEN)) if any(s.slots[n].accepts for s in group)]
        if len(group) > 1 and deciding and not any(schema.fixed for schema in group):
            named = sorted((_named(editor, schema, deciding) for schema in group), key=lambda found: found[0])
            first = next(level for level in grammar.levels if {*group} & {*level.schemas})
            fork = editor.fork(
                grammar.with_levels(
                    replace(
                        level,
                        schemas=(
                            *(s for s in level.schemas if s not in group),
                            *(s for _, s in named if level is first),
                        ),
                    )
                    for level in grammar.levels
                )
            )
            if fork.best.error > editor.best.error:
                mend_words(fork)  # for those that the old order served without a category
            editor.adopt(fork.best if fork.best.error <= editor.best.error else None)


def _named(editor: Editor, schema: Schema, deciding: list[int]) -> tuple[tuple[int, int], Schema]:
    """A schema's rank among its rivals, and the schema with the one category that each deciding slot has held."""
    accepts, variety = [slot.accepts for slot in schema.slots], 0
    for slot in deciding:
        seen = editor.fillers().get((id(schema), slot), Counter())
        names = frozenset[str]().union(*(rule.categories for rule in seen))
        accepts[slot], variety = (
            accepts[slot] or (names if len(names) == 1 else frozenset()),
            variety + len(seen),
        )
    return (sum(not accepts[slot] for slot in deciding), -variety), replace(with_slots(schema, accepts))


def _assign(editor: Editor, names: dict[Rule, str]) -> None:
    changes = {
        id(rule): with_category(rule, name) for rule, name in names.items() if name not in rule.categories
    }
    if changes and not editor.offer_if_harmless(editor.grammar.replacing(changes)):
        for key in list(changes)[:_ONE_BY_ONE]:
            editor.offer_if_harmless(editor.grammar.replacing({key: changes[key]}))
