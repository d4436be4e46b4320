"""From an analysed corpus to a grammar of records: its rules, and then their weights."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from mirage.grammar.record_cues import command_keys, head_key, value_targets
from mirage.grammar.records import Choice, Form, Records
from mirage.grammar.rules import Level, Precedence, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import ANYWHERE, ROLES, Weights
from mirage.induction.weights.records.analysis import Analysis
from mirage.induction.weights.records.choice_training import Chosen, Option, trained
from mirage.induction.weights.records.lengthening import lengthened
from mirage.induction.weights.records.ordering import ordered
from mirage.induction.weights.records.placing import Placed
from mirage.induction.weights.records.tagger_training import (
    Found,
    Tagged,
    TaggerTraining,
    followers,
    known_keys,
)
from mirage.induction.weights.records.wording import Marked, apart, marked, overlap
from mirage.parsing.lattice_tables import Layout
from mirage.parsing.reduction import phrases_of
from mirage.parsing.tagging import passes_of
from mirage.values.text import read_text

UNKNOWN = -100.0  # the weight of the value `?`, which stands in for a field that nothing was learned for
_CERTAIN = 10.0  # what is added to the weights of implied values, where a field always has one

Cues = dict[tuple[str, str], dict[str, float]]


@dataclass
class Draft:
    """A grammar with no weights yet; the examples of each pass; and for each rule, a rule that shares its weight."""

    grammar: RuleSet
    tagged: list[list[Tagged]]
    tied: dict[int, int]


def drafted(analysis: Analysis, texts: Sequence[str], base: RuleSet) -> Draft:
    rows: dict[int, list[Placed]] = {
        row: [] for row in analysis.outputs.head_of if row not in analysis.odd_rows
    }
    for one in sorted(analysis.chosen.values(), key=lambda one: one.start):
        rows.get(one.value.row, []).append(one)
    records = replace(ordered(analysis, texts), apart=tuple(apart(list(rows.values()))))
    taken = {
        row: {at for one in some if one.fragment.has_slots for at in one.tokens} for row, some in rows.items()
    }
    passes = list[dict[int, list[Marked]]]()
    for number in range(len(records.apart) + 1):
        own = {
            row: [one for one in some if records.pass_of(one.value.field) == number]
            for row, some in rows.items()
        }
        clear = {
            row: some for row, some in own.items() if not any(overlap(*two) for two in combinations(some, 2))
        }
        passes.append(
            marked(
                clear,
                analysis.commands,
                {row: taken[row].union(*(o.tokens for o in clear[row])) for row in clear},
            )
        )
    schemas, tied = _schemas(
        [one for rows_of_pass in passes for some in rows_of_pass.values() for one in some]
    )
    tagged = [[_tagged(analysis, row, some, schemas) for row, some in one.items()] for one in passes]
    implied = [
        Choice(name, Form(read_text(text)), support=count)
        for (name, text), count in analysis.implied.most_common()
    ]
    known = {schema.category for schema in schemas.values()} | {choice.name for choice in implied}
    implied += [Choice(name, Form(("?",)), UNKNOWN, 0) for name in analysis.rows_of if name not in known]
    rules = list({id(schema): schema for schema in schemas.values()}.values())
    asked = {name for schema in rules for slot in schema.slots for name in slot.accepts}
    grammar = replace(
        base,
        precedence=Precedence((Level(tuple(rules)),), weights=Weights()),
        records=replace(records, implied=tuple(sorted(implied, key=lambda choice: choice.name))),
        grammars=tuple((name, inner) for name, inner in analysis.grammars.items() if name in asked),
    )
    return Draft(grammar, tagged, tied)


def _rule(one: Marked) -> Schema:
    fragment = one.placed.fragment
    return Schema(
        (*one.left, *fragment.pattern, *one.right), fragment.template, one.placed.value.field, weight=0.0
    )


def _schemas(uses: Sequence[Marked]) -> tuple[dict[object, Schema], dict[int, int]]:
    """The rule for each key of a use, in the order of reading; and for each rule, the first that shares its weight.

    Rules that differ only in a marker of one word are tied, and so stand on one line.
    """
    counts, rules = Counter(map(_key, uses)), {_key(one): one for one in uses}
    families = defaultdict[object, list[object]](list)
    for key, _ in counts.most_common():
        one = rules[key]
        words = (*one.left, *one.right) or one.placed.fragment.pattern
        is_tied = len(words) == 1 and isinstance(words[0], str) and words[0].isalnum()
        core = one.placed.fragment.pattern if one.left or one.right else ()
        families[
            (one.placed.value.field, one.placed.fragment.template, core, len(one.left)) if is_tied else key
        ].append(key)
    fields = Counter(one.placed.value.field for one in uses)
    schemas, tied = dict[object, Schema](), dict[int, int]()
    for keys in sorted(
        families.values(), key=lambda keys: (-fields[field := rules[keys[0]].placed.value.field], field)
    ):
        for key in keys:
            schemas[key] = replace(_rule(rules[key]), support=sum(counts[other] for other in keys))
            tied[id(schemas[key])] = id(schemas[keys[0]])
    return schemas, tied


def _key(one: Marked) -> object:
    return one.placed.value.field, one.placed.fragment, one.left, one.right


def _tagged(analysis: Analysis, row: int, uses: Sequence[Marked], schemas: Mapping[object, Schema]) -> Tagged:
    head = analysis.outputs.heads[analysis.outputs.head_of[row]]
    found = [Found(schemas[_key(one)], one.placed.start, one.placed.stop) for one in uses]
    return Tagged(analysis.commands[row], head_key(head.name), analysis.records.fields_of(head.form), found)


class Weigher:
    """Gives a draft its weights. No cue names a `private` word."""

    def __init__(
        self, analysis: Analysis, private: Container[str], seed: int, stopped: Callable[[], bool]
    ) -> None:
        self.analysis, self.private, self.rng, self.stopped = (
            analysis,
            private,
            np.random.default_rng(seed),
            stopped,
        )
        self.cues: Cues = {}
        hidden = defaultdict[int, set[int]](set)
        for one in analysis.chosen.values():
            hidden[one.value.row].update(one.tokens if one.fragment.has_slots else ())
        self._keys = {}
        for row in analysis.outputs.head_of:
            words = analysis.commands[row].words
            plain = ["" if at in hidden[row] and word.isalpha() else word for at, word in enumerate(words)]
            self._keys[row] = command_keys(words), command_keys(plain)

    def weighed(self, draft: Draft) -> RuleSet:
        grammar, records = draft.grammar, draft.grammar.records or Records()
        weights = dict(self._rule_weights(draft))
        schemas = tuple(replace(schema, weight=weights[id(schema)]) for schema in grammar.schemas)
        records = replace(
            records, heads=self._heads(records.heads), implied=tuple(self._implied(records.implied))
        )
        order = sorted(self.cues, key=lambda name: (ROLES.index(name[0]), name[1]))
        cues = {
            name: dict(sorted(self.cues[name].items(), key=lambda cue: (-cue[1], cue[0]))) for name in order
        }
        return replace(
            grammar, precedence=Precedence((Level(schemas),), weights=Weights(cues=cues)), records=records
        )

    def _rule_weights(self, draft: Draft) -> Iterator[tuple[int, float]]:
        for rules, examples in zip(
            passes_of(draft.grammar, phrases_of(draft.grammar)), draft.tagged, strict=True
        ):
            if rules.schemas:
                layout = Layout(
                    rules, followers(examples), _cued(rules.schemas), known_keys(examples, self.private)
                )
                training = TaggerTraining(
                    rules, [*examples, *lengthened(examples, self.rng)], draft.tied, layout
                )
                training.train(self.rng, self.stopped)
                weights, cues = training.rounded()
                self.cues |= cues
                yield from zip(map(id, rules.schemas), weights, strict=True)

    def _heads(self, heads: Sequence[Choice]) -> tuple[Choice, ...]:
        """Heads that write a word share its cues, unless all do, or that word is just another name for one."""
        counts = Counter(target for head in heads for target in head.head_targets)
        owners = {tuple(target in head.head_targets for head in heads): target for target in reversed(counts)}
        shared = {target for target in owners.values() if 1 < counts[target] < len(heads)}
        options = [Option([head.name, *(t for t in head.head_targets[1:] if t in shared)]) for head in heads]
        rows = {
            row: head
            for row, head in self.analysis.outputs.head_of.items()
            if row not in self.analysis.odd_rows
        }
        weights = self._chosen(options, [Chosen(*self._keys[row], head) for row, head in rows.items()])
        return tuple(replace(head, weight=weight) for head, weight in zip(heads, weights, strict=True))

    def _implied(self, implied: Sequence[Choice]) -> Iterator[Choice]:
        analysis, heads = self.analysis, self.analysis.outputs.heads
        said, unsaid = defaultdict[str, set[int]](set), defaultdict[str, dict[int, Form]](dict)
        for number, value in enumerate(analysis.values):
            if number in analysis.chosen:
                said[value.field].add(value.row)
            else:
                unsaid[value.field][value.row] = Form(read_text(value.text))
        for name in dict.fromkeys(choice.name for choice in implied):
            choices = [choice for choice in implied if choice.name == name]
            numbers = {choice.form: number for number, choice in enumerate(choices)}
            rows = sorted(analysis.rows_of[name] - analysis.odd_rows)
            right = {
                row: numbers[form] for row in rows if (form := unsaid[name].get(row)) in numbers and form
            }
            absent = [row for row in rows if row not in said[name] and row not in unsaid[name]]
            if choices[0].weight == UNKNOWN:
                yield from choices
                continue
            examples = [
                Chosen(
                    *(
                        [*keys, head_key(heads[analysis.outputs.head_of[row]].name)]
                        for keys in self._keys[row]
                    ),
                    option,
                )  # type: ignore[call-arg,arg-type]
                for row, option in (right | dict.fromkeys(absent, len(choices))).items()
            ]
            options = [Option([choice.implied_target]) for choice in choices] + [Option([])] * bool(absent)
            weights = self._chosen(options, examples)
            yield from (
                replace(c, weight=w + _CERTAIN * (not absent)) for c, w in zip(choices, weights, strict=False)
            )

    def _chosen(self, options: Sequence[Option], examples: Sequence[Chosen]) -> list[float]:
        weights, cues = trained(options, examples, self.private, self.rng, self.stopped)
        self.cues |= {(ANYWHERE, target): listed for target, listed in cues.items()}
        return weights


def _cued(schemas: Sequence[Schema]) -> list[str]:
    """The fields, and the templates of those fields that have several."""
    targets = list(dict.fromkeys(map(value_targets, schemas)))
    templates = Counter(some[0] for some in targets if len(some) > 1)
    return [target for some in targets for target in some[: 1 + (templates[some[0]] > 1)]]
