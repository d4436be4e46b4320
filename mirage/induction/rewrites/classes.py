"""Classes of inflection that mostly behave alike. A first pass turns one into the other, to share their rules:

    se<end> ->   @unless IMP      `lavarse` goes like `lavar`
    ir<end> -> er  @unless FUT    `vivir` goes like `comer`

Words that stand before the inflected one, as in `se lava`, are added in that pass too, while its ending shows.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from os.path import commonprefix

from mirage.grammar.rewrites import Tags
from mirage.induction.rewrites.examples import Passage

# in the ending of a class; and the commonest endings of each length that are tried
_LETTERS, _ENDINGS = (2, 3), 6
_SEEN = 4  # last letters by which a word finds a model
_FEWEST, _CLEARLY = 8, 2  # examples that a merger must explain; and so many for each that it does not


def merged(examples: Passage) -> list[str] | None:
    """The text that a pass should make of each example's, to merge the two classes of inflection whose merger
    explains most. None if no merger pays.
    """
    lemmas = [text.rpartition(" ")[2] for text in examples.texts]
    forms = [output.rpartition(" ")[2] for output in examples.outputs]
    endings = [
        ending
        for size in _LETTERS
        for ending, count in Counter(one[-size:] for one in lemmas if len(one) > size).most_common(_ENDINGS)
        if count >= _FEWEST
    ]
    best, changed = _FEWEST, dict[int, str]()
    for old in endings:
        rows = [row for row, lemma in enumerate(lemmas) if lemma.endswith(old)]
        models = _Models(
            [one for one in zip(lemmas, forms, examples.tags, strict=True) if not one[0].endswith(old)]
        )
        already = sum(models.form(lemmas[row], examples.tags[row]) == forms[row] for row in rows)
        for new in ("", *(one for one in endings if len(one) == len(old))):
            turned = {row: lemmas[row].removesuffix(old) + new for row in rows}
            guesses = {row: models.form(turned[row], examples.tags[row]) for row in rows}
            right = [row for row in rows if guesses[row] == forms[row]]
            # A form whose stem changes is irregular in any class, and says nothing.
            wrong = {
                examples.tags[row]
                for row in rows
                if guesses[row] and forms[row].startswith(lemmas[row][: -max(_SEEN * (not new), len(old))])
            } - {examples.tags[row] for row in right}
            if len(right) - already > best and len(right) > _CLEARLY * len(wrong):
                best = len(right) - already
                changed = {row: turned[row] for row in rows if examples.tags[row] not in wrong}
    befores = (output.removesuffix(form) for output, form in zip(examples.outputs, forms, strict=True))
    return [before + changed.get(row, lemmas[row]) for row, before in enumerate(befores)] if changed else None


class _Models:
    """Inflects a word by analogy, as most examples with the same tags and the longest common ending are inflected."""

    def __init__(self, examples: Sequence[tuple[str, str, Tags]]) -> None:
        self._changes = defaultdict[tuple[Tags, str], Counter[tuple[int, str]]](Counter)
        for (lemma, form, tags), size in product(examples, range(_LETTERS[0], _SEEN + 1)):
            if (lost := len(lemma) - len(commonprefix([lemma, form]))) <= size:  # noqa: RUF071
                self._changes[tags, lemma[-size:]][lost, form[len(lemma) - lost :]] += 1

    def form(self, lemma: str, tags: Tags) -> str | None:
        for size in range(_SEEN, _LETTERS[0] - 1, -1):
            if changes := self._changes.get((tags, lemma[-size:])):
                lost, added = changes.most_common(1)[0][0]
                return lemma[: len(lemma) - lost] + added
        return None
