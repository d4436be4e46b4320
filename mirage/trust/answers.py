"""Answers with their confidence: the log odds of an answer with no doubt, less a penalty for each doubt."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from mirage.errors import SolveError
from mirage.grammar.experience import BASE, PENALTIES
from mirage.grammar.rewrites import as_line
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text
from mirage.parsing.skeletons import Skeleton, of_parse, of_record
from mirage.trust.doubts import TYPO, Doubt, Doubter, quoted
from mirage.trust.guarded import GuardedRules
from mirage.trust.guarding.typos import Speller
from mirage.trust.orders import FEW
from mirage.trust.rewrites import RewriteDoubter
from mirage.trust.spans import ValueSpan, field_of, spans_in

CONFIDENT = 0.9
USUAL_BASE = 4.5  # 99 in 100
_AT_ONCE = 4096  # commands
_SAID = 3  # doubts, in one line
_FURTHER = 1.0  # the penalty for each doubt beyond two, which a perfect check never saw together
_SLIGHT = 0.05  # a penalty that is not worth a word
_CHANGED_WORD = re.compile(r"""['"]\S+ was read as ['"]\S+""")  # as `_read_as` writes it
# Weights can fit nearly anything, so they say less of a command that is unlike the examples.
_FOR_WEIGHTS = {"combination": 1.5, "one-example": 1.0, "length": 2.5, "new-shape": 0.5}
# Rewrites answer any text, so a new letter, or a number that no rule took, is all that shows a gap in their rules.
_FOR_REWRITES = {"new-word": 3.0, "skipped": 2.0}


@dataclass(frozen=True)
class Answer:
    """`confidence` estimates the chance that `output` is right, and `doubts` say why it is no higher.

    Where there is no output, the confidence is 0 and the one doubt is the cause. `spans` say where each value was said.
    """

    output: str | None
    confidence: float
    doubts: tuple[str, ...] = ()
    spans: tuple[ValueSpan, ...] = ()


def describe_doubts(answer: Answer) -> str:
    """An answer's confidence and first doubts, in one line.

    >>> describe_doubts(Answer('HI', 0.627, ('a word is new',)))
    'confidence 0.62: a word is new'
    """
    more = len(answer.doubts) - _SAID
    doubts = "; ".join(answer.doubts[:_SAID]) + f"; and {more} more" * (more > 0)
    return f"confidence {math.floor(100 * answer.confidence + 1e-9) / 100:.2f}" + f": {doubts}" * bool(doubts)


def changed_words(answer: Answer) -> list[str]:
    """The doubts which say that a word was read as another. An answer has them whatever its confidence.

    >>> changed_words(Answer("HI", 0.97, ("'helo' was read as 'hello'", "a word is new")))
    ["'helo' was read as 'hello'"]
    """
    return list(filter(_CHANGED_WORD.fullmatch, answer.doubts))


def usual_penalties(grammar: RuleSet) -> dict[str, float]:
    usual = PENALTIES | (_FOR_WEIGHTS if grammar.weights else _FOR_REWRITES if grammar.rewrites else {})
    return {kind: penalty for kind, penalty in usual.items() if kind != "clause" or grammar.weights}


def amounts(doubts: Iterable[Doubt]) -> dict[str, float]:
    """How many times each kind's penalty counts. Doubts of one kind stand or fall together, so it stays under twice.

    >>> amounts([Doubt('new-word', 'a'), Doubt('new-word', 'b'), Doubt('length', 'c')])
    {'new-word': 1.5, 'length': 1.0}
    """
    counts, most = Counter[str](), dict[str, float]()
    for kind, _, amount in doubts:
        counts[kind] += 1
        most[kind] = max(amount, most.get(kind, 0))
    return {kind: most[kind] * (2 - 1 / count) for kind, count in counts.items()}


