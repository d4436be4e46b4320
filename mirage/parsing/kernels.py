"""The compiled reducer. `reduction.py` is its plain reference, and `tables.py` builds its arrays.

An item, in a command or a pattern, is a word's number, or `~n` for category set `n` of a resolved item or a slot.
A value is a run of the arena: one integer, or for each token twice its number, plus one if it is glued on.
"""

from typing import NamedTuple

from mirage.grammar.rules import MAX_COMMAND
from mirage.jit import kernel, routine
from mirage.parsing.ragged import Bytes, Flags, Floats, Ints
from mirage.values.text import MAX_OUTPUT

NONE = -1
# What became of a command. DEFERRED: it needs more room, more than 64 bits or an operator that only the reference
# has. WRONG: it was solved, but not to its target.
SOLVED, FAILED, DEFERRED, WRONG = range(4)

# Columns of `rules`. PATTERN points into `pool`, and BODY into `operations`. ANCHOR is the first word's offset.
PATTERN, WIDTH, BODY, BODY_SIZE, YIELDS, ANCHOR = range(6)
# Columns of `operations`. OP is a slot's offset in the pattern, or one of the four codes below it.
# The slots that follow a TERM multiply it.
OP, START, STOP, STEP = range(4)
LITERAL, TERM, GLUE, FOREIGN = -1, -2, -3, -4
FAR = 1 << 40  # an open end of a slice
# Columns of `words`: the word's primitive, the bracket that it awaits, and whether it is a modifier in no pattern.
PRIMITIVE, CLOSER, RESERVED = range(3)
# Columns of `order`, which lists the schemas, and the phrases of several words at the level PHRASE, shortest first.
RULE, LEVEL, RIGHT = range(3)
PHRASE = -1
# Columns of `chains`. For a word: the first row of `order` that it anchors, and whether it is a modifier; the last
# row heads the schemas with no word. For a row of `order`: the next in its chain.
FIRST_SCHEMA, FIRST_PHRASE, IS_MODIFIER, NEXT = range(4)
# Columns of `spellings`: where a token's UTF-8 begins in `letters`, and whether format 1 glues it on either side.
LETTERS, GLUE_BEFORE, GLUE_AFTER = range(3)
# Columns of the working sequence.
CODE, AT, SIZE = range(3)

END = 0xFF  # follows each output; UTF-8 has no such byte
_SAFE = 2.0**62


class ReducerTables(NamedTuple):
    rules: Ints
    operations: Ints
    pool: Ints
    fits: Flags  # [a slot's category set, an item's]
    words: Ints
    order: Ints
    chains: Ints


@routine
def _link(t: ReducerTables) -> None:
    """Chain each row of `order` to its first word."""
    for word in range(len(t.chains)):
        t.chains[word, FIRST_SCHEMA] = t.chains[word, FIRST_PHRASE] = NONE
        t.chains[word, IS_MODIFIER] = t.words[word, RESERVED] if word < len(t.words) else 0
    for row in range(len(t.order)):
        rule, column = t.order[row, RULE], FIRST_PHRASE if t.order[row, LEVEL] == PHRASE else FIRST_SCHEMA
        at = t.rules[rule, PATTERN]
        head = t.pool[at + t.rules[rule, ANCHOR]]
        head = head if head >= 0 else -1
        t.chains[row, NEXT], t.chains[head, column] = t.chains[head, column], row
        for offset in range(t.rules[rule, WIDTH] if column == FIRST_SCHEMA else 0):
            if t.pool[at + offset] >= 0:
                t.chains[t.pool[at + offset], IS_MODIFIER] = 1


@routine
def _clamp(bound: int, size: int, step: int) -> int:
    backwards = 1 if step < 0 else 0
    bound = bound + size if bound < 0 else bound
    return -backwards if bound < 0 else size - backwards if bound >= size else bound


