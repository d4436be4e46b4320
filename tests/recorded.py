"""Grammars of records: written cases for the conformance suite, and random ones."""

import random
from functools import cache

from mirage import Grammar
from mirage.grammar.record_cues import hashed

REFUSED = None
V3 = "mirage-grammar 3\ntokens runs\n"
ORDERS = (
    V3
    + """ignore-case
copies escape json
apart key

records
  order -> {"order": [$items]$extras}   @weight 1
  stop -> {"stop": true}
list items  @between ", " @as-said
  | {"item": "$item", "count": $count}   @each @starts count
list extras  @opens ", " @between ", "
  | "day": "$day"
  | "key": "${upper($key)}"
implied
  count -> 1  @weight 5
weighted
  $x<number>:number -> $x : count                   @weight 2
  $x<number>:number dozen -> ${12 * $x} : count     @weight 4
  (tea|teas) -> tea : item                          @weight 2
  of $x<words> -> $x : item                         @weight 2
  on $d<digits> $m:month -> $m-${pad($d, 2)} : day  @weight 5
  $x<word> please -> $x : key                       @weight 1
cues
  anywhere stop  stop 3
  inside item  <a> 0.1  <.> 0.1  and -5  on -5  please -5  <9> -5
  follows item  count 1

grammar month
  ignore-case
  primitives
    may -> 05
    june -> 06
grammar number
  values integer
  primitives
    two -> 2
    twenty -> 20
  level left
    $x $y -> $x + $y
"""
)
ONE = V3 + "records\n r -> f($a)\nweighted\n "
ALL = V3 + 'records\n r -> [$all]\nlist all @between "," @as-said\n | a=$a @each\n | b=$b @each\nweighted\n '
EITHER = ALL + "x -> 1 : a @weight 1\n x -> 2 : b @weight 0.5\ncues\n "

SIZED = (
    V3
    + """records
  r -> $all
list all @between ";"
  | $item$more  @each @starts next
list more @opens "/"
  | $size
implied
  size -> M  @if item tea cola
weighted
  tea -> tea : item  @weight 1
  bun -> bun : item  @weight 1
  big -> L : size    @weight 1
  and -> : next      @weight 1
"""
)

