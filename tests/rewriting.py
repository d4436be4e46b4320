"""Grammars of rewrites, their cases for the conformance suite, and a plain reference for each kind of pass."""

import re
from contextlib import suppress

from mirage import SolveError
from mirage.grammar.contexts import END, START, LetterContext, WordContext
from mirage.grammar.rewrites import Change, small

V3 = "mirage-grammar 3\n"
AMOUNTS = (
    V3
    + """use en/number
rewrite words
  $x:number euros -> €$x  @not-after one
  $x:number percent -> $x%
  (colour|hue) -> color
  doctor -> Dr.  @not-before <end> .
"""
)
MARKUP = (
    V3
    + r"""copies refuse bare <>&
copies refuse double "\""
rewrite words
  "# " $x<text> -> <h1>$x</h1>
  $x<text> -> <p>$x</p>
  ** $x<text> ** -> <b>$x</b>
  * $x<text> * -> <i>$x</i>  @not-after <letter>
  ` $x<words> ` -> <tt>$x</tt>
  [ $x<text> ]( $y<words> ) -> <a href="$y">$x</a>
  & -> &amp;
"""
)
VERBS = (
    V3
    + """tags last
rewrite letters  @vowels aeiou
  y<end> -> ied  @after <consonant> @if PST
  e<end> -> ed  @if PST
  <end> -> ed  @if PST
  <end> -> s  @if 3 @if SG
  <start>go<end> -> went  @if PST
"""
)

CASES = [
    (
        "marks around text nest, and text brings no marks of its own",
        MARKUP,
        ("# A **b *c*** & `*d*`", "<h1>A <b>b <i>c</i></b> &amp; <tt>*d*</tt></h1>"),
        (
            '*a **b** c* "[d [e]](f(g))" # 2 * 3 *',
            '<p><i>a <b>b</b> c</i> "<a href="f(g)">d [e]</a>" # 2 * 3 *</p>',
        ),
        ("a*b* **c", "<p>a*b* **c</p>"),
        ("a <script>", None),
        ("`&`", None),
        ('[a](b" onclick="c)', None),
    ),
    (
        "a rewrite may ask for the value of its slot",
        V3
        + "rewrite words\n $n<digits> kg -> $n A @ends 1 @not-ends 11\n $n<digits> kg -> $n B @value <digit> 10",
        ("21 kg, 11 kg, 5 kg, 10 kg", "21 A, 11 kg, 5 B, 10 B"),
    ),
    (
        "rewrites of words keep all else to the character",
        AMOUNTS,
        (" Pay Twenty-one euros,\tdoctor  Who. ", " Pay €21,\tDr.  Who. "),
        ("one five euros for the doctor.", "one five euros for the doctor."),
        ("cafe\u0301\u2000hue \u2126 discolour", "cafe\u0301\u2000color \u2126 discolour"),
        (["ten", "percent"], "10%"),
        ("", ""),
        ("x " * 70_000 + "hue", "x " * 70_000 + "color"),
    ),
    (
        "rewrites of letters follow tags and case",
        VERBS,
        ("try V;PST", "tried"),
        ("Play PST", "Played"),
        ("GO PST", "WENT"),
        ("walk V;3;SG", "walks"),
        ("walk V;3;PL", "walk"),
        ("walk", None),
        ("a\ufdd0 PST", None),
    ),
    (
        "a pass of rewrites gets what the one before it wrote, and does not read its own",
        V3 + "table t\n 1 -> a\nrewrite words\n no $n<digits> -> ${t($n)}\n"
        "rewrite letters  @first lower unaccented  @spaced\n a -> B\n b -> A\n ab -> X  @before <end>\n h ->",
        ("No 1 Báh ab", "B A B X"),
        ("no 2", "n o 2"),
    ),
    (
        "a rewrite may ask for the last vowel, and for tags that come first",
        V3
        + "tags first\nrewrite letters @vowels aei\n <end> -> ler @last-vowel e i\n <end> -> lar @unless SG",
        ("PL ev kitap", "evler kitaplar"),
        ("SG kitap", "kitap"),
    ),
    (
        "rewrites may be a sub-grammar",
        V3 + "copy-through\nlevel left\n many $x -> ${plural($x)}!\n"
        "grammar plural\n rewrite letters\n  y<end> -> ies\n  <end> -> s",
        ("many city", "cities!"),
    ),
]


def by_letters(one, text, tags):
    """At each place, try every rule."""
    text, pieces, changes, at = one.prepared(text), [], [], 0
    place = LetterContext(small(text), one.vowels, tags)
    while at < len(text):
        fitting = [
            rule
            for rule in one.rules
            if place.text.startswith(rule.letters, at)
            and all(condition.holds(place, at, at + len(rule.letters)) for condition in rule.conditions)
        ]
        rule = max(fitting, key=lambda rule: len(rule.letters), default=None)
        stop = at + (len(rule.letters) if rule else 1)
        old = re.sub(f"[{START}{END}]", "", text[at:stop])
        pieces.append(_cased(rule.text, text, at, stop) if rule else old)
        changes += [Change(rule, old, pieces[-1])] if rule else []
        at = stop
    return " ".join(" ".join(pieces).split()) if one.spaced else "".join(pieces), changes


def _cased(new, text, start, stop):
    word = text[text.rfind(START, 0, start + 1) + 1 : (text + END).find(END, start)]
    if word.isupper() and len(word) > 1:
        return new.upper()
    return new[:1].upper() + new[1:] if text[start:stop].lstrip(START)[:1].isupper() else new


def by_words(one, text, tags):
    """Ask the phrasebook at each place."""
    output, changes, done = "", [], 0
    for start, matches in one.book.matches(text):
        for number, stop, values in matches():
            rule, place = one.rules[number], WordContext(text, tags, "".join(values[:1]))
            if start >= done and all(condition.holds(place, start, stop) for condition in rule.conditions):
                with suppress(SolveError):
                    changes.append(Change(rule, text[start:stop], rule.phrase.value(values)))
                    low, high = start, stop
                    if (
                        not changes[-1].new
                        and re.search(r"(^|\s)\Z", text[:start])
                        and text[stop:][:1] == " "
                    ):
                        high += 1
                    elif not changes[-1].new and text[:start].endswith(" ") and not text[stop:][:1].isalnum():
                        low -= 1
                    output, done = output + text[done:low] + changes[-1].new, high
    return output + text[done:], changes
