"""Targets on logical forms with variables: COGS, ReCOGS, SLOG and CFQ, as published and in disguise."""

import random
import re
import statistics
from collections import defaultdict
from pathlib import Path

from common import DATA
from targets_language import load_kernels, slog_generalisation
from targets_table import Figure, Row, at_most, read, run, share

import mirage

COGS_READS, CFQ_READS, MEGABYTES = 200, 2000, 2048
DISGUISE = 0.02  # of the test set, which a corpus in disguise may lose


def scores(grammar, rows, match):
    """The share that is right: of all rows, and of each case that a third column names."""
    cases = defaultdict(list)
    for answer, (_, output, *case) in zip(grammar.solve_many([row[0] for row in rows]), rows, strict=True):
        cases[case[0] if case else ""].append(
            grammar.matches(answer, output, match if grammar.notation else "exact")
        )
    return sum(map(sum, cases.values())) / len(rows), {name: statistics.fmean(r) for name, r in cases.items()}


def with_cases(name):
    corpus = mirage.read_corpus(DATA / name)
    return [(*pair, case) for pair, case in zip(corpus, corpus.column("3"), strict=True)]


def schemas(grammar):
    """Rules with no slot are its lexicon."""
    return sum(bool(schema.slots) for schema in grammar.schemas)


def renamed(*parts):
    """With a made-up name for each word and for each token but those of variables, which stay numbered."""
    rng, names = random.Random(0), {}

    def name(found):
        while found[0] not in names:
            if (new := "".join(rng.choices("bdgklmnprstvz", k=7))) not in names.values():
                names[found[0]] = new
        return names[found[0]]

    def text(side, token):
        return re.sub(token, name, side)

    return [
        [(text(a, r"\S+"), text(b, r"(?<!\S)(?!\?x\d|\d+(?!\S))\S+"), *rest) for a, b, *rest in rows]
        for rows in parts
    ]


def cogs_as_prolog(output):
    """`* cat ( x _ 1 ) ; run . agent ( x _ 2 , x _ 1 )` as `the:cat[V1] & run-agent[V2|V1]`."""
    for old, new in (("x _ ", "V"), (" ( ", "["), (" )", "]"), (" , ", "|"), (" . ", "-"), ("* ", "the:")):
        output = output.replace(old, new)
    return output.replace(" AND ", " & ").replace(" ; ", " => ")


def cfq_as_calls(output):
    """`SELECT … { ?x0 a b . FILTER ( ?x0 != M1 ) }` as `count ; a ( v0 , b ) & differ ( v0 , M1 )`."""
    head, _, body = output.replace("?x", "v").removesuffix(" }").partition(" WHERE { ")
    facts = [
        re.sub(r"FILTER \( (\S+) != (\S+) \)", r"\1 differ \2", fact).split() for fact in body.split(" . ")
    ]
    calls = " & ".join(f"{relation} ( {first} , {second} )" for first, relation, second in facts)
    return f"{'count' if 'count' in head else 'list v0'} ; {calls}"


def rewritten(notation, *parts):
    return [[(a, notation(b), *rest) for a, b, *rest in rows] for rows in parts]


def induced(train, test, match, seed=0):
    found = run([row[:2] for row in train], [row[:2] for row in test], seed)
    return found, *scores(found.grammar, test, match)


def disguises(work, train, test, match, plain, notation):
    for name, parts in (
        ("renamed", renamed(train, test)),
        ("in another notation", rewritten(notation, train, test)),
    ):
        found, right, _ = induced(*parts, match)
        yield Row(f"{work}, {name}", [share(right, f"{100 * (plain - DISGUISE):.2f}")], found)


def cogs(quick):
    load_kernels()
    train, test = read("cogs_variables/train.tsv.gz"), with_cases("cogs_variables/gen.tsv.gz")
    found, right, cases = induced(train, test, "exact")
    size = at_most(schemas(found.grammar), 40, "schemas")
    figures = [share(right, "99.5"), share(min(cases.values()), "95", "worst case"), size]
    yield Row("COGS with variables", figures, found, COGS_READS)
    if not quick:
        yield from disguises("COGS with variables", train, test, "exact", right, cogs_as_prolog)
    found, right, _ = induced(read("recogs/train.tsv.gz"), read("recogs/gen.tsv.gz"), "facts")
    yield Row("ReCOGS, as facts", [share(right, "99"), Figure(f"{schemas(found.grammar)} schemas")], found)


def slog(quick):
    load_kernels()
    train, test = read("slog/variables_train.tsv.gz"), slog_generalisation("gen_cogsLF.tsv")
    found, right, cases = induced(train, test, "exact")
    poor = ", ".join(f"`{name}` {one:.0%}" for name, one in cases.items() if one < 0.9)
    figures = [share(right, "74"), Figure(f"{schemas(found.grammar)} schemas"), Figure(f"under 90%: {poor}")]
    yield Row("SLOG with variables", figures, found)
    if not quick:
        yield from disguises("SLOG with variables", train, test, "exact", right, cogs_as_prolog)


def cfq(quick):
    load_kernels()
    train, test = read("cfq/mcd1_train.tsv.gz"), read("cfq/mcd1_test.tsv.gz")
    written = mirage.Grammar.load(Path(__file__).with_name("cfq.mirage"))
    figures = [share(scores(written, test, "facts")[0], "98"), at_most(schemas(written), 60, "schemas")]
    yield Row("CFQ MCD1, written out, as facts", figures)
    runs = [induced(train, test, "facts", seed) for seed in range(1 if quick else 3)]
    rights = [right for _, right, _ in runs]
    figures = [share(statistics.fmean(rights), "85", "mean"), share(min(rights), "75", "least")]
    size = Figure(f"{max(schemas(found.grammar) for found, *_ in runs)} schemas at most")
    yield Row("CFQ MCD1, induced, as facts", [*figures, size], [found for found, *_ in runs], CFQ_READS)


def cfq_disguised(quick):
    """From a part of the training file, which is more than the learner takes."""
    load_kernels()
    train, test = random.Random(0).sample(read("cfq/mcd1_train.tsv.gz"), 20_000), read("cfq/mcd1_test.tsv.gz")
    found, right, _ = induced(train, test, "facts")
    yield Row("CFQ MCD1 from 20,000, as facts", [Figure(f"{right:.2%}")], found)
    yield from disguises("CFQ MCD1 from 20,000", train, test, "facts", right, cfq_as_calls)
