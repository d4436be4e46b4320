"""The baselines' runs: their data, their settings, and how each is trained and scored."""

import json
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from common import DATA

from mirage.baselines import Baseline, Options, train_baseline
from mirage.baselines.options import EMBEDDINGS, PRESETS
from mirage.corpus import read_corpus
from mirage.files import write_text
from mirage.grammar import Grammar, Tokenizer

CUTOFF = 26
BETA2S = (0.98, 0.999)
SCAN_SPLITS = {
    "simple": "simple",
    "length": "length",
    "add jump": "addprim_jump",
    "around right": "template_around_right",
}
MATHEMATICS = {"add_or_sub": "arithmetic__add_or_sub", "place_value": "numbers__place_value"}


@dataclass(frozen=True)
class Split:
    """`valid` selects the model and shares no example with `test`. `iid` is like `train`, and held out."""

    train: list
    test: list
    valid: list | None = None
    iid: list | None = None
    tokens: str = "words"


@dataclass(frozen=True)
class Run:
    split: Callable[[], Split]
    options: Options
    library: bool = False


def pairs(path, **options):
    return list(read_corpus(DATA / path, **options))


def shuffled(examples):
    examples = sorted(examples)
    random.Random(0).shuffle(examples)
    return examples


@cache
def cutoff():
    """All of SCAN, cut at an output length. A tenth of the short examples are held out."""
    examples = shuffled(pairs("scan/tasks.txt"))
    short = [pair for pair in examples if len(pair[1].split()) <= CUTOFF]
    long = [pair for pair in examples if len(pair[1].split()) > CUTOFF]
    held = round(len(short) / 10)
    return Split(short[held:], long[256:], long[:256], short[:held])


def scan(split):
    return Split(*(pairs(f"scan/tasks_{part}_{SCAN_SPLITS[split]}.txt") for part in ("train", "test")))


def cogs(files="cogs/{}.tsv"):
    train, general, dev = (pairs(files.format(part)) for part in ("train", "gen", "dev"))
    general = shuffled(general)
    return Split(train, general[500:], general[:500], dev)


def geoquery():
    """There is no validation set, so the last model is kept."""
    return Split(*(pairs(f"geoquery/standard_{part}.tsv") for part in ("train", "test")))


def questions():
    """The task is to generalise with no example of the kind, so nothing selects the model."""
    train, test, dev = (pairs(f"transformations/question_{part}.tsv.gz") for part in ("train", "test", "dev"))
    return Split(train, test, iid=dev)


def cfq():
    train, test, dev = (pairs(f"cfq/mcd1_{part}.tsv.gz") for part in ("train", "test", "dev"))
    train = shuffled(train)
    return Split(train[500:], test, dev, train[:500])


def pcfg():
    train, test = (shuffled(pairs(f"pcfgset/productivity_{part}.src")) for part in ("train", "test"))
    return Split(train[500:], test[250:], test[:250], train[:500])


def mathematics(task):
    def read(part, suffix=""):
        return pairs(f"mathematics/{part}__{MATHEMATICS[task]}{suffix}.txt", format="alternating")

    harder = shuffled(read("extrapolate", "_big"))
    return Split(read("train"), harder[200:], harder[:200], read("interpolate"), "chars")


BRIEF = Options(optimiser="muon", steps=1500, warmup=50, decay=0.6, evaluate_every=150, evaluate_on=256)
PLAIN_MUON = replace(BRIEF, variant="plain", steps=1800, decay=0.8)
ON_SPLITS = replace(BRIEF, variant="plain", steps=1200, evaluate_every=400)
SHORT = replace(BRIEF, steps=4000, batch_size=32, evaluate_every=400)
ON_COGS = replace(SHORT, variant="plain", evaluate_every=200)
ON_VARIABLES = replace(SHORT, variant="relative", layers=2, steps=8000, evaluate_on=500)
WIDE = replace(PRESETS["scan"], steps=12_000, batch_size=64, warmup=200, decay=0.25, evaluate_every=500)