class Answerer:
    """Gives a grammar's outputs their confidences and doubts, in the library and in an exported module."""

    def __init__(self, grammar: GuardedRules) -> None:
        self.grammar, self.doubter = grammar, Doubter(grammar)
        self.rewrites = RewriteDoubter(grammar.rewrites, grammar.experience) if grammar.rewrites else None
        self.odds = {BASE: USUAL_BASE, TYPO: 1.5, **usual_penalties(grammar), **self.doubter.experience.odds}
        self._was_never_wrong = len({*(self.doubter.experience.checked or (0, 1))}) == 1
        self._lacks_evidence = _is_learned(grammar) and BASE not in self.doubter.experience.odds

    @property
    def general_doubt(self) -> str | None:
        """The doubt that applies to every answer of the grammar, if there is one."""
        if self._lacks_evidence:
            return "the grammar was learned, and has no record of its examples to judge a command by"
        if fault := self.grammar.encoder_fault:
            return f"the grammar was learned with an encoder, and answers without it: {fault}"
        if _chance(self.odds[BASE]) >= CONFIDENT:
            return None
        if not (checked := self.doubter.experience.checked):
            return "the grammar was not checked on held-out examples"
        right, total = checked
        if right == total:
            return "the grammar leaves some of its own examples unexplained"
        return f"the grammar got only {right:,} of {total:,} held-out examples right"

    def answers(self, commands: Sequence[Text]) -> Iterator[Answer]:
        for command, (output, doubts, skeleton) in zip(commands, self.doubted(commands), strict=True):
            if self.grammar.guards and (output is None or not self.grammar.guard.is_plain(command)):
                try:
                    output, read, typos, _ = self.grammar.guard.checked(command)
                except SolveError as error:
                    yield Answer(None, 0.0, (str(error),))
                    continue
                _, doubts, skeleton = (
                    next(self.doubted([read])) if read is not command else (_, doubts, skeleton)
                )
                doubts = [*map(_read_as, typos), *doubts]
            else:
                read = command
            if output is None:
                yield Answer(None, 0.0, (self._cause(command),))
            else:
                yield Answer(output, *self._weighed(doubts), tuple(self._spans(command, read, skeleton)))

    def doubted(self, commands: Sequence[Text]) -> Iterator[tuple[str | None, list[Doubt], Skeleton | None]]:
        """The rules' output for each command, if it has one, the doubts about that, and its derivation."""
        if self.rewrites:
            yield from ((*self.rewrites.doubted(command), None) for command in commands)
            return
        for start in range(0, len(commands), _AT_ONCE):
            derived = list(self.derivations(commands[start : start + _AT_ONCE]))
            doubts = self.doubter.doubts(
                [(output, one) for output, one in derived if output is not None and one]
            )
            yield from (
                (output, next(doubts), one) if output is not None and one else (None, [], None)
                for output, one in derived
            )

    def _spans(self, command: Text, read: Text, skeleton: Skeleton | None) -> Iterator[ValueSpan]:
        """Where each value was said. Outside records, a value is a copied text, and its field is its slot's name."""
        if not skeleton or self.grammar.tokenizer.tokens == "line":
            return
        values = skeleton.fields
        if not self.grammar.records and any(part.rule is None for part in skeleton.parts):
            copied = {
                one.part: one for one in self.doubter.familiarity.fillings(skeleton) if one.part.rule is None
            }
            values = [field_of(one, skeleton) for one in copied.values()]
        if values:
            gaps = (
                self.grammar.tokenizer.gaps(read) if isinstance(read, str) else ["", *" " * (len(read) - 1)]
            )
            yield from spans_in(
                as_line(command), skeleton.words, gaps, sorted(values, key=lambda one: one[1])
            )

    def derivations(self, commands: Sequence[Text]) -> Iterable[tuple[str | None, Skeleton | None]]:
        found, marked = self._derivations(commands), self.doubter.read_words.marked
        return (
            (output, one and marked(one, command))
            for command, (output, one) in zip(commands, found, strict=True)
        )

    def _derivations(self, commands: Sequence[Text]) -> Iterable[tuple[str | None, Skeleton | None]]:
        if not self.grammar.records and (self.grammar.weights or len(commands) > FEW):
            return zip(
                self.grammar.parsers.solve_many(commands),
                self.grammar.parsers.skeletons(commands),
                strict=True,
            )
        return map(self._derived, commands)

    def _derived(self, command: Text) -> tuple[str | None, Skeleton | None]:
        try:
            parse = self.grammar.parsed(command)
        except SolveError:
            return None, None
        if self.grammar.records:
            return parse.output, of_record(parse, self.grammar.tokenizer.gaps(command), self.grammar.records)
        return parse.output, of_parse(self.grammar, parse)

    def _cause(self, command: Text) -> str:
        try:
            self.grammar.parsed(command)
        except SolveError as error:
            return str(error)
        return "there is no output"

    def _weighed(self, doubts: Sequence[Doubt]) -> tuple[float, tuple[str, ...]]:
        """The confidence, and the texts of the doubts that lower it noticeably, the gravest first."""
        if self._lacks_evidence:  # any figure above 0 could be more than the evidence would have given
            return 0.0, (*(doubt.text for doubt in doubts), str(self.general_doubt))
        if not (doubts or self.grammar.experience):
            return 1.0, ()
        penalties = {kind: self.odds[kind] * amount for kind, amount in amounts(doubts).items()}
        said = [doubt for doubt in doubts if penalties[doubt.kind] >= _SLIGHT]
        texts = [doubt.text for doubt in sorted(said, key=lambda doubt: -penalties[doubt.kind])]
        several = {
            doubt.kind if doubt.kind == "new-word" else doubt for doubt in said if doubt.kind != "combination"
        }
        further = _FURTHER * max(len(several) - 2, 0) * self._was_never_wrong
        confidence = round(_chance(self.odds[BASE] - sum(penalties.values()) - further), 3)
        return confidence, (*texts, *filter(None, [self.general_doubt]))


def _read_as(words: tuple[str, str]) -> Doubt:
    """The doubt that one word was read as another. It counts twice if an encoder chose it, and not its spelling."""
    typed, meant = words
    is_typo = Speller([meant.casefold()]).meant(typed.casefold())
    return Doubt(TYPO, f"{quoted(typed)} was read as {quoted(meant)}", 1.0 if is_typo else 2.0)


def _is_learned(grammar: RuleSet) -> bool:
    return bool(grammar.history) or any(rule.support is not None for rule in grammar.listed_rules)


def _chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
