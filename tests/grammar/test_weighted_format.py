import pickle

import pytest
from weighted import CASES, GEOGRAPHY, V2, W

from mirage import Grammar, GrammarError


def test_each_conformance_grammar_is_read_back_from_its_text():
    for grammar in (Grammar.parse(text) for _, text, *_ in CASES):
        again = Grammar.parse(str(grammar))
        assert (again, str(again)) == (grammar, str(grammar))


def test_a_weighted_grammar_can_be_pickled():
    grammar = Grammar.parse(GEOGRAPHY)
    assert pickle.loads(pickle.dumps(grammar)) == grammar


def test_alternatives_are_expanded_on_reading_and_joined_on_writing():
    grammar = Grammar.parse(W + "(set|start) timer -> T @weight 1.504\nstop [a|the] timer -> S")
    patterns = [" ".join(schema.pattern) for schema in grammar.schemas]
    assert patterns == ["set timer", "start timer", "stop a timer", "stop the timer", "stop timer"]
    assert [schema.weight for schema in grammar.schemas] == [1.5, 1.5, 0, 0, 0]
    assert "(set|start) timer -> T" in str(grammar) and "stop [a|the] timer -> S" in str(grammar)


@pytest.mark.parametrize(
    "word", ["(a|b)", "[a]", "skip", "cues", "weighted", "history", "table", "#", "a b", "@x"]
)
def test_a_word_that_looks_like_syntax_is_read_back(word):
    grammar = Grammar.parse(
        W + f'"{word}" -> A\n"{word}" x -> B\nskip\n"{word}" 1\ncues\nleft "{word}" "{word}" 2'
    )
    assert grammar.solve([word, word]) == "A"
    assert Grammar.parse(str(grammar)) == grammar


def test_wordings_are_grouped_by_meaning_whatever_the_order_of_their_slots():
    grammar = Grammar.parse(W + "$x of $y -> f($x, $y)\n$a s $b -> f($b, $a)\n$x to $y -> f($x, $y) : c")
    assert list(map(len, grammar.wordings.values())) == [2, 1]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (W + "a -> A @weight heavy", 3, "found 'heavy', expected a weight from -100 to 100"),
        (W + "a -> A @weight 101", 3, "expected a weight"),
        (W + "a -> A\nskip\n the", 5, "each word here needs a weight"),
        (W + "a -> A\ncues\n near A  b 1", 5, "the roles are fills, follows, anywhere"),
        (W + 'a -> A\nskip\n "\\q" 1', 5, "a quoted word is a JSON string"),
        (W + "[a] -> A", 3, "a pattern has 1 to 8 items"),
        (W + "(a|b|c) " * 6 + "-> A", 3, "at most 256 wordings"),
        (W + "$a $b $c $d $e -> $a", 3, "at most 4 slots"),
        (W + "a $x<text> -> $x", 3, "`<text>` for levels only"),
        (V2 + "level left\n a $x<words> -> $x", 3, "for weighted rules only"),
        (V2 + "level left\n a $x -> $x @weight 1", 3, "only a rule of the section `weighted`"),
        (W + "a -> A\nlevel left\n b $x -> $x", 2, "and no `level`"),
        (V2 + "skip\n a 1", 2, "a section `weighted`"),
        ("mirage-grammar 1\nweighted\n a -> A", 2, "weights need `mirage-grammar 2`"),
        (V2 + "copy-through\nweighted\n a -> A", 1, "do not mix with"),
    ],
)
def test_a_fault_has_its_line_and_cause(text, line, message):
    with pytest.raises(GrammarError) as caught:
        Grammar.parse(text)
    assert message in str(caught.value)
    assert caught.value.line == line
