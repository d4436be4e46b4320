import gzip
import json
import unicodedata

import pytest

from mirage.corpus import read_commands, read_corpus
from mirage.errors import CorpusError

PAIRS = [("walk", "WALK"), ("café twice", "THÉ THÉ"), ("turn", ""), ("walk twice", "WALK WALK")]


def rows(template, head=""):
    return head + "".join(template.format(*pair) + "\n" for pair in PAIRS)


def records(first, second, value=str):
    return [{first: value(a), second: value(b)} for a, b in PAIRS]


def json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


TSV, CSV = rows("{}\t{}"), rows("{},{}", "input,output\n")

EVERYDAY = {
    "plain.tsv": TSV,
    "padded.tsv": rows(" {} \t  {}"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.txt": TSV.encode("utf-16"),
    "utf16-no-mark.txt": TSV.encode("utf-16-be"),
    "utf32.txt": TSV.encode("utf-32"),
    "windows.csv": CSV.replace("\n", "\r\n"),
    "old-mac.tsv": TSV.replace("\n", "\r"),
    "no-last-newline.csv": CSV[:-1],
    "nfd.tsv": unicodedata.normalize("NFD", TSV),
    "no-break.tsv": rows("{}\u00a0\t{}").replace(" ", "\u00a0"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed-unnamed": gzip.compress(TSV.encode("utf-16")),
    "CAPITALS.CSV": CSV,
    "tabs.csv": TSV,
    "commas.tsv": CSV,
    "headerless.csv": rows("{},{}"),
    "semicolons.csv": rows("{};{}"),
    "declared.csv": rows("{};{}", "sep=;\n"),
    "pipes.txt": rows("{} | {}"),
    "quoted.csv": rows('"{}", "{}"', '"input", "output"\n'),
    "quoted.tsv": rows('"{}"\t"{}"'),
    "line-break-in-cell.csv": CSV.replace("walk twice", '"walk\ntwice"'),
    "line-break-in-cell.tsv": TSV.replace("walk twice", '"walk\ntwice"'),
    "title.csv": "My robot\n\n" + CSV,
    "padded-title.csv": "My robot,\n" + CSV,
    "details.csv": "Made by,Kim\nDate,May\n\n" + CSV,
    "comments.tsv": "# a note, with commas\n" + TSV + "# the end\n",
    "fenced.txt": f"```csv\n{CSV}```\n",
    "gaps.csv": CSV.replace("turn", "\n  \n,\nturn") + ",\n,\n",
    "joined.csv": CSV.replace("turn", "\ufeffinput,output\nturn"),
    "reversed.csv": rows("{1},{0}", "Actions ,COMMANDS\n"),
    "wordy.csv": rows("{},{}", "Input text,Expected output (tokens)\n"),
    "extra.csv": rows("7,{},x,{},", "id,source,note,target,\n"),
    "source-is-a-note.csv": rows("web,{},{}", "source,input,output\n"),
    "indexed.csv": ",anglais,robot\n" + "".join(f"{n},{a},{b}\n" for n, (a, b) in enumerate(PAIRS)),
    "notes.tsv": TSV.replace("THÉ\n", "THÉ\tchecked\n"),
    "margin.csv": rows(",{},{}"),
    "scan.txt": rows("IN: {} OUT: {}"),
    "scan-tabs.txt": rows(" IN: {}\tOUT: {}"),
    "arrows.txt": rows("{} -> {}"),
    "tight-arrows.txt": rows("{}->{}"),
    "tabbed-arrows.txt": rows("{}\t->\t{}"),
    "fat-arrows.txt": rows("{} => {}"),
    "real-arrows.txt": rows("{} → {}"),
    "commands.jsonl": json_lines(records("commands", "actions")),
    "tokens.jsonl": json_lines(records("source", "target", str.split)),
    "pairs.jsonl": json_lines(PAIRS),
    "token-pairs.jsonl": json_lines([a.split(), b.split()] for a, b in PAIRS),
    "lines.json": json_lines(records("input", "output")),
    "array.json": json.dumps(records("input", "output"), indent=2),
    "array.txt": json.dumps(records("in", "out"), indent=2),
    "sorted.json": json.dumps(records("question", "answer"), sort_keys=True),
    "pairs.json": json.dumps(PAIRS),
    "wrapped.json": json.dumps({"name": "robot", "examples": records("input", "output")}),
    "columns.json": json.dumps({"input": [a for a, _ in PAIRS], "output": [b for _, b in PAIRS]}),
    "mapping.json": json.dumps(dict(PAIRS)),
}


@pytest.mark.parametrize("name", EVERYDAY)
def test_everyday_files_give_the_same_pairs(saved, name):
    corpus = read_corpus(saved(name, EVERYDAY[name]))
    assert (list(corpus), corpus.warnings) == (PAIRS, ())


@pytest.mark.parametrize(
    "pairs",
    [
        [("append a , b", "a b"), ("append c , d", "c d")],
        [("a , input , output , b", "a"), ("c , d", "c")],
        [("a -> b", "b"), ("c -> d", "d")],
        [('"', '"'), ("a", "b")],
        [('"hello"', "greeting"), ("bye", '"tschüss"')],
        [('" a', "b"), ('c "', "d")],
        [("a", '" b'), ('c "', "d")],
        [('" a , b "', "a b"), ("c", "d")],
        [("[1, 2]", "[2, 1]"), ("[3]", "[3]")],
        [('{"a": 1}', "a"), ('{"b": 1}', "b")],
        [("# a", "b"), ("#", "c")],
        [("due\u00adcento", "200"), ("a\x0cb", "007")],
    ],
)
@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
def test_marks_are_ordinary_tokens_between_tabs(saved, name, pairs):
    assert list(read_corpus(saved(name, "".join(f"{a}\t{b}\n" for a, b in pairs)))) == pairs


@pytest.mark.parametrize(
    ("name", "text", "first"),
    [
        ("excel.tsv", '"say ""hi"""\tHI\n"a, b"\tB\n', ('say "hi"', "HI")),
        ("a.csv", "append a , b;a b\nappend c , d;c d\n", ("append a , b", "a b")),
        ("a.csv", "a then b,A ; B\nb then a,B ; A\n", ("a then b", "A ; B")),
        ("a.csv", "input;output\n1,5;3,0\n", ("1,5", "3,0")),
        ("a.csv", '"a, b",c\n"d, e",f\n', ("a, b", "c")),
        ("a.csv", "a -> b,c\nd -> e,f\n", ("a -> b", "c")),
        ("a.txt", "a, b -> c\nd, e -> f\n", ("a, b", "c")),
        ("a.txt", "p->x -> y\n", ("p->x", "y")),
        ("a.txt", "IN: a TIMEOUT: 3 OUT: b , c\n", ("a TIMEOUT: 3", "b , c")),
        ("a.jsonl", '{"input": "big", "output": 123456789012345678901}', ("big", "123456789012345678901")),
    ],
)
def test_the_separator_is_told_from_tokens(saved, name, text, first):
    assert next(iter(read_corpus(saved(name, text)))) == first


def test_a_format_settles_what_is_ambiguous(saved):
    path = saved("a.csv", "a,b;c\nd,e;f\n")
    with pytest.raises(CorpusError, match="--format csv or --format semicolons"):
        read_corpus(path)
    assert read_corpus(path, format="csv").inputs == ["a", "d"]
    assert read_corpus(path, format="semicolons").inputs == ["a,b", "d,e"]
    assert read_corpus(saved("a.tsv", '"a"\t"b"\n'), format="tsv").inputs == ['"a"']


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("pon\tCLOUD\na\tA\na a\tA A\nb\tB\n", False),
        ("input\tINPUT\na\tA\nb\tB\n", False),
        ("x\ty\nx x\ty y\nz\tw\n", False),
        ("-1\tminus one\tx\n0\tzero\tx\n1\tone\tx\n", False),
        ("in\tout\nup\tdown\nhot\tcold\n", True),
        ("input\toutput\ninput twice\toutput output\n", True),
        ("Wort\tZahl\neins\t1\nzwei\t2\ndrei\t3\n", True),
    ],
)
def test_a_first_row_in_doubt_is_kept(saved, text, warned):
    corpus = read_corpus(saved("a.tsv", text))
    assert len(corpus) == text.count("\n")
    assert any("line 1" in warning and "--input-column" in warning for warning in corpus.warnings) == warned


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (rows("{},{}", "in,out\n"), "took 'in' and 'out' for a header"),
        (rows("{}\t{}", "My robot\n"), "skipped 'My robot' as a title"),
        (rows("{},{}", "My robot,\n,\n"), "skipped 'My robot' as a title"),
        (rows("{}\t{}", "My robot\t\n\t\n"), "skipped 'My robot' as a title"),
        ("Said,Done\n" + CSV, "skipped 'Said Done' as a title"),
    ],
)
def test_a_guess_that_skips_a_line_is_reported(saved, text, warning):
    path = saved("a.txt", text)
    corpus = read_corpus(path)
    assert (list(corpus), corpus.warnings) == (PAIRS, (f"{path}, line 1: {warning}",))


