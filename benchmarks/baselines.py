"""Train the Transformer baselines, and set them beside MIRAGE and the published figures.

    python benchmarks/baselines.py [--runs FOLDER] [--docs] [NAME ...]

Finished runs are reused, and an interrupted one goes on. With names, only those runs are made, and no table.
"""

import argparse
import json
import re
import time
from pathlib import Path
from statistics import mean

from baselines_plots import plot_comparison, plot_loss_split
from baselines_runs import MATHEMATICS, RUNS, SCAN_SPLITS, complete, cutoff, scan, scan_name

import mirage
from mirage.baselines.options import EMBEDDINGS, VARIANTS
from mirage.files import write_text

ROOT = Path(__file__).parents[1]

# Per cent. Csordás, Irie and Schmidhuber 2021:
PUBLISHED_CUTOFF = {"plain": 30, "universal": 21, "relative": 72, "relative-universal": 100}
PUBLISHED_SHORT = {
    "cogs-teu": 78,
    "cogs-none": 62,
    "cogs-ped": 80,
    "pcfg-productivity": 85,
    "mathematics-add_or_sub": 97,
    "mathematics-place_value": 75,
}
# Noviello, Beger, Groner, Ellis and Sun 2025: the Transformer, the same with the library, and MIRAGE.
PUBLISHED_SCAN = {
    "simple": (99.85, 99.91, 99.50),
    "length": (13.58, 15.86, 99.35),
    "add jump": (0.40, 0.03, 99.65),
    "around right": (3.09, 0.00, 99.55),
}


def measure_mirage(split):
    start = time.process_time()
    grammar = mirage.induce(split.train).grammar
    seconds = time.process_time() - start
    outputs = grammar.solve_many([command for command, _ in split.test])
    right = [output == expected for output, (_, expected) in zip(outputs, split.test, strict=True)]
    return {"test": sum(right) / len(right), "cpu_seconds": seconds}


def budget(name):
    options = RUNS[name].options
    return f"{options.steps:,} × {options.batch_size}, {'Muon' if options.muon else 'Adam'}"


def table(header, rows):
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def percent(runs, key):
    """One run's figure, or the mean of several and then each."""
    each = [f"{100 * run[key]:.1f}" for run in runs]
    return each[0] if len(runs) == 1 else f"{100 * mean(run[key] for run in runs):.1f} ({', '.join(each)})"


def seconds(runs):
    return f"{mean(run['cpu_seconds'] for run in runs):.{0 if 'steps' in runs[0] else 1}f}"


def seeds(results, variant):
    return [run for name, run in results.items() if re.fullmatch(rf"cutoff-{variant}-\d", name)]


def cutoff_table(results):
    groups = [(variant, seeds(results, variant), PUBLISHED_CUTOFF[variant]) for variant in VARIANTS]
    groups.append(("plain", seeds(results, "plain-muon"), ""))
    groups.append(("relative-universal", [results["cutoff-muon"]], ""))
    rows = []
    for name, runs, published in groups:
        figures = [percent(runs, key) for key in ("last_iid", "last_test", "test")]
        rows.append([name, runs[0]["budget"], *figures, seconds(runs), published])
    ours = [results["mirage-cutoff"]]
    rows.append(["MIRAGE", "", "", percent(ours, "test"), "", seconds(ours), ""])
    header = [
        "Model",
        "Steps × batch",
        "In distribution",
        "Longer",
        "Longer, selected",
        "CPU s",
        "*Published: longer*",
    ]
    return table(header, rows)


def scan_table(results):
    rows = []
    for split, published in PUBLISHED_SCAN.items():
        runs = [
            [results[name]] for name in (scan_name(split, False), scan_name(split, True), f"mirage-{split}")
        ]
        cells = [f"{percent(run, 'test')} in {seconds(run)} s" for run in runs]
        rows.append([split, *cells, " / ".join(f"{figure:.2f}" for figure in published)])
    return table(["Split", "Plain", "Plain with the library", "MIRAGE", "*Published, same order*"], rows)


def end_token_table(results):
    keys = ("iid", "test", "oracle_iid", "oracle_test")
    runs = {"with the end token": "cutoff-muon", "without": "cutoff-muon-no-end-token"}
    rows = [[label, *(percent([results[name]], key) for key in keys)] for label, name in runs.items()]
    return table(["Trained", "In distribution", "Longer", "In distribution, oracle", "Longer, oracle"], rows)


def short_table(results):
    labels = {f"cogs-{name}": f"COGS, plain, `{name}`" for name in EMBEDDINGS}
    labels["pcfg-productivity"] = "PCFG SET productivity"
    labels |= {f"mathematics-{task}": f"Mathematics `{task}`" for task in MATHEMATICS}
    rows = []
    for name, label in labels.items():
        run = results[name]
        figures = [percent([run], key) for key in ("iid", "test")]
        rows.append([label, run["budget"], *figures, seconds([run]), PUBLISHED_SHORT[name]])
    header = ["Task", "Steps × batch", "In distribution", "Out of distribution", "CPU s", "*Published: out*"]
    return table(header, rows)


TABLES = {"cutoff": cutoff_table, "scan": scan_table, "end-token": end_token_table, "short": short_table}


def plot(results, runs, folder):
    folder.mkdir(parents=True, exist_ok=True)
    at_cutoff = {
        variant: ([100 * run["last_test"] for run in seeds(results, variant)], PUBLISHED_CUTOFF[variant])
        for variant in VARIANTS
    }
    at_cutoff["MIRAGE"] = [100 * results["mirage-cutoff"]["test"]], None
    on_splits = {}
    for split, published in PUBLISHED_SCAN.items():
        names = scan_name(split, False), scan_name(split, True), f"mirage-{split}"
        on_splits[split] = [(100 * results[name]["test"], published[n]) for n, name in enumerate(names)]
    plot_comparison(at_cutoff, on_splits, folder / "baselines.png")
    logs = {name: (runs / f"cogs-{name}" / "metrics.jsonl").read_text().splitlines() for name in EMBEDDINGS}
    plot_loss_split(
        {name: list(map(json.loads, log)) for name, log in logs.items()}, folder / "baselines-cogs.png"
    )


def update_docs(tables):
    page = ROOT / "docs" / "baselines.md"
    marked = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
    write_text(page, marked.sub(lambda at: f"{at[1]}{tables[at[2]]}\n{at[3]}", page.read_text("utf-8")))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="\n".join(RUNS))
    parser.add_argument("--runs", type=Path, default=ROOT / "runs" / "baselines", help="where runs are kept")
    parser.add_argument(
        "--docs", action="store_true", help="rewrite the tables and plots of docs/baselines.md"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(RUNS):
        parser.error(f"no run is called {', '.join(unknown)}; --help lists them")
    results = {
        name: complete(name, arguments.runs) | {"budget": budget(name)} for name in arguments.names or RUNS
    }
    if arguments.names:
        print(json.dumps(results, indent=2))
        return
    minutes = sum(run["cpu_seconds"] for run in results.values()) / 60
    measure_mirage(cutoff())  # so that numba's compiling is not timed
    results["mirage-cutoff"] = measure_mirage(cutoff())
    results |= {f"mirage-{split}": measure_mirage(scan(split)) for split in SCAN_SPLITS}
    tables = {name: build(results) for name, build in TABLES.items()}
    print(*tables.values(), f"{len(RUNS)} runs trained for {minutes:.0f} CPU minutes.", sep="\n\n")
    plot(results, arguments.runs, ROOT / "docs" / "images" if arguments.docs else arguments.runs)
    if arguments.docs:
        update_docs(tables)


if __name__ == "__main__":
    main()
