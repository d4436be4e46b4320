"""Random languages of 200 content words that mix any of seven features, and corpora drawn from them.

| Feature    | What it adds |
|------------|--------------|
| `classes`  | The class of a word, which its spelling does not show, decides how it joins its neighbour |
| `slices`   | Modifiers that reverse, rotate or cut their argument |
| `brackets` | A bracket pair that overrides precedence |
| `copied`   | Further words that stand for themselves; those of the test set are not in the training set |
| `noise`    | 5% of the training outputs are wrong |
| `counts`   | An operator that repeats its argument by a numeral: up to 6 in training, and up to 9 in the test set |
| `sums`     | A phrase of two numerals that writes their sum: under 100 in training, and under 1,000 in the test set |

Every language has a tightest level that joins content words into phrases, and above it prefix, postfix and infix
operators in a random order: 5 to 10 schemas in all, and one more for each of `counts` and `sums`. Examples are drawn
as trees and their outputs are computed from the trees, so they depend on no parser.

Training trees are at most 4 schemas deep, and test trees 5 to 7.
"""

import itertools
import random
from collections import Counter
from dataclasses import dataclass, replace

from mirage.grammar import Grammar

FEATURES = ("classes", "slices", "brackets", "copied", "noise")
SUBSETS = tuple(subset for size in range(6) for subset in itertools.combinations(FEATURES, size))
COMPUTING_FEATURES = ("counts", "sums")
COMPUTING_SUBSETS = tuple(
    subset + computing for computing in (("counts",), ("sums",), COMPUTING_FEATURES) for subset in SUBSETS
)

CONTENT_WORDS = 200
WRONG_SHARE = 0.05

# Templates. `{}` is an output token that belongs to the schema.
PHRASES = ("$w $x", "$x $w", "$w $x $w", "$w {} $x", "$x {} $w")
UNARY = ("$x $x", "$x $x $x", "{} $x", "$x {}", "{} $x {}", "$x {} $x")
BINARY = ("$x $y", "$y $x", "$x {} $y", "$y {} $x", "$x $y {}", "{} $x $y", "$x $y $x", "$y $x $y")
SLICES = (
    "$x[::-1]", "$x[1:] $x[0]", "$x[-1] $x[:-1]", "$x[0]", "$x[-1]", "$x[1:]", "$x[:-1]", "$x $x[-1]",
    "$x[-1] $x[1:-1] $x[0]",
)  # fmt: skip
# `$x*$n` is `$x` repeated `$n` times. The slots `$n` and `$m` take numerals.
REPEAT, SUM = "$x*$n", "$n+$m"
CUTS = {
    "": slice(None),
    "[::-1]": slice(None, None, -1),
    "[0]": slice(1),
    "[-1]": slice(-1, None),
    "[1:]": slice(1, None),
    "[:-1]": slice(-1),
    "[1:-1]": slice(1, -1),
}


def language(features, seed):
    """The true grammar. It is the same with `noise` as without. Those that compute are not written out."""
    if computing := [feature for feature in COMPUTING_FEATURES if feature in features]:
        raise ValueError(f"a language with {' and '.join(computing)} has only examples: use `split`")
    return Grammar.parse(_Language(features, seed).text())


def split(features, seed):
    """2,000 distinct shallow pairs to learn from, and 300 deeper ones to be tested on."""
    source = _Language(features, seed)
    seen = _Values(source.names[:150], counts=range(1, 7), addends=range(100))
    wider = _Values(source.names[150:], counts=range(1, 10), addends=range(1000))
    train = source.examples(2000, depths=(0, 1, 2, 2, 3, 3, 3, 4, 4), longest=14, values=seen)
    test = source.examples(300, depths=(5, 6, 7), longest=40, values=wider)
    return (_mislabelled(train, source.rng) if "noise" in features else train), test


def without_each_schema(grammar):
    """A list of grammars, of which the nth lacks `grammar.schemas[n]`."""

    def without(schema):
        levels = (
            replace(level, schemas=tuple(other for other in level.schemas if other is not schema))
            for level in grammar.precedence.levels
        )
        kept = tuple(level for level in levels if level.schemas)
        return replace(grammar, precedence=replace(grammar.precedence, levels=kept))

    return [without(schema) for schema in grammar.schemas]


