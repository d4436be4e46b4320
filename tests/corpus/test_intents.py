import json
import unicodedata

import pytest

from mirage.corpus import append_examples, check_appendable, read_commands, read_corpus, write_corpus
from mirage.errors import CorpusError

CALLS = [
    ("ring mum and Zoë", '{"intent": "call", "who": ["Ann Lee", "Zoë"]}'),
    ("hang up", '{"intent": "stop"}'),
]
YAML = """\
version: "3.1"
nlu:
- intent: call
  examples: |
    - ring [mum](who) and [Zoë](who)
- intent: stop
  examples:
  - text: |
      hang up
- synonym: Ann Lee
  examples: |
    - Mum
"""
RASA = """\
{"rasa_nlu_data": {"common_examples": [
  {"text": "ring mum and Zoë", "intent": "call", "entities": [
    {"start": 13, "end": 16, "entity": "who", "value": "Zoë"}, {"start": 5, "end": 8, "entity": "who", "value": "mum"}]},
  {"text": "hang up", "intent": "stop"}],
 "regex_features": [], "entity_synonyms": [{"value": "Ann Lee", "synonyms": ["mum"]}]}}
"""  # noqa: E501
SNIPS = """\
{"language": "en", "intents": {
  "call": {"utterances": [{"data": [{"text": "ring "}, {"text": "mum", "entity": "person", "slot_name": "who"},
    {"text": " and "}, {"text": "Zoë", "entity": "person", "slot_name": "who"}]}]},
  "stop": {"utterances": [{"data": [{"text": "hang up"}]}]}},
 "entities": {"person": {"data": [{"value": "Ann Lee", "synonyms": ["mum"]}]}, "snips/number": {}}}
"""
CONLL = "# intent = call\nring\tO\nAnn\tB-who\nLee\tI-who\nZoë\tB-who\n\n# intent: stop\nhang\tO\nup\tO\n"
TAGGED = [("ring Ann Lee Zoë", CALLS[0][1]), CALLS[1]]
FILES = [
    ("a.yml", YAML, CALLS, [5, 8]),
    ("a.json", RASA, CALLS, [2, 4]),
    ("a.json", SNIPS, CALLS, [2, 4]),
    ("a.conll", CONLL, TAGGED, [2, 8]),
]
IDS = ["rasa-yaml", "rasa-json", "snips", "bio"]


def outputs(path):
    return [json.loads(output) for output in read_corpus(path).outputs]


def nlu(*examples):
    return "nlu:\n- intent: go\n  examples: |\n" + "".join(f"    - {example}\n" for example in examples)


@pytest.mark.parametrize(("name", "text", "pairs", "lines"), FILES, ids=IDS)
def test_each_format_is_read_however_it_is_saved(saved, name, text, pairs, lines):
    messy = "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", " \t\r\n")
    for path in (saved(name, text), saved("unnamed", messy)):
        corpus = read_corpus(path)
        assert (list(corpus), list(corpus.lines), corpus.warnings) == (pairs, lines, ())
        assert read_commands(path) == corpus.inputs


@pytest.mark.parametrize(("name", "text"), [file[:2] for file in FILES], ids=IDS)
def test_annotated_files_are_never_changed(saved, name, text):
    path = saved(name.replace("conll", "txt"), text)
    for change in (check_appendable, lambda path: append_examples(path, CALLS)):
        with pytest.raises(CorpusError, match="cannot be added to annotated"):
            change(path)
    for target in (path, path.with_name("new.yml")):
        with pytest.raises(CorpusError, match="never written"):
            write_corpus(target, CALLS)
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("example", "slots"),
    [
        ("at [noon](time:12:00) [sic]", {"time": "12:00"}),
        ("to [pay](intent)", {"slot.intent": "pay"}),
        ('[NYC]{"entity": "city", "role": "to", "group": "1", "value": "a}b"}', {"city.to.1": "a}b"}),
        ('[two]{"entity": "count", "value": 2}', {"count": 2}),
        ('[Rome][{"entity": "city"}, {"entity": "team", "value": "AS"}]', {"city": "Rome", "team": "AS"}),
        ("[LA](city:Los Angeles) [la](city) [la](note)", {"city": ["Los Angeles"] * 2, "note": "la"}),
        ("[it](a:lamp) [it](a:fan) [it](a)", {"a": ["lamp", "fan", "it"]}),
    ],
)
def test_rasa_markup(saved, example, slots):
    assert outputs(saved("a.yml", nlu(example))) == [{"intent": "go"} | slots]


