"""Completing a lexicon: the schemas say where an unknown word's value lies, even if it is seen once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from mirage.grammar import Grammar, Primitive
from mirage.grammar import kernels as k
from mirage.grammar.ragged import Flags, Ints
from mirage.grammar.rules import Rule, Words
from mirage.induction.categories.blanks import fill_blanks
from mirage.induction.categories.guessing import Categories, Guesser, category_sets
from mirage.induction.categories.shapes import FIRST_SYMBOL, as_strings, character
from mirage.induction.examples import Examples
from mirage.induction.scoring import Scorer

_ROUNDS = 5
_WITNESSES = 12  # unexplained examples consulted for each word
_COPYING = 0.5  # of the words stand for themselves, in a grammar that lets words copy through


def completed(grammar: Grammar, scorer: Scorer, stopped: Callable[[], bool]) -> Grammar:
    """The grammar with the values and categories of words added or mended. Schemas and fixed rules stay."""
    best = scorer.score(_spelled_out(grammar, scorer))
    known = best.grammar.lexicon
    for _ in range(_ROUNDS):
        if best.right.all() or stopped():
            break
        valued = scorer.score(_with_values(best.grammar, scorer, best.right))
        if (better := scorer.score(_with_categories(valued.grammar, scorer, valued.right))).bits >= best.bits:
            break
        best = better
    new = [p.phrase[0] for p in best.grammar.primitives if p.phrase not in known and not p.categories]
    return _abridged(_with_needed_categories(best.grammar, scorer, best.right, new), grammar.copy_through)


def _spelled_out(grammar: Grammar, scorer: Scorer) -> Grammar:
    """With a primitive for each word that copies through."""
    words = scorer.examples.spell(np.flatnonzero(scorer.examples.word_counts)) if grammar.copy_through else ()
    copies = (Primitive((word,), (word,)) for word in words if word not in grammar.vocabulary)
    return replace(grammar, primitives=(*grammar.primitives, *copies))


def _abridged(grammar: Grammar, copy_through: bool) -> Grammar:
    """Without the primitives that copying through can stand for, if words typically stand for themselves."""
    if not copy_through and sum(p.phrase == p.value for p in grammar.primitives) <= _COPYING * len(
        grammar.primitives
    ):
        return grammar
    kept = (
        p for p in grammar.primitives if p.phrase != p.value or len(p.phrase) > 1 or p.categories or p.fixed
    )
    return replace(grammar, primitives=tuple(kept), copy_through=True)


def _with(grammar: Grammar, primitives: list[Primitive]) -> Grammar:
    return replace(grammar, primitives=tuple((grammar.lexicon | {p.phrase: p for p in primitives}).values()))


def _rows_of(examples: Examples) -> dict[str, Ints]:
    """The examples of each word."""
    words, rows = np.divmod(
        np.unique(examples.inputs.flat * len(examples) + examples.inputs.owners()), len(examples)
    )
    numbers, starts = np.unique(words, return_index=True)
    return dict(zip(examples.spell(numbers), np.split(rows, starts[1:]), strict=False))


def _failing(grammar: Grammar, examples: Examples, right: Flags, share: float) -> dict[str, Ints]:
    """The rows of each word that may be changed and fails in more than `share` of them, the worst first."""
    fixed = {word for primitive in grammar.primitives if primitive.fixed for word in primitive.phrase}
    rows = _rows_of(examples)
    failures = {
        word: 1 - right[rows[word]].mean()
        for word in rows
        if word not in grammar.modifiers and word not in fixed
    }
    return {
        word: rows[word]
        for word in sorted(failures, key=lambda word: -failures[word])
        if failures[word] > share
    }


def _with_values(grammar: Grammar, scorer: Scorer, right: Flags) -> Grammar:
    """Solve with a blank for each word that usually fails, and read the blanks off the outputs."""
    suspects = _failing(grammar, scorer.examples, right, 0.5)
    if not suspects:
        return grammar
    rows = np.unique(np.concatenate([rows[~right[rows]][:_WITNESSES] for rows in suspects.values()]))
    votes: dict[str, Counter[Words]] = defaultdict(Counter)
    for word, value, _ in dict.fromkeys(_readings(grammar, scorer, list(suspects), rows)):
        votes[word][value] += 1
    guesser = Guesser(grammar, scorer.examples, right)
    found = []
    for word, values in votes.items():
        (value, count), *others = values.most_common(2)
        known = grammar.lexicon.get((word,))
        if count > max([right[suspects[word]].sum(), *(count for _, count in others)]):
            found.append(
                Primitive(
                    (word,), value, known.categories if known else guesser.ranked(word, suspects[word])[0]
                )
            )
    return _with(grammar, found)


def _readings(
    grammar: Grammar, scorer: Scorer, words: list[str], rows: Ints
) -> Iterator[tuple[str, Words, int]]:
    """A word, a value with which an example would be explained, and the example's row."""
    examples = scorer.examples
    outputs = dict(zip(rows.tolist(), as_strings(examples.outputs.take(rows)), strict=True))
    for categories in category_sets(grammar):
        blanked = [
            Primitive((word,), (f"\0{word}",), categories) for word in words
        ]  # no token of a corpus starts with NUL
        compiled = scorer.compile(_with(grammar, blanked))
        blanks = {character(compiled.symbols[f"\0{word}"]): word for word in words}
        for solved in compiled.run(examples.inputs, rows):
            for row, text in zip(solved.chosen.tolist(), as_strings(solved.values), strict=True):
                for blank, value in fill_blanks(text, blanks.keys(), outputs[row]).items():
                    yield (
                        blanks[blank],
                        tuple(examples.symbols[ord(token) - FIRST_SYMBOL] for token in value),
                        row,
                    )


