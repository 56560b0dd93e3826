"""Does what a spec says."""

from __future__ import annotations

import math
import os
import time
from pathlib import Path

import attrs

from ergmkit.errors import FitError, InputError
from ergmkit.model import Model
from ergmkit.network import Network
from ergmkit.options import checked_count
from ergmkit.report import open_folder, write_results
from ergmkit.results import ModelResults, Results, fit_model
from ergmkit.results.checking import Check, check_models
from ergmkit.results.data import read_network
from ergmkit.results.files import file_stems
from ergmkit.results.fitting import add_loglik, check_start
from ergmkit.results.progress import Listener, listening
from ergmkit.results.settings import checked_seed, target_statistics
from ergmkit.spec.records import Spec, read_spec
from ergmkit.spec.steps import STEPS, Job
from ergmkit.workers import Workers


def run(
    spec: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    seed: int | None = None,
    threads: int | None = None,
    progress: Listener | bool | None = None,
) -> Results:
    """Do what `ergmkit run` does, and return the results: `.fit` or `.fits`, and `.to_document()`.

    Files under `out` are written even when a model has no usable estimate, which then raises FitError.
    """
    job = Run(spec, out, seed=seed, threads=threads, progress=progress)
    results = job.compute()
    job.write()
    for fit in results.fits.values():
        if not fit.usable:
            raise FitError(fit)
    if results.cut_short:
        raise results.cut_short
    return results


def check_spec(path: str | os.PathLike[str]) -> Check:
    spec = read_spec(path)
    network, models = _bind(spec)
    with spec.at("model" if len(models) == 1 else "its models"):
        return check_models(
            network, {name: (models[name], m.options, m.fit) for name, m in spec.models.items()}
        )


def _bind(spec: Spec) -> tuple[Network, dict[str, Model]]:
    with spec.at("network"):
        network = read_network(**spec.network)
    models = {}
    for name, model in spec.models.items():
        with spec.at(model.place):
            models[name] = model.options.build(network)
            target_statistics(models[name], model.options.target_stats)
            check_start(models[name], model.fit)
    return network, models


class Run:
    """One run of a spec. Making it checks the spec, the data and the folder, before any long work."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        out: str | os.PathLike[str] | None,
        *,
        seed: int | None,
        threads: int | None,
        progress: Listener | bool | None,
    ) -> None:
        spec = read_spec(path)
        if threads is not None:
            threads = checked_count("threads", threads)
        self.threads = threads or spec.compute.threads or _cores()
        self.spec = attrs.evolve(
            spec,
            seed=spec.seed if seed is None else checked_seed(seed),
            compute=attrs.evolve(spec.compute, threads=self.threads),
        )
        self.progress = progress
        network, models = _bind(self.spec)
        self.folder = None if out is None else open_folder(Path(out))
        self.workers = Workers.under(self.folder.path if self.folder else None, spec.compute.scheduler)
        bound = {name: ModelResults(model, spec.models[name].options) for name, model in models.items()}
        self.results = Results(network, self.spec.seed, self.spec.to_document(), bound)

    def compute(self) -> Results:
        """Once there is a fit, neither bad input in a later step nor Ctrl-C loses it."""
        try:
            for name in self.spec.models if self.spec.fits else ():
                self._fit(name)
            for name in self.spec.models:
                self._follow_up(name)
            self._compare()
        except (InputError, KeyboardInterrupt) as error:
            if not self.results.fits:
                raise
            self.results.cut_short = error
        return self.results

    def write(self) -> None:
        """Checkpoints go once the run is whole, so that the next one repeats it exactly."""
        if self.folder is None:
            return
        write_results(self.results, self.folder, self.spec.title)
        if not self.results.cut_short and not any(fit.resumable for fit in self.results.fits.values()):
            for checkpoint in filter(None, map(self._checkpoint, self.results.fits)):
                checkpoint.unlink(missing_ok=True)

    def _checkpoint(self, name: str) -> Path | None:
        if self.folder is None:
            return None
        return self.folder.path / f"checkpoint-{file_stems(self.spec.models)[name]}.json"

    def _label(self, name: str) -> str:
        return name if len(self.spec.models) > 1 else ""

    def _fit(self, name: str) -> None:
        spec, found = self.spec.models[name], self.results.models[name]
        with self.spec.at(spec.place), listening(self.progress, self._label(name)) as listener:
            started = time.monotonic()
            found.fit = fit = fit_model(
                found.model,
                spec.options,
                spec.fit,
                seed=self.spec.seed,
                threads=self.threads,
                progress=listener,
                checkpoint=self._checkpoint(name),
                workers=self.workers,
            )
            if fit.details.get("interrupted"):
                raise KeyboardInterrupt
            if spec.fit.loglik:
                add_loglik(fit, time.monotonic() - started, listener)

    def _follow_up(self, name: str) -> None:
        found = self.results.models[name]
        for key, options in self.spec.steps.items():
            if STEPS[key].needs_fit(options) and not (found.fit and found.fit.usable):
                continue
            with (
                self.spec.at(key),
                listening(self.progress, f"{self._label(name)} {key}".strip()) as listener,
            ):
                job = Job(
                    found,
                    self.spec.models[name].fit,
                    self.spec.seed,
                    self.threads,
                    listener,
                    self.workers,
                    self.spec.network,
                )
                found.sections[key] = STEPS[key].section(job, options)

    def _compare(self) -> None:
        """Only log-likelihoods that the spec asked for, and that its time limits allowed, are compared."""
        fits = {name: fit for name, fit in self.results.fits.items() if fit.known_loglik}
        if len(fits) > 1:
            from ergmkit.diagnostics.comparison import compare

            limit = min(fit.fit_options.time_limit or math.inf for fit in fits.values())
            asked = [error for fit in fits.values() if (error := fit.fit_options.loglik_error)]
            with listening(self.progress, "comparison") as listener:
                self.results.sections["comparison"] = compare(
                    fits, min(asked, default=None), time_limit=limit, progress=listener
                )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
