"""Text as grammars: this gives meaning to the tree that `file_syntax.py` makes of a file."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, cast

from lark import Token

from mirage.errors import GrammarError
from mirage.grammar.encoding import Encoding
from mirage.grammar.experience import Experience
from mirage.grammar.experience_syntax import ExperienceReader
from mirage.grammar.expression_syntax import parse_expression
from mirage.grammar.file_syntax import Grammars, parse_file
from mirage.grammar.file_tokens import (
    CATEGORY_NAME,
    SLOT_SYNTAX,
    SyntaxTree,
    fault,
    notes_of,
    one_of,
    placed_at,
    ref_of,
    weight_of,
    word_of,
)
from mirage.grammar.guards import Guards
from mirage.grammar.guards_syntax import with_guard
from mirage.grammar.notation_syntax import with_setting
from mirage.grammar.phrase_rules import FREE
from mirage.grammar.phrasebook_reading import read_phrase_rule, read_phrasebook
from mirage.grammar.quoting_syntax import with_copies
from mirage.grammar.records import RecordError
from mirage.grammar.records_reading import RecordsReader
from mirage.grammar.rewrites import Rewrites, TagPlace
from mirage.grammar.rewrites_reading import read_pass
from mirage.grammar.rules import (
    DIGITS,
    NUMBER,
    TEXT,
    WORD,
    WORDS,
    Level,
    Milestone,
    Ordering,
    Pattern,
    Precedence,
    Primitive,
    Rule,
    Schema,
    Slot,
)
from mirage.grammar.ruleset import RuleError, RuleSet
from mirage.grammar.spelling import SECTIONS
from mirage.grammar.table_syntax import on_a_row
from mirage.grammar.template_syntax import COMMENT, parse_template
from mirage.grammar.tokens import Tokenizer
from mirage.grammar.weights import Weights
from mirage.grammar.weights_syntax import read_cues, read_skips, wordings
from mirage.values.expressions import OUTPUT, Call, Case, Recursion, Subgrammar, Table
from mirage.values.notation import Notation
from mirage.values.number import Term, read_integer
from mirage.values.operators import OPERATORS
from mirage.values.quoting import Quoting
from mirage.values.slices import Ref
from mirage.values.templates import Template
from mirage.values.text import Tokens

_CASE = re.compile(r"(\$\w+(?:\s+\$\w+)*)(?:\s+if\s(.*))?")
_OTHER_SECTIONS = (
    "weighted",
    "skip",
    "cues",
    "experience",
    "records",
    "implied",
    "listing",
    "phrases",
    "rewrite",
    "guards",
)


Caller = Callable[[str, RuleSet], Subgrammar]  # makes a function of a grammar, given its name


def parse_grammar(text: str, source: str | None, caller: Caller, find: Callable[[str], RuleSet]) -> RuleSet:
    """The grammar that a file's text describes. `find` gives the grammar that a line `use NAME` asks for."""
    return parse_file(text, source, lambda tree, below: _Reader(caller, find).grammar(tree, below))


