"""Reading outputs that are their commands with some spans marked or replaced: `call [Ann](who)`, `call <NAME>`.

Each kind of mark at each depth is a field, and a list that is `@in-place` keeps the text between.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from mirage.corpus import as_text
from mirage.grammar.records import Listing, Member
from mirage.grammar.rules import MAX_COMMAND, WORDS, Slot
from mirage.grammar.tokens import Tokenizer
from mirage.induction.data import Distinct
from mirage.induction.rarities import PUBLIC_FROM
from mirage.induction.result import Pairs
from mirage.induction.synthesis.holes import Fragment, Tokenised
from mirage.induction.thresholds import GLANCED, USUALLY
from mirage.induction.weights.records.analysis import Analysis
from mirage.induction.weights.records.items import Sample
from mirage.induction.weights.records.layout import FormLayout, HeldValue, Reference, form_of
from mirage.induction.weights.records.placing import Placed
from mirage.induction.weights.records.reading import Outputs
from mirage.values.slices import Ref
from mirage.values.text import read_text

_OPEN = 20  # different words outside any mark, from which the text between is not a frame
_LABEL = r"[^\s()\[\]{}<>]*"
_MARK = re.compile(
    rf"(?P<closing></[^<>]*>|\[/\w+\]|(?!\[\w+\]){_LABEL}[)\]}}](?:\([^()]*\)|\{{[^{{}}]*\}}|{_LABEL}))"
    rf"|(?P<either>\*+|_+|`+|~+|\|+|\"+)(?!\w*[(\[{{])|<[^<>]*>|\[\w+\]|{_LABEL}[(\[{{][^()\[\]{{}}<]*"
)
_TEXT = "text"  # the name of the list

Places = dict[int, tuple[int, int]]  # for each token of a command that stays, its characters in the output


@dataclass
class _Span:
    """Tokens of a command, and the characters from `low` to `high` that stand for them in the output."""

    start: int
    low: int
    stop: int = 0
    high: int = 0
    inner: list["_Span"] = field(default_factory=list)
    marks: tuple[str, ...] = ()  # the text before and after the tokens, or one text in place of them


def marks_spans(pairs: Distinct) -> bool:
    """Whether a glance finds marks, with free text between them."""
    tokenizer, some = Tokenizer("runs"), list(zip(pairs.inputs, pairs.outputs, strict=True))[:GLANCED]
    commands = [Tokenised.of(command, tokenizer) for command, _ in some]
    trees = _trees(commands, [as_text(output) for _, output in some], tokenizer)
    between = {
        word
        for row, tree in trees.items()
        for at, word in enumerate(commands[row].folded)
        if word[2:].isalpha() and not any(one.start <= at < one.stop for one in tree.inner)
    }
    return len(between) >= _OPEN


def analysis_of_spans(pairs: Pairs, tokenizer: Tokenizer) -> Analysis | None:
    """The analysis of outputs that are their commands with marked spans, or None unless most can be read so."""
    commands, layout = [Tokenised.of(command, tokenizer) for command in pairs.inputs], FormLayout()
    if not (trees := _trees(commands, list(map(as_text, pairs.outputs)), tokenizer)):
        return None
    layout.name((_TEXT,), _TEXT)
    placed, fields = list[Placed](), _Fields(layout)
    for row, tree in trees.items():
        for name, span in fields.named(tree.inner, "", 0):
            text = commands[row].text(span.start, span.stop) if span.marks[1:] else span.marks[0]
            placed.append(Placed(HeldValue(row, name, text), fields.fragments[name], span.start, span.stop))
    layout.lists.append(
        Listing(_TEXT, tuple(fields.members(Counter(p.value.field for p in placed))), in_place=True)
    )
    outputs, heads = Outputs([], {}, layout, fields.apart), defaultdict[tuple[str, ...], list[Sample]](list)
    for row, tree in trees.items():
        heads[tree.marks].append(Sample(row, "", ""))
    for (before, after), samples in sorted(heads.items(), key=lambda one: -len(one[1])):
        outputs.add(
            samples, outputs.name(_label(before + after) or "marked"), [before, Reference(_TEXT), after]
        )
    return Analysis(outputs, commands, [one.value for one in placed], dict(enumerate(placed)), {})


class _Fields:
    """The fields of some marked spans. Those of each depth are looked for in a pass of their own."""

    def __init__(self, layout: FormLayout) -> None:
        self.layout, self.fragments = layout, dict[str, Fragment]()
        self._kinds, self._within = dict[str, tuple[int, tuple[str, ...]]](), defaultdict[str, set[str]](set)

    def named(self, spans: Sequence[_Span], outer: str, depth: int) -> Iterator[tuple[str, _Span]]:
        """Each span at any depth, with the name of its field."""
        for span in spans:
            label = "inner_" * depth + (_label(" ".join(span.marks)) or "span")
            name = self.layout.name((depth, span.marks), label)
            template = (Ref(0),) if span.marks[1:] else read_text(span.marks[0])
            self.fragments.setdefault(name, Fragment((Slot(shape=WORDS),), template, {}))
            self._kinds[name] = depth, span.marks
            self._within[name].update(filter(None, [outer]))
            yield name, span
            yield from self.named(span.inner, name, depth + 1)

    def members(self, counts: Counter[str]) -> Iterator[Member]:
        for name in sorted(counts, key=lambda name: (self._kinds[name][0], -counts[name])):
            before, after = marks if len(marks := self._kinds[name][1]) > 1 else ("", "")
            yield Member(
                form_of([before, Reference(name), after]), each=True, within=frozenset(self._within[name])
            )

    @property
    def apart(self) -> tuple[frozenset[str], ...]:
        depths = sorted({depth for depth, _ in self._kinds.values()} - {0})
        return tuple(
            frozenset(name for name in self._kinds if self._kinds[name][0] == depth) for depth in depths
        )


def _label(marks: str) -> str:
    """A name from the words in some marks, less any prefixes and attributes' names.

    >>> _label("[SL:SOURCE [IN:HOME ] ]"), _label('<ne type="city"> </ne>'), _label("** **")
    ('source_home', 'ne_city', '')
    """
    return "_".join(dict.fromkeys(re.findall(r"\b[^\W\d]\w*\b(?![:=]\S)", marks.lower())))


def _trees(commands: Sequence[Tokenised], outputs: Sequence[str], tokenizer: Tokenizer) -> dict[int, _Span]:
    """Each example's tree of spans, by its row; empty if few outputs' marks pair up. A text that replaces a span
    must recur, or it may be private.
    """
    tokens, read = re.compile(tokenizer.regex), dict[int, tuple[_Span, Places]]()
    for row, (command, output) in enumerate(zip(commands, outputs, strict=True)):
        if 0 < len(command.words) <= MAX_COMMAND and (
            one := _tree(command, output, list(_tokens_in(output, tokens)))
        ):
            read[row] = one
        if row == GLANCED and 2 * len(read) < row:
            return {}
    wrapped = sum(_is_wrapped(tree) for tree, _ in read.values())
    for row, (tree, places) in read.items():
        if wrapped >= USUALLY * len(read) and _is_wrapped(tree):  # the outermost marks are a head
            tree.inner = tree.inner[0].inner
        _note_marks(tree, outputs[row], places)
    trees = {row: tree for row, (tree, _) in read.items()}
    counts = Counter(marks for tree in trees.values() for marks in {span.marks for span in _all(tree)})
    rare = {marks for marks, count in counts.items() if count < PUBLIC_FROM and not marks[1:]}
    trees = {row: tree for row, tree in trees.items() if rare.isdisjoint(span.marks for span in _all(tree))}
    is_marked = (
        any(tree.inner for tree in trees.values()) and 2 * [*counts.values()].count(1) < counts.total()
    )
    return trees if is_marked and len(trees) >= USUALLY * len(commands) else {}


def _tokens_in(output: str, tokens: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """An output's tokens. A tag is a single token, so that no word of a command is found in it."""
    done = 0
    for tag in re.finditer(r"</?\w[^<>]*>", output):
        yield from (*tokens.finditer(output, done, tag.start()), tag)
        done = tag.end()
    yield from tokens.finditer(output, done)


