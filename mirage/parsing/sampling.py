"""New examples from any grammar.

A command is grown from the top, one slot at a time, and then solved by the reducer. Precedence may read it
otherwise than it was grown, so the reducer alone decides its output and its depth, and whether it is kept.
"""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from mirage.errors import SolveError
from mirage.grammar.rules import MAX_COMMAND, Primitive, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import WHOLE
from mirage.parsing.familiar_sampling import FamiliarSampler
from mirage.parsing.generation import WeightedSampler
from mirage.parsing.phrase_sampling import sample_phrases
from mirage.parsing.record_sampling import RecordSampler
from mirage.parsing.reduction import Parse, ResolvedItem, solved
from mirage.parsing.rewrite_sampling import RewriteSampler
from mirage.parsing.varying import Varier
from mirage.values.decimals import NUMERAL
from mirage.values.strings import SHAPES
from mirage.values.text import Words

USUAL_LENGTH = 12  # the most tokens in a command, unless more are asked for
_RECORD_LENGTH = 80  # … and in a record, if its examples are unknown: it needs words for all of its fields
PATIENCE = 300  # fruitless draws in a row, after which no more examples are expected
REPEAT = 0.1  # what a repeated command counts for among them: it is cheap, and rarer ones may remain
FEW_DRAWS, GROWING = 5, 10  # when a long command is grown instead, and what a failure at that counts for
SPLICES, FRUITLESS_ROUNDS = 24, 4
LIBERTY = 0.3  # the share of slots that get something new, once familiar commands run out
_NUMERALS = ("0", "1", "2", "3", "5", "7", "12", "40", "365")
_NAMES = ("Ada", "Byron", "cedar", "delta", "Elm", "fjord", "Grove", "harbour")
_INVENTED = 500  # numerals, or lines
_PHRASES = (1,) * 36 + (2,) * 16 + (4,) * 6 + (8,) * 2  # the most tokens in each draw from a sub-grammar


def sample_examples(
    grammar: RuleSet,
    count: int,
    seed: int = 0,
    *,
    min_length: int = 1,
    max_length: int | None = None,
    min_depth: int = 0,
    max_depth: int | None = None,
) -> list[tuple[str, str]]:
    """`count` different (command, output) pairs, or fewer if no more are found within the bounds.

    Length counts a command's tokens. Depth counts nested schemas: `walk` has 0 and `walk left twice` has 2.
    With rewrites, length counts words, and every command has the depth 1: some rule changes it.
    Commands like the grammar's examples come first, then new combinations, then whatever the rules allow.
    """
    if max_length is None:
        max_length = min(MAX_COMMAND, max(_usual_length(grammar), 2 * min_length, 6 * min_depth))
    deepest = MAX_COMMAND if max_depth is None else max_depth
    if not 1 <= min_length <= max_length <= MAX_COMMAND:
        raise SolveError(
            f"lengths must be a range within 1 to {MAX_COMMAND:,}, not {min_length} to {max_length}"
        )
    if not 0 <= min_depth <= deepest:
        raise SolveError(f"depths must be a range from 0 up, not {min_depth} to {deepest}")
    examples, parse, rng = dict[str, str](), parser_of(grammar), random.Random(seed)
    varied = _varier(grammar, rng)
    for sampler in _samplers(grammar, rng, parse):
        misses = 0.0
        while len(examples) < count and misses < PATIENCE + len(examples) // 10:
            if isinstance(sampler, CommandSampler) and min_length > USUAL_LENGTH and misses > FEW_DRAWS:
                command = spell_out(
                    grammar, grow_command(grammar, sampler, sampler.rng.randint(min_length, max_length))
                )
                misses += GROWING
            else:
                command = varied(_drawn(grammar, sampler, min_length, max_length, deepest))
            misses += REPEAT if command in examples else 1
            if not command or command in examples:
                continue
            if not (grammar.rewrites or min_length <= len(grammar.tokenize(command)) <= max_length):
                continue
            try:
                derivation = parse(command)
            except SolveError:
                continue
            if min_depth <= depth(derivation) <= deepest:
                examples[command], misses = derivation.output, 0
    return list(examples.items())


