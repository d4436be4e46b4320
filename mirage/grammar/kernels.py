"""The compiled reducer. `reduction.py` is its plain reference, and `compiled.py` builds its tables.

An item, in a command or a pattern, is a word's number, or `~n` for category set `n` of a resolved item or a slot.
A value is a run of the arena; an integer is a run of one.
"""

from typing import NamedTuple

from mirage.grammar.ragged import Flags, Ints
from mirage.jit import kernel, routine

NONE = -1
SOLVED, FAILED, TOO_BIG = range(3)  # TOO_BIG: for the arena or for 64 bits, so the reference must decide

# Columns of `words`. Its last row heads the chain of schemas with no modifier.
FIRST_SCHEMA, FIRST_PHRASE, IS_MODIFIER, CLOSER = range(4)
# Columns of `rules`: schemas, then phrases. A schema is chained to its first modifier, at offset ANCHOR;
# a phrase to its first word, longest first. PATTERN points into `pool`; BODY into `templates`, or `pool` for a phrase.
NEXT, PATTERN, WIDTH, BODY, BODY_SIZE, YIELDS, ANCHOR, LEVEL, RIGHT = range(9)
# Columns of `templates`. OP is a slot's offset in the pattern, or LITERAL, or TERM, which the slots after it multiply.
OP, START, STOP, STEP = range(4)
LITERAL, TERM = -1, -2
FAR = 1 << 40  # an open end of a slice
# Columns of the working sequence.
CODE, AT, SIZE = range(3)

_SAFE = 2.0**62


class Tables(NamedTuple):
    words: Ints
    rules: Ints
    templates: Ints
    pool: Ints
    fits: Flags  # [a slot's category set, an item's]
    copy_through: bool
    brackets: bool
    max_command: int
    max_output: int


@routine
def _look_up(
    t: Tables, flat: Ints, at: int, end: int, items: Ints, arena: Ints, log: Ints, logged: int
) -> tuple[int, int, int]:
    """Fill `items`. Returns their count (0 at an unknown word), and how much of the arena and the log is used."""
    count = top = 0
    while at < end:
        word = flat[at]
        known = word < len(t.words) - 1
        phrase = t.words[word, FIRST_PHRASE] if known else NONE
        while phrase != NONE:
            width, same = t.rules[phrase, WIDTH], 1
            while same < width <= end - at and flat[at + same] == t.pool[t.rules[phrase, PATTERN] + same]:
                same += 1
            if same == width:
                break
            phrase = t.rules[phrase, NEXT]
        items[count, AT] = top
        if phrase != NONE:
            items[count, CODE] = ~t.rules[phrase, YIELDS]
            for offset in range(t.rules[phrase, BODY_SIZE]):
                arena[top + offset] = t.pool[t.rules[phrase, BODY] + offset]
            top += t.rules[phrase, BODY_SIZE]
            at += t.rules[phrase, WIDTH] - 1
            log[logged, 0], log[logged, 1] = phrase, count
            logged += 1
        elif known and t.words[word, IS_MODIFIER]:
            items[count, CODE] = word
        elif t.copy_through:
            items[count, CODE], arena[top] = ~0, word
            top += 1
        else:
            return 0, top, logged
        items[count, SIZE] = top - items[count, AT]
        count += 1
        at += 1
    return count, top, logged


@routine
def _innermost(t: Tables, items: Ints, count: int) -> tuple[int, int]:
    opened, awaited = 0, NONE
    for index in range(count if t.brackets else 0):
        word = items[index, CODE]
        if word >= 0:
            if word == awaited:
                return opened, index + 1
            if t.words[word, CLOSER] != NONE:
                opened, awaited = index, t.words[word, CLOSER]
    return 0, count


@routine
def _next_match(t: Tables, items: Ints, low: int, high: int) -> tuple[int, int]:
    """The schema to apply (or NONE) and where it starts: the match of the lowest rank."""
    rules = t.rules
    best, best_start, best_rank = NONE, 0, 1 << 62
    for index in range(low, high):
        code = items[index, CODE]
        schema = t.words[code if code >= 0 else -1, FIRST_SCHEMA]
        while schema != NONE:
            start, width = index - rules[schema, ANCHOR], rules[schema, WIDTH]
            place = high - start - width if rules[schema, RIGHT] else start
            rank = (rules[schema, LEVEL] << 42) + (place << 28) - (width << 24) + schema
            if low <= start <= high - width and rank < best_rank:
                for offset in range(width):
                    wanted, found = t.pool[rules[schema, PATTERN] + offset], items[start + offset, CODE]
                    if found != wanted if wanted >= 0 else found >= 0 or not t.fits[~wanted, ~found]:
                        break
                else:
                    best, best_start, best_rank = schema, start, rank
            schema = rules[schema, NEXT]
    return best, best_start


