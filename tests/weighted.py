"""Weighted grammars for tests: one written out, the conformance suite's cases, and random ones."""

import json
import random

from mirage import Grammar
from mirage.grammar.weights import FILLS, ROLES

REFUSED = None
V2 = "mirage-grammar 2\n"
W = V2 + "weighted\n"

GEOGRAPHY = (
    V2
    + """ignore-case
weighted
  states -> state                      @weight 1 @support 6
  state -> state                       @weight 1 @support 2
  texas -> tx
  (border|borders) $x -> next_to($x)   @weight 1.5
  $x $y -> and($x, $y)                 @weight 0.5 @support 6
  $x of $y -> and($x, $y)              @weight 2 @support 3
  $x of $y -> and($y, $x)              @weight 1 @support 1
  called $x<words> -> name("$x")
skip
  what 0  the 0  <other> -2
cues
  inside name  <Aa> 1
  fills "and($, _)"  state 1
"""
)
EITHER = W + " a -> 1\n a -> 2 @weight -0.5\nskip\n <other> 0\ncues\n "
TEXTS = W + " $x<words> -> name $x\nskip\n <other> 0\ncues\n inside name  <a> -0.1\n "

CASES = [
    (
        "weighted: words are skipped, and free text keeps its case and spacing",
        GEOGRAPHY,
        ("What states border the great Texas", "and(state, next_to(tx))"),
        ("states called New  York", 'and(state, name("New  York"))'),
        (["called", "New", "York", "please"], 'name("New York please")'),
        ("states of texas", "and(state, tx)"),
        ("what", REFUSED),
        ("", REFUSED),
    ),
    (
        "weighted: the greatest sum wins, whatever the order in the file",
        W + " a -> A\n a -> B @weight 0.01\n $x - $y -> ($x $y)\n a - a -> whole @weight 0.03",
        ("a", "B"),
        ("a - a", "whole"),
    ),
    (
        "weighted: a tie goes to the earlier meaning, then the earlier wording, then shorter first items",
        W
        + " a -> A\n b -> B\n b -> A\n c -> C\n $x - $y -> ($x $y)\n $x + $y -> [$y $x]\n $x + $y -> [$x $y]",
        ("b", "A"),
        ("a + c", "[C A]"),
        ("a - a - c", "(A (A C))"),
    ),
    (
        "weighted: only listed words are skipped, in any case",
        W + " a [b] (c|d) -> A\nskip\n please 0",
        ("Please a please d PLEASE", "A"),
        ("a b c", "A"),
        ("a b", REFUSED),
        ("a c now", REFUSED),
        ("A c", REFUSED),
    ),
    (
        "weighted: a slot copies a run of words, one word or a numeral",
        W + " bake $x<words> -> <$x>\n say $x<word> -> ${upper($x)}\n $n<number> h -> ${60 * $n}",
        ("bake a bake sale", "<a bake sale>"),
        ("say say", "SAY"),
        ("1.5 h", "90"),
        ("say a b", REFUSED),
        ("two h", REFUSED),
    ),
    (
        "weighted: categories hold for slots and for the whole command",
        V2 + "weighted s|t\n a -> A : n\n b -> B : v\n c -> C\n $x:n $y:v -> $y($x) : s",
        ("a b", "B(A)"),
        ("c c", "C(C)"),
        ("c", "C"),
        ("b a", REFUSED),
        ("a", REFUSED),
    ),
    (
        "weighted: at most two wordless rules stand in a row",
        W + " a -> A\n $x -> f($x) @weight 1",
        ("a", "f(f(A))"),
    ),
    *(
        (f"weighted: the cue `{cue}`", EITHER + cue, (command, "2"), (other, "1"))
        for cue, command, other in (
            ("anywhere 2  b 1", "a c B", "a c"),
            ("left 2  b 1", "b a", "a b"),
            ("right 2  <end> 1", "b a", "a b"),
            ("skipped 2  b 1", "b c a", "a b"),
        )
    ),
    (
        "weighted: a slot prefers the fillers that it lists",
        EITHER.replace("skip", " f $x -> f($x) @weight 9\nskip")
        + 'fills "f($)"  2 0\n fills ""  1 0  f 0  <unlisted> -1',
        ("f a", "f(2)"),
        ("a", "1"),
    ),
    *(
        (f"weighted: the cue `{cue}`", TEXTS + cue, ("a b c dance e", f"name {text}"))
        for cue, text in (
            ("first name  ~nce 1", "dance"),
            ("last name  b 1", "b"),
            ("inside name  b 1  dance 1", "b c dance"),
            ("before name  b 1", "c"),
            ("after name  e 1", "dance"),
            ("two-before name  a 1", "c"),
            ("two-after name  dance 1", "b"),
        )
    ),
    (
        "weighted: the best derivation decides, even if it has no value",
        V2 + "table output\n $x -> <$x>\nweighted\n $x<word> -> ${$x + 1} @weight 1\n $x<word> -> $x",
        ("1", "<2>"),
        ("a", REFUSED),
    ),
    ("weighted: a template may be empty", W + " a -> A\n drop $x ->", ("drop a", ""), ("a", "A")),
    (
        "weighted: a command has at most 60 tokens",
        W + " a -> A\nskip\n b 0",
        ("b " * 59 + "a", "A"),
        ("b " * 60 + "a", REFUSED),
    ),
]

