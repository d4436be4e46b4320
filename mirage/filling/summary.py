"""What became of a column, in a few plain lines: its rule, its counts, its doubts and the rows to answer."""

import re
from collections.abc import Callable, Iterator

from mirage.filling.grid import with_bars
from mirage.filling.pipeline import FilledColumn
from mirage.filling.questions import groups_of, questions_of
from mirage.grammar.spelling import counted
from mirage.grammar.writing import own_lines
from mirage.interface import Grammar

_RULE_LINES, _GROUPS = 6, 5  # that are shown
_WIDTH, _INPUT_WIDTH = 200, 60  # characters
_NOT_RULES = ("precedence", "history", "guards", "from examples", "categories", "cues", "skip")
_MARKS = re.compile(r"(  +@(?:fixed|support|weight)\b[^\"`]*)$")


def describe_rule(grammar: Grammar) -> list[str]:
    """The first of the lines in a grammar's file that say what it does."""
    lines, is_rule = [], False
    for line in filter(None, own_lines(grammar)):
        if not line.startswith(" "):
            is_rule = not line.startswith(_NOT_RULES)
        elif is_rule:
            lines.append(_cut(with_bars(_MARKS.sub("", line.strip())), _WIDTH))
    more = len(lines) - _RULE_LINES
    return [*lines[:_RULE_LINES], f"… and {more:,} more lines"] if more > 1 else lines


def describe_counts(filled: FilledColumn) -> Iterator[str]:
    form, entries, _ = filled
    shown = form.columns.shown
    done = sum(entries[row].output is not None for row in form.blanks)
    where = f"{shown(form.output)}, from {' and '.join(map(shown, form.inputs))}"
    yield f"Filled {done:,} of {counted(len(form.blanks), 'blank')} in {where}."
    if form.guesses.rows:
        changed = sum(not form.holds(row, entries[row].output) for row in form.redone)
        kept = counted(len(form.guesses.rows) - changed, "earlier answer")
        yield f"Kept {kept}{f' and changed {changed:,}' * bool(changed)}; those are never examples."


def describe_states(filled: FilledColumn) -> str:
    """The counts of rows with notes, such as `2 rows left blank, 1 row in doubt`; "" if there are none."""
    noted = [entry for entry in filled.entries.values() if entry.note]
    blank = sum(entry.output is None for entry in noted)
    counts = {"left blank": blank, "in doubt": len(noted) - blank}
    return ", ".join(f"{counted(count, 'row')} {state}" for state, count in counts.items() if count)


def describe_doubts(filled: FilledColumn, place: Callable[[int], str]) -> Iterator[str]:
    """The largest groups of rows with notes, and the rows to answer. `place` says where a row is."""
    form, entries, rules = filled
    groups = groups_of(form, entries)
    for cause, rows in groups[:_GROUPS]:
        like = f" like {shown_input(filled, rows[0])}" if rows[0] in form.questions else ""
        yield f"  {counted(len(rows), 'row')}{like} ({place(rows[0])}): {cause}"
    if rest := groups[_GROUPS:]:
        count = counted(sum(len(group.rows) for group in rest), "row")
        yield f"  … and {count} in {counted(len(rest), 'smaller group')}"
    if rules and rules.fit and (questions := questions_of(form, entries)):
        yield f"Answer {'these rows' if questions[1:] else 'this row'}, and fill again:"
        for row, settles in questions:
            yield f"  {place(row)}: {shown_input(filled, row)}" + f", for {settles:,} rows" * (settles > 1)


def shown_input(filled: FilledColumn, row: int) -> str:
    return repr(_cut(with_bars(filled.form.rows[row].input), _INPUT_WIDTH))


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
