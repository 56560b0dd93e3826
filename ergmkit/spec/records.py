"""A spec's tables as checked records."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs

from ergmkit.errors import InputError, located
from ergmkit.from_r import refuse_r_arguments
from ergmkit.network import PATH_KEYS, read_network
from ergmkit.options import build, check_keys, check_value, checked, options_of, positive
from ergmkit.results import FitOptions, ModelOptions
from ergmkit.results.settings import checked_seed
from ergmkit.spec.steps import STEPS
from ergmkit.spec.syntax import read_tables
from ergmkit.workers import check_address

DEFAULT_SEED = 1


@attrs.frozen
class Compute:
    """The keys of [compute]."""

    threads: int | None = attrs.field(default=None, validator=positive)
    scheduler: str | None = attrs.field(default=None, validator=check_address)
    """The address of a Dask scheduler, on whose workers replicated work runs."""


@attrs.frozen
class ModelSpec:
    place: str
    """Where it stands in the spec, for messages."""
    options: ModelOptions
    fit: FitOptions


@attrs.frozen
class Spec:
    path: Path
    title: str
    seed: int
    network: dict[str, Any]
    """The keywords of `read_network`, with absolute paths."""
    models: dict[str, ModelSpec]
    fits: bool
    """Whether the models are to be fitted."""
    steps: dict[str, dict[str, Any]]
    """The options of each step that is on."""
    compute: Compute

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        with located(f"{self.path}, {place}"):
            yield

    def to_document(self) -> dict[str, Any]:
        """Without [compute], which changes no number."""
        models = {
            name: m.options.to_document() | {"fit": m.fit.to_document()} for name, m in self.models.items()
        }
        unfitted = {} if self.fits else {"fit": False}
        return {"seed": self.seed, **unfitted, "network": self.network, "models": models, **self.steps}


def _known_keys() -> dict[str, Collection[str]]:
    """The keys of each table, and under "" those of the top level."""
    return {
        "": ["title", "seed", "network", "model", "models", "fit", *STEPS, "compute"],
        "network": options_of(read_network),
        "model": [*options_of(ModelOptions), "fit"],
        "fit": options_of(FitOptions),
        "compute": options_of(Compute),
    }


def read_spec(path: str | os.PathLike[str]) -> Spec:
    """Check every key, so that a slip in the last table does not wait for the end of a long fit."""
    path = Path(path)
    tables = read_tables(path)
    with located(str(path)):
        _check_table(tables, "")
        title = check_value("title", tables.get("title", f"Results of {path.name}"), str)
        seed = checked_seed(tables.get("seed", DEFAULT_SEED))
        if "network" not in tables:
            raise InputError('a spec needs a [network] table, with file = "edges.csv" or dataset = "ecoli".')
        models = _model_tables(tables)
        fit = check_value("fit", tables.get("fit", {}), dict | bool)

    def at(place: str) -> Any:
        return located(f"{path}, {place}")

    with at("network"):
        network = _network_keys(_check_table(tables["network"], "network"), path.resolve().parent)
    with at("fit"):
        shared = _check_table(fit, "fit") if isinstance(fit, dict) else {}
        build(FitOptions, shared).resolved()
    specs = {}
    for name, (place, table) in models.items():
        with at(place):
            keys = dict(_check_table(table, "model"))
            with located("fit"):
                own = build(FitOptions, shared | _check_table(keys.pop("fit", {}), "fit")).resolved()
            specs[name] = ModelSpec(place, build(ModelOptions, keys), own)
    steps = {}
    for key, step in STEPS.items():
        if tables.get(key, False) is not False:
            with at(key):
                if key == "study":
                    steps[key] = _study_keys(tables[key], path.resolve().parent)
                    continue
                table = {} if tables[key] is True else _check_table(tables[key], key, step.keys)
                steps[key] = checked(step.run, table, skip=1)
    with at("compute"):
        compute = build(Compute, _check_table(tables.get("compute", {}), "compute"))

    # Steps that bring their own coefficients or targets need no estimate.
    self_sufficient = bool(steps) and not any(STEPS[key].needs_fit(keys) for key, keys in steps.items())
    fits = fit is not False and ("fit" in tables or not self_sufficient)
    for key, keys in steps.items():
        if not fits and STEPS[key].needs_fit(keys):
            raise InputError(f"{path}, {key}: this step needs an estimate, but the spec has fit = false.")
    return Spec(path, title, seed, network, specs, fits, steps, compute)


def _check_table(table: Any, name: str, own_keys: Collection[str] | None = None) -> dict[str, Any]:
    """A key under the wrong heading is told where it belongs."""
    if not isinstance(table, dict):
        raise InputError(f"this must be a table: write [{name}] on a line of its own, and its keys below.")
    homes = _known_keys()
    known = homes[name] if own_keys is None else own_keys
    for key in table:
        home = next((home for home, keys in homes.items() if key in keys), None)
        if key not in known and home is not None:
            where = f"under [{home}]" if home else "at the top of the spec, above every table"
            if not home and key not in ("title", "seed"):
                where = f"in a table of its own, [{key}]"
            raise InputError(f"unknown key {key!r} here: it belongs {where}.")
    if name in ("", "model", "fit"):
        refuse_r_arguments(table)
    check_keys(table, known)
    return table


def _model_tables(tables: Mapping[str, Any]) -> dict[str, tuple[str, Any]]:
    """Each model's place and table, by its name."""
    if "model" in tables and "models" in tables:
        raise InputError("give either [model] or [models.NAME] tables, not both.")
    single, several = tables.get("model"), tables.get("models")
    for table in (single, several):
        if isinstance(table, list):
            raise InputError("several models each have a name and a table: [models.first], [models.second].")
    if isinstance(single, dict) and any(isinstance(t, dict) and "formula" in t for t in single.values()):
        raise InputError("several models go under [models.NAME], with an s.")
    if single is not None:
        return {"model": ("model", single)}
    if not several:
        raise InputError('a spec needs a [model] table, with a key such as formula = "edges + triangle".')
    if not isinstance(several, dict) or not all(isinstance(table, dict) for table in several.values()):
        raise InputError("write [model] for one model, or a table [models.NAME] for each of several.")
    return {name: (f"models.{name}", table) for name, table in several.items()}


