"""The commands that show what is installed, and those for the authors of plugins."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ergmkit.errors import InputError


def terms(name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A term.")] = None) -> None:
    """List the terms, or explain one."""
    from ergmkit.registry import default_registry
    from ergmkit.terms.reference import explain, summary_line

    catalog = default_registry().terms
    if name is not None:
        print(explain(name, catalog.find(name)))
        return
    width = max(map(len, catalog))
    for known in sorted(catalog, key=str.lower):
        for term in catalog.claims[known].values():
            print(f"{known:<{width}}  {summary_line(term)}")
    print("\nFor a term's definition and arguments, run: ergmkit terms NAME")


def plugins() -> None:
    """List every plugin with the package it comes from."""
    from ergmkit.presentation import Table
    from ergmkit.registry import default_registry

    registry = default_registry()
    rows = [
        (catalog.kind, name, str(package))
        for catalog in registry.catalogs
        for name in sorted(catalog, key=str.lower)
        for package in catalog.claims[name]
    ]
    print(Table("Plugins", ["Kind", "Name", "Package"], rows).to_text())
    for name, why in registry.failures.items():
        print(f"Plugin {name} did not load: {why}", file=sys.stderr)
    for clash in registry.clashes():
        print(f"Warning: {clash}", file=sys.stderr)


def new_plugin(
    name: Annotated[str, typer.Argument(help="The name of the term, and of the folder to create.")],
    cython: Annotated[bool, typer.Option("--cython", help="Write the term in Cython.")] = False,
) -> None:
    """Create an installable, tested plugin that adds a term."""
    from ergmkit.scaffold import create_plugin

    print(create_plugin(name, cython))


def check_term(
    formula: Annotated[str, typer.Argument(help="A term as in a formula, or several.")],
    spec: Annotated[
        Path | None, typer.Option(help="Use this spec's nodes and covariates in place of invented ones.")
    ] = None,
    trials: Annotated[int, typer.Option(help="Random graphs of each kind.")] = 200,
    seed: Annotated[int, typer.Option(help="The seed of the random graphs.")] = 0,
) -> None:
    """Check a term's change statistics against its direct count."""
    from ergmkit import testing
    from ergmkit.api import read_network
    from ergmkit.spec.records import read_spec

    network = None
    if spec is not None:
        read = read_spec(spec)
        with read.at("network"):
            network = read_network(**read.network)
    try:
        print("\n".join(testing.check_term(formula, network, trials=trials, seed=seed)))
    except AssertionError as fault:
        raise InputError(str(fault)) from None
