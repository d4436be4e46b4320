"""Where `mirage induce` saves its grammar, so that a good one is never replaced by a poor one."""

import os
from itertools import count
from pathlib import Path

import mirage
from mirage.corpus import Corpus
from mirage.induction.verdict import is_hopeless

_COMPARED = 200  # examples to compare two grammars on; few, as the user has asked to stop


def save_result(result: "mirage.Result", corpus: Corpus, output: str, start: str | None) -> str:
    """Save the grammar at `output`, beside it or not at all, and say which. `start` is the file of --from."""
    if os.path.isfile(output) and os.path.getsize(output):
        resumed = start is not None and os.path.isfile(start) and os.path.samefile(start, output)
        cut_short = result.stop_reason in ("time_limit", "interrupted")
        failed = is_hopeless(result) and not resumed
        if not result.fit.explained or (failed and not cut_short):
            return f"The search failed, so {output} is left as it was."
        if cut_short and (failed or _explains_more(output, result.grammar, corpus)):
            result.grammar.save(beside := _beside(output))
            verdict = "is poor" if failed else "explains less than the old one"
            return (
                f"The search was cut short and its grammar {verdict}, so {output} is left as it was.\n"
                f"Saved {beside}; go on from it with --from."
            )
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


def _beside(output: str) -> Path:
    """G.partial.mirage for G.mirage, or if that is taken, G.partial-2.mirage and so on."""
    path = Path(output)
    names = (path.with_stem(f"{path.stem}.partial" + f"-{n}" * (n > 1)) for n in count(1))
    return next(name for name in names if not os.path.lexists(name))
