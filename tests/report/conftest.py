import pytest
from written import SCAN, grammar

from mirage.grammar import Grammar, Level, Ordering, Precedence, Primitive, Ref, Schema, Slot
from mirage.grammar.rules import Milestone

MARKUP = (
    "</script><script>document.title='broken'</script>",
    "<img/src=x/onerror=document.title='broken'>",
    '"><b>&amp;\\N\\',
    "]]>-->{a|b}",
)


@pytest.fixture
def markup():
    """Words that a careless page, picture or program would read as its own syntax."""
    return MARKUP


@pytest.fixture
def marked_up():
    """A grammar with those words in every place that takes a user's text."""
    a, b, c, d = MARKUP
    pair = Schema((Slot(frozenset({b})), b, Slot()), (Ref(1), a, c, Ref(0)), b)
    double = Schema((Slot(), c), (Ref(0), d, Ref(0)), support=1)
    return Grammar(
        (Primitive((a,), (b,), frozenset({b})), Primitive((d,), (c,)), Primitive(("\x00\x1b",), ("\ud800",))),
        Precedence((Level((double,)), Level((pair,))), (Ordering(double.pattern, pair.pattern),)),
        history=(Milestone(0, a, 10, 0, 1),),
    )


@pytest.fixture
def evidenced():
    """SCAN's grammar, with counts for its precedence and a history."""
    return grammar(
        str(SCAN).split("\n", 1)[1].replace("-> I_RUN", "-> I_RUN @fixed @support 1")
        + """
precedence
  $x twice @before $x and $y @for 41 @against 0
  $x $d @before $x twice @for 17 @against 2
  $x and $y @before $x after $y @for 0 @against 0
history
  align @round 0 @size 90 @error 7000 @explained 4
  edits @round 1 @size 250 @error 0 @explained 60
"""
    )
