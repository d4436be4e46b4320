"""mirage library"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from mirage.errors import GrammarError
from mirage.grammar.abridging import describe_origin

from .documents import deliver, output_option
from .solving import load_grammar, use_option

_COMMON = "common"  # the folder of what has no language
_ENGLISH = "en"  # that whose examples are shown
_KINDS = {  # with their schemas, of which the first gives the example
    "Numbers": ("number", "cardinal", "number_name"),
    "Ordinals": ("ordinal", "ordinal_name", "ordinal_digits"),
    "Digits, years": ("year", "year_name", "digits", "digit_names"),
    "Months": ("month", "month_name", "month_short"),
    "Weekdays": ("weekday", "weekday_name", "weekday_short"),
    "Times of day": ("clock", "time", "half_day"),
    "Durations": ("duration",),
    "Money": ("money", "currency", "currency_name"),
    "Measures": ("mass", "distance", "volume", "data_size"),
    "Units": ("unit_symbol", "unit", "unit_name", "unit_size", "unit_dimension"),
    "Roman numerals": ("roman", "roman_numeral"),
    "Word classes": ("negation", "function_word", "vowel"),
}


@click.command()
@click.argument("name", required=False)
@click.option("-g", "--grammar", metavar="GRAMMAR", help="List what this grammar holds instead.")
@use_option
@output_option
def command(name: str | None, grammar: str | None, use: tuple[str, ...], output: str | None) -> None:
    """List the library's schemas, or print the one called NAME.

    If NAME is a language, or a schema without its language, list those that it stands for.

    With -g, list the sub-grammars that a grammar holds; with --use and -o, save it with some of them replaced.

    \b
        mirage library
        mirage library de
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
        deliver("\n".join(_overview(schema_paths())) + "\n", output)
    elif name in schema_paths():
        deliver(schema_paths()[name].read_text(encoding="utf-8"), output)
    elif some := _matching(schema_paths(), name):
        rows = [(one, _description(schema_paths()[one])) for one in some]
        deliver("\n".join(_aligned(rows)) + "\n", output)
    else:
        raise GrammarError(f"{unknown_schema(name)}; `mirage library` lists the schemas")


def _overview(paths: dict[str, Path]) -> Iterator[str]:
    """A line for each kind of schema, and how to see more."""
    languages, rows = sorted({name.partition("/")[0] for name in paths} - {_COMMON}), []
    for kind, schemas in _KINDS.items():
        folders = [name.partition("/")[0] for name in _matching(paths, schemas[0])]
        shown = paths[f"{_ENGLISH if _ENGLISH in folders else folders[0]}/{schemas[0]}"]
        count = "any" if folders == [_COMMON] else "all" if folders == languages else str(len(folders))
        rows.append((kind, _description(shown).partition(": ")[2], count, " ".join(schemas)))
    yield from _aligned([("Kind", "Example", "Languages", "Schemas"), *rows])
    yield f"\nLanguages: {' '.join(languages)}\n"
    yield "`induce` and `fill` use these by themselves. For more, name a language, a schema or both:"
    yield "  mirage library de, mirage library duration, mirage library de/duration"


def _matching(paths: dict[str, Path], part: str) -> list[str]:
    """The names of the schemas of one language, or of one schema in each language."""
    return sorted(name for name in paths if part in name.split("/"))


def _description(path: Path) -> str:
    """The comment on a schema's second line."""
    with path.open(encoding="utf-8") as file:
        file.readline()
        return file.readline().removeprefix("#").strip()


def _aligned(rows: Sequence[tuple[str, ...]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
