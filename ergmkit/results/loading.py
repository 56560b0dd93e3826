"""Reads a fit back from a saved file or from a run's results document."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ergmkit.errors import InputError, listing, located, suggestion
from ergmkit.network import Network, as_network, network_from_document, network_hash
from ergmkit.options import build
from ergmkit.results.data import read_network
from ergmkit.results.document import floats, read_document
from ergmkit.results.fit import Fit
from ergmkit.results.settings import FitOptions, ModelOptions

RESULTS_FILE = "results.json"


def load(path: str | os.PathLike[str], model: str | None = None, *, network: Any = None) -> Fit:
    """A fit from `Fit.save`, or from the folder or results.json of a run.

    `model` chooses among several. A run's results do not hold the data, which are read again from where
    its spec found them, or taken from `network`, and must be unchanged.
    """
    file = Path(path) / RESULTS_FILE if Path(path).is_dir() else Path(path)
    document = read_document(file)
    with located(str(file)):
        try:
            fitted = {entry["name"]: entry["fit"] for entry in document["models"] if entry["fit"]}
            name = _chosen(list(fitted), model)
            return _fit(fitted[name], document["spec"]["models"][name], _network(document, network))
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise InputError(f"the file is damaged, or is not a saved fit ({error!r}).") from None


def _chosen(names: list[str], name: str | None) -> str:
    if not names:
        raise InputError("it holds no fit.")
    if name is None and len(names) == 1:
        return names[0]
    if name is None or name not in names:
        raise InputError(
            f"choose one of its models with model=: {listing(names)}.{suggestion(name or '', names)}"
        )
    return name


def _network(document: Mapping[str, Any], given: Any) -> Network:
    if given is None and "data" in document:
        return network_from_document(document["data"])
    if given is None and "network" not in document["spec"]:
        raise InputError("it does not hold the network. Give that as network=.")
    if given is not None:
        network = as_network(given)
    else:
        with located("its data are not as its spec found them, so give them as network="):
            network = read_network(**document["spec"]["network"])
    if network_hash(network) != document["network"]["sha256"]:
        raise InputError("the data differ from those that were fitted. Give the original as network=.")
    return network


def _fit(saved: Mapping[str, Any], spec: Mapping[str, Any], network: Network) -> Fit:
    keys, fit_keys = {key: value for key, value in spec.items() if key != "fit"}, dict(spec["fit"])
    for table, key in ((keys, "offset_coef"), (fit_keys, "time_limit"), (fit_keys, "start")):
        if key in table and not isinstance(table[key], dict):
            table[key] = floats(table[key]).tolist()  # These may be infinite.
    model_options = build(ModelOptions, keys)
    return Fit.from_document(saved, model_options.build(network), model_options, build(FitOptions, fit_keys))
