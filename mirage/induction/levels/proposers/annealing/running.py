"""Running a table of rules on one example, with partial credit for an output that is nearly right."""

import math

from mirage.induction.levels.proposers.annealing.layout import (
    ARENA,
    BUCKETS,
    CUT_COUNT,
    HOLE,
    SLOT,
    WORDLESS,
    ExampleRow,
    RuleRows,
    Work,
)
from mirage.jit import routine
from mirage.parsing.kernels import FAR

NONE = -1
# Bits for any error, for its size, and an item left over as tokens.
_WRONG, _PER_ROOT, _PER_STUCK = 9.0, 8.0, 4
_WINDOW = 62  # tokens of a target that partial credit looks at: the bits of one machine word


@routine
def cut_span(work: Work, cut: int, size: int) -> tuple[int, int, int]:
    """The first index, the count and the step of a slice of `size` tokens."""
    first, last, step = work.cuts[cut, 0], work.cuts[cut, 1], work.cuts[cut, 2]
    low = -1 if step < 0 else 0
    first, last = first + size if first < 0 else first, last + size if last < 0 else last
    first = low if first < 0 else size + low if first >= size else first
    last = low if last < 0 else size + low if last >= size else last
    count = first - last if step < 0 else (last - first + step - 1) >> (step - 1)
    return first, count if count > 0 else 0, step


@routine
def _write(rules: RuleRows, work: Work, row: int) -> bool:
    """Append the row's value to the arena; False if it grows too long."""
    rule, arena, top = rules[row], work.arena, work.top
    if row == work.hole_row:
        for slot in range(rule.slots):
            work.hole_at[slot], work.hole_size[slot] = work.argument_at[slot], work.argument_size[slot]
            work.hole_row = NONE  # a schema's later uses have other values
        arena[top], work.top = HOLE, top + 1
        return True
    for index in range(rule.size):
        item = rule.template[index]
        if item >= 0:
            arena[top] = item
            top += 1
            continue
        slot, cut = ~item // CUT_COUNT, ~item % CUT_COUNT
        first, count, step = (
            cut_span(work, cut, work.argument_size[slot]) if cut else (0, work.argument_size[slot], 1)
        )
        if top + count - work.top > work.longest:
            return False
        first += work.argument_at[slot]
        for _ in range(count):
            arena[top] = arena[first]
            top, first = top + 1, first + step
    work.top = top
    return bool(top < ARENA // 2 - 2 * work.longest)


@routine
def _innermost(rules: RuleRows, work: Work, count: int) -> tuple[int, int]:
    opened, awaited = 0, FAR
    for index in range(count if work.brackets else 0):
        word = work.code[index]
        if word == awaited:
            return opened, index + 1
        if word >= 0 and rules[word].bracket:
            opened, awaited = index, rules[word].pattern[rules[word].width - 1]
    return 0, count


@routine
def _next_match(rules: RuleRows, work: Work, low: int, high: int) -> tuple[int, int]:
    best, best_start, best_rank = NONE, 0, FAR << 20
    for index in range(low, high):
        word = work.code[index]
        for which in range(WORDLESS):
            row = word + which * work.vocabulary if word >= 0 else 2 * work.vocabulary + which
            rule = rules[row]
            start, width = index - rule.anchor, rule.width
            if width and low <= start <= high - width:
                for offset in range(width):
                    if rule.pattern[offset] != work.code[start + offset]:
                        break
                else:
                    place = high - start - width if rule.level & 1 else start
                    rank = (rule.level << 40) + (place << 28) - (width << 24) + row
                    if rank < best_rank:
                        best, best_start, best_rank = row, start, rank
    return best, best_start


@routine
def run(rules: RuleRows, example: ExampleRow, work: Work) -> tuple[int, int]:
    """Reduce an example as far as it goes, and put what is resolved side by side at the end of the arena.

    Returns where that output starts, and how many items too many are left.
    """
    count, work.top = example.length, 0
    for index in range(count):
        word = example.words[index]
        work.code[index], work.at[index] = word, work.top
        if rules[word].width == 1 and not rules[word].uses:
            _write(rules, work, word)
            work.code[index] = SLOT
        work.size[index] = work.top - work.at[index]
    low, high = _innermost(rules, work, count)
    while True:
        row, start = _next_match(rules, work, low, high)
        if row == NONE:
            break
        slot, removed, at = 0, rules[row].width - 1, work.top
        for index in range(start, start + removed + 1):
            if work.code[index] == SLOT:
                work.argument_at[slot], work.argument_size[slot] = work.at[index], work.size[index]
                slot += 1
        if not _write(rules, work, row):
            return work.top, count + 1
        work.code[start], work.at[start], work.size[start] = SLOT, at, work.top - at
        count, high = count - removed, high - removed
        for index in range(start + 1, count):
            old = index + removed
            work.code[index], work.at[index], work.size[index] = work.code[old], work.at[old], work.size[old]
        if high - low == 1:
            low, high = _innermost(rules, work, count)
    if count == 1:
        return work.at[0], 0 if work.code[0] == SLOT else 1
    at = work.top
    for index in range(count):
        for offset in range(work.size[index]):
            work.arena[work.top] = work.arena[work.at[index] + offset]
            work.top += 1
    return at, count - 1


@routine
def _distance(example: ExampleRow, work: Work, at: int) -> int:
    """Insertions and deletions between an output and the target, by the bit-parallel longest common subsequence."""
    size, target = work.top - at, example.size
    seen, wanted = size if size < _WINDOW else _WINDOW, target if target < _WINDOW else _WINDOW
    for index in range(wanted):
        work.positions[example.target[index] % BUCKETS] |= 1 << index
    full = unmatched = (1 << wanted) - 1
    for index in range(seen):
        hits = unmatched & work.positions[work.arena[at + index] % BUCKETS]
        unmatched = ((unmatched + hits) | (unmatched - hits)) & full
    distance = seen - wanted + abs(size - seen - target + wanted)
    for index in range(wanted):
        work.positions[example.target[index] % BUCKETS] = 0
        distance += 2 * (unmatched >> index & 1)
    return int(distance)


@routine
def error_of(rules: RuleRows, example: ExampleRow, work: Work) -> float:
    """The bits charged for an example: 0 for the right output, or else a charge that grows ever more slowly with how
    wrong it is.
    """
    work.hole_row = NONE
    at, stuck = run(rules, example, work)
    if not stuck and work.top - at == example.size:
        for index in range(example.size):
            if work.arena[at + index] != example.target[index]:
                break
        else:
            return 0.0
    distance = _distance(example, work, at)
    distance = distance if distance < 2 * example.size + 2 else 2 * example.size + 2
    return float(example.weight * (_WRONG + _PER_ROOT * math.sqrt(distance + _PER_STUCK * stuck)))
