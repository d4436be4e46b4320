"""The commands and code in the manual do what it says."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import mirage
from mirage.cli.main import COMMANDS, main
from mirage.values.operators import OPERATORS

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    ROOT / "benchmarks" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.S | re.M)


@pytest.fixture
def follow(run, tmp_path, monkeypatch):
    """Run each `$` line of a page; the lines under it must be in its output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def output_of(command):
        """A plain `mirage` command runs in this process, which has its kernels loaded, and any other in a shell."""
        if plain := re.fullmatch(r"""(?:printf '(.*)' \| )?mirage((?: [\w./-]+| "[\w ,.]+")+)""", command):
            result = run(*shlex.split(plain[2]), input=plain[1] and plain[1].replace(r"\n", "\n"))
            assert result.exit_code == 0, result.stderr
            return result.stdout + result.stderr
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def follow(page):
        steps = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]
        assert steps
        for command, *shown in map(str.splitlines, steps):
            output = output_of(command)
            assert not [line for line in shown if line.strip(" …") not in output], command

    return follow


def test_the_readme(follow):
    follow("README.md")
    exec(blocks("README.md", "python")[0], {})
    timers = list(mirage.read_corpus("timers"))
    assert all(
        tuple(re.split(r"  +", line)) in timers for line in blocks("README.md", "text")[0].splitlines()
    )


def test_filling_a_column(follow, tmp_path):
    """`tests/filling/test_frames.py` runs the page's Python."""
    (tmp_path / "people.csv").write_text(*blocks("docs/fill.md", "csv"))
    follow("docs/fill.md")


def test_parsing_commands(follow, tmp_path):
    (tmp_path / "orders.csv").write_text(*blocks("docs/commands.md", "csv"))
    (tmp_path / "pool.txt").write_text(*blocks("docs/commands.md", "text"))
    follow("docs/commands.md")
    assert "BOW" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_pulling_fields_from_lines():
    names = {}
    exec(*blocks("docs/lines.md", "python"), names)
    shown = blocks("docs/lines.md", "text")[0].splitlines()
    assert not [line for line in shown if line not in str(names["grammar"])]


def test_rewriting_text(follow):
    follow("docs/rewrites.md")


def test_reproducing_the_papers(follow):
    follow("docs/papers.md")
    exec(*blocks("docs/papers.md", "python"), {})


def test_the_page_on_exports(follow):
    follow("docs/exports.md")


@pytest.mark.parametrize("page", ["docs/library.md", "docs/corpora.md"])
def test_the_python_of_a_reference(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(*blocks(page, "python"), {"mirage": mirage})


def test_the_formats_example():
    grammar = mirage.Grammar.parse(blocks("docs/grammar-format.md", "text")[0])
    assert grammar.solve("rotate a b new york after please c") == "c b NYC a"
    assert grammar.solve("call Ann Lee") == '{"contact": "Ann Lee"}'


def test_the_formats_templates_between_backticks():
    rules = blocks("docs/grammar-format.md", "text")[1]
    grammar = mirage.Grammar.parse(f"mirage-grammar 2\ncopy-through\nlevel left\n{rules}")
    outputs = [grammar.solve(command) for command in ("mention Al", "a is 1", "heading A")]
    assert outputs == ["@Al", '{"a" : 1}', "#  A"]


def test_the_formats_templates_that_compute():
    timers, names = map(mirage.Grammar.parse, blocks("docs/grammar-format.md", "text")[2:4])
    assert timers.solve_many(["clock 1.5h", "repeat 2 times bow"]) == ["01:30", "BOW, BOW"]
    assert names.solve("Tina Turner & Cher") == "Turner, T.; Cher"
    page = (ROOT / "docs" / "grammar-format.md").read_text(encoding="utf-8")
    assert not [name for name in OPERATORS if f"`{name}(" not in page and f"`{name}`" not in page]


def test_the_formats_rows():
    grammar = mirage.Grammar.parse(blocks("docs/grammar-format.md", "text")[4])
    assert grammar.solve_many([("343DMX", "3"), ("343DMX", "")]) == ["DMX", "343DMX"]


def test_the_formats_weighted_rules():
    grammar = mirage.Grammar.parse(blocks("docs/grammar-format.md", "text")[5])
    output = grammar.solve("What states border one called New York please")
    assert output == 'and(state, next_to(name("New York")))'


def test_the_formats_facts():
    grammar = mirage.Grammar.parse(blocks("docs/grammar-format.md", "text")[6])
    output = grammar.solve("did Ann and Bo hire a baker")
    assert f"into `{output}`" in (ROOT / "docs" / "grammar-format.md").read_text(encoding="utf-8")


def test_the_formats_records():
    grammar = mirage.Grammar.parse(blocks("docs/grammar-format.md", "text")[7])
    page = (ROOT / "docs" / "grammar-format.md").read_text(encoding="utf-8")
    command = "For Ann Lee please, tea and a dozen buns"
    assert f"`{command}` into `{grammar.solve(command)}`" in page
    assert grammar.solve("cancel my order 17") == '{"cancel": 17}'


def test_the_formats_phrases():
    grammar = mirage.Grammar.parse(blocks("docs/grammar-format.md", "text")[8])
    assert grammar.solve("Two hours and thirty-one minutes") == "9060"


def test_every_command_and_public_name_is_documented():
    cli, api = ((ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("cli.md", "api.md"))
    assert not [name for name in COMMANDS if f"`{name}" not in cli]
    assert not [name for name in mirage.__all__ if f"`{name}" not in api]
    flags = [
        flag for name in ("induce", "ask") for p in main.get_command(None, name).params for flag in p.opts
    ]
    assert not [flag for flag in flags if flag.startswith("--") and flag not in cli]


def test_the_source_names_only_pages_that_exist():
    files = [
        path for folder in ("mirage", "cli", "cscg", "benchmarks") for path in (ROOT / folder).rglob("*")
    ]
    texts = (path.read_text(encoding="utf-8") for path in files if path.suffix in (".py", ".md", ".lark"))
    named = {name for text in texts for name in re.findall(r"docs/[\w-]+\.md", text)}
    assert not [name for name in named if not (ROOT / name).exists()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
                name,
                anchor,
            )
