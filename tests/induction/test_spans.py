"""Learning marks around the spans that cues find."""

import random

import pytest

import mirage
from mirage.parsing.inversion import Inverter

NAMES = [a + b for a in ("Al", "Bo", "Cy", "Di", "Ed", "Flo") for b in ("ra", "nd", "lia", "mon", "tt")]
CITIES = ["Paris", "Rome", "Oslo", "Lima", "Bern", "Kyiv", "Riga", "Doha"]
FRAMES = [
    "{who} moved to {city} last year.",
    "We met {who} at the station, and then left.",
    "Did you tell {who} about the trip to {city}?",
    "The office in {city} is closed on Monday.",
    "Please send the report to {who} by noon.",
    "Nobody knows why the train was late.",
]


def corpus(who, city, whole="{}"):
    draw = random.Random(0)
    for frame in FRAMES * 8:
        name, place = " ".join(draw.sample(NAMES, draw.randint(1, 2))), draw.choice(CITIES)
        yield (
            frame.format(who=name, city=place),
            whole.format(frame.format(who=who(name), city=city.format(place))),
        )


@pytest.mark.parametrize(
    ("who", "city"),
    [("[{}](person)", "[{}](city)"), ("<p>{}</p>", '<at is="city">{}</at>'), ("[NAME]", "<CITY>")],
)
def test_spans_are_marked_or_replaced_and_all_else_stays(who, city):
    grammar = mirage.Grammar.parse(str(mirage.induce(list(corpus(who.format, city))).grammar))
    wanted = f"We met {who.format('Zoe Quinn')} at the  office in {city.format('Porto')}."
    assert grammar.solve("We met Zoe Quinn at the  office in Porto.") == wanted
    assert len(grammar.records.in_place[0].members) == 2


def test_marks_nest_under_a_head_and_are_undone():
    def who(name):
        first, _, last = name.partition(" ")
        return f"[WHO {first} [LAST {last} ] ]" if last else f"[WHO {first} ]"

    grammar = mirage.induce(list(corpus(who, "[AT {} ]", "[S {} ]"))).grammar
    output = "[S [WHO Zoe [LAST Quinn ] ] moved to [AT Porto ] last year. ]"
    assert grammar.solve_many(["Zoe Quinn moved to Porto last year.", "We ] left."]) == [output, None]
    assert Inverter(grammar).invert(output).commands == ("Zoe Quinn moved to Porto last year.",)
