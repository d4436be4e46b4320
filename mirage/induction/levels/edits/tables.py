"""The edit that adds a lookup: a schema whose result follows from its argument by no rule.

110 t1 -> 110 111        $x t1 -> $x ${t1($x[-1])}
011 t1 -> 011 010
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import cast

import numpy as np

from mirage.grammar.rules import OPEN, Pattern, Schema
from mirage.induction.levels.edits.candidates import Freedom, Instance, by_pattern
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.levels import best_placed
from mirage.induction.levels.scoring import ROUNDING
from mirage.induction.synthesis.margins import shared_margins
from mirage.values.expressions import OUTPUT, Call, Table
from mirage.values.operators import OPERATORS
from mirage.values.slices import Ref
from mirage.values.templates import template_of
from mirage.values.text import Tokens, read_text, render

_WINDOW = 400  # wrong examples
_FEWEST = 4  # entries in a table; and examples that each key must occur in, or the table only lists examples
# patterns that are tried in a pass; and different words in a slot that a table may serve
_PATTERNS, _MOST_KEYS = 30, 64
_MOST_PASSES = 4  # over the wrong examples
_ARGUMENT = "\0"


def add_tables(editor: Editor) -> None:
    """Add a table for each pattern of one slot that needs one, or complete the one that it has."""
    start = editor.best
    _add(editor)
    entries = sum(len(table.entries) for table in editor.grammar.all_tables)
    if 2 * entries > editor.best.right.sum() - start.right.sum():  # they only list the examples
        editor.adopt(start)


def _add(editor: Editor) -> None:
    for _ in range(_MOST_PASSES):
        before = editor.best
        groups = by_pattern(editor, editor.shortest(editor.best.wrong, _WINDOW), Freedom.PLAIN)
        unary = [pattern for pattern in groups if pattern.count(OPEN) == 1 and _is_closed(groups[pattern])]
        for pattern in sorted(unary, key=lambda pattern: (len(pattern), -len(groups[pattern])))[:_PATTERNS]:
            focus = np.unique([one.row for one in groups[pattern] if not editor.best.right[one.row]])
            old = [s for s in editor.grammar.schemas if s.pattern == pattern and not s.fixed]
            for schema in _lookups(editor, pattern, groups[pattern], old) if len(focus) else ():
                base, bound = editor.grammar.without(old), editor.best.bits - ROUNDING
                if editor.adopt(best_placed(editor, base, [schema], focus, bound)):
                    break
        if editor.best is before:
            return


def _is_closed(instances: Sequence[Instance]) -> bool:
    """Whether a slot holds few different words: a table of many would be the lexicon's work."""
    return len({one.fillers[0].text.rpartition(" ")[2] for one in instances}) <= _MOST_KEYS


def _lookups(
    editor: Editor, pattern: Pattern, instances: Sequence[Instance], old: Sequence[Schema]
) -> Iterator[Schema]:
    """Schemas for a pattern that look up their argument in a table. Where the argument is copied, its last word is
    the first key to try, since the slot's own rule added that.
    """
    cases = [(one.fillers[0].text, one.output) for one in instances]
    known = next((c.function for s in old for c in s.calls if isinstance(c.function, Table)), None)
    cases += [
        (key, render(cast(Tokens, old[0].apply([read_text(key)])))) for key in (known.values if known else ())
    ]
    copied = 2 * sum(output.startswith(f"{text} ") for text, output in cases) > len(cases)
    cases = [(text, output.replace(text, _ARGUMENT, copied)) for text, output in cases]
    before, after = shared_margins([output for _, output in cases])
    for key in (Ref(0, -1), Ref(0, 0, 1)) if _ARGUMENT in before else (Ref(0),):
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for text, output in cases:
            votes[render(key.evaluate(read_text(text)))][output[len(before) : len(output) - len(after)]] += 1
        entries = {k: read_text(max(v, key=v.__getitem__)) for k, v in votes.items() if _is_common(editor, k)}
        if len(entries) >= _FEWEST and not any(_ARGUMENT in render(value) for value in entries.values()):
            table = Table(known.name if known else _name(editor, pattern), tuple(sorted(entries.items())))
            start = [Ref(0), before[1:]] if before.startswith(_ARGUMENT) else [before]
            yield Schema(pattern, template_of([*start, Call(table, (key,)), after]))


def _is_common(editor: Editor, key: str) -> bool:
    examples = editor.examples
    number = examples.numbers.get(key, 0)
    return bool(number and max(examples.word_counts[number], examples.token_counts[number]) >= _FEWEST)


def _name(editor: Editor, pattern: Pattern) -> str:
    """The pattern's rarest word, made into a name that nothing else has."""
    word = min((w for w in pattern if isinstance(w, str)), key=lambda w: len(editor.examples.rows_with(w)))
    stem = word if word.isidentifier() and word.isascii() else "table"
    taken = {OUTPUT, *OPERATORS, *(table.name for table in editor.grammar.all_tables)}
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}_{n}") not in taken)
