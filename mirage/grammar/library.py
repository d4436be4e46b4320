"""The library's files, and how a line `use NAME` finds one of them or another grammar in its own folder."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from importlib.resources import files as resources
from pathlib import Path

from mirage import files
from mirage.errors import GrammarError
from mirage.grammar.reading import Caller, parse_grammar
from mirage.grammar.ruleset import RuleSet

SUFFIX = ".mirage"
_DEEPEST = 20  # files that use one another


def library_folder() -> Path:
    return Path(str(resources("mirage.bundled")), "library")


@cache
def schema_paths() -> dict[str, Path]:
    """The file of each schema of the library, by its name, such as `en/number`."""
    paths = sorted(library_folder().glob(f"*/*{SUFFIX}"))
    return {f"{path.parent.name}/{path.stem}": path for path in paths}


@cache
def schema(name: str, caller: Caller) -> RuleSet:
    """The library's grammar with a name that is in `schema_paths`. Its file is read once."""
    return replace(load(schema_paths()[name], caller), source=name)


def load(path: files.StrPath, caller: Caller, within: tuple[Path, ...] = ()) -> RuleSet:
    """A grammar file, with all that it uses. `within` has the files that are waiting for it."""
    source = os.fspath(path)
    text = files.decode(files.read_bytes(path, GrammarError), source, GrammarError)
    return parse_grammar(text, source, caller, finder(caller, (*within, Path(path).resolve())))


def finder(caller: Caller, within: tuple[Path, ...] = ()) -> Callable[[str], RuleSet]:
    """A function from the name in a line `use NAME` to its grammar, which is the library's or in a file nearby.

    `within` has the files that are being read, the innermost last. It is empty for text that is in no file.
    """

    def find(name: str) -> RuleSet:
        if name in schema_paths():
            return schema(name, caller)
        path = within[-1].with_name(name + SUFFIX) if within and re.fullmatch(r"\w+", name) else None
        if not (path and path.is_file()):
            raise GrammarError(f"{unknown_schema(name)}, and no grammar file of that name is beside this one")
        if path in within or len(within) > _DEEPEST:
            chain = " uses ".join(one.stem for one in (*within, path))
            raise GrammarError(f"grammars cannot use each other in a circle, or {_DEEPEST} deep: {chain}")
        if schema_paths().get(sibling := f"{path.parent.name}/{name}", Path()).resolve() == path:
            return schema(sibling, caller)
        return load(path, caller, within)

    return find


def unknown_schema(name: str) -> str:
    near = get_close_matches(name if "/" in name else f"en/{name}", schema_paths(), n=1)
    return f"the library has no schema `{name}`" + (f" (did you mean `{near[0]}`?)" if near else "")