def sample_commands(grammar: RuleSet, count: int, seed: int) -> list[str]:
    """Up to `count` different commands, as like the examples as the grammar can make them. Some may have no answer."""
    longest = _usual_length(grammar)
    sampler, commands = next(_samplers(grammar, random.Random(seed), parser_of(grammar))), dict[str, None]()
    varied = _varier(grammar, sampler.rng)
    for _ in range(4 * count):
        if command := varied(_drawn(grammar, sampler, 1, longest, MAX_COMMAND)):
            commands[command] = None
        if len(commands) == count:
            break
    return list(commands)


def plausible_commands(grammar: RuleSet, count: int, seed: int, max_length: int) -> list[str]:
    """Up to `count` commands like the examples. In half of them a slot may hold what only a kindred one did."""
    if grammar.weights or not (grammar.experience and grammar.experience.slots):
        return [command for command, _ in sample_examples(grammar, count, seed, max_length=max_length)]
    rng = random.Random(seed)
    samplers = [FamiliarSampler(grammar, rng, liberty) for liberty in (0.0, LIBERTY)]
    drawn = (sampler.draw(max_length, max_length, MAX_COMMAND) for _ in range(count) for sampler in samplers)
    commands = (spell_out(grammar, words) for words in dict.fromkeys(drawn) if words)
    return list(filter(None, commands))[:count]


def _varier(grammar: RuleSet, rng: random.Random) -> Callable[[str | None], str | None]:
    """A function that varies a command's phrases. With rewrites it changes nothing: their sampler draws its own."""
    return (lambda command: command) if grammar.rewrites else Varier(grammar, rng, _phrases).varied


def _usual_length(grammar: RuleSet) -> int:
    longest = grammar.experience and grammar.experience.longest
    return max(USUAL_LENGTH, longest or _RECORD_LENGTH * bool(grammar.records))


def parser_of(grammar: RuleSet) -> Callable[[str], Parse]:
    """A function that parses a command, and fails if the grammar's guards refuse it or would read it as another."""
    parse = _plain_parser(grammar)

    def admitted(command: str) -> Parse:
        grammar.admit(command, (found := parse(command)).output)
        return found

    return admitted


def _plain_parser(grammar: RuleSet) -> Callable[[str], Parse]:
    """The compiled parser for weighted rules, and the reference reducer for levels."""
    if not grammar.weights:
        return partial(solved, grammar)
    from mirage.parsing.compiled import CompiledGrammar  # loads numba

    return CompiledGrammar(grammar).parse


def _drawn(
    grammar: RuleSet, sampler: "Sampler", min_length: int, max_length: int, max_depth: int
) -> str | None:
    """The text of one draw, if it came to anything."""
    if isinstance(sampler, RecordSampler | RewriteSampler):
        return sampler.command(min_length, max_length)
    return spell_out(
        grammar, sampler.draw(sampler.rng.randint(min_length, max_length), max_length, max_depth)
    )


def _phrases(grammar: RuleSet, rng: random.Random) -> list[str]:
    """Some short commands that a sub-grammar solves."""
    if grammar.phrases:
        return sample_phrases(grammar.phrases, len(_PHRASES), rng)
    parse, phrases = parser_of(grammar), list[str]()
    sampler = next(_samplers(grammar, rng, parse))
    drawn = (_drawn(grammar, sampler, 1, most, most) for most in _PHRASES)
    for command in filter(None, drawn):
        with suppress(SolveError):
            parse(command)
            phrases.append(command)
    return phrases


def _samplers(grammar: RuleSet, rng: random.Random, parse: Callable[[str], Parse]) -> Iterator["Sampler"]:
    if grammar.rewrites:
        yield RewriteSampler(grammar.rewrites, rng)
        return
    if grammar.records:
        phrases = {name: _phrases(inner, rng) for name, inner in grammar.grammars}
        yield RecordSampler(grammar, rng, parse, phrases)
        return
    if grammar.weights:
        yield WeightedSampler(grammar, rng)
        return
    if grammar.experience and WHOLE in grammar.experience.slots:
        yield from (FamiliarSampler(grammar, rng, liberty) for liberty in (0.0, LIBERTY))
    yield CommandSampler(grammar, rng)


