"""Targets on confidence: few answers are both confident and wrong, and many are confident where all is well."""

import json
import random
from statistics import fmean

from common import DATA, SPLITS
from targets_computing import FOLD_SECONDS, FOLDS, LANGUAGES, MOST_EXAMPLES, STRING_SETS, lines, string_tasks
from targets_facts import renamed
from targets_language import GEOQUERY, slog_generalisation, split
from targets_library import TABLES, table_tasks
from targets_table import Figure, Row, at_most, read, share

import mirage
from mirage.parsing.sampling import sample_examples

CONFIDENT, MOST_WRONG, MOST_GAP = 0.9, 3, 15
SAMPLES = 1000


def judged(train, test, time_limit=None):
    """For each test pair: whether its answer is right, and its confidence."""
    grammar = mirage.induce([pair[:2] for pair in train], 0, time_limit).grammar
    answers = grammar.answer_many([pair[0] for pair in test])
    return [
        ((answer.output or "") == pair[1] or grammar.explains(answer.output, pair[1]), answer.confidence)
        for answer, pair in zip(answers, test, strict=True)
    ]


def calibrated(work, outcomes):
    gap = 100 * abs(fmean(chance for _, chance in outcomes) - fmean(right for right, _ in outcomes))
    found = row(work, outcomes)
    return Row(work, [*found.figures, at_most(gap, MOST_GAP, "points between confidence and accuracy")])


def row(work, outcomes, least_confident=None):
    outcomes = [(right, chance >= CONFIDENT) for right, chance in outcomes]
    confident = fmean(sure for _, sure in outcomes)
    wrong = 100 * fmean(sure and not right for right, sure in outcomes)
    figures = [
        Figure(f"right {fmean(right for right, _ in outcomes):.2%}"),
        share(confident, least_confident, "confident")
        if least_confident
        else Figure(f"confident {confident:.2%}"),
        at_most(wrong, MOST_WRONG, "% confident and wrong"),
    ]
    return Row(work, figures)


def folders(parent):
    return [f"{parent}/{train.parent.name}" for train in sorted((DATA / parent).glob("*/train.tsv"))]


def small(quick):
    faults = [folder for folder in folders("faults") if folder != "faults/out-of-scope"]  # see `guards`
    for folder in (*folders("jobs"), *faults, "miniscan"):
        outcomes = judged(*split(f"{folder}/"))
        is_solved = folder.startswith("jobs") and all(right for right, _ in outcomes)
        yield row(folder, outcomes, "95" if is_solved else None)
    for name in SPLITS:
        outcomes = judged(read(f"scan/tasks_train_{name}.txt"), read(f"scan/tasks_test_{name}.txt"))
        yield row(f"SCAN {name}", outcomes, "95" if name == "simple" else None)
    for language in LANGUAGES:
        yield row(f"Numbers, {language}", judged(*split(f"numbers/{language}_")))
    episodes = list(map(json.loads, lines("episodes/episodes.jsonl")))[: 40 if quick else None]
    yield calibrated("Few-shot episodes", [one for e in episodes for one in judged(e["train"], e["test"])])
    for name in STRING_SETS:
        tasks = [
            (task, min(MOST_EXAMPLES, len(task) - 1)) for task in string_tasks(DATA / f"strings/{name}.jsonl")
        ]
        yield row(f"Strings, {name}", [one for task, n in tasks if n for one in judged(task[:n], task[n:])])
    test = [line.split("\t") for line in lines("lookup_tables/test.tsv")]
    yield row("Lookup tables", judged(read("lookup_tables/train.tsv"), test))
    cases = read("normalisation/en_itn_all.tsv")
    random.Random(0).shuffle(cases)
    yield row(
        "Normalisation, one fold",
        judged([c for n, c in enumerate(cases) if n % FOLDS], cases[::FOLDS], FOLD_SECONDS),
    )


def tables(quick):
    for name in TABLES:
        tasks = [(task, min(MOST_EXAMPLES, len(task) - 1)) for task in table_tasks(name)]
        tasks = [(task, n) for task, n in tasks if all(command.strip() for command, _ in task[:n])]
        yield calibrated(
            f"tables/{name}", [one for task, n in tasks if n for one in judged(task[:n], task[n:])]
        )


def language(quick):
    for name in ("standard", *GEOQUERY):
        yield row(
            f"GeoQuery {name}", judged(*split(f"geoquery/{name}_")), "50" if name == "standard" else None
        )
    yield row("Home Assistant", judged(*split("home_assistant/")))
    yield row("SNIPS from `train_small`", judged(read("snips/train_small.tsv"), read("snips/test.tsv")))


def large(quick):
    for name in ("main", "productivity", "systematicity"):
        yield row(f"PCFG SET {name}", judged(*split(f"pcfgset/{name}_", ".src")))
    for module in ("arithmetic__add_or_sub", "numbers__place_value"):
        texts = (
            lines(f"mathematics/{name}.txt") for name in (f"train__{module}", f"extrapolate__{module}_big")
        )
        parts = (list(zip(text[::2], text[1::2], strict=True)) for text in texts)
        yield row(f"Mathematics {module.partition('__')[2]}", judged(*parts))
    for folder, suffix in (("cogs", ".tsv"), ("cogs_variables", ".tsv.gz"), ("recogs", ".tsv.gz")):
        yield row(folder, judged(read(f"{folder}/train{suffix}"), read(f"{folder}/gen{suffix}")))
    for name in ("question", "passive"):
        yield row(f"transformations/{name}", judged(*split(f"transformations/{name}_", ".tsv.gz")))
    yield row("NL-RX-Synth", judged(*split("nl_regex/")))
    for form, test in (("varfree", "gen_varfreeLF.tsv"), ("variables", "gen_cogsLF.tsv")):
        yield row(f"SLOG {form}", judged(read(f"slog/{form}_train.tsv.gz"), slog_generalisation(test)))
    yield row("CFQ MCD1", judged(*split("cfq/mcd1_", ".tsv.gz")))


def samples(quick):
    parts = read("scan/tasks_train_simple.txt"), read("scan/tasks.txt")
    for work, (train, everything) in (("SCAN", parts), ("SCAN renamed", renamed(*parts))):
        drawn, known = sample_examples(mirage.induce(train).grammar, SAMPLES), set(everything)
        yield Row(f"{SAMPLES:,} samples from {work}", [share(fmean(pair in known for pair in drawn), "95")])