CASES = [
    (
        "a list in place keeps the text between its members, which nest",
        """mirage-grammar 3
tokens runs
copies refuse bare []
apart owner
records
  all -> [GO $text ]
list text  @in-place
  | [TO $place ]
  | $secret
  | [OF $owner ]  @within place
weighted
  to $x<words> now -> $x : place  @weight 1
  $x<digits> -> <N> : secret  @weight 1
  my -> my : owner  @weight 1
""",
        ("Take my  bus 12, to my house now!", "[GO Take my  bus <N>, to [TO [OF my ] house ] now! ]"),
        ("a ] b", None),
    ),
    (
        "records: a default may depend on a field that is missing",
        SIZED.replace('"/"\n  | $size', '"/"\n  | $size\n  | $hot').replace("if item tea cola", "unless hot")
        + "  hot -> H : hot  @weight 1",
        ("bun and hot tea", "bun/M;tea/H"),
    ),
    (
        "records: a list with no member writes its text for that",
        SIZED.replace('"/"', '"/" @otherwise "!"'),
        ("bun and big bun", "bun!;bun/L"),
    ),
    (
        "records: a word may divide items, and a default may depend on its item",
        SIZED,
        ("bun tea", "bun;tea/M"),
        ("bun big tea", "bun/L;tea/M"),
        ("bun and big tea", "bun;tea/L"),
        ("bun and big", REFUSED),
    ),
    (
        "records: fields come in any order, and other words are passed over",
        ORDERS,
        ("send two teas on 3 June", '{"order": [{"item": "tea", "count": 2}], "day": "06-03"}'),
        ("On 3 june, I want 2 TEAS", '{"order": [{"item": "tea", "count": 2}], "day": "06-03"}'),
        (["twenty", "two", "dozen", "teas"], '{"order": [{"item": "tea", "count": 264}]}'),
        ("nothing", '{"order": []}'),
        ("stop the tea", '{"stop": true}'),
        ("", REFUSED),
        ("tea " * 1025, REFUSED),
    ),
    (
        "records: an item ends where a field comes again or starts one, and may have an implied value",
        ORDERS,
        ("2 teas tea", '{"order": [{"item": "tea", "count": 2}, {"item": "tea", "count": 1}]}'),
        ("tea 2 teas", '{"order": [{"item": "tea", "count": 1}, {"item": "tea", "count": 2}]}'),
    ),
    (
        "records: free text keeps its spacing and is escaped, and a word may also serve a field that is apart",
        ORDERS,
        ('of semi-"dry" wine', '{"order": [{"item": "semi-\\"dry\\" wine", "count": 1}]}'),
        ("of red wine please", '{"order": [{"item": "red wine", "count": 1}], "key": "WINE"}'),
    ),
    (
        "records: a field that a head names is required, and its first value counts",
        ONE + "$x<digits> -> $x : a @weight 1",
        ("no7or8", "f(7)"),
        ("none", REFUSED),
    ),
    (
        "records: a number or a word may be several tokens",
        ALL + "$x<number> -> $x : a @weight 1\n by $x<word> -> $x : b @weight 1\ncues\n inside b  <a> 0.1",
        ("-1,200.50 by o'neil-smith now", "[a=-1200.50,b=o'neil-smith]"),
        ("3-4", "[a=3,a=4]"),
    ),
    (
        "records: the next head is tried if one lacks a field, unless it is far behind",
        V3 + "records\n p -> P($a) @weight 2\n q -> Q\nweighted\n x -> 1 : a @weight 1\n"
        'cues\n anywhere P  surely 4\n anywhere q  "<start> no" 3',
        ("x", "P(1)"),
        ("y", "Q"),
        ("surely y", REFUSED),
        ("no x", "Q"),
        ("x no", "P(1)"),
    ),
    (
        "records: a list has its own order, and one of lists is written if they have members",
        V3 + 'records\n r -> f($outer)\nlist outer @between "; "\n | b=$b\n | ($inner)\n | <$inner> @always\n'
        " | end\nlist inner\n | $a @each\nweighted\n x -> 1 : a @weight 1\n y -> 2 : b @weight 1",
        ("x x y", "f(b=2; (1 1); <1 1>; end)"),
        ("z", "f(<>; end)"),
    ),
    (
        "records: an implied value needs a score above 0, and gives way to a rule",
        V3 + "records\n r -> f($a)\nimplied\n a -> on\n a -> off @weight -1\nweighted\n"
        " $x<digits> -> $x : a @weight 1\ncues\n anywhere a=on  lit 1\n anywhere a=off  dark 3",
        ("lit", "f(on)"),
        ("lit dark", "f(off)"),
        ("dark 5", "f(5)"),
        ("dim", REFUSED),
    ),
    ("records: cues before", EITHER + "before b  p 1\n two-before b  q 1\n earlier b  r 1",
     ("x", "[a=1]"), ("p x", "[b=2]"), ("q . x", "[b=2]"), ("r . . . . x", "[b=2]"), ("r . . . . . x", "[a=1]")),
    ("records: cues after", EITHER + "after b  <joined> 1\n two-after b  q 1\n later b  r 1",
     ("x 1", "[a=1]"), ("x1", "[b=2]"), ("x . q", "[b=2]"), ("x . . r", "[b=2]")),
    ("records: a field follows another", EITHER + "follows b  a 1", ("x", "[a=1]"), ("x so x", "[a=1,b=2]")),
    ("records: a field suits a head", EITHER + 'anywhere b  "<head r>" 1', ("x", "[b=2]")),
    (
        "records: ties go to the first head and the first rule, and a rule that scores below 0 is not taken",
        V3 + "records\n p -> P$all\n q -> Q\nlist all\n | $a @each\nweighted\n"
        " x -> 1 : a @weight 1\n x -> 2 : a @weight 1\n y -> 3 : a @weight -0.01",
        ("x", "P1"),
        ("y x", "P1"),
    ),
    (
        "records: a rule that has no value leaves no answer",
        ONE + "$x<digits> -> ${6 / $x} : a @weight 1",
        ("3", "f(2)"),
        ("0", REFUSED),
    ),
]  # fmt: skip

