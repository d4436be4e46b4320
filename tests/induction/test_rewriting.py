"""Learning rewrites, from corpora that are made here."""

import random
import re
from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st

import mirage
from mirage.bundled.corpora import number_name
from mirage.grammar.rewrites_syntax import format_rewrite
from mirage.induction.rewrites.deletions import with_deletions_placed
from mirage.induction.synthesis.library import Library

ONSETS, VOWELS = ["b", "d", "k", "l", "m", "s", "t", "br", "st", "pl"], "aeiou"


def words(count, seed=0, vowels=VOWELS):
    draw = random.Random(seed)
    made = (
        "".join(draw.choice(ONSETS) + draw.choice(vowels) for _ in "12") + draw.choice("lmn")
        for _ in range(9 * count)
    )
    return list(dict.fromkeys(made))[:count]


def rules_of(result):
    return [format_rewrite(rule) for rule in result.grammar.rewrites.rules]


def test_running_text_with_wrong_labels_gets_the_rules_that_a_person_would_write():
    pairs = list(mirage.read_corpus("prices"))
    noisy = [(text, pairs[-n][1] if n % 25 == 3 else output) for n, (text, output) in enumerate(pairs)]
    result = mirage.induce(noisy)
    assert result.method == "rewrites"
    assert set(rules_of(result)) == set(map(format_rewrite, mirage.Grammar.load("prices").rewrites.rules))
    assert (
        result.grammar.solve("  one of them\tgot nine euros and five cents.") == "  one of them\tgot €9.05."
    )


def test_a_rule_with_a_fixed_numeral_overrules_a_longer_one():
    draw, pairs = random.Random(0), []
    for _ in range(45):
        hour, minute, mark = draw.randint(1, 12), draw.choice([0, draw.randint(10, 20)]), draw.choice(":.")
        said = f"{number_name(hour)} hours {number_name(minute)}".removesuffix(" zero")
        start = draw.choice(["We left after", "It took", "Allow"])
        pairs.append((f"{start} {hour}{mark}{minute:02} hours, or so.", f"{start} {said}, or so."))
    grammar = mirage.induce(pairs, method="rewrites").grammar
    assert grammar.solve("Add 14:00 hours to 15.30 hours.") == "Add fourteen hours to fifteen hours thirty."


def test_a_dropped_word_takes_its_space_along():
    draw, pairs = random.Random(0), []
    for at in range(30):
        kept = words(5, at)
        said = [*kept[: at % 6], draw.choice(["um", "uh"]), *kept[at % 6 :]]
        pairs.append((" ".join(said), " ".join(kept)))
    assert (
        mirage.induce(pairs, method="rewrites").grammar.solve("um the umpire uh left um") == "the umpire left"
    )


def test_inflection_has_general_rules_and_lists_irregular_words():
    def past(word):
        return word[:-1] + "ied" if word[-1] == "y" and word[-2] not in VOWELS else word + "ed"

    stems = [word + ending for word, ending in zip(words(60), ["", "y", "ay"] * 20, strict=True)]
    pairs = [(f"{stem} V;PST", past(stem)) for stem in stems] + [
        (f"{stem} V;NFIN", stem) for stem in stems[:20]
    ]
    result = mirage.induce([*pairs, ("go V;PST", "went")])
    asked = ["marry V;PST", "delay V;PST", "marry V;NFIN", "go V;PST", "mask V;PST"]
    assert result.grammar.solve_many(asked) == ["married", "delayed", "marry", "went", "masked"]
    assert len(rules_of(result)) <= 4


def test_two_letters_with_one_sound_share_a_rule():
    def sounds(word):
        return " ".join({"sz": "s", "s": "ʃ"}.get(one, one) for one in re.findall("sz|.", word))

    spelled = [word.replace("k", "sz").replace("d", "z") for word in words(80)]
    assert set(rules_of(mirage.induce([(word, sounds(word)) for word in spelled], method="rewrites"))) == {
        "sz -> s",
        "s -> ʃ",
    }


def test_a_class_that_inflects_like_another_shares_its_endings():
    endings = dict(zip("ABCDEFGH", ["o", "amos", "ais", "en", "aba", "aste", "ó", "ando"], strict=True))

    def pair(stem, tag, is_reflexive):
        return f"{stem}ar{'se' * is_reflexive} V;{tag}", f"{'se ' * is_reflexive}{stem}{endings[tag]}"

    tags = list(endings) * 12
    pairs = [pair(stem, tags[n], n % 3 == 0 and tags[n] != "H") for n, stem in enumerate(words(96))]
    assert mirage.induce(pairs).grammar.solve("zuparse V;H") == "se zupando"


