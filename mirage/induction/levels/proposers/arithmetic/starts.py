"""First drafts: what can be read off a corpus before any rule is tested."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, chain, permutations

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.levels.proposers.arithmetic.drafts import Formula, IntegerDraft
from mirage.induction.levels.proposers.arithmetic.evidence import WorkingSet
from mirage.induction.levels.proposers.arithmetic.layouts import JUXTAPOSITION, SLOT, Tier
from mirage.induction.levels.proposers.arithmetic.remainders import remainders
from mirage.induction.levels.proposers.arithmetic.roles import SAME, SUM, X
from mirage.induction.synthesis.margins import shared_ends

_HINTS = 3  # fewer words than this are likely to be accidents


def starts(given: IntegerDraft, evidence: WorkingSet, numerals: Mapping[str, int]) -> Iterator[IntegerDraft]:
    """The given draft, and then fresh ones that keep only its fixed rules, the likeliest first."""
    if given.keys:
        yield given
    blank = given.without([key for key in given.keys if key not in given.fixed])
    copying = [] if numerals.keys().isdisjoint(evidence.words) else [replace(blank, numerals=numerals)]
    for empty in [*copying, blank]:
        draft = _knowing(empty, {case.text: case.value for case in evidence.cases if len(case.text) == 1})
        plain, hinted = [*_marked(draft, evidence), summing(draft), draft], _hinted(draft, evidence)
        informed = 4 * len(evidence.unknown(draft)) < 3 * len(evidence.words)
        yield from chain(plain, hinted) if informed else chain(hinted, plain)


def summing(draft: IntegerDraft) -> IntegerDraft:
    """The draft with `$x $y -> $x + $y`, unless neighbours have a rule already."""
    return draft if JUXTAPOSITION in draft.formulas else _adding(draft, JUXTAPOSITION, SUM, 0)


def _hinted(draft: IntegerDraft, evidence: WorkingSet) -> Iterator[IntegerDraft]:
    """Drafts with the values that remainders suggest, and then with the scales as well."""
    for end in (-1, 0):
        values, scales = remainders(evidence.cases, end)
        hinted = summing(_knowing(draft, values))
        if len(hinted.vocabulary - draft.vocabulary) >= _HINTS:
            yield hinted
        for word in sorted(scales.keys() - hinted.vocabulary, key=lambda word: (scales[word], word)):
            pattern = SLOT + word if end else word + SLOT
            hinted = _adding(hinted, pattern, ((scales[word], X),), len(hinted.layout.tiers))
        if len(hinted.vocabulary - draft.vocabulary) >= _HINTS:
            yield hinted


def _marked(draft: IntegerDraft, evidence: WorkingSet) -> Iterator[IntegerDraft]:
    """Drafts with rules for words that may only mark structure: brackets, and a frame such as `what is $x ?`."""
    texts, marked = [case.text for case in evidence.cases], draft
    head, tail = map("".join, shared_ends(texts))
    frame, insides = head + SLOT + tail, [text[len(head) : len(text) - len(tail)] for text in texts]
    first, last = {text[:1] for text in texts + insides}, {text[-1:] for text in texts + insides}
    pairs = [pair for pair in _balanced_pairs(evidence) if pair[0] in first and pair[1] in last]
    if 1 < len(frame) <= MAX_PATTERN and frame[::2] not in pairs and draft.vocabulary.isdisjoint(frame):
        marked = _adding(marked, frame, SAME, len(marked.layout.tiers))
    for pair in pairs:
        if marked.vocabulary.isdisjoint(pair):
            marked = _adding(marked, SLOT.join(pair), SAME, 0)
            marked = replace(marked, layout=replace(marked.layout, brackets=(*marked.layout.brackets, pair)))
    if marked is not draft:
        yield marked
        yield summing(marked)


def _balanced_pairs(evidence: WorkingSet) -> Iterator[str]:
    """Pairs of words that nest properly in every example, and always enclose something."""
    together = defaultdict(list)
    for word, rows in evidence.words.items():
        together[rows].append(word)
    for rows, words in together.items():
        if rows.bit_count() > 1 and len(words) <= MAX_PATTERN:
            for pair in map("".join, permutations(words, 2)):
                if all(_is_balanced(case.text, pair) for case in evidence.pick(rows)):
                    yield pair


def _is_balanced(text: str, pair: str) -> bool:
    depths = list(accumulate((word == pair[0]) - (word == pair[1]) for word in text))
    return min(depths) >= 0 and depths[-1] == 0 and pair not in text


def _knowing(draft: IntegerDraft, values: Mapping[str, int]) -> IntegerDraft:
    return draft.with_primitives({word: v for word, v in values.items() if word not in draft.vocabulary})


def _adding(draft: IntegerDraft, pattern: str, formula: Formula, rank: int) -> IntegerDraft:
    return draft.with_schemas({pattern: formula}, draft.layout.inserting(rank, Tier((pattern,))))
