"""Targets on language as people write it: questions, voice commands, free text, and the chart parser's speed."""

import random
import resource
import time
import zipfile
from functools import cache

import lark
from common import DATA, accuracy, seconds
from targets_table import Figure, Row, at_most, read, run, share

import mirage

GEOQUERY = {"template": "65", "tmcd": "45", "length": "40", "raw": "72"}
GEOQUERY_RULES, GEOQUERY_READS = 400, 100
PEER_TIMES, SNIPS_MEGABYTES = 1.5, 1024
FREE_TEXT = {"jobs/songs": "98", "faults/and-inside-name": "100", "faults/punctuation-inside-slot": "100"}
EARLEY_TIMES = 30

# Ambiguous in its words and in its phrases. It has no cues and no ties, since lark could not follow those.
QUESTIONS = """mirage-grammar 2
weighted set
  (states|state) -> state : kind
  (cities|towns) -> city : kind
  (rivers|streams) -> river : kind
  (texas|ohio|utah) -> some_state : set
  washington -> washington_state : set              @weight 2
  washington -> washington_city : set               @weight 1
  $x:kind -> all($x) : set
  $x:kind (in|of) $y:set -> in($x, $y) : set        @weight 1
  $x:kind (bordering|near) $y:set -> by($x, $y) : set   @weight 1
  (largest|biggest) $x:set -> largest($x) : set     @weight 2
  (largest|biggest) $x:kind -> large($x) : kind     @weight 1
  capital of $x:set -> capital($x) : set            @weight 1
skip
  what 0  is 0  the 0  please 0
"""


@cache
def load_kernels():
    """So that no row is timed with the loading of the chart's kernels."""
    mirage.induce([("a", "f(a)")], start=mirage.Grammar.parse(QUESTIONS))


def row(work, found, least, *more):
    figures = [share(found.accuracy, least), Figure(f"{len(found.grammar.rules)} rules"), *more]
    return Row(work, figures, found)


def split(prefix, suffix=".tsv"):
    return read(f"{prefix}train{suffix}"), read(f"{prefix}test{suffix}")


def geoquery(quick):
    load_kernels()
    found = run(*split("geoquery/standard_"))
    figures = [share(found.accuracy, "83"), at_most(len(found.grammar.rules), GEOQUERY_RULES, "rules")]
    yield Row("GeoQuery standard", figures, found, GEOQUERY_READS)
    for name, least in GEOQUERY.items():
        yield row(f"GeoQuery {name}", run(*split(f"geoquery/{name}_")), least)
    rng, (train, test) = random.Random(0), split("geoquery/standard_")
    noisy = [(command, rng.choice(train)[1] if rng.random() < 0.05 else output) for command, output in train]
    found = run(noisy, test)
    figures = [Figure(f"{found.accuracy:.2%}"), Figure(f"{len(found.grammar.rules)} rules")]
    yield Row("GeoQuery standard, 5% of labels wrong", figures, found)


def with_cpu_seconds(work, *arguments):
    """The result of some work, and the CPU time of all its threads."""
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def snips(name, least, timed=False):
    """Each side's time is for learning and then answering the test set."""
    from peers import SvmAndCrf  # only this part needs scikit-learn and python-crfsuite

    train, test = read(f"snips/{name}.tsv"), read("snips/test.tsv")
    found, ours = with_cpu_seconds(run, train, test)
    ours += with_cpu_seconds(lambda: found.accuracy)[1]
    right, theirs = with_cpu_seconds(lambda: accuracy(SvmAndCrf(train), test))
    times = at_most(ours / theirs, PEER_TIMES, "× the peer's CPU time")
    peer = Figure(f"SVM and CRF {right:.2%}")
    return row(f"SNIPS from `{name}`", found, least, peer, times if timed else Figure(times.measured))


def commands(quick):
    load_kernels()
    yield row("Home Assistant", run(*split("home_assistant/")), "80")
    yield snips("train_small", "75")
    if not quick:
        yield snips("train", "87", timed=True)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        yield Row("Peak memory of `commands`, the peer's included", [at_most(peak, SNIPS_MEGABYTES, "MB")])


