"""What a corpus shows of quoting: how its outputs escape copied marks, and which marks its places have held."""

import html
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote as percent_encoded

from mirage.corpus import Corpus, as_text
from mirage.errors import SolveError
from mirage.grammar.rules import COPYING
from mirage.induction.data import TextPairs, stride
from mirage.induction.thresholds import LARGE
from mirage.interface import Grammar
from mirage.values.quoting import BARE, Quoting, StrayMark, open_quote
from mirage.values.templates import outline
from mirage.values.text import UNUSUAL, is_json

_MOSTLY = 0.9  # of the outputs, since a few may be damaged
_IN_QUOTES, _OPERATORS = "\\\n", "\"'`;|&<>$()*#"
_IF_WRITTEN = ",=[]{}"  # marks that are operators only in a notation that has them
_ESCAPABLE = re.compile(r"""(\w{0,3})(["'\\`;|&<>$()*,=?#%])(?=(\w{0,3}))""")
# A call, an S-expression, an assignment, a tag, an option, a search term, or the end of a statement.
_CODE = re.compile(r"\w ?\((?<! \()|\( |^\(\S+ |\w ?= ?\S|</|/>|[{}]|(?<!\S)--?[a-z]|[a-z]:[\w\"/]|;$")
# An option, two assignments or search terms in a row, two keywords in capitals, or a word and a path.
_SPACED = re.compile(
    r"(?<!\S)--?[a-z]|\w[=:][^\s,;|&]+ \w+[=:]\S|^[A-Z]{3,} .* [A-Z]{2,} |^[a-z]+ \S*\w[./]\w\S*$"
)


def escapes_of(corpus: Corpus) -> Quoting:
    """How the outputs write the marks of copied text. Nothing is refused yet."""
    pairs = _sample(corpus)
    if pairs and sum(_is_json(output) for _, output in pairs) >= _MOSTLY * len(pairs):
        is_ascii = all(output.isascii() for _, output in pairs) and any(
            "\\u" in output for _, output in pairs
        )
        return Quoting(json="ascii" if is_ascii else "unicode")
    seen = Counter(found for pair in pairs for found in _spellings(*pair))
    escapes: dict[str, dict[str, str]] = defaultdict(dict)
    for (quote, mark, written), count in seen.most_common():
        if written != mark and count >= seen[quote, mark, mark]:
            escapes[quote].setdefault(mark, written)
            if written == f"\\{mark}":
                escapes[quote].setdefault("\\", "\\\\")
    return Quoting(escapes=dict(escapes))


def with_escapes_shown(grammar: Grammar, corpus: Corpus) -> Grammar:
    """The grammar with an escape for each mark that it refused and that this corpus shows how to write."""
    if not (quoting := grammar.quoting):
        return grammar
    escapes = dict(quoting.escapes)
    for quote, shown in escapes_of(corpus).escapes.items():
        if new := {mark: text for mark, text in shown.items() if mark in quoting.refused.get(quote, "")}:
            escapes[quote] = new | dict(escapes.get(quote, {}))
    return (
        grammar if escapes == quoting.escapes else replace(grammar, quoting=replace(quoting, escapes=escapes))
    )


def _spellings(command: str, output: str) -> Iterator[tuple[str, str, str]]:
    """For each mark within a copied word: the quote around it in the output, the mark, and how it is written."""
    for before, mark, after in _ESCAPABLE.findall(command):
        ways = [f"\\{mark}", f"'\\{mark}'", percent_encoded(mark), html.escape(mark), f"&#{ord(mark)};"]
        ways += [mark * 2, "&apos;"] * (mark in "\"'")
        for written in sorted({mark, *ways}, key=lambda way: (-len(way), way)) if before or after else ():
            if (at := output.lower().find((before + written + after).lower())) >= 0:
                yield open_quote(output[:at]), mark, written
                break


def unescaped(output: str, command: str, quoting: Quoting) -> str:
    """An output with the command's marks as they were typed.

    >>> unescaped("f('O''Hara')", "call O'Hara", Quoting(escapes={"'": {"'": "''"}}))
    "f('O'Hara')"
    """
    marks = {w: mark for listed in quoting.escapes.values() for mark, w in listed.items() if mark in command}
    if quoting.json and "\\" in output:
        marks = {json.dumps(mark)[1:-1]: mark for mark in UNUSUAL.findall(command)}
    pattern = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
    return re.sub(pattern, lambda found: marks[found[0]], output) if marks else output


