"""A study from Python."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ergmkit.api import Formula
from ergmkit.errors import FitError
from ergmkit.from_r import refuse_r_arguments
from ergmkit.network import as_network
from ergmkit.options import build, check_keys, checked, checked_count, options_of
from ergmkit.report import open_folder, write_results
from ergmkit.results import FitOptions, ModelOptions, ModelResults, Results, fit_model
from ergmkit.results.data import read_network
from ergmkit.results.progress import Listener, listening
from ergmkit.results.settings import checked_seed
from ergmkit.studies import KEYS, Setting, study_of, table_of
from ergmkit.workers import Workers


def study(
    network: Any,
    formula: Formula,
    kind: str,
    *,
    seed: int | None = None,
    threads: int = 1,
    executor: Any = None,
    out: str | os.PathLike[str] | None = None,
    progress: Listener | bool | None = None,
    **keys: Any,
) -> Any:
    """Run a study of the kind "bias", "mple-cloud", "starts", "cd-spectrum" or "series".

    `keys` are those of a spec's [study], [model] and [fit]. `network` may also be a dict of the keys of
    [network], which a series then varies. `executor` is a `concurrent.futures` executor, a Dask client or a
    scheduler's address. Under `out` go the report and each replicate as it finishes, so that the same call
    with the same `seed` resumes.

    The result prints its tables, and has `verdict`, `tables()`, `figures()` and `to_document()`.
    """

    def those_of(record: type) -> dict[str, Any]:
        return {key: keys.pop(key) for key in options_of(record) if key in keys}

    refuse_r_arguments(keys)
    check_keys(keys, [*KEYS, *options_of(ModelOptions), *options_of(FitOptions)])
    options = ModelOptions.of(formula, **those_of(ModelOptions))
    fit_options = build(FitOptions, those_of(FitOptions)).resolved()
    plan, seed, threads = (
        study_of(keys | {"kind": kind}),
        checked_seed(seed),
        checked_count("threads", threads),
    )
    network_keys = network if isinstance(network, Mapping) else {}
    data = read_network(**checked(read_network, network_keys)) if network_keys else as_network(network)
    found = ModelResults(options.build(data), options)
    folder = None if out is None else open_folder(Path(out))
    workers = Workers.under(folder.path if folder else None, executor)
    with listening(progress) as listener:
        if plan.needs_fit:
            found.fit = fit_model(
                found.model,
                options,
                fit_options,
                seed=seed,
                threads=threads,
                progress=listener,
                workers=workers,
            )
            if not found.fit.usable:
                raise FitError(found.fit)
        setting = Setting(found, fit_options, network_keys, seed, threads, listener, workers)
        found.sections["study"] = section = plan.run(setting)
    if folder:
        model = options.to_document() | {"fit": fit_options.to_document()}
        spec = {"seed": seed, "models": {"model": model}, "study": table_of(plan)}
        results = Results(data, seed, spec, {"model": found})
        write_results(results, folder, section.title)
        for notice in results.notices:
            warnings.warn(notice, stacklevel=2)
    return section
