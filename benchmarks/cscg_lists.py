"""Learn list operations, then complete prompts whose tokens never had those roles, by rebinding.

python benchmarks/cscg_lists.py
"""

import random
import sys
from collections import Counter

import cscg

OPERATIONS = {
    "reverse": lambda items: items[::-1],
    "rotate-left": lambda items: items[1:] + items[:1],
    "rotate-right": lambda items: items[-1:] + items[:-1],
    "swap-ends": lambda items: items[-1:] + items[1:-1] + items[:1],
    "repeat": lambda items: items + items,
    "every-other": lambda items: items[::2],
}
LENGTHS = (2, 3, 4, 5)
TOKENS = [f"t{number}" for number in range(60)]
TARGET = 0.95


def training_set(rng, each=2):
    """Lines such as `reverse t4 t17 t9 = t9 t17 t4 .`"""
    lists = [(name, rng.sample(TOKENS, n)) for name in OPERATIONS for n in LENGTHS for _ in range(each)]
    return [[name, *items, "=", *OPERATIONS[name](items), "."] for name, items in lists]


def learn(lines, seed, rounds=3):
    """Start with a clone for each occurrence of a token. Splitting parts those that come to be shared."""
    model = cscg.CSCG.random(Counter(token for line in lines for token in line), seed=seed)
    for _ in range(rounds):
        model = cscg.learn_em(cscg.split_clones(model, seed), lines, pseudocount=0, iterations=50).model
        model = cscg.merge_clones(model, lines, price=0)
    return model


def new_tokens(lines, name, length, rng):
    return [f"new{number}" for number in rng.sample(range(1000), length)]


def moved_tokens(lines, name, length, rng):
    """Training tokens, each in a place that it never had under this operation."""
    seen = {
        (place, t) for line in lines if line[0] == name for place, t in enumerate(line[1 : line.index("=")])
    }
    while not seen.isdisjoint(enumerate(items := rng.sample(TOKENS, length))):
        pass
    return items


def accuracy(model, lines, draw, prompts, rng):
    slots, right = [token for token in model.clones if token in TOKENS], 0
    for _ in range(prompts):
        name = rng.choice(list(OPERATIONS))
        items = draw(lines, name, rng.choice(LENGTHS), rng)
        prompt = [name, *items, "="]
        right += list(cscg.rebind(model, prompt, slots=slots).complete(prompt, ".")) == OPERATIONS[name](
            items
        )
    return right / prompts


def main(seeds=3, prompts=200):
    scores = []
    for seed in range(seeds):
        rng = random.Random(seed)
        lines = training_set(rng)
        model = learn(lines, seed)
        new, moved = (accuracy(model, lines, draw, prompts, rng) for draw in (new_tokens, moved_tokens))
        print(
            f"seed {seed}: {model.size} clones; new tokens {new:.1%}, known tokens in new places {moved:.1%}"
        )
        scores += [new, moved]
    return min(scores) >= TARGET


if __name__ == "__main__":
    sys.exit(0 if main() else "a target was missed")
