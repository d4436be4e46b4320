"""Where `mirage induce` saves its grammar, so that a good one is never replaced by a poor one."""

import os

import mirage
from mirage.corpus import Corpus
from mirage.errors import FileError
from mirage.files import check_unchanged, check_writable, name_beside
from mirage.induction.verdict import is_hopeless

_COMPARED = 200  # examples to compare two grammars on; few, as the user has asked to stop


def save_result(
    result: "mirage.Result", corpus: Corpus, output: str, start: str | None, before: bytes | None = None
) -> str:
    """Save the grammar at `output`, beside it or not at all, and say which.

    `start` is the file of --from, and `before` the `fingerprint` of `output` before the search.
    """
    if os.path.isfile(output) and os.path.getsize(output):
        resumed = start is not None and os.path.isfile(start) and os.path.samefile(start, output)
        cut_short = result.stop_reason in ("time_limit", "interrupted")
        failed = is_hopeless(result.verdict) and not resumed
        if not result.fit.explained or (failed and not cut_short):
            return f"The search failed, so {output} is left as it was."
        if cut_short and (failed or _explains_more(output, result.grammar, corpus)):
            result.grammar.save(beside := name_beside(output, "partial"))
            verdict = "is poor" if failed else "explains less than the old one"
            return (
                f"The search was cut short and its grammar {verdict}, so {output} is left as it was.\n"
                f"Saved {beside}; go on from it with --from."
            )
    try:
        check_writable(output)
        if before is not None:
            check_unchanged(output, before)
    except FileError as refusal:  # the search may have taken an hour
        result.grammar.save(beside := name_beside(output, "new"))
        return f"{refusal}.\nSaved {beside}"
    result.grammar.save(output)
    return f"Saved {output}"


def _explains_more(path: str, new: "mirage.Grammar", corpus: Corpus) -> bool:
    """Whether the file holds a grammar that gets more of a sample of the corpus right than `new` does."""
    sample = corpus.subset(range(0, len(corpus), 1 + (len(corpus) - 1) // _COMPARED))

    def explained(grammar: "mirage.Grammar") -> int:
        return sum(map(grammar.matches, grammar.solve_many(sample.inputs), sample.outputs))

    try:
        return explained(mirage.Grammar.load(path)) > explained(new)
    except mirage.MirageError:
        return False