@routine
def _clamp(bound: int, size: int, step: int) -> int:
    backwards = 1 if step < 0 else 0
    bound = bound + size if bound < 0 else bound
    return -backwards if bound < 0 else size - backwards if bound >= size else bound


@routine
def _fill(t: Tables, schema: int, items: Ints, start: int, arena: Ints, top: int) -> int:
    """Write a template's tokens at `top`, and return the new top, or NONE if they pass the limit."""
    limit = top + t.max_output
    for row in range(t.rules[schema, BODY], t.rules[schema, BODY] + t.rules[schema, BODY_SIZE]):
        op, step = t.templates[row, OP], t.templates[row, STEP]
        if op == LITERAL:
            arena[top] = t.templates[row, START]
            top += 1
        else:
            at, size = items[start + op, AT], items[start + op, SIZE]
            first, last = (
                _clamp(t.templates[row, START], size, step),
                _clamp(t.templates[row, STOP], size, step),
            )
            while (last - first) * step > 0:
                arena[top] = arena[at + first]
                top += 1
                first += step
        if top > limit:
            return NONE
    return top


@routine
def _calculate(t: Tables, schema: int, items: Ints, start: int, arena: Ints, top: int) -> int:
    """As `_fill`, for a sum of products. A float follows the integer's size, so that it cannot wrap unseen."""
    total, term, finished, size = 0, 0, 0.0, 0.0
    for row in range(t.rules[schema, BODY], t.rules[schema, BODY] + t.rules[schema, BODY_SIZE]):
        if t.templates[row, OP] == TERM:
            total, finished = total + term, finished + size
            term, size = t.templates[row, START], abs(float(t.templates[row, START]))
        else:
            factor = arena[items[start + t.templates[row, OP], AT]]
            term, size = term * factor, size * abs(float(factor))
    arena[top] = total + term
    return top + 1 if finished + size < _SAFE else NONE


@kernel
def reduce_many(
    t: Tables, flat: Ints, starts: Ints, chosen: Ints, items: Ints, arena: Ints,
    status: Ints, out: Ints, out_starts: Ints, log: Ints, log_starts: Ints,
) -> int:  # fmt: skip
    """Solve the chosen rows of (`flat`, `starts`) until `out` is full, and return how many were done.

    Writes each one's status, its value, and its log: a (rule, item index) row for each phrase, then each step.
    """
    for done in range(len(chosen)):
        at, end, logged = starts[chosen[done]], starts[chosen[done] + 1], log_starts[done]
        count = top = 0
        if end - at <= t.max_command:
            count, top, logged = _look_up(t, flat, at, end, items, arena, log, logged)
        state = SOLVED if count else FAILED
        low, high = _innermost(t, items, count)
        while state != FAILED and (count > 1 or items[0, CODE] >= 0):
            schema, start = _next_match(t, items, low, high)
            if schema == NONE:
                state = FAILED
                break
            if state == TOO_BIG:  # the steps go on, for the log, without their values
                new_top = NONE
            elif t.rules[schema, BODY_SIZE] and t.templates[t.rules[schema, BODY], OP] == TERM:
                new_top = _calculate(t, schema, items, start, arena, top)
            else:
                new_top = _fill(t, schema, items, start, arena, top)
            if new_top == NONE or new_top + 2 * t.max_output >= len(arena):
                state, new_top = TOO_BIG, top
            items[start, CODE], items[start, AT] = ~t.rules[schema, YIELDS], top
            items[start, SIZE], top = new_top - top, new_top
            removed = t.rules[schema, WIDTH] - 1
            count, high = count - removed, high - removed
            for index in range(start + 1, count):
                for column in range(SIZE + 1):
                    items[index, column] = items[index + removed, column]
            log[logged, 0], log[logged, 1] = schema, start
            logged += 1
            if high - low == 1:
                low, high = _innermost(t, items, count)
        size = items[0, SIZE] if state == SOLVED else 0
        if out_starts[done] + size > len(out):
            return done
        for offset in range(size):
            out[out_starts[done] + offset] = arena[items[0, AT] + offset]
        status[done], out_starts[done + 1], log_starts[done + 1] = state, out_starts[done] + size, logged
    return len(chosen)
