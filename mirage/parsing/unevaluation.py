"""Running a grammar that computes backwards: from an output, through its templates' arguments, to a command.

Each command is checked. So what is found is right, and a search that finds nothing proves nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import cast

from mirage.errors import SolveError
from mirage.grammar.rules import COPYING, Primitive, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import ANYWHERE, Weights
from mirage.parsing.arguments import HOLE, ArgumentFinder, Inputs
from mirage.parsing.reduction import Parse, derive
from mirage.parsing.sampling import spell_out
from mirage.values.decimals import NUMERAL
from mirage.values.templates import Template, outline
from mirage.values.text import Tokens, Words, is_balanced, render

_DEEPEST, _DEEPEST_WEIGHTED = 8, 30  # schemas within one another
_KEPT = 3  # commands for each text
_SMALL = [str(number) for number in range(13)]
_TELLING = 0.5  # a weight


class Unevaluator(ArgumentFinder):
    """`steps` bounds the work for one output."""

    def __init__(self, grammar: RuleSet, steps: int, inputs: Inputs) -> None:
        super().__init__(steps, inputs)
        self.grammar = grammar
        self._words: dict[str, list[Primitive]] = defaultdict(list)
        for primitive in grammar.primitives:
            self._words[render(cast(Tokens, primitive.value))].append(primitive)
        numerals = [text for text in self._words if NUMERAL.fullmatch(text)]
        self.guesses = list(dict.fromkeys([*numerals, *_SMALL * grammar.copy_through, *self._words]))
        self._found: dict[tuple[str, Slot, int], list[Words]] = {}

    def commands(self, output: str) -> list[str]:
        """Some commands that give an output, all of one length. One that is only copied through comes last.

        Raises `OutOfSteps` if the steps run out first.
        """
        table = self.grammar.output
        values = self.keys_for(table, output) if table else [output]
        named = [words for value in values for words in self._alone(value, Slot(), copying=False)]
        for depth in range(1, _DEEPEST + 1):
            found = named or [words for value in values for words in self._composed(value, Slot(), depth)]
            if spelled := self._shortest(found):
                return spelled
        return self._shortest([words for value in values for words in self._alone(value, Slot())])

    def _shortest(self, spans: Sequence[Words]) -> list[str]:
        spelled = {words: text for words in spans if (text := spell_out(self.grammar, words))}
        return [text for words, text in spelled.items() if len(words) == min(map(len, spelled))]

    def _spans(self, text: str, slot: Slot, depth: int) -> list[Words]:
        """The shortest of the spans with this value that a slot takes."""
        if (key := (text, slot, depth)) not in self._found:
            self._found[key] = self._alone(text, slot) or self._composed(text, slot, depth)
        return self._found[key]

    def _alone(self, text: str, slot: Slot, copying: bool = True) -> list[Words]:
        spans = [primitive.phrase for primitive in self._words.get(text, ())]
        spans += [(text,)] * (
            copying and self.grammar.copy_through and self.grammar.tokenize(text) == (text,)
        )
        return [words for words in spans if self._gives(words, text, slot)]

    def _composed(self, text: str, slot: Slot, depth: int) -> list[Words]:
        schemas = [schema for schema in self.grammar.schemas if depth and slot.takes(schema)]
        built = (words for schema in schemas for words in self._built(schema, text, depth))
        return sorted(islice((words for words in built if self._gives(words, text, slot)), _KEPT), key=len)

    def _gives(self, words: Words, text: str, slot: Slot) -> bool:
        self.spend(10 * len(words))
        try:
            parse = derive(self.grammar, words)
        except SolveError:
            return False
        return slot.takes(parse.root.rule) and parse.shown(parse.root) == text

    def _built(self, schema: Schema, text: str, depth: int) -> Iterator[Words]:
        for arguments in self.arguments(schema.template, len(schema.slots), text):
            needs = list(zip(arguments, schema.slots, strict=True))
            if all(self._spans(*need, depth - 1) for need in needs[::-1]):  # the last is often just a guess
                spans = (self._spans(*need, depth - 1) for need in needs)
                choices = [[(item,)] if isinstance(item, str) else next(spans) for item in schema.pattern]
                yield from (sum(parts, ()) for parts in product(*choices))


class WeightedUnevaluator(Unevaluator):
    """A part of a command need not parse alone as it does in the whole, so only whole commands are checked."""

    def __init__(self, grammar: RuleSet, steps: int, inputs: Inputs, parse: Callable[[str], Parse]) -> None:
        super().__init__(grammar, steps, inputs)
        self.parse = parse

    def commands(self, output: str) -> list[str]:
        table, weights = self.grammar.output, self.grammar.weights or Weights()
        for value in self.keys_for(table, output) if table else [output]:
            for words in self._spans(value, Slot(weights.whole), _DEEPEST_WEIGHTED):
                for command in (*((word, *words) for word in self._telling(output, words)), words):
                    self.spend(100 * len(command) ** 2)
                    with suppress(SolveError):
                        if self.parse(text := " ".join(command)).output == output:
                            return [text]
        return []

    def _telling(self, output: str, words: Words) -> list[str]:
        """A few words whose cues speak most for the start of an output, or none if the command has one already."""
        cues, said = (self.grammar.weights or Weights()).cues, " ".join(words).casefold().split()
        heads = (s for s in self.grammar.schemas if s.slots and not s.words and _starts(output, s.template))
        scores = Counter[str]()
        for cue in dict.fromkeys(cue for schema in heads for cue in schema.meaning.cues if cue in output):
            scores.update(cues.get((ANYWHERE, cue), {}))
        best = [word for word, score in scores.most_common(_KEPT) if score >= _TELLING]
        return [] if set(best) & set(said) else best

    def _spans(self, text: str, slot: Slot, depth: int) -> list[Words]:
        """Some spans with this value, from the commonest wordings."""
        if slot.shape in COPYING:
            return [(text,)]
        if (key := (text, slot, 0)) not in self._found:
            self._found[key] = []  # a rule may lead straight back here
            schemas = [
                s for s in self.grammar.schemas if depth and is_balanced(text) and slot.fits(s.categories)
            ]
            schemas.sort(key=lambda schema: (-(schema.support or 0), -(schema.weight or 0)))
            built = (words for s in schemas for words in islice(self._built(s, text, depth), _KEPT))
            self._found[key] = list(islice(built, _KEPT**2))
        return self._found[key]


def _starts(output: str, template: Template) -> bool:
    return bool(start := outline(template, HOLE).split(HOLE)[0]) and output.startswith(start)
