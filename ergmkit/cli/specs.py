"""The commands that write, check and run specs."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ergmkit.cli.app import NO_ESTIMATE
from ergmkit.errors import InputError

SpecPath = Annotated[Path, typer.Argument(metavar="SPEC", help="A TOML spec.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON document instead of tables.")]


def run(
    spec: SpecPath,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write results.json, tables, figures, report.html and checkpoints."),
    ] = None,
    as_json: AsJson = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Replace the spec's seed.")] = None,
    threads: Annotated[
        int | None, typer.Option(metavar="N", help="Threads to use; by default, all cores.")
    ] = None,
) -> None:
    """Fit a spec's models, and take its further steps."""
    from ergmkit.spec import Run

    job = Run(spec, out, seed=seed, threads=threads, progress=True)
    results = job.compute()
    try:
        print(_json(results.to_document()) if as_json else results, flush=True)
    finally:
        job.write()  # Even if the reader of standard output has gone.
    failed = {name: fit for name, fit in results.fits.items() if not fit.usable}
    for name, fit in failed.items():
        _tell(f"No usable estimate for {name}: {fit.status}." + f" {fit.message}" * as_json)
    if any(fit.resumable for fit in failed.values()):
        _tell("Run the same command again to carry on." if out else "With --out DIR, a run can be resumed.")
    for notice in results.notices:
        _tell(notice)
    if out:
        _tell(f"Wrote {out / 'report.html'}, with results.json and the tables beside it.")
    if isinstance(results.cut_short, InputError):
        raise results.cut_short
    if results.cut_short and not failed:
        _tell(results.unfinished)
    if failed or results.cut_short:
        raise typer.Exit(NO_ESTIMATE)


def check(spec: SpecPath, as_json: AsJson = False) -> None:
    """Describe the data and check each model, without fitting."""
    from ergmkit.results.document import plain
    from ergmkit.spec import check_spec

    found = check_spec(spec)
    print(_json(plain(found.to_document())) if as_json else found)
    if not found.usable:
        raise typer.Exit(NO_ESTIMATE)


def init(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A network file.")],
    nodes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The table of node ids and attributes.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="SPEC", help="Where to write it; by default, beside the file.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A key of the network table, such as directed=true."),
    ] = None,
) -> None:
    """Write a commented starter spec for a network file."""
    from ergmkit.spec.starter import write_starter

    given = [f"nodes={json.dumps(str(nodes), ensure_ascii=False)}"] if nodes else []
    try:
        spec, text = write_starter(file, out, [*given, *(settings or ())])
    except InputError as error:
        if re.search(r"\b[a-z_]+=", str(error)) and "--set" not in str(error):
            raise InputError(f"{error} With init, each option goes after --set.") from error
        raise
    print(text, end="")
    _tell(f"Wrote {spec}. Read it, then fit the model with: ergmkit run {shlex.quote(str(spec))}")


def _json(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def _tell(text: str) -> None:
    print(text, file=sys.stderr)
