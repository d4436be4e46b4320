"""The ways to read a corpus that are worth a search, in order: how its inputs are cut, and what its values are."""

from dataclasses import dataclass, replace
from typing import Literal

from mirage.corpus import Corpus, as_text
from mirage.errors import CorpusError
from mirage.grammar.tokens import NAMED, Tokenizer
from mirage.induction.data import Distinct, Values
from mirage.induction.levels.computing.output import FEW
from mirage.induction.levels.encoding import Encoded, encoded
from mirage.induction.synthesis.margins import shared_ends
from mirage.induction.tokenization import (
    input_tokenizers,
    may_be_lines,
    only_moves_words,
    output_tokenizer,
    shares_words,
)
from mirage.induction.values import learnable
from mirage.interface import Grammar
from mirage.parsing.ragged import Flags
from mirage.values.decimals import NUMERAL

_SAMPLE = 300  # examples
GOOD = 0.8  # a merit at which no other reading is tried
EXACT = 0.97  # … for a whole line, whose one template should miss nothing


@dataclass(frozen=True)
class Reading:
    """`kept` says which of the corpus's pairs have such values. At a merit of `enough`, the search is over."""

    pairs: Distinct
    kept: Flags
    tokenizer: Tokenizer
    values: Values
    enough: float = GOOD

    def encode(self, corpus: Corpus, start: Grammar | None) -> Encoded:
        outputs = output_tokenizer(self.pairs, self.tokenizer)
        found = encoded(self.pairs, self.tokenizer, outputs, self.values, start)
        if not len(found.examples.inputs.flat):
            cause = f"tokens {self.tokenizer.tokens!r} matches nothing in any input; give {', '.join(NAMED)} or a regex"
            raise CorpusError(cause, corpus.source)
        return found


def readings(
    corpus: Corpus,
    values: Values,
    tokens: str,
    asked: Literal["auto"] | Values,
    ignore_case: bool,
    start: Grammar | None,
    seed: int,
) -> list[Reading]:
    """The whole line goes first where it may serve, since it is soon tried. Integers may also be read as text."""
    values = "tokens" if tokens == "line" and asked == "auto" and not start else values
    found = _with_values(corpus, values, tokens, ignore_case, start, seed)
    textual = found
    if values == "integer":
        if asked != "auto" or start:
            return found
        textual = _with_values(corpus, "tokens", tokens, ignore_case, start, seed)
        found = [*textual[:1], *found] if _is_framed(textual[0]) else [*found, *textual[:1]]
    if tokens == "auto" and not start and may_be_lines(pairs := textual[0].pairs):
        enough = 2.0 if only_moves_words(pairs) else EXACT  # schemas read better, so they get one chance
        line = replace(textual[0], tokenizer=Tokenizer("line"), enough=enough)
        found = (
            [*found, line]
            if shares_words(pairs) or (values == "integer" and _reads_numbers(pairs))
            else [line, *found]
        )
    return found


def _reads_numbers(pairs: Distinct) -> bool:
    """Whether many integers mostly come from commands that neither hold them nor are one number themselves."""
    sides = zip(map(as_text, pairs.inputs[:_SAMPLE]), map(as_text, pairs.outputs), strict=False)
    taken = [output in command or bool(NUMERAL.fullmatch(command)) for command, output in sides]
    return len(taken) > FEW and 2 * sum(taken) < len(taken)


def _is_framed(reading: Reading) -> bool:
    """Whether its commands are sentences around a number: all start or end with the same few words."""
    first, last = shared_ends([reading.tokenizer.split(text) for text in reading.pairs.inputs[:_SAMPLE]])
    return len(reading.pairs.inputs) > FEW and sum(map(str.isalpha, first + last)) > 1


def _with_values(
    corpus: Corpus, values: Values, tokens: str, ignore_case: bool, start: Grammar | None, seed: int
) -> list[Reading]:
    usable, kept = learnable(corpus, values)
    pairs = Distinct.of(usable.inputs, usable.outputs, seed)
    if tokens != "auto":
        tokenizers = [Tokenizer(tokens, ignore_case=ignore_case)]
    elif start is None:
        tokenizers = input_tokenizers(pairs, ignore_case)
    else:
        given, none = start.tokenizer, frozenset[str]()
        ignore_case = given.ignore_case or ignore_case
        tokenizers = [replace(given, joiner=" ", glue_before=none, glue_after=none, ignore_case=ignore_case)]
    return [Reading(pairs, kept, tokenizer, values) for tokenizer in tokenizers]
