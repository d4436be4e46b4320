"""The operators on text, as terms. A mark is a shape, or a term for its text.

RE2 cannot look behind, so a mark that is no class of characters is first put between `OPEN` and `CLOSE`.
"""

from collections.abc import Callable
from typing import NamedTuple

from mirage.report.translation.alphabets import (
    CAPITAL,
    CASED,
    CLOSE,
    LETTER,
    OPEN,
    OPEN_VALUE,
    SMALL,
    SPACE,
    foreign,
)
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import (
    FAIL,
    TIMES,
    EngineTerm,
    concat,
    escaped,
    first,
    group,
    is_filled,
    rewrite,
    term,
)
from mirage.values import strings
from mirage.values.strings import SHAPES

_MOST_REPEATS = 255  # in a pattern of PostgreSQL
_CLASSES = {  # the characters of a shape, and whether it is a run of them
    "<word>": (f"^{SPACE}", True),
    "<digits>": ("0-9", True),
    "<letters>": (LETTER, True),
    "<alphanumerics>": (f"0-9{LETTER}", True),
    "<capital>": (CAPITAL, False),
    "<punctuation>": (f"^0-9{LETTER}{SPACE}", False),
}


class Index(NamedTuple):
    """One of the marks: that after so many `skipped`, from the start or back from the end."""

    skipped: EngineTerm
    is_back: bool = False

    def repeated(self, pattern: str) -> str:
        if not isinstance(self.skipped, int):
            return f"(?:{pattern}){{{TIMES}}}"
        return pattern * self.skipped if self.skipped < 2 else f"(?:{pattern}){{{self.skipped}}}"


class MarkedText(NamedTuple):
    """A text, with patterns for a whole mark in it, for a character that starts one, and for any other."""

    text: EngineTerm
    mark: str
    start: str
    other: str
    is_run: bool = False

    @property
    def has_markers(self) -> bool:
        return self.start == OPEN

    def restored(self, text: EngineTerm) -> EngineTerm:
        return rewrite(text, f"[{OPEN}{CLOSE}]", "") if self.has_markers else text

    def around(self, index: Index) -> tuple[str, str]:
        """Patterns for all that lies before one of the marks, and for all after it."""
        start, other = self.start, self.other
        if self.is_run and index.is_back:
            return f"(?:.*{other})?", index.repeated(f"{other}+{start}+") + f"{other}*"
        if self.is_run:
            return f"{other}*" + index.repeated(f"{start}+{other}+"), ".*"
        skipped = index.repeated(f"{other}*{start}") + f"{other}*"
        return (".*", skipped) if index.is_back else (skipped, ".*")


def indexed(
    operator: Callable[[EngineTerm, EngineTerm, Index], EngineTerm],
) -> Callable[[EngineTerm, EngineTerm, EngineTerm], EngineTerm]:
    """The operator for an index as a rule gives it: a constant or computed, and negative to count back."""

    def translation(text: EngineTerm, mark: EngineTerm, index: EngineTerm) -> EngineTerm:
        if isinstance(index, int):
            if abs(index) > _MOST_REPEATS:
                raise Inexpressible(f"an index is at most {_MOST_REPEATS}")
            return operator(text, mark, Index(max(index, ~index), index < 0))
        back, forth = (
            operator(text, mark, Index(term("between", skipped, 0, _MOST_REPEATS), is_back))
            for skipped, is_back in ((term("-", -1, index), True), (index, False))
        )
        return term("if", term("<", index, 0), back, forth)

    return translation


def marked(text: EngineTerm, mark: EngineTerm) -> MarkedText:
    if isinstance(mark, str) and (mark in _CLASSES or len(mark) == 1):
        members, is_run = _CLASSES.get(mark, (escaped(mark), False))
        others = members[1:] if mark in _CLASSES and members[0] == "^" else f"^{members}"
        return MarkedText(text, f"[{members}]" + "+" * is_run, f"[{members}]", f"[{others}]", is_run)
    if mark == "<number>":
        unsigned = rewrite(text, r"([0-9]+(?:\.[0-9]+)?)", rf"{OPEN}\1{CLOSE}")
        text = rewrite(unsigned, f"(^|[^{LETTER}_.{CLOSE}])-{OPEN}", rf"\1{OPEN}-")
    elif mark == "<lowercase>":
        text = rewrite(text, f"(^|[{SPACE}])([{SMALL}][^{SPACE}]*)", rf"\1{OPEN}\2{CLOSE}")
    else:
        text = term("substitute", text, _literal(mark), concat(OPEN, mark, CLOSE))
    return MarkedText(text, f"{OPEN}[^{CLOSE}]*{CLOSE}", OPEN, f"[^{OPEN}]")


