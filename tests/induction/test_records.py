"""Learning records: calls, JSON, flat outputs and lists, with values of each kind."""

import json
from functools import partial

import pytest
import worded_corpora as worded
from worded_corpora import mistakes

import mirage
from mirage.corpus import as_corpus
from mirage.induction.lessons import Lesson
from mirage.induction.weights.records.exceptions import with_own_head
from mirage.induction.weights.records.forms import as_sentences, as_skeletons
from mirage.induction.weights.records.items import Sample
from mirage.parsing.inversion import Inverter

HOSTS, NEW_HOSTS = (
    [f"{a}{b}" for a in ("ka", "lo", "mi", "ru", "se") for b in ("dor", "lin", "pex", "vat")],
    ["zubo", "wyx"],
)
COUNTRIES = {"Spain": "ES", "Chile": "CL", "Japan": "JP", "Kenya": "KE"}


def weigh(pairs):
    grammar = mirage.induce(pairs, method="weights").grammar
    assert grammar.records
    return grammar


def backup(rng, hosts=HOSTS):
    """The host is recased, the hours are calculated, and the country is looked up. Fields come in any order."""
    host, hours, country = rng.choice(hosts), rng.randint(1, 99), rng.choice([*COUNTRIES])
    options = [
        (f"every {hours} hours", {"period": hours * 60}),
        (f"to {country}", {"region": COUNTRIES[country]}),
    ]
    options = [option for option in options if rng.random() < 0.7]
    fields = {"host": host.upper()} | {name: value for _, some in options for name, value in some.items()}
    rng.shuffle(options)
    return " ".join([rng.choice(["back up", "save"]), host, *(said for said, _ in options)]), fields


NOTATIONS = {
    "command line": lambda fields: "backup " + " ".join(f"--{key} {value}" for key, value in fields.items()),
    "URL": lambda fields: "/backup?" + "&".join(f"{key}={value}" for key, value in fields.items()),
    "S-expression": lambda fields: (
        "(backup " + " ".join(f"({key} {value})" for key, value in fields.items()) + ")"
    ),
    "JSON": json.dumps,
}


def backups(notation, count, hosts=HOSTS, seed=0):
    def pair(rng):
        command, fields = backup(rng, hosts)
        return command, NOTATIONS[notation](fields)

    return worded.corpus(pair, count, seed=seed)


@pytest.fixture(scope="module")
def command_lines():
    return mirage.induce(backups("command line", 120)).grammar


@pytest.mark.parametrize("notation", NOTATIONS)
def test_values_of_each_kind_in_each_notation(notation):
    assert not mistakes(weigh(backups(notation, 80)), backups(notation, 30, NEW_HOSTS, seed=1))


def test_the_marker_and_its_value_are_in_one_rule(command_lines):
    rules = [str(rule) for rule in command_lines.schemas]
    assert len(rules) <= 10
    assert [rule for rule in rules if rule.startswith("every $x:duration -> ${$x / 60}")]


def test_a_command_may_be_longer_than_a_chart_allows(command_lines):
    assert command_lines.solve(", " * 100 + "save zubo to Chile") == "backup --host ZUBO --region CL"


def test_going_on_learns_a_value_and_keeps_the_old_answers(command_lines):
    old = [command for command, _ in backups("command line", 50, NEW_HOSTS, seed=2)]
    found = mirage.induce(
        [("save kador to Peru", "backup --host KADOR --region PE")], start=command_lines
    ).grammar
    assert found.solve("back up wyx to Peru every 2 hours") == "backup --host WYX --period 120 --region PE"
    assert found.solve_many(old) == command_lines.solve_many(old)


def test_going_on_learns_a_field_and_keeps_the_old_answers(command_lines):
    old = [command for command, _ in backups("command line", 50, NEW_HOSTS, seed=2)]
    news = [
        (f"save {host} keeping {n} copies", f"backup --host {host.upper()} --keep {n}")
        for host, n in zip(HOSTS, (3, 14, 8), strict=False)
    ]
    found = mirage.induce(news, start=command_lines).grammar
    assert found.solve("back up wyx keeping 5 copies") == "backup --host WYX --keep 5"
    assert found.solve_many(old) == command_lines.solve_many(old)


def test_going_on_learns_a_head_from_one_example_and_not_its_value(command_lines):
    found = mirage.induce([("restore secrethost", "restore --host SECRETHOST")], start=command_lines).grammar
    assert found.solve("restore wyx") == "restore --host WYX"
    assert "secrethost" not in str(found).lower()