def test_suffixes_stack_in_combinations_that_no_example_has():
    slots = [
        {"SG": "", "PL": "lAr"},
        {"X": "", "MY": "Am", "OUR": "AmAz"},
        {"NOM": "", "IN": "dA", "FROM": "tAn"},
    ]
    draw, pairs = random.Random(0), []
    for stem in words(160, vowels="ae"):
        tags = [draw.choice(list(slot)) for slot in slots]
        ending = "".join(slot[tag] for slot, tag in zip(slots, tags, strict=True)).replace("A", stem[-2])
        pairs += [(f"{stem} N;{';'.join(tags)}", stem + ending)] * (tags != ["PL", "OUR", "FROM"])
    grammar = mirage.induce(pairs, method="rewrites").grammar
    assert grammar.solve_many(["ev N;PL;OUR;FROM", "at N;PL;OUR;FROM"]) == ["evleremezten", "atlaramaztan"]


def test_each_word_gets_one_template():
    some = [*words(70), *(word[word.index("a") :] for word in words(60, 1) if "a" in word)]
    random.Random(0).shuffle(some)

    def moved(word):
        at = min(word.index(vowel) for vowel in VOWELS if vowel in word)
        return f"{word[at:]}{word[:at] or 'w'}ay"

    pairs = [(f"{a} {b}", f"{moved(a)} {moved(b)}") for a, b in zip(some[::2], some[1::2], strict=False)]
    assert mirage.induce(pairs).grammar.solve("three, oxen shrink") == "eethray, oxenway inkshray"


def test_a_code_is_the_sum_of_its_parts():
    values = {
        f"{letter}{sign}{octave}": 12 * octave + step + shift
        for letter, step in zip("CDEFG", (12, 14, 16, 17, 19), strict=True)
        for sign, shift in (("", 0), ("#", 1), ("b", -1))
        for octave in range(2, 6)
    }
    draw = random.Random(0)
    tunes = [draw.sample(sorted(values.keys() - {"F#4"}), draw.randint(2, 4)) for _ in range(40)]
    grammar = mirage.induce(
        [(" ".join(tune), ", ".join(str(values[note]) for note in tune)) for tune in tunes]
    ).grammar
    assert grammar.solve("F#4 Db8") == "66, 109"


def test_a_grammar_of_rewrites_is_taught_more():
    news = [(f"It weighs {number_name(n)} kilos now.", f"It weighs {n} kg now.") for n in (3, 41, 250)]
    grammar = mirage.induce(news, start=mirage.Grammar.load("prices")).grammar
    assert grammar.solve("Take seven kilos for two euros.") == "Take 7 kg for €2."


def test_marks_around_text_get_one_rule_each_and_nest():
    def pair(a, b, c, d, kind):
        return [
            (f"{a} **{b} {c}** {d}", f"{a} <b>{b} {c}</b> {d}"),
            (f"{a} {b} _{c}_ {d}", f"{a} {b} <i>{c}</i> {d}"),
            (f"{a} [{b} {c}](/{d}.org)", f'{a} <a href="/{d}.org">{b} {c}</a>'),
            (f"# {a} {b} & {c}", f"<h1>{a} {b} &amp; {c}</h1>"),
        ][kind]

    result = mirage.induce([pair(*words(4, n), n % 4) for n in range(32)])
    assert len(rules_of(result)) == 5 and "** $x<text> ** -> <b>$x</b>" in rules_of(result)
    assert result.grammar.solve_many(["# [**x _y_** & z](/a_b_c)", "a <img> b"]) == [
        '<h1><a href="/a_b_c"><b>x <i>y</i></b> &amp; z</a></h1>',
        None,
    ]


def test_marks_may_share_brackets_with_their_outputs():
    def pair(a, b, c, d, kind):
        old, new = [(f"[[{b}]]", f"[w]{b}[/w]"), (f"[[{b}|{c} {a}]]", f"[w={b}]{c} {a}[/w]")][kind]
        return f"{a} {d} {old} {d} {c}", f"{a} {d} {new} {d} {c}"

    grammar = mirage.induce([pair(*words(4, n), n % 2) for n in range(20)], method="rewrites").grammar
    assert grammar.solve("[[a]] or [[b|c d]]") == "[w]a[/w] or [w=b]c d[/w]"


def test_a_word_that_is_also_a_number_is_no_slot_and_a_point_may_end_a_word():
    def pair(n, a, b):
        old, new = (f"{number_name(n)} per hundred", f"{n}%") if n % 2 else (f"no. {n}", f"#{n}")
        return f"{a} {b} {b} {old} {a}.", f"{a} {b} {b} {new} {a}."

    grammar = mirage.induce([pair(n, *words(2, n)) for n in range(11, 41)], method="rewrites").grammar
    assert grammar.solve("two hundred five per hundred, no. 7.") == "205%, #7."