FIELDS, HEADS = ("p", "q", "r"), ("h", "g")
WORDS = ("a", "b", "B", "Dance", "7", "12", "-", ".", "one")
KEYS = ("a", "b", "7", "one", "<a>", "<Aa>", "<9>", "<99>", "<.>", "~nce", "<start>", "<end>", "<joined>")
KEYS += (hashed("b"), "<new>")
ROLES = ("first", "inside", "last", "before", "two-before", "earlier", "after", "two-after", "later")
SLOTS = ("<digits>", "<number>", "<word>", ":n", "<digits>:n")


def random_text(rng):
    """Weights are few and whole, so that ties are common."""

    def weight():
        return rng.choice((-1, 0, 1, 1, 2))

    def rule(field):
        names, shapes = (
            iter("xyz"),
            iter(rng.sample([*SLOTS, "<words>", "<words>"][: rng.choice((5, 6, 6))], 3)),
        )
        items = [
            rng.choice(WORDS) if rng.random() < 0.5 else f"${next(names)}{next(shapes)}"
            for _ in range(rng.choice((1, 1, 2, 3)))
        ]
        value = [item[:2] for item in items if item[0] == "$"] + [str(rng.randrange(9))] * rng.randrange(2)
        return f" {' '.join(items)} -> {'+'.join(value) or 'v'} : {field} @weight {weight()}"

    def cues(role, target, keys):
        return f" {role} {target} " + " ".join(f"{key} {weight()}" for key in rng.sample(keys, 2))

    lines = [
        V3 + rng.choice(("", "ignore-case")),
        rng.choice(("", "", "apart r", "apart q\napart r")),
        "records",
    ]
    lines += [
        f" h -> H($all) @weight {weight()}",
        f" g -> G($p) @weight {weight()}",
        'list all @between "," @as-said',
    ]
    lines += [f" | {field}=${field} @each" for field in FIELDS]
    lines += ["implied", *(f" p -> {value} @weight {weight()}" for value in "uv"), "weighted"]
    lines += [rule(field) for field in (*FIELDS, *rng.choices(FIELDS, k=3))]
    lines += [" $x<words> -> $x : q"] * rng.randrange(2) + ["cues"]
    lines += [cues(rng.choice(ROLES), rng.choice((*FIELDS, '"q=$x"', "*", "*p")), KEYS) for _ in range(6)]
    lines += [cues("follows", rng.choice((*FIELDS, "<end>")), (*FIELDS, "<start>")) for _ in range(2)]
    anywhere = ("a", "b", "danc~", hashed("one"), "<9>", '"<start> a"', '"a b"', '"<head h>"', '"<head g>"')
    lines += [cues("anywhere", target, anywhere) for target in rng.sample((*HEADS, "H", "p=u", *FIELDS), 4)]
    return "\n".join([*lines, "grammar n", "primitives", " one -> 1", " one one -> 11", " a b -> 2"])


@cache
def random_case(seed):
    """A random grammar, and commands of its words, with and without spaces between them."""
    rng = random.Random(seed)
    grammar = Grammar.parse(random_text(rng))
    commands = [
        "".join(word + rng.choice(("", " ", " ", " ")) for word in rng.choices(WORDS, k=rng.randint(1, 7)))
        for _ in range(8)
    ]
    return grammar, commands
