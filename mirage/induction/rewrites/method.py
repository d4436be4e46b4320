"""The entries of the race for rewrites."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mirage.corpus import as_text
from mirage.errors import SolveError
from mirage.grammar.contexts import END, START, Condition
from mirage.grammar.rewrites import (
    LetterPass,
    LetterRule,
    Rewrites,
    TagPlace,
    Tags,
    WordPass,
    small,
    untagged,
)
from mirage.grammar.rewrites_syntax import format_change
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.checking import checked, is_settled, result_of
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.result import Pairs
from mirage.induction.rewrites.letters import blank_pass, letter_pass, vowels_among
from mirage.induction.rewrites.words import word_pass
from mirage.induction.stop import Stop
from mirage.induction.synthesis.library import Library, rules_of
from mirage.induction.synthesis.programs import Synthesiser
from mirage.interface import Grammar

_MOST = 3000  # examples that are learned from
_PASSES = 3  # for letters
_BUDGET = 20_000  # calls of operators, for the templates of one pattern
_TAGGED = 0.9  # of the commands
_MARKUP = '<>"'  # which untouched text could close or forge


class Examples(NamedTuple):
    """The texts are as the passes so far leave them."""

    texts: Sequence[str]
    outputs: Sequence[str]
    tags: Sequence[Tags]

    def after(self, one: LetterPass | WordPass) -> "Examples":
        return self._replace(
            texts=[one.rewritten(*pair)[0] for pair in zip(self.texts, self.tags, strict=True)]
        )

    @property
    def right(self) -> int:
        return sum(map(str.__eq__, self.texts, self.outputs))


def _run(by_words: bool, job: Job, stop: Stop) -> Finish | None:
    (seen, held), options = job.split, job.options
    if options.tokens not in ("auto", "line") or not all(isinstance(command, str) for command in seen.inputs):
        return None
    if not (grammar := learned(seen, by_words, job.library, stop)):
        return None
    trials = checked(grammar, seen, held, options, stop)
    if trials and trials[0].fit.explained and not job.standing.is_out_of_reach(trials):
        again = learned(Pairs(job.pairs.inputs, job.pairs.outputs), by_words, job.library, stop)
        grammar = again if again and not stop() else grammar
    result = result_of(grammar, job, trials, stop)
    return Finish(result, is_settled(result))


WORDS, LETTERS = Entry("words", partial(_run, True)), Entry("letters", partial(_run, False))


def learned(
    pairs: Pairs, by_words: bool, library: Library, stop: Stop, start: RuleSet | None = None
) -> Grammar | None:
    """With `start`, its passes come first. None if no rule pays, or if the rules would put markup around a command."""
    commands, outputs = (list(map(as_text, side[:_MOST])) for side in pairs)
    given = (start and start.rewrites) or Rewrites((), tag_place(commands, outputs))
    examples = _examples(commands, outputs, given)
    if by_words:
        passes: list[LetterPass | WordPass] = [
            word_pass(*examples, Synthesiser(1, stop, _BUDGET, library), lone=True)
        ]
    else:
        passes = [*_letter_passes(examples, library, stop)]
    passes = [one for one in passes if one.rules or (isinstance(one, LetterPass) and one.first)]
    written = "".join(
        format_change(rule).partition(" -> ")[2] for one in passes for rule in one.rules if not by_words
    )
    written += "".join(
        part
        for one in passes
        if isinstance(one, WordPass)
        for r in one.rules
        for part in r.phrase.template
        if isinstance(part, str)
    )
    if not passes or any(mark in written for mark in _MARKUP):
        return None
    rules = RuleSet(
        copy_through=True,
        tokenizer=Tokenizer("line"),
        rewrites=replace(given, passes=(*given.passes, *passes)),
    )
    known = {name: rules_of(one) for name, one in library.readers.items()} | dict(
        start.grammars if start else ()
    )
    return Grammar.of(rules.holding(known))


def _examples(commands: Sequence[str], outputs: Sequence[str], given: Rewrites) -> Examples:
    rows = list[tuple[str, str, Tags]]()
    for command, output in zip(commands, outputs, strict=True):
        try:
            LetterPass(()).prepared(command + output)
            rows.append((given(command), output, untagged(command, given.tags)[1]))
        except SolveError:
            continue
    return Examples(*(zip(*rows, strict=True) if rows else [()] * 3))


def tag_place(commands: Sequence[str], outputs: Sequence[str]) -> TagPlace:
    """Where the commands have a word that is made of parts which recur, and that the outputs lack."""
    places: tuple[TagPlace, ...] = ("last", "first")
    for place in places:
        pairs = [
            (untagged(a, place), b) for a, b in zip(commands, outputs, strict=True) if len(a.split()) > 1
        ]
        counts = Counter(tag for (_, tags), _ in pairs for tag in tags)
        tagged = sum(
            bool(tags)
            and max(map(counts.__getitem__, tags)) > 2
            and tags.isdisjoint(output.split())
            and small(text[:1]) in small(output)
            for (text, tags), output in pairs
        )
        if tagged >= _TAGGED * len(commands):
            return place
    return ""


def _letter_passes(examples: Examples, library: Library, stop: Stop) -> list[LetterPass]:
    """Each mends what those before it leave. Where there are tags, the words that are still wrong are listed."""
    blank = blank_pass(
        examples.texts, examples.outputs, vowels_among([*examples.texts, *examples.outputs], library.vowels)
    )
    passes, state = [letter_pass(blank, *examples, True, stop)], examples
    for _ in range(_PASSES - 1):
        state = state.after(passes[-1])
        if blank.spaced or not 0 < state.right < len(state.texts) or stop():
            break
        later = letter_pass(LetterPass((), blank.vowels), *state, False, stop)
        if state.after(later).right <= state.right + len(later.rules):
            break
        passes.append(later)
    return _with_irregular(passes, examples) if any(examples.tags) else passes


def _with_irregular(passes: list[LetterPass], examples: Examples) -> list[LetterPass]:
    state = examples
    for one in passes:
        state = state.after(one)
    words = {
        (text, max(tags, key=len)): output
        for text, result, output, tags in zip(examples.texts, *state, strict=True)
        if result != output and tags and " " not in text
    }
    if 2 * len(words) > len(examples.texts):
        return passes
    listed = (
        LetterRule(START + small(text) + END, small(output), (Condition("if", (tag,)),), 1)
        for (text, tag), output in sorted(words.items())
    )
    return [replace(passes[0], rules=(*passes[0].rules, *listed)), *passes[1:]]
