"""Targets for `--from`: a grammar is taught one more thing by three examples, and must keep its old answers."""

import json
import re
from collections import Counter

from common import DATA
from targets_table import Figure, Row, read, share

import mirage

KEPT, TAUGHT = "99", 3
SLIGHT = 0.05  # a fall in confidence that does not count as a lost answer
PUBLIC = {"geoquery": "geoquery/standard_{}.tsv", "home_assistant": "home_assistant/{}.tsv"}


def new_word(pairs):
    """A synonym of the commonest word that is never copied. There is none where every word is."""
    said = Counter(word for command, _ in pairs for word in command.split() if word.isalpha())
    copied = {word for command, output in pairs for word in command.split() if word.lower() in output.lower()}
    for word in (word for word, count in said.most_common() if word not in copied and count >= TAUGHT):
        pattern = re.compile(rf"(?<!\S){word}(?!\S)")
        return [
            (pattern.sub("zorp", command), output) for command, output in pairs if pattern.search(command)
        ]
    return []


def new_construction(pairs):
    """A word before any command, which wraps its output."""

    def wrapped(output):
        if output.isdecimal():
            return str(2 * int(output))
        return json.dumps({"quiet": json.loads(output)}) if output.startswith('{"') else f"quiet({output})"

    return [(f"quietly {command}", wrapped(output)) for command, output in pairs]


def lessons(name, train, test):
    given, commands = mirage.induce(train).grammar, [command for command, _ in (*train, *test)]
    before = given.answer_many(commands)
    for kind, lesson in (("a word", new_word), ("a construction", new_construction)):
        if not (news := list(dict(lesson(train)).items())):
            continue
        result = mirage.induce(news[:TAUGHT], start=given)
        kept = [
            new.output == old.output and new.confidence >= old.confidence - SLIGHT
            for old, new in zip(before, result.grammar.answer_many(commands), strict=True)
            if old.output is not None
        ]
        probes = lesson(train + test)[-100:]
        answers = result.grammar.solve_many([command for command, _ in probes])
        right = sum(answer == output for answer, (_, output) in zip(answers, probes, strict=True))
        figures = [
            share(sum(kept) / len(kept), KEPT, "kept"),
            share(result.fit.share, "100", "learned"),
            Figure(f"{right / len(probes):.0%} of its like"),
        ]
        yield Row(f"{name}, {kind}", figures)


def going_on(quick):
    files = {folder.name: f"jobs/{folder.name}/{{}}.tsv" for folder in sorted((DATA / "jobs").glob("*/"))}
    for name, path in list((files | PUBLIC).items())[:: 4 if quick else 1]:
        yield from lessons(name, read(path.format("train")), read(path.format("test")))
