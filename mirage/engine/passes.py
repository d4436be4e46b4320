"""The record of the solving loop: what the network marked in each pass, and what came of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from mirage.errors import SolveError
from mirage.grammar.rules import format_pattern
from mirage.interface import Derivation
from mirage.parsing.reduction import ResolvedItem, SchemaMatch, WorkspaceItem


class NetworkPass(NamedTuple):
    """The network read `items` and marked a match among them, or None for "no schema applies".

    `bound` is the placeholder that the pass made, if any: for another match, where it was `overruled`.
    """

    items: tuple[WorkspaceItem, ...]
    marked: SchemaMatch | None
    confidence: float
    bound: ResolvedItem | None
    overruled: bool = False

    @property
    def shown(self) -> str:
        """The items, with the marked span in brackets: `[walk left] twice`."""
        words = list(map(str, self.items))
        if self.marked:
            first, last = max(self.marked.start, 0), min(self.marked.stop, len(words)) - 1
            words[first] = f"[{words[first]}"
            words[last] = f"{words[last]}]"
        return " ".join(words)

    @property
    def claim(self) -> str:
        return f"`{format_pattern(self.marked.schema.pattern)}`" if self.marked else "no schema"


@dataclass(frozen=True)
class Trace(Derivation):
    """A derivation and the network's passes. `fallback` says why `dual` did without them, if it did."""

    passes: tuple[NetworkPass, ...] = field(default=(), repr=False)
    fallback: str | None = None

    def _describe_steps(self) -> str:
        if not self.passes:
            return super()._describe_steps()
        return "\n".join(describe_passes(self.passes, self.shown))


def fail(error: SolveError) -> NoReturn:
    """The `trace` of an attempt that has no output."""
    raise error


def _untraced() -> Trace:
    raise SolveError("no trace was kept")


@dataclass(frozen=True)
class SolveAttempt:
    """What became of one command. `trace()` gives its trace, or raises the reason for having no output."""

    output: str | None
    trace: Callable[[], Trace] = field(default=_untraced, repr=False)
    passes: Sequence[NetworkPass] = field(default=(), repr=False)
    fallback: str | None = None

    @property
    def error(self) -> SolveError | None:
        try:
            if self.output is None:
                self.trace()
        except SolveError as error:
            return error
        return None

    @property
    def overruled(self) -> int:
        """How many of the network's marks the schema engine overruled."""
        return sum(step.overruled for step in self.passes)


def describe_passes(
    passes: Sequence[NetworkPass], value: Callable[[ResolvedItem], str] | None = None
) -> Iterator[str]:
    """Two lines a pass, and a third where it was overruled."""
    bindings = [f"{step.bound} = {step.bound.span}" if step.bound else "" for step in passes]
    wide = max(map(len, bindings), default=0)
    for number, (step, binding) in enumerate(zip(passes, bindings, strict=True), 1):
        yield f"pass {number}: {step.shown}   (confidence {step.confidence:.2%})"
        if step.overruled:
            yield f"  overruled: the network marked {step.claim}"
        if step.bound:
            yield f"  {binding:{wide}}   {step.bound.rule}   {value(step.bound) if value else ''}".rstrip()
        else:
            yield (
                f"  {step.claim} does not fit"
                if step.marked and not step.overruled
                else "  no schema applies"
            )