def _with_categories(grammar: Grammar, scorer: Scorer, right: Flags) -> Grammar:
    """Move each word of an unexplained example to the categories with which it explains most."""
    if not grammar.categories or right.all():
        return grammar
    trials, guesser, right, moved = (
        _Trials(grammar, scorer),
        Guesser(grammar, scorer.examples, right),
        right.copy(),
        [],
    )
    for word, rows in _failing(grammar, scorer.examples, right, 0).items():
        for categories in guesser.ranked(word, rows) if (word,) in grammar.lexicon else ():
            if trials.explains(word, categories, rows[~right[rows]][:_WITNESSES]).any():
                now = trials.explains(word, categories, rows)
                if now.sum() > right[rows].sum():
                    right[rows] = now
                    moved.append(trials.keep(word, categories))
            if right[rows].all():
                break
    return _with(grammar, moved)


def _with_needed_categories(grammar: Grammar, scorer: Scorer, right: Flags, words: list[str]) -> Grammar:
    """A new word with no category fits by luck if some category would not. It gets one that does."""
    if not grammar.categories or not words:
        return grammar
    trials, guesser, moved = _Trials(grammar, scorer), Guesser(grammar, scorer.examples, right), []
    rows_of = _rows_of(scorer.examples)
    for word in words:
        rows = rows_of[word][right[rows_of[word]]]
        choices = [categories for categories in guesser.ranked(word, rows) if categories]
        fitting = [categories for categories in choices if trials.explains(word, categories, rows).all()]
        if 0 < len(fitting) < len(choices):
            moved.append(trials.keep(word, fitting[0]))
    return _with(grammar, moved)


class _Trials:
    """Tries other categories for a word, on that word's examples alone."""

    def __init__(self, grammar: Grammar, scorer: Scorer) -> None:
        self.lexicon, self.scorer, self.compiled = grammar.lexicon, scorer, scorer.compile(grammar)
        self.yields = self.compiled.tables.rules[:, k.YIELDS]
        rules: list[tuple[int, Rule]] = [*enumerate(grammar.schemas)]
        rules += enumerate(grammar.primitives, len(rules))  # as the compiled grammar numbers them
        self.numbers = {rule.phrase: number for number, rule in rules if isinstance(rule, Primitive)}
        self.codes: dict[Categories, int] = {frozenset(): 0}
        self.codes |= {rule.categories: int(self.yields[number]) for number, rule in rules}

    def explains(self, word: str, categories: Categories, rows: Ints) -> Flags:
        number = self.numbers[word,]
        before, self.yields[number] = self.yields[number], self.codes[categories]
        right = self.scorer.explains(self.compiled, rows)
        self.yields[number] = before
        return right

    def keep(self, word: str, categories: Categories) -> Primitive:
        self.yields[self.numbers[word,]] = self.codes[categories]
        return replace(self.lexicon[word,], categories=categories)
