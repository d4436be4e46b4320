import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from diffed import diff_html
from written import ARITHMETIC, CALLS, CLAUSES, SCAN

from mirage import MirageError
from mirage.corpus import as_corpus
from mirage.grammar import Grammar, Primitive
from mirage.report import report_html
from mirage.report.findings import examine

PAIRS = [
    ("jump twice and walk twice", "I_JUMP I_JUMP I_WALK I_WALK"),
    ("walk twice", "I_WALK I_WALK"),
    ("walk after jump", "I_JUMP I_RUN"),
    ("fly", "I_FLY"),
    ("walk", "I_WALK"),
]


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(page, name):
    return text_of(re.search(rf'<section id="{name}">(.*?)</section>', page, re.DOTALL)[1])


def test_findings_give_each_rule_its_examples_shortest_first():
    findings = examine(SCAN, as_corpus(PAIRS))
    uses = {str(rule): (found.right, found.wrong) for rule, found in findings.uses.items()}
    assert (findings.explained, findings.unexplained) == ([4, 1, 0], [3, 2])
    assert uses["walk -> I_WALK"] == ([4, 1, 0], [2])
    assert uses["$x twice -> $x $x"] == ([1, 0], [])
    assert uses["$x after $y -> $y $x"] == ([], [2])


def test_values_too_big_for_the_kernel_still_support_their_rules():
    findings = examine(ARITHMETIC, as_corpus([(f"{2**61} * 8 + a dozen", 2**64 + 12)]))
    supported = {str(rule) for rule, found in findings.uses.items() if found.right}
    assert supported == {"a dozen -> 12", "$x * $y -> $x * $y", "$x + $y -> $x + $y"}


def test_the_page_has_every_part(evidenced):
    page = report_html(evidenced, PAIRS)
    assert "60% 3 of 5 examples explained" in text_of(page)
    assert "1 primitive induced from one example" in text_of(page)
    assert "2 examples $x twice -> $x $x Supporting examples Line Command Output 2 walk twice" in section(
        page, "schemas"
    )
    assert page.count('role="img"') == len(evidenced.schemas) + 4
    assert "run -> I_RUN fixed unchecked unsupported" in section(page, "primitives")
    assert re.search(r"1 undecided pair .* \$x and \$y \$x after \$y 2 decided", section(page, "precedence"))
    assert "$x and $y -> $x $y I_JUMP I_JUMP I_WALK I_WALK" in section(page, "derivations")
    assert "line 4 fly expected I_FLY got unknown word 'fly'" in section(page, "unexplained")
    assert "I_JUMP <del>I_RUN</del>" in page and "I_JUMP <ins>I_WALK</ins>" in page
    assert "1 0 align 90 7,000 4 2 1 edits 250 0 60" in section(page, "search")


def test_a_diff_of_long_outputs_shows_where_they_part():
    expected, got = diff_html(SCAN, "A " * 5000 + "B C", "A " * 5000 + "C")
    assert expected.endswith("A <del>B</del> C</code>") and got.endswith("A C</code>")
    assert got.startswith("<code>… A") and len(got) < 100


@pytest.mark.parametrize(
    ("expected", "got", "shown"),
    [
        ("f(a, b)", "f(a,b)", ("f(a,<del>␣</del>b)", "f(a,b)")),
        ("a b", "a  b ", ("a<del>␣</del>b", "a<ins>␣␣</ins>b<ins>␣</ins>")),
        ("a b", "a\tb", ("a<del>␣</del>b", "a<ins>\\t</ins>b")),
        ("ab c", "a b c", ("<del>ab</del> c", "<ins>a b</ins> c")),
        ("", " ", ("∅", "<ins>␣</ins>")),
    ],
)
def test_a_diff_shows_a_difference_in_spacing(expected, got, shown):
    assert diff_html(CALLS, expected, got) == tuple(f"<code>{side}</code>" for side in shown)


def test_a_diff_of_long_outputs_finds_a_late_space():
    expected, _ = diff_html(CALLS, "a " * 5000 + ";", "a " * 4999 + "a;")
    assert expected.endswith("a<del>␣</del>;</code>")


def test_the_command_counts_spacing_unless_tokens_are_matched(run, tmp_path):
    CALLS.save(tmp_path / "g.mirage")
    rows = 'call Al\t{"intent": "call", "contact": "Al"}\ncall Bo\t{"intent":"call","contact":"Bo"}\n'
    exact = run("report", "-g", tmp_path / "g.mirage", "-", input=rows).stdout
    assert "1 of 2 examples explained" in exact and "<ins>␣</ins>" in exact
    loose = run("report", "-g", tmp_path / "g.mirage", "-", "--match", "tokens", input=rows).stdout
    assert "2 of 2 examples explained" in loose and "compared token for token" in loose