WORDS = ("a", "b", "c", "B", "Dance", "7")
KEYS = ("a", "b", "c", "dance", "7", "<a>", "<Aa>", "<9>", "~nce", "<start>", "<end>")


def random_text(rng):
    """A small weighted grammar. Its weights are few, so that derivations often tie."""
    typed, weights = rng.random() < 0.4, rng.choice([[0], [0, 0, 1, -1], [0, 0.1, 0.2, 0.3, -0.37, 1.5]])

    def kind(mark, names):
        return mark + rng.choice(names) if typed and rng.random() < 0.6 else ""

    def pairs(keys, count):
        return "  ".join(f"{key} {rng.choice(weights)}" for key in rng.sample(keys, min(count, len(keys))))

    def meaning(count):
        copying = [rng.choice(["<words>", "<word>", "<number>"]) * (rng.random() < 0.3) for _ in range(count)]
        slots = [
            f"${name}{shape or kind(':', ['m', 'n', 'm|n'])}"
            for name, shape in zip("xyz", copying, strict=False)
        ]
        parts = [rng.choice(["$@", "$@", "$@", "${upper($@)}"]).replace("@", name) for name in "xyz"[:count]]
        head = rng.choice(["f", "g", "h", "k l", "f g", ""])
        template = f"{head}({', '.join(parts)})" if rng.random() < 0.9 else " ".join(parts[1:])
        category = kind(" : ", "mn")
        for _ in range(rng.randint(1, 3)):
            pattern = slots + rng.choices(
                [*WORDS[:4], "(a|c)"], k=rng.choice([0, 1, 1] if slots else [1, 1, 2])
            )
            rng.shuffle(pattern)
            yield f" {' '.join(pattern)} -> {template}{category} @weight {rng.choice(weights)}"

    rules = [line for count in (0, 0, *rng.choices([0, 1, 1, 2, 2, 3], k=3)) for line in meaning(count)]
    rng.shuffle(rules)
    text = "\n".join([V2 + "ignore-case" * (rng.random() < 0.5), f"weighted{kind(' ', 'mn')}", *rules])
    meanings = list(Grammar.parse(text).wordings)
    slots = [(meaning, rank, shape) for meaning in meanings for rank, (_, shape) in enumerate(meaning.slots)]
    names = sorted({cue for meaning in meanings for cue in meaning.cues})
    labels = sorted({label for meaning, rank, shape in slots if shape for label in meaning.labels(rank)})
    places = sorted({"", *(meaning.place(rank) for meaning, rank, shape in slots if not shape)})
    cues = [f'{FILLS} "{place}" {pairs(list(map(json.dumps, names)), 2)}' for place in places]
    cues += [f'{role} "{t}" {pairs(KEYS, 4)}' for role in ROLES if role != FILLS for t in names + labels]
    cues = [cue for cue in cues if rng.random() < 0.4] + [f'{FILLS} "" {pairs(["<unlisted>"], 1)}']
    return "\n".join([text, "skip", pairs([*KEYS[:5], "<other>"], rng.randint(0, 5)), "cues", *cues])


def random_case(seed):
    """A random grammar, and commands for it as lists of words."""
    rng = random.Random(seed)
    commands = [rng.choices(WORDS, [3, 3, 3, 1, 1, 1], k=size) for size in (1, 2, 2, 3, 3, 3, 4, 5, 6)]
    return Grammar.parse(random_text(rng)), commands
