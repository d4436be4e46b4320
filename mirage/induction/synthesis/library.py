"""The schemas that synthesis may call on one corpus: the user's own, and the library's in the corpus's language.

Nothing is looked at until synthesis asks, and a file is parsed only once a corpus shows some of its words.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import permutations
from typing import cast

from mirage.errors import SolveError
from mirage.grammar.characters import folded
from mirage.grammar.library import library_folder, schema, schema_paths
from mirage.grammar.replacing import with_replaced
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import UNSPACED
from mirage.induction.thresholds import STEM
from mirage.parsing.reduction import subgrammar
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Span, Subgrammar

# The schemas that are tried, in each language that has them. Of two that read the same words, the first is preferred.
READERS = (
    "number", "month", "weekday", "ordinal", "clock", "time", "duration", "money", "mass", "distance", "volume",
    "data_size", "year", "digits", "unit", "currency", "roman",
)  # fmt: skip
WRITERS = (
    "month_name", "month_short", "weekday_name", "weekday_short", "half_day", "ordinal_digits", "number_name",
    "ordinal_name", "year_name", "digit_names", "unit_name", "unit_symbol", "currency_name", "roman_numeral",
)  # fmt: skip
# the readers of amounts with units
MEASURES = ("duration", "money", "mass", "distance", "volume", "data_size")
TIMES = ("clock", "time")
SYMBOLS = ("unit", "currency", "roman")  # the readers for which one letter may be a phrase
COMMON = "common"  # the folder of the schemas that have no language
_SHORTLIST = 3  # languages whose schemas are tried on the corpus
_TRIED = 24  # texts on which each is tried
_WORDS = re.compile(r"[^\W\d_]+|[^\w\s!-#%-/:-@\[-`{-~]")  # and signs, as of currencies
_RULE = re.compile(r"(?m)^[^\S\n]*([^#\n].*?) -> (.*)$")
_NOT_TEXT = re.compile(r"\$\{(?:[^{}\"]|\"[^\"]*\")*\}|\$[\w<>:|]+| # .*")


@dataclass(frozen=True, eq=False)
class Library:
    """The schemas that suit a corpus, judged from some of its `inputs` and `outputs`. With none, only the user's
    `own` schemas are offered.
    """

    own: tuple[Subgrammar, ...] = ()
    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()

    @cached_property
    def readers(self) -> dict[str, Subgrammar]:
        """The schemas that find phrases in the inputs and give each a value, by name."""
        own = {one.name: one for one in self.own_readers}
        found = (_readers_in(language, self.inputs) for language in _languages(self.inputs, READERS))
        best = max(found, key=lambda some: _coverage(some.values(), self.inputs), default={})
        return own | self._unless_named(best | _readers_in(COMMON, self.inputs))

    @property
    def own_readers(self) -> list[Subgrammar]:
        return [one for one in self.own if not _is_program(one)]

    @cached_property
    def writers(self) -> list[Subgrammar]:
        """The schemas that turn a value into text that the outputs may have. A grammar cannot hold two of one name,
        so a less likely language gives way.
        """
        words, found = _words_in(self.outputs), list[Subgrammar]()
        languages = (*likely_languages(self.outputs, WRITERS), COMMON)
        for name in (f"{language}/{kind}" for language in languages for kind in WRITERS):
            if (
                name in schema_paths()
                and _shown(name, words)
                and _goes_with(_called(name), [*self.own, *found])
            ):
                found.append(_called(name))
        return [*filter(_is_program, self.own), *found]

    @cached_property
    def reversed(self) -> "Library":
        """The library with the inputs and outputs swapped, whose readers read the outputs."""
        return Library((), self.outputs, self.inputs)

    def translations(self, grammar: RuleSet) -> Iterator[RuleSet]:
        """A grammar with its readers in each other language that the inputs may be in."""
        sources = [inner.source for name, inner in grammar.own_grammars.items() if name in READERS]
        for language in _languages(self.inputs, READERS):
            names = [f"{language}/{source.partition('/')[2]}" for source in sources]
            if names != sources and all(name in schema_paths() for name in names):
                yield with_replaced(grammar, list(map(_called, names)), subgrammar)

    def reads_most(self, texts: Sequence[str]) -> bool:
        """Whether most of some inputs are mostly one phrase of some reader."""

        def is_read(text: str) -> bool:
            found = (spans_in(text, reader) for reader in self.readers.values())
            return any(len(spans) == 1 and 2 * (spans[0][1] - spans[0][0]) > len(text) for spans in found)

        return 2 * sum(map(is_read, texts)) > len(texts)

    @property
    def vowels(self) -> Sequence[str]:
        """Each language's vowels as one string, the shortest first."""
        names = (name for name in schema_paths() if name.endswith("/vowel") and self.inputs)
        return sorted(
            {"".join(sorted(_vocabulary(name, False))) for name in names}, key=lambda some: (len(some), some)
        )

    @property
    def ratios(self) -> Sequence[Fraction]:
        """The ratios between any two units of one dimension, in ascending order."""
        return _unit_ratios() if self.inputs else ()

    def _unless_named(self, found: dict[str, Subgrammar]) -> dict[str, Subgrammar]:
        """The schemas found, less any that would bring a second grammar of a name that one of the user's has."""
        return {name: one for name, one in found.items() if _goes_with(one, self.own)}


