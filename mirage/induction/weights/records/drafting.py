"""From an analysed corpus to the rules of a grammar of records, which have no weights yet."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from mirage.grammar.record_cues import head_key
from mirage.grammar.records import Choice, Form, Records
from mirage.grammar.rules import Level, Precedence, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import Weights
from mirage.induction.weights.records.analysis import Analysis
from mirage.induction.weights.records.defaults import with_conditions
from mirage.induction.weights.records.dividing import Dividers
from mirage.induction.weights.records.ordering import ordered
from mirage.induction.weights.records.placing import Placed
from mirage.induction.weights.records.tagger_training import (
    RuleSpan,
    Tagged,
)
from mirage.induction.weights.records.wording import Marked, apart, marked, overlap
from mirage.values.text import read_text

UNKNOWN = -100.0  # the weight of the value `?`, which stands in for a field that nothing was learned for


@dataclass
class RecordDraft:
    """A grammar with no weights yet; the examples of each pass; and for each rule, a rule that shares its weight."""

    grammar: RuleSet
    tagged: list[list[Tagged]]
    tied: dict[int, int]


def drafted(analysis: Analysis, texts: Sequence[str], base: RuleSet) -> RecordDraft:
    dividers = Dividers(ordered(analysis, texts), analysis)
    unsound = analysis.odd_rows | dividers.tangled
    rows: dict[int, list[Placed]] = {row: [] for row in analysis.outputs.head_of if row not in unsound}
    for one in sorted([*analysis.chosen.values(), *dividers.placed], key=lambda one: one.start):
        rows.get(one.value.row, []).append(one)
    records = replace(dividers.records, apart=analysis.outputs.apart or tuple(apart(list(rows.values()))))
    taken = {
        row: {at for one in some if one.fragment.has_slots for at in one.tokens} for row, some in rows.items()
    }
    if records.in_place:  # prose leads up to a span in too many ways for a marker, so cues must find it
        taken = {row: set(range(len(analysis.commands[row].words))) for row in rows}
    passes = list[dict[int, list[Marked]]]()
    for number in range(len(records.apart) + 1):
        own = {
            row: [one for one in some if records.pass_of(one.value.field) == number]
            for row, some in rows.items()
        }
        clear = {
            row: some for row, some in own.items() if not any(overlap(*two) for two in combinations(some, 2))
        }
        passes.append(
            marked(
                clear,
                analysis.commands,
                {row: taken[row].union(*(o.tokens for o in clear[row])) for row in clear},
            )
        )
    schemas, tied = _schemas(
        [one for rows_of_pass in passes for some in rows_of_pass.values() for one in some]
    )
    tagged = [[_tagged(analysis, records, row, some, schemas) for row, some in one.items()] for one in passes]
    implied = [
        Choice(name, Form(read_text(text)), support=count)
        for (name, text), count in analysis.implied.most_common()
    ]
    implied = list(with_conditions(implied, analysis))
    known = {schema.category for schema in schemas.values()} | {choice.name for choice in implied}
    implied += [Choice(name, Form(("?",)), UNKNOWN, 0) for name in analysis.rows_of if name not in known]
    rules = list({id(schema): schema for schema in schemas.values()}.values())
    asked = {name for schema in rules for slot in schema.slots for name in slot.accepts}
    grammar = replace(
        base,
        precedence=Precedence((Level(tuple(rules)),), weights=Weights()),
        records=replace(records, implied=tuple(sorted(implied, key=lambda choice: choice.name))),
        grammars=tuple((name, analysis.grammars[name]) for name in sorted(asked)),
    )
    return RecordDraft(grammar, tagged, tied)


def _rule(one: Marked) -> Schema:
    fragment = one.placed.fragment
    return Schema(
        (*one.left, *fragment.pattern, *one.right), fragment.template, one.placed.value.field, weight=0.0
    )


def _schemas(uses: Sequence[Marked]) -> tuple[dict[object, Schema], dict[int, int]]:
    """The rule for each key of a use, in the order of reading; and for each rule, the first that shares its weight.

    Rules that differ only in a marker of one word are tied, and so stand on one line.
    """
    counts, rules = Counter(map(_key, uses)), {_key(one): one for one in uses}
    families = defaultdict[object, list[object]](list)
    for key, _ in counts.most_common():
        one = rules[key]
        words = (*one.left, *one.right) or one.placed.fragment.pattern
        is_tied = len(words) == 1 and isinstance(words[0], str) and words[0].isalnum()
        core = one.placed.fragment.pattern if one.left or one.right else ()
        families[
            (one.placed.value.field, one.placed.fragment.template, core, len(one.left)) if is_tied else key
        ].append(key)
    fields = Counter(one.placed.value.field for one in uses)
    schemas, tied = dict[object, Schema](), dict[int, int]()
    for keys in sorted(
        families.values(), key=lambda keys: (-fields[field := rules[keys[0]].placed.value.field], field)
    ):
        for key in keys:
            schemas[key] = replace(_rule(rules[key]), support=sum(counts[other] for other in keys))
            tied[id(schemas[key])] = id(schemas[keys[0]])
    return schemas, tied


def _key(one: Marked) -> object:
    return one.placed.value.field, one.placed.fragment, one.left, one.right


def _tagged(
    analysis: Analysis, records: Records, row: int, uses: Sequence[Marked], schemas: Mapping[object, Schema]
) -> Tagged:
    head = analysis.outputs.heads[analysis.outputs.head_of[row]]
    found = [RuleSpan(schemas[_key(one)], one.placed.start, one.placed.stop) for one in uses]
    return Tagged(analysis.commands[row], head_key(head.name), records.fields_of(head.form), found)
