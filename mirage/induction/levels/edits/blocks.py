"""The edit that finds classes of words from the templates that pairs of them need.

Where two words side by side are written in many ways, the words of each slot are merged into classes for as long
as every pair of classes keeps one template. That is biclustering (Hartigan 1972), with no error allowed.
"""

from collections import defaultdict
from itertools import combinations

from mirage.grammar.rules import Level, Primitive, Schema, Slot
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.hypothesis import with_category
from mirage.induction.synthesis.pieces import SlotExample
from mirage.values.templates import Template, outline, slots_used

_FEWEST = 20  # pairs
_MOST_WORDS = 80  # in a slot

Blocks = dict[tuple[str, str], Template]  # by the first word of each class


def split_by_template(editor: Editor) -> None:
    grammar, examples = editor.grammar, editor.examples
    blocks: Blocks = {}
    for row in range(len(examples)):
        rules = [grammar.lexicon.get((word,)) for word in examples.command(row)]
        values = tuple(outline(rule.value) for rule in rules if rule and isinstance(rule.value, tuple))
        if len(rules) == len(values) == 2:
            template = editor.solver.cheapest(SlotExample(values, examples.texts[row]))
            if len(slots_used(template)) == 2:
                first, second = examples.command(row)
                blocks[first, second] = template
    classes = [{pair[side]: [pair[side]] for pair in blocks} for side in (0, 1)]
    if len(blocks) < _FEWEST or max(map(len, classes)) > _MOST_WORDS or classes[0].keys() & classes[1].keys():
        return
    while merge := _best_merge(blocks):
        side, kept, gone = merge
        classes[side][kept] += classes[side].pop(gone)
        blocks = {(kept if a == gone else a, kept if b == gone else b): t for (a, b), t in blocks.items()}
    names = dict(zip([*classes[0], *classes[1]], grammar.unused_categories(), strict=False))
    members = [
        with_category(grammar.lexicon[word,], names[first])
        for side in classes
        for first, words in side.items()
        for word in words
    ]
    schemas = (
        Schema(tuple(Slot(frozenset({names[w]})) for w in pair), t) for pair, t in sorted(blocks.items())
    )
    base = grammar.without(s for s in grammar.schemas if len(s.slots) == 2 == len(s.pattern) and not s.fixed)
    base = base.with_primitives(member for member in members if isinstance(member, Primitive))
    editor.offer(base.with_levels((Level(tuple(schemas)), *base.levels)))


def _best_merge(blocks: Blocks) -> tuple[int, str, str] | None:
    """The side and the two classes that agree on most partners, and disagree on none."""
    best, most = None, 0
    for side in (0, 1):
        rows: dict[str, dict[str, Template]] = defaultdict(dict)
        for pair, template in blocks.items():
            rows[pair[side]][pair[1 - side]] = template
        for one, other in combinations(rows, 2):
            shared = rows[one].keys() & rows[other].keys()
            if len(shared) > most and all(rows[one][word] == rows[other][word] for word in shared):
                best, most = (side, one, other), len(shared)
    return best
