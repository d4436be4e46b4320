"""Grammars written out for tests."""

from mirage.grammar import Grammar


def grammar(text):
    return Grammar.parse("mirage-grammar 1\n" + text)


SCAN = grammar("""
primitives
  walk -> I_WALK
  look -> I_LOOK
  run -> I_RUN
  jump -> I_JUMP
  left -> I_TURN_LEFT
  right -> I_TURN_RIGHT
  turn ->
level left
  $x opposite $d -> $d $d $x
  $x around $d -> $d $x $d $x $d $x $d $x
level left
  $x $d -> $d $x
level left
  $x twice -> $x $x
  $x thrice -> $x $x $x
level left
  $x and $y -> $x $y
  $x after $y -> $y $x
""")

ARITHMETIC = grammar("""
values integer
copy-through
brackets ( )
primitives
  a dozen -> 12
level left
  ( $x ) -> $x
level left
  $x * $y -> $x * $y
level left
  $x + $y -> $x + $y
  $x - $y -> $x - $y
""")

CLAUSES = grammar("""
primitives
  cat -> cat : noun
  dog -> dog : noun
  saw -> see : verb
  ran -> run : verb
level left
  the $x:noun -> * $x : phrase
level right
  $x:noun|phrase $v:verb $y:noun|phrase -> $v ( $x , $y ) : clause
  $x:noun|phrase $v:verb -> $v ( $x ) : clause
""")

CALLS = Grammar.parse("""mirage-grammar 2
copy-through
primitives
  mum -> Mrs. O'Neil
level left
  $x and $y -> $x, $y
level left
  call $x -> {"intent": "call", "contact": "$x"}
""")
