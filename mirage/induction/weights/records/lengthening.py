"""Invented examples whose free text is longer, so that a few short names do not teach that all names are short."""

from collections.abc import Iterator, Sequence

import numpy as np

from mirage.grammar.rules import WORDS
from mirage.induction.synthesis.holes import Tokenised
from mirage.induction.weights.records.tagger_training import RuleSpan, Tagged

_ENOUGH = 1000  # examples, which show by themselves how long values get
_SHARE = 0.4  # of them get a longer twin
_STRANGER = "qzqz"  # a word that no cue knows


def lengthened(examples: Sequence[Tagged], rng: np.random.Generator) -> Iterator[Tagged]:
    """Copies of some examples in which a free value has one more word: after a mark, or after a space if it has
    capitals or its field has values with spaces. Where those go by another rule, as in `label:"two words"`, so
    does the longer value.
    """
    free = [(one, found) for one in examples for found in one.found if _is_free(found, one.command)]
    spaced = [found.schema for one, found in free if any(one.command.gaps[found.start + 1 : found.stop])]
    meanings, fields = {schema.meaning for schema in spaced}, {schema.category for schema in spaced}
    twins = {(schema.category, schema.pattern): schema for schema in spaced}
    closed = {found.schema.category for one, found in free if one.command.word(found.stop) == "-"}
    count = int(_SHARE * len(examples)) if free and len(examples) < _ENOUGH else 0
    for example, found in (free[number] for number in rng.integers(len(free) or 1, size=count)):
        last, field = example.command.words[found.stop - 1], found.schema.category
        word = _STRANGER.upper() if last.isupper() else _STRANGER.title() if last.istitle() else _STRANGER
        is_roomy = found.schema.meaning in meanings or (last.istitle() and field not in fields)
        schema = found.schema if is_roomy else twins.get((field, found.schema.pattern))
        if schema and rng.random() < 0.5:
            rules = [one._replace(schema=schema) if one is found else one for one in example.found]
            yield _with_tokens(example._replace(found=rules), found, (word,), (" ",))
        elif field not in closed:
            yield _with_tokens(
                example, found, ("'" if last.istitle() and rng.random() < 0.3 else "-", word), ("", "")
            )


def _is_free(found: RuleSpan, command: Tokenised) -> bool:
    return [slot.shape for slot in found.schema.slots] == [WORDS] and command.words[found.stop - 1].isalpha()


def _with_tokens(example: Tagged, longer: RuleSpan, words: Sequence[str], gaps: Sequence[str]) -> Tagged:
    at, command = longer.stop, example.command
    moved = [
        one._replace(
            start=one.start + len(words) * (one.start >= at), stop=one.stop + len(words) * (one.stop >= at)
        )
        for one in example.found
    ]
    spelled = Tokenised(
        (*command.words[:at], *words, *command.words[at:]), [*command.gaps[:at], *gaps, *command.gaps[at:]]
    )
    return example._replace(command=spelled, found=moved, vectors=None)