def _study_keys(table: Any, folder: Path) -> dict[str, Any]:
    """With the defaults spelt out and the paths made absolute."""
    from ergmkit.studies import KEYS, study_of, table_of

    def absolute(file: Any) -> Any:
        return _network_keys({"file": file}, folder)["file"]

    keys = dict(_check_table(table, "study", KEYS))
    study_of(keys)
    if "files" in keys:
        keys["files"] = [absolute(file) for file in keys["files"]]
    if "published" in keys:
        keys["published"] = absolute(keys["published"])
    if "networks" in keys:
        keys["networks"] = {
            label: _network_keys(member, folder) if isinstance(member, dict) else absolute(member)
            for label, member in keys["networks"].items()
        }
    return table_of(study_of(keys))


def _network_keys(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    def absolute(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: absolute(item) if key in PATH_KEYS else item for key, item in value.items()}
        if not isinstance(value, str):
            return value
        path = value.strip().replace("\\", "/")
        if path.startswith("$ERGMKIT_DATA/"):
            if not (root := os.environ.get("ERGMKIT_DATA")):
                raise InputError(f"{path} needs the environment variable ERGMKIT_DATA, which is not set.")
            return str(Path(root, path.partition("/")[2]).absolute())
        return os.path.normpath(folder / os.path.expanduser(path))  # noqa: PTH111

    keys: dict[str, Any] = absolute(checked(read_network, table))
    if isinstance(keys.get("dyad_covariates"), dict):
        keys["dyad_covariates"] = {name: absolute(file) for name, file in keys["dyad_covariates"].items()}
    return keys
