"""Completing a grammar's lexicon: the schemas say where an unknown word's value lies, even if it is seen once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from math import log

import numpy as np

from mirage.grammar import Grammar, Primitive
from mirage.grammar import kernels as k
from mirage.grammar.ragged import Flags, Ints
from mirage.grammar.rules import Words
from mirage.induction.categories.blanks import fill_blanks
from mirage.induction.categories.shapes import as_strings, character, spell
from mirage.induction.scoring import Scorer

Categories = frozenset[str]

_ROUNDS = 5
_WITNESSES = 12  # unexplained examples consulted for each word
_CONTEXTS = 5000  # examples in which neighbours are counted
_MAX_SETS = 16  # of categories, tried for a word
_COPYING = 0.5  # of the words stand for themselves, in a grammar that lets words copy through


def completed(grammar: Grammar, scorer: Scorer, stopped: Callable[[], bool]) -> Grammar:
    """The grammar with the values and categories of words added or mended. Schemas and fixed rules stay."""
    best = scorer.score(_spelled_out(grammar, scorer))
    for _ in range(_ROUNDS):
        before = best
        for step in (_with_values, _with_categories):
            if not best.right.all() and not stopped():
                best = min(best, scorer.score(step(best.grammar, scorer, best.right)), key=lambda s: s.bits)
        if best is before:
            break
    return _abridged(best.grammar, grammar.copy_through)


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


def _category_sets(grammar: Grammar) -> list[Categories]:
    common = Counter(primitive.categories for primitive in grammar.primitives).most_common(_MAX_SETS)
    return list(dict.fromkeys([*(categories for categories, _ in common), frozenset()]))


def _failing(grammar: Grammar, scorer: Scorer, right: Flags, share: float) -> dict[str, Ints]:
    """The rows of each word that may be changed, and of whose examples more than `share` are unexplained."""
    examples = scorer.examples
    words, rows = np.divmod(
        np.unique(examples.inputs.flat * len(examples) + examples.inputs.owners()), len(examples)
    )
    totals, wrong = np.bincount(words), np.bincount(words, ~right[rows])
    ends = np.cumsum(totals)
    fixed = {word for primitive in grammar.primitives if primitive.fixed for word in primitive.phrase}
    return {
        word: rows[ends[number] - totals[number] : ends[number]]
        for number in sorted(
            np.flatnonzero(wrong > share * totals).tolist(), key=lambda n: -wrong[n] / totals[n]
        )
        if (word := examples.symbols[number]) not in grammar.modifiers and word not in fixed
    }


def _with_values(grammar: Grammar, scorer: Scorer, right: Flags) -> Grammar:
    """Solve with a blank for the value of each word that usually fails, and read the blanks off the outputs."""
    suspects = _failing(grammar, scorer, right, 0.5)
    if not suspects:
        return grammar
    rows = np.unique(np.concatenate([rows[~right[rows]][:_WITNESSES] for rows in suspects.values()]))
    votes: dict[str, Counter[Words]] = defaultdict(Counter)
    for word, value, _ in dict.fromkeys(_readings(grammar, scorer, list(suspects), rows)):
        votes[word][value] += 1
    guess = _Guesser(grammar, scorer, right)
    found = []
    for word, values in votes.items():
        (value, count), *others = values.most_common(2)
        known = grammar.lexicon.get((word,))
        if count > max([right[suspects[word]].sum(), *(count for _, count in others)]):
            found.append(
                Primitive((word,), value, known.categories if known else guess(word, suspects[word]))
            )
    return _with(grammar, found)


def _readings(
    grammar: Grammar, scorer: Scorer, words: list[str], rows: Ints
) -> Iterator[tuple[str, Words, int]]:
    """A word, a value with which an example would be explained, and the example's row."""
    examples = scorer.examples
    outputs = dict(zip(rows.tolist(), as_strings(examples.outputs.take(rows)), strict=True))
    for categories in _category_sets(grammar):
        blanked = [
            Primitive((word,), (f"\0{word}",), categories) for word in words
        ]  # no token of a corpus starts with NUL
        compiled = scorer.compile(_with(grammar, blanked))
        blanks = {character(compiled.symbols[f"\0{word}"]): word for word in words}
        for solved in compiled.run(examples.inputs, rows):
            for row, text in zip(solved.chosen.tolist(), as_strings(solved.values), strict=True):
                for blank, value in fill_blanks(text, blanks.keys(), outputs[row]).items():
                    yield blanks[blank], spell(value, examples.symbols), row


def _with_categories(grammar: Grammar, scorer: Scorer, right: Flags) -> Grammar:
    """Move each word of an unexplained example to the categories with which it explains most."""
    if not grammar.categories:
        return grammar
    compiled, right = scorer.compile(grammar), right.copy()
    yields = compiled.tables.rules[:, k.YIELDS]
    numbers = {rule.phrase: n for n, rule in enumerate(compiled.rules) if isinstance(rule, Primitive)}
    codes = {rule.categories: int(yields[n]) for n, rule in enumerate(compiled.rules)} | {frozenset(): 0}
    guess, choices, moved = _Guesser(grammar, scorer, right), _category_sets(grammar), []
    for word, rows in _failing(grammar, scorer, right, 0).items():
        if (number := numbers.get((word,))) is None or right[rows].all():
            continue
        wrong, best = rows[~right[rows]][:_WITNESSES], int(yields[number])
        for categories in guess.ranked(word, rows, choices):
            yields[number] = codes[categories]
            if (
                scorer.explains(compiled, wrong).any()
                and (now := scorer.explains(compiled, rows)).sum() > right[rows].sum()
            ):
                right[rows], best = now, codes[categories]
                moved.append(replace(grammar.lexicon[(word,)], categories=categories))
        yields[number] = best
    return _with(grammar, moved)


class _Guesser:
    """Guesses a word's categories from its neighbours, by naive Bayes. A word seen only alone gets none."""

    def __init__(self, grammar: Grammar, scorer: Scorer, right: Flags) -> None:
        self.grammar, self.examples = grammar, scorer.examples
        self.choices = _category_sets(grammar)
        self.sizes = Counter(primitive.categories for primitive in grammar.primitives)
        self.counts: dict[Categories, Counter[Hashable]] = defaultdict(Counter)
        for row in np.flatnonzero(right)[: _CONTEXTS if grammar.categories else 0].tolist():
            for word, feature in self._neighbours(row):
                if primitive := grammar.lexicon.get((word,)):
                    self.counts[primitive.categories][feature] += 1

    def __call__(self, word: str, rows: Ints) -> Categories:
        return self.ranked(word, rows, self.choices)[0]

    def ranked(self, word: str, rows: Ints, choices: list[Categories]) -> list[Categories]:
        features = [f for row in rows[:_WITNESSES].tolist() for w, f in self._neighbours(row) if w == word]

        def likelihood(categories: Categories) -> float:
            if not features:
                return not categories
            counts = self.counts[categories]
            total = counts.total() + 100
            return log(self.sizes[categories] + 0.01) + sum(log((counts[f] + 0.1) / total) for f in features)

        return sorted(choices, key=likelihood, reverse=True)

    def _neighbours(self, row: int) -> Iterator[tuple[str, Hashable]]:
        words, lexicon = self.examples[row].words, self.grammar.lexicon
        kinds = [None, *(p.categories if (p := lexicon.get((word,))) else word for word in words), None]
        for index, word in enumerate(words if len(words) > 1 else ()):
            yield word, ("after", kinds[index])
            yield word, ("before", kinds[index + 2])
