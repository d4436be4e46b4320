"""From examples to grammars, under each reading of the corpus that seems possible."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from mirage.grammar import Grammar
from mirage.grammar.ragged import Ints
from mirage.induction.categories.alignment import Aligner, Lexicon
from mirage.induction.categories.clustering import MAX_CLASSES, classes_by_neighbours
from mirage.induction.categories.drafts import Judge
from mirage.induction.categories.factoring import Factoring, Rules
from mirage.induction.categories.frames import unframed
from mirage.induction.categories.revising import generalise, repair, starting_drafts
from mirage.induction.categories.roles import Filler, Roles, find_roles
from mirage.induction.categories.shapes import Pair, Shape, as_strings, character
from mirage.induction.categories.splitting import Start, first_draft
from mirage.induction.categories.vocabulary import Company, Sentence, Vocabulary, aligned_vocabulary, refined
from mirage.induction.scoring import Scorer

_MAX_SCHEMAS = 60
_CLOSED_CLASS = 5  # words, at most
_CLOSED_SHARE = 12  # … and one in this many
_SHAPED = 0.15  # of the examples must have a shape that another has too
_PLENTY = 1000
_DERIVED = 0.5  # of those with a shape must follow from schemas that several examples use
_QUICK_ROWS = 250
_PROMISING = 0.5  # of those must be explained, for the rest to be looked at


@dataclass(frozen=True)
class Learner:
    """Learns from the examples in `rows`, which are in random order."""

    scorer: Scorer
    rows: Ints
    given: Grammar  # its fixed primitives keep their values, and its categories their names
    stopped: Callable[[], bool]

    @cached_property
    def pairs(self) -> list[Pair]:
        examples = self.scorer.examples.take(self.rows)
        return list(map(Pair, as_strings(examples.inputs), as_strings(examples.outputs)))

    def grammars(self) -> Iterator[Grammar]:
        for vocabulary in self.vocabularies():
            for classed in (False, True):
                if not self.stopped() and (grammar := self.grammar(vocabulary, classed=classed)):
                    yield grammar

    def vocabularies(self) -> Iterator[Vocabulary]:
        """Ways to divide the words into primitives and modifiers, the likeliest first."""
        aligner, fixed = Aligner(self.pairs), self._fixed_values()
        structured, plain = (aligner.lexicon(fixed, structured=choice) for choice in (True, False))
        series = [
            self._divisions(aligned_vocabulary(lexicon, aligner.word_counts), fixed)
            for lexicon in (structured, plain)[: 1 + (plain != structured)]
        ]
        firsts = [next(divisions) for divisions in series]
        repeats = [self._repeats(vocabulary) for vocabulary in firsts]
        best = repeats.index(max(repeats))
        if repeats[best] >= _SHAPED * min(len(self.pairs), _PLENTY):
            yield firsts[best]
            yield from series[best]

    def _divisions(self, aligned: Vocabulary, fixed: Lexicon) -> Iterator[Vocabulary]:
        """With the words of small classes as modifiers, and then as primitives."""
        company = Company(aligned.sentences(self.pairs))
        sizes = (max(1, min(_CLOSED_CLASS, len(aligned.lexicon) // _CLOSED_SHARE)), 1)
        for closed in dict.fromkeys(company.closed(size).difference(fixed) for size in sizes):
            yield refined(aligned, self.pairs, closed, company)

    def _repeats(self, vocabulary: Vocabulary) -> int:
        """How many examples have the shape of an earlier one."""
        shapes = [shape for _, shape in vocabulary.sentences(self.pairs)]
        return len(shapes) - len(set(shapes))

    def grammar(self, vocabulary: Vocabulary, *, classed: bool) -> Grammar | None:
        """If `classed`, words are sorted into classes before schemas are sought, as well as after."""
        frame, sentences = unframed(vocabulary.sentences(self.pairs))
        classes = (
            {word: chr(kind) for word, kind in classes_by_neighbours(sentences).items()} if classed else {}
        )
        if classed:
            if len(set(classes.values())) < 2:
                return None
            table = str.maketrans(classes)
            sentences = [(words, Shape(words.translate(table), shape.template)) for words, shape in sentences]
        shapes = Counter(shape for _, shape in sentences)
        rules, roles = _in_use(
            Factoring(shapes, MAX_CLASSES if classed else None).run(self.stopped), sentences
        )
        if not rules or roles.roots.total() < _DERIVED * len(sentences) or self.stopped():
            return None
        given: dict[Filler, Hashable] = {**classes, **rules} if classed else {}
        if frame:
            roles.enclose(frame)
        rarest_first = sorted(roles.support, key=roles.support.__getitem__)
        start = first_draft(rarest_first, vocabulary.lexicon, roles, given, self.scorer.examples.symbols)
        rows = self.rows[[vocabulary.known.issuperset(pair.words) for pair in self.pairs]]
        return self._revised(start, rows)

    def _revised(self, start: Start, rows: Ints) -> Grammar | None:
        quick: list[Judge] = []
        for draft in starting_drafts(start):
            quick.append(Judge(self.scorer, rows[:_QUICK_ROWS], draft))
            repair(quick[-1], start, self.stopped)
            if quick[-1].right.all():
                break
        best = min(quick, key=lambda judge: judge.error)
        if best.right.mean() < _PROMISING:
            return None
        judge = Judge(self.scorer, rows, best.draft)
        repair(judge, start, self.stopped)
        generalise(judge, start, self.stopped)
        names = (name for number in count(1) if (name := f"c{number}") not in self.given.categories)
        return judge.draft.grammar(
            self.scorer.examples.blank(), [next(names) for _ in judge.draft.used_classes]
        )

    def _fixed_values(self) -> Lexicon:
        numbers = self.scorer.examples.numbers
        entries = ((p.phrase, p.value) for p in self.given.primitives if p.fixed and len(p.phrase) == 1)
        return {
            character(numbers[phrase[0]]): "".join(character(numbers[token]) for token in value)
            for phrase, value in entries
            if not isinstance(value, int) and all(token in numbers for token in phrase + value)
        }


def _in_use(rules: Rules, sentences: Sequence[Sentence]) -> tuple[Rules, Roles]:
    """The rules that most derivations use, and the roles in the derivations with those alone."""
    common = dict(find_roles(rules, sentences).support.most_common(_MAX_SCHEMAS))
    rules = {rule: kind for rule, kind in rules.items() if rule in common}
    return rules, find_roles(rules, sentences)
