"""From examples to weighted rules with categories: decompose, estimate, and refine as far as the outputs need."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Protocol

import numpy as np

from mirage.grammar.rules import Level, Precedence
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import Weights
from mirage.induction.thresholds import HOPELESS, STUDIED
from mirage.induction.weights.facts.gaps import with_gaps
from mirage.induction.weights.phrases.categories import joins, merged, split
from mirage.induction.weights.phrases.derivations import WHOLE, Derivations, Marks, Packed, PhrasePair
from mirage.induction.weights.phrases.estimation import Forests, Latent
from mirage.induction.weights.phrases.marks import fillers_in, outermost_in, with_markers
from mirage.induction.weights.phrases.rules import (
    Production,
    named_as,
    open_classes,
    productions_of,
    schemas_of,
    with_backoff,
)
from mirage.induction.weights.phrases.slots import (
    Uses,
    by_substitution,
    with_associativity,
    with_commands_apart,
    with_exceptions,
)
from mirage.interface import Grammar, Match
from mirage.values.text import Words

_SAMPLE, _LARGE_SAMPLE = 1000, 5000  # examples to learn from; and where categories must be split
_ADDED = 1500  # examples at most, to show every word in its contexts
_COMMON = 0.1  # uses of a word in each example
_GLANCED = 400  # examples that show which words are fillers and markers
_ROUNDS, _SPLIT_ROUNDS = 15, 30  # of EM
_SPLITS, _RESTARTS = 4, 4  # rounds of split and merge in one restart; and restarts
_PRICE = 15.0  # nats for a rule
_JOINS_TRIED = 12  # that lose answers, after which the categories stay
_ENOUGH, _SLACK = 0.98, 0.003  # of the examples


class Deriver(Protocol):
    """The inverses of some operators: it finds how they could make outputs from the words of commands."""

    def derivations(self, pairs: Sequence[PhrasePair]) -> list[Derivations]:
        """The derivations of each pair. One that it cannot explain has no `wholes`."""


@dataclass(frozen=True)
class Judge:
    """Makes grammars with the settings of `base`, and counts how many of some pairs they get right."""

    base: RuleSet
    skips: frozenset[str]
    pairs: Sequence[PhrasePair]
    stopped: Callable[[], bool]
    _judged: dict[tuple[str | None, str], bool] = field(default_factory=dict)  # by answer and output

    def grammar(self, rules: Sequence[Production]) -> Grammar:
        weights = Weights(dict.fromkeys(sorted(map(str.casefold, self.skips)), 0.0), whole=frozenset([WHOLE]))
        fixed = (schema for schema in self.base.schemas if schema.fixed)
        learned = named_as(schemas_of(rules), given) if (given := self.base.schemas) else schemas_of(rules)
        level = Level((*fixed, *learned))
        return Grammar.of(replace(self.base, precedence=Precedence((level,), weights=weights)))

    def share(self, rules: Sequence[Production]) -> float:
        """The share of the pairs that these rules get right. It is 0 once time has run out, so that nothing wins
        against what is known.
        """
        if self.stopped():
            return 0.0
        grammar = self.grammar(rules)
        answers = grammar.solve_many([words for words, _ in self.pairs])
        match: Match = "facts" if grammar.notation else "exact"
        given = [(answer, pair.output) for answer, pair in zip(answers, self.pairs, strict=True)]
        self._judged.update({one: grammar.matches(*one, match) for one in given if one not in self._judged})
        return sum(map(self._judged.__getitem__, given)) / len(given)


def learn(
    pairs: Sequence[PhrasePair], deriver: Deriver, base: RuleSet, seed: int, executor: Executor,
    stopped: Callable[[], bool],
) -> Grammar | None:  # fmt: skip
    """A weighted grammar for some pairs, which come in random order. None if no example has a derivation."""
    skips = fillers_in(deriver.derivations(pairs[:_GLANCED]))
    pairs = [
        PhrasePair(tuple(word for word in words if word not in skips), output) for words, output in pairs
    ]
    pairs = [pair for pair in pairs if pair.words]
    marks = Marks(outermost=outermost_in([words for words, _ in pairs]))
    if not (glanced := _estimated(deriver.derivations(pairs[:_GLANCED]), marks, stopped)):
        return None
    marks, judge = with_markers(marks, glanced[0]), Judge(base, skips, pairs[-STUDIED:], stopped)
    latent, forests = _estimated(deriver.derivations(sample(pairs)), marks, stopped) or glanced
    uses = Uses(latent.trees(forests))
    rules, share = _opened(with_associativity(with_exceptions(by_substitution(uses), uses), uses), judge)
    if base.notation and (gapped := with_gaps(rules)) != rules and judge.share(gapped) >= share - _SLACK:
        rules = gapped
    if share < _ENOUGH and not stopped():
        if len(pairs) > _SAMPLE:
            more = deriver.derivations(sample(pairs, _LARGE_SAMPLE))
            latent, forests = _estimated(more, marks, stopped) or glanced
        seeds = np.random.SeedSequence(seed).spawn(_RESTARTS)
        restarts = [executor.submit(_refined, latent, forests, judge, one, stopped) for one in seeds]
        refined, best = max((one.result() for one in restarts), key=lambda found: found[1])
        if best > max(share + _SLACK, HOPELESS):
            rules = productions_of(_coarsened(refined, best, forests, judge, stopped))
            if (apart := with_commands_apart(rules, uses)) != rules and judge.share(apart) >= best - _SLACK:
                rules = apart
            rules, _ = _opened(with_backoff(rules), judge)
    return judge.grammar(rules)


def _opened(rules: Sequence[Production], judge: Judge) -> tuple[list[Production], float]:
    """The rules with a rule for any word in each open class, and the share that they get right. The rules for the
    class's own words go, unless that loses answers.
    """
    added, replaced = open_classes(rules)
    short, long = [rule for rule in rules if rule not in replaced] + added, [*rules, *added]
    if (
        (share := judge.share(short)) < 1 - _SLACK
        and replaced
        and (other := judge.share(long)) > share + _SLACK
    ):
        return long, other
    return short, share


def sample(pairs: Sequence[PhrasePair], size: int = _SAMPLE) -> list[PhrasePair]:
    """The first `size` pairs, plus short ones that show each remaining word, and then each word between any two
    common words.
    """
    counts = Counter(chain.from_iterable(words for words, _ in pairs))
    common = {word: word for word, count in counts.items() if count >= _COMMON * len(pairs)}

    def contexts(words: Words) -> Iterable[object]:
        beside = [None, *map(common.get, words), None]
        return zip(beside, words, beside[2:], strict=False)

    chosen = dict.fromkeys(range(min(size, len(pairs))))
    shortest = sorted(enumerate(words for words, _ in pairs), key=lambda entry: len(entry[1]))
    for features in (set, contexts):
        seen = set(chain.from_iterable(features(pairs[row].words) for row in chosen))
        for row, words in shortest:
            if len(chosen) < size + _ADDED and not seen.issuperset(features(words)):
                chosen[row] = None
                seen.update(features(words))
    return [pairs[row] for row in chosen]


def _estimated(
    examples: Sequence[Derivations], marks: Marks, stopped: Callable[[], bool]
) -> tuple[Latent, Forests] | None:
    """A grammar with one category for each kind of value, trained by EM, and the examples' forests. None if no
    example has a derivation.
    """
    packed = Packed(marks)
    if not sum(packed.add(example) for example in examples if not stopped()):
        return None
    forests = Forests.of(packed)
    latent = Latent.coarse(list(packed.rules)).trained(forests, _ROUNDS, stopped)
    return latent, forests


def _refined(
    latent: Latent, forests: Forests, judge: Judge, seed: np.random.SeedSequence, stopped: Callable[[], bool]
) -> tuple[Latent, float]:
    """One restart of split and merge, and the share that it gets right."""
    rng, share = np.random.default_rng(seed), 0.0
    for _ in range(_SPLITS):
        latent = split(latent, rng).trained(forests, _SPLIT_ROUNDS, stopped)
        latent = merged(latent, forests, _PRICE, stopped)
        if not HOPELESS <= (share := judge.share(productions_of(latent))) < _ENOUGH:
            break
    return latent, share


def _coarsened(
    latent: Latent, share: float, forests: Forests, judge: Judge, stopped: Callable[[], bool]
) -> Latent:
    """The grammar with all categories merged that no answer needs apart. Those only tell which commands are usual,
    and would forbid new ones.
    """
    while True:
        for option in joins(latent, _PRICE)[:_JOINS_TRIED]:
            if stopped():
                return latent
            option = option.trained(forests, 2, stopped)
            if judge.share(productions_of(option)) >= share - _SLACK:
                latent = option
                break
        else:
            return latent
