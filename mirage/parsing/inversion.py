"""From an output to the shortest commands that yield it.

Commands are built from the parts that the goal graph allows, shortest first. Precedence may read a command
otherwise than it was built, so the reducer checks each one. It checks the parts too, to drop failures early:
a span that is reduced to one item inside a command is reduced in the same way when it stands alone.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import cast

from mirage.errors import SolveError
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.rewrites import Rewrites
from mirage.grammar.rules import MAX_COMMAND, Schema, Slot
from mirage.grammar.ruleset import RuleSet, body
from mirage.grammar.tokens import Text
from mirage.parsing.familiarity import Familiarity
from mirage.parsing.goals import GoalGraph, Need, OutOfSteps, TextCutter
from mirage.parsing.phrase_inversion import PhraseFinder
from mirage.parsing.preimages import Goal, exhaustive, meets, obstacle
from mirage.parsing.record_inversion import RecordUnevaluator
from mirage.parsing.reduction import Parse, derive
from mirage.parsing.rewrite_inversion import Undoer
from mirage.parsing.rewrite_inversion import obstacle as rewrite_obstacle
from mirage.parsing.sampling import parser_of, spell_out
from mirage.parsing.skeletons import of_parse
from mirage.parsing.subgrammars import MAX_PHRASE, token_bounds
from mirage.parsing.unevaluation import Unevaluator, WeightedUnevaluator
from mirage.values.number import read_integer
from mirage.values.slices import Ref
from mirage.values.templates import Template, Value
from mirage.values.text import GLUE, MAX_OUTPUT, Words

STEPS = 1_000_000  # for one output; a step is a few microseconds
_PHRASE_STEPS = 20_000  # for one value of a sub-grammar
_COMPUTING_STEPS = 200_000  # … if it computes, as a schema of the library does
_REMEMBERED = 200_000  # needs and checked commands that are kept from one output for the next
_PIECES, _LETTERS = re.compile(r"\w+|\S"), re.compile(r"\S")
_COPIED = re.compile(r"""[^\s"()\[\]{}]+""")  # brackets and quotes are left to templates
_LONGEST_COPY = 32  # pieces


@dataclass(frozen=True)
class Inversion:
    """Commands of one length that yield an output.

    `shortest`: the search ruled out every shorter command, as far as `Inverter.obstacles` let it.
    `complete`: it also ruled out any other of this length.
    """

    commands: tuple[str, ...]
    shortest: bool
    complete: bool


