"""mirage export"""

import click

from mirage.report import to_formula, to_json, to_python, to_sql
from mirage.report.short_exports import DIALECTS

from .documents import by_suffix, deliver, grammar_option, output_option
from .solving import load_grammar, use_option

SUFFIXES = {".py": "python", ".json": "json", ".sql": "sql"}


@click.command()
@grammar_option
@use_option
@click.option(
    "--to",
    type=click.Choice(["python", "json", "sql", "formula"]),
    help="By default what the suffix of -o names.",
)
@click.option("--dialect", type=click.Choice(DIALECTS), help="For SQL: the database that will run it.")
@click.option(
    "--column",
    metavar="NAME",
    help="For SQL: the input, if there is one. By default its saved name, or `input`.",
)
@click.option(
    "--confidence",
    is_flag=True,
    help="For Python: give a rule on a line or on columns the long module, which has `answer` too.",
)
@output_option
def command(
    grammar: str,
    use: tuple[str, ...],
    to: str | None,
    dialect: str | None,
    column: str | None,
    confidence: bool,
    output: str | None,
) -> None:
    """Write a grammar as a Python module with no dependencies, or as JSON; or a rule on columns as SQL or a formula.

    \b
        mirage export -g scan --to python -o scan_rules.py
        python scan_rules.py "jump twice"
        mirage export -g rule.mirage --to sql --dialect duckdb
    """
    if (to := to or by_suffix(output, SUFFIXES)) is None:
        raise click.UsageError("give --to python or --to json; or for a rule on columns, sql or formula")
    if to == "sql" and dialect is None:
        raise click.UsageError(f"give --dialect {' or --dialect '.join(DIALECTS)}")
    if to != "sql" and (dialect or column):
        raise click.UsageError("--dialect and --column are for --to sql")
    if to != "python" and confidence:
        raise click.UsageError("--confidence is for --to python")
    rules = load_grammar(grammar, use)
    if to in ("python", "json"):
        deliver(
            to_json(rules) if to == "json" else to_python(rules, confidence=confidence), output, grammar, *use
        )
        return
    code, notes = to_sql(rules, dialect, column) if dialect else to_formula(rules)
    deliver(f"{code}\n", output, grammar, *use)
    for note in notes:
        click.echo(f"note: {note}", err=True)
