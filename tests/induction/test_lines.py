"""Programs on a whole line, from a few examples, and the doubt that those leave."""

import csv
import json
import random
import re

import computed_corpora as corpora
import pytest

import mirage
from mirage.grammar.table_syntax import format_table

FILES = [("report.pdf", "pdf"), ("notes.txt", "txt")]


def program(grammar):
    assert (grammar.tokenizer.tokens, grammar.rules) == ("line", ())
    (line,) = format_table(grammar.output)
    return line.removeprefix("$x -> ")


@pytest.mark.parametrize(
    ("template", "examples", "new"),
    [
        ('${after($x, ".")}', FILES, ("photo.jpeg", "jpeg")),
        (
            '${before($x, "@")}',
            [("ann@example.org", "ann"), ("bo.li@example.com", "bo.li")],
            ("c_3@x.io", "c_3"),
        ),
        ("${initials($x)}", [("Tina Turner", "TT"), ("Jean Luc Picard", "JLP")], ("A Bb Cc Dd", "ABCD")),
        ("${fixed($x, 2)}", [("3.14159", "3.14"), ("2.718", "2.72"), ("10", "10.00")], ("0.995", "1.00")),
        ("${upper($x)}", [("north gate", "NORTH GATE"), ("Pier 9", "PIER 9")], ("café", "CAFÉ")),
        (
            '${format_date(date($x, "%Y-%m-%d"), "%d/%m/%Y")}',
            [("2024-03-05", "05/03/2024"), ("1999-12-31", "31/12/1999")],
            ("1815-06-18", "18/06/1815"),
        ),
    ],
)
def test_a_few_examples_give_the_simplest_program(template, examples, new):
    grammar = mirage.induce(examples).grammar
    assert (program(grammar), grammar.solve(new[0])) == (template, new[1])


@pytest.mark.parametrize(
    ("draw", "pair"),
    [(corpora.listed_name, ("Tina Turner", "Turner, T.")), (corpora.camel_case, ("user_close", "userClose"))],
)
def test_case_and_initials_are_one_template_for_any_words(draw, pair):
    examples, new = corpora.split(draw, 30)
    result, (commands, outputs) = mirage.induce(examples), zip(pair, *new, strict=True)
    assert program(result.grammar).count("${") == 2
    assert result.grammar.solve_many(commands) == list(outputs)
    assert result.rivals == ()


def test_rivals_fit_the_examples_and_differ_on_new_lines():
    result = mirage.induce(FILES)
    programs = [program(grammar) for grammar in (result.grammar, *result.rivals)]
    assert len(set(programs)) == len(programs) > 1
    assert all(rival.solve(line) == output for rival in result.rivals for line, output in FILES)
    assert result.grammar.solve("data.tar.gz") == "tar.gz"
    assert "gz" in [rival.solve("data.tar.gz") for rival in result.rivals]


@pytest.mark.parametrize(("output", "new"), [("gz", "js"), ("tar.gz", "min.js")])
def test_one_more_example_settles_the_doubt(output, new):
    result = mirage.induce([*FILES, ("data.tar.gz", output)])
    assert {grammar.solve("app.min.js") for grammar in (result.grammar, *result.rivals)} == {new}


def test_induce_reports_the_rivals(run, tmp_path):
    (corpus := tmp_path / "files.tsv").write_text("".join(f"{line}\t{output}\n" for line, output in FILES))
    assert "In doubt: " in run("induce", corpus).stdout
    summary = json.loads(run("induce", corpus, "--json").stdout)
    assert summary["rivals"] == len(mirage.induce(FILES).rivals)
    assert summary["tables"] == {"output": ['$x -> ${after($x, ".")}']}


def filled(run, folder, table, *options):
    (folder / "table.csv").write_text(table)
    result = run("fill", folder / "table.csv", "-o", folder / "done.csv", *options)
    assert (folder / "table.csv").read_text() == table
    return result, list(csv.reader((folder / "done.csv").read_text().splitlines()))


def test_fill_doubts_only_the_rows_on_which_rivals_differ(run, tmp_path):
    result, rows = filled(
        run, tmp_path, "File,Kind\nreport.pdf,pdf\nphoto.png,\nnotes.txt,txt\ndata.tar.gz,\n"
    )
    assert result.exit_code == 0 and "1 row in doubt" in result.stderr
    assert [row[1] for row in rows] == ["Kind", "pdf", "png", "txt", "tar.gz"]
    assert [row[3] for row in rows[:4]] == ["mirage notes", "", "", ""]
    assert rows[4][3].startswith('in doubt: could also be "gz"')