def test_an_empty_output_on_the_first_row_is_no_title(saved):
    assert len(read_corpus(saved("a.tsv", "turn\t\n\nturn left\tL\nleft\tL\n"))) == 3
    corpus = read_corpus(saved("a.tsv", "Robot\t\n" + TSV))
    assert (len(corpus), "if it is a title" in corpus.warnings[0]) == (5, True)


@pytest.mark.parametrize("number", ["2,000", "2.000", "2 000", "2000.0", "2E+03"])
def test_numbers_in_a_spreadsheets_dress_get_a_warning(saved, number):
    (warning,) = read_corpus(saved("a.tsv", f"five\t5\ntwo thousand\t{number}\n")).warnings
    assert f"line 2: {number!r} is read as text" in warning
    assert not read_corpus(saved("a.tsv", f"a half\t0.5\ntwo thousand\t{number}\n")).warnings


def test_columns_by_name_or_number(saved):
    path = saved("a.csv", rows("k,{1},{0}", "Title\nkind,Robot,Deutsch\n"))
    corpus = read_corpus(path, input_column="deutsch", output_column=2)
    assert list(corpus) == PAIRS
    assert corpus.columns == ("kind", "Robot", "Deutsch")
    assert corpus.column("kind") == corpus.column(1) == corpus.column("1") == ["k"] * 4
    assert list(read_corpus(saved("b.tsv", rows("{1}\t{0}")), input_column=2)) == PAIRS


