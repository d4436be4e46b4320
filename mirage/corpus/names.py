"""The names that people give to columns of inputs and outputs."""

import re
from collections.abc import Sequence
from functools import cache

from mirage.errors import CorpusError

ColumnKey = str | int  # a name, or a number from 1
INPUT, OUTPUT = 0, 1
OPTIONS = "--input-column and --output-column"

_PAIRS = (
    ("input", "output"), ("command", "action"), ("source", "target"), ("src", "tgt"), ("src", "trg"),
    ("question", "answer"), ("prompt", "completion"), ("prompt", "response"), ("eingabe", "ausgabe"),
    ("befehl", "aktion"), ("entrée", "sortie"), ("entrada", "salida"), ("输入", "输出"), ("入力", "出力"),
)  # fmt: skip
_CLEAR = (
    {pair[INPUT] for pair in _PAIRS} | {"commande", "instruction", "phrase", "sentence", "text", "utterance"},
    {pair[OUTPUT] for pair in _PAIRS}
    | {"call", "expected", "form", "label", "lf", "meaning", "program", "result", "translation"},
)
_VAGUE = (  # as likely to be words of an example
    {"in", "x", "q", "from", "name", "word", "query", "request", "english", "expression", "before"},
    {"out", "y", "a", "to", "number", "value", "query", "code", "integer", "digit", "after"},
)
_IDENTIFIERS = {"id", "idx", "index", "no", "nr", "row", "uid", "uuid", "guid"}
_LANGUAGES = """
    arabic bengali bulgarian catalan chinese croatian czech danish dutch english estonian finnish french german
    greek hebrew hindi hungarian indonesian irish italian japanese korean latin latvian lithuanian mandarin
    norwegian persian polish portuguese romanian russian serbian slovak slovene spanish swahili swedish tamil
    thai turkish ukrainian urdu vietnamese welsh deutsch englisch französisch spanisch français anglais allemand
    espagnol español inglés francés italiano inglese português inglês nederlands polski русский 中文 日本語 英語
    en de fr es pt nl pl ru zh ja ko
"""
_QUALIFIERS = {"device", "expected", "logical", "seq", "sequence", "spoken", "string", "text", "token"}


def _words(name: str) -> list[str]:
    """The words of a name: "Expected_Outputs:" and "expectedOutput" give ["expected", "output"]."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:80])
    return [word.removesuffix("s") for word in re.findall(r"[^\W_]+", spaced.casefold())]


def _core(name: str) -> str:
    words = _words(re.sub(r"(?<=\w) ?\(\w[\w ]*\)$", "", name[:80]))
    return " ".join([word for word in words if word not in _QUALIFIERS] or words)


def clearly_named(names: Sequence[str], role: int) -> list[int]:
    """The columns whose name says that they hold the inputs (or outputs), and says nothing else."""
    return [index for index, name in enumerate(names) if _core(name) in _CLEAR[role]]


def vaguely_named(names: Sequence[str], role: int) -> list[int]:
    """The columns whose name has a word that suggests that role."""
    hints = _CLEAR[role] | _VAGUE[role]
    return [index for index, name in enumerate(names) if hints.intersection(_words(name))]


def is_only_named(name: str, role: int) -> bool:
    """Whether a name is just one word that suggests that role, as "Name" and "Value" are. A letter is no word."""
    return len(core := _core(name)) > 2 and core in _CLEAR[role] | _VAGUE[role]


def same_name(first: str, second: str) -> bool:
    """Whether two names differ only in spelling, as "Product code" and "product_codes" do."""
    return _words(first) == _words(second) != []


def names_identifiers(name: str) -> bool:
    """Whether a name is one for identifiers, such as "ID", "sentence_id", "No." or "#"."""
    words = _words(name)
    return (
        name == "#"
        or (len(words) == 1 and words[0] in _IDENTIFIERS)
        or (len(words) == 2 and words[1] == "id")
    )


def names_language(name: str) -> bool:
    return _core(name) in _language_names()


@cache
def _language_names() -> frozenset[str]:
    return frozenset(map(_core, _LANGUAGES.split()))


def is_clear_header(row: Sequence[str]) -> bool:
    return bool(clearly_named(row, INPUT) and clearly_named(row, OUTPUT))


def paired_columns(names: Sequence[str]) -> list[tuple[int, int]]:
    """The columns whose names belong together, as "source" and "target" do."""
    inputs, outputs = clearly_named(names, INPUT), clearly_named(names, OUTPUT)
    return [(i, o) for i in inputs for o in outputs if (_core(names[i]), _core(names[o])) in _PAIRS]


def is_number(column: ColumnKey) -> bool:
    return not isinstance(column, str) or bool(re.fullmatch(r"-?[0-9]{1,9}", column))


def columns_named(wanted: str, names: Sequence[str]) -> list[int]:
    exact = [index for index, name in enumerate(names) if name == wanted]
    return exact or [i for i, name in enumerate(names) if name.casefold() == wanted.strip().casefold()]


def find_column(wanted: ColumnKey, names: Sequence[str], source: str) -> int:
    """The index of a column that the user asked for."""
    if is_number(wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    found = columns_named(str(wanted), names) if wanted else []
    if len(found) > 1:
        raise CorpusError(
            f"{len(found)} columns are named {wanted!r}; give a number: {listed(names)}", source
        )
    if not found:
        raise CorpusError(f"there is no column {wanted!r}; the columns are {listed(names)}", source)
    return found[0]


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = [f"{i} ({name[:40]!r})" if name else str(i) for i, name in enumerate(names[:most], 1)]
    return ", ".join(shown) + (", …" if len(names) > most else "")