def cutoff_run(variant, seed):
    """One optimiser and one budget for every variant, so that only the model differs."""
    options = Options(variant=variant, optimiser="adam", evaluate_on=256, seed=seed)
    return f"cutoff-{variant}-{seed}", Run(cutoff, options)


def scan_name(split, library):
    return f"scan-{split.replace(' ', '-')}" + "-library" * library


RUNS = dict(
    [
        *(cutoff_run(variant, seed) for seed in range(3) for variant in ("relative-universal", "plain")),
        *(cutoff_run(variant, 0) for variant in ("relative", "universal")),
        *((f"cutoff-plain-muon-{seed}", Run(cutoff, replace(PLAIN_MUON, seed=seed))) for seed in range(3)),
        ("cutoff-wide", Run(cutoff, WIDE)),
        ("cutoff-muon", Run(cutoff, BRIEF)),
        ("cutoff-muon-no-end-token", Run(cutoff, replace(BRIEF, end_token=False))),
        *(
            (scan_name(split, library), Run(partial(scan, split), ON_SPLITS, library))
            for library in (False, True)
            for split in SCAN_SPLITS
        ),
        *(
            (f"cogs-{name}-{beta2}", Run(cogs, replace(ON_COGS, embedding=name, beta2=beta2)))
            for beta2 in BETA2S
            for name in EMBEDDINGS
        ),
        ("cogs-variables", Run(partial(cogs, "cogs_variables/{}.tsv.gz"), ON_VARIABLES)),
        ("geoquery", Run(geoquery, replace(SHORT, steps=1600))),
        ("questions", Run(questions, replace(SHORT, steps=1600))),
        ("cfq", Run(cfq, replace(SHORT, evaluate_on=500))),
        ("pcfg-productivity", Run(pcfg, replace(SHORT, steps=8000, beta2=0.98))),
        *(
            (f"mathematics-{task}", Run(partial(mathematics, task), replace(SHORT, beta2=0.98)))
            for task in MATHEMATICS
        ),
    ]
)


def complete(name, runs):
    """Train and score a run in its folder under `runs`, unless that is done. Returns its results."""
    folder, run = runs / name, RUNS[name]
    if not (folder / "results.json").exists():
        print(f"training {name}", file=sys.stderr, flush=True)
        split = run.split()
        state = train_baseline(
            split.train,
            folder,
            run.options,
            valid=split.valid,
            iid=split.iid,
            library=Grammar.load("scan") if run.library else None,
            tokenizer=Tokenizer(split.tokens),
        )
        if state.stop_reason == "interrupted":
            sys.exit(f"{name} stopped at step {state.step}; the same command goes on from there")
        results = {"steps": state.step, "kept_step": state.best["step"], "cpu_seconds": state.cpu_seconds}
        write_text(folder / "results.json", json.dumps(results | scores(folder, split, run)))
    return json.loads((folder / "results.json").read_text())


def as_facts(outputs, test):
    """The share of CFQ's queries that are right in any order of their facts."""
    reader = Grammar.load(Path(__file__).with_name("cfq.mirage"))
    return fmean(
        reader.matches(output, expected, "facts") for output, (_, expected) in zip(outputs, test, strict=True)
    )


def scores(folder, split, run):
    """Accuracies by greedy decoding: of the model that was kept, and at the cutoff of the last one too."""
    kept = Baseline.load(folder)
    test = kept.score(split.test)
    found = {
        "parameters": sum(weights.numel() for weights in kept.network.parameters()),
        "test": test.accuracy,
    }
    if run.split is cfq:
        found["test_as_facts"] = as_facts(test.outputs, split.test)
    if split.iid:
        found["iid"] = kept.score(split.iid).accuracy
    if run.split is cutoff:
        last = Baseline.load(folder, last=True)
        found["last_test"] = last.score(split.test).accuracy
        found["last_iid"] = last.score(split.iid).accuracy
        found["oracle_test"] = kept.score(split.test, oracle_length=True).accuracy
        found["oracle_iid"] = kept.score(split.iid, oracle_length=True).accuracy
    return found
