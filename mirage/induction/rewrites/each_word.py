"""A pass that does the same to every word, where each word of a command gives one word of its output."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from mirage.errors import SolveError
from mirage.grammar.phrase_rules import PhraseRule
from mirage.grammar.phrasebook import WORD_RUN
from mirage.grammar.rewrites import WordPass, WordRule
from mirage.grammar.rules import WORD, Slot
from mirage.induction.stop import Stop
from mirage.induction.synthesis.library import Library
from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.programs import Synthesiser
from mirage.induction.synthesis.sums import summing_book
from mirage.induction.thresholds import USUALLY
from mirage.values.slices import Ref
from mirage.values.templates import slots_used

_CODES = "code"  # the sub-grammar that reads words as numbers
_CASES, _BUDGET = 60, 40_000  # words that templates are searched for, and calls of operators
_SOME = 0.08  # of the words, which a template must explain


def each_word_pass(texts: Sequence[str], outputs: Sequence[str], library: Library, stop: Stop) -> WordPass:
    sides = [tuple(map(WORD_RUN.findall, pair)) for pair in zip(texts, outputs, strict=True)]
    paired = [list(zip(ours, theirs, strict=True)) for ours, theirs in sides if len(ours) == len(theirs)]
    if len(paired) < USUALLY * len(sides):
        return WordPass(())
    counts = Counter(pair for some in paired for pair in some)
    commonest = {word: output for (word, output), _ in reversed(counts.most_common())}
    numbers = {
        word: int(output) for word, output in commonest.items() if output.isdecimal() and len(output) < 15
    }
    if len(numbers) >= USUALLY * len(commonest) and (book := summing_book(numbers)):
        rule = PhraseRule((Slot(frozenset([_CODES])),), (Ref(0),))
        return WordPass((WordRule(rule, (), counts.total()),), {_CODES: book})
    cases = [SlotExample((word,), output) for word, output in reversed(commonest.items())][:_CASES]
    found = Synthesiser(1, stop, _BUDGET, library).cover(cases, 2)
    rules = [
        PhraseRule((Slot(shape=WORD),), template)
        for template, right in found.items()
        if slots_used(template) and len(right) > max(_SOME * len(cases), 2)
    ]
    tallies = {rule: _tally(rule, counts) for rule in rules}
    ordered = sorted(rules, key=lambda rule: tallies[rule][False])  # the first that has a result applies
    return WordPass(tuple(WordRule(rule, (), tallies[rule][True]) for rule in ordered))


def _tally(rule: PhraseRule, counts: Counter[tuple[str, str]]) -> Counter[bool]:
    """How many uses of the words a rule gets right (at True), and how many wrong (at False)."""
    found = Counter[bool]()
    for (word, output), count in counts.items():
        with suppress(SolveError):
            found[rule.value([word]) == output] += count
    return found