@routine
def _evaluate(t: ReducerTables, rule: int, items: Ints, start: int, arena: Ints, top: int) -> int:
    """Write a rule's value at `top`, and return the new top, or NONE to defer.

    A float follows the size of a sum of products, so that it cannot wrap unseen.
    """
    bottom, glued = top, 0
    arithmetic, total, term, finished, magnitude = False, 0, 0, 0.0, 0.0
    for row in range(t.rules[rule, BODY], t.rules[rule, BODY] + t.rules[rule, BODY_SIZE]):
        op, step = t.operations[row, OP], t.operations[row, STEP]
        if op == LITERAL:
            arena[top] = 2 * t.operations[row, START] + glued
            top, glued = top + 1, 0
        elif op == GLUE:
            glued = 1 if top > bottom else 0
        elif op == TERM:
            arithmetic, total, finished = True, total + term, finished + magnitude
            term, magnitude = t.operations[row, START], abs(float(t.operations[row, START]))
        elif op == FOREIGN:
            return NONE
        elif arithmetic:
            factor = arena[items[start + op, AT]]
            term, magnitude = term * factor, magnitude * abs(float(factor))
        else:
            at, size = items[start + op, AT], items[start + op, SIZE]
            first = _clamp(t.operations[row, START], size, step)
            count = (
                _clamp(t.operations[row, STOP], size, step) - first + step + (1 if step < 0 else -1)
            ) // step
            lowest = at + (first if step > 0 else first + (count - 1) * step)
            for index in range(count):
                gap = arena[lowest + index * abs(step)] & 1 if index else glued
                arena[top] = arena[at + first + index * step] & ~1 | gap
                top, glued = top + 1, 0
        if top - bottom > MAX_OUTPUT:
            return NONE
    if not arithmetic:
        return top
    arena[top] = total + term
    return top + 1 if finished + magnitude < _SAFE else NONE


@routine
def _primitive_at(t: ReducerTables, flat: Ints, at: int, end: int) -> int:
    """The longest primitive that starts at `flat[at]`, or NONE."""
    if flat[at] >= len(t.words):
        return NONE
    row = t.chains[flat[at], FIRST_PHRASE]
    while row != NONE:
        rule, same = t.order[row, RULE], 1
        width = t.rules[rule, WIDTH]
        while same < width <= end - at and flat[at + same] == t.pool[t.rules[rule, PATTERN] + same]:
            same += 1
        if same == width:
            return int(rule)
        row = t.chains[row, NEXT]
    return int(t.words[flat[at], PRIMITIVE])


@routine
def _innermost(t: ReducerTables, items: Ints, count: int) -> tuple[int, int]:
    opened, awaited = 0, NONE
    for index in range(count):
        word = items[index, CODE]
        if word >= 0:
            if word == awaited:
                return opened, index + 1
            if t.words[word, CLOSER] != NONE:
                opened, awaited = index, t.words[word, CLOSER]
    return 0, count


@routine
def _next_match(t: ReducerTables, items: Ints, low: int, high: int) -> tuple[int, int]:
    """The schema to apply (or NONE) and where it starts: the match of the lowest rank."""
    best, best_start, best_rank = NONE, 0, 1 << 62
    for index in range(low, high):
        code = items[index, CODE]
        row = t.chains[code if code >= 0 else -1, FIRST_SCHEMA]
        while row != NONE:
            schema = t.order[row, RULE]
            start, width = index - t.rules[schema, ANCHOR], t.rules[schema, WIDTH]
            place = high - start - width if t.order[row, RIGHT] else start
            rank = (t.order[row, LEVEL] << 42) + (place << 28) - (width << 24) + row
            if low <= start <= high - width and rank < best_rank:
                for offset in range(width):
                    wanted, found = t.pool[t.rules[schema, PATTERN] + offset], items[start + offset, CODE]
                    if found != wanted if wanted >= 0 else found >= 0 or not t.fits[~wanted, ~found]:
                        break
                else:
                    best, best_start, best_rank = schema, start, rank
            row = t.chains[row, NEXT]
    return best, best_start


@routine
def _reduce(
    t: ReducerTables,
    copy_through: bool,
    flat: Ints,
    at: int,
    end: int,
    items: Ints,
    arena: Ints,
    log: Ints,
    logged: int,
) -> tuple[int, int]:
    """Reduce `flat[at:end]` to `items[0]`. Returns what became of it, and how much of the log is now used."""
    state = SOLVED
    count = top = 0
    low = high = NONE
    if not 0 < end - at <= MAX_COMMAND:
        return FAILED, logged
    while at < end or count > 1 or items[0, CODE] >= 0:
        if at < end:  # words are looked up first
            word, rule, start = flat[at], _primitive_at(t, flat, at, end), count
            at, count = at + (1 if rule == NONE else t.rules[rule, WIDTH]), count + 1
            if rule == NONE:
                modifier = word < len(t.words) and t.chains[word, IS_MODIFIER] != 0
                if not (modifier or copy_through):
                    return FAILED, logged
                items[start, CODE], items[start, AT], items[start, SIZE] = word if modifier else ~0, top, 1
                arena[top], top = 2 * word, top + 1
                continue
        else:
            if high - low <= 1:
                low, high = _innermost(t, items, count)
            rule, start = _next_match(t, items, low, high)
            if rule == NONE:
                return FAILED, logged
        new_top = NONE if state == DEFERRED else _evaluate(t, rule, items, start, arena, top)
        if new_top == NONE or new_top + 2 * MAX_OUTPUT + MAX_COMMAND >= len(arena):
            state, new_top = DEFERRED, top  # the steps go on, for the log, without their values
        items[start, CODE], items[start, AT] = ~t.rules[rule, YIELDS], top
        items[start, SIZE], top = new_top - top, new_top
        log[logged, 0], log[logged, 1] = rule, start
        logged += 1
        if high != NONE:
            removed = t.rules[rule, WIDTH] - 1
            count, high = count - removed, high - removed
            for index in range(start + 1, count):
                for column in range(SIZE + 1):
                    items[index, column] = items[index + removed, column]
    return state, logged


