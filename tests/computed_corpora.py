"""Small corpora whose outputs are computed. Each function draws one pair."""

from random import Random

from mirage.bundled.corpora import number_name

PREFIXES = {"kilo": "k", "milli": "m", "mega": "M", "nano": "n", "giga": "G", "centi": "c"}
UNITS = {"gram": "g", "watt": "W", "liter": "L", "volt": "V", "joule": "J", "hertz": "Hz", "tesla": "T"}
GERMAN_DIGITS = ["ein", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun"]
TABLES = {
    "spin": dict(zip("abcdef", "cfadbe", strict=True)),
    "flip": dict(zip("abcdef", "edfbac", strict=True)),
    "hop": dict(zip("abcdef", "bcefda", strict=True)),
}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}


def split(draw, examples, new=40):
    """Pairs to learn from, and pairs with other commands."""
    random, pairs = Random(0), {}
    while len(pairs) < examples + new:
        pairs.setdefault(*draw(random))
    return list(pairs.items())[:examples], list(pairs.items())[examples:]


def word(random):
    return "".join(
        random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(random.randint(2, 4))
    )


def repetition(random):
    action, count = random.choice(["bow", "wave", "spin", "hop", "clap"]), random.randint(1, 12)
    return f"repeat {action} {count} times", " ".join([action.upper()] * count)


def clock(random):
    seconds = random.randrange(3600)
    return f"{seconds} seconds", f"{seconds // 60:02}:{seconds % 60:02}"


def price(random):
    cents = random.randrange(10 ** random.randint(2, 8))
    return f"{cents} cents", f"${cents // 100:,}.{cents % 100:02}"


def listed_name(random):
    first, last = word(random).title(), word(random).title()
    return f"{first} {last}", f"{last}, {first[0]}."


def camel_case(random):
    first, second = word(random), word(random)
    return f"{first}_{second}", first + second.capitalize()


def unit_symbol(random):
    prefix, unit = random.choice(["", *PREFIXES]), random.choice(list(UNITS))
    return prefix + unit, PREFIXES.get(prefix, "") + UNITS[unit]


def german(random):
    units = ["", *GERMAN_DIGITS]
    tens = ["zwanzig", "dreißig", "vierzig", "fünfzig", "sechzig", "siebzig", "achtzig", "neunzig"]
    hundreds, ten, unit = random.choice([0, random.randint(1, 9)]), random.randrange(8), random.randrange(10)
    name = f"{units[hundreds]}hundert" * bool(hundreds) + f"{units[unit]}und" * bool(unit) + tens[ten]
    return name, str(100 * hundreds + 10 * (ten + 2) + unit)


def lookups(random):
    """The key, and what each table in turn makes of it."""
    values, names = [random.choice("abcdef")], random.choices(list(TABLES), k=random.randint(1, 3))
    for name in names:
        values.append(TABLES[name][values[-1]])
    return " ".join([values[0], *names]), " ".join(values)


def ordinal(random):
    number = random.randint(1, 99)
    *start, last = number_name(number).split()
    last = _ORDINALS.get(last) or last.replace("ty", "tie") + "th"
    return " ".join([*start, last]), f"{number}{last[-2:]}"


def spelled(random):
    number = random.randrange(1, 10 ** random.randint(2, 4))
    return str(number), number_name(number)
