"""Candidate schemas from examples that come out wrong: invert to spans, cover each span, solve for templates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mirage.grammar.rules import NUMBER, OPEN, Pattern, Primitive, Schema, Slot
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.holes import HOLE, Resolved, fill, resolve
from mirage.induction.levels.tilings import Tiling, spans, tilings
from mirage.induction.synthesis.margins import shared_ends
from mirage.induction.synthesis.pieces import SlotExample
from mirage.induction.synthesis.programs import explained_by
from mirage.parsing.ragged import Ints
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Call, calls_in
from mirage.values.templates import Template, TemplateEvaluator, slots_used
from mirage.values.text import Words

_LONGEST = 40  # words in an example whose spans are tried
_SPANS = 4000  # of all the examples together
_HOLES = 6  # the shortest spans of an example that could be to blame, beside the whole
_PATTERNS = 40  # for which templates are sought
_LIKELY = 8  # of them, whose templates may always have operators
_SOLVING, _TILING, _FILLING = 700, 300, 10  # effort, as the scorer counts it
_CALLING = 4  # … of an operator
_COMPUTED = 6  # patterns for which templates with calls are sought, at each step of freedom
_FEWEST_COMPUTED = 3  # cases that bear out such a template
# of a pattern's instances: most of them; and what a borrowed template, or one on numbers, must explain
_MOST, _NEARLY_ALL = 0.6, 0.97
_CASES = 40  # for each


class Freedom(IntEnum):
    """What a new rule may resort to. Each step can excuse more errors, so it waits until those before it stall.

    The few candidates with most support need not wait for splits or operators.
    """

    PLAIN = 0
    SPLITS = 1  # new categories, to tell it from a schema with the same pattern
    OPERATORS = 2  # slices and the like, and ignoring a slot
    EXCEPTIONS = 3  # naming a word whose value the output shows, where a slot would do


class Instance(NamedTuple):
    """A span of example `row` that a pattern covers. `categories` are those in which its value would serve, or just
    None if any would.
    """

    row: int
    fillers: tuple[Resolved, ...]
    output: str
    categories: tuple[str | None, ...]


class Candidate(NamedTuple):
    """A schema without categories, and the spans that ask for it."""

    schema: Schema | Primitive
    instances: list[Instance]

    @property
    def rows(self) -> Ints:
        return np.unique([instance.row for instance in self.instances])

    @property
    def categories(self) -> list[str | None]:
        """The categories for its result that serve most instances, with None first if it is among them."""
        votes = Counter(name for instance in self.instances for name in instance.categories)
        return [name for name in sorted(votes, key=bool) if votes[name] == max(votes.values())]


def candidates(editor: Editor, rows: Ints, freedom: Freedom) -> list[Candidate]:
    """The candidate rules that enough of these examples ask for, the best supported first."""
    groups = by_pattern(editor, rows, freedom)
    support = {pattern: _support(editor, instances) for pattern, instances in groups.items()}
    found: list[Candidate] = []
    ranked = sorted(groups, key=lambda pattern: -support[pattern] / (2 + len(pattern)))[:_PATTERNS]
    for rank, pattern in enumerate(ranked):
        if support[pattern] >= editor.quorum and not editor.stopped():
            operators = freedom >= Freedom.OPERATORS or rank < _LIKELY
            found += _solved(
                editor, pattern, groups[pattern][:_CASES], operators, freedom >= Freedom.OPERATORS
            )
            editor.scorer.effort += _SOLVING * (1 + 2 * operators)
    if editor.computing:
        budget = _COMPUTED * (1 + freedom)
        signs = editor.examples.signs
        for pattern in _unsolved(ranked, groups, found):
            instances = groups[pattern][:_CASES]
            if any(signs) and not (signs.reshaped or signs.fused or _can_be_calculated(instances)):
                continue
            cases = [
                SlotExample(tuple(filler.text for filler in one.fillers), one.output) for one in instances
            ]
            templates = _borrowed([*editor.grammar.schemas, *(one.schema for one in found)], cases)
            if not templates and (budget := budget - 1) >= 0:
                before, templates = editor.synthesiser.calls, editor.synthesiser.cover(cases, patience=1)
                editor.scorer.effort += _CALLING * (editor.synthesiser.calls - before)
            found += _borne_out(pattern, templates, instances, cases)
    votes = [_support(editor, candidate.instances) for candidate in found]
    order = sorted(range(len(found)), key=lambda n: (-votes[n], len(found[n].schema.pattern)))
    return [found[n] for n in order if votes[n] >= editor.quorum]


def _support(editor: Editor, instances: Sequence[Instance]) -> int:
    """The number of distinct examples among some instances. One that the corpus repeats counts twice."""
    return int(np.minimum(editor.examples.counts[list({instance.row for instance in instances})], 2).sum())


def _solved(
    editor: Editor, pattern: Pattern, instances: list[Instance], operators: bool, dropping: bool
) -> Iterator[Candidate]:
    words, slots = tuple(i for i in pattern if isinstance(i, str)), sum(isinstance(i, Slot) for i in pattern)
    cases = [SlotExample(tuple(filler.text for filler in one.fillers), one.output) for one in instances]
    for template, explained in editor.solver.solve(cases, operators=operators and bool(words)).items():
        agreeing = [instances[index] for index in explained]
        if len(words) > 1 and not slots:
            yield Candidate(Primitive(words, editor.solver.read(cases[explained[0]].output)), agreeing)
        elif agreeing and ((words and dropping) or len(slots_used(template)) == slots):
            yield Candidate(Schema(pattern, template), agreeing)


def _unsolved(
    patterns: Sequence[Pattern], groups: dict[Pattern, list[Instance]], found: Sequence[Candidate]
) -> list[Pattern]:
    """The patterns with slots that no candidate solves. Where slots hold words, some errors may be the lexicon's."""
    solved = set()
    for schema, instances in found:
        numeric = any(NUMBER in filler.rule.shapes for filler in instances[0].fillers)
        if len(instances) >= (_NEARLY_ALL if numeric else _MOST) * len(groups[schema.pattern][:_CASES]):
            solved.add(schema.pattern)
    return [p for p in patterns if OPEN in p and p not in solved and _varies(groups[p])]