def grow_command(grammar: RuleSet, sampler: "CommandSampler", length: int) -> Words:
    """A command that solves, of `length` tokens or as near below as was found.

    In an ambiguous grammar nearly every long draw gets stuck somewhere. So this puts short draws in the place
    of single words, and keeps each change after which the command still solves.
    """
    from mirage.parsing.compiled import CompiledGrammar  # loads numba

    rng, fruitless, solve_many = sampler.rng, 0, CompiledGrammar(grammar).solve_many
    words: Words = ()

    def spliced() -> Words:
        room = length - len(words) + bool(words)
        places = [place for place, word in enumerate(words) if word not in grammar.modifiers]
        place = rng.choice(places or range(len(words) or 1))
        part = sampler.draw(rng.randint(1, min(room, USUAL_LENGTH + len(words) // 8)), room)
        return words[:place] + part + words[place + 1 :]

    while len(words) < length and fruitless < FRUITLESS_ROUNDS:
        longer = [changed for changed in (spliced() for _ in range(SPLICES)) if len(changed) > len(words)]
        solved = [one for one, out in zip(longer, solve_many(longer), strict=True) if out is not None]
        words, fruitless = (max(solved, key=len), 0) if solved else (words, fruitless + 1)
    return words


def depth(derivation: Parse) -> int:
    """How deeply a derivation's steps nest. A line that rewrites changed has depth 1."""
    depths: dict[ResolvedItem, int] = {}
    for step in derivation.steps:
        depths[step] = 1 + max((depths.get(argument, 0) for argument in step.arguments), default=0)
    return depths.get(derivation.root, int(bool(derivation.changes)))


def spell_out(grammar: RuleSet, words: Words) -> str | None:
    """Text that the grammar cuts into just these words."""
    joiners = ("", " ") if grammar.tokenizer.tokens == "chars" else (" ", "")
    return next((j.join(words) for j in joiners if grammar.tokenize(j.join(words)) == words), None)


@dataclass(frozen=True)
class _Filling:
    """What can stand in a slot, and the fewest tokens that it takes."""

    phrases: list[Words]
    schemas: list[int]
    shortest: float


@dataclass(eq=False)
class _Hole:
    """A slot of the growing command: item number `place` of the pattern of schema number `parent`."""

    slot: Slot
    depth: int = 0
    parent: int | None = None
    place: int = 0
    items: "list[str | _Hole]" = field(default_factory=list)

    def words(self) -> Iterator[str]:
        stack: list[str | _Hole] = [self]
        while stack:
            if isinstance(item := stack.pop(), str):
                yield item
            else:
                stack += reversed(item.items)


class CommandSampler:
    """Draws commands whose parts have the categories that their slots ask for. Some still get stuck."""

    def __init__(self, grammar: RuleSet, rng: random.Random) -> None:
        self.rng, self.schemas = rng, grammar.schemas
        levels = grammar.precedence.levels
        self.ranks = [(rank, level.associativity) for rank, level in enumerate(levels) for _ in level.schemas]
        primitives = (*grammar.primitives, *_copied(grammar, rng))
        slots = dict.fromkeys((Slot(), *(slot for schema in self.schemas for slot in schema.slots)))
        phrases = {slot: [p.phrase for p in primitives if slot.takes(p)] for slot in slots}
        makers = {slot: [n for n, s in enumerate(self.schemas) if slot.takes(s)] for slot in slots}
        shortest = {slot: min(map(len, phrases[slot]), default=math.inf) for slot in slots}
        self.sizes = _settle(self.schemas, makers, shortest)
        self.fillings = {
            slot: _Filling(
                phrases[slot], [n for n in makers[slot] if self.sizes[n] < math.inf], shortest[slot]
            )
            for slot in slots
        }

    def draw(self, length: int, max_length: int = MAX_COMMAND, max_depth: int = MAX_COMMAND) -> Words:
        """A command of about `length` tokens; none at all if this draw comes to nothing."""
        root, careful = _Hole(Slot()), self.rng.random() < 0.5
        holes, size = [root], self.fillings[root.slot].shortest
        while holes and size <= max_length:
            hole = holes.pop(self.rng.randrange(len(holes)))
            filling = self.fillings[hole.slot]
            size -= filling.shortest
            room = max_length - size if size + filling.shortest < length else filling.shortest
            schemas = [n for n in filling.schemas if self.sizes[n] <= room] if hole.depth < max_depth else []
            if careful:
                schemas = [n for n in schemas if self._binds_first(n, hole)] or schemas
            rivals = 0 if room > filling.shortest else len(filling.phrases)
            if schemas and (pick := self.rng.randrange(len(schemas) + rivals)) < len(schemas):
                holes += self._expand(hole, schemas[pick])
                size += self.sizes[schemas[pick]]
            elif filling.phrases:
                hole.items += self.rng.choice(filling.phrases)
                size += len(hole.items)
            else:
                return ()
        return tuple(root.words()) if size <= max_length else ()

    def _binds_first(self, number: int, hole: _Hole) -> bool:
        """Whether the schema, put in the hole, would apply before its parent could take a part of it."""
        if hole.parent is None or 0 < hole.place < len(self.schemas[hole.parent].pattern) - 1:
            return True
        (rank, side), parent_rank = self.ranks[number], self.ranks[hole.parent][0]
        facing = self.schemas[number].pattern[0 if hole.place else -1]
        nested = rank == parent_rank and side == ("right" if hole.place else "left")
        return rank < parent_rank or nested or isinstance(facing, str)

    def _expand(self, hole: _Hole, number: int) -> list[_Hole]:
        hole.items = [
            item if isinstance(item, str) else _Hole(item, hole.depth + 1, number, place)
            for place, item in enumerate(self.schemas[number].pattern)
        ]
        return [item for item in hole.items if isinstance(item, _Hole)]


Sampler = RewriteSampler | RecordSampler | WeightedSampler | FamiliarSampler | CommandSampler


def _settle(
    schemas: tuple[Schema, ...], makers: dict[Slot, list[int]], shortest: dict[Slot, float]
) -> list[float]:
    """The fewest tokens that each schema spans. Lowers `shortest` to the same for each slot."""
    while True:
        sizes = [len(s.modifiers) + sum(shortest[slot] for slot in s.slots) for s in schemas]
        lower = {slot: min([size, *(sizes[n] for n in makers[slot])]) for slot, size in shortest.items()}
        if lower == shortest:
            return sizes
        shortest.update(lower)


def _computed_with(grammar: RuleSet, rng: random.Random) -> list[str]:
    """Words to give operators something to work on: keys of tables, numerals and names; for lines, runs of those."""
    keys = [key for table in grammar.all_tables for key in table.values]
    if grammar.tokenizer.tokens != "line":
        return keys or [*_NUMERALS[:-1], *_NAMES * (not grammar.primitives)]
    calls = [call for table in grammar.all_tables for call in table.calls]
    numerals = [str(rng.randrange(10 ** rng.randint(1, 4))) for _ in range(_INVENTED)]
    constants = (
        one for call in calls for one in call.arguments if isinstance(one, str) and one not in SHAPES
    )
    marks = [" ", *sorted({one for one in constants if one and not NUMERAL.fullmatch(one)})]

    def line() -> str:
        words = rng.choices([*_NAMES, *numerals[:3]], k=rng.randint(2, 4))
        return "".join(piece for word in words for piece in (rng.choice(marks), word)).lstrip("".join(marks))

    return [*keys, *numerals, *(line() for _ in range(_INVENTED))]


def _copied(grammar: RuleSet, rng: random.Random) -> list[Primitive]:
    """A few words that no rule names, if such words copy through."""
    plain = _NUMERALS if grammar.values == "integer" else (*"ABCDEFGH", *_NUMERALS * grammar.has_shapes)
    words = _computed_with(grammar, rng) if grammar.computes else plain
    if not grammar.copy_through:
        return []
    free = [word for word in words if grammar.spell(word) not in grammar.vocabulary]
    values = {word: grammar.copied(word) for word in free if grammar.tokenize(word) == (word,)}
    return [Primitive((word,), value) for word, value in values.items() if value is not None]
