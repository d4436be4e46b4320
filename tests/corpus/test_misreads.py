"""Files that could be read as other pairs than were meant: each gives the right ones, or names the cause."""

import re

import pytest

from mirage.corpus import append_examples, read_commands, read_corpus
from mirage.errors import CorpusError, MirageError

FRENCH = [("cat", "chat"), ("dog", "chien"), ("red cat", "chat rouge"), ("red dog", "chien rouge")]
ROWS = "".join(f"{a},{b}\n" for a, b in FRENCH)
WALKS = [("walk", "WALK"), ("walk twice", "WALK WALK")]
TABLE = "| input | output |\n|---|---|\n| walk | WALK |\n| walk twice | WALK WALK |\n"
POLISH = "input,output\npięć,5\nsześć,6\n"


def numbered(template):
    return "".join(
        template.format(n, *pair) + "\n" for n, pair in zip((101, 205, 307, 9), FRENCH, strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        "id,english,french\n" + numbered("{},{},{}"),
        "id,added,english,french\n" + numbered("{},today,{},{}"),
        "No.;Said;Meant\n" + numbered("{};{};{}"),
        "said\tmeant\tsentence_id\n" + numbered("{1}\t{2}\tQ-{0}"),
        "#,said,meant\n" + numbered("{},{},{}"),
    ],
)
def test_identifiers_are_no_inputs(saved, text):
    corpus = read_corpus(saved("a.csv", text))
    assert (list(corpus), corpus.warnings) == (FRENCH, ())


@pytest.mark.parametrize("header", ["english,french", "EN,FR", "french,english", "English text,Français"])
def test_names_of_languages_are_a_header(saved, header):
    corpus = read_corpus(saved("a.csv", f"{header}\n{ROWS}"))
    assert list(corpus) == FRENCH
    assert "for a header" in corpus.warnings[0]


def test_a_list_of_languages_keeps_its_first_row(saved):
    assert len(read_corpus(saved("a.csv", "english,anglais\ngerman,allemand\nspanish,espagnol\n"))) == 3


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("klingon,elvish\n" + ROWS, "line 1: took 'klingon' and 'elvish' for an example"),
        ("Begriff,Gegenteil\nauf,zu\nan,aus\nja,nein\n", "line 1: took 'Begriff' and 'Gegenteil'"),
        (numbered("{},{},{}"), "the inputs look like row numbers or identifiers"),
        (numbered("row_{}\t{}\t{}"), "the inputs look like row numbers or identifiers"),
        ("one and a half,1,5\ntwo and a half,2,5\n", "line 1: left out '5' and the rest of column 3"),
        ("a and b,b, a\nc and d,d, c\n", "put quotes around text that holds ','"),
        ("input,output\n-----,------\n" + ROWS, "line 2: took '-----' for an example; if it is a ruler"),
    ],
)
def test_a_doubtful_reading_gets_a_warning(saved, text, warning):
    (found,) = read_corpus(saved("a.csv", text)).warnings
    assert warning in found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one thousand,1,000\ntwo thousand,2,000\n", "line 1: the comma in '1,000'"),
        ("1,200,twelve hundred\n2,000,two thousand\n", "line 2: the comma in '2,000'"),
        ("a grand,$1,000.00\n", r"line 1: the comma in '\$1,000.00'"),
        ("input,output,note\nfive,5\none thousand,1,000\n", "line 3: the comma in '1,000'"),
    ],
)
def test_a_number_that_a_comma_cuts_in_two_is_refused(saved, text, message):
    path = saved("a.csv", text)
    with pytest.raises(CorpusError, match=message):
        read_corpus(path)
    assert not read_corpus(path, input_column=1, output_column=2).warnings


def test_a_named_column_of_codes_is_no_part_of_a_number(saved):
    assert read_corpus(saved("a.csv", "input,output,code\none,1,000\ntwo,2,001\n")).outputs == ["1", "2"]


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "# Moves\n\nA few, with commas, and more.\n\nSee below, please.\n\n" + TABLE,
        "Said | Done\n:--- | ---:\n`walk` | `WALK`\nwalk twice | WALK WALK\n",
        "|**Output**|**Input**|\n|-|-|\n|WALK|walk|\n\n|**Output**|**Input**|\n|-|-|\n|WALK WALK|walk twice|\n",
        "+---+---+\n| a | b |\n+===+===+\n| walk | WALK |\n+---+---+\n| walk twice | WALK WALK |\n+---+---+\n",
    ],
)
def test_a_table_with_a_ruler(saved, text):
    path = saved("a.md", text)
    corpus = read_corpus(path)
    assert (list(corpus), corpus.warnings, read_commands(path)) == (WALKS, (), ["walk", "walk twice"])
    append_examples(path, [('a | "b"', "OR")])
    assert list(read_corpus(path)) == [*WALKS, ('a | "b"', "OR")]


def test_what_does_not_fit_a_markdown_table_is_reported(saved):
    assert "line 5: skipped 'run RUN'" in read_corpus(saved("a.md", TABLE + "run RUN\n")).warnings[0]
    with pytest.raises(CorpusError, match="line 5: this row has more cells"):
        read_corpus(saved("a.md", TABLE + "| a | b | OR |\n"))
    with pytest.raises(CorpusError, match="line 6: a second table"):
        read_corpus(saved("a.md", TABLE + "\n| Author | Year |\n|---|---|\n| Kim | 2020 |\n"))


def test_dashes_that_are_no_ruler(saved):
    assert read_corpus(saved("a.csv", 'table,"x | y\n--|---"\nb,c\n')).inputs == ["table", "b"]
    assert read_corpus(saved("a.txt", "a | A\nb | B\n--- | ---\n")).inputs == ["a", "b", "---"]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (POLISH.encode("cp1250"), "line 2: .*'piêæ,5'.*--encoding.*cp1250"),
        ("café,tea\n".encode("cp1252"), "line 1: .*'café,tea'"),
        ("é\tà\n".encode() + b"\xe9\tb\n", "line 2: this is not UTF-8"),
    ],
)
def test_text_that_is_not_unicode_is_shown_as_it_was_read(saved, content, warning):
    (found,) = read_corpus(saved("a.csv", content)).warnings
    assert re.search(warning, found)


def test_a_named_encoding_overrules_the_guess(saved):
    path = saved("a.csv", POLISH.encode("cp1250"))
    append_examples(path, [("dziewięć", "9")], encoding="windows-1250")
    assert path.read_bytes() == f"{POLISH}dziewięć,9\n".encode("cp1250")
    corpus = read_corpus(path, encoding="cp1250")
    assert (corpus.inputs, corpus.warnings) == (["pięć", "sześć", "dziewięć"], ())
    with pytest.raises(CorpusError, match="line 2: byte 0xea is not utf-8"):
        read_corpus(path, encoding="utf8")


@pytest.mark.parametrize("name", ["polish", "hex", "idna", ""])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(MirageError, match="there is no encoding"):
        read_corpus("puzzle", encoding=name)


def test_one_accent_far_down_decides_the_encoding(saved):
    text = f"{'a' * 300_000}\tb\ncafé\tc\n"
    assert [read_corpus(saved("a", text.encode(name))).inputs[1] for name in ("utf-8", "cp1252")] == [
        "café"
    ] * 2
