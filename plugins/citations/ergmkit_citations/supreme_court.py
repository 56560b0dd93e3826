"""Citations among the cases of the US Supreme Court, from the folder that ERGMKIT_DATA names."""

import functools
import os
from pathlib import Path

import attrs

import ergmkit as ek
from ergmkit.arrays import IntArray
from ergmkit_citations.snapshot import snapshot

FILES = ("nodes.csv", "edges.csv", "overruled.csv")
MAY_BE_MISSING = ("issue_area", "opinion_writer")


def supreme_court(term: int = 1990, first: int = 1946) -> ek.Network:
    """The network for one term's model. Cases before 1946 have no covariate but their term."""
    root = os.environ.get("ERGMKIT_DATA")
    folder = Path(root or "").expanduser() / "scotus"
    if not root or not all((folder / file).is_file() for file in FILES):
        raise ek.InputError(
            f"these data are not shipped. Put {', '.join(FILES)} in a folder called scotus, "
            "and set ERGMKIT_DATA to the folder above that."
        )
    versions = tuple((folder / file).stat().st_mtime_ns for file in FILES)
    network = snapshot(*_read(folder.resolve(), versions), first, term)
    unmatched = {name: attrs.evolve(network.attribute(name), unmatched=True) for name in MAY_BE_MISSING}
    return attrs.evolve(network, attributes={**network.attributes, **unmatched})


@functools.lru_cache(maxsize=1)
def _read(folder: Path, versions: tuple[int, ...]) -> tuple[ek.Network, IntArray]:
    """All cases, and who overruled whom. A series of terms reads them once."""
    cases, overrulings = (
        ek.read_network(folder / file, nodes=folder / FILES[0], directed=True) for file in FILES[1:]
    )
    notes = (f"Data: {ek.datasets.info('scotus').credit}.", *cases.notes)
    return attrs.evolve(cases, notes=notes), overrulings.edges
