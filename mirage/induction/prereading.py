"""Entries that learn from commands in which the library has put values for phrases, as 21 for `twenty-one`.

Their grammars say `reads number`. So every method can use a schema, though its own parser knows nothing of it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mirage.corpus import as_text
from mirage.grammar.tokens import Tokenizer
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.result import FrontPoint, Result
from mirage.induction.stop import Stop
from mirage.induction.synthesis.holes import NUMBERS
from mirage.induction.synthesis.library import MEASURES, spans_in
from mirage.induction.synthesis.probing import links
from mirage.interface import Grammar
from mirage.values.expressions import Subgrammar

_PROBED = 40  # examples
# of a reader's phrases, whose values the outputs must have; and of the examples with numbers
_SHOWN, _OFTEN = 0.8, 0.15
_FEWEST = 2  # different values


def readers_of(job: Job) -> tuple[Subgrammar, ...]:
    """The library's readers that the outputs need, in the order in which they apply: longer phrases first, numbers
    last.
    """
    if not all(isinstance(command, str) for command in job.corpus.inputs):
        return ()
    commands, outputs = (
        list(map(as_text, side[:_PROBED])) for side in (job.glanced.inputs, job.glanced.outputs)
    )
    found, readers = list[Subgrammar](), job.library.readers.values()
    for reader in sorted(readers, key=lambda one: (one.name == NUMBERS, -_length(one, commands))):
        if _is_needed(reader, commands, outputs):
            found.append(reader)
            commands = list(map(Tokenizer(reads=(reader,)).read, commands))
    return tuple(found)


def _length(reader: Subgrammar, commands: Sequence[str]) -> int:
    return sum(stop - start for command in commands for start, stop, _ in spans_in(command, reader))


def _is_needed(reader: Subgrammar, commands: Sequence[str], outputs: Sequence[str]) -> bool:
    """Whether the outputs have its values in place of its phrases, and give none another.

    Numbers in words need only be common, since they may be calculated with.
    """
    uncopied = [
        (value, output)
        for command, output in zip(commands, outputs, strict=True)
        for start, stop, value in spans_in(command, reader)
        if not (_has(output, command[start:stop]) or _has(command[start:stop], value))
    ]
    if reader.name == NUMBERS and len(dict(uncopied)) > _FEWEST and len(uncopied) >= _OFTEN * len(commands):
        return True
    is_calculated = any(
        not _has(output, numeral)
        for command, output in zip(commands, outputs, strict=True)
        for numeral in re.findall(r"\d+", command)
    )
    if reader.name in MEASURES and is_calculated and _is_in_another_unit(uncopied):
        return True
    said, shown = (
        Counter(value for value, _ in uncopied),
        Counter(v for v, output in uncopied if _has(output, v)),
    )
    is_overruled = any(count > _FEWEST and 2 * shown[value] < count for value, count in said.items())
    return len(shown) >= _FEWEST and shown.total() >= _SHOWN * said.total() and not is_overruled


def _is_in_another_unit(amounts: Sequence[tuple[str, str]]) -> bool:
    """Whether one factor turns nearly each value of a measure into a numeral of its output."""
    factors = Counter(
        factor for value, output in amounts for factor in set(links(value, output, is_amount=True))
    )
    return len(dict(amounts)) > _FEWEST and max(factors.values(), default=0) >= _SHOWN * len(amounts)


def _has(output: str, text: str) -> bool:
    zeros = "0*" if re.fullmatch(r"-?\d+\.\d+", text) else ""
    return bool(re.search(rf"(?<![^\W_]){re.escape(text)}{zeros}(?![^\W_])", output, re.IGNORECASE))


def on_read_commands(job: Job, readers: tuple[Subgrammar, ...]) -> Job:
    """The job with the readers' values in place of their phrases in each command, and with the same split."""
    reader = Tokenizer(reads=readers)

    corpus = replace(job.corpus, inputs=[reader.read(as_text(command)) for command in job.corpus.inputs])
    return replace(
        job,
        corpus=corpus,
        given_pairs=replace(
            job.pairs, inputs=[reader.read(as_text(command)) for command in job.pairs.inputs]
        ),
    )


def reading_first(entry: Entry, readers: tuple[Subgrammar, ...]) -> Entry:
    """An entry for the read commands, as one for the commands as they are. With a few examples, a
    grammar of records that does as well is likelier to be right, so it must do better."""

    def run(job: Job, stop: Stop) -> Finish | None:
        if not (finish := entry.run(on_read_commands(job, readers), stop)):
            return None
        result, lines = finish.result, dict(zip(job.corpus.lines, job.corpus.inputs, strict=True))
        result = replace(
            result,
            grammar=_reading(readers, result.grammar),
            unexplained=[one._replace(input=as_text(lines[one.line])) for one in result.unexplained],
            _front=partial(_front, readers, result),
            _rivals=partial(_rivals, readers, result),
        )
        return (
            finish._replace(result=result)
            if job.pairs.held or not job.standing.score
            else Finish(result, False, False)
        )

    return Entry(f"{entry.name}, read", run, entry.heat)


def _reading(readers: tuple[Subgrammar, ...], grammar: Grammar) -> Grammar:
    return replace(grammar, tokenizer=replace(grammar.tokenizer, reads=readers))


def _front(readers: tuple[Subgrammar, ...], result: Result) -> list[FrontPoint]:
    return [point._replace(grammar=_reading(readers, point.grammar)) for point in result.front]


def _rivals(readers: tuple[Subgrammar, ...], result: Result) -> list[Grammar]:
    return [_reading(readers, rival) for rival in result.rivals]