def regex(quick):
    load_kernels()
    yield row("NL-RX-Synth", run(*split("nl_regex/")), "85")


def transformations(quick):
    for name, work in (("question", "Question formation"), ("passive", "Passivisation")):
        yield row(f"{work}, generalisation", run(*split(f"transformations/{name}_", ".tsv.gz")), "95")


def slog_generalisation(name):
    """Its authors zip the set, with a published password, so that it does not spread as text."""
    with zipfile.ZipFile(DATA / "slog" / "generalization_sets.zip") as archive:
        text = archive.read(f"generalization_sets/{name}", pwd=b"SLOG").decode()
    return [tuple(line.split("\t")) for line in text.splitlines()]


def slog(quick):
    load_kernels()
    test = [row[:2] for row in slog_generalisation("gen_varfreeLF.tsv")]
    yield row("SLOG generalisation, variable-free", run(read("slog/varfree_train.tsv.gz"), test), "72")


def free_text(quick):
    load_kernels()
    for folder, least in FREE_TEXT.items():
        yield row(folder, run(*split(f"{folder}/")), least)


class Earley:
    """lark's Earley parser on a weighted grammar's rules: weights are priorities, and skipped words are ignored."""

    def __init__(self, grammar):
        self.schemas = {f"rule{number}": schema for number, schema in enumerate(grammar.schemas)}
        self.render = grammar.render
        lines = [f"?start: {' | '.join(sorted(grammar.weights.whole))}"]
        for category in grammar.categories:
            names = (name for name, schema in self.schemas.items() if schema.category == category)
            lines.append(f"?{category}: {' | '.join(names)}")
        for name, schema in self.schemas.items():
            items = (f'"{i}"' if isinstance(i, str) else min(i.accepts) for i in schema.pattern)
            lines.append(f"{name}.{round(100 * schema.weight)}: {' '.join(items)}")
        lines += [f'%ignore "{word}"' for word in (" ", *grammar.weights.skips)]
        self.parser = lark.Lark("\n".join(lines), parser="earley", lexer="basic")

    def solve_many(self, commands):
        return [self.render(self._value(self.parser.parse(command))) for command in commands]

    def _value(self, tree):
        return self.schemas[tree.data].apply([self._value(child) for child in tree.children])


def question(rng):
    words = ["what is"]
    for _ in range(rng.randint(1, 4)):
        kind = rng.choice(["", "largest ", "biggest "]) + rng.choice(["states", "cities", "towns", "rivers"])
        link = rng.choice(["in", "of", "bordering", "near"])
        words.append("the capital of" if rng.random() < 0.2 else f"the {kind} {link}")
    return " ".join(
        [*words, rng.choice(["texas", "ohio", "utah", "washington"]), *["please"] * rng.randint(0, 1)]
    )


def chart(quick):
    load_kernels()
    rng, grammar = random.Random(0), mirage.Grammar.parse(QUESTIONS)
    questions, earley = (
        list(dict.fromkeys(question(rng) for _ in range(500 if quick else 2000))),
        Earley(grammar),
    )
    same = accuracy(grammar, list(zip(questions, earley.solve_many(questions), strict=True)))
    ratio = seconds(lambda: earley.solve_many(questions), 3) / seconds(lambda: grammar.solve_many(questions))
    speed = Figure(f"{ratio:.1f} times as fast", f"at least {EARLEY_TIMES} times", ratio >= EARLEY_TIMES)
    yield Row("`solve_many` against lark's Earley parser", [speed, share(same, "100", "same answers")])

    many = rng.sample(read("snips/train.tsv"), 3000 if quick else 13_000)
    few = many[: len(many) // 10]
    ratio = seconds(lambda: mirage.induce(many), 1) / seconds(lambda: mirage.induce(few), 1)
    yield Row(f"SNIPS, {len(many):,} examples against {len(few):,}", [at_most(ratio, 10, "× the time")])
