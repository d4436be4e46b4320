"""Edits to a table of rules. Each starts from one example, and can be undone."""

from mirage.induction.levels.proposers.annealing.layout import (
    CUT_COUNT,
    HOLE,
    LEVELS,
    MAX_TEMPLATE,
    SLOT,
    WORDLESS,
    ExampleRow,
    RuleRow,
    RuleRows,
    ShapeRow,
    ShapeRows,
    Work,
)
from mirage.induction.levels.proposers.annealing.running import cut_span, run
from mirage.jit import routine

_LOW_BITS = (1 << 53) - 1
# The kinds of edit, as cumulative chances; the rest reads a template off the example.
_RESHAPE, _REMOVE, _MOVE_LEVEL, _EDIT_TEMPLATE = 0.35, 0.38, 0.6, 0.7
_PRICE_NOISE = 2.0  # bits


@routine
def chance(work: Work) -> float:
    """Uniform in [0, 1), from a linear congruential generator (Knuth's MMIX constants)."""
    work.random = work.random * 6364136223846793005 + 1442695040888963407
    return float((work.random >> 11 & _LOW_BITS) / (_LOW_BITS + 1))


@routine
def below(work: Work, bound: int) -> int:
    return int(chance(work) * bound)


@routine
def _rule_bits(rules: RuleRows, work: Work, row: int) -> float:
    """As `Prior.rule_bits`, with the charges that `Sizer.bits` adds for this row."""
    rule = rules[row]
    words, used, joins = rule.width - rule.slots, 0, rule.size == rule.slots
    shared = work.shared if words and rules[(row + work.vocabulary) % (2 * work.vocabulary)].width else 0.0
    if work.copying and rule.width == rule.size == 1 and rule.template[0] == row:
        return float(shared)
    first, last = rule.pattern[0], rule.pattern[rule.width - 1]
    bits = work.rule + work.slot * rule.slots + rule.bracket + work.empty * (rule.size == 0)
    for charge in (rules[first].no_start, rules[last].no_end):  # SLOT indexes a wordless row: no charge
        bits += charge if rule.slots or charge < work.edge else work.edge
    for index in range(rule.size):
        item = rule.template[index]
        joins &= item == ~(index * CUT_COUNT)
        if item >= 0:
            bits += work.token + work.literal * (rule.slots > 0)
        else:
            bits += work.ref + work.cut * (~item % CUT_COUNT > 0)
            used |= 1 << ~item // CUT_COUNT
    for slot in range(rule.slots):
        bits += work.dropped * (~used >> slot & 1)
    if not words:
        return float(bits + work.wordless + work.shuffle * (not joins) * (8 if rule.slots > 2 else 1))
    bits += work.word * (words - 1 + work.copying) + shared
    for other in range(0 if rule.slots else work.vocabulary):
        if rules[other].meaning == rule.meaning and other != row:
            return float(bits + work.synonym)
    return float(bits + work.idle * (joins and rule.slots == 1))


@routine
def price(rules: RuleRows, work: Work, row: int, sign: int) -> None:
    """Add a row's bits to the table's, or with a sign of -1 take them off."""
    rule = rules[row]
    if rule.width:
        rule.meaning = 0 if rule.slots else 1
        for index in range(0 if rule.slots else rule.size):
            rule.meaning = rule.meaning * 1000003 + rule.template[index] + 1
        work.bits += sign * _rule_bits(rules, work, row)
        rule.meaning = rule.meaning if sign > 0 else 0


@routine
def link(rules: RuleRows, work: Work, row: int, sign: int) -> None:
    """Count a row's pattern in, or out, and note that examples with its words may have changed."""
    rule = rules[row]
    work.brackets += sign * rule.bracket
    work.touched_mask |= -1 if rule.slots == rule.width > 0 else 0
    for offset in range(rule.width):
        word = rule.pattern[offset]
        if word != SLOT:
            rules[word].uses += sign if rule.width > 1 else 0
            work.touched_mask |= 1 << word % 63


@routine
def take_out(rules: RuleRows, saved: RuleRows, work: Work, row: int) -> None:
    """Unprice and unlink a row so as to change it, keeping a copy for `undo`."""
    saved[work.touched_count] = rules[row]
    work.touched[work.touched_count] = row
    work.touched_count += 1
    price(rules, work, row, -1)
    link(rules, work, row, -1)


@routine
def undo(rules: RuleRows, saved: RuleRows, work: Work, bits: float) -> None:
    """Put back the rows that were taken out, and the table's former `bits`."""
    for index in range(work.touched_count - 1, -1, -1):
        row = work.touched[index]
        link(rules, work, row, -1)
        saved[index].uses = rules[row].uses
        rules[row] = saved[index]
        link(rules, work, row, 1)
    work.bits = bits


@routine
def read_off(rules: RuleRows, example: ExampleRow, work: Work, row: int, cuts: int, noise: float) -> bool:
    """Give a row the template that the example asks for, if all other rules are right.

    The row's value is left as a hole in the output, and the target shows what belongs there. That is then spelled
    as cheaply as possible from the arguments, their first `cuts` slices, and tokens; `noise` varies the prices.
    """
    rule = rules[row]
    work.hole_row = row
    at, _ = run(rules, example, work)
    holes = start = 0
    for index in range(work.top - 1, at - 1, -1):
        if work.arena[index] == HOLE:
            holes, start = holes + 1, index - at
    spare = example.size - (work.top - at - holes)
    if not holes or spare < 0 or spare % holes:
        return False
    size = spare // holes
    work.tail_bits[size] = 0.0
    for index in range(size - 1, -1, -1):
        work.tail_bits[index] = work.tail_bits[index + 1] + work.token + work.literal
        work.tail_item[index], work.tail_next[index] = example.target[start + index], index + 1
        for slot in range(rule.slots):
            for cut in range(cuts):
                first, count, step = cut_span(work, cut, work.hole_size[slot])
                first, same = first + work.hole_at[slot], 0
                while same < count <= size - index:
                    if work.arena[first + same * step] != example.target[start + index + same]:
                        break
                    same += 1
                if same == count > 0:
                    bits = work.tail_bits[index + count] + work.ref + (work.cut if cut else 0.0) * 0.5
                    bits += noise * chance(work) + 0.02 * cut
                    if bits < work.tail_bits[index]:
                        work.tail_bits[index], work.tail_next[index] = bits, index + count
                        work.tail_item[index] = ~(slot * CUT_COUNT + cut)
    rule.size = index = 0
    while index < size and rule.size < MAX_TEMPLATE:
        rule.template[rule.size], index = work.tail_item[index], work.tail_next[index]
        rule.size += 1
    return bool(index == size)