class _Reader:
    def __init__(self, caller: Caller, find: Callable[[str], RuleSet]) -> None:
        self.caller, self.find = caller, find
        self.settings: dict[str, Any] = {"brackets": (), "values": "tokens"}
        self.tokenizer: dict[str, Any] = {}
        self.renamed: dict[str, str] = {}
        self.places: dict[int, Token] = {}
        self.tables: dict[str, Table | Recursion | Subgrammar] = {}
        self.grammars: dict[str, RuleSet] = {}
        self.records = RecordsReader(self.template)
        self.marks: Token | None = None  # where they were set
        self.tags: Token | None = None

    def grammar(self, tree: SyntaxTree, below: Grammars) -> RuleSet:
        parts: dict[str, list[SyntaxTree]] = {section: [] for section in (*SECTIONS, *_OTHER_SECTIONS)}
        for name, inner in below.items():
            self.hold(name, inner)
        for part in sorted(tree.children, key=lambda part: part.data != "use"):
            if part.data == "table":
                self.table(*part.children)
            elif part.data in ("level", "listing", "rewrite"):
                parts[part.data].append(part.children)
            elif part.data in parts:
                parts[part.data] += part.children
            else:
                self.setting(part.data, part.children)
        if parts["phrases"]:
            self.phrases(parts)
        elif parts["rewrite"] or self.tags:
            self.rewrites(parts)
        names = (line.children for line in parts["categories"])
        self.renamed = {
            word_of(old): self.category(new) for old, link, new in names if link and one_of(link, "as")
        }
        levels = tuple(
            Level(tuple(map(self.schema, rules)), one_of(side, "left", "right"))
            for side, *rules in parts["level"]
        )
        precedence = Precedence(levels, tuple(map(self.ordering, parts["precedence"])))
        if parts["records"] and levels:
            raise fault(
                parts["level"][0][0],
                "in a grammar of records, levels belong in a sub-grammar: `grammar NAME`",
            )
        if headings := [
            token for name in ("records", "weighted", "skip", "cues") for token in parts[name][:1]
        ]:
            if levels or not (parts["weighted"] or parts["records"]):
                raise fault(headings[0], "weights need a section `weighted`, and no `level`")
            precedence = self.weighted(parts["weighted"], parts["skip"], parts["cues"])
        self.settings["records"] = self.records.records(parts["records"], parts["listing"], parts["implied"])
        primitives = tuple(map(self.primitive, parts["primitives"]))
        self.settings["history"] = tuple(map(_milestone, parts["history"]))
        self.settings["experience"] = _experience(parts["experience"]) if parts["experience"] else None
        self.settings["guards"] = _guards(parts["guards"]) if parts["guards"] else None
        with placed_at(self.marks) if self.marks else nullcontext():
            tokenizer = Tokenizer(**self.tokenizer)
        rules = RuleSet(primitives, precedence, tokenizer=tokenizer, **self.settings)
        rules = _with_tables(rules, [one for one in self.tables.values() if isinstance(one, Table)])
        rules = rules.holding(self.grammars)
        try:
            rules.check()
        except RuleError as error:
            raise fault(self.places[id(error.rule)], error.cause) from None
        except RecordError as error:
            raise fault(self.records.places[id(error.part)], error.cause) from None
        except GrammarError as error:
            raise fault(parts["records"][0], error.cause) if parts["records"] else error from None
        if rules.records:
            self.records.check_names(rules.records, frozenset(rules.categories))
        return rules

    def hold(self, name: str, inner: RuleSet) -> None:
        self.grammars[name] = inner
        if name not in OPERATORS:
            self.tables[name] = self.caller(name, inner)

    def phrases(self, parts: dict[str, list[SyntaxTree]]) -> None:
        others = [name for name, some in parts.items() if some and name != "phrases"]
        if others or OUTPUT in self.tables or self.tokenizer or self.settings["values"] != "tokens":
            cause = "a grammar of phrases has only `use`, `phrases` and tables for its templates to call"
            raise fault(parts["phrases"][0], cause)
        inner = {name: one.phrases for name, one in self.grammars.items() if one.phrases}
        self.settings["phrases"] = read_phrasebook(parts["phrases"], inner, self.pattern, self.template)
        self.tokenizer["tokens"], self.settings["copy_through"] = "line", True

    def rewrites(self, parts: dict[str, list[SyntaxTree]]) -> None:
        others = [
            name for name, some in parts.items() if some and name not in ("rewrite", "history", "experience")
        ]
        quoting = self.settings.pop("quoting", Quoting())
        if (
            others
            or quoting != Quoting(quoting.refused)
            or not parts["rewrite"]
            or OUTPUT in self.tables
            or self.tokenizer
            or self.settings.keys() - {"brackets", "values", "columns"}
        ):
            cause = "a grammar of rewrites has sections `rewrite`, and only `use`, `tags`, `copies refuse` and tables"
            raise fault(parts["rewrite"][0][0] if parts["rewrite"] else cast(Token, self.tags), cause)
        inner = {name: one.phrases for name, one in self.grammars.items() if one.phrases}
        read_phrase = partial(
            read_phrase_rule, set(inner), self.pattern, self.template, shapes=(NUMBER, DIGITS, WORD, *FREE)
        )
        passes = tuple(
            read_pass(heading, lines, inner, read_phrase, self.value) for heading, *lines in parts["rewrite"]
        )
        tags: TagPlace = one_of(self.tags, "first", "last") if self.tags else ""
        self.settings["rewrites"] = Rewrites(passes, tags, tuple(sorted(quoting.refused.items())))
        self.tokenizer["tokens"], self.settings["copy_through"] = "line", True

    def setting(self, name: str, tokens: list[Token]) -> None:
        words = tuple(map(word_of, tokens))
        match name:
            case "marks" | "outer_marks":
                self.tokenizer[name] = self.tokenizer.get(name, "") + "".join(words)
                self.marks = tokens[0]
            case "tokens":
                with placed_at(tokens[0]):
                    self.tokenizer[name] = Tokenizer(words[0]).tokens
            case "join":
                self.tokenizer["joiner"] = words[0]
            case "glue_before" | "glue_after" | "parts":
                self.tokenizer[name] = frozenset(words).union(self.tokenizer.get(name, ()))
            case "ignore_case":
                self.tokenizer[name] = True
            case "unicode":
                self.tokenizer["unicode_form"] = one_of(tokens[0], "NFC", "NFD", "NFKC", "NFKD")
            case "values":
                self.settings[name] = one_of(tokens[0], "tokens", "integer")
            case "facts":
                with placed_at(tokens[0]):
                    self.settings["notation"] = with_setting(
                        self.settings.get("notation", Notation()), words[0], words[1:]
                    )
            case "tags":
                self.tags = tokens[0]
            case "columns":
                self.settings[name] = words
            case "encoder":
                self.settings["encoding"] = Encoding(words[0])
            case "use":
                with placed_at(tokens[0]):
                    self.hold(words[0].rpartition("/")[2], self.find(words[0]))
            case "reads":
                if unknown := [token for token in tokens if word_of(token) not in self.grammars]:
                    raise fault(unknown[0], f"`reads` names the grammar `{unknown[0]}`, which the file lacks")
                readers = (self.caller(word, self.grammars[word]) for word in words)
                self.tokenizer[name] = (*self.tokenizer.get(name, ()), *readers)
            case "apart":
                self.records.apart.append(tokens)
            case "copies":
                with placed_at(tokens[0]):
                    self.settings["quoting"] = with_copies(self.settings.get("quoting", Quoting()), words)
            case "copy_through" | "only_json":
                self.settings[name] = True
            case "brackets":
                self.settings[name] += (words,)
                with placed_at(tokens[0]):
                    RuleSet(brackets=self.settings[name]).check()

    def category(self, token: Token) -> str:
        if not re.fullmatch(CATEGORY_NAME, name := word_of(token)):
            raise fault(token, "a category's name is a letter, then letters, digits, `_`, `-` or `.`")
        return self.renamed.get(name, name)

    def table(self, heading: Token, *lines: SyntaxTree) -> None:
        name, entries, cases = heading.split()[1], dict[str, Tokens](), list[Case]()
        if self.settings["values"] == "integer":
            raise fault(heading, "tables need text for values")
        if not name.isidentifier() or name in OPERATORS or isinstance(self.tables.get(name), Table):
            raise fault(heading, "a table needs a name that no other table or operator has, such as `months`")
        self.tables[name] = Recursion(name)
        for *left, right in (line.children for line in lines):
            if left[0].type == "CASE":
                cases.append(self.case(left[0], right.children))
            elif (key := unicodedata.normalize("NFC", " ".join(map(word_of, left)))) in entries:
                raise fault(left[0], f"the table already has an entry for {key!r}; keep one")
            else:
                entries[key] = self.value(right.children)
        self.tables[name] = Table(name, tuple(entries.items()), tuple(cases))

    def case(self, left: Token, right: Sequence[Token]) -> Case:
        if (found := _CASE.fullmatch(left)) is None:
            raise fault(left, "a case is written `$x -> …`, or `$x if $x < 10 -> …`")
        names = [slot[1:] for slot in found[1].split()]
        if len(set(names)) < len(names):
            raise fault(left, "give each slot of the case a name of its own")
        with placed_at(left):
            test = None if found[2] is None else parse_expression(found[2], names, self.tables)
        case = Case(cast(Any, self.template(right, names)), test)
        with placed_at(left):
            return on_a_row(case) if len(names) > 1 else case

    def value(self, tokens: Sequence[Token]) -> Tokens:
        if any(isinstance(part, Call) for part in self.template(tokens, [])):
            raise fault(tokens[0], "there is no slot to compute from here; write the result itself")
        return cast(Tokens, self.template(tokens, []))

    def primitive(self, rule: SyntaxTree) -> Primitive:
        phrase, output, yields, notes = (part.children for part in rule.children)
        for token in phrase + output:
            if token.type == "SLOT":
                raise fault(token, "a primitive has no slots; move this rule into a level, or quote the word")
        value: Tokens | int | None
        if self.settings["values"] == "integer":
            value = read_integer(" ".join(word_of(word) for token in output for word in _words(token)))
        else:
            value = self.value(output)
        if value is None:
            raise fault((output or phrase)[0], "with `values integer`, a primitive's value is one integer")
        weight_of(notes, weighted=False)
        categories = frozenset(map(self.category, yields))
        primitive = Primitive(tuple(map(word_of, phrase)), value, categories, *notes_of(notes))
        self.place(primitive, phrase[0])
        return primitive

    def schema(self, rule: SyntaxTree) -> Schema:
        return self.schemas(rule, weighted=False)[0]

    def schemas(self, rule: SyntaxTree, weighted: bool) -> list[Schema]:
        """The schemas that one line stands for: with weights, one for each of its wordings."""
        left, right, yields, notes = (part.children for part in rule.children)
        if len(yields) > 1:
            raise fault(yields[1], "a schema yields one category")
        with placed_at(left[0]):
            pattern = self.pattern(left)
            template = self.template(right, [item.name for item in pattern if isinstance(item, Slot)])
            rest = self.category(yields[0]) if yields else None, *notes_of(notes), weight_of(notes, weighted)
            patterns = wordings(pattern, [token.type == "QUOTED" or not weighted for token in left])
            schemas = [Schema(one, template, *rest) for one in patterns]
        for schema in schemas:
            self.place(schema, left[0])
        return schemas

    def weighted(
        self, lines: Sequence[SyntaxTree], skipping: Sequence[Token], cueing: Sequence[Token]
    ) -> Precedence:
        headings = [line for line in lines if isinstance(line, Token)]
        whole = {
            self.renamed.get(n, n)
            for line in headings
            for names in line.split()[1:]
            for n in names.split("|")
        }
        schemas = tuple(s for line in lines if not isinstance(line, Token) for s in self.schemas(line, True))
        skips, cues = dict[str, float](), dict[tuple[str, str], dict[str, float]]()
        for line in (line for line in skipping if line.type == "PAIRS"):
            with placed_at(line):
                skips |= {word.casefold(): weight for word, weight in read_skips(line).items()}
        for line in (line for line in cueing if line.type == "PAIRS"):
            with placed_at(line):
                name, listed = read_cues(line)
            cues.setdefault(name, {}).update(listed)
        return Precedence((Level(schemas),), weights=Weights(skips, cues, frozenset(whole)))

    def template(self, tokens: Sequence[Token], names: list[str]) -> Template:
        if self.settings["values"] == "integer":
            return _terms([word for token in tokens for word in _words(token)], names)
        if not tokens:
            return ()
        with placed_at(tokens[0]):
            return parse_template(tokens[0], names, self.tables)

    def place(self, rule: Rule, token: Token) -> None:
        self.places[id(rule)] = token

    def pattern(self, tokens: Sequence[Token]) -> Pattern:
        items: list[str | Slot] = []
        for token in tokens:
            if token.type != "SLOT":
                items.append(word_of(token))
            elif (slot := SLOT_SYNTAX.fullmatch(token)) is None:
                raise fault(
                    token,
                    f"a slot is written `$x`, `$x:a|b`, `$x{NUMBER}`, `$x{TEXT}` or `$x{WORD}`, "
                    f"or in a weighted rule `$x{WORDS}`, or in records `$x{DIGITS}`; or quote the word",
                )
            elif any(isinstance(item, Slot) and item.name == slot[1] for item in items):
                raise fault(token, f"the pattern already has a slot ${slot[1]}; give this one another name")
            else:
                names = slot[3].split("|") if slot[3] else ()
                accepts = frozenset(self.renamed.get(name, name) for name in names)
                items.append(Slot(accepts, slot[1], slot[2] or ""))
        return tuple(items)

    def ordering(self, line: SyntaxTree) -> Ordering:
        first, second, count, against = line.children
        return Ordering(self.pattern(first.children), self.pattern(second.children), int(count), int(against))


