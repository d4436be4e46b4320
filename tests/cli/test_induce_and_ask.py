import json
from dataclasses import replace

import pytest

import mirage
from mirage.cli.main import main

PUZZLE = "".join(f"{command}\t{output}\n" for command, output in mirage.read_corpus("puzzle"))
OPEN_ORDER = "input,output\na,A\nb,B\na f,A A\nb f,B B\na g b,B A\nb g a,A B\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_induce_then_solve(run):
    induced = run("induce", "-", "-o", "g.mirage", "--front", input=PUZZLE)
    for text in ("$x quen $y -> $y $x", "14 of 14", "every example is explained", "<- chosen"):
        assert text in induced.stdout
    assert "Searching" in induced.stderr
    assert run("solve", "-g", "g.mirage", "--engine", "symbolic", "pon snib").stdout == "CLOUD CLOUD\n"


def test_a_contradiction_is_a_warning_and_is_listed(run, folder):
    (folder / "c.tsv").write_text(PUZZLE + "mib snib\tMOON\n")
    result = run("induce", "c.tsv", "--json")
    assert result.exit_code == 0
    assert all(line in result.stderr.splitlines()[0] for line in ("5", "15"))
    summary = json.loads(result.stdout)
    assert (summary["unexplained"], summary["expected"]) == ([15], ["STAR STAR"])
    assert summary["stop_reason"] == "no_improvement"
    assert "line 15: mib snib -> MOON\n      the grammar gives: STAR STAR" in run("induce", "c.tsv").stdout


@pytest.mark.parametrize("content", [b"", b"\x00\x01\x02\xff", b"walk\nrun\n"])
def test_a_bad_corpus_leaves_the_output_as_it_was(run, folder, content):
    (folder / "c.tsv").write_bytes(content)
    (folder / "g.mirage").write_text("precious")
    result = run("induce", "c.tsv", "-o", "g.mirage")
    assert (result.exit_code, (folder / "g.mirage").read_text()) == (2, "precious")
    assert "c.tsv" in result.stderr


def test_a_search_that_found_nothing_leaves_it_too(run, folder):
    (folder / "g.mirage").write_text("precious")
    result = run("induce", "puzzle", "-o", "g.mirage", "--time-limit", 0)
    assert "time limit" in result.stdout
    assert (folder / "g.mirage").read_text() == "precious"


@pytest.mark.parametrize("reason", ["interrupted", "time_limit"])
def test_a_poor_grammar_that_was_cut_short_goes_beside_the_old_one(run, folder, monkeypatch, reason):
    pairs = list(mirage.read_corpus("puzzle"))
    good = mirage.induce(pairs)

    def cut_short(grammar, explained):
        result = replace(
            good, grammar=grammar, fit=good.fit._replace(explained=explained), stop_reason=reason
        )
        monkeypatch.setattr(mirage, "induce", lambda *_, **__: result)
        return run("induce", "puzzle", "-o", "g.mirage").stderr

    poor = mirage.Grammar.parse("mirage-grammar 1\nprimitives\n  mib -> STAR\n")
    assert cut_short(poor, 1) == cut_short(good.grammar, 14) == "Saved g.mirage\n"
    assert "is poor, so g.mirage is left as it was.\nSaved g.partial.mirage" in cut_short(poor, 1)
    assert "explains less than the old one" in cut_short(poor, 13)
    saved = {path.name: path.read_text() for path in folder.iterdir()}
    assert saved == {
        "g.mirage": str(good.grammar),
        "g.partial.mirage": str(poor),
        "g.partial-2.mirage": str(poor),
    }


def test_a_regex_that_backtracks_is_refused(run, monkeypatch):
    monkeypatch.setattr("mirage.grammar.tokens.MATCH_SECONDS", 0.05)
    result = run("induce", "-", "--tokens", "(a+)+$", input=f"a\tA\n{'a' * 40}!\tB\n")
    assert result.exit_code == 2
    assert "'(a+)+$' took over 0.05 s on 'aaaa" in result.stderr


@pytest.mark.parametrize("output", ["c.tsv", "absent/g.mirage", ".", ""])
def test_a_bad_output_is_refused_first(run, folder, output):
    (folder / "c.tsv").write_text(PUZZLE)
    assert run("induce", "c.tsv", "-o", output).exit_code == 2
    assert (folder / "c.tsv").read_text() == PUZZLE


def test_the_other_file_of_a_pair_is_not_overwritten(run, folder):
    (folder / "c.src").write_text("a\n")
    (folder / "c.tgt").write_text("A\n")
    assert run("induce", "c.src", "-o", "c.tgt").exit_code == 2
    assert (folder / "c.tgt").read_text() == "A\n"


def test_a_corpus_with_no_rules_gets_advice_and_replaces_no_file(run, folder):
    (folder / "g.mirage").write_text("precious")
    pairs = "".join(f"word{n}\tmeaning{n * 7 % 101}\n" for n in range(101))
    result = run("induce", "-", "--tokens", "words", "-o", "g.mirage", input=pairs)
    assert "Verdict: it memorised its examples" in result.stdout
    assert "left as it was" in result.stderr
    assert (folder / "g.mirage").read_text() == "precious"


def test_from(run, folder):
    (folder / "g.mirage").write_text("mirage-grammar 1\nprimitives\n  wex -> RAIN @fixed\n")
    run("induce", "puzzle", "--from", "g.mirage", "-o", "g.mirage")
    assert mirage.Grammar.load("g.mirage").solve("wex snib") == "RAIN RAIN"


def test_a_dask_cluster_gives_the_same_grammar(run, folder):
    from distributed import LocalCluster

    run("induce", "puzzle", "--seed", 4, "-o", "here.mirage")
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        run("induce", "puzzle", "--seed", 4, "-o", "there.mirage", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert (folder / "there.mirage").read_text() == (folder / "here.mirage").read_text()


def test_a_closed_standard_input_ends_the_interview(folder, monkeypatch, capsys):
    (folder / "c.csv").write_text(OPEN_ORDER)
    monkeypatch.setattr("sys.stdin", None)
    main(["ask", "c.csv", "--interactive"], standalone_mode=False)
    assert "> \nAdded to c.csv: 0" in capsys.readouterr().err


def test_ask(run, folder):
    (folder / "c.csv").write_text(OPEN_ORDER)
    (folder / "pool.txt").write_text("a g a\na g b f\n")
    assert run("ask", "c.csv", "--pool", "pool.txt").stdout == "a g b f\n"
    session = run("ask", "c.csv", "--pool", "pool.txt", "--interactive", input="B B A\n")
    assert "No doubt is left" in session.stderr
    assert (folder / "c.csv").read_text() == OPEN_ORDER + "a g b f,B B A\n"
    assert run("ask", "c.csv", "--pool", "pool.txt").stdout == ""
