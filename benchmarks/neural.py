"""The decomposer on its own (`--engine neural`): accuracy, the paper's ablations, and what batching gains.

python benchmarks/neural.py [--weights FILE] [--grammars FOLDER] [scan] [random] [format2] [long] [pcfgset]
                            [pcfgset-induced] [corpora] [jobs] [ablations] [speed]

Induced grammars are saved in FOLDER, and any that it already holds are used again.
"""

import argparse
import dataclasses
import itertools
import operator
import random
import time
from collections import Counter
from functools import cache, partial
from pathlib import Path

import numpy as np
from common import DATA, SPLITS

import mirage
from mirage.corpus import read_corpus
from mirage.engine.evaluation import GroupScore
from mirage.generate import FORMAT_2, GrammarOptions, random_grammar
from mirage.grammar import Level, Precedence, Ref
from mirage.neural.stream import varied_options
from mirage.parsing.sampling import CommandSampler, grow_command, sample_examples


def report(name, figure):
    print(f"{name:58} {figure}", flush=True)


@cache
def induced(name):
    """The grammar of a training file."""
    saved = arguments.grammars and arguments.grammars / f"{name}.mirage"
    if saved and saved.exists():
        return mirage.Grammar.load(saved)
    grammar = mirage.induce(examples(name)).grammar
    if saved:
        saved.parent.mkdir(parents=True, exist_ok=True)
        grammar.save(saved)
    return grammar


def scan_grammar(split):
    return induced(f"scan/tasks_train_{split}.txt")


@cache
def examples(name):
    return read_corpus(DATA / name)


def score(solver, corpus):
    answers = zip(solver.solve_many(corpus.inputs), corpus.outputs, strict=True)
    return GroupScore(len(corpus), sum(answer == output for answer, output in answers))


def scan(neural):
    for split in SPLITS:
        report(f"SCAN {split}", score(neural(scan_grammar(split)), examples(f"scan/tasks_test_{split}.txt")))
    for seed in range(5):
        solver = neural(scan_grammar("simple"), seed=seed)
        report(f"all of SCAN, assignment {seed}", score(solver, examples("scan/tasks.txt")))


def new_grammars(first_seed, **more):
    """Seeds that neither training nor validation uses. Every other grammar has up to 48 schemas."""
    for seed in itertools.count(first_seed):
        rng = np.random.default_rng(seed)
        options = varied_options(rng, int(rng.integers(3, 49))) if seed % 2 else GrammarOptions()
        yield seed, random_grammar(seed, dataclasses.replace(options, **more))


def compare_with_reducer(name, neural, work):
    """An output can be right by luck, so this also counts the commands whose every step is the reducer's."""
    count = Counter()
    for seed, grammar, commands in work:
        for command, attempt in zip(commands, neural(grammar, seed=seed).attempts(commands), strict=True):
            exact = grammar.trace(command)
            right = attempt.output == exact.output
            same = right and steps(attempt.trace()) == steps(exact)
            count.update(commands=1, right=int(right), same=int(same), steps=len(exact.steps))
            if not same:  # on the others, dual sees the same marks and has nothing to overrule
                (checked,) = neural(grammar, engine="dual", seed=seed).attempts([command])
                count.update(overruled=checked.overruled, refused=int(bool(checked.fallback)))
    report(name, GroupScore(count["commands"], count["right"]))
    report(
        f"  with every step right ({count['steps']:,} steps)", GroupScore(count["commands"], count["same"])
    )
    report("  past the network's capacity", f"{count['refused']:,}")
    report("  passes that dual overrules", f"{count['overruled']:,} of {count['steps']:,}")


def steps(derivation):
    return [(step.rule, step.start, step.stop) for step in derivation.steps]


def random_grammars(neural, name="1,000 new random grammars", first_seed=0, **more):
    work = (
        (
            seed,
            grammar,
            [command for command, _ in sample_examples(grammar, 5, seed, max_length=30, min_depth=1)],
        )
        for seed, grammar in new_grammars(first_seed, **more)
    )
    usable = (entry for entry in work if entry[2])
    compare_with_reducer(name, neural, itertools.islice(usable, 1000))


def format_2(neural):
    """With shapes, expressions, tables and tokenizers, none of which training draws."""
    more = {name: value for name, value in vars(FORMAT_2).items() if value != getattr(GrammarOptions, name)}
    random_grammars(neural, "1,000 random grammars with all of format 2", 2 * 10**6, **more)


def long_commands(neural):
    def one_command(seed, grammar):
        words = grow_command(grammar, CommandSampler(grammar, random.Random(seed)), 120)
        return [words] if len(words) == 120 else []

    work = ((seed, grammar, one_command(seed, grammar)) for seed, grammar in new_grammars(10**6))
    usable = (entry for entry in work if entry[2])
    compare_with_reducer(
        "120 tokens, one command from each of 400 grammars", neural, itertools.islice(usable, 400)
    )


def pcfgset(neural):
    solver = neural(mirage.Grammar.load("pcfgset"))
    report("PCFG SET productivity", score(solver, examples("pcfgset/productivity_test.src")))


def pcfgset_induced(neural):
    for split in ("main", "productivity", "systematicity"):
        solver = neural(induced(f"pcfgset/{split}_train.src"))
        report(f"PCFG SET {split}, induced", score(solver, examples(f"pcfgset/{split}_test.src")))


