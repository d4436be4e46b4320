"""What a grammar means, as one table of cases that every solver must pass.

Only public names are used, so the suite holds whatever becomes of the modules behind them.
"""

import computing
import pytest
import recorded
import rewriting
import weighted
from solvers import REFUSED, SOLVERS, exported_answers

from mirage import Grammar, Solver

V1 = "mirage-grammar 1\n"
COPYING = V1 + "copy-through\n"
JOINED = "\nlevel left\n $x $y -> $x $y"
V2 = "mirage-grammar 2\ncopy-through\n"
WALKING = """mirage-grammar 1
primitives
  walk -> WALK
  jump -> JUMP
  right -> RIGHT
  turn ->
level left
  $x $d -> $d $x
level left
  $x twice -> $x $x
  $x once -> $x[0]
level left
  $x and $y -> $x $y
  $x after $y -> $y $x
"""
ARITHMETIC = """mirage-grammar 1
values integer
copy-through
brackets ( )
primitives
  a dozen -> 12
level left
  ( $x ) -> $x
level left
  $x squared -> $x * $x
  $x hundred $y -> 100 * $x + $y - 1
level left
  $x * $y -> $x * $y
level left
  $x + $y -> $x + $y
  $x - $y -> $x - $y
"""
LARGE = "1" + "0" * 2000