def test_ask_names_the_text_that_no_rule_covers():
    pairs = list(mirage.read_corpus("prices"))[:60]
    pool = ["It cost nine euros.", "Nothing here.", "It weighs forty kilos."]
    assert mirage.ask(pairs, pool, 3) == ["It weighs forty kilos."]


def test_untouched_text_cannot_break_out_of_a_call():
    pairs = [(f"call {name}", f'dial("{name}")') for name in words(20)]
    grammar = mirage.induce(pairs, method="rewrites").grammar
    assert grammar.solve_many(["call ann", 'call a"); rm("b']) == ['dial("ann")', None]
    assert mirage.induce(pairs).method != "rewrites"


def test_small_numbers_stay_words_where_the_examples_show_that():
    numbers = [n % 9 + 1 if n % 3 else 10 + 7 * n for n in range(45)]
    pairs = [
        (f"{a} {number_name(n)} {b}", f"{a} {n if n > 9 else number_name(n)} {b}")
        for n in numbers
        for a, b in [(" ".join(words(2 + n % 3, n)), " ".join(words(2, -n)))]
    ]
    assert rules_of(mirage.induce(pairs)) == ["$x:number -> $x  @not-value <digit>"]


def test_symbols_of_two_languages_do_not_clash():
    outputs = ["5 kW", "3 km²", "7 kWh", "2 l", "8 m", "4 ha", "1 dm³"]
    names = [one.name for one in Library((), outputs, outputs).writers]
    assert "unit_symbol" in names and len(names) == len(set(names))


def test_abbreviations_side_by_side_get_a_rule_each():
    rng, routes = random.Random(0), {"PO": "by mouth", "IV": "into a vein", "": ""}
    times = {"BID": "twice daily", "TID": "three times daily", "QHS": "at bedtime"}
    said = [(route, time) for route in routes for time in times if (route, time) != ("IV", "QHS")] * 4
    drugs = [f"drug{letter}{rng.choice('aeiou')}l" for letter in "bcdfghjklmnpqrst" * 2]
    pairs = [
        tuple(
            " ".join(f"Give her the {drug} {a} {b} from now on".split())
            for a, b in (key, (routes[key[0]], times[key[1]]))
        )
        for drug, key in zip(drugs, said, strict=True)
    ]
    grammar = mirage.induce(pairs, method="rewrites").grammar
    assert grammar.solve("Give aspirin IV QHS today") == "Give aspirin into a vein at bedtime today"
    assert len(grammar.rewrites.rules) == 5


def test_a_deleted_word_is_one_rule_whatever_letter_stands_before_it():
    draw = random.Random(0)
    pairs = [(f"\\left({draw.choice('xrtrt')}\\right){word}", word) for word in words(40)]
    pairs = [(text, f"({text[6]}){word}") for text, word in pairs]
    rules = mirage.induce(pairs, method="rewrites").grammar.rewrites.rules
    assert {(rule.letters, rule.text, rule.conditions) for rule in rules} == {
        ("\\left", "", ()),
        ("\\right", "", ()),
    }


@given(st.lists(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("-=x")), max_size=9), max_size=4))
def test_placing_deletions_keeps_each_alignment_true(rows):
    texts = ["".join(letter for letter, _ in row) for row in rows]
    parts = [[{"-": "", "=": letter, "x": "YZ"}[fate] for letter, fate in row] for row in rows]
    outputs, images = list(map("".join, parts)), [[0, *accumulate(map(len, row))] for row in parts]
    placed = with_deletions_placed(texts, outputs, images)
    for text, output, image in zip(texts, outputs, placed, strict=True):
        pieces = [output[start:stop] for start, stop in pairwise(image)]
        assert "".join(pieces) == output and image[-1] == len(output)
        assert all(piece in ("", letter, "YZ") for letter, piece in zip(text, pieces, strict=True))


def test_rewrites_that_were_offered_a_schema_and_use_none_are_exported():
    from solvers import exported

    texts = [
        "<h1>Flour 2 kg</h1>   <b>sifted</b>",
        "<ul> <li>Milk 1 l</li> </ul>",
        "<h3>Bake for 1 h</h3> <b>then cool 20 min</b>",
    ]
    grammar = mirage.induce([(text, re.sub("> +<", "><", text)) for text in texts], method="rewrites").grammar
    assert grammar.rewrites.passes[0].inner and not grammar.all_grammars
    assert exported(grammar, ["<b>a</b> <i>b</i>"]) == ["<b>a</b><i>b</i>"]
