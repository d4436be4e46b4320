"""Running templates that compute backwards: from a text to arguments that give it, and on to a command.

An operator's inverse only suggests arguments, and each is then checked. So what is found is right, and a search
that finds nothing proves nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import chain, islice, permutations, product
from typing import cast

from mirage.errors import SolveError
from mirage.grammar.rules import COPYING, Primitive, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import ANYWHERE, Weights
from mirage.parsing.goals import OutOfSteps
from mirage.parsing.reduction import Parse, derive
from mirage.parsing.sampling import spell_out
from mirage.values.decimals import NUMERAL, add
from mirage.values.expressions import Call, Expression, Recursion, Subgrammar, Table
from mirage.values.operators import Operator
from mirage.values.slices import Ref
from mirage.values.templates import Evaluation, Template, apply, evaluate, outline
from mirage.values.text import Tokens, Words, is_balanced, read_text, render

_DEEPEST, _DEEPEST_WEIGHTED = 8, 30  # schemas within one another
_KEPT = 3  # commands for each text
_COMBINED = 200  # choices of arguments that are checked for one way of cutting a text
_SMALL = [str(number) for number in range(13)]
_TELLING = 0.5  # a weight
_HOLE = "\0"

Hints = dict[int, str]  # by slot: a text that it might hold, or some of one


class Unevaluator:
    """`steps` bounds the work for one output."""

    def __init__(self, grammar: RuleSet, steps: int) -> None:
        self.grammar, self.steps = grammar, steps
        self._words: dict[str, list[Primitive]] = defaultdict(list)
        for primitive in grammar.primitives:
            self._words[render(cast(Tokens, primitive.value))].append(primitive)
        numerals = [text for text in self._words if NUMERAL.fullmatch(text)]
        self._guesses = list(dict.fromkeys([*numerals, *_SMALL * grammar.copy_through, *self._words]))
        self._found: dict[tuple[str, Slot, int], list[Words]] = {}
        self._keys: dict[tuple[str, str], list[str]] = {}

    def commands(self, output: str) -> list[str]:
        """Some commands that give an output, all of one length. One that is only copied through comes last.

        Raises `OutOfSteps` if the steps run out first.
        """
        table = self.grammar.output
        values = self._keys_for(table, output) if table else [output]
        named = [words for value in values for words in self._alone(value, Slot(), copying=False)]
        for depth in range(1, _DEEPEST + 1):
            found = named or [words for value in values for words in self._composed(value, Slot(), depth)]
            if spelled := self._shortest(found):
                return spelled
        return self._shortest([words for value in values for words in self._alone(value, Slot())])

    def _shortest(self, spans: Sequence[Words]) -> list[str]:
        spelled = {words: text for words in spans if (text := spell_out(self.grammar, words))}
        return [text for words, text in spelled.items() if len(words) == min(map(len, spelled))]

    def _spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfSteps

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
        self._spend(10 * len(words))
        try:
            parse = derive(self.grammar, words)
        except SolveError:
            return False
        return slot.takes(parse.root.rule) and parse.shown(parse.root) == text

    def _built(self, schema: Schema, text: str, depth: int) -> Iterator[Words]:
        for arguments in self._arguments(schema.template, len(schema.slots), text):
            needs = list(zip(arguments, schema.slots, strict=True))
            if all(self._spans(*need, depth - 1) for need in needs[::-1]):  # the last is often just a guess
                spans = (self._spans(*need, depth - 1) for need in needs)
                choices = [[(item,)] if isinstance(item, str) else next(spans) for item in schema.pattern]
                yield from (sum(parts, ()) for parts in product(*choices))

    def _arguments(
        self, template: Template, slots: int, text: str, within: Table | None = None
    ) -> Iterator[Words]:
        """Texts for the slots with which a template gives this text."""
        parts = [part for part in template if isinstance(part, Ref | Call)]
        for pieces in self._cuts(outline(template, _HOLE).split(_HOLE), text):
            each = (self._hints(part, piece, within) for part, piece in zip(parts, pieces, strict=True))
            for hints in islice(product(*each), _COMBINED):
                options = (
                    _merged([h[n] for h in hints if n in h]) or self._guesses[:1] for n in range(slots)
                )
                for arguments in islice(product(*options), _COMBINED):
                    self._spend(5 * len(template))
                    with suppress(SolveError):
                        values = [read_text(argument) for argument in arguments]
                        made = (
                            Evaluation().look_up(within, arguments[0])
                            if within
                            else evaluate(template, values)
                        )
                        yield from [arguments] * (render(cast(Tokens, made)) == text)

    def _cuts(self, literals: Sequence[str], text: str) -> Iterator[Words]:
        """Each way to find some literal texts in a text, as what stands between them."""
        first, *rest = literals
        self._spend(1)
        if not rest:
            yield from [()] * (text == first)
        elif text.startswith(first):
            text = text[len(first) :]
            stops = [len(text) - len(rest[0])] if len(rest) == 1 else range(1, len(text) + 1)
            for stop in (stop for stop in stops if stop > 0 and text.startswith(rest[0], stop)):
                yield from ((text[:stop], *later) for later in self._cuts(rest, text[stop:]))

    def _hints(self, expression: Expression, text: str, within: Table | None) -> list[Hints]:
        """Each way in which an expression might give a text."""
        self._spend(2)
        if isinstance(expression, Ref):
            return [{expression.slot: text}]
        if isinstance(expression, str):
            return [{}] * (expression == text)
        function, (first, *others) = expression.function, expression.arguments
        if isinstance(function, Subgrammar):
            return []
        if not isinstance(function, Operator):
            keys = self._keys_for(cast(Table, within) if isinstance(function, Recursion) else function, text)
            return [hints for key in keys for hints in self._hints(first, key, within)]
        swapped = bool(function.binding) and isinstance(first, str)
        first, *others = expression.arguments[:: -1 if swapped else 1]
        found = []
        for given in product(
            *([one] if isinstance(one, str) else self._guesses[:_COMBINED] for one in others)
        ):
            known = [self._hints(one, value, within) for one, value in zip(others, given, strict=True)]
            for value in self._inverses(function, text, given, swapped):
                ways = product(self._hints(first, value, within), *known)
                found += [{slot: hint for hints in way for slot, hint in hints.items()} for way in ways]
        return found

    def _inverses(self, operator: Operator, text: str, given: Words, swapped: bool) -> Iterator[str]:
        """Values for one argument, given the others. It is the first, or if `swapped` the second of two."""
        self._spend(5)
        tried: list[str] = []
        with suppress(ValueError, ArithmeticError, SolveError):
            tried += operator.inverse(text, *given) if operator.inverse else self._guesses
            tried += [apply(operator, [*given, text])] if swapped else []
        for value in dict.fromkeys(tried):
            with suppress(SolveError):
                yield from [value] * (
                    apply(operator, [*given, value] if swapped else [value, *given]) == text
                )

    def _keys_for(self, table: Table, text: str) -> list[str]:
        if (key := (table.name, text)) not in self._keys:
            self._keys[key] = []  # a case may lead straight back here
            entries = (entry for entry, value in table.entries if render(value) == text)
            cases = (
                found[0] for case in table.cases for found in self._arguments(case.template, 1, text, table)
            )
            self._keys[key] = list(islice(chain(entries, cases), 1 if table.cases else None))
        return self._keys[key]


class WeightedUnevaluator(Unevaluator):
    """A part of a command need not parse alone as it does in the whole, so only whole commands are checked."""

    def __init__(self, grammar: RuleSet, steps: int, parse: Callable[[str], Parse]) -> None:
        super().__init__(grammar, steps)
        self.parse = parse

    def commands(self, output: str) -> list[str]:
        table, weights = self.grammar.output, self.grammar.weights or Weights()
        for value in self._keys_for(table, output) if table else [output]:
            for words in self._spans(value, Slot(weights.whole), _DEEPEST_WEIGHTED):
                for command in (*((word, *words) for word in self._telling(output, words)), words):
                    self._spend(100 * len(command) ** 2)
                    with suppress(SolveError):
                        if self.parse(text := " ".join(command)).output == output:
                            return [text]
        return []

    def _telling(self, output: str, words: Words) -> list[str]:
        """Where no word of a command tells what its output starts with, the few whose cues say most for that."""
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
    return bool(start := outline(template, _HOLE).split(_HOLE)[0]) and output.startswith(start)


def _merged(hints: Sequence[str]) -> list[str]:
    """Texts for a slot that several parts of a template each show something of: each, their sum, and all in a row."""
    texts = list(dict.fromkeys(hints))
    if len(hints) < 2:
        return texts
    numbers = [reduce(add, hints)] if all(map(NUMERAL.fullmatch, texts)) else []
    rows = (gap.join(order) for order in islice(permutations(texts), 24) for gap in (" ", "-", ""))
    return [*texts, *numbers, *rows]
