"""The dual-process loop. The network marks a step, memory binds it, and a placeholder takes its place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from mirage.collector import collector_paused
from mirage.engine.library import SchemaLibrary, WalkedLibrary
from mirage.engine.memory import EpisodicMemory
from mirage.engine.passes import NetworkPass, SolveAttempt, Trace, fail
from mirage.errors import SolveError
from mirage.grammar.tokens import Text
from mirage.interface import Grammar
from mirage.neural.inference import Network
from mirage.neural.marking import Mark, View, mark
from mirage.neural.vocabulary import AnonymousVocabulary, Assignment, CapacityError
from mirage.parsing.reduction import ResolvedItem, SchemaMatch, Workspace

ROUND = 64  # commands, at least, that take a pass together: fewer would not fill a batch
FEW = 16  # commands, whose graphs are walked and marks checked in less time than kernels take to load


class Loop:
    """Solves commands of one grammar side by side. If `checked`, the schema engine overrules a wrong mark."""

    def __init__(self, grammar: Grammar, network: Network, checked: bool, seed: int) -> None:
        self.grammar, self.network, self.checked, self.seed = grammar, network, checked, seed
        self.vocabulary = AnonymousVocabulary(grammar, Assignment(seed))
        self.graphs: SchemaLibrary = WalkedLibrary(grammar)

    def __reduce__(self) -> tuple[type["Loop"], tuple[Grammar, Network, bool, int]]:
        """For pickling and copying: the weights, but nothing that is cached."""
        return Loop, (self.grammar, self.network, self.checked, self.seed)

    def run(self, commands: Sequence[Text]) -> Iterator[SolveAttempt]:
        if len(commands) > FEW and isinstance(self.graphs, WalkedLibrary):
            self.graphs = SchemaLibrary(self.grammar)
        with collector_paused():
            started = list(map(self._start, commands))
            self._reduce([work for work in started if isinstance(work, _Work)])
        started.reverse()
        while started:  # each is let go once it is resolved, since its values can be large
            done = started.pop()
            yield done.resolve() if isinstance(done, _Work) else done

    def _reduce(self, works: list["_Work"]) -> None:
        """Step every command until it is finished.

        The longest go first. As they shrink they meet the others, so that views of one length share a batch.
        """
        waiting: dict[int, list[_Work]] = defaultdict(list)
        check = self.checked and len(works) > FEW
        while True:
            for work in works:
                if not work.finished:
                    waiting[work.workspace.high - work.workspace.low].append(work)
            if not waiting:
                return
            works = []
            while waiting and len(works) < ROUND:
                works += waiting.pop(max(waiting))
            marks = mark(self.network, [work.view() for work in works], check)
            for work, choice in zip(works, marks, strict=True):
                work.advance(choice)

    def _start(self, command: Text) -> "_Work | SolveAttempt":
        try:
            return _Work(self, Workspace(self.grammar, self.grammar.tokenize(command)))
        except SolveError as error:
            return SolveAttempt(None, partial(fail, error))


class _Work:
    """One command in the loop. `codes` holds the items of its workspace, in the anonymous vocabulary."""

    def __init__(self, loop: Loop, workspace: Workspace) -> None:
        self.workspace, self.checked = workspace, loop.checked
        self.memory = EpisodicMemory(loop.graphs)
        self.passes: list[NetworkPass] = []
        self.error: SolveError | None = None
        self.fallback: str | None = None
        try:
            self.library = loop.vocabulary.library(workspace.items, len(workspace.words))
            self.codes = self.library.encode(workspace.items)
        except CapacityError as error:
            if not self.checked:
                raise CapacityError(f"{error}; use the dual or the symbolic engine") from None
            self.fallback = str(error)
            self._reduce_symbolically()

    @property
    def finished(self) -> bool:
        return self.error is not None or self.workspace.root is not None

    def view(self) -> View:
        """What the network is shown of the command: inside brackets, only those and the span that they enclose."""
        return View(self.library, tuple(self.codes[self.workspace.low : self.workspace.high]))

    def advance(self, choice: Mark) -> None:
        workspace, bound = self.workspace, None
        items, marked = tuple(workspace.items[workspace.low : workspace.high]), choice.match
        if marked and workspace.low:
            marked = SchemaMatch(marked.schema, marked.start + workspace.low)
        match = workspace.next_match() if self.checked and not choice.confirmed else marked
        if match is None:
            self.error = workspace.stuck() if self.checked else self._failure("finds no schema to apply")
        elif self.checked or workspace.fits(match):
            code = self.library.placeholder(len(workspace.steps), match.schema)
            self.codes[match.start : match.stop] = [code]
            bound = self._bind(match)
        else:
            self.error = self._failure(f"marked `{match.schema}` where it does not fit")
        self.passes.append(
            NetworkPass(
                items, choice.match, choice.confidence, bound, match is not marked and match != marked
            )
        )

    def resolve(self) -> SolveAttempt:
        workspace, root = self.workspace, self.workspace.root
        try:
            if root is None:
                raise self.error or workspace.stuck()
            output = workspace.grammar.render(self.memory.resolve(root))
        except SolveError as error:
            return SolveAttempt(None, partial(fail, error), self.passes, self.fallback)
        passes, steps = tuple(self.passes), tuple(workspace.steps)
        parse = workspace.words, steps, root, self.memory.resolved, output
        trace = partial(Trace, *parse, passes, self.fallback, output_table=workspace.grammar.output)
        return SolveAttempt(output, trace, passes, self.fallback)

    def _bind(self, match: SchemaMatch) -> ResolvedItem:
        placeholder = self.workspace.reduce(match)
        self.memory.bind(placeholder)
        return placeholder

    def _reduce_symbolically(self) -> None:
        while not self.finished:
            if match := self.workspace.next_match():
                self._bind(match)
            else:
                self.error = self.workspace.stuck()

    def _failure(self, cause: str) -> SolveError:
        """Why the unchecked network stops. The grammar is asked only for the wording."""
        if self.workspace.next_match() is None:
            return self.workspace.stuck()
        return SolveError(
            f"in pass {len(self.passes) + 1} the network {cause}; the dual engine would overrule it"
        )
