"""A pass of rules for marks around free text, nested to any depth: `** $x<text> ** -> <b>$x</b>`.

What such a rule writes depends on the rules for the marks within it. So rules are proposed from what still differs
once the chosen ones have applied, and each is judged by running the whole pass.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate, islice

from mirage.grammar.characters import folded
from mirage.grammar.contexts import LETTER, Condition
from mirage.grammar.enclosures import takes_line
from mirage.grammar.phrase_rules import OneOf, PhraseRule
from mirage.grammar.rewrites import WordPass, WordRule
from mirage.grammar.rules import TEXT, WORDS, Slot
from mirage.induction.rewrites.differences import TOKENS, difference
from mirage.induction.rewrites.examples import Passage
from mirage.induction.stop import Stop
from mirage.induction.synthesis.library import Library
from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.programs import Synthesiser
from mirage.values.text import is_balanced, read_text

_EXAMPLES, _CASES = 300, 12  # that are learned from; and that the search for a template looks at
_CHANGES, _SLOTS, _LONGEST = 6, 3, 24  # in one match; and characters in one of its marks
_TRIED, _ROUNDS = 20, 3  # patterns of each kind in a round; and rounds
_BUDGET = 20_000  # calls of operators, for one pattern
_BRACKETS = "[]{}<>()"
_APART = (Condition("after", (LETTER,), True), Condition("before", (LETTER,), True))

MarkFrame = tuple[str | None, ...]  # a pattern's words, with None for each slot
Window = tuple[str, str]  # some text, and what it should become


def marks_pass(examples: Passage, library: Library, stop: Stop) -> WordPass:
    """A pass with rules for marks around text, for whole lines, and for single marks such as `& -> &amp;`. It is
    empty if no marks enclose text.
    """
    selection = _MarkChooser(examples.first(_EXAMPLES))
    is_wrapped = 2 * sum(
        a[:1] != b[:1] and a[-1:] != b[-1:] for a, b in selection.wrong(examples.texts)
    ) > len(selection.results)
    # Where each kind of rule is looked for, and its patterns: marks around text, a whole line, and a mark alone.
    kinds: list[tuple[Callable[[str, str], Iterable[Window]], Callable[[MarkFrame], bool]]] = [
        (partial(_windows, _CHANGES, is_wrapped), lambda frame: None in frame and not takes_line(frame)),
        (lambda text, output: [(text, output)], takes_line),
        (partial(_windows, 1, True), lambda frame: None not in frame),
    ]
    for _ in range(_ROUNDS):
        before = selection.rules
        for windows_of, is_wanted in kinds:
            pairs = dict.fromkeys([*selection.wrong(selection.results), *selection.wrong(examples.texts)])
            shown = (window for pair in pairs for window in windows_of(*pair))
            for frame, cases in _commonest(shown, is_wanted):
                for rule in _rules_for(frame, cases, Synthesiser(0, stop, _BUDGET, library)):
                    selection.offer(rule)
            if not selection.rules or stop():
                return selection.finished()
        if selection.rules == before:
            break
    return selection.finished()


def _windows(most: int, is_inner: bool, text: str, output: str) -> Iterator[Window]:
    """Each run of so many changes with the text between them: alone, and with any brackets around it.

    If it `is_inner`, a change at either end of the line is left to a rule for the whole line.
    """
    image, changes = difference(text, output)
    changes = [(start, stop) for start, stop in changes if not is_inner or 0 < start < stop < len(text)]
    for first, (start, _) in enumerate(changes):
        for _, stop in changes[first : first + most]:
            wider = len(text[:start].rstrip(_BRACKETS)), len(text) - len(text[stop:].lstrip(_BRACKETS))
            for low, high in {(start, stop), wider}:
                if min(image[low], image[high]) >= 0:
                    yield text[low:high].strip(), output[image[low] : image[high]].strip()


def _commonest(
    windows: Iterator[Window], is_wanted: Callable[[MarkFrame], bool]
) -> list[tuple[MarkFrame, list[SlotExample]]]:
    """The patterns that most windows have, with their cases."""
    cases = defaultdict[MarkFrame, list[SlotExample]](list)
    for old, new in windows:
        for frame, values in _framings(old, new) if old and old != new and _pairs_up(new) else ():
            words = [word for word in frame if word]
            if (
                is_wanted(frame)
                and max(map(len, words), default=0) <= _LONGEST
                and _pairs_up("x".join(words))
            ):
                cases[frame].append(SlotExample(values, new))
    recurring = [(frame, some) for frame, some in cases.items() if len(some) > 1]
    return sorted(recurring, key=lambda one: -len(one[1]))[:_TRIED]


def _pairs_up(text: str) -> bool:
    """Whether a text's brackets all pair up. A single character always passes, as a mark like any other.

    >>> _pairs_up("<b>x</b>"), _pairs_up("[a"), _pairs_up("[")
    (True, False, True)
    """
    return len(text) == 1 or is_balanced(text.replace('"', ""))


def _framings(old: str, new: str) -> Iterator[tuple[MarkFrame, tuple[str, ...]]]:
    """A text as a pattern with no slot, and with slots for the longest runs that it shares with another.

    >>> list(_framings("[a b](url)", "<a href=url>a b</a>"))[-1]
    (('[', None, '](', None, ')'), ('a b', 'url'))
    """
    yield (folded(old),), ()
    spans = list[tuple[int, int]]()
    for span in islice(_shared_runs(old, new), _SLOTS):
        spans = sorted([*spans, span])
        ends = [0, *(end for span in spans for end in span), len(old)]
        words = [folded(old[a:b]) for a, b in zip(ends[::2], ends[1::2], strict=True)]
        if all(words[1:-1]) and (all(map(str.strip, words[1:-1])) or (words[0] and words[-1])):
            frame = [item for word in words for item in (word, None) if item != ""][:-1]
            yield tuple(frame), tuple(old[a:b] for a, b in spans)


def _shared_runs(old: str, new: str) -> Iterator[tuple[int, int]]:
    """The spans of a text that have a word and that another has too, the longest first, less any stray brackets."""
    ours, theirs = (TOKENS.findall(folded(text)) for text in (old, new))
    offsets = [0, *accumulate(map(len, ours))]
    while any(token.isalnum() for token in {*ours} & {*theirs}):
        at, there, size = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
        ours[at : at + size], theirs[there : there + size] = ["\0"] * size, ["\1"] * size
        shared = old[offsets[at] : offsets[at + size]]
        is_whole = is_balanced(shared) and not shared.lstrip().startswith(tuple(_BRACKETS))
        if any(map(str.isalnum, own := shared.strip() if is_whole else shared.strip(f" {_BRACKETS}"))):
            yield (start := offsets[at] + shared.index(own)), start + len(own)


def _rules_for(
    frame: MarkFrame, cases: Sequence[SlotExample], synthesiser: Synthesiser
) -> Iterator[WordRule]:
    """The candidate rules for a frame, with templates that explain its cases. A slot that mostly holds words is
    rewritten in turn, and one that holds addresses or code is not.
    """
    columns = zip(*(case.arguments for case in cases), strict=True)
    is_worded = (2 * sum(" " in value or value.isalpha() for value in some) > len(some) for some in columns)
    pattern = tuple(
        OneOf((word,)) if word else Slot(shape=TEXT if next(is_worded) else WORDS) for word in frame
    )
    if None in frame:
        found = synthesiser.cover(list(dict.fromkeys(cases))[:_CASES], 2)
        templates = [template for template, right in found.items() if len(right) > 1]
    else:
        templates = [read_text(Counter(case.output for case in cases).most_common(1)[0][0])]
    return (WordRule(PhraseRule(pattern, template)) for template in templates)


class _MarkChooser:
    """Some rules, and how far what they make of each example is from its output."""

    def __init__(self, examples: Passage) -> None:
        self.examples, self.rules, self.results = examples, tuple[WordRule, ...](), list(examples.texts)
        self._wanted = [Counter(TOKENS.findall(output)) for output in examples.outputs]
        self._losses = list(map(self._loss, range(len(self.results)), self.results))

    def wrong(self, texts: Sequence[str]) -> list[Window]:
        """The given texts of the examples that the rules still get wrong, each with its wanted output."""
        rows = zip(texts, self.results, self.examples.outputs, strict=False)
        return [(text, output) for text, result, output in rows if result != output]

    def offer(self, rule: WordRule) -> None:
        if rule not in self.rules:
            self._change([*self.rules, rule], rule, lambda better, worse: better > max(1, 4 * worse))

    def finished(self) -> WordPass:
        """The pass, without the rules that others have made idle. A single mark is kept from matching inside words,
        as in `a_b_c`, where that does no harm.
        """
        for rule in self.rules:
            self._replace(rule, None, lambda better, worse: worse <= better + 1)
        for at, rule in [(at, one) for at, one in enumerate(self.rules) if one.phrase.frame]:
            for place in range(len(rule.phrase.pattern)):
                self._replace(self.rules[at], _other_shape(self.rules[at], place), lambda b, w: b > w)
            if len(rule.phrase.frame[0] or "") == 1 and rule.phrase.frame[0] == rule.phrase.frame[-1]:
                self._replace(self.rules[at], replace(self.rules[at], conditions=_APART), lambda b, w: not w)
        whole, uses = WordPass(self.rules), Counter[WordRule]()
        for text, output, tags in zip(*self.examples, strict=True):
            result, changes = whole.rewritten(text, tags)
            uses.update(
                {change.rule for change in changes if isinstance(change.rule, WordRule) and result == output}
            )
        return WordPass(tuple(replace(rule, support=uses[rule]) for rule in self.rules))

    def _replace(self, old: WordRule, new: WordRule | None, pays: Callable[[int, int], bool]) -> None:
        if new != old:
            self._change([*filter(None, (new if rule == old else rule for rule in self.rules))], old, pays)

    def _change(self, rules: list[WordRule], changed: WordRule, pays: Callable[[int, int], bool]) -> None:
        """Take some rules if that `pays`, given how many examples get better and how many worse.

        Of two that match the same text, the one with the longer marks must come first.
        """
        whole, (texts, _, tags) = WordPass(tuple(sorted(rules, key=_priority))), self.examples
        rows = [row for row, text in enumerate(texts) if all(w in folded(text) for w in changed.phrase.words)]
        results = {row: whole.rewritten(texts[row], tags[row])[0] for row in rows}
        losses = {row: self._loss(row, text) for row, text in results.items() if text != self.results[row]}
        gains = [self._losses[row] - loss for row, loss in losses.items()]
        if pays(sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)):
            self.rules = whole.rules
            for row, loss in losses.items():
                self.results[row], self._losses[row] = results[row], loss

    def _loss(self, row: int, result: str) -> int:
        """The number of tokens that a result lacks or has to spare, plus one if it is not exactly the output."""
        tokens, wanted = Counter(TOKENS.findall(result)), self._wanted[row]
        return (tokens - wanted).total() + (wanted - tokens).total() + (result != self.examples.outputs[row])


def _priority(rule: WordRule) -> tuple[bool, int]:
    return not rule.takes_line, -len("".join(rule.phrase.words))


def _other_shape(rule: WordRule, place: int) -> WordRule:
    """The rule with the slot at `place` switched between text that is rewritten in turn and text that stays."""
    pattern = list(rule.phrase.pattern)
    if isinstance(slot := pattern[place], Slot):
        pattern[place] = Slot(shape=WORDS if slot.shape == TEXT else TEXT)
    return replace(rule, phrase=replace(rule.phrase, pattern=tuple(pattern)))
