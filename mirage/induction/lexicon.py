"""Reading primitives off the examples that a grammar gets wrong: new words, and exceptions that recur.

A phrase is given a hole as its value. Where the hole comes out, the target shows what belongs there:

    hop twice  gives  ▢ ▢,  and the target is  HOP HOP,  so  hop -> HOP
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from mirage.grammar import Grammar, Primitive
from mirage.grammar.kernels import SOLVED
from mirage.grammar.ragged import Ints
from mirage.grammar.rules import Words
from mirage.induction.scoring import Score, Scorer
from mirage.induction.task import Task

_HOLE = "\0hole "
_LOOKED_AT = 400  # examples, of the wrong and of the right
_SIZES = (1, 2, 3, 4)
_MOST_PHRASES = 24
_MOST_PASSES = 8


class LexiconProposer:
    name = "lexicon"

    def attempts(self, task: Task) -> int:
        return int(task.examples.values == "tokens" and len(task.wrong) > 0 and task.stale == 0)

    def propose(self, task: Task) -> Iterator[Grammar]:
        scorer = Scorer(task.examples)
        best = scorer.score(task.grammar)
        for step in (_new_words, _exceptions):
            for _ in range(_MOST_PASSES):
                before = best
                for primitives in step(best, scorer):
                    if task.stopped():
                        return
                    if primitives and (
                        better := scorer.score_below(_with(best.grammar, primitives), best.bits)
                    ):
                        best = better
                        yield best.grammar
                if best is before:
                    break


def _new_words(best: Score, scorer: Scorer) -> Iterator[list[Primitive]]:
    """All at once, from the examples that have just one."""
    examples, grammar = scorer.examples, best.grammar
    words = examples.spell(np.flatnonzero(examples.word_counts))
    unknown = [(word,) for word in words if (word,) not in grammar.lexicon and word not in grammar.modifiers]
    if unknown and not grammar.copy_through:
        yield _read_off(unknown, grammar, best.wrong[: 250 * _LOOKED_AT], scorer, least=1)


def _exceptions(best: Score, scorer: Scorer) -> Iterator[list[Primitive]]:
    """One at a time: phrases whose examples are mostly wrong."""
    examples, grammar = scorer.examples, best.grammar
    if not 0 < 2 * len(best.wrong) <= len(examples):
        return
    wrong, right = best.wrong[:_LOOKED_AT], np.flatnonzero(best.right)
    weight = max(
        1.0, len(right) * len(wrong) / len(best.wrong) / _LOOKED_AT
    )  # of a right example that is looked at
    rows: dict[Words, list[int]] = defaultdict(list)
    for row in wrong.tolist():
        for phrase in _phrases(examples[row].words):
            rows[phrase].append(row)
    fine = Counter(phrase for row in right[:_LOOKED_AT] for phrase in _phrases(examples[row].words))
    doubt = {phrase: int(examples.counts[rows[phrase]].sum()) - weight * fine[phrase] for phrase in rows}
    for phrase in sorted(rows, key=lambda phrase: (-doubt[phrase], len(phrase)))[:_MOST_PHRASES]:
        known = len(phrase) == 1 and phrase[0] in grammar.modifiers
        if doubt[phrase] > 0 and not known:
            yield _read_off(
                [phrase], grammar, np.array(rows[phrase]), scorer, least=1 if len(phrase) == 1 else 2
            )


def _phrases(words: Words) -> list[Words]:
    """The short runs of a command's words, and the whole."""
    runs = (words[start : start + size] for size in _SIZES for start in range(len(words) - size + 1))
    return list(dict.fromkeys([*runs, words] if words else ()))


def _read_off(
    phrases: Sequence[Words], grammar: Grammar, rows: Ints, scorer: Scorer, least: int
) -> list[Primitive]:
    """For each phrase, the value that most of these examples ask for, if at least `least` do."""
    examples, holes = scorer.examples, {f"{_HOLE}{number}": phrase for number, phrase in enumerate(phrases)}
    compiled = scorer.compile(_with(grammar, [Primitive(phrase, (hole,)) for hole, phrase in holes.items()]))
    names = list(compiled.symbols)
    votes: dict[Words, Counter[Words]] = defaultdict(Counter)
    for solved in compiled.run(examples.inputs, rows):
        for index in np.flatnonzero(solved.status == SOLVED).tolist():
            output, row = [names[token] for token in solved.values.row(index).tolist()], solved.chosen[index]
            if len(found := holes.keys() & output) == 1:
                hole = found.pop()
                if (value := filling(output, hole, cast(Words, examples[row].value))) is not None:
                    votes[holes[hole]][value] += int(examples.counts[row])
    winners = ((phrase, *values.most_common(1)[0]) for phrase, values in votes.items())
    return [Primitive(phrase, value) for phrase, value, count in winners if count >= least]


def filling(output: Sequence[str], hole: str, target: Words) -> Words | None:
    """The value that turns the output into the target, when put in each of its holes."""
    if hole not in output:
        return None
    holes, start = output.count(hole), output.index(hole)
    value = target[start : start + max(0, len(target) - len(output) + holes) // holes]
    filled = tuple(token for item in output for token in (value if item == hole else (item,)))
    return value if filled == target else None


def _with(grammar: Grammar, primitives: list[Primitive]) -> Grammar:
    """The grammar with these primitives, each in the place and the categories of any for its phrase."""
    lexicon = dict(grammar.lexicon)
    for new in primitives:
        old = lexicon.get(new.phrase, new)
        lexicon[new.phrase] = old if old.fixed else replace(old, value=new.value)
    return replace(grammar, primitives=tuple(lexicon.values()))