def other_corpora(neural):
    """Grammars with categories, and with integer values. The figure is agreement with `symbolic`."""
    files = {"COGS generalisation": ("cogs/train.tsv", "cogs/gen.tsv")}
    for language in ("en", "fr", "it", "ja", "zh"):
        files[f"number names, {language}"] = (f"numbers/{language}_train.tsv", f"numbers/{language}_test.tsv")
    for name, (train, test) in files.items():
        grammar, commands = induced(train), examples(test).inputs
        outputs = zip(neural(grammar).solve_many(commands), grammar.solve_many(commands), strict=True)
        size = f"{len(grammar.schemas)} schemas, {len(grammar.precedence.levels)} levels"
        report(f"{name} ({size})", GroupScore(len(commands), sum(ours == exact for ours, exact in outputs)))


def jobs(neural):
    """The jobs whose induced grammar has levels, and how often `dual` overrules the network on them."""
    total = Counter()
    for folder in sorted((DATA / "jobs").iterdir()):
        grammar, test = induced(f"jobs/{folder.name}/train.tsv"), read_corpus(folder / "test.tsv")
        if grammar.weights:
            report(f"jobs/{folder.name}", "has weighted rules")
            continue
        outputs, exact = neural(grammar).solve_many(test.inputs), grammar.solve_many(test.inputs)
        checked = list(neural(grammar, engine="dual").attempts(test.inputs))
        right = sum(map(operator.eq, outputs, test.outputs))
        report(f"jobs/{folder.name}", GroupScore(len(test), right))
        total.update(
            jobs=1,
            commands=len(test),
            right=right,
            same=sum(map(operator.eq, outputs, exact)),
            passes=sum(len(attempt.passes) for attempt in checked),
            overruled=sum(attempt.overruled for attempt in checked),
        )
    report(f"all {total['jobs']} jobs with levels", GroupScore(total["commands"], total["right"]))
    report("  same output as symbolic", GroupScore(total["commands"], total["same"]))
    report("  passes that dual overrules", f"{total['overruled']:,} of {total['passes']:,}")


def without_priorities(grammar, rng):
    """All schemas in one level, in a random order."""
    schemas = rng.sample(grammar.schemas, len(grammar.schemas))
    return dataclasses.replace(grammar, precedence=Precedence((Level(tuple(schemas)),)))


def corrupted(grammar, rate, rng):
    """With chance `rate`, a template loses or repeats an item, or has it replaced by another slot."""

    def corrupt(schema):
        template = schema.template
        if not template or not schema.slots or rng.random() >= rate:
            return schema
        place = rng.randrange(len(template))
        others = [(Ref(slot),) for slot in range(len(schema.slots)) if Ref(slot) != template[place]]
        change = rng.choice([(), (template[place],) * 2, *others])
        return dataclasses.replace(schema, template=template[:place] + change + template[place + 1 :])

    levels = (Level(tuple(map(corrupt, old.schemas)), old.associativity) for old in grammar.precedence.levels)
    return dataclasses.replace(grammar, precedence=Precedence(tuple(levels)))


def ablations(neural):
    grammar, rng, test = scan_grammar("simple"), random.Random(0), examples("scan/tasks_test_simple.txt")

    def over_draws(change, draws=20):
        parts = (test.subset(range(draw, len(test), draws)) for draw in range(draws))
        return GroupScore(len(test), sum(score(neural(change(rng=rng)), part).correct for part in parts))

    report("SCAN simple, nothing removed", score(neural(grammar), test))
    report("no priorities", over_draws(partial(without_priorities, grammar)))
    attempts = zip(neural(grammar).attempts(test.inputs), test.outputs, strict=True)
    in_one = sum(len(attempt.passes) <= 1 and attempt.output == out for attempt, out in attempts)
    report("one pass only", GroupScore(len(test), in_one))
    for rate in (0.1, 0.25, 0.5, 1.0):
        report(f"{rate:.0%} of schemas corrupted", over_draws(partial(corrupted, grammar, rate), 100))


def speed(neural):
    """In CPU time. Run it with OMP_NUM_THREADS=1."""
    for name, file, count in (
        ("scan", "scan/tasks_test_simple.txt", None),
        ("pcfgset", "pcfgset/main_test.src", 2000),
    ):
        solver, commands = neural(mirage.Grammar.load(name)), examples(file).inputs[:count]
        few = random.Random(0).sample(commands, 200)
        solver.solve_many(few)
        start = time.process_time()
        solver.solve_many(commands)
        middle = time.process_time()
        for command in few:
            solver.solve(command)
        batched, alone = (middle - start) / len(commands), (time.process_time() - middle) / len(few)
        times = f"{batched * 1e3:.2f} against {alone * 1e3:.1f} ms a command"
        report(
            f"{name}: {len(commands):,} batched against one at a time", f"{alone / batched:.1f}× ({times})"
        )


PARTS = {
    "scan": scan,
    "random": random_grammars,
    "format2": format_2,
    "long": long_commands,
    "pcfgset": pcfgset,
    "pcfgset-induced": pcfgset_induced,
    "corpora": other_corpora,
    "jobs": jobs,
    "ablations": ablations,
    "speed": speed,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--weights")
    parser.add_argument("--grammars", type=Path)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()!r}")
    for part in arguments.parts or PARTS:
        PARTS[part](partial(mirage.Solver, engine="neural", weights=arguments.weights))
