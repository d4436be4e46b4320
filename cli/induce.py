"""mirage induce"""

import json
import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import click

import mirage
from mirage.errors import MirageError
from mirage.extras import require_extra
from mirage.files import fingerprint
from mirage.induction.levels.registry import PROPOSERS

from .corpora import CorpusOptions, corpus_options, load_corpus
from .documents import check_output
from .inducing import induction_options, showing_search, warn_of_unused
from .saving import save_result
from .solving import Share
from .summary import as_json as summary_json
from .summary import describe, describe_front, describe_verdict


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
@click.option(
    "--require", type=Share(), metavar="SHARE", help="Exit 1 below this held-out fit, such as 0.95."
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@corpus_options
def command(
    source: str,
    output: str | None,
    proposer: tuple[str, ...],
    start: str | None,
    scheduler: str | None,
    front: bool,
    require: float | None,
    as_json: bool,
    reading: CorpusOptions,
    **options: Any,
) -> None:
    """Find the grammar behind the examples of CORPUS: a file, `-`, or a bundled name.

    Ctrl-C or --time-limit ends the search early, and keeps the best grammar so far. If that is poor, it
    is saved beside an existing file, and not over it.
    """
    if output is not None:
        check_output(output, source)
    if require is not None and start is not None:
        raise click.UsageError("--require needs held-out examples, and --from holds none out.")
    corpus = load_corpus(source, reading, ignore_case=options["ignore_case"])
    options |= {"proposer": proposer or None, "start": None if start is None else mirage.Grammar.load(start)}
    before = None if output is None else fingerprint(output)
    began = perf_counter()
    with _cluster(scheduler) as executor, showing_search() as progress:
        result = mirage.induce(corpus, executor=executor, progress=progress, **options)
    seconds = perf_counter() - began
    warn_of_unused(result.grammar, options["use"])
    saved = None if output is None else save_result(result, corpus, output, start, before)
    try:
        if as_json:
            click.echo(json.dumps(summary_json(result, seconds, front)))
        else:
            sizes = describe_front(result) if front else ()
            click.echo(
                "\n".join([*describe(result, seconds), *describe_verdict(result, start is not None), *sizes])
            )
    finally:
        if saved:
            click.echo(saved, err=True)
    if require is not None and not (result.held_out and result.held_out.share >= require):
        found = "{:,} of {:,} were right".format(*result.held_out) if result.held_out else "none was held out"
        click.echo(f"Error: --require asks for {require:g} of the held-out examples, and {found}", err=True)
        raise click.exceptions.Exit(1)


@contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    if not address.strip():
        raise MirageError("--scheduler needs an address, such as tcp://localhost:8786")
    require_extra("dask", "--scheduler")
    from distributed import Client

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MirageError(f"no Dask scheduler answers at {address}: {error}") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    logging.getLogger("mirage").addHandler(notices := logging.StreamHandler())
    try:
        with client:
            yield client.get_executor(pure=False)
    finally:
        logging.getLogger("mirage").removeHandler(notices)