def _all(span: _Span) -> Iterator[_Span]:
    yield span
    yield from (one for inner in span.inner for one in _all(inner))


def _tree(command: Tokenised, output: str, found: Sequence[re.Match[str]]) -> tuple[_Span, Places] | None:
    """The whole command as a span, and where its tokens stand. None unless all that is put in pairs up."""
    matcher = SequenceMatcher(None, command.words, [token[0] for token in found], autojunk=False)
    stack, places = [_Span(0, 0, len(command.words), len(output))], Places()
    for kind, start, stop, first, last in matcher.get_opcodes():
        if kind == "delete":
            return None
        low, high = found[first].start(), found[last - 1].end()
        if kind == "equal":
            places |= {start + n: token.span() for n, token in enumerate(found[first:last])}
        elif kind == "replace":
            stack[-1].inner.append(_Span(start, low, stop, high, marks=(output[low:high],)))
        elif _MARK.sub("", output[low:high]).strip() or not _paired(stack, start, output, low, high):
            return None
    return (stack[0], places) if len(stack) == 1 else None


def _paired(stack: list[_Span], at: int, output: str, low: int, high: int) -> bool:
    """Open and close spans by the marks that stand before a token. False if one closes nothing."""
    for mark in _MARK.finditer(output, low, high):
        is_open = len(stack) > 1 and stack[-1].start < at
        if not (
            mark["closing"] or (mark["either"] and is_open and output.startswith(mark[0], stack[-1].low))
        ):
            stack.append(_Span(at, mark.start()))
        elif is_open:
            span = stack.pop()
            span.stop, span.high = at, mark.end()
            stack[-1].inner.append(span)
        else:
            return False
    return True


def _is_wrapped(span: _Span) -> bool:
    """Whether it holds just one span, which has marks around all of its tokens."""
    return [(one.start, one.stop, one.marks) for one in span.inner] == [(span.start, span.stop, ())]


def _note_marks(span: _Span, output: str, places: Places) -> None:
    """Set the `marks` of a span and of all spans within it. Among the inner ones, marks around the same tokens count
    as one.
    """
    first, last = span.inner[:1], span.inner[-1:]
    low = first[0].low if first and first[0].start == span.start else places[span.start][0]
    high = last[0].high if last and last[0].stop == span.stop else places[span.stop - 1][1]
    span.marks = output[span.low : low], output[high : span.high]
    for inner in (inner for inner in span.inner if not inner.marks):
        while _is_wrapped(inner):
            inner.inner = inner.inner[0].inner
        _note_marks(inner, output, places)
