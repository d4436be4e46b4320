"""Train the Transformer baselines, and set them beside MIRAGE and the published figures.

    python benchmarks/baselines.py [--runs FOLDER] [--docs] [--table TABLE]... [NAME ...]

Finished runs are reused, and an interrupted one goes on. With names, only those runs are made, and no table.
With --table, only that table is made, and the runs that it needs.
"""

import argparse
import json
import re
import time
from pathlib import Path
from statistics import mean

from baselines_plots import plot_comparison, plot_loss_split
from baselines_runs import BETA2S, MATHEMATICS, RUNS, complete, scan_name

import mirage
from mirage.baselines.options import EMBEDDINGS, VARIANTS
from mirage.files import write_text

ROOT = Path(__file__).parents[1]
IN_RESULTS = {"geoquery", "cfq"}  # by the parts of targets.py that have these names
WARM_UP = 300  # examples
TASKS = (  # a row's label, its run, and the score that it shows
    ("COGS with variables", "cogs-variables", "test"),
    ("GeoQuery standard", "geoquery", "test"),
    ("Question formation", "questions", "test"),
    ("CFQ MCD1", "cfq", "test"),
    ("CFQ MCD1, as facts", "cfq", "test_as_facts"),
)

# Per cent. Csordás, Irie and Schmidhuber 2021:
PUBLISHED_CUTOFF = {"plain": 30, "universal": 21, "relative": 72, "relative-universal": 100}
PUBLISHED_COGS = {"teu": 78, "none": 62, "ped": 80}
PUBLISHED_SHORT = {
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


class Results(dict):
    """Each run's results, made when first asked for. `mirage-NAME` is MIRAGE on the data of the run NAME."""

    def __init__(self, runs):
        self.runs = runs

    def __missing__(self, name):
        if name in RUNS:
            self[name] = complete(name, self.runs) | {"budget": budget(name)}
        else:
            self[name] = measure_mirage(RUNS[name.removeprefix("mirage-")].split())
        return self[name]


def measure_mirage(split):
    mirage.induce(split.train[:WARM_UP])  # so that numba's compiling is not timed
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


def timed(run, key):
    return f"{percent([run], key)} in {seconds([run])} s"


def seeds(results, variant):
    return [results[name] for name in RUNS if re.fullmatch(rf"cutoff-{variant}-\d", name)]


def cutoff_table(results):
    groups = [(variant, seeds(results, variant), PUBLISHED_CUTOFF[variant]) for variant in VARIANTS]
    groups.append(("plain", seeds(results, "plain-muon"), ""))
    groups.append(("relative-universal", [results["cutoff-muon"]], ""))
    rows = []
    for name, runs, published in groups:
        figures = [percent(runs, key) for key in ("last_iid", "last_test", "test")]
        rows.append([name, runs[0]["budget"], *figures, seconds(runs), published])
    ours = [results["mirage-cutoff-wide"]]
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
            [results[name]]
            for name in (scan_name(split, False), scan_name(split, True), f"mirage-{scan_name(split, False)}")
        ]
        cells = [f"{percent(run, 'test')} in {seconds(run)} s" for run in runs]
        rows.append([split, *cells, " / ".join(f"{figure:.2f}" for figure in published)])
    return table(["Split", "Plain", "Plain with the library", "MIRAGE", "*Published, same order*"], rows)


def end_token_table(results):
    keys = ("iid", "test", "oracle_iid", "oracle_test")
    runs = {"with the end token": "cutoff-muon", "without": "cutoff-muon-no-end-token"}
    rows = [[label, *(percent([results[name]], key) for key in keys)] for label, name in runs.items()]
    return table(["Trained", "In distribution", "Longer", "In distribution, oracle", "Longer, oracle"], rows)


def wide_table(results):
    run = results["cutoff-wide"]
    figures = [percent([run], key) for key in ("iid", "last_test", "test", "oracle_test")]
    header = ["Steps × batch", "In distribution", "Longer", "Longer, selected", "Selected, oracle", "CPU s"]
    return table(header, [[run["budget"], *figures, seconds([run])]])