def _with_tables(rules: RuleSet, tables: list[Table]) -> RuleSet:
    """The grammar with the tables that it must hold itself: `output`, and those that nothing calls."""
    for table in reversed(tables):
        if table.name == OUTPUT or table not in rules.all_tables:
            rules = replace(rules, tables=(table, *rules.tables))
    return rules


def _guards(lines: Sequence[Token]) -> Guards:
    guards = Guards()
    for line in (line for line in lines if line.type == "PAIRS"):
        with placed_at(line):
            guards = with_guard(guards, line)
    return guards


def _experience(lines: Sequence[Token]) -> Experience:
    reader = ExperienceReader()
    for line in (line for line in lines if line.type == "PAIRS"):
        with placed_at(line):
            reader.read(line)
    return reader.experience


def _milestone(line: SyntaxTree) -> Milestone:
    proposer, round_, size, error, explained = line.children
    return Milestone(int(round_), word_of(proposer), int(size), int(error), int(explained))


def _words(token: Token) -> list[Token]:
    """The words and slots of an integer template, each as a token with its own place."""
    if token.type != "TEXT":
        return [token]
    kinds = ((word, "SLOT" if word[0].startswith("$") else "WORD") for word in re.finditer(r"\S+", token))
    words = [
        Token(kind, word[0], None, token.line, (token.column or 1) + word.start()) for word, kind in kinds
    ]
    if comments := [word for word in words if word.startswith("#")]:
        raise fault(comments[0], COMMENT)
    return words