# Each case is a name, the whole text of a grammar, and then each (command, output).
CASES = [
    # Reading the command
    (
        "a command is text or tokens, and an output may be empty",
        WALKING,
        ("walk right twice after turn right", "RIGHT RIGHT WALK RIGHT WALK"),
        ("  jump \t twice ", "JUMP JUMP"),
        (["jump", "twice"], "JUMP JUMP"),
        ("turn", ""),
    ),
    (
        "anything but one item left is refused",
        WALKING,
        ("", REFUSED),
        ("twice", REFUSED),
        ("walk and", REFUSED),
        ("walk and and walk", REFUSED),
    ),
    ("an unknown word is refused", WALKING, ("fly", REFUSED), ("walk and fly", REFUSED), ("Walk", REFUSED)),
    ("two items are not an answer", V1 + "primitives\n a -> A", ("a", "A"), ("a a", REFUSED)),
    (
        "primitives match from the left, longest first",
        COPYING + "primitives\n a -> 1\n a b -> 2\n b c -> 3" + JOINED,
        ("a b c a", "2 c 1"),
        ("b c a b", "3 2"),
    ),
    (
        "a phrase may hold a modifier, and its words alone are unknown",
        V1 + "primitives\n salt and pepper -> SP\n oil -> O\nlevel left\n $x and $y -> $y $x",
        ("salt and pepper and oil", "O SP"),
        ("salt and oil", REFUSED),
    ),
    (
        "a modifier never copies through",
        COPYING + "level left\n f $x -> $x",
        ("f g", "g"),
        ("f", REFUSED),
        ("f f", REFUSED),
    ),
    # Choosing the step
    ("left", COPYING + "level left\n $x - $y -> ( $x $y )", ("a - b - c", "( ( a b ) c )")),
    ("right", COPYING + "level right\n $x - $y -> ( $x $y )", ("a - b - c", "( a ( b c ) )")),
    (
        "an earlier level applies first, wherever its match is",
        COPYING + "level left\n $x * $y -> ( $x $y )\nlevel left\n $x + $y -> [ $x $y ]",
        ("a + b * c", "[ a ( b c ) ]"),
        ("a * b + c", "[ ( a b ) c ]"),
    ),
    (
        "each step starts again from the first level",
        COPYING + "level left\n f $x -> F $x\nlevel left\n g $x -> G $x\n $x h -> ( $x )",
        ("f g a h", "( F G a )"),
    ),
    (
        "in a left level the first start wins, then the longest, then the first written",
        COPYING + "level left\n $x g -> G\n f $x -> 1\n f $x $y -> 2\n f $a $b -> 3",
        ("f a b", "2"),
        ("f a g", "G"),
    ),
    (
        "in a right level the last end wins, then the longest, then the first written",
        COPYING + "level right\n g $x -> G\n $x f -> 1\n $x $y f -> 2\n $a $b f -> 3",
        ("a b f", "2"),
        ("g a f", "G"),
    ),
    (
        "a step is never taken back",
        COPYING + "level left\n f $x -> 1\nlevel left\n f $x g -> 2",
        ("f a", "1"),
        ("f a g", REFUSED),
    ),
    (
        "a rule with no slots takes a modifier that earlier schemas leave",
        COPYING + "level left\n $x f -> $x $x\nlevel left\n f -> F" + JOINED,
        ("f a f", "F a a"),
    ),
    (
        "a pattern may have eight items",
        COPYING + "level left\n if $a $b then $c else $d $e -> $e $d $c $b $a",
        ("if 1 2 then 3 else 4 5", "5 4 3 2 1"),
    ),
    # Brackets
    (
        "the innermost brackets come before every level",
        COPYING + "brackets ( )\nbrackets [ ]\nlevel left\n $x - $y -> < $x $y >\n"
        "level left\n ( $x ) -> $x\n [ $x ] -> $x $x",
        ("a - ( b - c )", "< a < b c > >"),
        ("( a - [ b - ( c ) ] ) - d", "< < a < b c > < b c > > d >"),
        ("( a - b", REFUSED),
        ("a - b )", REFUSED),
        ("( a ]", REFUSED),
        ("( )", REFUSED),
    ),
    (
        "a bracketed span is reduced alone, brackets included",
        COPYING + "brackets ( )\nlevel left\n f ( $x ) -> F $x\n [ $x ] -> $x",
        ("[ a ]", "a"),
        ("f ( a )", REFUSED),
    ),
    # Templates
    (
        "a template repeats, drops and adds tokens",
        COPYING + "level left\n $x f $y -> $y AND $y\n drop $x ->",
        ("a f b", "b AND b"),
        ("drop a", ""),
    ),
    (
        "indices and slices are Python's, and one out of range gives nothing",
        COPYING
        + "level left\n $x $y -> $x $y\nlevel right\n ends $x -> $x[0] $x[-1]\n inner $x -> $x[1:-1]\n"
        " back $x -> $x[::-1]\n far $x -> $x[5] $x[-5] $x[::-2]\n odd $x -> $x[1:9:2]",
        ("ends a b c", "a c"),
        ("inner a b c d", "b c"),
        ("inner a", ""),
        ("ends inner a", ""),
        ("back a b c", "c b a"),
        ("far a b c", "c a"),
        ("odd a b c d", "b d"),
    ),
    (
        "a slice counts tokens, not words or characters",
        V1 + 'primitives\n city -> "New York" NY\nlevel left\n first $x -> $x[0]',
        ("first city", "New York"),
    ),
    (
        "a quoted token is only a token",
        COPYING + 'level left\n "$x" $x "->" -> "@end" $x "$x" "->" "#" ":" "\\"" `a` a$b {0}',
        ("$x a ->", '@end a $x -> # : " `a` a$b {0}'),
    ),
    ("an empty token is joined like any other", V1 + 'primitives\n a -> A "" B', ("a", "A  B")),
    (
        "integer templates are sums of products",
        ARITHMETIC,
        ("1 + 2 * ( 3 + 4 )", "15"),
        ("10 - 3 - a dozen", "-5"),
        ("3 hundred 8", "307"),
        ("-3 squared", "9"),
    ),
    (
        "integers never wrap",
        ARITHMETIC,
        ("4294967296 * 4294967296 * 3 - 1", str(3 * 2**64 - 1)),
        ("9223372036854775807 + 1", str(2**63)),
        (f"{10**30} + 1", str(10**30 + 1)),
    ),
    (
        "with integer values only a numeral copies through",
        ARITHMETIC,
        ("007", "7"),
        ("1 + x", REFUSED),
        ("1.5", REFUSED),
    ),
    # Templates of format 2
    (
        "a template reads like its output",
        V2 + 'level left\n call $x -> {"intent": "call", "contact": "$x"}\n $x + $y -> add($x, $y)',
        ("call Ann", '{"intent": "call", "contact": "Ann"}'),
        ("a + b + c", "add(add(a, b), c)"),
    ),
    (
        "slots touch text and each other",
        V2 + "level left\n $x many -> ${x}s\n $x with $y -> $x$y\n $x at $y -> ${x}[0] $x[$y] $y.$x",
        ("cat many", "cats"),
        ("a with b with c", "abc"),
        ("a at i", "a[0] a[i] i.a"),
    ),
    (
        "an empty value leaves one gap, which is tight if either side was",
        V2 + "primitives\n none ->\nlevel left\n f $x $y -> f($x $y)\n g $x -> a $x; b\n h $x -> a$x b\n"
        " i $x -> a $x b",
        ("f none none", "f()"),
        ("f none b", "f(b)"),
        ("f a none", "f(a)"),
        ("g none", "a; b"),
        ("h none", "ab"),
        ("i none", "a b"),
    ),
    (
        "glue that an empty value leaves at an end does not reach the next rule",
        V2 + "primitives\n none ->\nlevel left\n $x - $y -> $x-$y\n $x with $y -> $x$y" + JOINED,
        ("a none - none b", "a - b"),
        ("a none with none b", "a b"),
        ("none with none", ""),
    ),
    (
        "a slice counts tokens and not glue, and the gaps stay where they were",
        V2 + "level left\n $x + $y -> $x, $y\n f $x -> fn($x)\nlevel right\n back $x -> $x[::-1]\n"
        " ends $x -> $x[0] $x[-1]\n inner $x -> <$x[1:-1]>\n odd $x -> $x[::2]",
        ("back a + b", "b, a"),
        ("ends f a", "fn( )"),
        ("inner f a", "<a>"),
        ("inner a", "<>"),
        ("odd a + b + c", "a b c"),
        ("odd f a", "fn()"),
    ),
    (
        "a run of spaces or tabs is one space, unless the template is between backticks",
        V2 + 'level left\n f $x -> a   $x\tb  \n g $x -> ` a   $x\tb  `\n h $x -> $x${"\\n"}$x' + JOINED,
        ("f 1", "a 1 b"),
        ("g 1", " a   1\tb  "),
        ("0 g 1 2", "0  a   1\tb   2"),
        ("h 1", "1\n1"),
    ),
    (
        "between backticks nothing ends a template",
        V2 + 'level left\n f $x -> `#$x : @fixed # ${"`"}` : thing @fixed # a comment\n g $x:other -> $x',
        ("f a", "#a : @fixed # `"),
        ("g f a", REFUSED),
    ),
    (
        "only the dollar sign is special inside a word",
        V2 + "level left\n f $x -> $$$x $$x a#b $x@c d: :e -> \"$x\" '\\n' `$x` “é”$x、漢",
        ("f 5", "$5 $x a#b 5@c d: :e -> \"5\" '\\n' `5` “é”5、漢"),
    ),
    (
        "a primitive's value is a template with no slots",
        V2 + 'primitives\n a -> "New York"\n b -> `x  y`\n c -> ${"New York"} NY\n d -> $$5\n'
        "level left\n first $x -> $x[0]",
        ("a", '"New York"'),
        ("b", "x  y"),
        ("d", "$5"),
        ("first a", '"New'),
        ("first c", "New York"),
    ),
    (
        "a copied word is never read as a template",
        V2 + "level left\n f $x -> ($x)",
        ("f $x", "($x)"),
        ("f `${", "(`${)"),
    ),
    (
        "integer templates are the same in format 2",
        ARITHMETIC.replace("mirage-grammar 1", "mirage-grammar 2"),
        ("1 + 2 * ( 3 + 4 )", "15"),
        ("3 hundred 8 - a dozen", "295"),
    ),
    # Categories
    (
        "a slot takes an item that has one of its categories",
        V1 + "primitives\n cat -> cat : noun\n ran -> run : verb\n saw -> see : noun verb\n it -> it\n"
        "level left\n the $x:noun -> * $x : phrase\n so $x -> SO $x\n"
        "level left\n $x:noun|phrase $v:verb -> $v ( $x ) : clause",
        ("the cat ran", "run ( * cat )"),
        ("saw saw", "see ( see )"),
        ("it it", "it ( it )"),
        ("so ran ran", "run ( SO run )"),
        ("ran cat", REFUSED),
        ("the ran", REFUSED),
        ("the the cat", REFUSED),
        ("cat ran ran", REFUSED),
    ),
    (
        "a category chooses between schemas, and a copied word fits the first",
        COPYING + "primitives\n red -> R : after\n big -> B : before\n"
        "level right\n $a:after $n -> $n $a\n $a:before $n -> $a $n",
        ("big red car", "B car R"),
        ("new car", "car new"),
    ),
    (
        "a category may be renamed",
        V1 + "categories\n c1 as noun\nprimitives\n cat -> CAT : c1\n ran -> RAN : c2\n"
        "level left\n the $x:c1 -> $x",
        ("the cat", "CAT"),
        ("the ran", REFUSED),
    ),
    # Settings
    ("tokens words", COPYING + "tokens words" + JOINED, ("a-b c,d", "a-b c,d")),
    (
        "tokens hyphens",
        COPYING + "tokens hyphens" + JOINED,
        ("a-b c\u00add e\u200bf", "a b c d e f"),
        ("-5 --all", "-5 --all"),
    ),
    ("tokens punctuation", COPYING + "tokens punctuation" + JOINED, ("f(a_b,c)>=é", "f ( a_b , c ) > = é")),
    (
        "marks narrows punctuation",
        V2 + 'tokens punctuation\nmarks , ] ^ "#"\nmarks \\ -' + JOINED,
        ("f(a,b)]c^d#e\\g-h.i", "f(a , b) ] c ^ d # e \\ g - h.i"),
    ),
    (
        "an outer mark is no token between two letters or digits",
        V2 + "tokens punctuation\nmarks ,\nouter-marks . '" + JOINED,
        ("'don't' add 1.5,2.", "' don't ' add 1.5 , 2 ."),
        ("a..b é.é", "a . . b é.é"),
    ),
    ("tokens chars", COPYING + "tokens chars" + JOINED, ("ab 漢字", "a b 漢 字")),
    (
        "tokens by a regex",
        COPYING + 'tokens "[a-z]+|[0-9]"' + JOINED,
        ("ab12 ?c", "ab 1 2 c"),
        ("?", REFUSED),
    ),
    (
        "the regex . keeps spaces",
        COPYING + 'tokens .\njoin ""\nlevel left\n $x $y -> $y $x',
        ("ab  c", "c  ba"),
    ),
    ("join", COPYING + 'join ", "' + JOINED, ("a b c", "a, b, c"), ("a", "a")),
    (
        "glue holds for written and for copied tokens",
        COPYING + "glue-before , )\nglue-after (\nlevel left\n $x + $y -> add ( $x , $y )" + JOINED,
        ("a + b + c", "add (add (a, b), c)"),
        (", ( a ) b (", ", (a) b ("),
    ),
    (
        "ignore-case leaves a copied word as typed",
        COPYING + "ignore-case\nprimitives\n Straße -> ST\nlevel left\n $x And $y -> $x $y",
        ("STRASSE and Bob AND straße", "ST Bob ST"),
        (["BOB", "aNd", "STRASSE"], "BOB ST"),
        ("AND", REFUSED),
    ),
    (
        "words are compared in NFC",
        V1 + "primitives\n caf\u00e9 -> C\n fin -> F",
        ("cafe\u0301", "C"),
        (["cafe\u0301"], "C"),
        ("\ufb01n", REFUSED),
    ),
    ("unicode NFKC", V1 + "unicode NFKC\nprimitives\n fin -> F", ("\ufb01n", "F")),
    (
        "settings work together",
        V1 + 'tokens "\\\\w+|[^\\\\w\\\\s]"\nglue-before , )\nglue-after (\nignore-case\n'
        'primitives\n Café -> "a b"\nlevel left\n $class + $lambda -> ( $class , $lambda )',
        ("CAFE\u0301+café", "(a b, a b)"),
        (["café", "+", "CAFÉ"], "(a b, a b)"),
    ),
    (
        "marks and evidence change no answer",
        COPYING + "level left\n $x f -> F $x @fixed @support 1\nlevel left\n g $x -> G $x @support 90\n"
        "precedence\n g $x @before $x f @for 9 @against 0\n"
        "history\n edits @round 0 @size 151 @error 0 @explained 90",
        ("g a f", "G F a"),
    ),
    # Limits
    (
        "a command has at most 1,024 tokens",
        COPYING + f"primitives\n {'a ' * 32}-> A" + JOINED,
        ("a " * 1024, " ".join("A" * 32)),
        ("a " * 1025, REFUSED),
    ),
    (
        "a command may pass the network's capacity",
        WALKING,
        ("jump" + " and jump" * 70, " ".join(["JUMP"] * 71)),
    ),
    (
        "an output, and each value on the way, has at most 65,536 tokens",
        WALKING,
        ("jump" + " twice" * 16, " ".join(["JUMP"] * 65_536)),
        ("jump" + " twice" * 16 + " and jump", REFUSED),
        ("jump" + " twice" * 16 + " once", "JUMP"),
        ("jump" + " twice" * 17 + " once", REFUSED),
    ),
    (
        "glue does not count towards the limit",
        V2 + "level left\n $x twice -> $x$x\n $x more -> $x!",
        ("a" + " twice" * 16, "a" * 65_536),
        ("a" + " twice" * 16 + " more", REFUSED),
    ),
    (
        "an integer, and each on the way, has at most 4,000 digits",
        ARITHMETIC,
        (f"{LARGE} * {LARGE[:-1]}", "1" + "0" * 3999),
        (f"{LARGE} * {LARGE}", REFUSED),
        (f"{LARGE} * {LARGE} * 0", REFUSED),
    ),
    *computing.CASES,
    *weighted.CASES,
    *recorded.CASES,
    *rewriting.CASES,
    (
        "title leaves one or two letters after an apostrophe small",
        V2 + "tokens line\ntable output\n $x -> ${title($x)}",
        ("WE'LL see o'brien’s d'or", "We'll See O'Brien’s D'or"),
    ),
]


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_case(case, solver):
    _, text, *examples = case
    commands = [command for command, _ in examples]
    assert list(zip(commands, solver(Grammar.parse(text), commands), strict=True)) == examples


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_an_export_has_the_same_confidence_and_doubts(case):
    _, text, *examples = case
    grammar, commands = Grammar.parse(text), [command for command, _ in examples]
    commands = [command for command in commands if len(command) < 100]  # the others test limits, slowly
    assert exported_answers(grammar, commands) == grammar.answer_many(commands)


@pytest.mark.parametrize("case", [case for case in CASES if "shape" in case[0]], ids=lambda case: case[0])
def test_the_network_alone_respects_shapes(case):
    _, text, *examples = case
    commands = [command for command, _ in examples]
    outputs = Solver(Grammar.parse(text), engine="neural").solve_many(commands)
    assert list(zip(commands, outputs, strict=True)) == examples