@routine
def _spell_text(
    spellings: Ints, letters: Bytes, arena: Ints, at: int, size: int, out: Bytes, top: int
) -> int:
    """Write a text value at `out[top]`. Returns the new top, or NONE if there is no room. Token 0 is the joiner."""
    joiner, glued = spellings[1, LETTERS], 1
    for index in range(at, at + size):
        token = arena[index] >> 1
        first, last = spellings[token, LETTERS], spellings[token + 1, LETTERS]
        if top + joiner + last - first >= len(out):
            return NONE
        for letter in range(0 if glued or arena[index] & 1 or spellings[token, GLUE_BEFORE] else joiner):
            out[top], top = letters[letter], top + 1
        for letter in range(first, last):
            out[top], top = letters[letter], top + 1
        glued = spellings[token, GLUE_AFTER]
    return top


@routine
def _spell_integer(number: int, out: Bytes, top: int) -> int:
    if top + 21 >= len(out):
        return NONE
    out[top] = ord("-")
    top, unit = top + (number < 0), 1
    while abs(number) // unit >= 10:
        unit *= 10
    while unit:
        out[top], top, unit = ord("0") + abs(number) // unit % 10, top + 1, unit // 10
    return top


@kernel
def reduce_many(
    rules: Ints, operations: Ints, pool: Ints, fits: Flags, spellings: Ints, letters: Bytes,
    words: Ints, order: Ints, copy_through: bool, integer: bool,
    chains: Ints, items: Ints, arena: Ints, out: Bytes, log: Ints, status: Ints, log_starts: Ints,
    flat: Ints, starts: Ints, chosen: Ints, targets: Bytes, target_starts: Ints, misses: Floats, allowed: float,
) -> tuple[int, int, float]:  # fmt: skip
    """Solve the chosen rows of (`flat`, `starts`). Returns how many were done, the bytes written, and the error.

    Writes each one's status, and its log: a (rule, item index) row for each primitive, then each step.
    With no `misses`, the outputs go to `out`, each followed by END, until it is full. Otherwise each is compared
    with its row of the targets, and costs its miss if it is not the same, until the error passes `allowed`.
    """
    t = ReducerTables(rules, operations, pool, fits, words, order, chains)
    _link(t)
    written, error = 0, 0.0
    for done in range(len(chosen)):
        row, logged = chosen[done], log_starts[done]
        if done == len(status) or logged + 3 * MAX_COMMAND > len(log):
            return done, written, error
        state, logged = _reduce(
            t, copy_through, flat, starts[row], starts[row + 1], items, arena, log, logged
        )
        top = written
        if state == SOLVED:
            at, size = items[0, AT], items[0, SIZE]
            if integer:
                top = _spell_integer(arena[at], out, top)
            else:
                top = _spell_text(spellings, letters, arena, at, size, out, top)
        if written and (top == NONE or top + 1 >= len(out)):
            return done, written, error
        if top == NONE:
            state, top = DEFERRED, 0
        if not len(misses):
            out[top], written = END, top + 1
        elif state == SOLVED:
            at = target_starts[row]
            same = top == target_starts[row + 1] - at
            for index in range(top if same else 0):
                if out[index] != targets[at + index]:
                    same = False
                    break
            state = SOLVED if same else WRONG
        status[done], log_starts[done + 1] = state, logged
        if len(misses) and (state == FAILED or state == WRONG):  # noqa: SIM109
            error += misses[row]
            if error > allowed:
                return done + 1, written, error
    return len(chosen), written, error