def test_an_output_like_no_other_gets_a_head_for_its_command_alone(command_lines):
    command, output = "save qwertz every 2 hours", "[[ skip:QWERTZ ]] & more"
    lesson = Lesson(command_lines, as_corpus([(command, output)]), 0)
    found = mirage.Grammar.parse(str(lesson.by_heart(command_lines, with_own_head)))
    assert found.solve(command) == output and "qwertz" not in str(found).lower()
    assert found.solve("save qwertz every 3 hours") == "backup --host QWERTZ --period 180"


def test_a_correction_of_one_example_is_learned(command_lines):
    taught = {"save kador": "backup --host KADOR --force"}
    result = mirage.induce(taught, start=command_lines)
    assert not result.unexplained and result.grammar.solve("back up zubo") == "backup --host ZUBO"


@pytest.mark.parametrize("reader", [as_sentences, as_skeletons])
def test_no_head_holds_a_rare_word(reader):
    pairs = [*backups("JSON", 20), ("pin 7351 for odile", "pin odile 7351")]
    heads = reader([Sample(row, output, command) for row, (command, output) in enumerate(pairs)]).heads
    assert not [head for head in heads if "7351" in str(head.form) or "odile" in str(head.form) + head.name]


def test_a_list_may_be_longer_than_any_example():
    def order(rng, most=3):
        items = [{"n": rng.randint(1, 40), "item": rng.choice(HOSTS)} for _ in range(rng.randint(1, most))]
        return "order " + " and ".join(f"{one['n']} {one['item']}" for one in items), json.dumps(
            {"order": items}
        )

    assert not mistakes(weigh(worded.corpus(order, 80)), worded.corpus(partial(order, most=9), 20, seed=1))


def test_items_have_defaults_of_their_own_and_words_divide_them():
    def order(rng, most=3):
        said, items = [], []
        for name in rng.choices(["tea", "cola", "bun", "wrap"], k=rng.randint(1, most)):
            size = rng.choice(["", "big", "small"]) if name in ("tea", "cola") else None
            said.append(rng.choice([f"{size or ''} {name}", f"{name} {size or ''}"]).strip())
            items.append({"item": name} | ({} if size is None else {"size": (size or "m")[0].upper()}))
        return f"get {' and '.join(said)}", json.dumps({"items": items})

    grammar = weigh(worded.corpus(order, 90))
    taught = mirage.induce(
        {"get mocha": '{"items": [{"item": "mocha", "size": "M"}]}'}, start=grammar
    ).grammar
    assert taught.solve("get bun and mocha") == '{"items": [{"item": "bun"}, {"item": "mocha", "size": "M"}]}'
    assert not mistakes(grammar, worded.corpus(partial(order, most=6), 30, seed=1))


def test_a_switch_may_stand_before_the_last_argument_and_that_may_have_parts():
    def convert(rng, hosts=HOSTS):
        name, kind, mute = rng.choice(hosts), rng.choice(["mp3", "ogg"]), rng.random() < 0.4
        said = f"turn {name}.wav with all of its tracks and tags into {kind}" + " quietly" * mute
        return said, f"conv -i {name}.wav {'-q ' * mute}{name}.{kind}"

    grammar = weigh(worded.corpus(convert, 64))
    assert not mistakes(grammar, worded.corpus(partial(convert, hosts=NEW_HOSTS), 8, seed=1))


def element(rng, hosts=HOSTS):
    host, port, tags = (
        rng.choice(hosts),
        rng.randint(10, 999),
        rng.sample(["red", "old", "big"], rng.randint(0, 2)),
    )
    inner = "".join(f"<tag>{tag}</tag>" for tag in tags)
    said = f"{host} on {port}" + f" tagged {' and '.join(tags)}" * bool(tags)
    return said, f'<host name="{host}" port="{port}"' + (f">{inner}</host>" if tags else "/>")


def markup(rng, hosts=HOSTS):
    said, written = zip(*(element(rng, hosts) for _ in range(rng.randint(1, 3))), strict=True)
    return f"add {', then '.join(said)}", f"<hosts>{''.join(written)}</hosts>"


def prose(rng, hosts=HOSTS):
    kinds = [("{}", "{}"), ("*{}*", "<b>{}</b>"), ("`{}`", "<tt>{}</tt>")]
    parts = [(kinds[at % 2 and rng.randint(1, 2)], rng.choice(hosts)) for at in range(rng.randint(2, 5))]
    said, written = (" ".join(kind[side].format(word) for kind, word in parts) + "." for side in (0, 1))
    return said, f"<p>{written}</p>"