NO_LIBRARY = Library()


def rules_of(one: Subgrammar) -> RuleSet:
    return cast(RuleSet, one.rules)


def spans_in(text: str, reader: Subgrammar) -> list[Span]:
    """The spans of a text that a reader reads, with their values, less those that are only a numeral."""
    spans = reader.apply.spans(text)
    return [
        (start, stop, value)
        for start, stop, value in spans
        if not re.fullmatch(r"-?[\d.,]+", text[start:stop])
    ]


def may_take(function: Subgrammar, text: str) -> bool:
    """Whether a writer may accept a text, judged without calling it: one of the library is either a list, or for
    numbers.
    """
    rules = rules_of(function)
    if rules.source.endswith("/year_name"):
        return len(text) == 4 and text.isdigit()
    if not rules.source or not rules.output or rules.phrases:
        return True
    return text in rules.output.values or bool(rules.output.cases and NUMERAL.fullmatch(text))


def _held(one: Subgrammar) -> dict[str, RuleSet]:
    return {one.name: rules_of(one), **rules_of(one).all_grammars}


def _goes_with(one: Subgrammar, others: Iterable[Subgrammar]) -> bool:
    """Whether it brings no second grammar of a name that the others hold."""
    taken = {name: inner for other in others for name, inner in _held(other).items()}
    return all(taken.get(name, inner) == inner for name, inner in _held(one).items())


def _is_program(one: Subgrammar) -> bool:
    return rules_of(one).tokenizer.tokens == "line" and not rules_of(one).phrases


@cache
def _called(name: str) -> Subgrammar:
    return subgrammar(name.partition("/")[2], schema(name, subgrammar))


@cache
def _vocabulary(name: str, is_written: bool) -> frozenset[str]:
    """The words of a schema's patterns, or of its templates, and of the files that only it uses."""
    text, language = schema_paths()[name].read_text(encoding="utf-8"), name.partition("/")[0]
    sides = "\n".join(sides[is_written] for sides in _RULE.findall(text))
    used = (f"{language}/{part}" for part in re.findall(r"(?m)^use (\w+)\s", text) if part not in READERS)
    return frozenset(_WORDS.findall(folded(_NOT_TEXT.sub(" ", sides)))).union(
        *(_vocabulary(n, is_written) for n in used)
    )


@cache
def _lexicon(kinds: tuple[str, ...]) -> dict[str, list[str]]:
    """For each word of the schemas of some kinds, the languages that have it."""
    found = dict[str, dict[str, None]]()
    for name in schema_paths():
        language, _, kind = name.partition("/")
        for word in _vocabulary(name, kinds is WRITERS) if kind in kinds and language != COMMON else ():
            found.setdefault(word, {})[language] = None
    return {word: list(languages) for word, languages in found.items()}


