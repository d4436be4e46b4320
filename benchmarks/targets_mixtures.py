"""Targets on the languages of `mixtures.py`: learning them from nothing, and restoring a schema to them."""

from mixtures import FEATURES, SUBSETS, language, split, without_each_schema
from targets_table import Figure, Row, at_most, run, share

QUICK_SUBSETS = (
    ("classes", "slices"),
    ("brackets", "copied"),
    ("classes", "copied", "noise"),
    ("slices", "brackets", "noise"),
    FEATURES,
)


def mixtures(quick):
    """A subset is judged by the worst of its languages."""
    seeds = range(1 if quick else 3)
    for features in QUICK_SUBSETS if quick else SUBSETS:
        runs = [run(*split(features, seed), seed) for seed in seeds]
        ratios = [len(runs[seed].grammar.schemas) / len(language(features, seed).schemas) for seed in seeds]
        figures = [
            share(min(found.accuracy for found in runs), "99", "worst"),
            at_most(max(ratios), 1.5, "× the true schemas"),
        ]
        yield Row(f"Mixture: {', '.join(features) or 'plain'}", figures, runs)


def recovery(quick):
    """A schema is recovered if `induce --from` the grammar without it gets every test command right."""
    runs = []
    for features in QUICK_SUBSETS[:2] if quick else SUBSETS:
        train, test = split(features, 0)
        runs += [run(train, test, start=damaged) for damaged in without_each_schema(language(features, 0))]
    recovered = sum(found.accuracy == 1 for found in runs)
    figures = [share(recovered / len(runs), "95"), Figure(f"{recovered} of {len(runs)}")]
    yield Row("Mixtures less one schema, recovered by `--from`", figures, runs)