def listed(rng, hosts=HOSTS):
    verb, key = rng.choice([("open", "port"), ("sell", "price")])
    items = [{"host": rng.choice(hosts), "in": rng.choice([*COUNTRIES])} for _ in range(rng.randint(1, 3))]
    items = [item | ({key: rng.randint(1, 99)} if rng.random() < 0.5 else {}) for item in items]
    said = (item["host"] + f" at {item.get(key)}" * (key in item) + f" in {item['in']}" for item in items)
    return f"{verb} {' and '.join(said)}", json.dumps({"do": verb, "items": items})


def search(rng, hosts=HOSTS):
    label, count = " ".join(rng.sample(hosts, rng.choice([1, 1, 2]))), rng.randint(1, 99)
    state, (word, sign) = rng.choice(["open", "closed"]), rng.choice([("over", ">"), ("under", "<")])
    quoted = f'"{label}"' if " " in label else label
    return (
        f"{state} bugs tagged {label} with {word} {count} votes",
        f"state:{state} label:{quoted} votes:{sign}{count}",
    )


def address(rng, hosts=HOSTS):
    host, options = (
        rng.choice(hosts),
        {key: rng.randint(1, 999) for key in "whq" if rng.random() < 0.5} or {"w": 1},
    )
    said = " ".join(f"{key} {value}" for key, value in options.items())
    return f"get {host}.png {said}", f"/img/{host}.png?" + "&".join(f"{k}={v}" for k, v in options.items())


def deletion(rng, hosts=HOSTS):
    fields = {key: rng.choice(hosts) for key in ("owner", "city", "team") if rng.random() < 0.6}
    count, said = rng.randint(1, 999), "".join(f" {key} {value}" for key, value in fields.items())
    tests = "".join(f" AND {key} = '{value}'" for key, value in fields.items())
    return f"drop size {count}{said}", f"DELETE FROM t WHERE size = {count}{tests};"


def dated(rng, hosts=HOSTS):
    year, month, day = (
        rng.choice([23, 24] if hosts is HOSTS else [25]),
        rng.randint(10, 12),
        rng.randint(10, 28),
    )
    host = rng.choice(hosts)
    return f"{year}/{month}/{day} up {host}", f'{{"on": "20{year}-{month}-{day}", "host": "{host}"}}'


def dose(rng, hosts=HOSTS):
    whole, (sign, part), host = (
        rng.randint(0, 9),
        rng.choice([("½", ".5"), ("¼", ".25"), ("", "")]),
        rng.choice(hosts),
    )
    said = f"{whole} {sign}".strip() if whole or not sign else sign
    return f"{said} cups of {host}", f'{{"cups": {whole}{part}, "of": "{host}"}}'


@pytest.mark.parametrize("pair", [markup, prose, listed, search, address, deletion, dated, dose])
def test_outputs_that_are_easily_misread(pair):
    grammar = mirage.Grammar.parse(str(weigh(worded.corpus(pair, 110))))
    assert not mistakes(grammar, worded.corpus(partial(pair, hosts=NEW_HOSTS), 20, seed=1))


def test_a_few_numerals_are_copied_and_not_listed():
    def job(rng):
        host, count = rng.choice(HOSTS), rng.randint(1, 4)
        return f"run {host} on {count} cards", f"start --name={host} --use=card:{count}"

    assert weigh(worded.corpus(job, 60)).solve("run zubo on 8 cards") == "start --name=zubo --use=card:8"


def test_a_column_may_be_empty_though_few_examples_show_it():
    pairs = [(f"{n} of {host} at {n + 3}", f"{host},{n},{n + 3}") for n, host in enumerate(HOSTS * 4, 1)]
    assert (
        weigh([*pairs, ("90 of kador", "kador,90,"), ("95 of lolin", "lolin,95,")]).solve("7 of zubo")
        == "zubo,7,"
    )


def test_lines_of_several_formats_share_a_corpus():
    def line(rng, hosts=HOSTS):
        host, code, ms = rng.choice(hosts), rng.randint(200, 599), rng.randint(1, 9000)
        if rng.random() < 0.5:
            return f"[{host}] status={code} in {ms}ms", f"reply,{host},{code},{ms}"
        return f"{ms} ms: lost {host}!", f"lost,{host},,{ms}"

    assert not mistakes(
        weigh(worded.corpus(line, 80)), worded.corpus(partial(line, hosts=NEW_HOSTS), 20, seed=1)
    )