@routine
def reshape(rules: RuleRows, saved: RuleRows, work: Work, row: int, shape: ShapeRow, claim: bool) -> None:
    """Give a row a new pattern, and a template that concatenates. With `claim`, its other words lose their rules."""
    rule = rules[row]
    rule.width, rule.anchor, rule.slots, rule.size = shape.width, shape.anchor, shape.slots, shape.slots
    rule.bracket = shape.bracket if row < work.vocabulary else 0
    for offset in range(shape.width):
        word = rule.pattern[offset] = shape.pattern[offset]
        rule.template[offset] = ~(offset * CUT_COUNT) if offset < shape.slots else 0
        if (
            claim
            and word != SLOT
            and word != row % work.vocabulary
            and rules[word].width
            and not rules[word].fixed
        ):
            take_out(rules, saved, work, word)
            rules[word].width = rules[word].bracket = 0


@routine
def _some_item(rule: RuleRow, example: ExampleRow, work: Work) -> int:
    if example.size and (not rule.slots or chance(work) < 0.2):
        return int(example.target[below(work, example.size)])
    return ~(
        below(work, rule.slots) * CUT_COUNT
        + (below(work, CUT_COUNT) if 3 * chance(work) < work.slicing else 0)
    )


@routine
def _edit_template(rule: RuleRow, example: ExampleRow, work: Work) -> bool:
    """Change a template at random: drop, swap, replace or insert an item, or repeat it all. False if it cannot be
    changed so.
    """
    kind, index, template = below(work, 6) if rule.size else 5, below(work, rule.size), rule.template
    if kind == 0:
        rule.size -= 1
        for later in range(index, rule.size):
            template[later] = template[later + 1]
    elif kind == 1:
        other = below(work, rule.size)
        template[index], template[other] = template[other], template[index]
    elif 2 * rule.size > MAX_TEMPLATE or not (rule.slots or example.size):
        return False
    elif kind == 2:
        for index in range(rule.size):
            template[rule.size + index] = template[index]
        rule.size *= 2
    elif kind == 3:
        template[index] = _some_item(rule, example, work)
    else:
        index = below(work, rule.size + 1)
        for later in range(rule.size, index, -1):
            template[later] = template[later - 1]
        template[index] = _some_item(rule, example, work)
        rule.size += 1
    return True


@routine
def _some_row(rules: RuleRows, example: ExampleRow, work: Work) -> int:
    """The row of one of the example's words, or a wordless one."""
    while True:
        index = below(work, example.length + 1)
        second = chance(work) < 0.5
        if index == example.length:
            row = 2 * work.vocabulary + (WORDLESS - 1 if second else 0)
        else:
            row = example.words[index] + (work.vocabulary if second else 0)
        if chance(work) < rules[row].appeal * (0.05 if second and not rules[row].width else 1.0):
            return int(row)


@routine
def _some_level(rules: RuleRows, example: ExampleRow, work: Work) -> int:
    """A random level: any, or one at or near that of another rule of the example."""
    other, kind = rules[_some_row(rules, example, work)], chance(work)
    if kind < 0.4 or other.width < 2:
        return below(work, LEVELS)
    level = other.level + (0 if kind < 0.6 else below(work, 129) - 64)
    return int(level if 0 <= level < LEVELS else other.level)


@routine
def move(rules: RuleRows, saved: RuleRows, shapes: ShapeRows, example: ExampleRow, work: Work) -> bool:
    """Edit one rule that the example may use. False if that came to nothing, and must be undone."""
    row = _some_row(rules, example, work)
    rule, kind = rules[row], chance(work)
    if rule.fixed:
        return False
    take_out(rules, saved, work, row)
    reshaping = not rule.width or kind < _RESHAPE
    if reshaping:
        shape, drawn = rule.first_shape, chance(work)
        while shapes[shape].chance < drawn:
            shape += 1
        if rule.width < 2 or chance(work) < 0.5:
            rule.level = _some_level(rules, example, work) if shapes[shape].slots else 0
        reshape(rules, saved, work, row, shapes[shape], chance(work) < 0.8)
        kind = _MOVE_LEVEL + (1 - _MOVE_LEVEL) * chance(work)  # a new pattern needs a new template
    elif kind < _REMOVE:
        rule.width = rule.bracket = 0
    elif kind < _MOVE_LEVEL:
        rule.level = _some_level(rules, example, work)
    link(rules, work, row, 1)
    good = True
    if kind >= _EDIT_TEMPLATE:
        cuts = CUT_COUNT if chance(work) < work.slicing else 1
        good = read_off(rules, example, work, row, cuts, _PRICE_NOISE)
    elif kind >= _MOVE_LEVEL and not (reshaping and rule.slots and chance(work) < 0.5):
        good = _edit_template(rule, example, work)
    price(rules, work, row, 1)
    return good
