"""What `--use` names: a schema of the library, a grammar file, or the user's own list or table."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import PurePath

from mirage.corpus.lists import ListEntry, read_list
from mirage.errors import CorpusError, GrammarError
from mirage.files import StrPath
from mirage.grammar import library
from mirage.grammar.characters import folded
from mirage.grammar.phrasebook import listing
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.parsing.reduction import subgrammar
from mirage.values.expressions import OUTPUT, Subgrammar
from mirage.values.operators import OPERATORS

MAX_ENTRIES = 50_000  # each is a rule of the saved grammar, and so many take about five seconds to load

Warn = Callable[[str], object]


def used(names: Sequence[StrPath | Subgrammar], warn: Warn = lambda message: None) -> tuple[Subgrammar, ...]:
    """A sub-grammar for each name; one that was read already stays. `warn` is told what was doubtful in a list's file.

    >>> [one.name for one in used(["en/month"])], used(["en/month"])[0].apply("Sept")
    (['month'], '9')
    """
    found, known = [one for one in names if isinstance(one, Subgrammar)], dict[str, tuple[str, RuleSet]]()
    if not all(isinstance(one, str | os.PathLike | Subgrammar) for one in names):
        raise GrammarError(f"use takes names in the library and paths of files, not {names!r:.100}")
    for path in dict.fromkeys(os.fspath(name) for name in names if not isinstance(name, Subgrammar)):
        name, rules = name_for(path), _rules(path, warn)
        for called, held in ((name, rules), *rules.all_grammars.items()):
            first, other = known.setdefault(called, (path, held))
            if other != held:
                bringers = f"{path} brings" if first == path else f"{first} and {path} bring"
                cause = f"{bringers} two different grammars called `{called}`"
                raise GrammarError(f"{cause}; use one of them, or give a file of your own another name")
        if all(one.name != name for one in found):
            found.append(subgrammar(name, rules))
    return tuple(found)


def name_for(path: StrPath) -> str:
    """What a template can call a file's grammar.

    >>> name_for("en/month"), name_for("2024 codes.csv.gz"), name_for("date.txt")
    ('month', 'list_2024_codes', 'date_list')
    """
    stem = unicodedata.normalize("NFKC", PurePath(os.fspath(path).removesuffix(".gz")).stem)
    name = "_".join(re.findall(r"\w+", "".join(c if f"_{c}".isidentifier() else " " for c in stem)))
    name = name if name.isidentifier() else f"list_{name}".removesuffix("_")
    return f"{name}_list" if name in OPERATORS or name == OUTPUT else name


def _rules(path: str, warn: Warn) -> RuleSet:
    if not os.path.isfile(path) and path in library.schema_paths():
        return library.schema(path, subgrammar)
    if not os.path.exists(path):
        hint = "" if PurePath(path).suffix else f", and {library.unknown_schema(path)}"
        raise GrammarError(f"there is no such file{hint}; `mirage library` lists the schemas", path)
    if path.lower().endswith(library.SUFFIX):
        return library.load(path, subgrammar)
    entries, warnings = read_list(path)
    for warning in warnings:
        warn(warning)
    book = listing((entry.phrase, entry.value) for entry in _distinct(entries, path))
    return RuleSet(copy_through=True, tokenizer=Tokenizer("line"), phrases=book)


def _distinct(entries: Sequence[ListEntry], source: str) -> list[ListEntry]:
    """Each phrase once, whatever its case and spacing."""
    if entries[0].phrase.startswith("mirage-grammar "):
        raise GrammarError(f"this is a grammar, so its name must end in {library.SUFFIX}", source)
    found = dict[str, ListEntry]()
    for entry in entries:
        first = found.setdefault(folded(" ".join(entry.phrase.split())), entry)
        if first.value != entry.value:
            values = f"{entry.value[:60]!r} here, and {first.value[:60]!r} on line {first.line}"
            cause = f"{entry.phrase[:60]!r} gives {values}"
            raise CorpusError(
                f"{cause}; a phrase has one value, whatever its case, so keep one", source, entry.line
            )
    if len(found) > MAX_ENTRIES:
        raise CorpusError(f"it has {len(found):,} entries, and a list has at most {MAX_ENTRIES:,}", source)
    return list(found.values())