def with_quoting(grammar: Grammar, corpus: Corpus, escapes: Quoting) -> Grammar:
    """The grammar with those escapes, and refusing the marks that its places held in no example."""
    copies = grammar.copy_through or any(s.shape in COPYING for rule in grammar.schemas for s in rule.slots)
    if not copies or grammar.values == "integer" or grammar.tokenizer.joins:
        return grammar
    quoting = replace(
        escapes, refused=escapes.refused or _in_place(grammar) or refused_marks(_sample(corpus), escapes)
    )
    if quoting == Quoting():
        return grammar
    marks = {*"".join(quoting.refused.values())}
    pairs = [
        (command, text)
        for command, text in zip(corpus.inputs, map(as_text, corpus.outputs), strict=True)
        if not marks.intersection(as_text(command)).isdisjoint(text)
    ]
    guarded, lax = replace(grammar, quoting=quoting), replace(grammar, quoting=replace(quoting, refused={}))
    while True:
        answers = guarded.solve_many([command for command, _ in pairs])
        pairs = [
            (command, text)
            for (command, text), answer in zip(pairs, answers, strict=True)
            if answer is None and lax.solve_many([command]) == [text]
        ]
        if not (strays := list(filter(None, (_stray_mark(guarded, command) for command, _ in pairs)))):
            return guarded
        for stray in strays:
            quoting = quoting.allowing(stray.place or "", stray.mark)
        guarded = replace(grammar, quoting=quoting)


def _in_place(grammar: Grammar) -> dict[str, str]:
    """The marks to refuse where a grammar inserts markup into the command's own text: the markup's brackets."""
    forms = grammar.records.forms if grammar.records and grammar.records.in_place else ()
    firsts = {outline(form.template, "").lstrip()[:1] for form in forms}
    marks = "".join(kind for kind in ("()", "[]", "{}", "<>&", "*", "`", "|") if kind[0] in firsts)
    return {BARE: marks} if forms else {}


def _stray_mark(grammar: Grammar, command: str | Sequence[str]) -> StrayMark | None:
    try:
        grammar.solve(command)
    except SolveError as error:
        return error if isinstance(error, StrayMark) else None
    return None


def refused_marks(pairs: TextPairs, escapes: Quoting) -> dict[str, str]:
    """The marks that could end a quote that the outputs use; and in code, those that mean something outside one."""
    if escapes.json:
        return {BARE: '",:[]{}'}
    written = {mark for command, output in pairs for mark in set(output) - set(command)}
    tagged = sum("</" in output or "/>" in output for _, output in pairs)
    is_code, is_markup = _is_code(pairs), 2 * tagged > len(pairs)
    is_called = any(re.search(r"\w ?\(|^\(", output) for _, output in pairs)
    operators = _OPERATORS + "".join(mark for mark in _IF_WRITTEN if mark in written) + _of_arguments(pairs)
    refused = (
        {BARE: "<>&" if is_markup else "".join(dict.fromkeys(operators + _IN_QUOTES))} if is_code else {}
    )
    for quote in "\"'":
        if any(open_quote(output[: output.rfind(quote)]) == quote for _, output in pairs if quote in output):
            expanded = "<&" * bool(tagged) + "$`" * (
                is_code and quote == '"' and not (is_called or is_markup)
            )
            refused[quote] = quote + expanded + _IN_QUOTES
    return refused


def _of_arguments(pairs: TextPairs) -> str:
    """The marks that copied text may not have because they would start another argument. In flat outputs a hyphen
    may start an option; where spaces divide the arguments, so may a space or the marks of a list or a pattern.
    """
    if 2 * sum(output.endswith((")", "]", "}")) for _, output in pairs) > len(pairs):
        return ""
    is_spaced = 10 * sum(bool(_SPACED.search(output)) for _, output in pairs) > len(pairs)
    return "- \t,?[]{}" if is_spaced else "-"


def _is_code(pairs: TextPairs) -> bool:
    """Whether outputs are calls, queries or commands: they have the marks of one, or start with a keyword.

    A few recurring words before names, as in `hello Ann`, are taken for plain text.

    >>> _is_code([("drop a.txt", "rm a.txt"), ("drop b.txt", "rm b.txt")]), _is_code([("Al Roe", "Roe (A.)")])
    (True, False)
    """
    marked = sum(bool(_CODE.search(output)) for _, output in pairs)
    firsts = Counter(
        first[0]
        for command, output in pairs
        if (first := re.match(r"(?:[a-z]+|[A-Z]{2,})(?= )", output))
        and (marked or not any(word.istitle() and word in command for word in output.split()[1:]))
    )
    keywords = sum(count for count in firsts.values() if count > max(1, len(pairs) / 50))
    return 2 * marked > len(pairs) or (2 * keywords > len(pairs) and not _only_copies(pairs))


def _only_copies(pairs: TextPairs) -> bool:
    return all({*output.lower().split()} <= {*command.lower().split()} for command, output in pairs)


def is_all_json(corpus: Corpus) -> bool:
    return all(_is_json(text) for text in map(as_text, corpus.outputs) if text) and any(corpus.outputs)


def _is_json(text: str) -> bool:
    """Whether a text is a JSON object or array. A bare number is no sign that the outputs are meant to be JSON.

    >>> _is_json('{"a": 1}'), _is_json("12")
    (True, False)
    """
    return text.startswith(("{", "[")) and is_json(text)


def _sample(corpus: Corpus) -> TextPairs:
    step = stride(len(corpus), LARGE)
    pairs = zip(map(as_text, corpus.inputs[::step]), map(as_text, corpus.outputs[::step]), strict=True)
    return [pair for pair in pairs if pair[1]]