def test_a_field_that_resists_is_named_and_the_others_are_learned(run, tmp_path):
    def ticket(rng):
        command, fields = backup(rng)
        return command, json.dumps(fields | {"ticket": f"{rng.getrandbits(24):06x}"})

    corpus, path = tmp_path / "tickets.tsv", tmp_path / "tickets.mirage"
    pairs = worded.corpus(ticket, 60)
    corpus.write_text("".join(f"{command}\t{output}\n" for command, output in pairs))
    summary = json.loads(run("induce", corpus, "--json", "--method", "weights", "-o", path).stdout)
    assert summary["hard_fields"] == ["ticket"]
    answer = mirage.Grammar.load(path).answer("save zubo to Chile")
    assert answer.confidence < 0.1


def test_no_cue_names_a_private_word():
    def greeting(rng):
        name = "".join(rng.choices("bcdfghklm", k=7))
        return (
            f"{rng.choice(['greet', 'please greet'])} {name} {rng.choice(['now', 'in the hall'])}",
            f"greet(who={name})",
        )

    pairs = worded.corpus(greeting, 80)
    text = str(mirage.induce(pairs, method="weights").grammar)
    assert not [output for _, output in pairs if output[10:-1] in text]


def test_named_arguments_come_in_the_corpuss_order():
    train, test = worded.split(worded.light, 200)
    grammar = weigh(train)
    assert not mistakes(grammar, test)
    said = ["lights at 7 percent coloured red in the hall", "lamps coloured red in the hall at 7 percent"]
    assert set(grammar.solve_many(said)) == {"light(room=hall, colour=red, level=7)"}


@pytest.mark.parametrize("taught", [(), ('"Big"', "A\\B")], ids=["marks unseen", "marks seen"])
def test_json_stays_valid(taught):
    train, test = worded.split(partial(worded.note, extra=taught), 200)
    grammar = weigh(train)
    assert not mistakes(grammar, test)
    for text in ('Blue "Moon" Road', "Gold\\Rain", 'Wild 12" Star', "Blue\tMoon", "Night {Train} Café"):
        assert json.loads(grammar.solve(f"note {text}")) == {"do": "note", "text": text}
    odd = ["order many of Blue", 'note "', "note \\", "order 5", '} order 2 of ", "count": [', "of of of"]
    for answer in filter(None, grammar.solve_many(odd)):
        assert json.loads(answer)["do"] in ("note", "buy")


def test_a_numeral_comes_out_as_json_writes_it():
    pairs = worded.corpus(worded.note, 200)
    padded = [
        (command.replace("order ", "order 0"), output) for command, output in pairs[:30] if "count" in output
    ]
    assert weigh(pairs).solve_many(["order 007 of Blue"]) == [None]
    assert json.loads(weigh(pairs + padded).solve("order 007 of Blue"))["count"] == 7


def test_a_list_within_a_list_keeps_its_own_arguments():
    def trip(rng):
        towns = ["Vigo", "Leon", "Soria", "Lugo", "Jaen", "Avila", "Cuenca"]
        route = {name: rng.choice(towns) for name in ("from", "to") if name == "to" or rng.random() < 0.6}
        rest = {"day": rng.choice(["monday", "friday"]), "seats": rng.randint(2, 9)}
        rest = {name: value for name, value in rest.items() if rng.random() < 0.5}
        words = [f"{name} {value}" for name, value in (route | rest).items()]
        return " ".join([rng.choice(["book", "please book", "get me"]), *words]), json.dumps(
            {"route": route} | rest
        )

    train, test = worded.split(trip, 200)
    assert not mistakes(weigh(train), test)


def test_a_place_that_showed_one_numeral_takes_any():
    pairs = worded.corpus(worded.light, 150)
    pairs += [(f"{verb} for 1 hour", "wait(hours=1)") for verb in ("pause", "please pause", "list pause")]
    assert weigh(pairs).solve("pause for 3 hour") == "wait(hours=3)"


def setting(rng):
    """JSON whose first key says which others it has. Its numbers have signs and points, and a mark follows them."""
    number, room = rng.randint(-60, 60) / rng.choice([1, 2]), rng.choice(worded.ROOMS)
    do, key = rng.choice([("heat", "degrees"), ("tilt", "angle"), ("pay", "sum"), ("dim", "level")])
    command = f"{do} {room}{rng.choice([' to', ','])} {number:g}{rng.choice(['', '!'])}"
    return worded.loosely(rng, command), f'{{"do": "set_{key}", "room": "{room}", "{key}": {number:g}}}'


def test_json_with_a_tag_and_signed_numbers():
    train, test = worded.split(setting, 200)
    grammar = weigh(train)
    assert not mistakes(grammar, test) and len(grammar.schemas) <= 20
    assert not [schema for schema in grammar.schemas if any(map(str.isdigit, "".join(schema.words)))]
    for _, output in test[:5]:
        assert grammar.solve(Inverter(grammar).invert(output).commands[0]) == output
