"""A grammar cut down to what a person can read: its rules, and a digest of its other weights."""

from collections.abc import Iterator
from dataclasses import replace

from mirage.grammar.guards import Guards
from mirage.grammar.rules import Level, Precedence
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.spelling import counted, quote
from mirage.grammar.weights import OTHER, ROLES, Weights
from mirage.grammar.weights_syntax import format_weight
from mirage.grammar.writing import describe_size, own_lines, subgrammar_lines

CUE_HEADS = ("Role", "Cues", "The strongest: target, word and weight")
_SKIPS = 48  # words that are shown
_IN_A_LINE = 8  # of those
_CUES = 3  # that are shown for each role


def format_rules(grammar: RuleSet) -> str:
    """The grammar's file without its quoting, evidence, experience and history, and the sections `skip` and `cues`.

    A schema of the library and a user's list each take one line.
    """
    lines, shown = rule_lines(grammar), shown_grammars(grammar)
    if guards := list(describe_guards(grammar.guards)):
        lines += ["", *guards]
    if given := [heading(name, inner) for name, inner in shown.items() if is_given(inner)]:
        lines += ["", *given]
    for name, inner in shown.items():
        lines += [] if is_given(inner) else ["", *subgrammar_lines(name, inner)]
    return "\n".join(lines) + "\n"


def rule_lines(grammar: RuleSet) -> list[str]:
    """The lines of `format_rules` that stand above the sub-grammars."""
    weights = grammar.weights and Weights(whole=grammar.weights.whole)
    precedence = Precedence(grammar.precedence.levels, weights=weights)
    return own_lines(
        replace(grammar, precedence=precedence, history=(), experience=None, quoting=None, guards=None)
    )


def describe_guards(guards: Guards | None) -> Iterator[str]:
    """A comment on each guard that says something of this corpus in particular."""
    guards = guards or Guards()
    for one, other in guards.opposites.items():
        yield from [f"# negation swaps {quote(one)} and {quote(other)}"] * (one < other)
    for place, texts in guards.closed.items():
        yield f"# {place or 'a copied word'} is one of: {', '.join(sorted(texts))}"
    if guards.forms:
        yield f"# each output has the form {' or '.join(sorted(guards.forms))}"


def is_given(grammar: RuleSet) -> bool:
    """Whether a sub-grammar is the library's or a user's list, whose rules a reader need not see."""
    return bool(grammar.source) or grammar.is_list


def shown_grammars(grammar: RuleSet) -> dict[str, RuleSet]:
    """A grammar's sub-grammars, less those that only the library's schemas need."""
    needed = set(grammar.own_grammars)
    for name, inner in grammar.all_grammars.items():
        needed.update(inner.own_grammars if name in needed and not is_given(inner) else ())
    return {name: inner for name, inner in grammar.all_grammars.items() if name in needed}


def describe_origin(grammar: RuleSet) -> str:
    """Where a sub-grammar comes from, such as `the library's en/month`, `a list of 12 entries` or `3 rules`."""
    if grammar.phrases and grammar.is_list and not grammar.source:
        count = len(grammar.phrases.rules)
        return f"a list of {count:,} {'entry' if count == 1 else 'entries'}"
    return f"the library's {grammar.source}" if grammar.source else describe_size(grammar)


def heading(name: str, grammar: RuleSet) -> str:
    """The line `grammar NAME`, with the sub-grammar's origin, which is shown in place of its rules."""
    return f"grammar {name}  " + (
        f"@from {grammar.source}" if grammar.source else f"# {describe_origin(grammar)}"
    )


def commonest(grammar: RuleSet, count: int) -> RuleSet:
    """A weighted grammar with only the `count` rules that have most support, in their order, and nothing else."""
    schemas = grammar.schemas
    kept = sorted(sorted(range(len(schemas)), key=lambda at: -(schemas[at].support or 0))[:count])
    levels = (Level(tuple(schemas[at] for at in kept)),)
    return RuleSet(precedence=replace(grammar.precedence, levels=levels), notation=grammar.notation)


def count_cues(weights: Weights) -> int:
    return sum(map(len, weights.cues.values()))


def describe_weights(weights: Weights) -> str:
    """The number of weights in words, such as `12 words to skip and 3,400 cues`."""
    return f"{counted(len(weights.skips), 'word')} to skip and {counted(count_cues(weights), 'cue')}"


def skip_lines(weights: Weights) -> Iterator[str]:
    """The words that are most readily skipped, with their weights."""
    ranked = sorted(weights.skips.items(), key=lambda pair: -pair[1])
    shown = dict(ranked[:_SKIPS]) | {word: weight for word, weight in ranked if word == OTHER}
    pairs = [_pair(word, weight) for word, weight in shown.items()]
    yield from ("  ".join(pairs[at : at + _IN_A_LINE]) for at in range(0, len(pairs), _IN_A_LINE))
    if len(ranked) > len(shown):
        yield f"… and {len(ranked) - len(shown):,} more"


def cue_rows(weights: Weights) -> Iterator[tuple[str, str, str]]:
    """For each role: its name, how many cues it has, and the strongest, each as target, word and weight."""
    for role in ROLES:
        cues = [
            (target, key, weight)
            for (its_role, target), listed in weights.cues.items()
            if its_role == role
            for key, weight in listed.items()
        ]
        strongest = sorted(cues, key=lambda cue: -abs(cue[2]))[:_CUES]
        if cues:
            shown = (f"{quote(target)} {_pair(key, weight)}" for target, key, weight in strongest)
            yield role, f"{len(cues):,}", ";  ".join(shown)


def _pair(word: str, weight: float) -> str:
    return f"{quote(word)} {format_weight(weight)}"
