"""Zero-shot composition on Fashion-MNIST under rendered attributes: three models, three seeds.

    python benchmarks/zeroshot.py [FOLDER] [--source FASHION_MNIST] [--pictures FOLDER]

It exits with status 1 unless the modular network reaches ten times chance on unseen pairs in every seed.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, stdev

import zeroshot_fashion as fashion

from mirage.zeroshot import Dataset, Extractor, Options, evaluate, extract_features, train
from mirage.zeroshot.dataset import FEATURES
from mirage.zeroshot.options import MODELS
from mirage.zeroshot.plots import plot_gatings, plot_seen_unseen

EXTRACTOR = Extractor("microsoft/resnet-18", 96)
SEEDS = (0, 1, 2)
EPOCHS = 12
TARGET = 10  # times chance


def prepared(source, folder):
    if not (folder / FEATURES).exists():
        if not source.is_dir():
            sys.exit(f"{source} is absent: install Debian's dataset-fashion-mnist, or give --source")
        fashion.build(source, folder)
        extract_features(folder, EXTRACTOR).save(folder / FEATURES)
    return Dataset.load(folder)


def run(dataset, name, seed):
    start = time.process_time()
    model = train(dataset, Options(model=name, epochs=EPOCHS, seed=seed))
    print(f"{name}, seed {seed}: epoch {model.epoch}, {time.process_time() - start:.0f} s", file=sys.stderr)
    return model, evaluate(model, dataset)


def print_table(results):
    print("| % |", " | ".join(results), "|\n|---|" + "---|" * len(results))
    for metric in results["modular"][0].metrics():
        columns = ([100 * result.metrics()[metric] for result in runs] for runs in results.values())
        print(f"| {metric} |", " | ".join(f"{mean(each):.1f} ± {stdev(each):.1f}" for each in columns), "|")


def times_chance(results):
    """The worst seed's accuracy on unseen pairs over chance, in both senses of chance."""
    return {
        "among all candidates, at the validation bias": min(
            r.unseen / r.metrics()["chance"] for r in results
        ),
        "among unseen pairs only": min(r.metrics()["best_unseen"] * r.unseen_pairs for r in results),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, help="keep the images and features here, for reuse")
    parser.add_argument("--source", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--pictures", type=Path, help="draw the first seed's curves and gatings here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        dataset = prepared(arguments.source, arguments.folder or Path(scratch))
    models, results = {}, {}
    for name in MODELS:
        models[name], results[name] = zip(*(run(dataset, name, seed) for seed in SEEDS), strict=True)
    print_table(results)
    if arguments.pictures:
        curves = {name: runs[0].curves[1] for name, runs in results.items()}
        plot_seen_unseen(curves, arguments.pictures / "zeroshot-curves.png")
        plot_gatings(models["modular"][0], arguments.pictures / "zeroshot-gatings.png")
    ratios = times_chance(results["modular"])
    for sense, ratio in ratios.items():
        print(f"modular, unseen pairs, {sense}: {ratio:.1f} times chance (target {TARGET})")
    sys.exit(min(ratios.values()) < TARGET)


if __name__ == "__main__":
    main()
