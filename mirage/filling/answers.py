"""The answer for each open row of a column, with its confidence and its note."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from mirage.corpus.marks import COULD_BE, IN_DOUBT, NO_ANSWER
from mirage.filling.form import ColumnForm, Inherited
from mirage.filling.grid import with_bars
from mirage.filling.rivals import compared
from mirage.filling.rules import ColumnRules
from mirage.trust.answers import CONFIDENT, Answer, describe_doubts
from mirage.values.strings import SEPARATOR

_MOST_RIVALS = 3  # other answers in one note
_MOST_NOTE_LENGTH = 500
_EVEN = 0.5  # the most confidence that an answer with a rival can have

UNSOLVED, DISPUTED, UNLIKE = "the rule has no answer", "other rules fit too", "unlike the given rows"

Misfit = Callable[[str], str]  # why a text cannot be written in the column, or "" if it can


class RowAnswer(NamedTuple):
    """`output` is None for a row that stays blank. `note` gives the reason, or the doubts about an answer.

    `cause` is the note in words that many rows share. `dissent` has the numbers of the rivals that answer otherwise.
    """

    output: str | None
    note: str = ""
    confidence: float | None = None
    cause: str = ""
    dissent: tuple[int, ...] = ()


class Judged(NamedTuple):
    """An answer with the doubts that only the search and the table can raise."""

    answer: Answer
    cause: str = UNLIKE
    dissent: tuple[int, ...] = ()


def answer_rows(
    form: ColumnForm,
    rules: ColumnRules | None,
    min_confidence: float,
    misfit: Misfit | None,
    progress: Callable[[int, int], object] | None,
) -> dict[int, RowAnswer]:
    """An entry for each open row. `rules` may be None if every one has an obstacle.

    Each distinct input is answered once. `progress` is told how many are done, and of how many.
    """
    entries = {
        index: RowAnswer(None, NO_ANSWER + row.obstacle, cause=row.obstacle)
        for index, row in form.open.items()
        if row.obstacle
    }
    if rules is None:
        return entries
    general_doubt = rules.grammar.answerer.general_doubt
    texts = list(dict.fromkeys(form.questions.values()))
    inheriting = form.inherited.keys() & form.questions.keys()
    judged: dict[str, Judged] = {}  # only those that are needed again
    needed, usual = {form.questions[row] for row in inheriting}, dict[str, RowAnswer]()
    for batch in compared(rules, texts):
        for text, answer, others in batch:
            one = _judged(text, answer, others, form, rules, misfit)
            usual[text] = _entry(one, general_doubt, min_confidence)
            if text in needed:
                judged[text] = one
        if progress:
            progress(len(usual), len(texts))
    entries |= {row: usual[text] for row, text in form.questions.items()}
    for row in inheriting:
        one = _inheriting(judged[form.questions[row]], form.inherited[row])
        entries[row] = _entry(one, general_doubt, min_confidence)
    return entries


def _judged(
    text: str,
    answer: Answer,
    others: Mapping[int, str],
    form: ColumnForm,
    rules: ColumnRules,
    misfit: Misfit | None,
) -> Judged:
    if (output := answer.output) is None:
        return Judged(answer, UNSOLVED)
    if SEPARATOR in output and len(form.inputs) > 1:
        return Judged(Answer(None, 0.0, ("the rule would only copy the row",)), UNSOLVED)
    if misfit and (cause := misfit(form.kind.cell(output).text)):
        return Judged(Answer(None, 0.0, (cause,)), "the answer does not fit the column")
    if rules.given.get(text) == output:  # a given row vouches for it, however little the rule does
        return Judged(Answer(output, max(answer.confidence, CONFIDENT)))
    if flaw := rules.flaw_in(text, output):
        return Judged(Answer(None, 0.0, (flaw,)), UNSOLVED)
    if dissent := tuple(sorted(others)):
        differing = [f'"{other}"' for other in dict.fromkeys(map(others.get, dissent))]
        doubt = COULD_BE + " or ".join(differing[:_MOST_RIVALS])
        return Judged(_doubted(answer, _EVEN, doubt), DISPUTED, dissent)
    if doubt := rules.doubt_about(text, output) or (output and form.kind.doubt(output)):
        return Judged(_doubted(answer, _EVEN, doubt), doubt)
    return Judged(answer)


def _inheriting(one: Judged, inherited: Inherited) -> Judged:
    if one.answer.output is None:
        return one
    cause = inherited.doubt if inherited.doubt and one.cause == UNLIKE else one.cause
    return one._replace(answer=_doubted(one.answer, *inherited), cause=cause)


def _entry(one: Judged, general_doubt: str | None, min_confidence: float) -> RowAnswer:
    answer, cause, dissent = one
    if answer.output is None:
        return RowAnswer(None, _one_line(NO_ANSWER + answer.doubts[0]), None, cause)
    own = [doubt for doubt in answer.doubts if doubt != general_doubt]
    if answer.confidence < min_confidence:
        note = _one_line(f"{NO_ANSWER}refused at {describe_doubts(answer)}")
        return RowAnswer(
            None, note, answer.confidence, cause if own else "the confidence is too low", dissent
        )
    if own and answer.confidence < CONFIDENT:
        return RowAnswer(
            answer.output, _one_line(IN_DOUBT + "; ".join(own)), answer.confidence, cause, dissent
        )
    return RowAnswer(answer.output, "", answer.confidence)


def _doubted(answer: Answer, most: float, doubt: str) -> Answer:
    return Answer(answer.output, min(answer.confidence, most), (*filter(None, [doubt]), *answer.doubts))


def _one_line(note: str) -> str:
    line = with_bars(note[:_MOST_NOTE_LENGTH])
    if not line.isprintable():
        line = "".join(mark if mark.isprintable() else " " for mark in line)
    return line + "…" * (len(note) > _MOST_NOTE_LENGTH)
