"""Templates that compute: each operator's right values, and the conformance suite's cases for them."""

REFUSED = None
V2 = "mirage-grammar 2\ncopy-through\n"

# An expression, and its value for each `$x`.
VALUES = {
    "cell($x, 1)": {"a \u241f b c": "b c", "a \u241f": "", "a": None},
    'compact($x, "+")': {"a \u241f \u241f b": "a+b", "a": "a"},
    "having($x, <lowercase>)": {"Bram van de Linde": "van de", "Bram": ""},
    'lacking($x, ".", ", ")': {"a.py, b, c": "b, c", "a.py": ""},
    'position($x, "-", 1)': {"a-bc-d": "4", "a-b": None},
    'not(has($x, "a"))': {"b": "true", "a": ""},
    "$x + 0.2": {"0.1": "0.3", "-0.2": "0", "007": "7.2", "+.8": "1", "a": REFUSED, "1e3": REFUSED},
    "$x - 1 - 2": {"10": "7", "2.50": "-0.5", str(10**30): str(10**30 - 3)},
    "1 + $x * 60": {"1.5": "91", "-2": "-119"},
    "-$x": {"3": "-3", "0": "0"},
    "10 / $x": {"4": "2.5", "0.5": "20", "3": "3." + "3" * 41, "0": REFUSED},
    "$x // 60": {"135": "2", "59.9": "0", "-1": "-1", str(60 * 10**50): str(10**50)},
    "$x % 60": {"135": "15", "-1": "59", "60.5": "0.5"},
    "7 % $x": {"-2": "-1", "0": REFUSED},
    "abs($x)": {"-3.50": "3.5", "4": "4"},
    "round($x)": {"2.5": "3", "-2.5": "-3", "-0.4": "0"},
    "round($x, 0.05)": {"1.23": "1.25", "1.22": "1.2"},
    "floor($x, 10)": {"19": "10", "-1": "-10", "20": "20"},
    "ceiling($x)": {"1.1": "2", "-1.9": "-1", "3": "3"},
    "within($x, 1, 12)": {"1": "1", "012": "12", "12.5": REFUSED, "0": REFUSED, "a": REFUSED},
    "numeral($x)": {
        "$1,200.50": "1200.5",
        "a-5": "5",
        "-$3": "-3",
        "1.5e3": "1500",
        "1,23": "1",
        "no": REFUSED,
    },
    'numeral($x, ",")': {"1.200,5 kg": "1200.5"},
    "significant($x, 2)": {"1250": "1300", "-0.01249": "-0.012", "7": "7"},
    'scientific($x, "0.00E+00")': {
        "1234": "1.23E+03",
        "9999": "1.00E+04",
        "-0.05": "-5.00E-02",
        "0": "0.00E+00",
    },
    'scientific($x, "0.###e0")': {"1200": "1.2e3", "a": REFUSED},
    "in_base($x, 16, 4)": {"892": "037C", "0": "0000", "-255": "-00FF", "1.5": REFUSED},
    "from_base($x, 2)": {"101": "5", "-1": "-1", "102": REFUSED, "1_0": REFUSED},
    'date($x, "%m/%d/%y")': {
        "2/29/24": "2024-02-29",
        "1/1/69": "1969-01-01",
        "2/29/23": REFUSED,
        "2/29": REFUSED,
    },
    'date($x, "* %H:%M")': {"at 7:05": "07:05:00", "at 24:00": REFUSED},
    'date($x, "%Y%j")': {"2024366": "2024-12-31", "2023366": REFUSED, "2023000": REFUSED},
    'format_date($x, "%-d.%m. Q%q %%")': {"2024-04-05": "5.04. Q2 %", "17:00": REFUSED, "5 April": REFUSED},
    'date_part($x, "week")': {"2021-01-03": "53", "2021-02-30": REFUSED},
    'date_add($x, 1, "month")': {"2024-01-31": "2024-02-29", "9999-12-01": REFUSED, "17:00": REFUSED},
    'parted($x, "_")': {
        "proxyURLName": "proxy_URL_Name",
        "getURLsFor": "get_URLs_For",
        "aIPv6": "a_IPv6",
        "a.B": "a.B",
    },
    'unprefixed($x, "W")': {"Wshadow": "shadow", "warn": REFUSED},
    'onset($x, "aeiou")': {"String": "Str", "Apple": REFUSED, "shh": "shh"},
    'rime($x, "aeiou")': {"String": "ing", "Apple": "Apple"},
    "date_of($x, 2, 29)": {"2024": "2024-02-29", "2023": REFUSED},
    'date_add($x, -2, "hour")': {"01:30": "23:30:00", "2024-03-01": "2024-02-29T22:00:00"},
    'date_diff("2000-03-15", $x, "year")': {"2024-03-14": "23", "2024-03-15": "24", "1999-03-15": "-1"},
    'date_floor($x, "minute", 15)': {"15:59:59": "15:45:00"},
    'date_floor($x, "quarter")': {"2024-06-30": "2024-04-01"},
    'date_round($x, "hour")': {"10:30": "11:00:00", "10:29:59": "10:00:00", "23:45": "00:00:00"},
    "pad($x, 3)": {"5": "005", "-5": "-005", "1234": "1234", "1.50": "001.50", "a": REFUSED},
    "pad(1, $x)": {"0": "1", "-1": REFUSED, "1.5": REFUSED, "999999999": REFUSED},
    "fixed($x, 2)": {"5": "5.00", "1.005": "1.01", "-0.001": "0.00"},
    "grouped($x)": {"1234567.50": "1,234,567.50", "-999": "-999"},
    'grouped($x, " ")': {"1000": "1 000"},
    'grouped($x, ".", ",")': {"1234.5": "1.234,5"},
    "$x == 1": {"1.0": "true", "2": "", "one": ""},
    '$x != "a"': {"a": "", "A": "true"},
    "$x < 10": {"9": "true", "10": "", "a": REFUSED},
    "$x > 10": {"10": "", "10.5": "true"},
    "$x <= 10": {"10": "true", "11": ""},
    "$x >= 10": {"10": "true", "9": ""},
    "$x > 1 and $x < 3": {"1": "", "2": "true", "3": ""},
    "upper($x)": {"straße 1": "STRASSE 1"},
    "lower($x)": {"ÉA b": "éa b"},
    "capitalize($x)": {"mcDonald x": "McDonald x"},
    "uncapitalize($x)": {"UserID": "userID"},
    "title($x)": {"ANN'S jean-luc": "Ann's Jean-Luc"},
    "unaccented($x)": {"Pão de Açúcar": "Pao de Acucar", "e\u0301 ø ß 한": "e ø ß 한"},
    "trim($x)": {" a \t b ": "a b"},
    "char($x, -1)": {"abc": "c"},
    "char($x, 2)": {"abc": "c", "ab": ""},
    "chars($x, 1)": {"a bc": " bc"},
    "chars($x, 1, -1)": {"[a  b]": "a  b", "a": ""},
    "find($x, <number>)": {"a-1 -2.5": "1", "x -2.5": "-2.5", "none": ""},
    "find($x, <word>, -1)": {"a b-c": "b-c"},
    "find($x, <letters>, 1)": {"a1é_c": "é"},
    "find($x, <alphanumerics>)": {"_a1_b": "a1"},
    'before($x, ".")': {"a.b.c": "a", "abc": "abc"},
    'after($x, "/", -1)': {"a/b/c": "c", "abc": "abc"},
    'after("a", $x[5])': {"a": REFUSED},
    "from($x, <digits>)": {"ab12c": "12c", "ab": ""},
    "through($x, <punctuation>)": {"a_b, c": "a_", "ab": "ab"},
    'field($x, ",", 1)': {"a,b,c": "b", "a,,c": "", "a": ""},
    'holding($x, "@")': {"to a@b or c@d": "a@b", "to": ""},
    "only($x, <digits>)": {"(12) 3-4": "1234"},
    'initials($x, ".")': {"Tina  Turner": "T.T"},
    'replace($x, ".", "\\\\1")': {"a.b.": "a\\1b\\1"},
    'insert($x, <capital>, "_")': {"UserCloseÉ": "User_Close_É"},
    "escaped($x)": {'say "é"': 'say \\"é\\"', "a\\b\n": "a\\\\b\\n"},
    'arranged($x, "a b c")': {
        "f(c=1, a=2, b=3)": "f(a=2, b=3, c=1)",
        "f ( b = g ( c = 1 , a = 2 ) , a = 3 )": "f ( a = 3 , b = g ( a = 2 , c = 1 ) )",
        '{"b": "x, a=(", "a": [2, 1]}': '{"a": [2, 1], "b": "x, a=("}',
        "f(0, b=1, z=2, a=3)": "f(0, a=3, b=1, z=2)",
        "f(b=1, b=0, a=2)": "f(a=2, b=1)",
        "b=1, a=2": "b=1, a=2",
        "f(b=1, a=2": "f(b=1, a=2",
        "f())": "f())",
    },
    'repeat("ab", $x)': {"2": "ab ab", "0": "", "-1": REFUSED, "1.5": REFUSED},
    'repeat($x, 3, "")': {"a": "aaa"},
    "length($x)": {"a é": "3"},
    'count($x, "aa")': {"aaaaa": "2", "b": "0"},
    "has($x, <digits>)": {"a1": "true", "a": ""},
    'starts($x, "ab")': {"abc": "true", "cab": ""},
    'ends($x, "ab")': {"abc": "", "abab": "true"},
}

