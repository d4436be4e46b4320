"""The library's numbers against ICU, written and read; and every schema against its examples.

    python benchmarks/library_icu.py [--icu PYTHON] [--random 3000] [LANGUAGE...]

PYTHON is an interpreter that has PyICU, such as that of `micromamba create -p icu -c conda-forge pyicu`.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

import mirage

ROOT = Path(__file__).parents[1]
LIBRARY = ROOT / "grammars" / "library"
sys.path.insert(0, str(ROOT))

from scripts.library.languages import CODES, Language  # noqa: E402
from scripts.library.schema import visible  # noqa: E402

SPELLER = """
import json, sys, icu
code, name, numbers = json.load(sys.stdin)
kind = icu.URBNFRuleSetTag.ORDINAL if name.startswith("digits") else icu.URBNFRuleSetTag.SPELLOUT
speller = icu.RuleBasedNumberFormat(kind, icu.Locale(code))
speller.setDefaultRuleSet("%" + name)
json.dump([speller.format(float(n) if "." in n else int(n)) for n in numbers], sys.stdout)
"""


def whole_numbers(count):
    """0 to 2000, round numbers and their neighbours, and random ones of 4 to 9 digits, half of them rich in zeros."""
    chance = random.Random(0)
    numbers = {*range(2001), 10**9}
    numbers |= {k * 10**power + step for power in range(3, 9) for k in range(1, 10) for step in (-1, 0, 1)}
    for i in range(count):
        digits = chance.choices("0123456789" + "0" * 10 * (i % 2), k=chance.randint(3, 8))
        numbers.add(int(f"{chance.randint(1, 9)}{''.join(digits)}"))
    return [str(n) for n in sorted(numbers)]


def signed_and_decimal(count):
    chance = random.Random(0)
    negative = [str(-chance.randint(1, 10 ** chance.randint(1, 9))) for _ in range(count)]
    fractions = (
        f"{chance.randint(0, 99)}{chance.randint(1, 9)}".zfill(chance.randint(1, 4)) for _ in range(count)
    )
    return negative + [f"{chance.choice([0, chance.randint(1, 2000)])}.{digits}" for digits in fractions]


def spell(python, code, name, numbers):
    done = subprocess.run(
        [python, "-c", SPELLER],
        input=json.dumps([code, name, numbers]),
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def agreement(code, schema, pairs, faults):
    """The number of (input, output) pairs that a schema gets right, as a cell of the table."""
    answers = mirage.Grammar.load(LIBRARY / code / f"{schema}.mirage").solve_many(
        [given for given, _ in pairs]
    )
    wrong = [(*pair, answer) for pair, answer in zip(pairs, answers, strict=True) if answer != pair[1]]
    if wrong:
        given, wanted, answer = wrong[0]
        faults.append(
            f"{code}/{schema}, {len(wrong)} of {len(pairs)}: {given!r} gives {answer!r}; ICU has {wanted!r}"
        )
    return f"{10000 * (len(pairs) - len(wrong)) // len(pairs) / 100:g}"


def compare(python, language, count, faults):
    """The cells of one language: written, then read, for each kind of number."""
    wholes = whole_numbers(count)
    for name, writer, reader, numbers in (
        ("spellout-numbering", "number_name", "number", wholes),
        ("spellout-numbering", "number_name", "number", signed_and_decimal(count // 10)),
        (language.ordinal, "ordinal_name", "ordinal", wholes),
        ("spellout-numbering-year", "year_name", "year", [str(n) for n in range(1000, 3000)]),
        (language.ordinal_digits, "ordinal_digits", "ordinal", [str(n) for n in range(1, 1000)]),
    ):
        if not name:
            yield "none"
            continue
        pairs = list(zip(numbers, spell(python, language.code, name, numbers), strict=True))
        written = agreement(language.code, writer, [(n, visible(text)) for n, text in pairs], faults)
        yield f"{written} / {agreement(language.code, reader, [(text, n) for n, text in pairs], faults)}"


def failed_examples(folders):
    """The rows of the `.tsv` files that their grammars get wrong, and the number of all rows."""
    wrong, total = [], 0
    for path in (path for folder in folders for path in sorted((LIBRARY / folder).glob("*.mirage"))):
        rows = [
            line.split("\t") for line in path.with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
        ]
        answers = mirage.Grammar.load(path).solve_many([given for given, _ in rows])
        wrong += [
            (path, row) for row, answer in zip(rows, answers, strict=True) if answer != (row[1] or None)
        ]
        total += len(rows)
    return wrong, total


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("languages", nargs="*", default=CODES)
    parser.add_argument("--icu", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--random", type=int, default=3000)
    arguments = parser.parse_args()
    version = subprocess.check_output([arguments.icu, "-c", "import icu; print(icu.ICU_VERSION)"], text=True)
    print(f"ICU {version.strip()}; {len(whole_numbers(arguments.random))} whole numbers; % written / read\n")
    print(
        "| Language | Cardinals | Signs, decimals | Ordinals | Years | Ordinals in digits |\n"
        + "|---" * 6
        + "|"
    )
    faults = []
    for code in arguments.languages:
        cells = compare(arguments.icu, Language.load(code), arguments.random, faults)
        print(f"| {code} | {' | '.join(cells)} |", flush=True)
    wrong, total = failed_examples(["common", *arguments.languages])
    print("", *faults, f"{total - len(wrong)} of {total} examples hold", *wrong, sep="\n")


if __name__ == "__main__":
    main()
