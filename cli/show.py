"""mirage show"""

import click

from mirage.grammar import Grammar
from mirage.report.views import FORMATS, PARTS, show

from .documents import by_suffix, deliver, grammar_option, output_option


@click.command()
@grammar_option
@click.option("--format", type=click.Choice(FORMATS), help="By default text, or what the suffix of -o names.")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, help="Only this; may be repeated.")
@output_option
def command(grammar: str, format: str | None, parts: tuple[str, ...], output: str | None) -> None:
    """Show a grammar's rules, its precedence with the counts, and each schema's graph.

    For weighted rules, the precedence is a digest of the words to skip and the cues, and each meaning has one graph.
    For records, it also has the words that speak for each head, implied value and field.

    \b
        mirage show -g scan
        mirage show -g scan --part precedence -o precedence.svg
    """
    if by_suffix(output, dict.fromkeys((".png", ".jpg", ".jpeg", ".pdf"), "picture")):
        raise click.UsageError("pictures are written as SVG: give -o a name that ends in .svg")
    format = format or by_suffix(output, {".svg": "svg", ".dot": "dot", ".gv": "dot"}) or "text"
    deliver(show(Grammar.load(grammar), format, parts or PARTS), output, grammar)
