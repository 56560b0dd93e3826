"""Named networks: bundled, in the folder that ERGMKIT_DATA names, or downloaded once."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pluggy

from ergmkit.errors import InputError, located, require
from ergmkit.network.catalogue import CATALOGUE, Dataset, Original
from ergmkit.network.cells import attribute_of
from ergmkit.network.draft import numbered
from ergmkit.network.formats.statnet import read_r_object
from ergmkit.network.network import Attribute, Network, look_up
from ergmkit.network.read import read_network
from ergmkit.network.reading import Reading, read_bytes

BUNDLED = tuple(name for name, dataset in CATALOGUE.items() if dataset.bundled)
DOWNLOAD_ROOT = "https://raw.githubusercontent.com"


def names() -> list[str]:
    return sorted(CATALOGUE)


def info(name: str) -> Dataset:
    """A data set's kind, size, description and credit."""
    return look_up(CATALOGUE, name, "dataset", "")


def describe() -> str:
    """A line for each data set, with its credit."""
    return "\n".join(str(info(name)) for name in names())


def load(name: str | Mapping[str, Any]) -> Network:
    """The network, with its credit among the notes."""
    if isinstance(name, Mapping) and set(name) != {"name"}:
        raise InputError("a built-in dataset takes a name and no options.")
    dataset = info(name["name"] if isinstance(name, Mapping) else name)
    with located(f"dataset {dataset.name!r}"):
        tables = _tables(dataset)
        network = _from_originals(dataset) if tables is None else _from_tables(dataset, *tables)
    return attrs.evolve(network, notes=(f"Data: {dataset.credit}.",))


@pluggy.HookimplMarker("ergmkit")
def ergmkit_datasets() -> Mapping[str, Callable[..., Network]]:
    return LOADERS


LOADERS = {name: partial(load, name) for name in names()}


def _local_folder(dataset: Dataset) -> Path | None:
    root = os.environ.get("ERGMKIT_DATA")
    return Path(root).expanduser() / dataset.name if root else None


def _tables(dataset: Dataset) -> tuple[Path, Path] | None:
    if dataset.bundled:
        folder = Path(__file__).parent / "data"
        return folder / f"{dataset.name}.edges.csv", folder / f"{dataset.name}.nodes.csv"
    local = _local_folder(dataset)
    if local is not None and (local / "edges.csv").exists():
        return local / "edges.csv", local / "nodes.csv"
    if not dataset.originals:
        raise InputError(
            f"it cannot be downloaded. Put its edges.csv and nodes.csv in a folder called {dataset.name}, "
            "and set ERGMKIT_DATA to the folder above that."
        )
    return None


def _from_tables(dataset: Dataset, edges: Path, nodes: Path) -> Network:
    mode = "mode" if dataset.kind == "bipartite" else None
    return read_network(edges, nodes=nodes, directed=dataset.kind == "directed", bipartite=mode)


def _fetch(dataset: Dataset) -> list[Path]:
    """The originals, from the cache if their checksums are right."""
    pooch = require("pooch", "formats", f"Downloading {dataset.name}")
    cache = Path(os.environ.get("ERGMKIT_CACHE") or pooch.os_cache("ergmkit"))

    def address(original: Original) -> str:
        return f"{DOWNLOAD_ROOT}/{original.repository}/{original.commit}/{original.path}"

    try:
        return [
            Path(pooch.retrieve(address(original), f"sha256:{original.sha256}", original.name, cache))
            for original in dataset.originals
        ]
    except (OSError, ValueError) as error:
        cause = "had the wrong checksum" if type(error) is ValueError else f"failed ({type(error).__name__})"
        addresses = "".join(f"\n    {address(original)}" for original in dataset.originals)
        raise InputError(
            f"the download {cause}. Fetch{addresses}\nand put the files in {cache}. Or set ERGMKIT_DATA to a "
            f"folder that holds {dataset.name}/edges.csv and {dataset.name}/nodes.csv."
        ) from None


def _from_originals(dataset: Dataset) -> Network:
    """The same network as the tables give: nodes numbered from 1, with the same columns."""
    files = _fetch(dataset)
    if dataset.name == "lazega":
        network = _lazega(*files)
    elif dataset.name in ("polblogs", "hippie"):
        network = read_network(files[0], directed=dataset.kind == "directed")
        network = attrs.evolve(network, attributes=_category(dataset.name, files[1]))
    else:
        network = read_network(files[0])
        kept = dict(network.attributes)
        if "vertex.names" in kept:
            kept["name"] = attribute_of(map(int, kept.pop("vertex.names").tolist()))
        network = attrs.evolve(network, attributes=kept)
    return attrs.evolve(network, ids=numbered(network.n_nodes))


def _lazega(edges: Path, nodes: Path) -> Network:
    table = (
        read_r_object(read_bytes(nodes), ".rda", Reading()).rename(columns=str.lower).drop(columns="status")
    )
    table["practice"] -= 1  # Litigation is 0 and corporate law 1, as in the published models.
    return read_network(edges, nodes=table, directed=False, source="V1", target="V2")


def _category(name: str, file: Path) -> dict[str, Attribute]:
    """A heading, then a code for each node."""
    codes = [None if word == "NA" else int(word) for word in file.read_text().split()[1:]]
    if name == "polblogs":
        return {"leaning": attribute_of(np.array(["liberal", "conservative"])[np.array(codes)].tolist())}
    return {"cellular_component": attribute_of(codes)}
