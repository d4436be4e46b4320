"""The time that an exported Python module takes to solve and to answer a command, over that of `Grammar.answer`.

    python benchmarks/exports.py                    # induces each grammar first, which takes some minutes
    python benchmarks/exports.py GRAMMAR TEST.tsv   # or any such pairs

Commands are timed one by one: those of the test file, and long ones that are made by joining them.
"""

import sys
from contextlib import suppress
from dataclasses import astuple

from common import DATA, seconds

import mirage
from mirage.report import to_python

CORPORA = {
    "geoquery/standard_train.tsv": "geoquery/standard_test.tsv",
    "home_assistant/train.tsv": "home_assistant/test.tsv",
    "jobs/songs/train.tsv": "jobs/songs/test.tsv",
    "families/flat/kubectl/train.tsv": "families/flat/kubectl/test.tsv",
    "families/quantities/grocery/train.tsv": "families/quantities/grocery/test.tsv",
}
COMMANDS, LONG_COMMANDS, LENGTHS = 100, 10, (20, 40)  # more long ones than an export remembers


def measure(grammar, commands):
    """Seconds a command for `answer`, and the ratios of the module's `solve` and `answer`, which must agree."""
    module = {}
    exec(to_python(grammar, confidence=True), module)

    def exported(command):
        with suppress(module["SolveError"]):
            return module["solve"](command)

    answers = [astuple(grammar.answer(command)) for command in commands]
    assert [astuple(module["answer"](command)) for command in commands] == answers
    assert list(map(exported, commands)) == [output for output, *_ in answers]
    own = seconds(lambda: list(map(grammar.answer, commands)), 3)
    others = (seconds(lambda run=run: list(map(run, commands)), 1) for run in (exported, module["answer"]))
    return own / len(commands), *(time / own for time in others)


def report(name, grammar, test):
    commands = [command for command, _ in mirage.read_corpus(test)][:COMMANDS]
    tokens = [token for command in commands for token in grammar.tokenize(command)]
    joined = [[" ".join(tokens[n * size : (n + 1) * size]) for n in range(LONG_COMMANDS)] for size in LENGTHS]
    timed = (measure(grammar, some) for some in (commands, *joined))
    cells = (f"{solve:5.1f}, {answer:5.1f} × {1000 * own:5.1f} ms" for own, solve, answer in timed)
    print(f"{name[-40:]:40} {'records' if grammar.records else 'chart':8}", *cells, sep="  ", flush=True)


def main(arguments):
    print(
        f"{'':49}",
        *(f"{title:>23}" for title in ("test commands", *(f"{n} tokens" for n in LENGTHS))),
        sep="  ",
    )
    for path, test in zip(arguments[::2], arguments[1::2], strict=True):
        report(path, mirage.Grammar.load(path), test)
    for train, test in () if arguments else CORPORA.items():
        report(train, mirage.induce(mirage.read_corpus(DATA / train)).grammar, DATA / test)


if __name__ == "__main__":
    main(sys.argv[1:])
