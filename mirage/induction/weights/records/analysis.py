"""A corpus as records: its outputs read, and each of their values explained from its command where that can be done."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mirage.grammar.records import Records
from mirage.grammar.ruleset import RuleSet
from mirage.induction.rarities import is_near_copy, rare_words, words_in
from mirage.induction.synthesis.explaining import Explanation, Synthesis
from mirage.induction.synthesis.holes import NUMBERS, Fragment, HoleCase, Tokenised
from mirage.induction.synthesis.library import rules_of
from mirage.induction.synthesis.numbers import Scale, number_of, number_phrases
from mirage.induction.weights.records import splitting
from mirage.induction.weights.records.deriving import DerivedField, derivations, write_derived
from mirage.induction.weights.records.items import MOSTLY
from mirage.induction.weights.records.layout import HeldValue
from mirage.induction.weights.records.placing import Placed, placed, triggered
from mirage.induction.weights.records.reading import Outputs
from mirage.values.slices import Ref

_RECURS, _SHARE = 3, 0.03  # how often a value must come unsaid to be implied, in a field that is mostly said
_RESISTS = 0.5  # of a field's values; if fewer are explained, the others say nothing against their examples
_HARD = 14.0  # the size of an explanation from which its field is taken apart
_BETTER = 0.7  # of that size, under which the parts must come
_GLANCED = 30  # values on which cuts are compared
_DEEPEST = 2  # cuts of one field
_USUAL = 0.25  # of a field's values; one that is unsaid so often is a default, and no number in words


@dataclass(frozen=True)
class Analysis:
    """A corpus read as records, with its values placed in its commands. `chosen` has the placed values by their
    numbers, and `grammars` the sub-grammars that their fragments need.
    """

    outputs: Outputs
    commands: Sequence[Tokenised]
    values: Sequence[HeldValue]
    chosen: Mapping[int, Placed]
    grammars: Mapping[str, RuleSet]

    @cached_property
    def records(self) -> Records:
        return Records(tuple(self.outputs.heads), tuple(self.outputs.layout.lists))

    @cached_property
    def rows_of(self) -> dict[str, set[int]]:
        """For each field, the examples whose heads could write it."""
        found = defaultdict[str, set[int]](set)
        for row, head in self.outputs.head_of.items():
            for name in sorted(self.records.fields_of(self.outputs.heads[head].form)):
                found[name].add(row)
        return found

    @cached_property
    def implied(self) -> Counter[tuple[str, str]]:
        """The values that come with no words for them, and how often. An empty one needs none."""
        unsaid = Counter(
            (one.field, one.text) for number, one in enumerate(self.values) if number not in self.chosen
        )
        sizes, kinds = Counter(value.field for value in self.values), Counter(name for name, _ in unsaid)
        copied = Counter(one.value.field for one in self.chosen.values() if one.fragment.has_slots)

        def is_implied(name: str, count: int) -> bool:
            is_closed = 2 * copied[name] < sizes[name] and kinds[name] <= max(_RECURS, sizes[name] / 5)
            return count >= (1 + (sizes[name] > _RECURS) if is_closed else max(_RECURS, _SHARE * sizes[name]))

        return Counter(
            {key: count for key, count in unsaid.items() if is_implied(key[0], count) or not key[1]}
        )

    @cached_property
    def unexplained(self) -> list[HeldValue]:
        return [
            v
            for n, v in enumerate(self.values)
            if n not in self.chosen and (v.field, v.text) not in self.implied
        ]

    @cached_property
    def resisting(self) -> set[str]:
        sizes, missed = (Counter(value.field for value in some) for some in (self.values, self.unexplained))
        return {name for name, count in missed.items() if count > _RESISTS * sizes[name] >= _RECURS}

    @cached_property
    def odd_rows(self) -> set[int]:
        """The examples with a value that nothing explains, in a field whose values mostly are explained."""
        return {value.row for value in self.unexplained if value.field not in self.resisting}


def analysed(outputs: Outputs, commands: Sequence[Tokenised], synthesis: Synthesis) -> Analysis:
    """The analysis of a corpus whose outputs have been read. Synthesis tries each field as it is, with numbers in
    words, from another field, and in parts.
    """
    fields = _Fields(outputs, commands, synthesis)
    fields.read_numbers()
    derived = [one for name in list(fields.values) if (one := fields.derive(name))]
    whole = {name for one in derived for name in (one.known, one.operands[0].field)}
    for name in list(fields.values):
        fields.improve(name, 0 if name in whole else _DEEPEST)
    for one in reversed(derived):  # a later one may name an earlier one
        write_derived(one, outputs)
    first = fields.analysis()
    copied = {one.value.field for one in first.chosen.values()}
    sound = {
        name: rows
        - {
            v.row
            for v in first.unexplained
            if v.field in copied and v.field != name and fields.is_open(v.field)
        }
        for name, rows in first.rows_of.items()
    }
    for value in _near_copies(first):
        sound[value.field].discard(value.row)
    chosen = {**first.chosen, **triggered(first.values, first.chosen, first.commands, sound)}
    return Analysis(outputs, first.commands, first.values, chosen, first.grammars)


def _near_copies(analysis: Analysis) -> Iterator[HeldValue]:
    """The odd values of fields that are copied, which no rule may list: they are mistyped, or somebody's own.

    They hold a rare word of their commands; or where nearly all values are copied, they come only once.
    """
    texts = [
        command.text(0, len(command.words)).lower() if command.words else "" for command in analysis.commands
    ]
    rare, sizes = rare_words(texts), Counter(value.field for value in analysis.values)
    copied = Counter(one.value.field for one in analysis.chosen.values() if one.fragment.has_slots)
    counts = Counter(value.text for value in analysis.unexplained)
    for value in analysis.unexplained:
        share, own = copied[value.field] / sizes[value.field], rare.intersection(words_in(texts[value.row]))
        is_rare = any(is_near_copy(word, value.text.lower()) for word in own)
        if (share > 0.5 and is_rare) or (share > MOSTLY and counts[value.text] == 1):
            yield value


class _Fields:
    """The values of each field, and their best explanation so far."""

    def __init__(self, outputs: Outputs, commands: Sequence[Tokenised], synthesis: Synthesis) -> None:
        self.outputs, self.commands, self.synthesis = outputs, commands, synthesis
        self.values, self.numbers = _by_field(outputs.layout.values), dict[str, RuleSet]()
        self.worked_out = dict[str, list[HeldValue]]()  # the values of the fields that others give
        self.explained = {name: self._explain(name, values) for name, values in self.values.items()}

    def _explain(self, name: str, values: Sequence[HeldValue]) -> Explanation:
        return self.synthesis.explain(self._hole(values), name)

    def _hole(self, values: Sequence[HeldValue]) -> list[HoleCase]:
        return [HoleCase(self.commands[value.row], value.text) for value in values]

    def is_open(self, name: str) -> bool:
        """Whether fragments explain nearly all of a field's values, so that any other is probably a wrong label."""
        return 10 * len(self.explained[name].left) < len(self.values[name])

    def analysis(self) -> Analysis:
        values, options, grammars = list[HeldValue](), dict[int, list[Placed]](), dict[str, RuleSet]()
        for name, some in self.values.items():
            options |= {len(values) + number: [] for number in range(len(some))}
            for fragment in self.explained[name].fragments:
                grammars |= {name: self._grammar(name, fragment) for name in fragment.asked}
                for case, places in fragment.places.items():
                    options[len(values) + case] += [
                        Placed(some[case], fragment, *place) for place in dict.fromkeys(places)
                    ]
            values += some
        return Analysis(self.outputs, self.commands, values, placed(values, options, self.commands), grammars)

    def _grammar(self, name: str, fragment: Fragment) -> RuleSet:
        return (
            fragment.needs.get(name)
            or self.numbers.get(name)
            or rules_of(self.synthesis.library.readers[name])
        )

    def read_numbers(self) -> None:
        """Learn a grammar of numbers from the values that no numeral gives, and explain their fields again."""
        wanting = [value for name in self.values for value in self._unsaid_numbers(name)]
        is_read = any(NUMBERS in grammar.all_grammars for grammar in self.analysis().grammars.values())
        if len({value.text for value in wanting}) < self.synthesis.FEWEST_NUMBERS or is_read:
            return
        taken, scales = defaultdict[int, set[int]](set), defaultdict[str, dict[Fragment, Scale]](dict)
        for one in self.analysis().chosen.values():
            taken[one.value.row].update(one.tokens)
            command = self.commands[one.value.row]
            if len(one.fragment.pattern) == 1 and (one.start, one.stop) in command.numbers:
                scale = scales[one.value.field].setdefault(
                    one.fragment, Scale(one.fragment.template, Counter(), Counter())
                )
                scale.before[command.word(one.start - 1)] += 1
                scale.after[command.word(one.stop)] += 1
        markers = {
            word
            for some in scales.values()
            for scale in some.values()
            for word in scale.after
            if scale.after[word] > 1
        }
        phrases = number_phrases(self.commands, {value.row for value in wanting}, taken, markers)
        pairs, counts = list[tuple[Sequence[str], int]](), Counter(value.row for value in wanting)
        for row, name, text, _ in wanting:
            known = [*scales[name].values()] or [Scale((Ref(0),), Counter(), Counter())]
            found = [
                (place, n)
                for place in phrases[row]
                if (n := number_of(self.commands[row], place, text, known)) is not None
            ]
            if len(found) == 1 and (len(phrases[row]) <= counts[row]):
                pairs.append((self.commands[row].folded[slice(*found[0][0])], found[0][1]))
        if grammar := self.synthesis.numbers(pairs):
            self.numbers[NUMBERS], self.commands = (
                grammar,
                self.synthesis.with_numbers(self.commands, grammar),
            )
            self.explained |= {
                name: self._explain(name, self.values[name]) for name in {value.field: 0 for value in wanting}
            }

    def _unsaid_numbers(self, name: str) -> list[HeldValue]:
        left = [self.values[name][number] for number in self.explained[name].left]
        counts = Counter(value.text for value in left)
        is_number = re.compile(r"\D*\d+(?:\.\d+)?\D*").fullmatch
        return [
            value
            for value in left
            if is_number(value.text) and counts[value.text] < _USUAL * len(self.values[name])
        ]

    def derive(self, name: str) -> DerivedField | None:
        """Explain a hard field by an easy one and an operand, which then takes its place, if that is much smaller."""
        best = self.explained[name]
        if best.size < _HARD:
            return None
        easy = {other: some for other, some in self.values.items() if other != name and self.is_open(other)}
        operand = self.outputs.layout.name((name, "operand"), f"{name}_by")
        options = list(derivations(name, self.values[name], easy | self.worked_out, operand))
        missed = [len(self.synthesis.glance(self._hole(one.operands[:_GLANCED])).left) for one in options]
        if not options or 2 * min(missed) > min(_GLANCED, len(best.hole)):
            return None
        derived = options[missed.index(min(missed))]
        explanation = self._explain(operand, derived.operands)
        if explanation.size >= _BETTER * best.size:
            return None
        self.worked_out[name] = self.values.pop(name)
        self.values[operand], self.explained[operand] = derived.operands, explanation
        return derived

    def improve(self, name: str, depth: int) -> None:
        """Explain a hard field by programs, or cut it, if that makes its explanation smaller."""
        values, best = self.values[name], self.explained[name]
        if (best.size < _HARD and not best.writes_values) or not depth:
            self.explained[name] = self.synthesis.with_programs(best)
            return
        cuts = list(splitting.cuts([value.text for value in values]))
        sizes = [
            sum(self.synthesis.glance(hole).size for hole in self._holes(cut, values[:_GLANCED]))
            for cut in cuts
        ]
        cut = cuts[sizes.index(min(sizes))] if cuts and min(sizes) < best.size else None
        parts = (
            [self.synthesis.explain(h, f"{name}_{n + 1}") for n, h in enumerate(self._holes(cut, values))]
            if cut
            else []
        )
        size = sum(part.size for part in parts) if cut else best.size
        if size >= _HARD:
            self.explained[name] = best = self.synthesis.with_programs(best)
        if cut and size < _BETTER * best.size:
            new = _by_field(splitting.apply(cut, name, self.values.pop(name), self.outputs))
            self.values |= new
            self.explained |= zip(new, parts, strict=True)
            for part in new:
                self.improve(part, depth - 1)

    def _holes(self, cut: splitting.ValueCut, values: Sequence[HeldValue]) -> list[list[HoleCase]]:
        """The hole of each field that a cut makes, limited to `values`, which are the first ones that were cut."""
        return [
            [HoleCase(self.commands[values[n].row], text) for n, text in hole if n < len(values)]
            for hole in cut.holes()
        ]


def _by_field(values: Iterable[HeldValue]) -> dict[str, list[HeldValue]]:
    found = defaultdict[str, list[HeldValue]](list)
    for value in values:
        found[value.field].append(value)
    return dict(found)
