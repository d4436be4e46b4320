"""The answer for each blank of a column, with its confidence and its note."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mirage.corpus.cells import fits_a_workbook
from mirage.corpus.marks import COULD_BE, EMPTY_OUTPUT, IN_DOUBT, NO_ANSWER
from mirage.filling.form import Form
from mirage.filling.rules import Rules
from mirage.trust.answers import CONFIDENT, Answer, describe_doubts

_MOST_RIVALS = 3  # other answers in one note
_MOST_NOTE_LENGTH = 500
_EVEN = 0.5  # the most confidence that an answer with a rival can have


class Entry(NamedTuple):
    """`output` is None for a row that stays blank, and `note` then gives the reason."""

    output: str | None
    note: str = ""
    confidence: float | None = None


def answer_blanks(
    form: Form, rules: Rules | None, to_workbook: bool, min_confidence: float
) -> dict[int, Entry]:
    """An entry for each blank row. `rules` may be None if every one has an obstacle."""
    entries = {i: Entry(None, NO_ANSWER + row.obstacle) for i, row in form.blanks.items() if row.obstacle}
    if rules is None:
        return entries
    general_doubt = rules.grammar.answerer.general_doubt
    for row, answer in _answers(form, rules):
        if answer.output is None:
            entry = Entry(None, NO_ANSWER + answer.doubts[0])
        elif to_workbook and not fits_a_workbook(answer.output):
            entry = Entry(None, f"{NO_ANSWER}the output is too long for a cell, or holds a control character")
        elif answer.confidence < min_confidence:
            entry = Entry(None, f"{NO_ANSWER}refused at {describe_doubts(answer)}", answer.confidence)
        else:
            own = [doubt for doubt in answer.doubts if doubt != general_doubt]
            note = IN_DOUBT + "; ".join(own) if own and answer.confidence < CONFIDENT else ""
            entry = Entry(answer.output, note, answer.confidence)
        entries[row] = entry._replace(note=_one_line(entry.note))
    return entries


def _answers(form: Form, rules: Rules) -> Iterator[tuple[int, Answer]]:
    """The grammar's answers, with the doubts that only the search and the table can raise."""
    texts = {index: row.input for index, row in form.blanks.items() if not row.obstacle}
    if not (inputs := list(texts.values())):
        return
    rivals = (rival.solve_many(inputs) for rival in rules.rivals)
    for row, answer, *others in zip(texts, rules.grammar.answer_many(inputs), *rivals, strict=True):
        if (output := answer.output) is not None:
            if inherited := form.inherited.get(row):
                answer = _doubted(answer, *inherited)
            if doubt := _doubt(texts[row], output, others, rules) or form.kind.doubt(output):
                answer = _doubted(answer, _EVEN, doubt)
        yield row, answer


def _doubt(text: str, output: str, others: Sequence[str | None], rules: Rules) -> str:
    if differing := [f'"{other}"' for other in dict.fromkeys(others) if other not in (None, output)]:
        return COULD_BE + " or ".join(differing[:_MOST_RIVALS])
    if output == text and not rules.may_copy:
        return "the input is unchanged, as it is in no given row"
    return rules.doubt if output else EMPTY_OUTPUT


def _doubted(answer: Answer, most: float, doubt: str) -> Answer:
    return Answer(answer.output, min(answer.confidence, most), (*filter(None, [doubt]), *answer.doubts))


def _one_line(note: str) -> str:
    line = "".join(mark if mark.isprintable() else " " for mark in note[:_MOST_NOTE_LENGTH])
    return line + "…" * (len(note) > _MOST_NOTE_LENGTH)
