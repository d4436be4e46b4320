"""Giving a draft of a grammar of records its weights: those of its rules, its heads and its implied values."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from mirage.grammar.encoding import CHOICE, FIELD, TOKENS, WHOLE, Encoding
from mirage.grammar.record_cues import ANY_FIELD, command_keys, head_key, value_targets
from mirage.grammar.records import Choice, Form, Records
from mirage.grammar.rules import Level, Precedence, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import ANYWHERE, FOLLOWS, ROLES, Weights
from mirage.induction.weights.records.analysis import Analysis
from mirage.induction.weights.records.choice_training import Alternative, ChoiceExample, trained
from mirage.induction.weights.records.descent import Nameable
from mirage.induction.weights.records.drafting import UNKNOWN, RecordDraft
from mirage.induction.weights.records.lengthening import lengthened
from mirage.induction.weights.records.tagger_training import TaggerTraining, followers, known_keys
from mirage.parsing.encoder import Vectors, encoder_named
from mirage.parsing.lattice_tables import LatticeLayout
from mirage.parsing.ragged import Floats
from mirage.parsing.reduction import phrases_of
from mirage.parsing.tagging import passes_of
from mirage.values.text import read_text

_CERTAIN = 10.0  # what is added to the weights of implied values, where a field always has one


class Weigher:
    """Trains all the weights of a draft. Those of a `given` grammar stay, and gain cues only for `new_keys`.
    `old_heads` has the head that it gives to each example that it already explains.
    """

    def __init__(
        self, analysis: Analysis, nameable: Nameable, seed: int, stopped: Callable[[], bool],
        given: RuleSet | None = None, new_keys: frozenset[str] = frozenset(), old_heads: Mapping[int, str] = {},
        encoder: str | None = None,
    ) -> None:  # fmt: skip
        self.analysis, self.nameable, self.stopped, self.given = analysis, nameable, stopped, given
        self.rng, self.known = np.random.default_rng(seed), (given and given.records) or Records()
        self.cues = {
            name: dict(listed) for name, listed in ((given and given.weights) or Weights()).cues.items()
        }
        heads = {head_key(head.name) for head in analysis.outputs.heads} - {
            head_key(h.name) for h in self.known.heads
        }
        self.new_keys, self.old_heads = new_keys | heads, old_heads
        self.encoder, self.arrays = encoder, dict[str, Floats]()
        self._vectors = self._centred(encoder) if encoder else {}
        hidden = defaultdict[int, set[int]](set)
        for one in analysis.chosen.values():
            hidden[one.value.row].update(one.tokens if one.fragment.has_slots else ())
        self._keys: dict[int, tuple[list[str], list[str]]] = {}
        for row in sorted(analysis.outputs.head_of.keys() - analysis.odd_rows):
            words = analysis.commands[row].words
            plain = ["" if at in hidden[row] and word.isalpha() else word for at, word in enumerate(words)]
            self._keys[row] = command_keys(words), command_keys(plain)

    def _centred(self, encoder: str) -> dict[int, Vectors]:
        """The vectors of each command, by its `id`, less their means."""
        commands = [command for command in self.analysis.commands if command.words]
        found = encoder_named(encoder).vectors([(one.words, one.gaps) for one in commands])
        tokens = self.arrays[TOKENS] = np.vstack([one.tokens for one in found]).mean(axis=0)
        whole = self.arrays[WHOLE] = np.mean([one.whole for one in found], axis=0)
        return {
            id(c): Vectors(v.tokens - tokens, v.whole - whole) for c, v in zip(commands, found, strict=True)
        }

    def _example(self, row: int, option: int, *more: str) -> ChoiceExample:
        (keys, plain), vectors = self._keys[row], self._vectors.get(id(self.analysis.commands[row]))
        return ChoiceExample([*keys, *more], [*plain, *more], option, vectors and vectors.whole)

    def weighed(self, draft: RecordDraft, effort: float = 1.0) -> RuleSet:
        """The draft's grammar with trained weights. `effort` is a share of the usual number of passes."""
        grammar, records = draft.grammar, draft.grammar.records or Records()
        weights = dict(self._rule_weights(draft, effort))
        schemas = tuple(replace(schema, weight=weights[id(schema)]) for schema in grammar.schemas)
        records = replace(
            records, heads=self._heads(records.heads), implied=tuple(self._implied(records.implied))
        )
        order = sorted(self.cues, key=lambda name: (ROLES.index(name[0]), name[1]))
        cues = {
            name: dict(sorted(self.cues[name].items(), key=lambda cue: (-cue[1], cue[0]))) for name in order
        }
        arrays = {name: np.ascontiguousarray(one, np.float32) for name, one in self.arrays.items()}
        encoding = Encoding(self.encoder, arrays) if self.encoder else grammar.encoding
        precedence = Precedence((Level(schemas),), weights=Weights(cues=cues))
        return replace(grammar, precedence=precedence, records=records, encoding=encoding)

    def _rule_weights(self, draft: RecordDraft, effort: float) -> Iterator[tuple[int, float]]:
        old = {*map(id, self.given.schemas)} if self.given else set()
        for rules, examples in zip(
            passes_of(draft.grammar, phrases_of(draft.grammar)), draft.tagged, strict=True
        ):
            if rules.schemas:
                if self._vectors:
                    examples = [
                        one._replace(vectors=self._vectors[id(one.command)].tokens) for one in examples
                    ]
                listed_cues = [
                    (role, target, key) for (role, target), some in self.cues.items() for key in some
                ]
                pairs = [(field, last) for role, field, last in listed_cues if role == FOLLOWS]
                keys = [key for role, _, key in listed_cues if role != FOLLOWS]
                cued = [*_cued(rules.schemas), *(target for _, target in self.cues)]
                known = [*known_keys(examples, self.nameable), *keys]
                layout = LatticeLayout(rules, dict.fromkeys([*followers(examples), *pairs]), cued, known)
                training = TaggerTraining(
                    rules, [*examples, *lengthened(examples, self.rng)], draft.tied, layout
                )
                if self.given:
                    training.start_from(self.cues, lambda schema: id(schema) not in old, self.new_keys)
                else:
                    training.share(self.cues)
                training.train(self.rng, self.stopped, effort)
                weights, cues = training.rounded()
                self.arrays |= {
                    FIELD + name: training.dense[:, layout.targets[name]] for name in rules.fields
                }
                for name, listed in cues.items():
                    self.cues[name] = listed | self.cues.get(name, {})
                for schema, weight in zip(rules.schemas, weights, strict=True):
                    yield id(schema), (schema.weight or 0) if id(schema) in old else weight

    def _heads(self, heads: Sequence[Choice]) -> tuple[Choice, ...]:
        """The heads with trained weights. Those that write a word share its cues, unless all do, or that word is
        just another name for one.
        """
        having = defaultdict[str, list[int]](list)
        for number, head in enumerate(heads):
            for target in head.head_targets[1:]:
                having[target].append(number)
        owners = {
            tuple(numbers): target
            for target, numbers in reversed(having.items())
            if 1 < len(numbers) < len(heads)
        }
        shared = {target for _, target in self.cues} if self.given else {*owners.values()}
        old, numbers = (
            {head.name for head in self.known.heads},
            {head.name: n for n, head in enumerate(heads)},
        )
        options = [
            Alternative([h.name, *(t for t in h.head_targets[1:] if t in shared)], h.weight, h.name in old)
            for h in heads
        ]
        right = {row: numbers.get(self.old_heads.get(row) or self._head_of(row)) for row in self._keys}
        weights = self._chosen(options, [self._example(row, n) for row, n in right.items() if n is not None])
        return tuple(replace(head, weight=weight) for head, weight in zip(heads, weights, strict=True))

    def _head_of(self, row: int) -> str:
        return self.analysis.outputs.heads[self.analysis.outputs.head_of[row]].name

    def _implied(self, implied: Sequence[Choice]) -> Iterator[Choice]:
        """The implied values with trained weights. Each field's are told apart, and from having none, on the
        examples where no rule gives it one.
        """
        said, unsaid = defaultdict[str, set[int]](set), defaultdict[str, dict[int, Form]](dict)
        for number, value in enumerate(self.analysis.values):
            if number in self.analysis.chosen:
                said[value.field].add(value.row)
            else:
                unsaid[value.field][value.row] = Form(read_text(value.text))
        for name in dict.fromkeys(choice.name for choice in implied):
            choices = [choice for choice in implied if choice.name == name]
            numbers = {choice.form: number for number, choice in enumerate(choices)}
            rows = sorted(self.analysis.rows_of.get(name, set()).intersection(self._keys))
            right = {
                row: numbers[form] for row in rows if (form := unsaid[name].get(row)) and form in numbers
            }
            absent = [row for row in rows if row not in said[name] and row not in unsaid[name]]
            if choices[0].weight == UNKNOWN or choices[0].condition or not right:
                yield from choices
                continue
            wanted = (right | dict.fromkeys(absent, len(choices))).items()
            examples = [self._example(row, option, head_key(self._head_of(row))) for row, option in wanted]
            options = [
                Alternative([one.implied_target], one.weight, one in self.known.implied) for one in choices
            ]
            is_certain = not (absent or any(option.held for option in options))
            weights = self._chosen(options + [Alternative([])] * (not is_certain), examples)
            yield from (
                replace(c, weight=w + _CERTAIN * is_certain) for c, w in zip(choices, weights, strict=False)
            )

    def _chosen(self, options: Sequence[Alternative], examples: Sequence[ChoiceExample]) -> list[float]:
        targets = {target for option in options for target in option.targets}
        given = {
            target: self.cues[ANYWHERE, target]
            for target in sorted(targets)
            if (ANYWHERE, target) in self.cues
        }
        new_keys = self.new_keys if self.given else None
        weights, cues, dense = trained(
            options, examples, self.nameable, self.rng, self.stopped, given if self.given else {}, new_keys
        )
        self.arrays |= {CHOICE + target: one for target, one in dense.items()}
        for target, listed in cues.items():
            self.cues[ANYWHERE, target] = listed | given.get(target, {})
        return weights


def _cued(schemas: Sequence[Schema]) -> list[str]:
    """The targets that get cues: the fields, and one other for each set of rules that has no field or target to
    itself yet.
    """
    labels = list(dict.fromkeys(map(value_targets, schemas)))
    fields = [label[0] for label in labels]
    owners = dict[frozenset[int], str]()
    for target in dict.fromkeys([*fields, ANY_FIELD, *chain.from_iterable(labels)]):
        owners.setdefault(frozenset(n for n, label in enumerate(labels) if target in label), target)
    return [*fields, *owners.values()]