def _literal(mark: EngineTerm) -> EngineTerm:
    """A computed mark has no result if it is empty, or if it could name a shape."""
    if mark == "" or mark in SHAPES:
        raise Inexpressible(f"the mark `{mark}` has no translation")
    return (
        mark if isinstance(mark, str) else term("if", is_filled(rewrite(mark, "^<[a-z]+>$", "")), mark, FAIL)
    )


def _is_plain(mark: EngineTerm) -> bool:
    return isinstance(mark, str) and mark not in SHAPES and mark != ""


def find(text: EngineTerm, mark: EngineTerm, index: Index) -> EngineTerm:
    found = marked(text, mark)
    head, tail = found.around(index)
    inner = f"{OPEN}([^{CLOSE}]*){CLOSE}" if found.has_markers else f"({found.mark})"
    return group(found.text, head + inner + tail, index.skipped)


def _cut(pattern: str) -> Callable[[EngineTerm, EngineTerm, Index], EngineTerm]:
    """The operator that keeps the group of a pattern, or all of a text that does not match."""

    def cut(text: EngineTerm, mark: EngineTerm, index: Index) -> EngineTerm:
        found = marked(text, mark)
        head, tail = found.around(index)
        return found.restored(
            rewrite(found.text, pattern.format(head, found.mark, tail), r"\1", index.skipped)
        )

    return cut


through, starting = _cut("^({}{}){}$"), _cut("^{}({}{})$|^.*$")


def before(text: EngineTerm, mark: EngineTerm, index: Index) -> EngineTerm:
    if index == Index(0) and _is_plain(mark):
        return term("before", text, mark)
    return _cut("^({}){}{}$")(text, mark, index)


def after(text: EngineTerm, mark: EngineTerm, index: Index) -> EngineTerm:
    if index == Index(0) and _is_plain(mark):
        return term("after", text, mark)
    return _cut("^{}{}({})$")(text, mark, index)


def field(text: EngineTerm, mark: EngineTerm, index: Index) -> EngineTerm:
    found = marked(text, mark)
    if found.has_markers or found.is_run:
        found = marked(replace(text, mark, OPEN), OPEN)
    head, _ = found.around(index)
    piece = f"{found.other}*"
    back = f"(?:.*{found.start})?({piece})" + index.repeated(found.start + piece)
    return group(
        found.text, back if index.is_back else f"{head.removesuffix(piece)}({piece}).*", index.skipped
    )


def replace(text: EngineTerm, mark: EngineTerm, new: EngineTerm) -> EngineTerm:
    if mark not in SHAPES:
        return term("substitute", text, _literal(mark), new)
    found = marked(text, mark)
    if isinstance(new, str) and "\\" not in new and not foreign(new, CASED + OPEN):
        return rewrite(found.text, found.mark, new)
    return term("substitute", rewrite(found.text, found.mark, OPEN), OPEN, new)


def insert(text: EngineTerm, mark: EngineTerm, new: EngineTerm) -> EngineTerm:
    found = marked(text, mark)
    opened = found.text if found.has_markers else rewrite(text, f"({found.mark})", rf"{OPEN}\1")
    return term("substitute", rewrite(opened, f"^{OPEN}|{CLOSE}", ""), OPEN, new)


def only(text: EngineTerm, mark: EngineTerm) -> EngineTerm:
    found = marked(text, mark)
    between = f"(?:^|{CLOSE})[^{OPEN}]*(?:{OPEN}|$)" if found.has_markers else found.other
    return rewrite(found.text, between, "")


def count(text: EngineTerm, mark: EngineTerm) -> EngineTerm:
    if _is_plain(mark) and len(str(mark)) == 1:
        return term("-", term("length", text), term("length", replace(text, mark, "")))
    return term("length", rewrite(replace(text, mark, OPEN), f"[^{OPEN}]", ""))


def has(text: EngineTerm, mark: EngineTerm) -> EngineTerm:
    return term("not", term("same", replace(text, mark, ""), text))