@dataclass(frozen=True)
class _Values:
    """What differs between the leaves of training and test trees: the copied words, and the numerals."""

    names: list[str]
    counts: range
    addends: range


@dataclass(frozen=True)
class _Rule:
    """A schema as it is written. The slot `$w` takes one content word, of `word_class` if that is given."""

    pattern: tuple[str, ...]
    template: tuple[str, ...]
    word_class: str = ""

    def __str__(self):
        restricted = {"$w": f"$w:{self.word_class}"} if self.word_class else {}
        return " ".join([*(restricted.get(item, item) for item in self.pattern), "->", *self.template])

    def apply(self, children):
        """The (command, output) of a tree, from those of its children by slot. Both are lists of tokens.

        The output of a numeral is its value.
        """
        command, output = [], []
        for item in self.pattern:
            command += children[item][0] if item in children else [item]
        for item in self.template:
            if item == REPEAT:
                output += children["$x"][1] * children["$n"][1]
            elif item == SUM:
                output.append(str(children["$n"][1] + children["$m"][1]))
            else:
                output += children[item[:2]][1][CUTS[item[2:]]] if item[:2] in children else [item]
        return command, output


class _Language:
    """A lexicon, and `levels`: (associativity, rules) from the tightest to the loosest."""

    def __init__(self, features, seed):
        known = FEATURES + COMPUTING_FEATURES
        if unknown := set(features) - set(known):
            raise ValueError(f"unknown features {sorted(unknown)}: choose from {', '.join(known)}")
        self.features = [feature for feature in known if feature in features and feature != "noise"]
        self.rng = rng = random.Random(f"{seed} {' '.join(self.features)}")
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
        self.spellings = iter(rng.sample([a + b for a in syllables for b in syllables], 1000))
        self.values = {next(self.spellings): next(self.spellings).upper() for _ in range(CONTENT_WORDS)}
        self.names = list(itertools.islice(self.spellings, 300)) if "copied" in features else []

        classes = ["a", "b", "c"][: rng.randint(2, 3)] if "classes" in features else [""]
        # In some languages any word can head a phrase. In the others heads are a class apart, as nouns are.
        heads = ["head", "head"] if "classes" in features and rng.random() < 0.5 else []
        self.class_of = {word: rng.choice(classes + heads) for word in self.values}
        self.members = {
            name: [w for w in self.values if self.class_of[w] == name] for name in classes + heads
        }
        self.heads = self.members["head"] if heads else list(self.values)
        self.uses = Counter()
        self.levels = [self._phrase_level(classes), *self._operator_levels(len(classes))]
        self.sum = self._sum_rule() if "sums" in features else None

    def _rule(self, pattern, template, word_class=""):
        tokens = (next(self.spellings).upper() if item == "{}" else item for item in template.split())
        return _Rule(tuple(pattern), tuple(tokens), word_class)

    def _phrase_level(self, classes):
        """A word joins the phrase beside it, directly or through a linking word, by one schema for each class."""
        side = self.rng.choice(["left", "right"])
        link = [next(self.spellings)] if self.rng.random() < 0.4 else []
        pattern = ["$w", *link, "$x"] if side == "right" else ["$x", *link, "$w"]
        templates = self.rng.sample(PHRASES if len(classes) > 1 else PHRASES[:2], len(classes))
        return side, [self._rule(pattern, *choice) for choice in zip(templates, classes, strict=True)]

    def _sum_rule(self):
        """Its word stands before, between or after the numerals. The phrase goes wherever a head word can."""
        pattern = ["$n", "$m"]
        pattern.insert(self.rng.randrange(3), next(self.spellings))
        return self._rule(pattern, SUM)

    def _operator_levels(self, phrase_schemas):
        rng = self.rng
        slices = rng.sample(SLICES, 2) if "slices" in self.features else []
        others = phrase_schemas + len(slices) + ("brackets" in self.features)
        plain = rng.randint(max(3, 5 - others), min(5, 10 - others))
        binary = rng.sample(BINARY, rng.randint(2, min(3, plain - 1)))
        templates = [*slices, *binary, *rng.sample(UNARY, plain - len(binary))]
        templates += [REPEAT] * ("counts" in self.features)
        levels, previous = [], None
        for template in rng.sample(templates, len(templates)):
            word = next(self.spellings)
            position = "infix" if template in binary else rng.choice(["prefix", "postfix"])
            pattern, side = {
                "infix": (["$x", word, "$y"], rng.choice(["left", "right"])),
                "prefix": ([word, "$x"], "right"),
                "postfix": (["$x", word], "left"),
            }[position]
            if template == REPEAT:
                pattern.insert(pattern.index(word) + rng.randrange(2), "$n")
            # No command can show which of two neighbouring prefixes binds tighter, so they share a level.
            if position != previous or (position == "infix" and rng.random() < 0.7):
                levels.append((side, []))
            levels[-1][1].append(self._rule(pattern, template))
            previous = position
        return levels

    def text(self):
        """The grammar, in format 1."""
        bracketed = "brackets" in self.features
        lines = ["mirage-grammar 1", *["copy-through"] * bool(self.names), *["brackets ( )"] * bracketed]
        lines.append("primitives")
        for word, value in self.values.items():
            lines.append(f"{word} -> {value}" + (f" : {name}" if (name := self.class_of[word]) else ""))
        for side, rules in [("left", ["( $x ) -> $x"])] * bracketed + self.levels:
            lines += [f"level {side}", *map(str, rules)]
        return "\n".join(lines) + "\n"

    def examples(self, count, depths, longest, values):
        """Distinct pairs of at most `longest` words, whose leaves draw on `values`."""
        found = {}
        while len(found) < count:
            command, output = self._tree(self.rng.choice(depths), len(self.levels) - 1, values)
            if len(command) <= longest and 0 < len(output) <= 8 * longest:
                found[" ".join(command)] = " ".join(output)
        return list(found.items())

    def _tree(self, depth, loosest, values):
        """The (command, output) of a tree of exactly this depth, with no level above `loosest` at its root."""
        rng = self.rng
        if depth == 0:
            if self.sum and rng.random() < 0.15:
                return self.sum.apply({slot: self._numeral(values.addends) for slot in ("$n", "$m")})
            return self._word(values.names if values.names and rng.random() < 0.25 else self.heads)
        # Loose levels are favoured because they leave room for the others below them. Phrases are favoured
        # near the leaves, because only they show the class of a word.
        weights = [loosest + 1 if depth <= 2 else 1, *range(1, loosest + 1)]
        (level,) = rng.choices(range(loosest + 1), weights)
        side, rules = self.levels[level]
        rule = rng.choice(rules)
        slots = [item for item in rule.pattern if item in ("$x", "$y")]
        deepest, recursive = rng.choice(slots), slots[0 if side == "left" else -1]
        children = {"$w": self._word(self.members[rule.word_class])} if level == 0 else {}
        if "$n" in rule.pattern:
            children["$n"] = self._numeral(values.counts)
        for slot in slots:
            below = depth - 1 if slot == deepest else min(rng.randrange(depth), rng.randrange(depth))
            children[slot] = self._argument(below, level if slot == recursive else level - 1, values)
        return rule.apply(children)

    def _argument(self, depth, loosest, values):
        """A tree that fits a slot as it is, or sometimes any tree, in brackets."""
        if "brackets" in self.features and depth and self.rng.random() < 0.3:
            command, output = self._tree(depth, len(self.levels) - 1, values)
            return ["(", *command, ")"], output
        return self._tree(depth, loosest, values)

    def _numeral(self, numbers):
        number = self.rng.choice(numbers)
        return [str(number)], number

    def _word(self, words):
        """A leaf: of three random words the one used least so far, so that no word is rare."""
        word = min(self.rng.choices(words, k=3), key=self.uses.__getitem__)
        self.uses[word] += 1
        return [word], [self.values.get(word, word)]


def _mislabelled(pairs, rng):
    """The pairs, with some outputs replaced by another example's, or with one token added, dropped or changed."""
    noisy = list(pairs)
    for index in rng.sample(range(len(pairs)), round(WRONG_SHARE * len(pairs))):
        command, right = pairs[index]
        while noisy[index][1] in (right, ""):
            tokens, other = right.split(), rng.choice(pairs)[1]
            at = rng.randrange(len(tokens))
            tokens[at : at + rng.randrange(2)] = rng.sample(other.split(), rng.randrange(2))
            noisy[index] = command, other if rng.random() < 0.5 else " ".join(tokens)
    return noisy