def _can_be_calculated(instances: Sequence[Instance]) -> bool:
    """Whether some slot mostly holds a number, and the output mostly shows what each of the others holds."""
    enough, numeric = _MOST * len(instances), False
    for slot in range(len(instances[0].fillers)):
        texts = [(one.fillers[slot].text, one.output) for one in instances]
        if sum(bool(NUMERAL.fullmatch(text)) for text, _ in texts) > enough:
            numeric = True
        elif sum(text.casefold() in output.casefold() for text, output in texts) <= enough:
            return False
    return numeric


def _varies(instances: Sequence[Instance]) -> bool:
    """Whether each slot holds several different texts, or at least two numbers."""
    columns = (
        {filler.text for filler in column} for column in zip(*(i.fillers for i in instances), strict=True)
    )
    return all(len(texts) + all(map(NUMERAL.fullmatch, texts)) >= _FEWEST_COMPUTED for texts in columns)


def _borrowed(rules: Sequence[Schema | Primitive], cases: Sequence[SlotExample]) -> dict[Template, list[int]]:
    """A template that another schema has, if it explains nearly all of these cases too."""
    count = len(cases[0].arguments)
    for template in dict.fromkeys(r.template for r in rules if isinstance(r, Schema) and r.calls):
        if slots_used(template) == set(range(count)):
            explained = (
                explained_by(template, cases) if explained_by(template, cases[:_FEWEST_COMPUTED]) else []
            )
            if len(explained) >= _NEARLY_ALL * len(cases):
                return {template: explained}
    return {}


