"""mirage report"""

from pathlib import Path

import click

from mirage.grammar import Grammar
from mirage.interface import Match
from mirage.report import report_html

from .corpora import CorpusOptions, corpus_options
from .documents import deliver, grammar_option, output_option
from .eval import load_scored
from .solving import match_option


@click.command()
@click.argument("source", metavar="CORPUS")
@grammar_option
@output_option
@match_option
@corpus_options
def command(source: str, grammar: str, output: str | None, match: Match, reading: CorpusOptions) -> None:
    """Make one self-contained HTML page on a grammar, and on what it makes of CORPUS.

    \b
        mirage report -g home home -o report.html
    """
    rules, corpus = Grammar.load(grammar), load_scored(source, reading, part="train")
    page = report_html(rules, corpus, Path(grammar).name, match=match)
    deliver(page, output, grammar, source)
