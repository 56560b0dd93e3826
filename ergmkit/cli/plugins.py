"""The commands that show what is installed."""

import sys
from typing import Annotated

import typer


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
