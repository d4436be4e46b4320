"""An initialiser: a grammar of numbers, found inside commands where no number stands alone.

The words around a number are those that some word of the output always comes with. What lies between them is
paired with a numeral of the output, and the learner recurs on those pairs:

    set a timer for [twenty two] minutes  ->  timer([22], min)
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import groupby

from mirage.grammar.rules import NUMBER, Primitive, Rule, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.thresholds import GOOD, STUDIED
from mirage.values.expressions import Expression, call
from mirage.values.number import Term
from mirage.values.slices import Ref
from mirage.values.text import Words

NumberNames = list[tuple[Words, int]]
# From pairs and a grammar to start from: a grammar, and the share of the pairs that it explains.
NumberLearner = Callable[[NumberNames, RuleSet | None], tuple[RuleSet, float]]

_ALWAYS = 0.85  # of an output word's examples; wrong labels take the rest
_CHANCE = 1e-3  # of so many of them having a word, below which that is no accident
_FEWEST = 8  # different numbers in a place
_NUMERAL = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]{1,40}")
_TOKEN = re.compile(r"[^\W\d]+|[^\w\s]")


def number_grammars(examples: Examples, learn: NumberLearner) -> Iterator[Hypothesis]:
    """A grammar with only the rules for numbers, for each way of finding them that works."""
    rows = range(min(len(examples), STUDIED))
    commands, outputs = [examples.command(row) for row in rows], examples.texts[:STUDIED]
    numbers = [[int(n.replace(",", "")) for n in _NUMERAL.findall(output)] for output in outputs]
    whole = [(words, found[0]) for words, found in zip(commands, numbers, strict=True) if len(found) == 1]
    inside = _pooled(_places(commands, numbers, _frame_words(commands, outputs)))
    framed = sum(pair not in whole for pair in inside) > len(inside) / 2
    for pairs in (inside, whole) if framed else (whole,):
        spelled = [(words, number) for words, number in pairs if not any(w[0].isdigit() for w in words)]
        if len({number for _, number in spelled}) >= _FEWEST and 2 * len(spelled) > len(pairs):
            grammar, explained = learn(spelled, _without_units(spelled, learn))
            if explained >= GOOD:
                yield replace(with_numerals(grammar), tokenizer=examples.tokenizer).mapped(_fixed)


def _fixed(rule: Rule) -> Rule:
    """The rule marked as fixed, so that the descent cannot bend a number's value to mend a fault of the rule around
    it.
    """
    return replace(rule, fixed=True)


def _without_units(pairs: NumberNames, learn: NumberLearner) -> RuleSet | None:
    """A grammar of the numbers alone, where every number has a unit, learned from the pairs that have just one; or
    else None. Units and connectives are common words that never stand at one end. A unit's size divides all its
    numbers.
    """
    counts = Counter(word for words, _ in pairs for word in words)
    for way in (1, -1):
        first = {words[::way][0] for words, _ in pairs}
        others = {word for word, count in counts.items() if count >= _FEWEST and word not in first}
        if sum(words[::way][-1] in others for words, _ in pairs) >= _ALWAYS * len(pairs):
            units: dict[str, NumberNames] = defaultdict(list)
            for (*words, unit), number in ((words[::way], number) for words, number in pairs):
                if words and unit in others and others.isdisjoint(words):
                    units[unit].append((tuple(words[::way]), number))
            if len(bare := _pooled(list(units.values()))) >= _FEWEST:
                return learn(bare, None)[0]
    return None


def _frame_words(commands: Sequence[Words], outputs: Sequence[str]) -> set[str]:
    """The words that outputs copy, and those that nearly always come with some word of the outputs."""
    rows: dict[str, list[int]] = defaultdict(list)
    shown, said = Counter[str](), Counter(word for words in commands for word in set(words))
    for row, output in enumerate(outputs):
        tokens = set(_TOKEN.findall(output.casefold()))
        shown.update(word for word in set(commands[row]) if word.casefold() in tokens)
        for token in ("", *tokens):
            rows[token].append(row)
    frame = {word for word, count in shown.items() if count >= _ALWAYS * said[word]}
    for having in (having for having in rows.values() if len(having) >= _FEWEST):
        counts = Counter(word for row in having for word in set(commands[row]))
        for word, count in counts.items():
            chance = (said[word] / len(commands)) ** count * float(math.comb(len(having), count))
            if count >= _ALWAYS * len(having) and (chance < _CHANCE or len(having) == len(commands)):
                frame.add(word)
    return frame


def _places(commands: Sequence[Words], numbers: Sequence[list[int]], frame: set[str]) -> list[NumberNames]:
    """For each gap between frame words, its texts with the numeral of the output that they best determine."""
    found: dict[tuple[bool, bool, str], dict[int, NumberNames]] = defaultdict(lambda: defaultdict(list))
    for words, written in zip(commands, numbers, strict=True):
        runs = [tuple(run) for _, run in groupby(words, frame.__contains__)]
        # then no other gap can have a share in a numeral
        alone = sum(run[0] not in frame for run in runs) == 1
        for at, run in enumerate(runs):
            if run[0] not in frame:
                last = at + 1 == len(runs)
                place = alone, last, runs[at - 1][-1] if last and at else "" if last else runs[at + 1][0]
                for index in range(-len(written), len(written)):
                    found[place][index].append((run, written[index]))
    best = (max(options.values(), key=_determined) for options in found.values() if options)
    return [pairs for pairs in best if _determined(pairs) >= max(_ALWAYS * len(set(pairs)) / 2, _FEWEST / 2)]


def _determined(pairs: NumberNames) -> int:
    """The number of different numbers that have a text of their own, less half the cases in which one text has
    another number.

    >>> _determined([(("one",), 1), (("two",), 2), (("a", "pair"), 2)])
    2
    """
    return min(len(dict(pairs)), len(set(dict(pairs).values()))) - (len(set(pairs)) - len(dict(pairs))) // 2


def _pooled(places: list[NumberNames]) -> NumberNames:
    """The pairs of the places that agree with the largest. A unit that one place's numbers share is taken out."""
    pool: NumberNames = []
    for pairs in sorted(map(_in_units, places), key=_determined, reverse=True):
        known = dict(pool)
        agreeing = [known[words] == number for words, number in pairs if words in known]
        if 2 * sum(agreeing) >= len(agreeing):
            pool += pairs
    return pool


