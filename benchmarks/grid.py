"""A grid of 64 small jobs, which crosses wording, values, outputs and wrong labels.

| Axis      | Choices |
|-----------|---------|
| `wording` | `strict`: one phrasing for each head. `loose`: synonyms, fillers, openings, optional fields in any order |
| `values`  | `copied`; `recased`: Bako is BAKO; `looked_up`: Spain is ES; `calculated`: 3 hours is 10800 |
| `outputs` | `call`; `json`; `flat`: a command line or key=value; `list`: any number of small records, in JSON |
| `noisy`   | 3% of the training outputs are wrong. The job is otherwise the same as without |

A command has one of two or three heads, a name, and a field of the kind that `values` says. Outside lists it also has
two plain fields; in a list each record has one. Loose commands may leave the plain fields out.

The names and numerals of the test set are not in the training set. Its lists have up to 5 records, and those of the
training set up to 4.
"""

import itertools
import json
import random
from typing import NamedTuple


class Cell(NamedTuple):
    wording: str
    values: str
    outputs: str
    noisy: bool


WORDINGS = ("strict", "loose")
VALUES = ("copied", "recased", "looked_up", "calculated")
OUTPUTS = ("call", "json", "flat", "list")
CELLS = [Cell(*choice) for choice in itertools.product(WORDINGS, VALUES, OUTPUTS, (False, True))]

TRAIN_PAIRS, TEST_PAIRS = 200, 100
WRONG_SHARE = 0.03

# Each head and field has its phrasings, of which strict wording uses the first. `{}` is where the value is said.
HEADS = {
    "create": ("add", "register", "set up"),
    "update": ("change", "edit", "amend"),
    "dispatch": ("send", "ship", "forward"),
    "reserve": ("book", "hold", "put aside"),
    "inspect": ("check", "review", "look at"),
}
NAME_FIELDS = {"owner": ("for {}", "on behalf of {}"), "team": ("with team {}", "using the {} team")}
NUMBER_FIELDS = {"room": ("in room {}", "at room number {}"), "ticket": ("under ticket {}", "as case {}")}
FEATURED_FIELDS = {
    "copied": {"tag": ("tagged {}", "labelled {}"), "source": ("from {}", "out of {}")},
    "recased": {"tag": ("tagged {}", "labelled {}"), "source": ("from {}", "out of {}")},
    "looked_up": {"country": ("to {}", "bound for {}"), "priority": ("at {} priority", "rated {}")},
    "calculated": {"seconds": ("within {}", "in at most {}"), "grams": ("weighing {}", "of weight {}")},
}
CODES = {
    "country": {"Spain": "ES", "Germany": "DE", "Croatia": "HR", "Japan": "JP", "Switzerland": "CH"},
    "priority": {"critical": "P0", "high": "P1", "normal": "P2", "low": "P3", "trivial": "P4"},
}
FACTORS = {
    "seconds": {"seconds": 1, "minutes": 60, "hours": 3600},
    "grams": {"grams": 1, "kilos": 1000, "tonnes": 1_000_000},
}
OPENINGS = ("", "", "please", "can you", "I need you to", "hey, could you")
FILLERS = ("", "", "", "", "", "", "just", "um", "maybe")
CLOSINGS = ("", "", "", "please", "thanks", "right now")


def job(cell, seed=0):
    """200 distinct (command, output) pairs to learn from, and 100 to be tested on."""
    if cell not in CELLS:
        raise ValueError(f"unknown cell {cell}: choose from `CELLS`")
    rng = random.Random(f"{seed} {cell.wording} {cell.values} {cell.outputs}")
    source = _Job(cell, rng)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    names = rng.sample([(a + b + end).title() for a in syllables for b in syllables for end in "lx"], 600)
    numbers = rng.sample(range(2, 500), 498)
    train = source.examples(TRAIN_PAIRS, names[::2], numbers[::2], longest=4)
    test = source.examples(TEST_PAIRS, names[1::2], numbers[1::2], longest=5)
    return (_mislabelled(train, rng) if cell.noisy else train), test


class _Job:
    """What a seed fixes: the heads, the plain fields of each, the featured field, and the manner of writing."""

    def __init__(self, cell, rng):
        self.cell, self.rng, self.loose = cell, rng, cell.wording == "loose"
        self.featured = rng.choice(list(FEATURED_FIELDS[cell.values]))
        self.phrasings = HEADS | NAME_FIELDS | NUMBER_FIELDS | FEATURED_FIELDS[cell.values]
        kinds = [NUMBER_FIELDS] if cell.outputs == "list" else [NAME_FIELDS, NUMBER_FIELDS]
        heads = rng.sample(list(HEADS), rng.randint(2, 3))
        self.plain = {head: [rng.choice(list(kind)) for kind in kinds] for head in heads}
        self.recase = rng.choice([str.upper, str.lower]) if cell.values == "recased" else str
        self.flat_field = rng.choice(["--{} {}", "{}={}"])

    def examples(self, count, names, numbers, longest):
        """Distinct pairs whose values draw on `names` and `numbers`, with at most `longest` records in a list."""
        rng, found = self.rng, {}
        while len(found) < count:
            head = rng.choice(list(self.plain))
            length = rng.randint(1, longest) if self.cell.outputs == "list" else 1
            phrases, records = zip(*(self._record(head, names, numbers) for _ in range(length)), strict=True)
            listed = " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
            words = [self._aside(OPENINGS), self._phrasing(head), listed, self._aside(CLOSINGS)]
            found[" ".join(" ".join(words).split())] = self._output(head, records)
        return list(found.items())

    def _record(self, head, names, numbers):
        """A name and its fields: the phrase that says them, and the dict that is written."""
        rng = self.rng
        keys = [self.featured, *(key for key in self.plain[head] if not self.loose or rng.random() < 0.6)]
        values = {key: self._value(key, names, numbers) for key in keys}
        words = [name := rng.choice(names)]
        for key in rng.sample(keys, len(keys)) if self.loose else keys:
            words += [self._aside(FILLERS), self._phrasing(key).format(values[key][0])]
        return " ".join(words), {"name": self.recase(name)} | {key: values[key][1] for key in keys}

    def _value(self, key, names, numbers):
        """A field's value as it is said, and as it is written: ("3 hours", 10800)."""
        if key in CODES:
            return self.rng.choice(list(CODES[key].items()))
        name, number = self.rng.choice(names), self.rng.choice(numbers)
        if key in FACTORS:
            unit, factor = self.rng.choice(list(FACTORS[key].items()))
            return f"{number} {unit}", number * factor
        return (number, number) if key in NUMBER_FIELDS else (name, self.recase(name))

    def _phrasing(self, key):
        return self.rng.choice(self.phrasings[key]) if self.loose else self.phrasings[key][0]

    def _aside(self, choices):
        return self.rng.choice(choices) if self.loose else ""

    def _output(self, head, records):
        if self.cell.outputs == "list":
            return json.dumps({"action": head, "items": records})
        (record,) = records
        if self.cell.outputs == "json":
            return json.dumps({"action": head} | record)
        if self.cell.outputs == "call":
            return f"{head}({', '.join(f'{key}={json.dumps(value)}' for key, value in record.items())})"
        return " ".join([head, *(self.flat_field.format(*field) for field in record.items())])


def _mislabelled(pairs, rng):
    """The pairs, with some outputs replaced by another example's."""
    noisy = list(pairs)
    for index in rng.sample(range(len(pairs)), round(WRONG_SHARE * len(pairs))):
        command, right = pairs[index]
        noisy[index] = command, rng.choice([output for _, output in pairs if output != right])
    return noisy
