"""Corpora with phrase structure: logical forms in two styles, and questions that move a word."""

import random

NOUNS = ("cat", "dog", "owl", "fox", "hen", "ant")
NAMES = ("Ann", "Bo", "Cy", "Di")
VERBS = {"saw": "see", "fed": "feed", "met": "meet", "hid": "hide"}
RESTING = {"slept": "sleep", "ran": "run"}


def draws(draw, count, seed=0, **options):
    """So many pairs with different commands."""
    rng, pairs = random.Random(seed), {}
    while len(pairs) < count:
        pairs.update([draw(rng, **options)])
    return list(pairs.items())


def event(rng, subject_depth=0, object_depth=2, write="{}({})".format, separator=" & "):
    """A sentence, and facts whose variables are named by the positions of its words."""
    words, facts = [], []

    def phrase(depth):
        if not depth and rng.random() < 0.3:
            words.append(rng.choice(NAMES))
            return words[-1]
        words.extend(["a", noun := rng.choice(NOUNS)])
        facts.append((at := len(words) - 1, write(noun, node := f"v{at}")))
        if depth:
            words.append(link := rng.choice(["on", "near"]))
            facts.append((at + 0.5, write(link, f"{node}, {phrase(depth - 1)}")))
        return node

    subject = phrase(subject_depth)
    words.append(verb := rng.choice([*VERBS, *RESTING]))
    at, name = len(words) - 1, (VERBS | RESTING)[verb]
    facts.append((at, write(f"{name}.agent", f"v{at}, {subject}")))
    if verb in VERBS:
        facts.append((at + 0.5, write(f"{name}.theme", f"v{at}, {phrase(rng.randint(0, object_depth))}")))
    return " ".join(words), separator.join(text for _, text in sorted(facts))


def query(rng, depth=2):
    """A question, and facts whose variables are numbered as they appear."""
    roles, verbs = (
        {"friend": "knows", "boss": "leads", "child": "born_to"},
        {"hired": "employs", "paid": "pays"},
    )
    words, facts = ["who", verb := rng.choice(list(verbs))], []
    relation, node = verbs[verb], "?v0"
    for number in range(1, 1 + rng.randint(0, depth)):
        facts.append(f"{node} {relation} ?v{number}")
        words += ["a", role := rng.choice(list(roles)), "of"]
        relation, node = roles[role], f"?v{number}"
    words.append(name := f"M{rng.randrange(6)}")
    facts.append(f"{node} {relation} {name}")
    return " ".join(words), f"SELECT ?v0 {{ {' . '.join(sorted(facts))} }}"


def question(rng, clause_on_subject=False):
    """A statement or its question. In training, only a statement's subject may have a relative clause."""

    def phrase(clause):
        words = [rng.choice(["the", "my"]), rng.choice(NOUNS)]
        return words + ["that", rng.choice(["can", "will"]), rng.choice(["sing", "swim"])] * clause

    asks = clause_on_subject or rng.random() < 0.5
    subject = phrase(clause_on_subject or (not asks and rng.random() < 0.4))
    modal, rest = rng.choice(["can", "will"]), [rng.choice(["see", "feed"]), *phrase(rng.random() < 0.4)]
    words = [*subject, modal, *rest]
    output = [modal, *subject, *rest, "?"] if asks else [*words, "."]
    return " ".join([*words, "ask" if asks else "tell"]), " ".join(output)
