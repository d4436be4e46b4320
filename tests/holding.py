"""A grammar for each way of holding a sub-grammar, with commands and their outputs. None is for a refusal."""

from functools import cache

from mirage import Grammar

V3 = "mirage-grammar 3\n"
ROOMS = """grammar rooms
  phrases @listed
    Kitchen -> Kitchen
    Living Room -> Living Room
    Ann's den -> Ann's den
"""

RECORDS = """tokens runs
ignore-case
use en/number
copies refuse single '
records
  pay -> pay($amount$where)
list where  @opens ", "
  | '$room'
weighted
  $x<number>:number dollars -> $x : amount  @weight 2
  $x:rooms -> $x : room  @weight 2
"""
DATES = """tokens line
copy-through
use en/month
use en/weekday_name
table written
  $d -> ${weekday_name(date_part($d, "weekday"))} ${format_date($d, "%Y-%m-%d")}
table output
  $x -> ${written(date(read($x, month), "%d %m %Y"))}
"""
CALLS = """copy-through
use en/month
use en/number_name
level left
  due $x -> due(${month($x)})
  say $x -> ${number_name($x)}
"""
READS = """copy-through
use en/number
reads number
level left
  wait $x<number> minutes -> sleep(${$x * 60})
"""
WEIGHTED = """use en/number
reads number
weighted
  dim $x<words> to $y<number> -> dim(${rooms($x)}, $y)
skip
  please 0
"""
PHRASES = """use en/number
phrases
  $n:number $u:size [of] $r:rooms -> ${doubled($n * $u)} $r
  (pair|pairs) -> 2 : size
  (score|scores) -> 20 : size
table doubled
  $n -> ${within($n, 0, 1000) * 2}
"""

HOLDING = {
    "slots of records": (
        RECORDS + ROOMS,
        {
            "send ninety nine dollars to the living room": "pay(99, 'Living Room')",
            "12 dollars": "pay(12)",
            "2 ninety nine dollars": "pay(99)",
            "nineteen, ninety nine dollars": "pay(99)",
            "nineteen ninety nine dollars": None,
            "nineteen 99 dollars": None,
            "kitchen living room 5 dollars": None,
            "five dollars for ann's den": None,
        },
    ),
    "calls in a line program": (
        DATES,
        {
            "5 March 2021": "Friday 2021-03-05",
            "29 feb 2024": "Thursday 2024-02-29",
            "29 Feb 2023": None,
            "5 3 2021": "Friday 2021-03-05",
        },
    ),
    "calls in levels": (
        CALLS,
        {"due Sept": "due(9)", "say 121": "one hundred twenty-one", "due never": None},
    ),
    "reads with levels": (
        READS,
        {
            "wait seventy two minutes": "sleep(4320)",
            "wait 2 minutes": "sleep(120)",
            "wait some minutes": None,
        },
    ),
    "reads with weights": (
        WEIGHTED + ROOMS,
        {"please dim living room to forty": "dim(Living Room, 40)", "dim attic to 5": None},
    ),
    "phrases": (
        PHRASES + ROOMS,
        {
            "three score of kitchen": "120 Kitchen",
            "2 pairs living-room": "8 Living Room",
            "sixty score kitchen": None,
        },
    ),
}


@cache
def holding(way):
    return Grammar.parse(V3 + HOLDING[way][0])
