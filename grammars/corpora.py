"""The bundled corpora, from their definitions. `python -m mirage.bundled.corpora` writes them again."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from random import Random

from mirage.files import write_text

Pair = tuple[str, str]


def scan() -> list[Pair]:
    """All 20,910 commands of SCAN, as Lake and Baroni (2018) define it, the shortest first."""
    clauses = [
        (phrase + adverb, " ".join(actions * times))
        for phrase, actions in _scan_phrases()
        for adverb, times in (("", 1), (" twice", 2), (" thrice", 3))
    ]
    pairs = list(clauses)
    for (first, first_actions), (second, second_actions) in product(clauses, repeat=2):
        pairs.append((f"{first} and {second}", f"{first_actions} {second_actions}"))
        pairs.append((f"{first} after {second}", f"{second_actions} {first_actions}"))
    return sorted(pairs, key=_length)


def _scan_phrases() -> Iterator[tuple[str, list[str]]]:
    verbs = {verb: [f"I_{verb.upper()}"] for verb in ("walk", "look", "run", "jump")}
    yield from verbs.items()
    verbs["turn"] = []  # never stands alone
    for (verb, action), direction in product(verbs.items(), ("left", "right")):
        turn = f"I_TURN_{direction.upper()}"
        yield f"{verb} {direction}", [turn, *action]
        yield f"{verb} opposite {direction}", [turn, turn, *action]
        yield f"{verb} around {direction}", [turn, *action] * 4


def puzzle() -> list[Pair]:
    """Four words for shapes and three for operations, which bind in this order, the tightest first.

    `x snib` is x x;  `x tavo y` is y x y;  `x quen y` is y x.
    """
    shapes = {"mib": "STAR", "zorp": "MOON", "kell": "SUN", "pon": "CLOUD"}

    def meaning(command: str) -> str:
        if " quen " in command:
            x, y = map(meaning, command.split(" quen "))
            return f"{y} {x}"
        if " tavo " in command:
            x, y = map(meaning, command.split(" tavo "))
            return f"{y} {x} {y}"
        if command.endswith(" snib"):
            x = meaning(command.removesuffix(" snib"))
            return f"{x} {x}"
        return shapes[command]

    commands = [
        *shapes,
        "mib snib",
        "kell snib",
        "mib tavo zorp",
        "zorp tavo kell",
        "kell quen mib",
        "mib quen zorp",
        "zorp tavo kell snib",
        "pon quen zorp snib",
        "mib tavo kell quen zorp",
        "zorp quen kell tavo mib",
    ]
    return [(command, meaning(command)) for command in commands]


_ROOMS = ("kitchen", "bedroom", "hall", "garage", "office")
_LEVELS = {"low": "25", "medium": "50", "high": "100"}
_ACTIONS = {  # what is said: the call, and the devices that take it
    "turn on": ("ON", ("light", "fan", "heater", "radio")),
    "turn off": ("OFF", ("light", "fan", "heater", "radio")),
    "open": ("OPEN", ("door", "window", "blinds")),
    "close": ("CLOSE", ("door", "window", "blinds")),
    "lock": ("LOCK", ("door", "window")),
    "unlock": ("UNLOCK", ("door", "window")),
    "flash": ("FLASH", ("light",)),
}


def home() -> list[Pair]:
    """Spoken commands and their device calls: a seeded sample of 300, the shortest first.

    turn on the kitchen light then lock the door  ->  ON KITCHEN LIGHT ; LOCK DOOR
    """
    random = Random(0)
    pairs: dict[str, str] = {}
    while len(pairs) < 300:
        command, calls = _home_request(random)
        pairs[command] = calls
    return sorted(pairs.items(), key=_length)


def _home_request(random: Random) -> Pair:
    said, calls = _home_order(random)
    if random.random() < 0.5:
        return said, calls
    more, more_calls = _home_order(random)
    if random.random() < 0.6:
        return f"{said} then {more}", f"{calls} ; {more_calls}"
    return f"{said} but first {more}", f"{more_calls} ; {calls}"


def _home_order(random: Random) -> Pair:
    if random.random() < 0.2:
        device, name = _home_device(random, ("light", "fan", "heater", "radio"))
        level = random.choice(list(_LEVELS))
        return f"set {device} to {level}", f"SET {name} {_LEVELS[level]}"
    verb = random.choice(list(_ACTIONS))
    call, devices = _ACTIONS[verb]
    device, name = _home_device(random, devices)
    if verb == "flash" and random.random() < 0.7:
        return f"{verb} {device} twice", f"{call} {name} ; {call} {name}"
    return f"{verb} {device}", f"{call} {name}"


def _home_device(random: Random, devices: tuple[str, ...]) -> Pair:
    device = random.choice(devices)
    if random.random() < 0.6:
        device = f"{random.choice(_ROOMS)} {device}"
    return f"the {device}", device.upper()


_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600}


def timers() -> list[Pair]:
    """Spoken timers and their calls, in seconds: a seeded sample of 150, the shortest first.

    set a timer for twenty two minutes  ->  timer(1320)
    """
    random = Random(0)
    pairs: dict[str, str] = {}
    while len(pairs) < 150:
        said, call = random.choice([("set a timer for", "timer"), ("remind me in", "remind")])
        count, unit = random.randint(2, random.choice([20, 99])), random.choice(list(_SECONDS))
        pairs[f"{said} {number_name(count)} {unit}"] = f"{call}({count * _SECONDS[unit]})"
    return sorted(pairs.items(), key=_length)


def prices() -> list[Pair]:
    """Sentences with spoken amounts, and the same as they are written: a seeded sample of 80, the shortest first.

    We paid fifty euros at the counter.  ->  We paid €50 at the counter.
    """
    random = Random(0)
    starts = ("We paid", "The two of us saved", "One of them lent me", "It costs", "She asked for")
    ends = ("", " at the counter", " for three nights", " in one go", " before tax")
    pairs: dict[str, str] = {}
    while len(pairs) < 80:
        (name, sign), whole = random.choice([("euros", "€"), ("dollars", "$")]), random.randint(2, 999)
        cents = random.choice([0, 0, random.randint(2, 9), random.randint(10, 99)])
        said = f"{number_name(whole)} {name}" + f" and {number_name(cents)} cents" * bool(cents)
        start, end = random.choice(starts), random.choice(ends)
        pairs[f"{start} {said}{end}."] = f"{start} {sign}{whole}" + f".{cents:02}" * bool(cents) + f"{end}."
    return sorted(pairs.items(), key=_length)


def number_name(number: int) -> str:
    """In English, below a million."""
    if number < 20:
        return _SMALL[number]
    scale, word = (1000, "thousand") if number >= 1000 else (100, "hundred") if number >= 100 else (10, "")
    count, rest = divmod(number, scale)
    head = f"{number_name(count)} {word}" if word else _TENS[count - 2]
    return f"{head} {number_name(rest)}" if rest else head


def _length(pair: Pair) -> int:
    return len(pair[0].split())


CORPORA: dict[str, Callable[[], list[Pair]]] = {
    "scan": scan,
    "puzzle": puzzle,
    "home": home,
    "timers": timers,
    "prices": prices,
}

if __name__ == "__main__":
    for name, pairs in CORPORA.items():
        write_text(Path(__file__).with_name(f"{name}.tsv"), "".join(f"{a}\t{b}\n" for a, b in pairs()))
