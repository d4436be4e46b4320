"""mirage export"""

import click

from mirage.report import to_json, to_python

from .documents import by_suffix, deliver, grammar_option, output_option
from .solving import load_grammar, use_option

EXPORTERS = {"python": to_python, "json": to_json}


@click.command()
@grammar_option
@use_option
@click.option("--to", type=click.Choice(list(EXPORTERS)), help="By default what the suffix of -o names.")
@output_option
def command(grammar: str, use: tuple[str, ...], to: str | None, output: str | None) -> None:
    """Write a grammar as a Python module with no dependencies, or as JSON.

    \b
        mirage export -g scan --to python -o scan_rules.py
        python scan_rules.py "jump twice"
    """
    if (to := to or by_suffix(output, {".py": "python", ".json": "json"})) is None:
        raise click.UsageError("give --to python or --to json")
    deliver(EXPORTERS[to](load_grammar(grammar, use)), output, grammar, *use)