def _borne_out(
    pattern: Pattern,
    templates: dict[Template, list[int]],
    instances: Sequence[Instance],
    cases: Sequence[SlotExample],
) -> Iterator[Candidate]:
    for template, explained in templates.items():
        calls = [part for part in template if isinstance(part, Call)]
        working = all(_changes(part, [cases[index] for index in explained]) for part in calls)
        constants = sum(isinstance(argument, str) for one in calls_in(calls) for argument in one.arguments)
        working &= len({cases[index] for index in explained}) >= _FEWEST_COMPUTED + constants
        if calls and working and len(slots_used(template)) == pattern.count(OPEN):
            yield Candidate(Schema(pattern, template), [instances[index] for index in explained])


def _changes(part: Call, cases: Sequence[SlotExample]) -> bool:
    """Whether a call gives several different results that are none of its arguments."""
    results = (
        (TemplateEvaluator().text(part, [(a,) for a in arguments]), arguments) for arguments, _ in cases
    )
    return len({result for result, arguments in results if result not in arguments}) >= _FEWEST_COMPUTED


def _frame(editor: Editor) -> tuple[int, int]:
    """How many words at the start and at the end of every command are explained by one schema around the rest."""
    for schema in editor.grammar.schemas if editor.computing else ():
        if len(schema.slots) == 1 and not schema.calls and editor.examples.having(schema.words).all():
            at = schema.pattern.index(schema.slots[0])
            first, last = shared_ends(
                [editor.examples.command(row) for row in range(len(editor.examples))[:_CASES]]
            )
            if (schema.pattern[:at], schema.pattern[at + 1 :]) == (first, last):
                return len(first), len(last)
    return 0, 0


def by_pattern(editor: Editor, rows: Ints, freedom: Freedom) -> dict[Pattern, list[Instance]]:
    examples, grammar = editor.examples, editor.grammar
    rows = rows[(examples.lengths[rows] > 0) & (examples.lengths[rows] <= _LONGEST)]
    rows = rows[np.cumsum(examples.lengths[rows] ** 2 / 2) <= _SPANS]
    commands = {row: examples.command(row) for row in rows.tolist()}
    left, right = _frame(editor)
    places = [
        (row, left + start, left + stop)
        for row, words in commands.items()
        for start, stop in spans(len(words) - left - right)
    ]
    resolved = resolve(grammar, editor.scorer, (commands[row][start:stop] for row, start, stop in places))
    frames = [(*commands[row][:start], HOLE, *commands[row][stop:]) for row, start, stop in places]
    wanted: dict[tuple[int, str], list[str | None]] = defaultdict(list)
    for frame, category, text in fill(grammar, editor.scorer, frames, [examples.texts[p[0]] for p in places]):
        wanted[frame, text].append(category)

    groups: dict[Pattern, list[Instance]] = defaultdict(list)
    exceptions = freedom >= Freedom.EXCEPTIONS
    words_seen = frozenset[str]().union(*commands.values())
    literal = words_seen if exceptions else grammar.modifiers
    if examples.tokenizer.tokens != "chars" and not exceptions:
        marks = {
            word for word in words_seen if not any(map(str.isalnum, word))
        }  # syntax, though it may be copied
        syntax = (marks | editor.keywords) - grammar.vocabulary
        resolved = {words: found for words, found in resolved.items() if syntax.isdisjoint(words)}
    blamed, known = Counter[int](), dict[tuple[Words, str], list[Tiling]]()
    for (frame, text), categories in sorted(wanted.items()):
        row, start, stop = places[frame]
        words, whole = commands[row][start:stop], stop - start + left + right == len(commands[row])
        mere_word = len(words) == 1 and words[0] not in grammar.modifiers
        already = words in resolved and resolved[words].text == text
        if mere_word or already or (blamed[row] >= _HOLES and not whole):
            continue
        blamed[row] += 1
        serving = (None,) if len(categories) > len(grammar.categories) else tuple(categories)
        if (words, text) not in known:
            known[words, text] = tilings(words, text, resolved, editor.solver, literal, editor.computing)
            if exceptions and Tiling(words, ()) not in known[words, text]:
                known[words, text].append(Tiling(words, ()))
        for pattern, fillers in known[words, text]:
            groups[pattern].append(Instance(row, fillers, text, serving))
    editor.scorer.effort += _TILING * len(known) + _FILLING * len(places) * (1 + len(grammar.categories))
    return groups
