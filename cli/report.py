"""mirage report"""

from pathlib import Path

import click

from mirage.grammar import Grammar
from mirage.report import report_html

from .corpora import CorpusOptions, corpus_options, load_corpus
from .documents import deliver, grammar_option, output_option


@click.command()
@click.argument("source", metavar="CORPUS")
@grammar_option
@output_option
@corpus_options
def command(source: str, grammar: str, output: str | None, reading: CorpusOptions) -> None:
    """Make one self-contained HTML page on a grammar, and on what it makes of CORPUS.

    \b
        mirage report -g home home -o report.html
    """
    page = report_html(Grammar.load(grammar), load_corpus(source, reading, check=False), Path(grammar).name)
    deliver(page, output, grammar, source)
