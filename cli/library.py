"""mirage library"""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

from mirage.errors import GrammarError
from mirage.grammar.abridging import describe_origin

from .documents import deliver, output_option
from .solving import load_grammar, use_option

_COMMON, _ENGLISH = (
    "common",
    "en",
)  # the folder of what has no language, and that whose descriptions are shown
_WIDTH = 110


@click.command()
@click.argument("name", required=False)
@click.option("-g", "--grammar", metavar="GRAMMAR", help="List what this grammar holds instead.")
@use_option
@output_option
def command(name: str | None, grammar: str | None, use: tuple[str, ...], output: str | None) -> None:
    """List the library's schemas, or print the one called NAME.

    With -g, list the sub-grammars that a grammar holds; with --use and -o, save it with some of them replaced.

    \b
        mirage library
        mirage library en/duration
        mirage library -g lights.mirage --use rooms.txt -o office.mirage
    """
    from mirage.grammar.library import schema_paths, unknown_schema  # loads lark

    if name and grammar:
        raise click.UsageError("Give NAME or -g, not both.")
    if (use and not grammar) or (grammar and bool(use) != bool(output)):
        raise click.UsageError("To replace a list, give all of -g GRAMMAR, --use FILE and -o FILE.")
    if grammar and use:
        deliver(str(load_grammar(grammar, use)), output, *use)
    elif grammar:
        held = load_grammar(grammar).all_grammars
        rows = [(called, describe_origin(inner)) for called, inner in held.items()]
        click.echo("\n".join(_aligned(rows)) or "It holds no sub-grammars.")
    elif name is None:
        deliver("\n".join(_catalogue(schema_paths())) + "\n", output)
    elif name in schema_paths():
        deliver(schema_paths()[name].read_text(encoding="utf-8"), output)
    else:
        raise GrammarError(f"{unknown_schema(name)}; `mirage library` lists the schemas")


def _catalogue(paths: dict[str, Path]) -> Iterator[str]:
    """A line for each schema, whatever its language, and then the languages."""
    folders = defaultdict[str, list[str]](list)
    for folder, _, schema in (name.partition("/") for name in paths):
        folders[schema].append(folder)
    languages, rows = sorted({folder for some in folders.values() for folder in some} - {_COMMON}), []
    for schema, some in sorted(folders.items(), key=lambda pair: (pair[1] == [_COMMON], pair[0])):
        shown = f"{_ENGLISH if _ENGLISH in some else some[0]}/{schema}"
        rows.append((shown, _others(some, languages), _description(paths[shown])))
    yield from _aligned([("Schema", "Languages", "What it does"), *rows])
    yield ""
    yield from textwrap.wrap(f"Languages: {' '.join(languages)}", _WIDTH, subsequent_indent="  ")


def _others(folders: list[str], languages: list[str]) -> str:
    """Which languages have a schema, in a few characters."""
    if folders == [_COMMON]:
        return "any"
    return "all" if folders == languages else " ".join(folders) if len(folders) <= 3 else str(len(folders))


def _description(path: Path) -> str:
    """The comment on a schema's second line."""
    with path.open(encoding="utf-8") as file:
        file.readline()
        return file.readline().removeprefix("#").strip()


def _aligned(rows: list[tuple[str, str]] | list[tuple[str, str, str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
