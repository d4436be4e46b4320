"""Edits to the lexicon: the value and the category of a word, read off the examples that come out wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from mirage.grammar.rules import Primitive
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.holes import HOLE, fill, fill_together, fill_with_numbers
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.scoring import ROUNDING, Score
from mirage.parsing.kernels import PRIMITIVE
from mirage.values.decimals import NUMERAL

_WITNESSES = 6  # wrong examples consulted for each word
_TRIED = 3  # meanings, of those that they suggest
_JUDGES = 60  # examples that choose among these
_TOGETHER = 3  # unknown words in one example
_CURED = 0.5  # of a modifier's examples must come right once it is a primitive, for the rest to be looked at

Sense = tuple[str, str | None]  # a word's text and category


def mend_words(editor: Editor) -> None:
    """Give each word that is no modifier the meaning that explains most of its examples."""
    examples, grammar = editor.examples, editor.grammar
    seen = np.unique(examples.inputs.take(editor.best.wrong).flat)
    words = [word for word in examples.spell(seen) if word not in grammar.modifiers]
    words = [word for word in words if not (editor.computing and NUMERAL.fullmatch(word))]
    gains = _better_primitives(editor, editor.best, words)
    ranked = sorted(gains, key=lambda primitive: -gains[primitive])
    # Two words may each claim the same examples, so a word that shares any with a better one waits.
    claimed, chosen = np.zeros(len(examples), np.bool_), []
    for primitive in ranked:
        rows = examples.rows_with(primitive.phrase[0])
        rows = rows[~editor.best.right[rows]]
        if 2 * claimed[rows].sum() < len(rows):
            chosen.append(primitive)
            claimed[rows] = True
    while chosen and not editor.offer(_with(grammar, chosen)):
        del chosen[len(chosen) // 2 :]
    if not chosen and not grammar.copy_through and (together := _read_together(editor)):
        editor.offer(_with(grammar, together))


def _read_together(editor: Editor) -> list[Primitive]:
    """Values for unknown words that only come two or three to an example."""
    examples, grammar, found = editor.examples, editor.grammar, dict[str, Primitive]()
    for row in editor.shortest(editor.best.wrong, _JUDGES).tolist():
        command = examples.command(row)
        unknown = sorted(set(command) - grammar.vocabulary - found.keys())
        if 1 < len(unknown) <= _TOGETHER:
            known = grammar.with_primitives(found.values())
            typings: list[dict[str, str]] = [{}, *({w: name} for w in unknown for name in grammar.categories)]
            for names in typings:
                holes = {word: names.get(word) for word in unknown}
                if values := fill_together(known, editor.scorer, command, holes, examples.texts[row]):
                    found |= {
                        word: _primitive(editor, word, (text, holes[word])) for word, text in values.items()
                    }
                    break
    return list(found.values())


def demote_modifiers(editor: Editor) -> None:
    """Make a modifier an ordinary word, where the schemas that serve other words can serve it too."""
    for word in sorted(editor.grammar.modifiers):
        own = [schema for schema in editor.grammar.schemas if word in schema.words]
        if not own or any(schema.fixed for schema in own) or editor.stopped():
            continue
        base, rows = editor.grammar.without(own).settled(), editor.examples.rows_with(word)
        judges = editor.any_of(rows[editor.best.right[rows]], _WITNESSES)
        votes = _votes(editor, base, {word: judges.tolist()})[word]
        for meaning, count in votes.most_common(_TRIED):
            if count > _CURED * len(judges) and word in editor.grammar.modifiers:
                # The commands would cost less with the modifier, but only by ruling out what the corpus lacks.
                changed = _with(base, [_primitive(editor, word, meaning)])
                editor.adopt(
                    editor.scorer.score_below(changed, editor.best.bits - ROUNDING, like=editor.best)
                )


def _better_primitives(editor: Editor, score: Score, words: Iterable[str]) -> dict[Primitive, float]:
    """For each word that has one, a better primitive, and about how many bits it saves."""
    examples, scorer, grammar = editor.examples, editor.scorer, score.grammar
    witnesses = {}
    for word in words:
        if not ((known := grammar.lexicon.get((word,))) and known.fixed):
            rows = examples.rows_with(word)
            witnesses[word] = editor.shortest(rows[~score.right[rows]], _WITNESSES).tolist()
    gains, votes, program = {}, _votes(editor, grammar, witnesses), scorer.table.program(grammar)
    for word, meanings in votes.items():
        if editor.stopped():
            break
        known, number = grammar.lexicon.get((word,)), examples.numbers[word]
        rows = editor.any_of(examples.rows_with(word), _JUDGES)
        before, share = program.words[number, PRIMITIVE], len(rows) / len(examples.rows_with(word))
        options = [_primitive(editor, word, meaning) for meaning in meanings]
        now = float(scorer.misses[rows[~score.right[rows]]].sum()) + share * _bits(editor, known)
        best, chosen = now - ROUNDING, None
        for option in sorted(
            options, key=partial(_doubt, dict(zip(options, meanings.values(), strict=True)), known)
        )[:_TRIED]:
            program.words[number, PRIMITIVE] = scorer.table.number(option)
            size = share * _bits(editor, option)
            bits = size + scorer.error(program, rows, best - size)
            if bits < best:
                best, chosen = bits - ROUNDING, option
        program.words[number, PRIMITIVE] = before
        if chosen:
            gains[chosen] = (now - best) / share
    return gains


def _doubt(votes: dict[Primitive, int], known: Primitive | None, option: Primitive) -> tuple[int, bool, bool]:
    """A sort key for a word's possible primitives: more votes first, then an unchanged value, then no category."""
    return -votes[option], known is not None and option.value != known.value, bool(option.categories)


def _votes(editor: Editor, grammar: Hypothesis, witnesses: dict[str, list[int]]) -> dict[str, Counter[Sense]]:
    """The meanings that would make each word's examples right."""
    examples, asked = editor.examples, [(word, row) for word, rows in witnesses.items() for row in rows]
    commands = {row: examples.command(row) for _, row in asked}
    frames = [tuple(HOLE if other == word else other for other in commands[row]) for word, row in asked]
    votes: dict[str, Counter[Sense]] = defaultdict(Counter)
    targets = [examples.texts[row] for _, row in asked]
    for frame, category, text in fill(grammar, editor.scorer, frames, targets):
        votes[asked[frame][0]][text, category] += 1
    if grammar.computes:
        for frame, text in fill_with_numbers(grammar, editor.scorer, frames, targets):
            votes[asked[frame][0]][text, None] += 1
    return votes


def _primitive(editor: Editor, word: str, meaning: Sense) -> Primitive:
    text, category = meaning
    value = (word,) if text == word else editor.solver.read(text)
    return Primitive((word,), value, frozenset(() if category is None else (category,)))


def _bits(editor: Editor, primitive: Primitive | None) -> float:
    if primitive is None or editor.grammar.copies(primitive):
        return 0.0
    return editor.scorer.prior.rule_bits(primitive, editor.grammar.copy_through)


def _with(grammar: Hypothesis, primitives: list[Primitive]) -> Hypothesis:
    changed = grammar.with_primitives(primitives)
    return replace(changed, primitives=tuple(p for p in changed.primitives if not grammar.copies(p)))
