"""Which words of a command a sub-grammar read. Those are familiar, though no example had them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from mirage.grammar.rules import Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text
from mirage.parsing.reduction import subgrammar
from mirage.parsing.skeletons import Skeleton
from mirage.parsing.subgrammars import PhraseReader
from mirage.shapes import shape_of
from mirage.values.expressions import Call, Subgrammar, Table, calls_in, refs_in
from mirage.values.text import Words

_PHRASE = "\0"  # in a text, in place of one
_WORDED = "[Aa9](?:[ .'-]?[Aa9])*[.]?"  # the shape of a phrase


class ReadWords:
    def __init__(self, grammar: RuleSet) -> None:
        self.grammar = grammar
        self._readers = {
            name: cast(PhraseReader, subgrammar(name, inner).apply)
            for name, inner in grammar.own_grammars.items()
        }
        forms = grammar.records.forms if grammar.records else ()
        last = [
            *(grammar.output.calls if grammar.output else ()),
            *(p for form in forms for p in form.template),
        ]
        self._last = _called(calls_in(last)) & self._readers.keys()  # which get the value of any slot

    def marked(self, skeleton: Skeleton, command: Text) -> Skeleton:
        """The skeleton with `read` set: the words that `reads` gave, and those of phrases that go to a sub-grammar."""
        if not self._readers:
            return skeleton
        words, gaps = skeleton.words, self.grammar.tokenizer.gaps(command)
        given = self._given(command)
        read = {at for at, word in enumerate(words) if self.grammar.tokenizer.key(word) in given}
        for schema, slot, part in skeleton.fillings():
            names = self._last | (self._readers_of(schema, slot) if schema else set())
            span = slice(part.start, part.stop)
            read.update(part.start + at for at in self._in_phrases(names, words[span], gaps[span]))
        return skeleton._replace(read=frozenset(read.difference(skeleton.skipped)))

    def unread(self, command: Text) -> list[str]:
        """The words of a command in which no sub-grammar finds a phrase."""
        tokenizer = self.grammar.tokenizer
        words = tokenizer.split(command)
        if not self._readers:
            return words
        read, given = (
            {*self._in_phrases(self._readers, tuple(words), tokenizer.gaps(command))},
            self._given(command),
        )
        return [word for at, word in enumerate(words) if at not in read and tokenizer.key(word) not in given]

    def is_like(self, line: str, shapes: Iterable[str]) -> bool:
        """Whether a line has one of some shapes, if each worded phrase in it may stand for any other."""
        for name in sorted(self._last):
            for start, stop, _ in reversed(self._readers[name].spans(line)):
                line = (
                    line[:start] + _PHRASE + line[stop:] if any(map(str.isalpha, line[start:stop])) else line
                )
        pattern = re.escape(shape_of(line)).replace(_PHRASE, _WORDED)
        return _PHRASE in line and any(re.fullmatch(pattern, shape) for shape in shapes)

    def _given(self, command: Text) -> set[str]:
        """The tokens of the values that `reads` puts into a command."""
        tokenizer = self.grammar.tokenizer
        spans = (reader.apply.spans(command) for reader in tokenizer.reads if isinstance(command, str))
        values = [value for some in spans for _, _, value in some]
        return {tokenizer.key(token) for value in values for token in re.findall(tokenizer.regex, value)}

    def _readers_of(self, schema: Schema, slot: int) -> set[str]:
        calls = (call for call in schema.calls if any(ref.slot == slot for ref in refs_in([call])))
        return _called(calls).union(schema.slots[slot].accepts if self.grammar.records else ())

    def _in_phrases(self, names: Iterable[str], words: Words, gaps: Sequence[str]) -> Iterator[int]:
        for name in names:
            yield from (
                at for start, stop, _ in self._readers[name].phrases(words, gaps) for at in range(start, stop)
            )


def _called(calls: Iterable[Call]) -> set[str]:
    """The names of the sub-grammars that some calls lead to, through any tables."""
    functions = dict.fromkeys(call.function for call in calls)
    names = {one.name for one in functions if isinstance(one, Subgrammar)}
    return names.union(*(_called(one.calls) for one in functions if isinstance(one, Table)))
