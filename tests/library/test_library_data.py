"""The library's files agree with their examples, and with the script that writes them."""

import doctest
import random
from pathlib import Path

import pytest

import mirage
from scripts.library import productions, rbnf, schema
from scripts.library.folders import generated_files
from scripts.library.languages import CODES, Language
from scripts.library.number_writers import NUMBERING
from scripts.library.schema import GENERATED, visible

LIBRARY = Path(__file__).parents[2] / "grammars" / "library"
NAMES = sorted(f"{path.parent.name}/{path.stem}" for path in LIBRARY.glob("*/*.mirage"))


def rows_of(name):
    return [line.split("\t") for line in (LIBRARY / f"{name}.tsv").read_text(encoding="utf-8").splitlines()]


def answers(name, texts):
    """One at a time, since `solve_many` would take longer to load its kernels than all of these tests do."""
    grammar, found = mirage.Grammar.load(LIBRARY / f"{name}.mirage"), []
    for text in texts:
        try:
            found.append(grammar.solve(text))
        except mirage.SolveError:
            found.append(None)
    return found


def checked(folder):
    """All schemas of English and `common`, and some of each other language. benchmarks/library_icu.py checks all."""
    names = [name for name in NAMES if name.startswith(f"{folder}/")]
    return names if folder in ("common", "en") else random.Random(folder).sample(names, 4)


@pytest.mark.parametrize("folder", ["common", *CODES])
def test_the_examples_hold(folder):
    for name in checked(folder):
        texts, outputs = zip(*rows_of(name), strict=True)
        assert answers(name, texts) == [output or None for output in outputs], name


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("en/duration", "between two hours and twenty five hours", ["7200", "90000"]),
        ("en/money", "five dollars and twenty dollars", ["5", "20"]),
        ("es/money", "envía diez euros con cinco céntimos a Carmen", ["10.05"]),
        ("it/money", "dieci euro e venti euro", ["10", "20"]),
        ("ru/duration", "через час, через минуту или через час двадцать", ["3600", "60", "4800"]),
    ],
)
def test_the_amounts_in_a_text(name, text, values):
    assert [value for _, _, value in mirage.Grammar.load(name).phrases.spans(text)] == values


def test_each_schema_has_examples_and_counter_examples():
    assert len(NAMES) == len(list(LIBRARY.glob("*/*.tsv"))) > 600
    for name in NAMES:
        outputs = [output for _, output in rows_of(name)]
        assert 10 <= len(outputs) <= 40 and any(outputs) and not all(outputs), name


@pytest.mark.parametrize("code", CODES)
def test_numbers_are_written_and_read_as_the_rules_of_cldr_spell_them(code):
    chance, rules = random.Random(code), Language.load(code).rbnf
    numbers = [chance.randrange(10**size) for size in range(1, 16)]
    numerals, texts = list(map(str, numbers)), [rules.spell(NUMBERING, number) for number in numbers]
    assert answers(f"{code}/number_name", numerals) == list(map(visible, texts))
    assert answers(f"{code}/number", texts) == numerals


@pytest.mark.parametrize("folder", ["common", "en", "de"])
def test_the_script_writes_the_same_files_again(folder):
    stored = {path.name: path.read_text(encoding="utf-8") for path in (LIBRARY / folder).iterdir()}
    generated = {
        name: text for name, text in stored.items() if GENERATED in stored[f"{Path(name).stem}.mirage"]
    }
    assert generated_files(folder) == generated


@pytest.mark.parametrize("module", [productions, rbnf, schema])
def test_the_scripts_docstrings(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


def test_each_language_has_a_place_in_the_order():
    lines = (LIBRARY / "languages.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(code for line in lines if not line.startswith("#") for code in line.split()) == CODES
