"""Targets on short exports: the solved tasks whose rule runs as SQL or as a formula, and the lines of its Python."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from statistics import median

import pandas as pd
from common import DATA
from targets_table import Figure, Row, at_most, share

import mirage
from mirage.filling.form import SAYS_EMPTY
from mirage.grammar.writing import count_table_lines
from mirage.report import to_formula, to_python, to_sql

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for `engines` and `solvers`

MOST_EXAMPLES = 5  # that a task is given; it keeps a row to be tested on
QUICK_STEP = 6  # with --quick, one in so many tasks
MOST_LINES = 40


def tasks():
    """The distinct examples of each task, as cells and an output."""
    for path in sorted([*DATA.glob("strings/*.jsonl"), *DATA.glob("tables/*.jsonl")]):
        for line in path.read_text(encoding="utf-8").splitlines():
            examples = json.loads(line)["examples"]
            yield list(dict.fromkeys(((a,) if isinstance(a, str) else tuple(a), b) for a, b in examples))


def solved(task):
    """The grammar and all the task's rows, if it gets right each row that it did not learn from."""
    rows, given = [cells for cells, _ in task], min(MOST_EXAMPLES, len(task) - 1)
    names = [f"in{at}" for at in range(len(rows[0]))]
    with suppress(mirage.MirageError):
        if len(names) == 1:
            grammar = mirage.induce([(text, output) for (text,), output in task[:given]]).grammar
        else:
            frame = pd.DataFrame(rows, columns=names)
            frame["out"] = [(out or SAYS_EMPTY) if at < given else None for at, (_, out) in enumerate(task)]
            grammar = mirage.fill(frame, "out", names).grammar
            rows = [tuple(row[names.index(name)] for name in grammar.columns) for row in rows]
        if answers(grammar, rows[given:]) == [output for _, output in task[given:]]:
            return grammar, rows
    return None


def commands(grammar, rows):
    return rows if grammar.columns else [text for (text,) in rows]


def answers(grammar, rows):
    return grammar.solve_many(commands(grammar, rows))


def engine_row(name, export, run, found, least):
    """A task counts if the engine gives the grammar's answer on each of its rows."""
    jobs, expected = [], []
    for grammar, rows in found:
        with suppress(mirage.MirageError):
            jobs.append((export(grammar).code, grammar.columns or ["input"], rows))
            expected.append(answers(grammar, rows))
    pairs = [list(zip(ours, theirs, strict=True)) for ours, theirs in zip(expected, run(jobs), strict=True)]
    same = sum(all(ours == theirs for ours, theirs in task) for task in pairs)
    different = sum(theirs not in (ours, None) for task in pairs for ours, theirs in task if ours is not None)
    figures = [
        share(same / len(found), least),
        Figure(f"{same} of {len(found)}"),
        Figure(f"{len(jobs) - same} more leave a row unanswered or unguarded"),
        at_most(different, 0, "rows with another answer"),
    ]
    return Row(f"Solved tasks that export to {name}", figures)


def is_one_line(grammar):
    """Whether it has no rules, no sub-grammars, and one line in all its tables."""
    return not (grammar.listed_rules or grammar.all_grammars) and count_table_lines(grammar) == 1


def rows_for(found):
    import engines
    from solvers import exported

    yield engine_row("DuckDB", lambda grammar: to_sql(grammar, "duckdb"), engines.in_duckdb, found, "85")
    yield engine_row(
        "PostgreSQL", lambda grammar: to_sql(grammar, "postgres"), engines.in_postgres, found, "85"
    )
    yield engine_row("a formula", to_formula, engines.in_office, found, "70")
    lines = [len(to_python(grammar).splitlines()) for grammar, _ in found]
    own = [count for count, (grammar, _) in zip(lines, found, strict=True) if is_one_line(grammar)]
    wrong = sum(exported(g, commands(g, rows)) != answers(g, rows) for g, rows in found)
    figures = [
        at_most(median(lines), MOST_LINES, "lines at the median"),
        Figure(f"{sum(count <= MOST_LINES for count in lines)} of {len(lines)} within {MOST_LINES}"),
        Figure(
            f"{sum(count <= MOST_LINES for count in own)} of the {len(own)} whose whole grammar is one line"
        ),
        at_most(wrong, 0, "tasks with another answer"),
    ]
    yield Row("Python exports of solved tasks", figures)


def exports(quick):
    yield from rows_for(list(filter(None, map(solved, list(tasks())[:: QUICK_STEP if quick else 1]))))
