"""First drafts: what can be read off a corpus before any rule is tested."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, combinations, permutations
from math import gcd
from os.path import commonprefix

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.arithmetic.drafts import Draft, Formula
from mirage.induction.arithmetic.evidence import Case, Evidence
from mirage.induction.arithmetic.layouts import JUXTAPOSITION, SLOT, Tier
from mirage.induction.arithmetic.roles import SAME, SUM

_WITNESSES = 8  # examples compared, for one word's remainder


def starts(given: Draft, evidence: Evidence, numerals: dict[str, int]) -> Iterator[Draft]:
    """The given draft, and then fresh ones that keep only its fixed rules, the likeliest first."""
    if given.keys:
        yield given
    blank = given.without([key for key in given.keys if key not in given.fixed])
    copying = [replace(blank, numerals=numerals)] if numerals.keys() & evidence.words.keys() else []
    for draft in [*copying, blank]:
        draft = _knowing(draft, {case.text: case.value for case in evidence.cases if len(case.text) == 1})
        yield from _marked(draft, evidence)
        yield _summing(draft)
        yield draft
        for end in (-1, 0):
            if len((hinted := _knowing(draft, remainders(evidence.cases, end))).lexicon) > len(draft.lexicon):
                yield _summing(hinted)


def remainders(cases: Sequence[Case], end: int) -> dict[str, int]:
    """Guesses from commands that end alike: those that end in `seven` all leave 7 when divided by 10."""
    values = defaultdict(list)
    for case in cases:
        values[case.text[end]].append(case.value)
    guesses = {}
    for word, found in values.items():
        triples = list(combinations(found[-_WITNESSES:], 3))
        moduli = sorted({gcd(b - a, c - a) for a, b, c in triples} - {0, 1}, reverse=True)
        for modulus in moduli:
            remainder, count = Counter(value % modulus for value in found).most_common(1)[0]
            if count > 0.8 * len(found):
                guesses[word] = remainder
                break
    return {word: guess for word, guess in guesses.items() if guess}


def bracket_pairs(evidence: Evidence) -> Iterator[str]:
    """Pairs of words that are balanced in every example and always enclose something."""
    together = defaultdict(list)
    for word, rows in evidence.words.items():
        together[rows].append(word)
    for rows, words in together.items():
        if rows.bit_count() > 1 and len(words) <= MAX_PATTERN:
            pairs = map("".join, permutations(words, 2))
            yield from (
                pair for pair in pairs if all(_balanced(case.text, pair) for case in evidence.pick(rows))
            )


def _balanced(text: str, pair: str) -> bool:
    depths = list(accumulate((word == pair[0]) - (word == pair[1]) for word in text))
    return min(depths) >= 0 and depths[-1] == 0 and pair not in text


def _marked(draft: Draft, evidence: Evidence) -> Iterator[Draft]:
    """With the words that may only mark structure: brackets, and a frame round every command (`what is $x ?`)."""
    texts, marked = [case.text for case in evidence.cases], draft
    head = commonprefix(texts)
    frame = head + SLOT + commonprefix([text[len(head) :][::-1] for text in texts])[::-1]
    pairs = list(bracket_pairs(evidence))
    if 1 < len(frame) <= MAX_PATTERN and frame[::2] not in pairs and draft.vocabulary.isdisjoint(frame):
        marked = _adding(marked, frame, SAME, len(marked.layout.tiers))
    for pair in pairs:
        if marked.vocabulary.isdisjoint(pair):
            marked = _adding(marked, SLOT.join(pair), SAME, 0)
            marked = replace(marked, layout=replace(marked.layout, brackets=(*marked.layout.brackets, pair)))
    if marked is not draft:
        yield marked
        yield _summing(marked)


def _knowing(draft: Draft, values: dict[str, int]) -> Draft:
    return draft.with_primitives({word: v for word, v in values.items() if word not in draft.vocabulary})


def _summing(draft: Draft) -> Draft:
    return draft if JUXTAPOSITION in draft.formulas else _adding(draft, JUXTAPOSITION, SUM, 0)


def _adding(draft: Draft, pattern: str, formula: Formula, rank: int) -> Draft:
    return draft.with_schemas({pattern: formula}, draft.layout.inserting(rank, Tier((pattern,))))
