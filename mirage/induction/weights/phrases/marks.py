"""What the words that give no value are for: some may stand anywhere, some bound a command, and some mark a phrase."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from mirage.induction.weights.phrases.derivations import Derivations, Marks, Uncategorised
from mirage.induction.weights.phrases.estimation import SKELETON, Latent
from mirage.values.text import Words

# shares: that make a word a filler or a marker; and that make it one that bounds a command
_MOSTLY, _NEARLY_ALL = 0.6, 0.9
_FEWEST = 4  # other words, beside which a filler must be seen
_TEMPLATES = 3  # that come with and without a word, for it to mark their phrases and not them
_TWIN = 0.05  # of a rule's count, which the rule without that word must have


def fillers_in(examples: Sequence[Derivations]) -> frozenset[str]:
    """Words that both follow and precede most of the others that give no value, as `um` does."""
    counts, before, after = Counter[str](), defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for example in examples:
        free = [word if is_free else None for word, is_free in zip(example.words, example.free, strict=True)]
        counts.update(filter(None, free[1:-1]))
        for left, right in pairwise(free):
            if left and right and left != right:
                after[left].add(right)
                before[right].add(left)

    def is_filler(word: str) -> bool:
        beside = before[word] & after[word]
        return len(beside) >= _FEWEST and sum(counts[w] for w in beside) >= _MOSTLY * (
            counts.total() - counts[word]
        )

    return frozenset(filter(is_filler, counts))


def outermost_in(commands: Sequence[Words]) -> frozenset[str]:
    """Words that stand only at one end of a command, where nearly every command has one of them."""
    counts, found = Counter(word.casefold() for words in commands for word in words), set[str]()
    for end in (0, -1):
        there = Counter(words[end] for words in commands)
        only = {
            word
            for word, count in there.items()
            if count >= max(_FEWEST, _NEARLY_ALL * counts[word.casefold()])
        }
        if sum(there[word] for word in only) >= _NEARLY_ALL * len(commands):
            found |= only
    return frozenset(found)


def with_markers(marks: Marks, latent: Latent) -> Marks:
    """The marks, with the markers that get rules of their own: words beside a slot that several unrelated rules come
    both with and without.
    """
    counts = Counter[Uncategorised]()
    for number, count in zip(latent.variants[:, SKELETON].tolist(), latent.counts.tolist(), strict=True):
        counts[latent.skeletons[number]] += count
    twins = Counter[tuple[tuple[str | None, ...], str]]()
    for (pattern, operation), count in counts.items():
        twins[pattern, operation.template] += count
    templates: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    uses = Counter[str]()
    for (pattern, operation), count in counts.items():
        for at, word in enumerate(pattern if operation.slots else ()):
            if word is not None:
                uses[word] += count
                twin = twins[(*pattern[:at], *pattern[at + 1 :]), operation.template]
                for side in (
                    side for side in (1, -1) if pattern[max(at + side, 0) : at + side + 1] == (None,)
                ):
                    templates[word, side][operation.template] += count * (twin >= _TWIN * count)
    found: dict[str, int] = {}
    for (word, side), seen in sorted(templates.items(), key=lambda entry: -entry[1].total()):
        if sum(count >= 2 for count in seen.values()) >= _TEMPLATES and seen.total() >= _MOSTLY * uses[word]:
            found.setdefault(word, side)
    before, after = (frozenset(word for word in found if found[word] == side) for side in (1, -1))
    return marks._replace(before=before, after=after)
