"""`mirage.fill`: completing a column of a pandas or Polars data frame."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mirage.corpus.header import Head
from mirage.corpus.marks import find_marks
from mirage.corpus.names import listed
from mirage.corpus.table import TextTable
from mirage.errors import CorpusError, MirageError
from mirage.files import StrPath
from mirage.filling.columns import Columns, with_output
from mirage.filling.edits import edits_of, placed_marks
from mirage.filling.pipeline import FilledColumn, Filler
from mirage.filling.questions import questions_of
from mirage.filling.summary import describe_counts, describe_doubts, describe_rule, describe_states
from mirage.interface import Grammar
from mirage.notebook import render

if TYPE_CHECKING:
    import narwhals as nw

    from mirage.filling.frame_grid import ColumnType

_SHOWN_ROWS = 10
# The command's advice, and the same for a caller of `fill`.
_ADVICE = {
    "--input-column, once for each": "`inputs`",
    "--input-column once": "`inputs` one",
    "-g GRAMMAR": "`grammar`",
}


@dataclass(frozen=True, eq=False, repr=False)
class FilledFrame:
    """`table` is the completed frame, and `grammar` the rule.

    `confidence` and `doubts` are series beside it, which are missing in a given row. `questions` are the positions of
    the rows whose answers would settle most doubts.
    """

    table: Any
    grammar: Grammar
    confidence: Any
    doubts: Any
    questions: list[int]
    warnings: tuple[str, ...]
    _filled: FilledColumn = field(kw_only=True)

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield from describe_counts(self._filled)
        yield "The rule:"
        yield from (f"  {line}" for line in describe_rule(self.grammar))
        if states := describe_states(self._filled):
            yield f"{states}:"
            yield from describe_doubts(self._filled, lambda row: f"position {row - 1}")
        yield from (f"Warning: {warning}" for warning in self.warnings[:_SHOWN_ROWS])

    def _repr_html_(self) -> str:
        """The summary, and some answers: first those to the questions."""
        form, entries, _ = self._filled
        shown = list(dict.fromkeys([*(position + 1 for position in self.questions), *entries]))[:_SHOWN_ROWS]
        return render(
            "filling/frames.html",
            lines=list(self._lines()),
            names=[form.columns.names[column] for column in (*form.inputs, form.output)],
            rows=[(r - 1, [form.columns.table.cell(r, c) for c in form.inputs], entries[r]) for r in shown],
        )


def fill(
    frame: Any,
    output: Hashable,
    inputs: Hashable | Sequence[Hashable] | None = None,
    *,
    grammar: Grammar | StrPath | None = None,
    min_confidence: float = 0.0,
    marks: bool = False,
    **options: Any,
) -> FilledFrame:
    """Complete the column `output` of a pandas or Polars frame from the rows in which it is given.

    inputs: the columns that it is made from. By default they are found.
    grammar: answer with this grammar, or its file, and learn nothing. `output` may then be a new column.
    min_confidence: leave a row missing if its answer's confidence is below this.
    marks: add the columns that the command adds, by which a later call tells corrections from its own answers.
    options: those of `mirage.induce`.
    """
    import narwhals as nw

    from mirage.filling.frame_grid import ColumnType, FrameGrid

    given = _as_frame(frame)
    if not isinstance(min_confidence, int | float) or not 0 <= min_confidence <= 1:
        raise MirageError(f"min_confidence is a number from 0 to 1, not {min_confidence!r}")
    grammars = [] if grammar is None else [grammar if isinstance(grammar, Grammar) else Grammar.load(grammar)]
    grid = FrameGrid.of(given, output)
    columns = _columns(grid.table, given.columns, output, inputs, may_add=bool(grammars))
    is_new = output not in given.columns
    type = ColumnType("text", str) if is_new else ColumnType.of(given.get_column(output))  # type: ignore[arg-type]
    warnings: list[str] = []
    filler = Filler(warnings.extend, options, min_confidence, type.misfit, needs_rules=True)
    try:
        (filled,) = filler.fill(grid, columns, grammars)
    except CorpusError as error:
        raise _reworded(error) from None
    assert filled.rules
    table = _edited(given, output, filled, type, marks)
    entries = [filled.entries.get(row) for row in columns.rows]
    return FilledFrame(
        table.to_native(),
        filled.rules.grammar,
        _series(given, "confidence", [one and (one.confidence or 0.0) for one in entries], nw.Float64),
        _series(given, "doubts", [one and one.note for one in entries], nw.String),
        [row - 1 for row, _ in questions_of(filled.form, filled.entries)],
        tuple(warnings),
        _filled=filled,
    )


def _as_frame(frame: Any) -> "nw.DataFrame[Any]":
    import narwhals as nw

    try:
        found: nw.DataFrame[Any] = nw.from_native(frame, eager_only=True)
    except (TypeError, ValueError) as error:
        cause = f"fill takes a pandas or Polars DataFrame with distinct column names, not this {type(frame).__name__}"
        raise MirageError(f"{cause}; collect or compute a lazy one first") from error
    if not len(found):
        raise CorpusError("the frame has no rows")
    return found


def _columns(table: TextTable, keys: Sequence[Any], output: Any, inputs: Any, may_add: bool) -> Columns:
    wanted = [] if inputs is None else [inputs] if isinstance(inputs, str | int) else list(inputs)
    names, rows = tuple(table.row(0)), range(1, table.height)
    if missing := [name for name in (*wanted, *[output] * (not may_add)) if name not in keys]:
        raise CorpusError(f"there is no column {missing[0]!r}; the columns are {listed(names)}", table.source)
    chosen = list(map(keys.index, wanted))
    marks = find_marks(table, names, rows, range(len(names)), may_be_blanks=True)
    if output not in keys:
        names, keys = (*names, str(output)), [*keys, output]
    columns = Columns(table, Head(1, names), rows, names, marks, chosen)
    return with_output(columns, str(keys.index(output) + 1), may_add=False)


def _reworded(error: CorpusError) -> CorpusError:
    cause = error.cause
    for flag, argument in _ADVICE.items():
        cause = cause.replace(flag, argument)
    return CorpusError(cause, error.source, error.line)


def _edited(
    frame: "nw.DataFrame[Any]", output: Any, filled: FilledColumn, type: "ColumnType", adds_marks: bool
) -> "nw.DataFrame[Any]":
    """The frame with the answers. Marks that it has are kept true, or its new answers would pass for corrections."""
    import narwhals as nw

    from mirage.filling.frame_grid import with_values

    (marks,) = placed_marks([filled])
    keys, texts = frame.columns, dict[int, dict[int, str]]()
    for (row, column), cell in edits_of(filled, marks).items():
        texts.setdefault(column, {}).update({row - 1: cell.text} if row else {})
    answers = {
        at: type.value(text) if text else None for at, text in texts.get(filled.form.output, {}).items()
    }
    answers |= {row - 1: type.value("") for row, entry in filled.entries.items() if entry.output == ""}
    frame = with_values(frame.clone(), output, answers, nw.String)
    for column, header in sorted(marks.headers.items()) if adds_marks or filled.form.guesses.marks else ():
        name = keys[column] if column < len(keys) else header
        read, dtype = (float, nw.Float64) if column == marks.confidence else (str, nw.String)
        old = filled.form.columns.table.cell
        cells = {at: old(at + 1, column) for at in range(len(frame))} | texts.get(column, {})
        values = [read(text) if text else None for text in cells.values()]
        frame = frame.with_columns(nw.new_series(name, values, dtype, backend=frame.implementation))
    return frame


def _series(frame: "nw.DataFrame[Any]", name: str, values: list[Any], dtype: Any) -> Any:
    """A series of the frame's library, with the frame's index if it has one."""
    import narwhals as nw

    series = nw.new_series(name, values, dtype, backend=frame.implementation)
    return frame.with_columns(series).get_column(name).to_native()
