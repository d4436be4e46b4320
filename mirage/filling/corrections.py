"""Finding the user's corrections among earlier answers that have no copy, by answering their rows again."""

from collections import Counter
from typing import NamedTuple

from mirage.filling.form import ColumnForm
from mirage.filling.rules import ColumnRules


class Differences(NamedTuple):
    """The rows that hold something other than what the rules give.

    Those that are `corrected` had the confidence of others, most of which the rules do give. For the `unclear`, it
    may be the rules that have changed.
    """

    corrected: list[int]
    unclear: list[int]


def compare_guesses(form: ColumnForm, rules: ColumnRules) -> Differences:
    shares = {row: share for row, share in form.guesses.uncopied.items() if not form.rows[row].obstacle}
    answers = rules.grammar.solve_many([form.rows[row].input for row in shares]) if shares else []
    differing = [
        row
        for row, answer in zip(shares, answers, strict=True)
        if answer is None or form.kind.cell(answer).text != form.kind.cell(form.rows[row].output).text
    ]
    total, changed = Counter(shares.values()), Counter(shares[row] for row in differing)
    is_rare = {share: 2 * count < total[share] for share, count in changed.items()}
    return Differences(
        [row for row in differing if is_rare[shares[row]]],
        [row for row in differing if not is_rare[shares[row]]],
    )
