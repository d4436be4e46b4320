"""The ways to read a corpus that are worth a search, in order: how its inputs are cut, and what its values are."""

from dataclasses import dataclass, replace

import numpy as np

from mirage.corpus import Corpus, as_text
from mirage.errors import CorpusError
from mirage.grammar.tokens import NAMED, Tokenizer
from mirage.induction.data import Distinct, Values
from mirage.induction.entries import Job
from mirage.induction.escaping import unescaped
from mirage.induction.levels.encoding import Encoded, encoded
from mirage.induction.levels.stripping import Stripped, recased, unframed
from mirage.induction.levels.whole_lines import may_be_lines, only_moves_words, shares_words
from mirage.induction.synthesis.columns import columns_of
from mirage.induction.synthesis.date_formats import moments
from mirage.induction.synthesis.library import Library
from mirage.induction.synthesis.margins import shared_ends
from mirage.induction.synthesis.pieces import Piece
from mirage.induction.thresholds import GOOD, HANDFUL, SURVEYED
from mirage.induction.tokenization import input_tokenizers, output_tokenizer
from mirage.induction.values import learnable
from mirage.interface import Grammar
from mirage.parsing.ragged import Flags
from mirage.values.decimals import NUMERAL
from mirage.values.slices import Ref

EXACT = 0.97  # a merit that is enough for a whole line, whose one template should miss nothing


@dataclass(frozen=True)
class CorpusReading:
    """One way to read a corpus. `corpus` has the outputs as they are to be learned, and `kept` says which of its
    pairs have such values. At a merit of `enough` no other entry need be tried; with None, others always get
    their chance.
    """

    corpus: Corpus
    pairs: Distinct
    kept: Flags
    tokenizer: Tokenizer
    values: Values
    library: Library
    enough: float | None = GOOD
    stripped: Stripped | None = None

    @property
    def name(self) -> str:
        """What sets it apart from the other readings, in terms that hold for any part of the corpus."""
        cut = self.tokenizer
        traits: dict[str, object] = {"some marks": cut.marks + cut.outer_marks, "parts": cut.parts}
        traits |= {self.stripped.name: True} if self.stripped else {}
        return ", ".join([cut.tokens, self.values, *(trait for trait, holds in traits.items() if holds)])

    def encode(self, start: Grammar | None) -> Encoded:
        outputs = output_tokenizer(self.pairs, self.tokenizer)
        found = encoded(self.pairs, self.tokenizer, outputs, self.values, start)
        if not len(found.examples.inputs.flat):
            cause = f"tokens {self.tokenizer.tokens!r} matches nothing in any input; give {', '.join(NAMED)} or a regex"
            raise CorpusError(cause, self.corpus.source)
        return found._replace(examples=replace(found.examples, library=self.library))


def readings(job: Job) -> list[CorpusReading]:
    """The readings of a corpus, in the order in which to try them. The whole line goes first where it may serve,
    since it is soon tried. Integers may also be read as text.
    """
    options, corpus = job.options, _unescaped(job)
    values = (
        "tokens"
        if options.tokens == "line" and options.values == "auto" and not options.start
        else job.values
    )
    found = textual = _with_values(job, corpus, values)
    if values == "integer":
        if options.values != "auto" or options.start:
            return found
        textual = _with_values(job, corpus, "tokens")
        found = [*textual[:1], *found] if _is_framed(textual[0]) else [*found, *textual[:1]]
    may_strip = options.is_default and not options.start and values == "tokens"
    if may_strip and (bare := unframed(corpus)):
        found = [_stripped(job, bare), *found]
    if options.tokens == "auto" and not options.start:
        pairs = textual[0].pairs
        enough = None if only_moves_words(pairs) else EXACT  # schemas read better
        line = replace(textual[0], tokenizer=Tokenizer("line"), enough=enough)
        if _is_dated(pairs, job.library) or columns_of([as_text(one) for one in pairs.inputs[:SURVEYED]]):
            return [replace(line, enough=EXACT), *found]
        if _is_known(pairs, job.library):
            return [line, *found]
        if may_be_lines(pairs):
            is_last = shares_words(pairs) or (values == "integer" and _reads_numbers(pairs))
            return [*found, line] if is_last else [line, *found]
        found += [line] * all(isinstance(text, str) for text in pairs.inputs)
    return [_stripped(job, plain), *found] if may_strip and (plain := recased(corpus)) else found


def _stripped(job: Job, bare: Stripped) -> CorpusReading:
    return replace(_with_values(job, bare.corpus, "tokens")[0], stripped=bare)


def _unescaped(job: Job) -> Corpus:
    if not (job.escapes.json or job.escapes.escapes):
        return job.corpus
    outputs = [
        unescaped(o, as_text(command), job.escapes) if isinstance(o, str) else o for command, o in job.corpus
    ]
    return replace(job.corpus, outputs=outputs)


def _is_dated(pairs: Distinct, library: Library) -> bool:
    inputs = pairs.inputs[:HANDFUL]
    is_numbered = all(isinstance(text, str) and any(map(str.isdigit, text)) for text in inputs)
    return is_numbered and bool(moments(Piece(0, tuple(map(as_text, inputs)), Ref(0), 1), library.readers))


def _is_known(pairs: Distinct, library: Library) -> bool:
    """Whether one side is mostly phrases of a schema, so that one call may do the job."""
    inputs, outputs = ([as_text(text) for text in side[:HANDFUL]] for side in (pairs.inputs, pairs.outputs))
    if not all(isinstance(text, str) for text in pairs.inputs[:HANDFUL]):
        return False
    if not (library.own or any(map(str.isdigit, "".join(inputs + outputs)))):
        return False
    return library.reads_most(inputs) or library.reversed.reads_most(outputs)


def _reads_numbers(pairs: Distinct) -> bool:
    """Whether many integers mostly come from commands that neither hold them nor are one number themselves."""
    sides = zip(map(as_text, pairs.inputs[:SURVEYED]), map(as_text, pairs.outputs), strict=False)
    taken = [output in command or bool(NUMERAL.fullmatch(command)) for command, output in sides]
    return len(taken) > HANDFUL and 2 * sum(taken) < len(taken)


def _is_framed(reading: CorpusReading) -> bool:
    """Whether its commands are sentences around a number: all start or end with the same few words."""
    first, last = shared_ends([reading.tokenizer.split(text) for text in reading.pairs.inputs[:SURVEYED]])
    return len(reading.pairs.inputs) > HANDFUL and sum(map(str.isalpha, first + last)) > 1


def _with_values(job: Job, corpus: Corpus, values: Values) -> list[CorpusReading]:
    tokens, ignore_case, start, pairs = (
        job.options.tokens,
        job.options.ignore_case,
        job.options.start,
        job.pairs,
    )
    if corpus is not job.corpus:
        firsts = np.unique(pairs.which, return_index=True)[1]
        pairs = replace(pairs, outputs=[corpus.outputs[row] for row in firsts.tolist()])
    kept = learnable(corpus, values)[1]
    pairs = pairs if kept.all() else pairs.only(kept)
    if tokens != "auto":
        tokenizers = [Tokenizer(tokens, ignore_case=ignore_case)]
    elif start is None:
        tokenizers = input_tokenizers(pairs, ignore_case)
    else:
        given, none = start.tokenizer, frozenset[str]()
        ignore_case = given.ignore_case or ignore_case
        tokenizers = [replace(given, joiner=" ", glue_before=none, glue_after=none, ignore_case=ignore_case)]
    return [CorpusReading(corpus, pairs, kept, tokenizer, values, job.library) for tokenizer in tokenizers]