def _in_units(pairs: NumberNames) -> NumberNames:
    numbers = [number for _, number in pairs]
    divisors = Counter(math.gcd(*numbers[at : at + 5]) for at in range(len(numbers) - 4))
    unit, count = divisors.most_common(1)[0] if divisors else (1, 0)
    unit = unit if unit and 2 * count > len(numbers) else 1
    return [(words, number // unit) for words, number in pairs if not number % unit]


def with_numerals(grammar: RuleSet) -> Hypothesis:
    """A grammar of integers as one of text, in which words copy through and each slot asks for a number."""

    def changed(rule: Rule) -> Rule:
        if isinstance(rule, Primitive):
            return replace(rule, value=(str(rule.value),))
        pattern = tuple(Slot(shape=NUMBER) if isinstance(item, Slot) else item for item in rule.pattern)
        return replace(
            rule, pattern=pattern, template=(_total([t for t in rule.template if isinstance(t, Term)]),)
        )

    return replace(Hypothesis.of(grammar).mapped(changed), values="tokens", copy_through=True)


def _total(terms: Sequence[Term]) -> Expression:
    total = _product(terms[0])
    for term in terms[1:]:
        size = _product(Term(abs(term.coefficient), term.slots))
        total = call("-" if term.coefficient < 0 else "+", total, size)
    return total


def _product(term: Term) -> Expression:
    factors: list[Expression] = [str(term.coefficient)] * (term.coefficient != 1 or not term.slots)
    return reduce(lambda left, right: call("*", left, right), [*factors, *map(Ref, term.slots)])