class Inverter:
    """Runs a grammar backwards. It remembers what it learns, so keep one for many outputs.

    If `familiar`, and the grammar remembers its examples, commands like those come before any shorter ones.
    """

    def __init__(self, grammar: RuleSet, steps: int = STEPS, *, familiar: bool = True) -> None:
        if grammar.notation:
            raise SolveError(
                "a grammar of facts cannot be inverted; `mirage sample` gives commands with their facts"
            )
        self.grammar, self.steps = grammar, steps
        self._glues = any(GLUE in body(rule) for rule in grammar.rules)
        schemas = () if grammar.computes or grammar.weights else grammar.schemas
        self._search = _Search(grammar, schemas, grammar.tokenizer.split)
        self._familiarity = Familiarity(grammar) if familiar and grammar.experience else None
        self._inner: dict[str, Inverter] = {}
        self._inputs: dict[tuple[str, str], Sequence[str]] = {}

    def __getstate__(self) -> dict[str, object]:
        """For pickling and copying, without the compiled parser."""
        return {name: value for name, value in vars(self).items() if name not in ("_parse", "_undoer")}

    @cached_property
    def obstacles(self) -> dict[Schema, str]:
        """The schemas whose arguments cannot be read off their result, each with the reason."""
        if self.grammar.rewrites:
            found = ((schema, rewrite_obstacle(schema.rule)) for schema in self.grammar.rewrite_schemas)
            return {schema: reason for schema, reason in found if reason}
        if self.grammar.computes or self.grammar.weights:
            guessed = "its arguments are worked out where its operators allow, and otherwise guessed"
            return {schema: guessed for schema in self.grammar.schemas if schema.calls}
        hidden = "its slices count tokens, and a glued output does not show where each one ends"
        reasons = {
            schema: obstacle(schema) or (hidden if self._glues and schema not in self._unsliced else None)
            for schema in self.grammar.schemas
        }
        return {schema: reason for schema, reason in reasons.items() if reason}

    def invert(self, output: Text, count: int | None = 1) -> Inversion:
        """Up to `count` of the shortest commands (None: all), or a `SolveError` that says why not."""
        found = self._inversion(output, count)
        return replace(found, commands=tuple(map(self._as_listed, found.commands)))

    def _as_listed(self, command: str) -> str:
        """The command with the phrases of a user's table in place of their values, if the grammar `reads` it."""
        tokenizer = self.grammar.tokenizer
        for reader in (one for one in tokenizer.reads if cast(RuleSet, one.rules).is_list):
            words, gaps = self.grammar.tokenize(command), tokenizer.gaps(command)
            for size, start in product(range(MAX_PHRASE, 0, -1), range(len(words))):
                value = token_bounds(words[start : start + size], gaps[start : start + size])[0].strip()
                for phrase in self._inputs_for(reader.name, cast(RuleSet, reader.rules), value)[:1]:
                    if self.grammar.tokenize(changed := command.replace(value, phrase)) == words:
                        command = changed
        return command

    def _inversion(self, output: Text, count: int | None) -> Inversion:
        if count is not None and count < 1:
            raise SolveError(f"count must be 1 or more, or None for all, and is {count}")
        if self.grammar.computes or self.grammar.weights:
            return self._unevaluate(output if isinstance(output, str) else " ".join(output), count)
        if self._search.size > _REMEMBERED:
            self._search = _Search(self.grammar, self.grammar.schemas, self._search.graph.cut)
        failures = []
        for search in self._searches():
            try:
                found = self._invert(search, output, count)
            except SolveError as error:
                failures.append(SolveError(f"{error}{search.near_miss}"))
            else:
                found = self._preferred(search, output, count) or found
                return Inversion(found.commands, False, False) if failures and self._glues else found
        raise failures[0]

    def _preferred(self, search: "_Search", output: Text, count: int | None) -> Inversion | None:
        """The shortest commands in which each slot holds what it was seen to, if there are any."""
        if not (self._familiarity and self._familiarity.experience.slots):
            return None
        among = _Search(self.grammar, self.grammar.schemas, search.graph.cut, search.exact, self._familiarity)
        among.graph = search.graph
        try:
            return among.run(output, count or math.inf, self.steps // 4)
        except (OutOfSteps, SolveError):
            return None

    def _unevaluate(self, output: str, count: int | None) -> Inversion:
        advice = ""
        try:
            if commands := self._commands(output):
                commands.sort(key=self._strangeness)
                return Inversion(tuple(commands[:count]), shortest=False, complete=False)
        except (OutOfSteps, RecursionError):
            advice = f", and {self.steps:,} steps were not enough to try all that can be tried"
        cause = "the rules have weights" if self.grammar.weights else "the rules compute"
        cause = "no way to undo the rewrites leads back to it" if self.grammar.rewrites else cause
        raise SolveError(f"no command found, though there may be one: {cause}{advice}")

    def _commands(self, output: str) -> list[str]:
        if self.grammar.rewrites:
            return self._undoer.commands(output, self.steps)
        if self.grammar.phrases:
            return self._finder.phrases(output, self.steps)
        if self.grammar.weights:
            kind = RecordUnevaluator if self.grammar.records else WeightedUnevaluator
            return kind(self.grammar, self.steps, self._inputs_for, self._parse).commands(output)
        return Unevaluator(self.grammar, self.steps, self._inputs_for).commands(output)

    @cached_property
    def _finder(self) -> PhraseFinder:
        return PhraseFinder(cast(Phrasebook, self.grammar.phrases))

    @cached_property
    def _undoer(self) -> Undoer:
        return Undoer(cast(Rewrites, self.grammar.rewrites))

    @cached_property
    def _parse(self) -> Callable[[str], Parse]:
        return parser_of(self.grammar)

    def _inputs_for(self, name: str, inner: RuleSet, output: str) -> Sequence[str]:
        """The commands that are found for which a sub-grammar gives an output."""
        if (name, output) not in self._inputs:
            self._inputs[name, output] = ()
            with suppress(SolveError):
                if name not in self._inner:
                    self._inner[name] = Inverter(inner, _COMPUTING_STEPS if inner.computes else _PHRASE_STEPS)
                self._inputs[name, output] = (
                    self._inner[name].invert(output, None if inner.phrases else 1).commands
                )
        return self._inputs[name, output]

    def _strangeness(self, command: str) -> int:
        if self._familiarity is None or self.grammar.weights or self.grammar.rewrites:
            return 0
        parse = derive(self.grammar, self.grammar.tokenize(command))
        return self._familiarity.strangeness(of_parse(self.grammar, parse))

    def _searches(self) -> Iterator["_Search"]:
        """A search for each way to cut an output that is worth trying, the most reliable first."""
        if not self._glues:
            yield self._search
        yield from (_Search(self.grammar, self.grammar.schemas, cut, exact=True) for cut in self._cuts)

    @cached_property
    def _cuts(self) -> list[TextCutter]:
        """The ways to cut an output into tokens that are worth trying for this grammar.

        Where glued tokens can run together into one word, only a cut into characters misses no command.

        A slice counts tokens, so it needs a cut that keeps each of them whole.
        """
        if not self._glues:
            return [_LETTERS.findall] * (self.grammar.tokenizer.joins and self.grammar.values != "integer")
        if len(self._unsliced) < len(self.grammar.schemas):
            return [_own_tokens(self.grammar), _LETTERS.findall]
        if any(_joins_words(body(rule)) for rule in self.grammar.rules):
            return [_LETTERS.findall, _own_tokens(self.grammar)]
        return [_PIECES.findall]

    def _invert(self, search: "_Search", output: Text, count: int | None) -> Inversion:
        try:
            return search.run(output, count or math.inf, self.steps)
        except OutOfSteps:
            pass
        try:  # slices multiply the parts to consider, so a command without them may still be in reach
            if len(self._unsliced) < len(self.grammar.schemas):
                unsliced = _Search(self.grammar, self._unsliced, search.graph.cut, search.exact)
                found = unsliced.run(output, count or math.inf, self.steps)
                return Inversion(found.commands, shortest=False, complete=False)
        except (OutOfSteps, SolveError):
            pass
        raise SolveError(
            f"no command found in {self.steps:,} steps; there may be none, or more steps may find one"
        )

    @cached_property
    def _unsliced(self) -> list[Schema]:
        schemas = self.grammar.schemas
        return [s for s in schemas if all(item.whole for item in s.template if isinstance(item, Ref))]


@dataclass
class _Cell:
    """Commands of one length that meet a need: up to `width` for each schema; if `complete`, all."""

    width: int
    commands: dict[Words, None] = field(default_factory=dict)
    complete: bool = True


class _Search:
    """If `exact`, the output's spacing counts too, and a copied word may be several of its pieces.

    With `among`, only familiar commands count.
    """

    def __init__(
        self,
        grammar: RuleSet,
        schemas: Sequence[Schema],
        cut: TextCutter,
        exact: bool = False,
        among: Familiarity | None = None,
    ) -> None:
        self.grammar, self.graph, self.exact = grammar, GoalGraph(grammar, schemas, cut), exact
        self.among, self.text = among, ""
        self.near_miss = ""  # for an error: a command whose output differs only in its spacing
        self.cells: dict[tuple[Need, int], _Cell] = {}
        self.results: dict[Words, tuple[Value, frozenset[str]] | None] = {}

    @property
    def size(self) -> int:
        return len(self.graph.needs) + len(self.results)

    def run(self, output: Text, count: float, steps: int) -> Inversion:
        """Search with few commands for each part, then with more, until those left out cannot matter."""
        self.graph.steps, best, width = steps, None, 1
        root = self.graph.need(self._goal(output), Slot())
        try:
            while not (best and best.shortest and (best.complete or len(best.commands) == count)):
                best, width = self._first_length(root, width, count) or best, 4 * width
        except (OutOfSteps, RecursionError):
            if best is None:
                raise OutOfSteps from None
        return best

    def _goal(self, output: Text) -> Goal:
        tokenizer = self.grammar.tokenizer
        text = self.text = output if isinstance(output, str) else tokenizer.join(list(output))
        if self.grammar.values == "integer":
            if (number := read_integer(text)) is None:
                raise SolveError(f"this grammar's outputs are integers, and {text!r:.60} is not one")
            return number
        tokens = self.graph.cut(text)
        if len(tokens) > MAX_OUTPUT:
            raise SolveError(f"the output has {len(tokens):,} tokens, past the limit of {MAX_OUTPUT:,}")
        self.graph.spellings = {(tokenizer.key(token),): token for token in tokens}
        for run in _runs(text, self.graph.cut) if self.exact and self.grammar.copy_through else ():
            self.graph.spellings[tuple(map(tokenizer.key, run))] = "".join(run)
            self.graph.longest_copy = max(self.graph.longest_copy, len(run))
        for position, token in enumerate(tokens, 1):
            if self.graph.share(tokenizer.key(token)) == math.inf:
                raise SolveError(f"no rule yields {token!r}, at position {position}")
        return tuple(map(tokenizer.key, tokens))

    def _first_length(self, root: Need, width: int, count: float) -> Inversion | None:
        """The shortest commands at this width; None if the width may be why there are none."""
        shortest, patience = True, 2 + width
        for length in range(1, MAX_COMMAND + 1):
            if self.graph.fewest(root, length) > length:
                continue
            cell = self._cell(root, length, width)
            found = filter(self._is_an_answer, cell.commands)
            commands = [text for words in found if (text := spell_out(self.grammar, words))]
            if commands:
                kept = tuple(commands[: int(min(count, len(commands)))])
                return Inversion(kept, shortest, cell.complete and len(kept) == len(commands))
            shortest &= cell.complete
            if not shortest and (patience := patience - 1) == 0:
                return None
        if not shortest:
            return None
        certain = not self.exact and all(map(exhaustive, self.grammar.schemas))
        raise SolveError("no command yields this output" if certain else "no command found for this output")

    def _is_an_answer(self, words: Words) -> bool:
        if self.among and self.among.strangeness(of_parse(self.grammar, derive(self.grammar, words))):
            return False
        if not self.exact or (output := derive(self.grammar, words).output) == self.text:
            return True
        self.near_miss = self.near_miss or f"; the nearest is `{' '.join(words)}`, which gives `{output}`"
        return False

    def _cell(self, need: Need, length: int, width: int) -> _Cell:
        cell = self.cells.get((need, length))
        if cell is None or not (cell.complete or cell.width >= width):
            cell = _Cell(width)
            self._keep((words for words in self.graph.phrases(need) if len(words) == length), need, cell)
            for number, schema in enumerate(self.graph.schemas):
                if len(schema.pattern) <= length:
                    self._keep(self._candidates(need, number, length, cell), need, cell)
            self.cells[need, length] = cell
        return cell

    def _keep(self, candidates: Iterator[Words], need: Need, cell: _Cell) -> None:
        full = len(cell.commands) + cell.width
        for words in candidates:
            self.graph.spend(1)
            if len(cell.commands) == full:
                cell.complete = False
                return
            result = self._solve(words)
            if result and meets(result[0], need.goal) and need.slot.fits(result[1]):
                cell.commands[words] = None

    def _candidates(self, need: Need, number: int, length: int, cell: _Cell) -> Iterator[Words]:
        schema = self.graph.schemas[number]
        room = length - len(schema.modifiers)
        for parts in self.graph.ways(need, number):
            if self.graph.total(parts, room) <= room:
                for filling in self._fillings(parts, room, cell):
                    spans = iter(filling)
                    pieces = (next(spans) if isinstance(item, Slot) else (item,) for item in schema.pattern)
                    yield sum(pieces, ())

    def _fillings(self, parts: Sequence[Need], room: int, cell: _Cell) -> Iterator[tuple[Words, ...]]:
        """A command for each part, with `room` words among them."""
        if not parts:
            yield from [()] * (room == 0)
            return
        first, *rest = parts
        longest = room - int(sum(part.bound for part in rest))
        for length in range(int(first.bound) if rest else room, longest + 1):
            self.graph.spend(1)
            heads = self._cell(first, length, cell.width)
            if not heads.commands:
                cell.complete &= heads.complete
                continue
            for tail in self._fillings(rest, room - length, cell):
                cell.complete &= heads.complete
                yield from ((head, *tail) for head in heads.commands)

    def _solve(self, words: Words) -> tuple[Value, frozenset[str]] | None:
        if words not in self.results:
            self.graph.spend(len(words) * (10 + len(words)))
            try:
                derivation = derive(self.grammar, words)
                root = derivation.root
                strange = self.among and self.among.strangeness(of_parse(self.grammar, derivation), False)
                result = self.graph.keys(derivation.values[root]), root.rule.categories
                self.results[words] = None if strange else result
            except SolveError:
                self.results[words] = None
        return self.results[words]


def _joins_words(template: Template) -> bool:
    """Whether some glue in it can have a letter or a digit on both sides."""
    return any(
        middle is GLUE
        and not (isinstance(left, str) and re.search(r"\W\Z", left))
        and not (isinstance(right, str) and re.match(r"\W", right))
        for left, middle, right in zip(template, template[1:], template[2:], strict=False)
    )


def _own_tokens(grammar: RuleSet) -> TextCutter:
    """Cuts text at the longest tokens that the rules write, and the rest into words and marks."""
    tokens = {part for rule in grammar.rules for part in body(rule) if isinstance(part, str)} - {"", " "}
    known = "|".join(map(re.escape, sorted(tokens, key=lambda token: (-len(token), token)))) or "(?!)"
    return re.compile(rf"{known}|(?:(?!{known})\w)+|\S").findall


def _runs(text: str, cut: TextCutter) -> Iterator[Sequence[str]]:
    """The runs of an output's pieces that could be one copied word, such as `Stow-on-Wye`."""
    for pieces in map(cut, _COPIED.findall(text)):
        for start in range(len(pieces)):
            stops = range(start + 2, min(start + _LONGEST_COPY, len(pieces)) + 1)
            yield from (pieces[start:stop] for stop in stops)
