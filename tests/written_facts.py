"""Written-out grammars of facts, with commands and what they must give."""

# Words own nodes, and rules add the facts between them.
EVENTS = """mirage-grammar 2
facts separator " AND "
facts leading "; "
facts variables x_#
facts naming position
facts order position

weighted clause
  saw -> ?see : verb
  slept -> ?sleep : verb
  $w<word> -> $w : phrase                                   @weight -5
  the $n<word> -> ?$n | * $n(?$n); : phrase                 @weight -1
  a $n<word> -> ?$n | $n(?$n) : phrase                      @weight -1
  $x:phrase on $y:phrase -> $x | $x.on(?$x, ?$y) : phrase
  $x:phrase that $c:gapped -> $x ; $c($x) | $x.that(?$x, ?$c) : phrase
  $s:phrase $v:verb -> $v / ?o | $v.agent(?$v, ?$s) | $v.theme(?$v, ?o) : gapped
  $s:phrase $v:verb -> $v | $v.agent(?$v, ?$s) : clause
  $s:phrase $v:verb $o:phrase -> $v | $v.agent(?$v, ?$s) | $v.theme(?$v, ?$o) : clause
skip
  um 0
"""
EVENT_ANSWERS = {
    "Ann slept": "sleep.agent(x_1, Ann)",
    "a cat um slept": "cat(x_1) AND sleep.agent(x_3, x_1)",
    "Ann saw the cat on a mat": (
        "* cat(x_3); see.agent(x_1, Ann) AND see.theme(x_1, x_3) AND cat.on(x_3, x_6) AND mat(x_6)"
    ),
    "a cat that Bo saw slept": (
        "cat(x_1) AND cat.that(x_1, x_4) AND see.agent(x_4, Bo) AND see.theme(x_4, x_1)"
        " AND sleep.agent(x_5, x_1)"
    ),
    "slept Ann the": None,
}

# Words bring facts, and rules merge, list and fill.
QUERIES = """mirage-grammar 2
facts separator " . "
facts leading "{ "
facts closing " }"
facts variables ?v#
facts naming appearance
facts order text

weighted query
  who $p:predicate -> $p | SELECT ?$p { : query
  did $x:things $p:predicate -> $x = $p | ASK { : query
  $w<word> -> $w : things                                   @weight -5
  a $k:kind -> $k : things
  $x:things and $y:things -> $x , $y : things
  $r:role of $x:things -> $r($x) : kind
  baker -> ?a | ?a is baker : kind
  friend -> ?a / ?b | ?a knows ?b : role
  (hired|hire) -> ?a / ?b | ?a employs ?b : verb
  (paid|pay) -> ?a / ?b | ?a pays ?b | ?a != ?b : verb
  $v:verb and $w:verb -> $v = $w : verb
  $v:verb $x:things -> $v($x) : predicate
  were $x:things $y:things -> $x = $y | ASK { : query
"""
QUERY_ANSWERS = {
    "who hired Ann": "SELECT ?v0 { ?v0 employs Ann }",
    "who hired a friend of a baker": "SELECT ?v0 { ?v0 employs ?v1 . ?v1 knows ?v2 . ?v2 is baker }",
    "did Ann and Bo hire and pay a baker": (
        "ASK { ?v0 is baker . Ann != ?v0 . Ann employs ?v0 . Ann pays ?v0 . Bo != ?v0 . Bo employs ?v0 . Bo pays ?v0 }"
    ),
    "were Ann a baker": "ASK { Ann is baker }",
    "were Ann Bo": None,  # two constants cannot be merged
}

CASES = [(EVENTS, EVENT_ANSWERS), (QUERIES, QUERY_ANSWERS)]
