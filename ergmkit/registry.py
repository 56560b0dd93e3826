"""Finds plugins by name: the built-in ones, those of installed packages and those of a script."""

from __future__ import annotations

import functools
import importlib
import importlib.metadata
import re
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Generic, TypeVar

import attrs
import pluggy

from ergmkit import __version__, hookspecs
from ergmkit.contracts import Estimator, Proposal, Start, Term
from ergmkit.errors import InputError, listing, located, suggestion
from ergmkit.from_r import advice
from ergmkit.network import Network
from ergmkit.options import build

T = TypeVar("T")

BUILT_IN = ("terms", "proposals", "starts", "estimators", "network.datasets")
CONTRACTS: dict[str, type] = {"term": Term, "proposal": Proposal, "start": Start, "estimator": Estimator}


@attrs.frozen
class Package:
    name: str
    version: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


HOST = Package("ergmkit", __version__)
SCRIPT = Package("this script")


class Catalog(Mapping[str, Callable[..., T]], Generic[T]):
    """The plugins of one kind. Looking up a name that two packages claim is an error."""

    def __init__(self, kind: str, failures: Mapping[str, str]) -> None:
        self.kind = kind
        self.claims: dict[str, dict[Package, Callable[..., T]]] = {}
        self._failures = failures

    def __getitem__(self, name: str) -> Callable[..., T]:
        plugin, *rivals = self.claims[name].values()
        if rivals:
            raise InputError(self.clash(name, self.claims[name]))
        return plugin

    def __contains__(self, name: object) -> bool:
        return name in self.claims

    def __iter__(self) -> Iterator[str]:
        return iter(self.claims)

    def __len__(self) -> int:
        return len(self.claims)

    def clash(self, name: str, packages: Iterable[Package]) -> str:
        both = " and ".join(package.name for package in packages)
        return f"the {self.kind} {name!r} is defined by both {both}. Rename or uninstall one."

    def failure_note(self) -> str:
        """Why a name may be missing."""
        return "".join(f"\nPlugin {name} did not load: {why}" for name, why in self._failures.items())

    def find(self, name: str) -> Callable[..., T]:
        if name not in self.claims:
            known = f" Known: {listing(self, 20)}." if len(self) <= 20 else ""
            instead = advice(self.kind, name) or suggestion(name, self)
            raise InputError(f"unknown {self.kind} {name!r}.{instead}{known}{self.failure_note()}")
        return self[name]

    def create(self, choice: object) -> T:
        """The plugin for a name, a table of its name and options, or the plugin's own object."""
        contract = CONTRACTS.get(self.kind, Network)
        if isinstance(choice, contract):
            return choice  # type: ignore[return-value]
        if isinstance(choice, type) and issubclass(choice, contract):
            return build(choice, {})  # type: ignore[return-value]
        options = dict(choice) if isinstance(choice, Mapping) else {"name": choice}
        name = options.pop("name", None)
        if not isinstance(name, str):
            example = f'{{ name = "{next(iter(self), "")}" }}'
            raise InputError(f"the {self.kind} must be a name, or a table with a name such as {example}.")
        plugin = self.find(name)
        with located(f"{self.kind} {name!r}"):
            return build(plugin, options)

    def identify(self, plugin: object) -> tuple[str, Package]:
        """The name and origin of a plugin's object, registered or not."""
        for name, claims in self.claims.items():
            for package, kind in claims.items():
                if kind is type(plugin):
                    return name, package
        return type(plugin).__name__, SCRIPT

    def describe(self, plugin: Any) -> dict[str, Any]:
        """The table from which `create` makes this plugin again, with its defaults spelt out."""
        fields = attrs.fields(type(plugin)) if attrs.has(type(plugin)) else ()
        options = {field.alias: getattr(plugin, field.name) for field in fields if field.init}
        return {"name": self.identify(plugin)[0], **options}