NUMBERS = (
    V2
    + """tokens numerals
table words
  1 -> one
  2 -> two
  $x if $x >= 10 and $x % 10 == 0 -> ${words($x // 10)}ty
  $x if $x >= 10 -> ${words($x // 10)}ty ${words($x % 10)}
table output
  one -> just one
  $x if has($x, ":") -> at $x
  $x -> <$x>
primitives
  five -> 5
level left
  $x<number> minutes -> ${60 * $x}
level left
  say $n<number> -> ${words($n)}
  clock $s -> ${pad($s // 60, 2)}:${pad($s % 60, 2)}
"""
)

CASES = [
    (
        "every operator",
        V2
        + "tokens line\nlevel left\n"
        + "".join(f" f{n} $x -> ${{{expression}}}\n" for n, expression in enumerate(VALUES)),
        *(([f"f{n}", x], value) for n, values in enumerate(VALUES.values()) for x, value in values.items()),
    ),
    (
        "tables, recursion, shapes and the table output work together",
        NUMBERS,
        ("say 21", "<twoty one>"),
        ("say 2minutes", "<onety twoty>"),
        ("say 1", "just one"),
        ("clock five minutes", "at 05:00"),
        ("word", "<word>"),
        ("say 3", REFUSED),
        ("say word", REFUSED),
        ("clock word", REFUSED),
    ),
    (
        "a program may be one table",
        V2
        + 'tokens line\ntable output\n "a  b" ->\n $x if has($x, " ") -> ${after($x, " ")}, ${char($x, 0)}.',
        ("Tina Turner", "Turner, T."),
        ("a  b", ""),
        (" a\nb ", "a\nb ,  ."),
        ("Cher", REFUSED),
        ("", REFUSED),
    ),
    (
        "a call's result is cut into tokens at its spaces, and a slice is passed as text",
        V2
        + "level left\n $x , $y -> $x, $y\nlevel right\n up $x -> ${upper($x[::-1])}!\n last $x -> $x[-2]\n"
        " none $x -> a ${find($x, <digits>)} b${find($x, <digits>)} c",
        ("up a , b", "B, A!"),
        ("last up a , b", "A"),
        ("none x", "a bc"),
    ),
    (
        "a table may have any name, and a constant any text",
        V2 + "table end\n a -> E\ntable glue\n $x -> ${end($x)}$x\ntable lambda\n $x -> ${glue($x)}\n"
        'level left\n f $x -> ${lambda($x)}${end($x)}${glue($x)} ${replace($x, "a", "@end\\n\'} $x")}',
        ("f a", "EaEEa @end\n'} $x"),
    ),
    (
        "a shape is that of the rule that made the item",
        V2 + "primitives\n ten -> 10\n a dozen -> 12\n new york -> NY\n"
        "level left\n $x<number> doubled -> ${2 * $x}\n just $x<number> -> $x\n same $x -> $x\n"
        "level left\n is $x<number> -> number\n is $x<word> -> word\n is $x -> other",
        *((f"is {x}", "number") for x in ("-1.5", "ten", "a dozen", "just 3 doubled")),
        ("is x1", "word"),
        *((f"is {x}", "other") for x in ("new york", "same 3")),
        ("x doubled", REFUSED),
    ),
    (
        "the shape <text> is that of everything but a number",
        V2 + "primitives\n ten -> 10\n new york -> NY\nlevel left\n $x<text> $y<text> -> $x+$y\n"
        "level left\n $x<number> doubled -> ${2 * $x}\n same $x -> $x\n $x $n<number> times -> ${repeat($x, $n)}\n"
        "level left\n is $x<text> -> text\n is $x -> number",
        *((f"is {x}", "text") for x in ("word", "x1", "new york", "same 3", "a b")),
        *((f"is {x}", "number") for x in ("-1.5", "ten", "3 doubled")),
        ("a new york 2 times", "a+NY a+NY"),
        ("a 2", REFUSED),
        ("ten a", REFUSED),
    ),
    (
        "no integer has the shape <text>",
        V2 + "values integer\nprimitives\n ten -> 10\nlevel left\n f $x<text> -> 0\n f $x -> 2 * $x",
        ("f 3", "6"),
        ("f ten", "20"),
        ("f f 3", "12"),
    ),
    (
        "a slot may ask for both a shape and a category",
        V2 + "primitives\n one -> 1 : small\n ton -> 1000 : large\n few -> F : small\n"
        "level left\n f $x<number>:small -> both\n f $x:small -> category\n f $x<number> -> shape",
        ("f one", "both"),
        ("f 7", "both"),
        ("f few", "category"),
        ("f word", "category"),
        ("f ton", "shape"),
    ),
    (
        "shapes hold with integer values",
        V2 + "values integer\nlevel left\n $x<word> $y<word> -> 10 * $x + $y\n $x<number> k -> 1000 * $x",
        ("1 2 k", "12000"),
        ("1 2 3", REFUSED),
    ),
    (
        "a word is cut into as few parts as can be, the earlier ones longer",
        V2 + "ignore-case\nparts kilo gram a ab b bc c\nlevel left\n $x $y -> $x+$y",
        ("KiloGram kilobyte", "Kilo+Gram+kilobyte"),
        ("abc", "ab+c"),
        (["abc"], "abc"),
        ("c" * 401, "c" * 401),
    ),
    (
        "tokens numerals",
        V2 + "tokens numerals\nlevel left\n $x $y -> $x|$y",
        ("3.5kg -2 1-2 a_b,", "3.5|kg|-2|1|-|2|a_b|,"),
    ),
    (
        "in format 1 the names numerals and line are regular expressions",
        "mirage-grammar 1\ncopy-through\ntokens line",
        ("a line", "line"),
        ("a", REFUSED),
    ),
    # Limits
    (
        "a count is checked before anything is repeated",
        V2 + "level left\n repeat $x $n<number> times -> ${repeat($x, $n)}",
        ("repeat x 3 times", "x x x"),
        ("repeat x 65537 times", REFUSED),
        ("repeat x 999999999 times", REFUSED),
        (f"repeat x {'9' * 100} times", REFUSED),
    ),
    (
        "few tokens cannot hold unbounded text",
        V2 + 'level left\n $x big -> ${repeat($x, 1000000, "")}\n $x up -> ${upper($x)}${upper($x)}\n'
        " $x twice -> $x$x\n $x once -> $x[0]\n $x size -> ${length($x)}\n"
        " $x wide -> ${initials(repeat(1, 9000), $x)}\n $x apart -> ${grouped(1000, $x)}",
        ("a big" + " twice" * 4 + " once size", "1000000"),
        ("a big" + " twice" * 16, REFUSED),
        ("a big" + " up" * 30, REFUSED),
        ("a big wide", REFUSED),
        ("a big apart", REFUSED),
    ),
    (
        "a calculation has at most 4,000 digits",
        V2 + "level left\n $x squared -> ${$x * $x}",
        ("10" + " squared" * 11, "1" + "0" * 2048),
        ("10" + " squared" * 40, REFUSED),
    ),
    (
        "a table calls itself only on a shorter text, or a number nearer to zero",
        V2 + "table output\n 0 -> done\n $x if $x == 7 -> ${output($x)}\n $x if $x == 8 -> ${output(9)}\n"
        " $x -> ${output($x - 1)}",
        ("6", "done"),
        ("7", REFUSED),
        ("8", REFUSED),
        ("-1", REFUSED),
    ),
    (
        "lookups nest at most 100 deep, however deep their expressions are",
        V2 + "table output\n 0 -> 0\n $x -> ${abs(abs(abs(abs(abs(1 + output($x - 1))))))}",
        ("99", "99"),
        ("100", REFUSED),
    ),
    (
        "a template makes at most 100,000 lookups",
        V2 + "table none\n a ->\ntable many\n $x -> " + '${none("a")}' * 399 + "\n"
        "level left\n f $x -> " + "${many($x)}" * 250 + '${none("a")}\n g $x -> ok${many($x)}',
        ("f a", REFUSED),
        ("g a", "ok"),
    ),
]