def cogs_table(results):
    rows = []
    for name, published in PUBLISHED_COGS.items():
        runs = [results[f"cogs-{name}-{beta2}"] for beta2 in BETA2S]
        cells = [f"{percent([run], 'test')} ({percent([run], 'iid')}) in {seconds([run])} s" for run in runs]
        rows.append([f"`{name}`", *cells, published])
    return table(["Embedding", *(f"`--beta2 {beta2}`" for beta2 in BETA2S), "*Published*"], rows)


def tasks_table(results):
    rows = []
    for label, name, key in TASKS:
        run, options = results[name], RUNS[name].options
        model = f"{options.variant}, {options.width}, {options.layers} + {options.layers}"
        iid = percent([run], "iid") if "iid" in run and key == "test" else ""
        ours = "[Results](results.md)" if name in IN_RESULTS else timed(results[f"mirage-{name}"], key)
        rows.append([label, model, run["budget"], iid, timed(run, key), ours])
    return table(
        ["Task", "Variant, width, layers", "Steps × batch", "In distribution", "Test", "MIRAGE, test"], rows
    )


def short_table(results):
    labels = {"pcfg-productivity": "PCFG SET productivity"}
    labels |= {f"mathematics-{task}": f"Mathematics `{task}`" for task in MATHEMATICS}
    rows = []
    for name, label in labels.items():
        run = results[name]
        figures = [percent([run], key) for key in ("iid", "test")]
        rows.append([label, run["budget"], *figures, seconds([run]), PUBLISHED_SHORT[name]])
    header = ["Task", "Steps × batch", "In distribution", "Out of distribution", "CPU s", "*Published: out*"]
    return table(header, rows)


TABLES = {
    "tasks": tasks_table,
    "cutoff": cutoff_table,
    "wide": wide_table,
    "scan": scan_table,
    "end-token": end_token_table,
    "cogs": cogs_table,
    "short": short_table,
}


def plot_scan(results, folder):
    at_cutoff = {
        variant: ([100 * run["last_test"] for run in seeds(results, variant)], PUBLISHED_CUTOFF[variant])
        for variant in VARIANTS
    }
    at_cutoff["MIRAGE"] = [100 * results["mirage-cutoff-wide"]["test"]], None
    on_splits = {}
    for split, published in PUBLISHED_SCAN.items():
        names = scan_name(split, False), scan_name(split, True), f"mirage-{scan_name(split, False)}"
        on_splits[split] = [(100 * results[name]["test"], published[n]) for n, name in enumerate(names)]
    plot_comparison(at_cutoff, on_splits, folder / "baselines.png")


def plot_cogs(runs, folder):
    logs = {name: (runs / f"cogs-{name}-{BETA2S[-1]}" / "metrics.jsonl").read_text() for name in EMBEDDINGS}
    histories = {name: list(map(json.loads, log.splitlines())) for name, log in logs.items()}
    plot_loss_split(histories, folder / "baselines-cogs.png")


def update_docs(tables):
    page = ROOT / "benchmarks" / "README.md"
    marked = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)

    def rewritten(at):
        return f"{at[1]}{tables[at[2]]}\n{at[3]}" if at[2] in tables else at[0]

    write_text(page, marked.sub(rewritten, page.read_text("utf-8")))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="\n".join(RUNS))
    parser.add_argument("--runs", type=Path, default=ROOT / "runs" / "baselines", help="where runs are kept")
    parser.add_argument(
        "--docs", action="store_true", help="rewrite their tables and plots in benchmarks/README.md"
    )
    parser.add_argument("--table", action="append", choices=TABLES, help="make only this table")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(RUNS):
        parser.error(f"no run is called {', '.join(unknown)}; --help lists them")
    results = Results(arguments.runs)
    if arguments.names:
        print(json.dumps({name: results[name] for name in arguments.names}, indent=2))
        return
    tables = {name: TABLES[name](results) for name in arguments.table or TABLES}
    times = [run["cpu_seconds"] for name, run in results.items() if name in RUNS]
    print(*tables.values(), f"{len(times)} runs trained for {sum(times) / 60:.0f} CPU minutes.", sep="\n\n")
    images = ROOT / "docs" / "images" if arguments.docs else arguments.runs
    images.mkdir(parents=True, exist_ok=True)
    if {"cutoff", "scan"} <= tables.keys():
        plot_scan(results, images)
    if "cogs" in tables:
        plot_cogs(arguments.runs, images)
    if arguments.docs:
        update_docs(tables)


if __name__ == "__main__":
    main()
