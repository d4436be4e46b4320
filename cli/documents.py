"""What the commands that make a document share: it goes to standard output or to a file."""

import os
from collections.abc import Mapping
from pathlib import Path

import click

from mirage import files
from mirage.errors import FileError

grammar_option = click.option(
    "-g", "--grammar", metavar="GRAMMAR", required=True, help="A grammar file, or a bundled name."
)
output_option = click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")


def by_suffix(output: str | None, formats: Mapping[str, str]) -> str | None:
    return formats.get(Path(output or "").suffix.lower())


def deliver(text: str, output: str | None, *sources: str) -> None:
    """Write the text as UTF-8, but never over one of the files that it was made from."""
    if output is None or output == "-":
        click.echo(text.encode(), nl=False)
        return
    if os.path.isfile(output) and any(os.path.isfile(s) and os.path.samefile(s, output) for s in sources):
        raise FileError("this command reads that file, and would overwrite it; give -o another name", output)
    files.write_text(output, text)