def test_an_unknown_way_to_match_is_refused():
    with pytest.raises(MirageError, match="exact, tokens or facts"):
        report_html(SCAN, PAIRS, match="loose")


def test_the_page_does_not_grow_with_the_corpus():
    def size(count):
        return len(report_html(SCAN, [(f"walk {n}", "X") for n in range(count)] + PAIRS * count))

    assert size(2000) < 1.02 * size(200)


def test_an_empty_grammar_has_a_report():
    assert "0% 0 of 5 examples explained" in text_of(report_html(Grammar(), PAIRS))


def test_the_command_writes_the_page_with_the_files_line_numbers(run, tmp_path):
    SCAN.save(tmp_path / "g.mirage")
    (corpus := tmp_path / "c.csv").write_text("input,output\nwalk,I_WALK\nrun,I_LOOK\n")
    assert run("report", "-g", tmp_path / "g.mirage", corpus, "-o", tmp_path / "r.html").exit_code == 0
    assert "line 3 run expected I_LOOK" in section((tmp_path / "r.html").read_text("utf-8"), "unexplained")
    assert run("report", "-g", tmp_path / "g.mirage", corpus, "-o", corpus).exit_code == 2


def as_tree(fragment):
    return ElementTree.fromstring(
        re.sub(r"(?s)<style>.*</style>", "", fragment).replace("<br>", "\n").replace(" open", "")
    )


def test_a_derivation_displays_with_each_node_under_its_words():
    rows = as_tree(CLAUSES.trace("cat saw the dog")._repr_html_()).iter("tr")
    cells = [[(int(cell.get("colspan", 1)), "".join(cell.itertext())) for cell in row] for row in rows]
    assert cells[:3] == [
        [(1, "cat"), (1, "saw"), (1, "the"), (1, "dog")],
        [(1, "cat"), (1, "see"), (1, ""), (1, "dog")],
        [(2, ""), (2, "the $x:noun -> * $x : phrase\n* dog")],
    ]
    assert cells[3][0][0] == 4 and cells[3][0][1].endswith("see ( cat , * dog )")


def test_a_grammar_displays_as_text_and_within_bounds(marked_up, markup):
    shown = "".join(as_tree(marked_up._repr_html_()).itertext())
    assert f"{markup[0]} -> {markup[1]}" in shown and "undecided" in shown
    large = replace(SCAN, primitives=tuple(Primitive((f"w{n}",), ("W",)) for n in range(5000)))
    assert "… and 4,800 more" in large._repr_html_() and len(large._repr_html_()) < 40_000


FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"""
DRIVER = """<!doctype html><meta charset="utf-8"><iframe src="report.html" width="1100" height="800"></iframe>
<pre></pre><script>
onload = () => {
  const page = frames[0].document, filter = page.getElementById("filter");
  page.querySelectorAll("details").forEach(part => { part.open = true; });
  filter.value = "ONERROR";
  filter.dispatchEvent(new Event("input"));
  const rows = [...page.querySelectorAll("#lexicon tbody tr")].filter(row => row.offsetHeight);
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    foreign: page.querySelectorAll("img, script, [src], [href]:not([href^='#'])").length,
    kept: rows.map(row => row.cells[0].textContent),
    matches: page.getElementById("matches").textContent,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    text: page.body.innerText,
  });
};
</script>"""


def test_in_chromium_markup_stays_text_and_the_filter_works(marked_up, markup, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    a, b, c, d = markup
    right = f"{a} {b} {d} {c}"
    pairs = [(right, marked_up.solve(right)), (a, f"{c} {a}"), (f"{b} {b}", d), (f"{b}!", "\ud800")]
    (tmp_path / "report.html").write_text(report_html(marked_up, pairs, title=a), encoding="utf-8")
    (tmp_path / "driver.html").write_text(DRIVER)
    flags = FLAGS.split() + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    arguments = [
        chromium,
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "driver.html").as_uri(),
    ]
    dom = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", dom, re.DOTALL)[1]))
    assert (seen["title"], seen["foreign"], seen["overflow"]) == (a, 1, 0)  # the one is the filter's script
    assert (seen["kept"], seen["matches"]) == ([str(marked_up.primitives[0])], "1 of 3")
    assert right in seen["text"] and f"{c} {a}" in seen["text"]