def _words_in(texts: Sequence[str], in_compounds: bool = True) -> dict[str, int]:
    """The words of some texts and the parts that those may have, each with the number of a text that has it. Unless
    `in_compounds`, only a word of a script without spaces has parts.
    """
    found = {word: number for number, text in enumerate(texts) for word in _WORDS.findall(folded(text))}
    for word, number in [one for one in found.items() if in_compounds or UNSPACED.match(one[0])]:
        least = 1 if UNSPACED.match(word) else STEM
        found |= {
            word[a : a + n]: number for n in range(least, least + 8) for a in range(len(word[:60]) - n + 1)
        }
    return found


def _languages(texts: Sequence[str], kinds: tuple[str, ...]) -> list[str]:
    """The languages that the texts are likely to be in, in the library's order of preference."""
    return sorted(likely_languages(texts, kinds), key=_rank)


def likely_languages(texts: Sequence[str], kinds: tuple[str, ...], in_compounds: bool = True) -> list[str]:
    """The few languages whose schemas of these kinds have most of the texts' words, the best first."""
    if not (words := _words_in(texts, in_compounds)):
        return []
    lexicon, scores = _lexicon(kinds), Counter[str]()
    for word in words.keys() & lexicon.keys():
        scores.update(dict.fromkeys(lexicon[word], len(word.encode()) - 1))  # one plain letter says nothing
    ranked = sorted(scores, key=lambda language: (-scores[language], _rank(language)))
    return [one for one in ranked[:_SHORTLIST] if 2 * scores[one] > scores[ranked[0]]]


def _rank(language: str) -> tuple[int, str]:
    return [*_preferred(), language].index(language), language


@cache
def _preferred() -> list[str]:
    text = (library_folder() / "languages.txt").read_text(encoding="utf-8")
    return re.sub("#.*", "", text).split()


def _shown(name: str, words: dict[str, int]) -> list[str]:
    """The given words that the named schema has, the longest first."""
    known = _vocabulary(name, name.partition("/")[2] in WRITERS)
    if name.startswith(COMMON):  # its words are letters that run together
        return [word for word in words if {*word} <= {*"".join(known)}]
    return sorted(known & words.keys(), key=lambda word: (-len(word), word))


def _readers_in(language: str, texts: Sequence[str]) -> dict[str, Subgrammar]:
    words, found = _words_in(texts), {}
    for name in (name for kind in READERS if (name := f"{language}/{kind}") in schema_paths()):
        # it has the words of numbers, and is of use only where it reads more
        is_year = name.endswith("/year")
        rows = list(
            dict.fromkeys(words[word] for word in _shown(f"{language}/number" if is_year else name, words))
        )
        spans = ((texts[row], {*spans_in(texts[row], _called(name))}) for row in rows[:_TRIED])
        if any(
            some - {*spans_in(text, _called(f"{language}/number"))} if is_year else some
            for text, some in spans
        ):
            found[_called(name).name] = _called(name)
    return found


def _coverage(readers: Iterable[Subgrammar], texts: Sequence[str]) -> int:
    """How many characters of the first texts lie in some phrase, after its first: long phrases count most."""
    spans = (
        (row, span)
        for one in readers
        for row, text in enumerate(texts[:_TRIED])
        for span in spans_in(text, one)
    )
    return len({(row, at) for row, (start, stop, _) in spans for at in range(start + 1, stop)})


@cache
def _unit_ratios() -> list[Fraction]:
    sizes, dimensions = (_called(f"{COMMON}/unit_{part}") for part in ("size", "dimension"))
    found, output = dict[str, set[Fraction]](), rules_of(dimensions).output
    for unit in output.values if output else ():
        with suppress(SolveError):
            top, _, bottom = sizes.apply(unit).partition("/")
            found.setdefault(dimensions.apply(unit), set()).add(Fraction(top) / Fraction(bottom or 1))
    return sorted({a / b for some in found.values() for a, b in permutations(some, 2)})
