"""Targets on integer values: number names in five languages, whole and made harder, and generated notations."""

from arithmetic_corpora import NOTATIONS, mislabelled, split
from targets_table import ALLOWANCE, Row, at_most, read, run, share

# The published rules, and accuracies: as it is, with 5% of labels wrong, and with no example under 100.
LANGUAGES = {
    "en": (32, "100", "100", "100"),
    "fr": (33, "100", "100", "99.3"),
    "it": (47, "99.9", "99.9", "99.9"),
    "ja": (18, "100", "100", "100"),
    "zh": (16, "100", "100", "100"),
}
PLAIN_READS, OTHER_READS = 6, 16  # the slowest published runs


def measure(work, train, test, least):
    found = run(train, test, library=False)
    return Row(work, [share(found.accuracy, least)], found, ALLOWANCE * OTHER_READS)


def numbers(quick):
    for language, (rules, plain, noisy, large) in LANGUAGES.items():
        work = f"Number names, {language}"
        train, test = (read(f"numbers/{language}_{part}.tsv") for part in ("train", "test"))
        found = run(train, test, library=False)
        figures = [share(found.accuracy, plain), at_most(len(found.grammar.rules), rules, "rules")]
        yield Row(work, figures, found, ALLOWANCE * PLAIN_READS)
        if not quick:
            yield measure(f"{work}, 5% mislabelled", mislabelled(train), test, noisy)
            yield measure(f"{work}, none under 100", [p for p in train if int(p[1]) >= 100], test, large)


def notations(quick):
    for notation in NOTATIONS:
        yield measure(f"Notation: {notation.__name__}", *split(notation), "100")
