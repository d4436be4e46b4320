"""The rows that are blank or in doubt, in groups, and the few whose answers would settle most of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple

from mirage.filling.answers import RowAnswer
from mirage.filling.form import ColumnForm
from mirage.filling.programs import shape

_MOST_QUESTIONS = 3  # each answer changes the rule, and so which rows are worth asking about


class DoubtGroup(NamedTuple):
    """Rows with one cause, whose inputs have one shape."""

    cause: str
    rows: list[int]


class Question(NamedTuple):
    """A row to answer, and how many rows, itself among them, are in doubt in the same way."""

    row: int
    settles: int


def groups_of(form: ColumnForm, entries: Mapping[int, RowAnswer]) -> list[DoubtGroup]:
    """The groups of rows that have notes, from the largest down."""
    rows = defaultdict[tuple[str, str], list[int]](list)
    for row, entry in entries.items():
        if entry.note:
            rows[entry.cause, shape(form.questions.get(row, ""))].append(row)
    groups = (DoubtGroup(cause, sorted(some)) for (cause, _), some in rows.items())
    return sorted(groups, key=lambda group: (-len(group.rows), group.rows[0]))


def questions_of(
    form: ColumnForm, entries: Mapping[int, RowAnswer], skipped: Collection[int] = ()
) -> list[Question]:
    """The rows most worth answering, the best first, and none that is like a `skipped` one.

    An answer decides between the rule and a rival for all the rows on which the two differ. Where no rival differs,
    it speaks for the rows of its shape.
    """
    alike = defaultdict[Hashable, list[int]](list)
    for row, text in form.questions.items():
        if (entry := entries[row]).note:
            alike[entry.dissent or shape(text)].append(row)
    waiting = {key: rows for key, rows in alike.items() if set(skipped).isdisjoint(rows)}
    questions: list[Question] = []
    while waiting and len(questions) < _MOST_QUESTIONS:
        settled = {key: _settled_by(key, waiting) for key in waiting}
        counts = {key: sum(len(waiting[other]) for other in others) for key, others in settled.items()}
        best = max(counts, key=counts.__getitem__)
        questions.append(Question(_typical(waiting[best], form), counts[best]))
        waiting = {key: rows for key, rows in waiting.items() if key not in settled[best]}
    return questions


def _settled_by(key: Hashable, keys: Collection[Hashable]) -> list[Hashable]:
    """The keys that an answer for `key` settles: a shape itself, or each set of rivals within its own.

    >>> _settled_by((0, 2), [(0,), (0, 1), (0, 2), "<Aa>"])
    [(0,), (0, 2)]
    """
    if not isinstance(key, tuple):
        return [key]
    return [other for other in keys if isinstance(other, tuple) and set(other) <= set(key)]


def _typical(rows: list[int], form: ColumnForm) -> int:
    """The first of the rows whose input has the commonest shape."""
    shapes = [shape(form.questions[row]) for row in rows]
    return rows[shapes.index(Counter(shapes).most_common(1)[0][0])]
