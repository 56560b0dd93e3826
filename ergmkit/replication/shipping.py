"""Jobs as bytes for other processes. A model goes as its network and options, and is bound again there."""

from __future__ import annotations

import io
import pickle
import sys
from contextlib import ExitStack
from functools import partial
from typing import Any

import attrs

from ergmkit import __version__
from ergmkit.contracts import Estimator, Proposal, Start, Term
from ergmkit.errors import InputError
from ergmkit.model import Model, build_model


@attrs.frozen(eq=False)
class ModelRecipe:
    fields: dict[str, Any]
    """Those of the model that hold no kernels."""
    n_offsets: int
    decays: list[float]
    observed: list[float]

    @classmethod
    def of(cls, model: Model) -> ModelRecipe:
        fields = attrs.asdict(model, recurse=False, filter=attrs.filters.exclude("terms", "bounds"))
        text, catalog = f"{model.formula} {model.constraints}", model.catalog
        fields["catalog"] = {
            name: catalog[name] for name in sorted(catalog) if _may_need(catalog, name, text)
        }
        n_offsets = sum(term.offset and not term.coefficients for term in model.owners)
        decays = [curve.decay for curve in model.curves]
        return cls(fields, n_offsets, decays, attrs.evolve(model).observed_columns.tolist())

    def build(self) -> Model:
        network, formula, catalog = (self.fields[key] for key in ("origin", "formula", "catalog"))
        constraints = self.fields["constraints"] or None
        bound = build_model(
            network, formula, catalog, constraints=constraints, offset_coef=[0.0] * self.n_offsets
        )
        return attrs.evolve(bound.with_decays(self.decays) if self.decays else bound, **self.fields)

    @property
    def faithful(self) -> bool:
        """False if the terms were changed after binding, as those of a limiting model may be."""
        return bool(self.build().observed_columns.tolist() == self.observed)


def _may_need(catalog: Any, name: str, text: str) -> bool:
    """Built-in terms cost nothing to send. Others go only if named, lest a worker need their package."""
    try:
        return name in text or catalog[name].__module__.startswith("ergmkit.")
    except InputError:
        return False


def pack(job: object) -> bytes:
    """Plugins of a script, or of a lone module beside it, travel with their code."""
    import cloudpickle

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, Model):
                recipe = ModelRecipe.of(thing)
                if recipe.faithful:
                    return ModelRecipe.build, (recipe,)
                return partial(Model, terms=thing.terms, bounds=thing.bounds, **recipe.fields), ()
            if isinstance(thing, type) and issubclass(thing, Term | Proposal | Start | Estimator):
                module = sys.modules.get(thing.__module__)
                lone = module and not module.__package__ and getattr(module, "__file__", "").endswith(".py")
                if lone and thing.__module__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    undo.callback(cloudpickle.unregister_pickle_by_value, module)
            return super().reducer_override(thing)

    content = io.BytesIO()
    with ExitStack() as undo:
        try:
            Packer(content).dump(job)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"a plugin cannot be sent to the workers: {error}.") from error
    return pickle.dumps((__version__, content.getvalue()))


def unpack(payload: bytes) -> Any:
    """Payloads come from `pack` in the user's own process, and never from a file."""
    version, content = pickle.loads(payload)
    if version != __version__:
        raise InputError(f"a worker has ergmkit {__version__}, but the job comes from {version}.")
    try:
        return pickle.loads(content)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"a worker cannot load the job: {error}. Install the same plugins on every worker."
        ) from None