def _terms(tokens: Sequence[Token], names: list[str]) -> Template:
    """The integer template for a sum of products, such as `100 * $x + $y - 1`."""
    advice = "an integer template is a sum of products, spaced as in `100 * $x + $y - 1`"
    if not tokens:
        raise GrammarError(advice)
    signed: list[Any] = list(tokens) if tokens[0] == "-" else ["+", *tokens]
    if len(signed) % 2:
        raise fault(tokens[-1], advice)
    products: list[tuple[int, int | Ref]] = []  # each factor, with the number of its term
    for operator, operand in zip(signed[::2], signed[1::2], strict=True):
        if operator not in ("+", "-", "*"):
            raise fault(operator, advice)
        factor = ref_of(operand, names) if operand.type == "SLOT" else read_integer(operand)
        if factor is None or (isinstance(factor, Ref) and not factor.whole):
            raise fault(operand, advice)
        term = products[-1][0] if operator == "*" else len(products)
        products += [(term, -1)] * (operator == "-") + [(term, factor)]
    return tuple(_term([factor for _, factor in group]) for _, group in groupby(products, lambda p: p[0]))


def _term(factors: Sequence[int | Ref]) -> Term:
    coefficient = math.prod(factor for factor in factors if isinstance(factor, int))
    return Term(coefficient, tuple(factor.slot for factor in factors if isinstance(factor, Ref)))