def test_yaml_scalars_stay_text_and_a_repeated_key_loses_nothing(saved):
    path = saved("a.yml", "nlu:\n- intent: no\n  examples: [on, 007]\n" + nlu("x"))
    assert list(read_corpus(path)) == [
        ("on", '{"intent": "no"}'),
        ("007", '{"intent": "no"}'),
        ("x", '{"intent": "go"}'),
    ]


def test_snips_benchmark_and_unused_synonyms(saved):
    benchmark = '{"Play": [{"data": [{"text": "play "}, {"text": "Abba ", "entity": "artist"}]}]}'
    assert list(read_corpus(saved("a.json", benchmark))) == [
        ("play Abba", '{"intent": "Play", "artist": "Abba"}')
    ]
    unused = SNIPS.replace('"person": {', '"person": {"use_synonyms": false, ')
    assert outputs(saved("a.json", unused))[0]["who"] == ["mum", "Zoë"]


@pytest.mark.parametrize(
    "text",
    [
        "ring O\nAnn I-who\nLee I-who\nZoë B-who\ncall\n\nhang O\nup O\nstop\n",
        "word\ttag\n" + CONLL.replace("I-who", "E-who").replace("ë\tB", "ë\tS"),
        "-DOCSTART- -X- O O\n\n" + CONLL.replace("\t", " NN B-NP "),
        "# intent = call\n# slots: O B-who\n1\tring\tO\n2\tAnn\tB-who\n3\tLee\tL-who\n4\tZoë\tU-who\n\n"
        "# intent = stop\n1\thang\tO\n2\tup\tO\n",
        "# intent call\nO\tring\nB-who\tAnn\nI-who\tLee\nB-who\tZoë\n\n# intent stop\nO\thang\nO\tup\n",
        "s1\tcall\tring Ann Lee Zoë\tO B-who I-who B-who\ns2\tstop\thang up\tO O\n",
        "BOS ring Ann Lee Zoë EOS\tO O B-who I-who B-who call\nBOS hang up EOS\t O O O stop\n",
    ],
)
def test_layouts_of_tags(saved, text):
    assert list(read_corpus(saved("a.txt", text))) == TAGGED


