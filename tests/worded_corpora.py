"""Corpora in the manner of commands that people write. Each function draws one pair."""

import json
import random

KINDS = {"city": ("cities", "towns"), "river": ("rivers", "streams"), "lake": ("lakes", "ponds")}
RELATIONS = {"near": ("near", "beside"), "north_of": ("above",), "inside": ("in", "within")}
PLACES = ("ohio", "utah", "texas", "maine")
OPENINGS = ("", "show", "show me", "list", "what are", "please list")

TITLE_WORDS = (
    "Blue",
    "Moon",
    "River",
    "Night",
    "Train",
    "Gold",
    "Rain",
    "Fire",
    "Road",
    "Home",
    "Wild",
    "Star",
)
ROOMS = ("kitchen", "hall", "attic", "garage", "cellar", "porch", "study")
COLOURS = ("red", "green", "blue", "amber", "white", "pink")


def corpus(draw, count, seed=0):
    """So many pairs with different commands."""
    rng, pairs = random.Random(seed), {}
    while len(pairs) < count:
        command, output = draw(rng)
        pairs[" ".join(command.split())] = output
    return list(pairs.items())


def split(draw, count, tested=50):
    pairs = corpus(draw, count + tested)
    return pairs[:count], pairs[count:]


def rare_word(rng):
    return "".join(rng.choice("bdfgklmpvz") + rng.choice("aeiou") for _ in range(3))


def loosely(rng, command):
    """With an opening, and now and then a word that no other command has."""
    return f"{rng.choice(OPENINGS)} {rare_word(rng) if rng.random() < 0.2 else ''} {command}"


def phrase(rng, depth):
    if not depth:
        place = rng.choice(PLACES)
        return place, place.upper()
    kind, relation = rng.choice(list(KINDS)), rng.choice(list(RELATIONS))
    words, term = phrase(rng, depth - 1)
    said = f"{rng.choice(['', 'the'])} {rng.choice(KINDS[kind])} {rng.choice(RELATIONS[relation])} {words}"
    return said, f"{kind}({relation}({term}))"


def question(rng, depths=(1, 1, 2)):
    """`show me the towns beside ohio` gives `answer(city(near(OHIO)))`."""
    words, term = phrase(rng, rng.choice(depths))
    return loosely(rng, words), f"answer({term})"


def title(rng, extra=()):
    words = [*rng.sample(TITLE_WORDS, rng.randint(1, 2)), rare_word(rng).title()]
    if extra and rng.random() < 0.3:
        words.insert(rng.randint(1, len(words) - 1), rng.choice(extra))
    return " ".join(words)


def song(rng):
    """A title may hold `play` or `on`."""
    name, room = title(rng, ("play", "on")), rng.choice(ROOMS)
    if rng.random() < 0.3:
        return loosely(rng, f"{rng.choice(['queue', 'add'])} {name}"), f'queue("{name}")'
    return loosely(rng, f"{rng.choice(['play', 'start'])} {name} on {room}"), f'play("{name}", {room})'


def errand(rng):
    """Strictly worded, so that levels explain it by joining words one by one."""
    verb, head = rng.choice([("bake", "make"), ("visit", "go"), ("call", "dial")])
    text = " ".join(rng.sample(TITLE_WORDS + ROOMS + COLOURS, rng.randint(1, 3)))
    return f"{verb} {text}", f"{head}({text})"


def light(rng):
    """Any of three arguments, said in any order and always written in one."""
    values = {"room": rng.choice(ROOMS), "colour": rng.choice(COLOURS), "level": rng.randint(1, 99)}
    wordings = {"room": "in the {}", "colour": "coloured {}", "level": "at {} percent"}
    names = rng.sample(list(values), rng.randint(1, 3))
    said = " ".join(wordings[name].format(values[name]) for name in names)
    written = ", ".join(f"{name}={value}" for name, value in values.items() if name in names)
    return loosely(rng, f"{rng.choice(['lights', 'lamps'])} {said}"), f"light({written})"


def note(rng, extra=()):
    text, count = title(rng, extra), rng.randint(1, 99)
    if rng.random() < 0.5:
        return loosely(rng, f"{rng.choice(['note', 'write'])} {text}"), json.dumps(
            {"do": "note", "text": text}
        )
    return loosely(rng, f"order {count} of {text}"), json.dumps({"do": "buy", "item": text, "count": count})


def pattern(rng):
    """A regular expression, in which no bracket shows what `.*` applies to."""
    classes = {"digit": "[0-9]", "vowel": "[AEIOU]", "letter": "[a-z]", "capital": "[A-Z]"}
    (first, a), (second, b) = rng.sample(sorted(classes.items()), 2)
    words, inner = rng.choice(
        [
            (first, a),
            (f"{first} or {second}", f"({a}|{b})"),
            (f"{first} repeated", f"({a})+"),
            (f"no {first}", f"~({a})"),
        ]
    )
    said, written = rng.choice(
        [
            ("only {}", "{}"),
            ("starting with {}", "{}.*"),
            ("ending with {}", ".*{}"),
            ("containing {}", ".*{}.*"),
        ]
    )
    return loosely(rng, f"lines {said.format(words)}"), written.format(inner)


def mislabelled(pairs):
    """With every sixth output wrong. No grammar then fits nearly all, so no time goes on a search for levels."""
    return [(command, pairs[n - 1][1] if n % 6 == 5 else output) for n, (command, output) in enumerate(pairs)]


def mistakes(grammar, pairs):
    answers = grammar.solve_many([command for command, _ in pairs])
    return [(*pair, answer) for pair, answer in zip(pairs, answers, strict=True) if answer != pair[1]]