def starts(text: EngineTerm, mark: EngineTerm) -> EngineTerm:
    found = marked(text, mark)
    return is_filled(group(found.text, f"({found.start}).*"))


def ends(text: EngineTerm, mark: EngineTerm) -> EngineTerm:
    found = marked(text, mark)
    return is_filled(group(found.text, f".*({CLOSE if found.has_markers else found.start})"))


def holding(text: EngineTerm, mark: EngineTerm) -> EngineTerm:
    if mark not in SHAPES and not (isinstance(mark, str) and mark.split() == [mark]):
        raise Inexpressible("its mark must be a shape, or a constant with no space")
    found, letter = marked(text, mark), f"[^{SPACE}]"
    word = first(concat(found.text, f" {CLOSE}"), f"{letter}*{found.start}{letter}*|{CLOSE}$")
    return rewrite(word, f"[{OPEN}{CLOSE}]", "")


def strip(text: EngineTerm) -> EngineTerm:
    return rewrite(text, f"^[{SPACE}]+|[{SPACE}]+$", "")


def trim(text: EngineTerm) -> EngineTerm:
    return rewrite(strip(text), f"[{SPACE}]+", " ")


def initials(text: EngineTerm, separator: EngineTerm) -> EngineTerm:
    return replace(rewrite(trim(text), "([^ ])[^ ]*", r"\1"), " ", separator)


def chars(text: EngineTerm, start: EngineTerm, stop: EngineTerm | None) -> EngineTerm:
    """A Python slice."""
    end = text if stop is None else term("left", text, _place(text, stop))
    if stop is None and isinstance(start, int) and start < 0:
        return term("right", text, -start)
    return end if start == 0 else term("rest", end, _place(text, start))


def _place(text: EngineTerm, index: EngineTerm) -> EngineTerm:
    """The characters before an index, which may count back from the end."""
    if isinstance(index, int) and index >= 0:
        return index
    back = term("at_least_0", term("+", term("length", text), index))
    return back if isinstance(index, int) else term("if", term("<", index, 0), back, index)


def char(text: EngineTerm, index: EngineTerm) -> EngineTerm:
    if isinstance(index, int):
        return chars(text, index, index + 1 or None)
    return term("if", term("=", index, -1), chars(text, -1, None), chars(text, index, term("+", index, 1)))


def upper(text: EngineTerm) -> EngineTerm:
    return term("upper", replace(text, "ß", "SS"))


def lower(text: EngineTerm) -> EngineTerm:
    return term("lower", text)


def capitalize(text: EngineTerm) -> EngineTerm:
    return concat(upper(chars(text, 0, 1)), chars(text, 1, None))


def uncapitalize(text: EngineTerm) -> EngineTerm:
    return concat(lower(chars(text, 0, 1)), chars(text, 1, None))


def title(text: EngineTerm) -> EngineTerm:
    words = rewrite(lower(text), f"([{LETTER}]+)", rf"{OPEN}\1{CLOSE}")
    short = rewrite(words, f"{OPEN}([{LETTER}]{{1,2}}){CLOSE}([^0-9_]|$)", rf"{OPEN_VALUE}\1{CLOSE}\2")
    starts = rewrite(rewrite(short, f"{CLOSE}(['’]){OPEN_VALUE}", r"\1"), OPEN_VALUE, OPEN)
    return term("capitals", replace(rewrite(starts, CLOSE, ""), f"{OPEN}ß", f"{OPEN}ss"), OPEN)


def unaccented(text: EngineTerm) -> EngineTerm:
    letters = (chr(code) for code in range(0x530) if not foreign(chr(code), CASED))
    changes = {letter: bare for letter in letters if (bare := strings.unaccented(letter)) != letter}
    return term("translate", text, "".join(changes), "".join(changes.values()))


def position(text: EngineTerm, mark: EngineTerm, index: Index) -> EngineTerm:
    return term("if", is_filled(find(text, mark, index)), term("length", before(text, mark, index)), FAIL)


def cleaned(cell: EngineTerm) -> EngineTerm:
    """As MIRAGE reads a cell that has only `USUAL` characters: on one line, and with no space at either end."""
    return rewrite(rewrite(cell, r"[\t\n\r\xa0]", " "), "^ +| +$", "")
