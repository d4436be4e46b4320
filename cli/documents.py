"""What the commands that make a document share: it goes to standard output or to a file."""

import os
from collections.abc import Mapping
from pathlib import Path

import click

from mirage import files
from mirage.corpus.aligned import files_of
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
    check_output(output, *sources)
    files.write_text(output, text)


def check_output(output: str, *sources: str) -> None:
    """Refuse a file that cannot be written, or that the command reads."""
    folder = os.path.dirname(os.path.realpath(output))
    if not output:
        raise FileError("-o needs the name of a file")
    if os.path.isdir(output) or not os.path.isdir(folder):
        raise FileError("cannot be written: it must be a file in a folder that exists", output)
    files.check_writable(output)
    read = [name for source in sources for name in files_of(source) if os.path.isfile(name)]
    if os.path.isfile(output) and any(os.path.samefile(name, output) for name in read):
        raise FileError("this command reads that file, and would overwrite it; give -o another name", output)
