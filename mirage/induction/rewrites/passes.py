"""The ways to put passes together. In each, a pass mends what those before it leave."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mirage.grammar.contexts import END, START, Condition
from mirage.grammar.rewrites import LetterPass, LetterRule, small
from mirage.induction.rewrites.classes import merged
from mirage.induction.rewrites.each_word import each_word_pass
from mirage.induction.rewrites.examples import Passage, RewritePass
from mirage.induction.rewrites.letters import BOUNDARY, blank_pass, letter_pass, vowels_among
from mirage.induction.rewrites.marks import marks_pass
from mirage.induction.rewrites.patterns import Tiler
from mirage.induction.rewrites.sites import whole_tag
from mirage.induction.rewrites.suffixes import stacked
from mirage.induction.rewrites.words import word_pass
from mirage.induction.stop import Stop
from mirage.induction.thresholds import SETTLED

# passes for letters after the first; and the share of examples that must be right by then
_LATER, _HOPEFUL = 2, 0.5
_MERGERS = 2  # of classes of inflection
_MENDED = 0.04  # of the examples: what such a pass must mend after words


def by_words(examples: Passage, tiler: Tiler, stop: Stop) -> Sequence[RewritePass]:
    first = word_pass(*examples, tiler, stop)
    state, count = examples.after(first), len(examples.texts)
    if not first.rules or state.right >= SETTLED * count:
        return [first]
    return [first, *_mending(state, _vowels(state, tiler), stop, 1, _MENDED * count)]


def by_marks(examples: Passage, tiler: Tiler, stop: Stop) -> Sequence[RewritePass]:
    first = marks_pass(examples, tiler.library, stop)
    state, count = examples.after(first), len(examples.texts)
    if not first.rules or state.right >= SETTLED * count:
        return [first]
    later = word_pass(*state, tiler, stop)
    is_worth_it = state.after(later).right - state.right > max(2 * len(later.rules), _MENDED * count)
    return [first, later] if is_worth_it else [first]


def by_each_word(examples: Passage, tiler: Tiler, stop: Stop) -> Sequence[RewritePass]:
    """A pass that does the same to every word, and perhaps one for letters, which mends what stands between the
    words. There are none if the examples have tags.
    """
    if any(examples.tags):
        return []
    first = each_word_pass(examples.texts, examples.outputs, tiler.library, stop)
    return (
        [first, *_mending(examples.after(first), "", stop, 1, _MENDED * len(examples.texts))]
        if first.rules
        else []
    )


def by_letters(examples: Passage, tiler: Tiler, stop: Stop) -> Sequence[RewritePass]:
    blank = blank_pass(examples.texts, examples.outputs, _vowels(examples, tiler))
    passes, state = list[LetterPass](), examples
    while any(state.tags) and len(passes) < _MERGERS and (wanted := merged(state)):
        passes.append(letter_pass(blank, state.texts, wanted, state.tags, stop, lone=False))
        state = state.after(passes[-1])
    main = letter_pass(blank, *state, stop, lone=True, only_endings=bool(passes))
    passes.append(_shortened(main, state.texts))
    passes += [] if blank.spaced else _mending(state.after(passes[-1]), blank.vowels, stop, _LATER)
    return _with_irregular(passes, examples)


def by_suffixes(examples: Passage, tiler: Tiler, stop: Stop) -> Sequence[RewritePass]:
    """Passes that add a suffix for each tag, and then one that joins them, which learns from what the others write."""
    if not any(examples.tags) or any(BOUNDARY in text for text in (*examples.texts, *examples.outputs)):
        return []
    blank = LetterPass((), _vowels(examples, tiler))
    if not (passes := [one for one in stacked(examples, blank, stop) if one.rules]):
        return []
    state = examples.after(*passes)
    joining = letter_pass(blank, *state, stop, lone=False)
    if not any(rule.letters == BOUNDARY and not rule.conditions for rule in joining.rules):
        joining = replace(joining, rules=(*joining.rules, LetterRule(BOUNDARY, "")))
    passes += [joining, *_mending(state.after(joining), blank.vowels, stop, 1)]
    return _with_irregular(passes, examples)


def _shortened(one: LetterPass, texts: Sequence[str]) -> LetterPass:
    """The pass with each rule cut down to its first letter, where that letter stands nowhere else and other rules do
    the rest.
    """
    single = {rule.letters: rule.text for rule in one.rules if len(rule.letters) == 1 and not rule.conditions}
    counts = Counter("".join(small(one.prepared(text)) for text in texts))

    def shortened(rule: LetterRule) -> LetterRule:
        first, others = rule.letters[0], rule.letters[1:]
        rest = "".join(single.get(letter, letter) for letter in others)
        is_own = first.isalpha() and counts[first] == rule.support and single.keys() >= {*others}
        if is_own and others and not rule.conditions and rule.text.endswith(rest) and not one.spaced:
            return replace(rule, letters=first, text=rule.text.removesuffix(rest))
        return rule

    return replace(one, rules=tuple(map(shortened, one.rules)))


def _vowels(examples: Passage, tiler: Tiler) -> str:
    return vowels_among([*examples.texts, *examples.outputs], "".join(tiler.library.vowels))


def _mending(state: Passage, vowels: str, stop: Stop, most: int, least: float = 0) -> Iterator[LetterPass]:
    """Passes for letters, for as long as each puts more examples right than it has rules, and than `least`."""
    for _ in range(most):
        if (
            not (least or state.right > _HOPEFUL * len(state.texts))
            or state.right == len(state.texts)
            or stop()
        ):
            return
        later = letter_pass(LetterPass((), vowels), *state, stop, lone=False)
        before, state = state.right, state.after(later)
        if state.right - before <= max(len(later.rules), least):
            return
        yield later


def _with_irregular(passes: list[LetterPass], examples: Passage) -> list[LetterPass]:
    """The passes, and a last one that lists each tagged word that they still get wrong, unless most are wrong."""
    wrong = {
        (whole_tag(tags), result): output
        for result, output, tags in zip(*examples.after(*passes), strict=True)
        if result != output and tags and len(result.split()) == 1
    }
    if not wrong or 2 * len(wrong) > len(examples.texts):
        return passes
    listed = (
        LetterRule(START + small(result) + END, small(output), (Condition("if", (tag,)),), 1)
        for (tag, result), output in sorted(wrong.items())
    )
    return [*passes, LetterPass(tuple(listed))]
