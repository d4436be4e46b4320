"""What a guard sees of how a command was read, whichever parser read it."""

from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple

from mirage.grammar.records import Records
from mirage.grammar.rules import COPYING, WORD, WORDS, Slot
from mirage.grammar.tokens import Text
from mirage.parsing.chart import Branch
from mirage.parsing.reduction import copied_text
from mirage.parsing.tagging import Reading, written_rules
from mirage.values.text import Tokens, Words, render


class Filled(NamedTuple):
    """What `words[start:stop]` gave a place. It `is_copy` if a slot for words took them, whatever they are."""

    place: str
    start: int
    stop: int
    value: str
    is_copy: bool = True
    is_written: bool = True


class Seen(NamedTuple):
    """`slotted` has the positions of the words that slots took. Only records have a `head`, and `implied` values."""

    output: str
    words: Words
    values: Sequence[Filled] = ()
    skipped: Sequence[int] = ()
    slotted: frozenset[int] = frozenset()
    head: str = ""
    implied: frozenset[tuple[str, str]] = frozenset()

    @property
    def facts(self) -> set[tuple[str, str]]:
        """Its head, and each place with a value that it writes."""
        own = ((one.place, one.value) for one in self.values if one.is_written)
        return {("", self.head), *own, *self.implied}


CommandReader = Callable[[Text], Seen]  # which raises a `SolveError` where the rules have no answer


def seen_in_record(
    output: str, words: Words, records: Records, reading: Reading, values: Sequence[Tokens]
) -> Seen:
    """What a guard sees of a record's reading. `values` has one for each rule that is taken."""
    written, filled = written_rules(reading, records), list[Filled]()
    for rule, value in zip(reading.taken, values, strict=True):
        is_copy = any(isinstance(item, Slot) and item.shape in (WORDS, WORD) for item in rule.schema.pattern)
        said = rule.said(value)
        start, stop = said.span
        is_written = any(rule is one for one in written)
        filled.append(Filled(said.field, start, stop, render(value), is_copy, is_written))
    taken = {at for rule in reading.taken for at in range(rule.start, rule.stop)}
    slotted = frozenset(
        at for rule in reading.taken for start, stop, _ in rule.slots for at in range(start, stop)
    )
    unsaid = (one for one in reading.implied if all(one.name != other.place for other in filled))
    implied = frozenset((one.name, one.implied_target) for one in unsaid)
    skipped = [at for at in range(len(words)) if at not in taken]
    return Seen(output, words, filled, skipped, slotted, reading.head.name, implied)


def seen_in_chart(output: str, words: Words, gaps: Sequence[str], best: Branch) -> Seen:
    """What a guard sees of the chart's derivation. A place is named by the word that its rule writes before it."""
    filled, taken = list[Filled](), set[int]()
    for branch in _branches(best):
        if (schema := branch.schema) is None:
            taken.update(range(branch.start, branch.stop))
            continue
        parts = (
            part for item, part in zip(schema.pattern, branch.parts, strict=True) if isinstance(item, Slot)
        )
        for slot, rank, part in zip(schema.slots, schema.ranks, parts, strict=True):
            if slot.shape in COPYING:
                text = copied_text(words, gaps, part.start, part.stop)
                place = schema.meaning.labels(rank)[0]
                filled.append(
                    Filled(
                        place,
                        part.start,
                        part.stop,
                        text,
                        slot.shape in (WORDS, WORD),
                    )
                )
    slotted = frozenset(at for one in filled for at in range(one.start, one.stop))
    return Seen(output, words, filled, [at for at in range(len(words)) if at not in taken], slotted)


def seen_in_levels(output: str, words: Words, vocabulary: Container[str]) -> Seen:
    """What a guard sees of a reduction: nothing is skipped, and each word without a rule is a value of no place."""
    filled = [Filled("", at, at + 1, word) for at, word in enumerate(words) if word not in vocabulary]
    return Seen(output, words, filled, (), frozenset(one.start for one in filled))


def _branches(branch: Branch) -> Iterator[Branch]:
    yield branch
    for part in branch.parts:
        yield from _branches(part)
