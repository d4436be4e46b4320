"""From a reading of the corpus to a grammar: factor the examples, draft categories and levels, and revise."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from mirage.grammar import Grammar
from mirage.grammar.ragged import Ints
from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.categories.clustering import MAX_CLASSES
from mirage.induction.categories.drafts import Draft, Judge
from mirage.induction.categories.factoring import Factoring, Rules
from mirage.induction.categories.frames import unframed
from mirage.induction.categories.neighbours import Classes, classes_by_neighbours
from mirage.induction.categories.readings import (
    alone_in_class,
    classes_of,
    classings,
    regularity,
    vocabularies,
    vocabulary_of,
)
from mirage.induction.categories.revising import generalise, repair, starting_drafts
from mirage.induction.categories.roles import Filler, Roles, find_roles
from mirage.induction.categories.sample import Sample
from mirage.induction.categories.shapes import Shape, width
from mirage.induction.categories.splitting import Start, first_draft
from mirage.induction.categories.vocabulary import Sentence, Vocabulary
from mirage.induction.scoring import Score, Scorer

_MAX_SCHEMAS = 60
_ONE_OFFS = 3  # schemas that only one example uses; more of them are noise
_DERIVED = 0.5  # of the examples with a shape must follow from the schemas
_UNAMBIGUOUS = (
    0.95  # a regularity at which patterns decide their templates, so that classes have little to add
)
_TWINS, _REGULAR = 6, 0.7  # templates for one pattern, and the share of short examples that they must cover
_MAX_EDITS = 10_000  # after which no further reading is tried
_QUICK_ROWS = 250
_PROMISING = 0.5  # of those must be explained, for the rest to be looked at


@dataclass
class Learner:
    scorer: Scorer
    sample: Sample
    given: Grammar  # its fixed primitives keep their values, and its categories their names
    rng: np.random.Generator
    interrupted: Callable[[], bool]
    edits: int = 0  # tried so far

    def stopped(self) -> bool:
        return self.edits > _MAX_EDITS or self.interrupted()

    def grammars(self) -> Iterator[Grammar]:
        """For each vocabulary: with categories from roles alone, then with classes found beforehand."""
        fixed = self.sample.lexicon(primitive for primitive in self.given.primitives if primitive.fixed)
        for vocabulary in vocabularies(self.sample, fixed):
            frame, sentences = unframed(vocabulary.clear_sentences(self.sample.pairs))
            if grammar := self._grammar(vocabulary, frame, sentences, {}):
                yield grammar
            elif self.stopped() or regularity(sentences, 1) >= _UNAMBIGUOUS:
                return
            if loners := alone_in_class(sentences):
                vocabulary = vocabulary.with_modifiers(loners.difference(fixed))
                frame, sentences = unframed(vocabulary.clear_sentences(self.sample.pairs))
            for classes in () if self.stopped() or not sentences else classings(sentences, self.rng):
                if grammar := self._grammar(vocabulary, frame, sentences, classes):
                    yield grammar
                if self.stopped():
                    return

    def again(self, score: Score) -> Grammar | None:
        """Learn anew from a grammar's own words and categories, if they have anything to add."""
        vocabulary = vocabulary_of(score.grammar, self.sample, score.right)
        start = classes_of(score.grammar, self.sample)
        if not start and len(vocabulary.modifiers) <= len(score.grammar.modifiers):
            return None
        frame, sentences = unframed(vocabulary.clear_sentences(self.sample.pairs))
        classes = classes_by_neighbours(sentences, start) if start and sentences else {}
        return self._grammar(vocabulary, frame, sentences, classes)

    def _grammar(
        self, vocabulary: Vocabulary, frame: Shape | None, sentences: list[Sentence], classes: Classes
    ) -> Grammar | None:
        kinds = {word: chr(kind) for word, kind in classes.items()}
        if table := str.maketrans(kinds):
            sentences = [(words, Shape(words.translate(table), shape.template)) for words, shape in sentences]
        if regularity(sentences, _TWINS) < _REGULAR:
            return None
        factoring = Factoring(Counter(shape for _, shape in sentences), MAX_CLASSES if classes else None)
        rules, roles = self._in_use(factoring.run(self.stopped), sentences)
        if not rules or roles.roots.total() < _DERIVED * len(sentences) or self.stopped():
            return None
        if frame and width(frame, self.sample.spellings) <= MAX_PATTERN:
            roles.enclose(frame)
        rarest_first = sorted(roles.support, key=roles.support.__getitem__)
        given: dict[Filler, Hashable] = dict(chain(kinds.items(), rules.items())) if classes else {}
        spellings = self.sample.spellings
        taken = {(word,) for modifier in vocabulary.modifiers for word in spellings[modifier]}
        lexicon = {word: value for word, value in vocabulary.lexicon.items() if spellings[word] not in taken}
        start = first_draft(rarest_first, lexicon, roles, given, spellings)
        rows = self.sample.rows[[vocabulary.known.issuperset(pair.words) for pair in self.sample.pairs]]
        if (draft := self._revised(start, rows)) is None:
            return None
        names = (name for number in count(1) if (name := f"c{number}") not in self.given.categories)
        return draft.grammar(self.scorer.examples.blank(), names)

    def _in_use(self, rules: Rules, sentences: list[Sentence]) -> tuple[Rules, Roles]:
        """The rules that most derivations use, and the roles in the derivations with those alone."""
        rules = {
            rule: kind for rule, kind in rules.items() if width(rule, self.sample.spellings) <= MAX_PATTERN
        }
        support = find_roles(rules, sentences).support
        least = 1 if sum(uses == 1 for uses in support.values()) <= _ONE_OFFS else 2
        common = {rule for rule, uses in support.most_common(_MAX_SCHEMAS) if uses >= least}
        rules = {rule: kind for rule, kind in rules.items() if rule in common}
        return rules, find_roles(rules, sentences)

    def _revised(self, start: Start, rows: Ints) -> Draft | None:
        quick: list[Judge] = []
        for draft in starting_drafts(start):
            quick.append(Judge(self.scorer, rows[:_QUICK_ROWS], draft))
            self.edits += repair(quick[-1], start, self.interrupted)
            if quick[-1].right.all():
                break
        best = min(quick, key=lambda judge: judge.error)
        if best.right.mean() < _PROMISING:
            return None
        judge = Judge(self.scorer, rows, best.draft)
        self.edits += repair(judge, start, self.interrupted)
        generalise(judge, start, self.interrupted)
        return judge.draft