def test_fill_learns_from_several_columns(run, tmp_path):
    table = 'First,Last,Listed\nTina,Turner,"Turner, T."\nOmar,Haddad,"Haddad, O."\nGreta,Olsen,\n'
    result, rows = filled(run, tmp_path, table, "--input-column", "First", "--input-column", "Last")
    assert result.exit_code == 0
    assert rows[3][:3] == ["Greta", "Olsen", "Olsen, G."]


def test_a_few_commands_that_share_words_get_rules_for_words():
    pairs = [
        ("call ann", "dial(ann)"),
        ("call bob", "dial(bob)"),
        ("text cy", "sms(cy)"),
        ("text di", "sms(di)"),
    ]
    assert mirage.induce(pairs).grammar.solve_many(["text al", "email bob"]) == ["sms(al)", None]


def test_no_test_lists_single_examples():
    pairs = [("Ann Lee", "F"), ("Bob Ray", "M"), ("Cy Fox", "M"), ("Di Poe", "F")]
    assert mirage.induce(pairs).grammar.solve_many(["Eve Adams"]) == [None]


def test_a_replacement_needs_two_examples():
    pairs = [("user_close", "userClose"), ("get_item_id", "getItemId"), ("name", "name")]
    assert mirage.induce(pairs).grammar.solve("first_name") == "firstName"


def test_a_lone_letter_of_one_example_is_an_initial():
    assert mirage.induce([("Tina Turner", "Turner, T.")]).grammar.solve("Bob Dylan") == "Dylan, B."


def test_digits_of_a_fixed_width_are_sliced_and_keep_their_zeros():
    pairs = [("20171028", "2017/10/28"), ("20220816", "2022/08/16"), ("20191226", "2019/12/26")]
    assert mirage.induce(pairs).grammar.solve("20200101") == "2020/01/01"


def test_a_long_part_is_cut_out_and_then_changes_its_form():
    settings = [
        ("db.host", "eu-west"),
        ("sync.token-filter ", " a.b"),
        ("cache.max-age", "15"),
        ("log.dir ", " /var"),
    ]
    pairs = [
        (f"{k}={v}", f'export {re.sub("[.-]", "_", k).strip().upper()}="{v.strip()}"') for k, v in settings
    ]
    assert mirage.induce(pairs).grammar.solve("a.b-c.d = x-y") == 'export A_B_C_D="x-y"'


def test_numbers_between_points_are_whole():
    versions = [(5, 2, 6), (0, 1, 8), (3, 0, 1), (7, 12, 3), (1, 9, 19)]
    pairs = [(f"v{a}.{b}.{c}", f"v{a}.{b + 1}.0") for a, b, c in versions]
    assert mirage.induce(pairs).grammar.solve("v4.20.0") == "v4.21.0"


def test_many_words_that_only_change_case_need_no_rules():
    rng = random.Random(0)
    names = ["".join(rng.choices("abcdefghijklmnop", k=5)).title() for _ in range(30)]
    kinds = {"Road": "RD", "Lane": "LN", "Street": "ST"}
    pairs = [(f"{name} {kind}", f"{name.upper()} {short}") for name in names for kind, short in kinds.items()]
    grammar = mirage.induce(pairs).grammar
    assert grammar.solve("Harbor Road") == "HARBOR RD" and len(grammar.rules) <= 4


def test_a_value_that_follows_a_glued_letter_is_copied_and_not_listed():
    draw = random.Random(0)
    found = [
        (draw.randrange(999), draw.choice(["unused-value", "shadow", "format-truncation"])) for _ in range(40)
    ]
    pairs = [(f"line {n}: warning [-W{flag}]", f"warn(line={n}, flag={flag})") for n, flag in found]
    grammar = mirage.induce(pairs, method="weights").grammar
    assert grammar.solve("line 7: warning [-Wunused-label]") == "warn(line=7, flag=unused-label)"


def test_a_word_may_be_a_value_in_one_place_and_part_of_the_frame_in_another():
    draw = random.Random(0)

    def rule(_):
        port, host, link = draw.randrange(9999), f"10.0.0.{draw.randrange(255)}", f"eth{draw.randrange(9)}"
        has_host, has_link = draw.random() < 0.6, draw.random() < 0.5
        command = f"open port {port}" + f" for {host}" * has_host + f" via {link}" * has_link
        return (
            command,
            f"pass in{f' on {link}' * has_link} from {host if has_host else 'any'} to any port {port}",
        )

    grammar = mirage.induce(list(map(rule, range(40))), method="weights").grammar
    assert len(grammar.records.heads) == 1
    assert grammar.solve("open port 22 via eth77") == "pass in on eth77 from any to any port 22"