class Registry:
    """Every plugin comes in through `add`, and so through the same hooks."""

    def __init__(self) -> None:
        self.failures: dict[str, str] = {}
        """Why each installed plugin that is absent failed to load."""
        self.terms: Catalog[Term] = Catalog("term", self.failures)
        self.proposals: Catalog[Proposal] = Catalog("proposal", self.failures)
        self.starts: Catalog[Start] = Catalog("start", self.failures)
        self.estimators: Catalog[Estimator] = Catalog("estimator", self.failures)
        self.datasets: Catalog[Network] = Catalog("dataset", self.failures)
        self.catalogs: tuple[Catalog[Any], ...] = (
            self.terms,
            self.proposals,
            self.starts,
            self.estimators,
            self.datasets,
        )
        self._manager = pluggy.PluginManager("ergmkit")
        self._manager.add_hookspecs(hookspecs)

    def add(self, plugin: object, package: Package) -> None:
        """Take all that a plugin's hooks offer or, if any of it is faulty, nothing."""
        offers = list(self._offers(plugin))
        if not offers and package != HOST:
            raise InputError("it offers nothing. Mark a hook such as ergmkit_terms with @ergmkit.hookimpl.")
        for catalog, name, offered in offers:
            contract = CONTRACTS.get(catalog.kind)
            if contract and not (isinstance(offered, type) and issubclass(offered, contract)):
                raise InputError(f"the {catalog.kind} {name!r} must be a subclass of {contract.__name__}.")
            rivals = [rival for rival, held in catalog.claims.get(name, {}).items() if held is not offered]
            if package == SCRIPT and set(rivals) - {SCRIPT}:
                raise InputError(catalog.clash(name, [rivals[0], SCRIPT]))
        for catalog, name, offered in offers:
            claims = catalog.claims.setdefault(name, {})
            if offered not in claims.values():
                claims[package] = offered

    def add_installed(self, entries: Iterable[importlib.metadata.EntryPoint]) -> None:
        """Load entry points one by one, so that a broken plugin does not stop the others."""
        for entry in entries:
            package = Package(entry.dist.name, entry.dist.version) if entry.dist else Package(entry.name)
            try:
                self.add(entry.load(), package)
            except (Exception, SystemExit) as error:
                self.failures[package.name] = _failure(package, error)

    def outside_terms(self, formula: str) -> list[Callable[..., Term]]:
        """The terms of other packages and of the script whose names occur in this text."""
        claims = self.terms.claims
        named = (term for name in claims if name in formula for term in claims[name].values())
        return [term for term in named if not is_built_in(term)]

    def clashes(self) -> list[str]:
        return [
            catalog.clash(name, claims)
            for catalog in self.catalogs
            for name, claims in catalog.claims.items()
            if len(claims) > 1
        ]

    def _offers(self, plugin: object) -> Iterator[tuple[Catalog[Any], str, Any]]:
        """The manager holds one plugin at a time, which tells whose each result is."""
        self._manager.register(plugin)
        try:
            self._manager.check_pending()
            for catalog in self.catalogs:
                for offered in getattr(self._manager.hook, f"ergmkit_{catalog.kind}s")():
                    yield from ((catalog, name, item) for name, item in offered.items())
        finally:
            self._manager.unregister(plugin)


def _failure(package: Package, error: BaseException) -> str:
    if "ErgmkitAbi" in str(error):
        return (
            f"it was compiled for another version of ergmkit; rebuild plugin {package.name} with "
            "pip install --no-build-isolation --force-reinstall --no-deps --no-cache-dir FOLDER"
        )
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


@functools.cache
def _entry_points() -> importlib.metadata.EntryPoints:
    return importlib.metadata.entry_points(group="ergmkit")


def is_built_in(plugin: object) -> bool:
    return plugin.__module__.startswith("ergmkit.")


def is_installed(module: str) -> bool:
    """Whether the module belongs to a package with an entry point."""
    return any(entry.module.partition(".")[0] == module.partition(".")[0] for entry in _entry_points())


@functools.cache
def _built_in() -> Registry:
    registry = Registry()
    for name in BUILT_IN:
        registry.add(importlib.import_module(f"ergmkit.{name}"), HOST)
    return registry


@functools.cache
def default_registry() -> Registry:
    """The built-in and installed plugins, loaded on first use."""
    registry = _built_in()
    registry.add_installed(_entry_points())
    return registry


def preload() -> bool:
    """Load the plugins ahead of the first fit, unless the caller may be one of them, half imported."""
    _built_in()
    if any(entry.module.partition(".")[0] in sys.modules for entry in _entry_points()):
        return False
    default_registry()
    return True


def register(plugin: T, name: str | None = None) -> T:
    """Add a plugin class, or a module or object with hooks, without packaging it. Also a class decorator.

    The name defaults to the class's: `SameAge` is the term `same_age`, or the estimator `same-age`.
    Registering a name again replaces it, as when a notebook cell is run twice.
    """
    hooks: object = plugin
    if isinstance(plugin, type):
        kind = next((kind for kind, contract in CONTRACTS.items() if issubclass(plugin, contract)), None)
        if kind is None:
            raise InputError(f"{plugin.__name__} must be a subclass of Term, Proposal, Start or Estimator.")
        joint = "_" if kind == "term" else "-"
        offer = {name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", joint, plugin.__name__).lower(): plugin}
        hooks = types.SimpleNamespace(**{f"ergmkit_{kind}s": hookspecs.hookimpl(lambda: offer)})
    with located(f"cannot register {getattr(plugin, '__name__', type(plugin).__name__)}"):
        _built_in().add(hooks, SCRIPT)
    return plugin
