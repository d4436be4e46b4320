"""mirage induce"""

import json
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import click

import mirage
from mirage.errors import MirageError
from mirage.induction.registry import PROPOSERS

from .corpora import CorpusOptions, corpus_options, load_corpus
from .documents import check_output
from .inducing import induction_options, showing_search
from .summary import as_json as summary_json
from .summary import describe, describe_front, has_failed


@click.command()
@click.argument("source", metavar="CORPUS")
@click.option("-o", "--output", metavar="FILE", help="Save the grammar here, such as G.mirage.")
@induction_options
@click.option(
    "--proposer", type=click.Choice(list(PROPOSERS)), multiple=True, help="Use only this; may be repeated."
)
@click.option("--from", "start", metavar="GRAMMAR", help="Go on from this grammar, keeping its @fixed rules.")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the search over this Dask cluster.")
@click.option("--front", is_flag=True, help="Also print the best grammar's errors at each size.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@corpus_options
def command(
    source: str,
    output: str | None,
    proposer: tuple[str, ...],
    start: str | None,
    scheduler: str | None,
    front: bool,
    as_json: bool,
    reading: CorpusOptions,
    **options: Any,
) -> None:
    """Find the grammar behind the examples of CORPUS: a file, `-`, or a bundled name.

    Ctrl-C or --time-limit ends the search early, and keeps the best grammar so far.
    """
    if output is not None:
        check_output(output, source)
    corpus = load_corpus(source, reading, ignore_case=options["ignore_case"])
    options |= {"proposer": proposer or None, "start": None if start is None else mirage.Grammar.load(start)}
    began = perf_counter()
    with _cluster(scheduler) as executor, showing_search() as progress:
        result = mirage.induce(corpus, executor=executor, progress=progress, **options)
    seconds = perf_counter() - began
    saving = output is not None and not _is_better_left(output, start, result)
    if output is not None and saving:
        result.grammar.save(output)
    if as_json:
        click.echo(json.dumps(summary_json(result, seconds, front)))
    else:
        click.echo("\n".join([*describe(result, seconds), *(describe_front(result) if front else ())]))
    if output is not None:
        click.echo(
            f"Saved {output}" if saving else f"The search failed, so {output} is left as it was.",
            err=True,
        )


def _is_better_left(output: str, start: str | None, result: "mirage.Result") -> bool:
    """A file is not replaced by a failure, unless the run went on from it or was cut short with something found."""
    if not os.path.isfile(output) or not os.path.getsize(output):
        return False
    resumed = start is not None and os.path.isfile(start) and os.path.samefile(start, output)
    wanted = resumed or result.stop_reason in ("time_limit", "interrupted")
    return not result.fit.explained if wanted else has_failed(result)


@contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    if not address.strip():
        raise MirageError("--scheduler needs an address, such as tcp://localhost:8786")
    try:
        from distributed import Client
    except ImportError:
        raise MirageError("--scheduler needs Dask: install mirage-schema with its `dask` extra") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MirageError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            click.echo(f"Waiting for a worker to join the cluster at {address}", err=True)
        yield client.get_executor(pure=False)
