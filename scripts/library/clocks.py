"""The readers `clock` and `time`, with CLDR's names for the periods of the day."""

from collections.abc import Iterator

from scripts.library.languages import Language
from scripts.library.number_writers import NUMBERING, spelled
from scripts.library.schema import Schema, naming, plain, refusing, table, unambiguous

_DAY, _HALF_DAY = 1440, 720  # minutes
_WINDOWS = {"am": 0, "pm": 720, "noon": 360, "midnight": 1080}
_CLOCK = """\
use number

phrases
  # Inside this file a time is a count of minutes. A period is the start of the twelve hours that lie around it.
  $t:placed|marked -> ${clock($t)}
  $t:digital ":" $s:sixty -> ${clock($t)}:${pad($s, 2)}

  $t:digital -> $t : marked
  $t:marked|hour -> $t : dial
  $h<digits> ":" $m:sixty -> ${within($h, 0, 23) * 60 + $m} : digital
  $h:number -> ${within(whole($h), 0, 23) * 60} : hour
  $m:number -> ${within(whole($m), 0, 59) + 0} : minutes
  $m<digits> -> ${within(two_digits($m), 0, 59) + 0} : sixty
"""
_WITH_PERIOD = """\
  {before}$t:dial{after} -> ${{within(($t - $p) % 1440, 0, 719) + $p}} : placed
  {before}$t:dial{after} -> ${{(within($t, 60, 779) - $p) % 720 + $p}} : placed
  {before}$t:digital ":" $s:sixty{after} -> ${{clock((within($t, 0, 779) - $p) % 720 + $p)}}:${{pad($s, 2)}}
"""
_TIME = """\
use clock
use number

phrases
  $t:clock -> $t
  $h:number -> ${pad(within(whole($h), 0, 23), 2)}:00
"""
_WHOLE = table("whole", [("$n if $n % 1 == 0", "${$n + 0}")])


def _rules(language: Language) -> dict[str, list[dict[str, int]]]:
    """When each period of the day is, in seconds."""
    return dict(language.locale.day_period_rules.get(None, {}))


def _window(language: Language, period: str) -> int:
    """The start of the twelve hours that have the period in their middle. A morning's start by one o'clock."""
    if period in _WINDOWS:
        return _WINDOWS[period]
    rules = _rules(language)[period]
    start, stop = rules[0]["from"] // 60, rules[0]["before"] // 60
    window = start + (stop - start) % _DAY // 2 - _HALF_DAY // 2
    return int(min(window, 60) if period.startswith("morning") else window) % _DAY


def _period_names(language: Language, context: str, period: str) -> list[str]:
    widths = language.locale.day_periods[context]
    return [widths[width][period] for width in ("abbreviated", "wide") if period in widths[width]]


def _clock(language: Language) -> Schema:
    periods = ["am", "pm", *sorted(_rules(language))]
    names = {period: _period_names(language, "format", period) for period in periods}
    for half in ("am", "pm"):
        names[half] += [half, *(name.replace(" ", "") for name in map(plain, names[half]))]
    skeletons = language.locale.datetime_skeletons
    orders = sorted({skeletons[skeleton].pattern[0] in "aB" for skeleton in ("hm", "Bhm")})
    lines = _CLOCK.splitlines()
    for is_first in orders:
        sides = {"before": "$p:period " * is_first, "after": " $p:period" * (not is_first)}
        lines += ["", *_WITH_PERIOD.format(**sides).splitlines()]
    lines.append("")
    for period, texts in unambiguous(names).items():
        lines += naming(texts, _window(language, period), "period")
    for period, minutes in (("noon", _HALF_DAY), ("midnight", 0)):
        if period in periods:
            alone = _period_names(language, "stand-alone", period) or names[period]
            lines += naming(alone, minutes, "marked")
    lines += [*language.more_rules("clock"), *_WHOLE, *table("two_digits", [("$d if length($d) == 2", "$d")])]
    if "before_hour" in language.rules.get("clock", ""):  # on a dial, twelve comes before one
        lines += table("before_hour", [(60, "720"), ("$t", "${($t - 60) % 1440}")])
    lines += table("clock", [("$t", "${pad($t % 1440 // 60, 2)}:${pad($t % 60, 2)}")])

    examples = [("7:30", "07:30"), ("19:05", "19:05"), ("0:00", "00:00"), ("23:10:05", "23:10:05")]
    for said, half, time in (
        ("7:30", "pm", "19:30"),
        ("12:05", "am", "00:05"),
        ("8:52:07", "pm", "20:52:07"),
    ):
        name = plain(names[half][0])
        examples.append((f"{name} {said}" if orders[-1] else f"{said} {name}", time))
    examples += [*language.more_examples("clock"), *refusing("7", "25:00", "7:60", "7:5")]
    return Schema("clock", "A time of day that is no mere number, on the 24-hour clock", lines, examples)


def _time(language: Language) -> Schema:
    examples = [(text, f"{int(hour):02}:00") for hour, text in spelled(language, NUMBERING, (7, 11, 21))]
    examples += [("7", "07:00"), ("19", "19:00"), ("7:30", "07:30"), ("23:10:05", "23:10:05")]
    examples += refusing("25", f"7{language.symbol('decimal')}5", "-3")
    return Schema(
        "time",
        "A time of day, even a bare hour, on the 24-hour clock",
        [*_TIME.splitlines(), *_WHOLE],
        examples,
    )


def clocks(language: Language) -> Iterator[Schema]:
    yield from (_clock(language), _time(language))
