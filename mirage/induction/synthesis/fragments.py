"""From the sketches of single cases to fragments: a greedy cover by those that explain most different values."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from mirage.grammar.rules import DIGITS, NUMBER, WORD, WORDS, Primitive, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.data import Extent
from mirage.induction.synthesis.alignment import CASES, COPY, LOOKUP, SPACES, TAIL, Producer, Sketch, Style
from mirage.induction.synthesis.date_assembly import assembled, date_format
from mirage.induction.synthesis.holes import NUMBERS, Fragment, Hole, Tokenised
from mirage.induction.synthesis.joint import ELAPSED, PRODUCT, joint_expression
from mirage.induction.synthesis.library import READERS
from mirage.values.decimals import divide
from mirage.values.expressions import Call, call
from mirage.values.slices import Ref
from mirage.values.templates import Template, template_of
from mirage.values.text import read_text

# different values that a fragment must explain: if it only takes copies and sub-grammars' values, and otherwise
_TWICE, _THRICE = 2, 3
_PRECISE = 0.7  # of the commands that have a fragment's neighbouring word, those that it must explain
_MOST_SHAPED = 0.9  # of a slot's texts, which must have a shape for the slot to ask for it
# what explaining every case takes off a cost, for drafts that explain equally many different values
_WIDE = 4.0
_ARITHMETIC = ("*", "+", "/", "over", "sum", PRODUCT, ELAPSED)
_PLAINEST = [(case, space) for space in SPACES for case in CASES]

Sketched = dict[int, list[Sketch]]  # by the number of the case


class RatedFragment(NamedTuple):
    """A fragment, with how many different values it explains beyond the entries of its tables, and its cost."""

    fragment: Fragment
    gain: int
    cost: float
    is_copy: bool


def cover(hole: Hole, sketched: Sketched, name: str) -> Iterator[Fragment]:
    """Fragments, the most general first. Any table is a sub-grammar, named after `name`."""
    groups = defaultdict[Hashable, Sketched](lambda: defaultdict(list))
    for number, some in sketched.items():
        for sketch in some:
            groups[_outline(hole[number].command, sketch)][number].append(sketch)
    left, tables = set(range(len(hole))), dict[str, dict[str, str]]()
    calculations = set[Template]()  # for these, one case is enough to show another wording
    dates = cache(lambda: date_format(case.wanted for case in hole))
    waiting = [
        (len(group), math.inf, key)
        for key, group in groups.items()
        if len(group) > 1 or _is_plain(group) or _is_joint(group)
    ]
    while waiting:
        # A draft's gain only falls as cases are taken, so one that is still the best when it is made again wins.
        waiting.sort(key=lambda one: one[:2])
        _, _, key = waiting.pop()
        if not (draft := _drafted(hole, groups[key], left, name, tables, dates)) or not draft.gain:
            continue
        if waiting and (draft.gain, -draft.cost) < waiting[-1][:2]:
            waiting.append((draft.gain, -draft.cost, key))
        elif draft.fragment.template in calculations or _is_real(draft, hole, left, _is_plain(groups[key])):
            calculations |= {draft.fragment.template} if _is_joint(groups[key]) else set()
            left -= draft.fragment.places.keys()
            tables |= {table: _entries(grammar) for table, grammar in draft.fragment.needs.items()}
            waiting.append((len(left), math.inf, key))  # its other cases may want another case or shape
            yield draft.fragment


def _outline(command: Tokenised, sketch: Sketch) -> Hashable:
    """What the sketches of one fragment share: the words between their slots, and their steps."""
    between = tuple(
        command.folded[a[1] : b[0]] for a, b in zip(sketch.places, sketch.places[1:], strict=False)
    )
    return between, tuple(
        part
        if isinstance(part, str)
        else (part.kind, part.constants, part.reader, *map(sketch.places.index, part.places))
        for part in sketch.parts
    )


def _is_plain(group: Sketched) -> bool:
    """Whether the wanted text is all one copy."""
    first, *others = next(iter(group.values()))[0].parts
    return not others and isinstance(first, Producer) and first.kind == COPY and first.reader not in READERS


def _is_joint(group: Sketched) -> bool:
    parts = next(iter(group.values()))[0].parts
    return any(isinstance(part, Producer) and part.kind in (PRODUCT, ELAPSED) for part in parts)


def _drafted(
    hole: Hole,
    group: Sketched,
    left: set[int],
    name: str,
    tables: dict[str, dict[str, str]],
    dates: Callable[[], str | None],
) -> RatedFragment | None:
    """The fragment for a group of like sketches, with the forms, shapes and entries that suit most of the cases
    `left`. None if it suits none of them. `dates` gives the format of the hole's dates, if it has some.
    """
    uses = [(number, sketch) for number, some in group.items() for sketch in some]
    if not any(number in left for number, _ in uses):
        return None
    pieces, needs, slots = list[str | Ref | Call](), dict[str, RuleSet](), dict[int, Slot]()
    amounts = set[int]()  # the slots that are calculated with
    price, cost = 0, min(sketch.cost for _, sketch in uses)
    for at, part in enumerate((first := uses[0][1]).parts):
        if isinstance(part, str):
            pieces.append(part)
            continue
        steps = [
            (number, step, sketch)
            for number, sketch in uses
            if isinstance(step := sketch.parts[at], Producer)
        ]
        refs = [Ref(first.places.index(place)) for place in part.places]
        if part.kind == LOOKUP:
            words = [(hole[number].command.word(step.places[0][0]), step.text) for number, step, _ in steps]
            table, entries = _table(words, name, tables | {key: _entries(one) for key, one in needs.items()})
            price += len(entries.keys() - tables.get(table, {}).keys()) + len(hole) * (
                len({t for _, t in words}) < 2
            )
            needs[table], slots[refs[0].slot] = _grammar_of(entries), Slot(frozenset([table]))
            uses = [use for use, (word, text) in zip(uses, words, strict=True) if entries[word] == text]
            pieces.append(refs[0])
            continue
        forms = Counter(
            form for _, forms in {(n, step.forms) for n, step, _ in steps if n in left} for form in forms
        )
        if not forms:
            return None
        form = min(
            forms,
            key=lambda form: (
                -forms[form],
                (*_PLAINEST, form).index(form),
                form[0],
                -int(form[1] if form[1].isdigit() else 0),
            ),
        )
        uses = [(number, sketch) for number, step, sketch in steps if form in step.forms]
        pieces.append(_expression(part, refs, form))
        numeric = part.kind not in (COPY, TAIL, "char") or form not in _PLAINEST
        amounts |= {ref.slot for ref in refs if part.kind in _ARITHMETIC}
        slots |= {ref.slot: Slot(shape=NUMBER if numeric else WORDS) for ref in refs}
        slots |= {
            ref.slot: Slot(frozenset([part.reader]))
            for ref in refs[: 1 + (part.kind == ELAPSED)]
            if part.reader
        }
    for index in sorted(
        slots, key=lambda index: -sum(s.places[index][1] - s.places[index][0] for _, s in uses)
    ):
        if not slots[index].accepts:
            is_free = slots[index].shape == WORDS and not any(
                s.shape == WORDS and s.name for s in slots.values()
            )
            slots[index], uses = _shaped(hole, uses, index, is_free, len(slots) == 1, index in amounts)
    if not uses:
        return None
    command, sketch = hole[uses[0][0]].command, uses[0][1]
    pattern: list[Any] = [
        item
        for index, ((_, stop), (start, _)) in enumerate(
            zip(sketch.places, (*sketch.places[1:], (0, 0)), strict=True)
        )
        for item in (Slot(slots[index].accepts, shape=slots[index].shape), *command.folded[stop:start])
    ]
    places = defaultdict[int, list[Extent]](list)
    for number, sketch in uses:
        places[number].append((sketch.places[0][0], sketch.places[-1][1]))
    gain = max(len({hole[number].wanted for number in left.intersection(places)}) - price, 0)
    cost -= _WIDE * len(left.intersection(places)) / len(hole)
    is_copy = all(isinstance(part, str) or part.kind == COPY or part.reader for part in first.parts)
    template = template_of(pieces)
    if len(slots) > 2 and (format := dates()):
        template = assembled(template, format)
    return RatedFragment(Fragment(tuple(pattern), template, dict(places), needs), gain, cost, is_copy)


def _expression(step: Producer, refs: Sequence[Ref], form: Style) -> Ref | Call:
    value: Ref | Call = refs[0]
    if step.kind == "char":
        value = call("char", value, "0")
    elif step.kind == TAIL:
        value = call("unprefixed", value, *step.constants)
    elif step.kind in (PRODUCT, ELAPSED):
        value = joint_expression(step.kind, refs, *step.constants)
    elif step.kind == "+":
        value = call("-" if step.constants[0][0] == "-" else "+", value, step.constants[0].lstrip("-"))
    elif step.kind in ("over", "date_part", "chars"):
        value = call("/" if step.kind == "over" else step.kind, value, *step.constants)
    elif step.kind == "/":
        value = call("+", refs[0], call("/", *refs[1:])) if len(refs) > 2 else call("/", *refs)
    elif step.kind != COPY:
        terms = list(map(_multiple, step.constants, refs))
        value = call("+", *terms) if len(terms) > 1 else terms[0]
    if form == ("+", "0") and isinstance(value, Call) and step.kind != "chars":
        return value
    if form not in _PLAINEST:
        return call(form[0], value, form[1])
    value = call(form[0], value) if form[0] else value
    return value if form[1] == " " else call("replace", value, " ", form[1])


def _multiple(factor: str, number: Ref) -> Ref | Call:
    if factor == "1":
        return number
    return (
        call("/", number, divisor)
        if (divisor := divide("1", factor)).isdigit()
        else call("*", factor, number)
    )


def _shaped(
    hole: Hole, uses: Sequence[tuple[int, Sketch]], index: int, is_free: bool, is_alone: bool, is_amount: bool
) -> tuple[Slot, list[tuple[int, Sketch]]]:
    """A slot, and the uses whose texts it takes. One that `is_free` may take any text, and is then named so.

    Beside other slots digits are preferred to a whole numeral, but not for an amount, which may be `2.5` another time.
    """

    def having(shape: str, spelled: bool = False) -> list[tuple[int, Sketch]]:
        commands = ((number, sketch, hole[number].command) for number, sketch in uses)
        return [
            (number, sketch)
            for number, sketch, command in commands
            if sketch.places[index] in command.shaped[shape]
            or (spelled and sketch.places[index] in command.spelled)
        ]

    def size(some: Sequence[tuple[int, Sketch]]) -> int:
        return len({number for number, _ in some})

    numbers, spelled, digits = having(NUMBER), having(NUMBER, spelled=True), having(DIGITS)
    options = [(Slot(shape=NUMBER), numbers), (Slot(shape=DIGITS), digits)]
    options = options if is_alone or is_amount else options[::-1]
    options.append((Slot(frozenset([NUMBERS]), shape=NUMBER), spelled))
    options += [(Slot(shape=WORD), having(WORD))] * (not (is_alone and is_free))
    slot, best = max(options, key=lambda option: size(option[1]))
    is_short = size(best) < size(uses) * (_MOST_SHAPED if slot.accepts else 1)
    return (Slot(name="free", shape=WORDS), list(uses)) if is_free and is_short else (slot, best)


def _table(
    words: Sequence[tuple[str, str]], name: str, tables: dict[str, dict[str, str]]
) -> tuple[str, dict[str, str]]:
    """The name and entries of a table that gives each word its commonest text. An existing table that agrees is
    extended.
    """
    entries = {word: text for (word, text), _ in reversed(Counter(words).most_common())}
    for table, known in tables.items():
        shared = [known[word] == entries[word] for word in known.keys() & entries.keys()]
        if 2 * sum(shared) > len(shared) or (not shared and {*known.values()} >= {*entries.values()}):
            return table, entries | known
    return f"{name}_words" + f"_{len(tables) + 1}" * bool(tables), entries


def _grammar_of(entries: dict[str, str]) -> RuleSet:
    ordered = sorted(entries.items(), key=lambda entry: entry[::-1])
    primitives = tuple(Primitive((word,), read_text(text)) for word, text in ordered)
    return RuleSet(primitives, tokenizer=Tokenizer(ignore_case=True))


def _entries(grammar: RuleSet) -> dict[str, str]:
    return {
        rule.phrase[0]: str(rule.value[0]) for rule in grammar.primitives if isinstance(rule.value, tuple)
    }


def _is_real(draft: RatedFragment, hole: Hole, left: set[int], is_plain: bool) -> bool:
    """Whether it explains too much for chance. A calculation must be right in most cases, or beside some word."""
    places, wanted = draft.fragment.places, Counter(case.wanted for case in hole)
    new = left.intersection(places)
    if is_plain:  # a few words that recur, among others that are no copies, are better listed
        is_rare = any(wanted[hole[number].wanted] < _THRICE for number in new)
        return draft.gain >= _THRICE or is_rare or len(places) >= _MOST_SHAPED * len(hole)
    if draft.gain < (_TWICE if draft.is_copy else _THRICE):
        return False
    if (
        draft.gain >= 2 * _THRICE
        or draft.is_copy
        or draft.fragment.needs
        or len(draft.fragment.pattern) > 1
        or 2 * len(places) > len(hole)
        or draft.gain == len(wanted)
    ):
        return True
    beside = Counter(
        word
        for number in new
        for word in {w for place in places[number] for w in _around(hole[number].command, place)}
    )
    for word, count in beside.most_common(_THRICE * 2):
        commands = {
            id(c.command): c.command
            for c in hole
            if any(word in _around(c.command, place) for place in c.command.numbers)
        }
        if count >= max(_THRICE, _PRECISE * len(commands)):
            return True
    return False


def _around(command: Tokenised, place: Extent) -> list[tuple[int, str]]:
    offsets = (-3, -2, -1, 0, 1, 2)
    return [(by, command.word(place[by >= 0] + by)) for by in offsets]