def test_tagged_words_are_spaced_as_they_are_written(saved):
    text = (
        "# text = Ask O'Neil!\nAsk O\nO B-who\n'Neil I-who\n! O\n\n去 O\n北 B-to\n京 I-to\n\n# O\n#a B-tag\n"
    )
    assert list(read_corpus(saved("a.txt", text))) == [
        ("Ask O'Neil!", '{"who": "O\'Neil"}'),
        ("去北京", '{"to": "北京"}'),
        ("# #a", '{"tag": "#a"}'),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "oxygen\tO\nvitamin\tB-12\n",
        "bus\tB-line\ntrain\tS-Bahn\n",
        "input\toutput\na\tO\nb\tO\nc\tB-x\n",
        "a -> O\nb -> B-x\n",
        "a, O\nb, B-x\n",
    ],
)
def test_pairs_that_resemble_tags_stay_pairs(saved, text):
    assert read_corpus(saved("a.txt", text)).outputs[0] in ("O", "B-line")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yml", nlu("a") + "- lookup: x\nstories: []\n", "line 5: passed over 'lookup', 'stories'"),
        (
            "a.yml",
            nlu("a") + "    b\n    c\n",
            "line 5: passed over a line that is not '- ' and an example (and 1",
        ),
        ("a.yml", nlu("a", "[b] (c)"), "line 5: took brackets for plain text"),
        ("a.yml", YAML + "- synonym: Bo\n  examples: [mum]\n", "line 14: 'mum' is a synonym of both"),
        ("a.json", RASA.replace("[], ", '[{"name": "a"}], '), "line 1: passed over 'regex_features'"),
        ("a.txt", "a O\nb B-x\n", "line 1: took all lines for one sentence"),
        ("a.jsonl", '{"text": "a", "intent": "b", "slots": {"c": "d"}}', "passed over 'slots'"),
    ],
)
def test_what_is_passed_over_gets_a_warning(saved, name, text, message):
    (warning,) = read_corpus(saved(name, text)).warnings
    assert message in warning


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yml", nlu("a") + "\t- b\n", "line 5: this is not valid YAML"),
        ("a.yml", nlu("a", "b\x07"), "line 5: .* U.0007"),
        ("a.yml", nlu("a", "b").replace("|", ">"), "line 3: YAML joins these"),
        ("a.yml", nlu("a", "[b]{'entity': 'c'}"), "line 5: cannot read"),
        ("a.yml", "intents:\n- go\n", "no key 'nlu'"),
        ("a.md", "## intent:go\n- a, [b](c)\n- d, e\n", "line 1: this is Rasa's Markdown"),
        ("a.json", RASA.replace('"text": "hang', '"txt": "hang'), "line 4: expected text under 'text'"),
        ("a.json", RASA.replace(', "value": "Zoë"', "").replace("16", "99"), "line 3: .* not within"),
        ("a.json", RASA + RASA, "line 6: there is more text"),
        ("a.json", SNIPS.replace('"stop"', '"call"'), "line 1: .* 'call' twice"),
        ("a.txt", CONLL.replace("up\tO", "up"), "line 9: found 'up'"),
        ("a.txt", CONLL.replace("I-who", "who"), "line 4: found"),
        ("a.tsv", "a b\tO B-x\nc d e\tO O\n", "line 2: .* each of 3 words"),
        ("a.jsonl", '{"input": {"a": 1}, "output": "b"}', "line 1: field 'input' is nested"),
        (
            "a.jsonl",
            '{"id": 1, "translation": {"en": "a"}}\n{"id": 2, "translation": {"en": "b"}}',
            "cannot tell",
        ),
    ],
)
def test_a_fault_is_named(saved, name, text, message):
    with pytest.raises(CorpusError, match=message):
        read_corpus(saved(name, text))


def test_objects_are_read_appended_and_written_as_objects(saved):
    path = saved("a.jsonl", '{"input":"pay","output":{"sum":1.50,"to":["Zo\\u00eb"]}}\n')
    assert append_examples(path, [("stop", '{"ok":true}')]) == [("stop", '{"ok": true}')]
    with pytest.raises(CorpusError, match="JSON objects"):
        append_examples(path, [("stop", "STOP")])
    write_corpus(copy := path.with_name("b.jsonl"), corpus := read_corpus(path))
    assert corpus.outputs == ['{"sum": 1.50, "to": ["Zoë"]}', '{"ok": true}']
    for file in (path, copy):
        assert file.read_bytes().endswith(b'{"input": "stop", "output": {"ok": true}}\n')


def test_lists_of_objects_and_objects_beside_the_output(saved):
    lists = '{"input": "a", "output": []}\n{"input": "b", "output": [{"c": 1}]}'
    assert outputs(saved("a.jsonl", lists)) == [[], [{"c": 1}]]
    assert list(read_corpus(saved("a.jsonl", '{"text": "a", "sql": "b", "meta": {"c": 1}}'))) == [("a", "b")]