def test_lines_are_the_files_own(saved):
    corpus = read_corpus(saved("a.csv", 'Title\n\ninput,output,kind\n"a\nb",c,x\n\nd,e,y\n'))
    assert list(corpus.lines) == [4, 7]
    second = corpus.subset([1])
    assert (list(second), second.lines, second.column("kind")) == ([("d", "e")], [7], ["y"])
    assert list(read_corpus(saved("a.json", EVERYDAY["array.json"])).lines) == [2, 6, 10, 14]
    assert list(read_corpus(saved("b.json", EVERYDAY["pairs.json"])).lines) == [1, 2, 3, 4]


def test_a_file_of_many_blocks_loses_nothing(saved):
    pairs = [(f"command {n}", f"action {n}") for n in range(9000)]
    text = "".join(f"{a}\t{b}\n" for a, b in pairs)
    corpus = read_corpus(saved("a.tsv", text + "\nlast\tone\tnote\n"))
    assert list(corpus) == [*pairs, ("last", "one")]
    assert (corpus.lines[-1], corpus.column(3)[-2:]) == (9002, ["", "note"])


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.tsv", "", {}, "no examples"),
        ("a.csv", "input,output\n\n", {}, "no examples"),
        ("a.json", "[]", {}, "no examples"),
        ("a.tsv", bytes(range(256)), {}, "binary"),
        ("a.tsv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", {}, "binary"),
        ("a.tsv", "a\tb\nc\0\td\n", {}, "line 2: found a NUL"),
        ("a.tsv", "é\tà\n".encode() + b"\x81\tb\n", {}, "line 2: byte 0x81.*--encoding"),
        ("a.xls", b"\xd0\xcf\x11\xe0abc", {}, "save the examples as .xlsx"),
        ("a.xlsx", b"PK\x03\x04abc", {}, "no readable .xlsx"),
        ("a.gz", gzip.compress(TSV.encode(), mtime=0)[:-9], {}, "damaged"),
        ("a.txt", "walk\nrun\n", {}, "one column.*--format alternating"),
        ("a.csv", "walk,\nrun,\n", {}, "one column"),
        ("a.tsv", "a\tb\nc d\n", {}, "line 2: found only 'c d'.*a tab"),
        ("a.tsv", "a\tb\n\td\n", {}, "line 2: the output 'd' has no input"),
        ("a.tsv", "a b\tc\nd\t\te\n", {}, "line 2.*just one tab"),
        ("a.csv", "input,output\na,b\nc, d,e\n", {}, "line 3.*put quotes"),
        ("a.csv", 'a,b\n"c,d\ne,f\n', {}, "line 2: a quote opens"),
        ("a.txt", "a -> b\nc -> d -> e\n", {}, "line 2.*only once"),
        ("a.txt", "IN: a OUT: b\nIN: c\n", {}, "line 2.*IN: input OUT: output"),
        ("a.csv", "a,b\ninput,output\na a,b b\n", {}, "line 2: this looks like a header"),
        ("a.csv", "input,output,source,target\na,b,c,d\n", {}, "cannot tell.*--input-column"),
        ("a.csv", "input,output,output\na,b,c\n", {}, "cannot tell"),
        ("a.csv", CSV, {"input_column": "said"}, r"no header names a column 'said'.*1 \('input'\)"),
        ("a.csv", CSV, {"input_column": 0}, "no column 0"),
        ("a.csv", CSV, {"output_column": "3"}, "no column '3'"),
        ("a.csv", CSV, {"input_column": 1, "output_column": "input"}, "same column"),
        ("a.csv", CSV, {"format": "yaml"}, "no format 'yaml'"),
        ("a.csv", CSV, {"format": "xlsx"}, "this is text"),
        ("a.jsonl", '{"de": "a", "en": "b"}\n{"de": "c", "en": "d"}', {}, "cannot tell.*'de'"),
        ("a.jsonl", '["a", "b"]\n["c" "d"]', {}, "line 2, column 6: this is not valid JSON"),
        ("a.jsonl", '{"input": "a", "output": "b"}\n{"input": "c"}', {}, "line 2: field 'output' is missing"),
        ("a.jsonl", '{"input": "a"}\n{"input": "c", "output": "b"}', {}, "line 1: field 'output' is missing"),
        ("a.jsonl", '{"input": "\\ud800", "output": "b"}', {}, "line 1: field 'input'"),
        ("a.json", '[["a", "b"],\n["c", "d"]', {}, "not valid JSON"),
        ("a.json", "[" * 5000, {}, "nested too deeply"),
        ("a.txt", "q\na\nq2\n", {"format": "alternating"}, "line 3: the last input"),
        ("a.src", "a\n", {}, r"a\.tgt: cannot be read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_told_with_its_place_and_cause(saved, name, content, options, message):
    with pytest.raises(CorpusError, match=message) as error:
        read_corpus(saved(name, content), **options)
    assert error.value.source


def test_windows_1252_is_read(saved):
    assert list(read_corpus(saved("a.csv", CSV.encode("cp1252")))) == PAIRS


def test_bundled_names_yield_to_the_users_files(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(read_corpus("puzzle")) == 14
    saved("puzzle", TSV)
    assert list(read_corpus("puzzle")) == PAIRS
    with pytest.raises(CorpusError, match=r"no such bundled corpus.*home, prices, puzzle, scan, timers"):
        read_corpus("scna")


def test_parallel_files_are_matched_line_for_line(saved):
    source, target = saved("a.src", rows("{0}") + "\n"), saved("a.tgt", rows("{1}"))
    assert list(read_corpus(source)) == list(read_corpus(target)) == PAIRS
    saved("a.tgt", "WALK\n")
    with pytest.raises(CorpusError, match=r"has 4 lines but .*a\.tgt has 1"):
        read_corpus(source)


def test_alternating_lines(saved):
    corpus = read_corpus(saved("a.txt", "Add 1, 2.\n3\n\n" + rows("{}\n{}")), format="alternating")
    assert (list(corpus), corpus.lines) == ([("Add 1, 2.", "3"), *PAIRS], [1, 4, 6, 8, 10])


def test_cfq_with_a_split_file(saved):
    entries = [
        {
            "question": f"Did Kim direct film {n}",
            "questionPatternModEntities": f"Did M0 direct M{n}",
            "ruleTree": {"subTree": []},
            "sparql": "SELECT m.01",
            "sparqlPatternModEntities": f"SELECT count(*) WHERE {{\nM0 directed M{n}\n}}",
        }
        for n in range(4)
    ]
    path = saved("dataset.json", json.dumps(entries, indent=1))
    split = saved("mcd1.json", json.dumps({"trainIdxs": [3, 0], "devIdxs": [1], "testIdxs": [4]}))
    assert len(read_corpus(path, format="cfq")) == 4
    assert read_corpus(path, format="cfq", cfq_split=split).inputs == ["Did M0 direct M3", "Did M0 direct M0"]
    dev = read_corpus(path, cfq_split=split, cfq_part="dev", input_column="question")
    assert list(dev) == [("Did Kim direct film 1", "SELECT count(*) WHERE { M0 directed M1 }")]
    with pytest.raises(CorpusError, match="'testIdxs' holds 4"):
        read_corpus(path, cfq_split=split, cfq_part="test")
    with pytest.raises(CorpusError, match="expected a CFQ split file"):
        read_corpus(path, cfq_split=path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pool.txt", "a , b\r\n\r\nc , d\r\n"),
        ("pool.src", "a , b\nc , d\n"),
        ("pool.csv", 'command\n"a , b"\n"c , d"\n'),
        ("pool.csv", 'id,input,output\n1,"a , b",\n2,"c , d",x\n'),
        ("pool.tsv", "a , b\tx\nc , d\t\n"),
        ("pool.txt", "IN: a , b OUT: x\nIN: c , d OUT: y\n"),
        ("pool.txt", "a , b -> x\nc , d -> y\n"),
        ("pool.jsonl", '{"input": "a , b"}\n{"input": "c , d"}\n'),
        ("pool.json", '["a , b", "c , d"]'),
    ],
)
def test_a_pool_of_commands(saved, name, text):
    assert read_commands(saved(name, text)) == ["a , b", "c , d"]


def test_an_empty_pool_is_refused(saved):
    with pytest.raises(CorpusError, match="no commands"):
        read_commands(saved("pool.txt", "\n"))


def test_the_benchmarks_files_are_read_whole(data):
    for name, size in {
        "miniscan/train.tsv": 14,
        "pcfgset/main_train.src": 4860,
        "numbers/zh_train.tsv": 200,
    }.items():
        corpus = read_corpus(data / name)
        assert (len(corpus), corpus.warnings) == (size, ())
    assert read_corpus(data / "cogs/dev.tsv").column(3) == ["in_distribution"] * 3000
    sums = read_corpus(data / "mathematics/train__arithmetic__add_or_sub.txt", format="alternating")
    assert len(sums) == 5000
    assert all(output.strip("-").replace(".", "").isdecimal() for output in sums.outputs)


def test_plain_names_above_cells_with_digits_or_marks_are_a_header(tmp_path):
    rows = [(f"PAY-{n}: Add list", f"pay-{n}-add-list") for n in range(9)]
    (tmp_path / "t.csv").write_text("Ticket,Branch\n" + "".join(f"{a},{b}\n" for a, b in rows))
    corpus = read_corpus(tmp_path / "t.csv")
    assert list(corpus) == rows and "for a header" in corpus.warnings[0]
