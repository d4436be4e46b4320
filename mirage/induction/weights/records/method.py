"""The entries of the race that read outputs as records."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from mirage.corpus import as_text
from mirage.grammar.rules import MAX_COMMAND
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.checking import checked, is_settled, result_of
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.escaping import unescaped
from mirage.induction.rarities import Rarities
from mirage.induction.result import HardField, Pairs
from mirage.induction.stop import Stop
from mirage.induction.synthesis.explaining import Synthesis
from mirage.induction.synthesis.holes import Tokenised
from mirage.induction.synthesis.numbers import LearnsIntegers
from mirage.induction.thresholds import LARGE
from mirage.induction.weights.records.analysis import Analysis, analysed
from mirage.induction.weights.records.descent import Nameable
from mirage.induction.weights.records.drafting import drafted
from mirage.induction.weights.records.forms import as_sentences, as_skeletons
from mirage.induction.weights.records.items import Sample
from mirage.induction.weights.records.reading import Reader, as_records
from mirage.induction.weights.records.spans import analysis_of_spans, marks_spans
from mirage.induction.weights.records.weighing import Weigher
from mirage.interface import Grammar
from mirage.values.quoting import Quoting

_MOST_HEADS, _MOST_FIELDS = 1000, 400  # past which the weights would take too much memory, and nothing recurs
# the share of a field's values that must be unexplained for it to be named; and examples
_HARD, _SHOWN = 0.1, 3
_EASY = 0.9  # a held-out fit, from which rare words need no cues, even by their hashes

IntegerLearners = Callable[[int, Stop], LearnsIntegers]  # from a seed
Analyser = Callable[[Pairs, RuleSet, Synthesis], Analysis | None]


def entries(integers: IntegerLearners) -> list[Entry]:
    return [Entry(name, partial(_run, analyser, integers)) for name, analyser in ANALYSERS.items()]


def _run(analyser: Analyser, integers: IntegerLearners, job: Job, stop: Stop) -> Finish | None:
    options, (seen, held) = job.options, job.split
    if options.values == "integer":
        return None
    tokenizer = Tokenizer("runs" if options.tokens == "auto" else options.tokens, ignore_case=True)
    base = RuleSet(tokenizer=tokenizer, quoting=job.escapes if job.escapes != Quoting() else None)
    synthesis = Synthesis(stop, job.library, integers(options.seed, stop))

    def learned(pairs: Pairs, effort: float, hashes: bool) -> tuple[Grammar, Analysis] | None:
        if not (analysis := analyser(pairs, base, synthesis)):
            return None
        rare, draft = Rarities(pairs, tokenizer), drafted(analysis, list(map(as_text, pairs.outputs)), base)
        weigher = Weigher(
            analysis,
            Nameable(rare, rare.hashes if hashes else frozenset()),
            options.seed,
            stop,
            encoder=options.encoder,
        )
        return Grammar.of(weigher.weighed(draft, effort)), analysis

    is_large = len(seen.inputs) >= LARGE
    if not (first := learned(seen, 0.5 if held.inputs and not is_large else 1, hashes=is_large)):
        return None
    trials = checked(first[0], seen, held, options, stop)
    is_hard = any(trial.fit.share < _EASY for trial in trials)
    is_worth_it = trials and not (is_large and is_hard) and (trials[0].fit.explained or first[1].resisting)
    is_worth_it = is_worth_it and not job.standing.is_out_of_reach(trials)
    second = learned(Pairs(job.pairs.inputs, job.pairs.outputs), 1, hashes=is_hard) if is_worth_it else None
    grammar, analysis = second if second and not stop() else first
    result = replace(result_of(grammar, job, trials, stop), hard_fields=_hard_fields(analysis, job))
    # With no free text between them, marks in place only stand in for a nested grammar, up to some depth.
    is_clean = not (grammar.records and grammar.records.in_place) or marks_spans(job.glanced)
    return Finish(result, is_clean and is_settled(result), is_clean)


def _analysis_of(reader: Reader, pairs: Pairs, base: RuleSet, synthesis: Synthesis) -> Analysis | None:
    """The pairs analysed with one way to read their outputs. None if the outputs have no parts that recur."""
    commands = [Tokenised.of(command, base.tokenizer) for command in pairs.inputs]
    samples = [
        Sample(row, text, as_text(pairs.inputs[row]).lower())
        for row, text in enumerate(map(as_text, pairs.outputs))
        if 0 < len(commands[row].words) <= MAX_COMMAND and "\0" not in text
    ]
    empty, samples = [one for one in samples if not one.text], [one for one in samples if one.text]
    if not samples or synthesis.stopped():
        return None
    outputs, quoting = reader(samples), base.quoting or Quoting()
    if empty:  # they show what should have no answer
        outputs.add(empty, outputs.name("nothing"), [])
    fields = {value.field for value in outputs.layout.values}
    lone = sum(head.support == 1 for head in outputs.heads)
    if len(outputs.heads) > _MOST_HEADS or len(fields) > _MOST_FIELDS or lone > max(1, 0.75 * len(samples)):
        return None
    outputs.layout.values[:] = [
        value._replace(text=unescaped(value.text, as_text(pairs.inputs[value.row]), quoting))
        for value in outputs.layout.values
    ]
    return analysed(outputs, commands, synthesis)


ANALYSERS: dict[str, Analyser] = {
    "records": partial(_analysis_of, as_records),
    "sentences": partial(_analysis_of, as_sentences),
    "skeletons": partial(_analysis_of, as_skeletons),
    "spans": lambda pairs, base, _: analysis_of_spans(pairs, base.tokenizer),
}


def _hard_fields(analysis: Analysis, job: Job) -> Sequence[HardField]:
    """The fields with many unexplained values. None is named unless the other fields take much from the commands."""
    sizes, missed = (
        Counter(value.field for value in some) for some in (analysis.values, analysis.unexplained)
    )
    hard = [name for name, count in missed.most_common() if count >= max(_SHOWN, _HARD * sizes[name])]
    copied = sum(one.fragment.has_slots for one in analysis.chosen.values())
    is_contained = len(hard) < len(sizes) and 2 * copied >= missed.total()
    return [
        HardField(
            name,
            missed[name],
            sizes[name],
            tuple(
                (as_text(job.pairs.inputs[v.row]), v.text) for v in analysis.unexplained if v.field == name
            )[:_SHOWN],
        )
        for name in (hard if is_contained else ())
    ]
